// Blends four bones for each packed vertex.
#include "common.hlsli"

static const uint VERTEX_BYTES = 24; // float3 position, half2 uv, four bones, four weights

cbuffer Skeleton : register(b0) {
    row_major float3x4 bones[5];
};
ByteAddressBuffer vertices : register(t0);
RWByteAddressBuffer skinned : register(u0);

[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float3 position = asfloat(vertices.Load3(id.x * VERTEX_BYTES));
    uint3 rest = vertices.Load3(id.x * VERTEX_BYTES + 12);
    float4 weights = UnpackUnorm4(rest.z);
    float3x4 blend = (float3x4)0;

    [unroll] for (uint i = 0; i < 4; i++)
        blend += weights[i] * bones[(rest.y >> 8 * i) & 0xff];
    skinned.Store3(id.x * 20, asuint(mul(blend, float4(position, 1))));
    skinned.Store2(id.x * 20 + 12, asuint(f16tof32(uint2(rest.x & 0xffff, rest.x >> 16))));
}
