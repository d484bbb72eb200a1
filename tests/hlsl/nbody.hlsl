// One step of gravity between all bodies, a tile at a time.
#define TILE 32

struct Body {
    float3 position;
    float mass;
    float3 velocity;
    float age;
};

cbuffer Step : register(b0) {
    uint count;
    float seconds;
    float softening;
};
StructuredBuffer<Body> before : register(t0);
RWStructuredBuffer<Body> after : register(u0);

groupshared float4 tile[TILE];

void Attract(inout float3 acceleration, float3 position, float4 other)
{
    float3 offset = other.xyz - position;
    float inverse = rsqrt(dot(offset, offset) + softening);
    acceleration += offset * (other.w * inverse * inverse * inverse);
}

[numthreads(TILE, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint lane : SV_GroupIndex)
{
    Body body = before[min(id.x, count - 1)];
    float3 acceleration = 0;

    for (uint first = 0; first < count; first += TILE) {
        Body other = before[min(first + lane, count - 1)];
        tile[lane] = float4(other.position, first + lane < count ? other.mass : 0);
        GroupMemoryBarrierWithGroupSync();
        [unroll(8)] for (uint i = 0; i < TILE; i++)
            Attract(acceleration, body.position, tile[i]);
        GroupMemoryBarrierWithGroupSync();
    }
    body.velocity += acceleration * seconds;
    body.position += body.velocity * seconds;
    body.age += seconds;
    if (id.x < count)
        after[id.x] = body;
}
