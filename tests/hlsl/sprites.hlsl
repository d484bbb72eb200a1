// Instanced, tinted and alpha-tested sprites from an atlas, with no vertex buffer.
#include "common.hlsli"

struct Sprite {
    float2 corner; // in pixels
    float2 size;
    float2 atlasCorner; // in texels
    uint tint;
    uint isMirrored;
};

struct Varyings {
    float4 position : SV_Position;
    float2 uv : TEXCOORD0;
    nointerpolation float4 tint : COLOR0;
};

cbuffer Sizes : register(b0) {
    float2 screenSize;
    float2 atlasSize;
};
StructuredBuffer<Sprite> sprites : register(t0);
Texture2D atlas : register(t1);
SamplerState nearest : register(s0);

Varyings VS(uint vertex : SV_VertexID, uint instance : SV_InstanceID)
{
    Sprite sprite = sprites[instance];
    float2 along = float2(vertex & 1, vertex >> 1);
    Varyings result;

    result.position = float4((sprite.corner + along * sprite.size) / screenSize * 2 - 1, 0, 1);
    if (sprite.isMirrored)
        along.x = 1 - along.x;
    result.uv = (sprite.atlasCorner + along * sprite.size) / atlasSize;
    result.tint = UnpackUnorm4(sprite.tint);
    return result;
}

float4 PS(Varyings input) : SV_Target
{
    float4 texel = atlas.Sample(nearest, input.uv);
    clip(texel.a - 0.5);
    return texel * input.tint;
}
