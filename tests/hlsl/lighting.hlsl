// A surface in perspective under point lights, with GGX highlights. The second target gets normals
// from derivatives.
#include "common.hlsli"

struct Light {
    float3 position;
    float range;
    float3 colour;
    float intensity;
};

struct Varyings {
    float4 position : SV_Position;
    float3 world : POSITION0;
    float3 normal : NORMAL0;
};

struct Targets {
    float4 colour : SV_Target0;
    float4 faceNormal : SV_Target1;
};

cbuffer Camera : register(b0) {
    float4x4 projection;
    row_major float4x4 model; // for row vectors
};
cbuffer Material : register(b1) {
    float3 albedo;
    float roughness;
    uint lightCount;
};
StructuredBuffer<Light> lights : register(t0);

Varyings VS(float3 position : POSITION, float3 normal : NORMAL)
{
    Varyings result;
    result.world = mul(float4(position, 1), model).xyz;
    result.normal = mul(normal, (float3x3)model);
    result.position = mul(projection, float4(result.world, 1));
    return result;
}

float Ggx(float cosine)
{
    float alpha2 = pow(roughness, 4);
    float spread = cosine * cosine * (alpha2 - 1) + 1;
    return alpha2 / (PI * spread * spread);
}

Targets PS(Varyings input)
{
    float3 normal = normalize(input.normal), toEye = normalize(-input.world);
    Targets result;

    result.faceNormal = float4(normalize(cross(ddy(input.world), ddx(input.world))), 0);
    result.colour = float4(0.03 * albedo, 1);
    [loop] for (uint i = 0; i < lightCount; i++) {
        Light light = lights[i];
        float3 toLight = light.position - input.world;
        float reach = length(toLight);
        [branch] if (reach >= light.range)
            continue;
        toLight /= reach;
        float highlight = 0.04 * Ggx(saturate(dot(normal, normalize(toLight + toEye))));
        result.colour.rgb += (albedo / PI + highlight) * light.colour * light.intensity *
                             saturate(dot(normal, toLight)) * (1 - smoothstep(0, light.range, reach));
    }
    return result;
}
