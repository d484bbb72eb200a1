// RUN: gcnc -S -o -
// Bytes and halves are read in place, and a product with two set bits avoids the slow multiplier.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer B { uint v[]; };
void main() {
  uint x = v[gl_LocalInvocationIndex];
  v[gl_LocalInvocationIndex] = ((x >> 8 & 0xff) ^ (x >> 16)) - x * 144;
}
// CHECK: v_xor_b32_sdwa {{.*}} src0_sel:BYTE_1 src1_sel:WORD_1
// CHECK-NOT: v_mul_lo

// RUN: gcnc -S -o -
// A neighbour's value is read by the addition itself, and a doubling is an output modifier.
#version 450
#extension GL_KHR_shader_subgroup_quad : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer B { float v[]; };
void main() {
  float x = v[gl_LocalInvocationIndex];
  v[gl_LocalInvocationIndex] = (x - subgroupQuadSwapHorizontal(x)) * x * 2;
}
// CHECK: v_{{.*}}_f32_dpp {{.*}} quad_perm:[1,0,3,2]
// CHECK-NEXT: v_mul_f32_e64 {{.*}} mul:2

// RUN: gcnc -S -o -
// With all lanes active, a reduction needs no change of exec.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer B { uint v[]; };
void main() { v[0] = subgroupAdd(gl_LocalInvocationIndex); }
// CHECK-NOT: exec
// CHECK-COUNT-6: v_add_u32_dpp
// CHECK: v_readlane_b32 {{.*}} 63

// RUN: gcnc -S -o -
// With half of them it has to switch the others on.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer B { uint v[]; };
void main() { v[0] = subgroupAdd(gl_LocalInvocationIndex); }
// CHECK: s_xor_saveexec_b64
// CHECK: s_mov_b64 exec, -1
// CHECK-COUNT-6: v_add_u32_dpp
// CHECK: s_mov_b64 exec, {{s|vcc}}
