// Frustum culling: marks the visible spheres, and counts them and their triangles for a draw.
struct Instance {
    float3 centre;
    float radius;
    uint4 trianglesByLevel;
};

cbuffer View : register(b0) {
    float4 planes[6];
    float3 eye;
    float levelDistance;
};
StructuredBuffer<Instance> instances : register(t0);
RWStructuredBuffer<uint> visibleBits : register(u0);
RWByteAddressBuffer summary : register(u1);

bool IsVisible(Instance instance)
{
    for (int i = 0; i < 6; i++)
        if (dot(planes[i], float4(instance.centre, 1)) < -instance.radius)
            return false;
    return true;
}

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint count, stride;
    instances.GetDimensions(count, stride);
    if (id.x >= count)
        return;

    Instance instance = instances[id.x];
    bool visible = IsVisible(instance);
    uint visibleInWave = WaveActiveCountBits(visible);
    if (!visible)
        return;

    uint level = min(3, (uint)(distance(eye, instance.centre) / levelDistance));
    uint triangles = WaveActiveSum(instance.trianglesByLevel[level]);
    uint first = WaveActiveMin(id.x);
    InterlockedOr(visibleBits[id.x / 32], 1u << id.x % 32);
    if (WaveIsFirstLane()) {
        summary.InterlockedAdd(0, visibleInWave);
        summary.InterlockedAdd(4, triangles);
        summary.InterlockedMin(8, first);
    }
}
