// Adds bloom from a smaller picture, grades the colour, and maps it to sRGB.
#include "common.hlsli"

cbuffer Look : register(b0) {
    float exposure;
    float2 pixelSize;
    float bloomStrength;
    float3x3 grade;
};
Texture2D<float4> scene : register(t0);
Texture2D<float4> bloom : register(t1);
SamplerState linearClamp : register(s0);
RWTexture2D<float4> target : register(u0);

float3 Filmic(float3 x)
{
    return saturate(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14));
}

[numthreads(8, 8, 1)]
void main(uint3 pixel : SV_DispatchThreadID)
{
    float3 glow = bloom.SampleLevel(linearClamp, (pixel.xy + 0.5) * pixelSize, 0).rgb;
    float3 colour = lerp(scene[pixel.xy].rgb, glow, bloomStrength) * exp2(exposure);

    colour = LinearToSrgb(Filmic(mul(grade, colour)));
    target[pixel.xy] = float4(colour, Luminance(colour));
}
