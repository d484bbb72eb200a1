// A histogram of log luminance, for automatic exposure, and the brightest pixel.
#include "common.hlsli"

#define BINS 64

cbuffer Range : register(b0) {
    float lowestStop;
    float binsPerStop;
};
Texture2D<float4> scene : register(t0);
RWByteAddressBuffer histogram : register(u0);
RWStructuredBuffer<uint> peakKilonits : register(u1); // positive floats order as their bits do

groupshared uint bins[BINS];

[numthreads(8, 8, 1)]
void main(uint3 pixel : SV_DispatchThreadID, uint index : SV_GroupIndex)
{
    uint2 size;
    scene.GetDimensions(size.x, size.y);
    bins[index] = 0;
    GroupMemoryBarrierWithGroupSync();

    if (all(pixel.xy < size)) {
        float luminance = Luminance(scene.Load(int3(pixel.xy, 0)).rgb);
        uint bin = (uint)clamp((log2(luminance) - lowestStop) * binsPerStop, 0, BINS - 1);
        InterlockedAdd(bins[bin], 1);
        InterlockedMax(peakKilonits[0], asuint(luminance / 1000));
    }
    GroupMemoryBarrierWithGroupSync();
    if (bins[index] != 0)
        histogram.InterlockedAdd(4 * index, bins[index]);
}
