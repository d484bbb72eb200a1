// A bitonic sort of each block of particles, the farthest first.
#define BLOCK 128

struct Particle {
    float depth;
    uint index;
};

RWStructuredBuffer<Particle> particles : register(u0);

groupshared Particle block[BLOCK];

void Order(uint low, uint high, bool descends)
{
    Particle a = block[low], b = block[high];
    if ((a.depth < b.depth) == descends) {
        block[low] = b;
        block[high] = a;
    }
}

[numthreads(BLOCK / 2, 1, 1)]
void main(uint3 group : SV_GroupID, uint index : SV_GroupIndex)
{
    uint first = group.x * BLOCK;
    block[index] = particles[first + index];
    block[index + BLOCK / 2] = particles[first + index + BLOCK / 2];

    for (uint size = 2; size <= BLOCK; size <<= 1) {
        for (uint step = size >> 1; step > 0; step >>= 1) {
            uint low = 2 * index - (index & (step - 1));
            GroupMemoryBarrierWithGroupSync();
            Order(low, low + step, (low & size) == 0);
        }
    }
    GroupMemoryBarrierWithGroupSync();
    particles[first + index] = block[index];
    particles[first + index + BLOCK / 2] = block[index + BLOCK / 2];
}
