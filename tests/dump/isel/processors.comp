// RUN: gcnc -mcpu=gfx803 -S -o -
// LDS needs m0, an addition writes a carry, and a pointer is flat and has no offset.
// CHECK: s_mov_b32 m0, -1
// CHECK: v_addc_u32
// CHECK: flat_load_dword v{{[0-9]+}}, v[{{[0-9:]+}}]{{$}}
// CHECK: s_waitcnt vmcnt(0){{$}}
// CHECK: ds_write_b32
#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference) buffer Words { uint first, rest[]; };
layout(push_constant) uniform Constants { Words words; };
shared uint tile[64];
void main()
{
    tile[gl_LocalInvocationIndex] = words.rest[gl_LocalInvocationIndex];
    barrier();
    words.first = tile[3];
}

// RUN: gcnc -mcpu=gfx906 -S -o -
// A multiply-add widens its own sources.
// CHECK-NOT: v_cvt_f32_f16
// CHECK: v_fma_mix_f32
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { f16vec2 halves[64]; float sums[]; };
void main()
{
    uint i = gl_LocalInvocationIndex;
    sums[i] += float(halves[i].x) * float(halves[i].y);
}

// RUN: gcnc -mcpu=gfx1030 -S -o -
// Masks have 32 bits, and one instruction reads an SGPR and a literal.
// CHECK: s_and_saveexec_b32
// CHECK: v_add3_u32 v{{[0-9]+}}, {{.*}}s{{[0-9]+}}{{.*}}0x3039
#version 450
layout(local_size_x = 64) in;
layout(push_constant) uniform Constants { uint k; };
layout(binding = 0) buffer Data { uint data[]; };
void main()
{
    uint i = gl_LocalInvocationIndex;
    if (i < k)
        data[i] = data[i] + k + 12345;
}

// RUN: gcnc -mcpu=gfx1030 -S -o -
// A workgroup spans two caches, and stores have their own counter.
// CHECK: buffer_store_dword
// CHECK: s_waitcnt_vscnt null, 0x0
// CHECK: s_barrier
// CHECK: buffer_gl0_inv
// CHECK: buffer_load_dword {{.*}} glc dlc
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Data { uint data[]; };
void main()
{
    uint i = gl_LocalInvocationIndex;
    data[i] = i;
    groupMemoryBarrier();
    barrier();
    groupMemoryBarrier();
    data[i + 64] = data[63 - i];
}

// RUN: gcnc -mcpu=gfx1030 -mattr=+cumode -S -o -
// CHECK: s_barrier
// CHECK-NOT: buffer_gl0_inv
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
void main()
{
    uint i = gl_LocalInvocationIndex;
    data[i] = i;
    barrier();
    groupMemoryBarrier();
    data[i + 64] = data[63 - i];
}

// RUN: gcnc -mcpu=gfx1030 -S -o -
// Coordinates stay where they are.
// CHECK-NOT: v_mov_b32
// CHECK: image_store {{.*}}, [v1, v0], {{.*}} dim:SQ_RSRC_IMG_2D
#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, r32ui) uniform uimage2D image;
void main() { imageStore(image, ivec2(gl_LocalInvocationID.yx), uvec4(gl_LocalInvocationID.x)); }

// RUN: not gcnc -mcpu=gfx803 -S -o -
// CHECK: unsupported gather from an integer image
#version 450
layout(binding = 0) uniform usampler2D image;
layout(binding = 1) buffer Data { uvec4 texels; };
void main() { texels = textureGather(image, vec2(0.5)); }

// RUN: gcnc -mcpu=gfx1030 --keep-calls=all -verify-each -S -o -
// A callee that saves a VGPR for all lanes keeps exec in one SGPR.
// CHECK: s_or_saveexec_b32 [[SAVED:s[0-9]+]], -1
// CHECK: s_mov_b32 exec_lo, [[SAVED]]
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
uint prefix(uint value) { return subgroupInclusiveAdd(value); }
void main() { data[gl_LocalInvocationIndex] = prefix(data[gl_LocalInvocationIndex]); }

// RUN: gcnc -mcpu=gfx1030 -S -o -
// A clause holds 63 loads at most.
// CHECK: s_clause 0x3e
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint data[]; };
void main()
{
    uint at = gl_LocalInvocationIndex, held[70];
    [[unroll]] for (uint i = 0; i < 70; i++)
        held[i] = data[at + 8 * i];
    [[unroll]] for (uint i = 0; i < 70; i++)
        data[at * 3 + 8 * i] = held[i];
}
