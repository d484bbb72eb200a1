// The horizontal half of a Gaussian blur, with each row's texels cached.
#define GROUP 16
#define RADIUS 3

cbuffer Kernel : register(b0) {
    int width;
    float weights[RADIUS + 1]; // 16 bytes each
};
Texture2D<float4> source : register(t0);
RWTexture2D<float4> target : register(u0);

groupshared float4 cache[GROUP + 2 * RADIUS];

[numthreads(GROUP, 1, 1)]
void main(int3 group : SV_GroupID, int3 local : SV_GroupThreadID, int3 pixel : SV_DispatchThreadID)
{
    for (int i = local.x; i < GROUP + 2 * RADIUS; i += GROUP)
        cache[i] = source[int2(clamp(group.x * GROUP + i - RADIUS, 0, width - 1), pixel.y)];
    GroupMemoryBarrierWithGroupSync();

    float4 sum = 0;
    [unroll] for (int tap = -RADIUS; tap <= RADIUS; tap++)
        sum += weights[abs(tap)] * cache[local.x + RADIUS + tap];
    if (pixel.x < width)
        target[pixel.xy] = sum;
}
