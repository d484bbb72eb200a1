// For each value, the sum of those before it in its block and how many are not zero, as for stream
// compaction; and the same of each whole block. It works with any size of wave.
#define BLOCK 256

StructuredBuffer<uint> values : register(t0);
RWStructuredBuffer<uint2> sums : register(u0);
RWStructuredBuffer<uint2> totals : register(u1);

groupshared uint2 waveTotals[BLOCK / 4];

[numthreads(BLOCK, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 block : SV_GroupID, uint index : SV_GroupIndex)
{
    uint value = values[id.x];
    uint wave = index / WaveGetLaneCount();
    uint2 sum = uint2(WavePrefixSum(value), WavePrefixCountBits(value != 0));
    uint2 waveTotal = uint2(WaveActiveSum(value), WaveActiveCountBits(value != 0));

    if (WaveIsFirstLane())
        waveTotals[wave] = waveTotal;
    GroupMemoryBarrierWithGroupSync();
    for (uint earlier = 0; earlier < wave; earlier++)
        sum += waveTotals[earlier];
    sums[id.x] = sum;
    if (index == BLOCK - 1)
        totals[block.x] = sum + uint2(value, value != 0);
}
