// RUN: gcnc --remarks -filetype=null
// Each reason for a loop to stay, and one loop that goes.
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer Data { uint count; float data[]; };
void main() {
    float x = data[gl_LocalInvocationID.x];
    for (uint i = 0; i < 4; i++)
        x = sin(x);
    for (uint i = 0; i < count; i++)
        x = sin(x);
    [[dont_unroll]] for (uint i = 0; i < 4; i++)
        x = sin(x);
    for (uint i = 0; i < 500; i++)
        x = sin(x);
    [[unroll]] for (uint i = 0; i < 5000; i++)
        x = sin(x);
    for (uint i = 0; i < 40; i++) {
        x = sin(x);
        barrier();
    }
    data[gl_LocalInvocationID.x] = x;
}
// EXPECT:
input.comp:11: remark: loop not unrolled: its count is not known when compiling, or is over 16384 [loop]
input.comp:13: remark: loop not unrolled: the source forbids it, or it stands for a copy or a built-in function [loop]
input.comp:15: remark: loop not unrolled: 500 iterations of about 3 instructions are over the limit of 96; an unroll attribute or pragma would do it [loop]
input.comp:17: remark: loop not unrolled: 5000 iterations of about 3 instructions are over the limit of 3072, for a loop that asks to be unrolled [loop]
input.comp:19: remark: loop not unrolled: 40 iterations of about 6 instructions are over the limit of 96, for a loop with a barrier [loop]

// RUN: gcnc --remarks -filetype=null
// Each cause of divergence, and a branch that has none. A function's remark stands once.
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer Data { uint data[]; };
void store(uint at) {
    if (gl_LocalInvocationID.x < at)
        data[at] = 0;
}
void main() {
    if (data[0] == 1)
        data[1] = 0;
    store(2);
    store(3);
    uint ticket = atomicExchange(data[4], 1);
    if (data[ticket] == 0)
        data[5] = 0;
    uint rounds = 0;
    while (rounds < gl_SubgroupInvocationID)
        data[rounds++] = 0;
    if (rounds == 7)
        data[6] = 0;
}
// EXPECT:
input.comp:8: remark: divergent branch: its condition depends on the invocation's id [divergence]
input.comp:17: remark: divergent branch: its condition depends on memory at an address that comes from the result of an atomic, at input.comp:16 [divergence]
input.comp:20: remark: divergent branch: its condition depends on the lane's place in its subgroup [divergence]
input.comp:20: remark: loop not unrolled: its count is not known when compiling, or is over 16384 [loop]
input.comp:22: remark: divergent branch: its condition depends on a value that lanes bring from different paths or iterations [divergence]

// RUN: gcnc --remarks -filetype=null
// Two arrays that fit elsewhere, and two that stay in scratch.
#version 450
layout(local_size_x = 512) in;
layout(binding = 0) buffer Data { uint at; float data[]; };
void main() {
    float tiny[4], small[8], large[80];
    double wide[40];
    for (int i = 0; i < 80; i++)
        wide[i / 2] = tiny[i % 4] = small[i % 8] = large[i] = data[i];
    data[0] = tiny[at] + small[at];
    data[1] = large[at];
    data[2] = float(wide[at]);
}
// EXPECT:
input.comp:12: remark: 'large' (320 bytes) is in scratch memory: its index is not known when compiling; registers take such arrays only up to 256 bytes, and a copy for each lane does not fit in LDS [scratch]
input.comp:13: remark: 'wide' (320 bytes) is in scratch memory: its index is not known when compiling; registers take such arrays only up to 256 bytes, and LDS takes only arrays of dwords [scratch]

// RUN: gcnc --remarks -filetype=null -max-vgprs=12
// Spills.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) volatile buffer Data { mat4 data[]; };
void main() {
    mat4 kept = data[gl_LocalInvocationID.x];
    data[0][0].x = sin(data[1][0].x);
    data[gl_LocalInvocationID.x] = kept;
}
// EXPECT:
input.comp:8: remark: VGPRs are spilled to scratch memory: 18 are live here, and a wave can have 12 [spill]

// RUN: gcnc --remarks -filetype=null
// A loop is on its own line, whatever it calls. One that tests last counts its last round.
#version 450
layout(binding = 0) buffer Data { float x; };
float square(float v) {
    return v * v;
}
void main() {
    while (square(x) < 100.0)
        x += 1.0;
    int i = 0;
    do
        x = sin(x);
    while (++i < 200);
    for (i = 0; i < 10000; i++)
        x = sin(x);
}
// EXPECT:
input.comp:9: remark: loop not unrolled: its count is not known when compiling, or is over 16384 [loop]
input.comp:14: remark: loop not unrolled: 200 iterations of about 5 instructions are over the limit of 160; an unroll attribute or pragma would do it [loop]
input.comp:15: remark: loop not unrolled: 10000 iterations of about 5 instructions are over the limit of 160 [loop]

// RUN: gcnc --remarks -filetype=null -O0
// What a level leaves undone.
#version 450
layout(binding = 0) buffer Data { uint at; float data[]; };
void main() {
    float small[4];
    for (int i = 0; i < 4; i++)
        small[i] = data[i];
    data[0] = small[at];
}
// EXPECT:
input.comp:7: remark: loop not unrolled: only -O2 unrolls [loop]
input.comp:9: remark: this reads scratch memory: -O0 leaves indexed arrays there [scratch]

// RUN: gcnc --remarks -filetype=null
// One array fits in LDS beside four resident workgroups. The other would leave room for one.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint at; float data[]; };
shared float tile[3300];
void main() {
    float fits[12], costs[80];
    for (int i = 0; i < 80; i++)
        fits[i % 12] = costs[i] = data[i];
    tile[at] = fits[at];
    data[0] = costs[at] + tile[0];
}
// EXPECT:
input.comp:11: remark: 'fits' (48 bytes) is in LDS, since its index is not known when compiling: the lanes' copies take 3072 bytes [lds]
input.comp:12: remark: 'costs' (320 bytes) is in scratch memory: its index is not known when compiling; registers take such arrays only up to 256 bytes, and in LDS it would cost waves [scratch]
