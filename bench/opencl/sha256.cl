/*! # The SHA-256 state after each work-item's own run of blocks.
[test]
kernel_name: sha256
dimensions: 1
global_size: 64
local_size: 64
arg_in: 0 buffer uint[512] repeat 0
arg_in: 1 buffer uint[2048] repeat 4075703877 2635981472 1615892810 2724768391 4103703932 2586769423 2036465042
arg_in: 2 uint 2
!*/

constant uint round_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};
constant uint first_state[8] = {
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};

uint right(uint x, uint n) { return rotate(x, 32 - n); }

void compress(uint *state, global const uint *block)
{
    uint w[16], a = state[0], b = state[1], c = state[2], d = state[3];
    uint e = state[4], f = state[5], g = state[6], h = state[7];

    for (int i = 0; i < 16; i++)
        w[i] = as_uint(as_uchar4(block[i]).wzyx);
#pragma unroll
    for (int i = 0; i < 64; i++) {
        if (i >= 16) {
            uint x = w[(i + 1) & 15], y = w[(i + 14) & 15];
            w[i & 15] += (right(x, 7) ^ right(x, 18) ^ x >> 3) + w[(i + 9) & 15] +
                         (right(y, 17) ^ right(y, 19) ^ y >> 10);
        }
        uint t = h + (right(e, 6) ^ right(e, 11) ^ right(e, 25)) + bitselect(g, f, e) +
                 round_constants[i] + w[i & 15];
        uint u = (right(a, 2) ^ right(a, 13) ^ right(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
        h = g, g = f, f = e, e = d + t, d = c, c = b, b = a, a = t + u;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

kernel void sha256(global uint *digests, global const uint *messages, uint blocks)
{
    size_t id = get_global_id(0);
    uint state[8];

    for (int i = 0; i < 8; i++)
        state[i] = first_state[i];
    for (uint i = 0; i < blocks; i++)
        compress(state, messages + 16 * (id * blocks + i));
    for (int i = 0; i < 8; i++)
        digests[8 * id + i] = state[i];
}
