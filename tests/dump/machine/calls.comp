// RUN: gcnc -O2 --keep-calls=all -S -o -
// The callee switches on all lanes for its sum, so it saves and restores the VGPR that it uses.
// CHECK: s_swappc_b64 s[0:1]
// CHECK: main.1:
// CHECK: s_or_saveexec_b64 {{.*}}, -1
// CHECK-NEXT: buffer_store_dword [[WHOLE:v[0-9]+]], off
// CHECK: v_add_u32_dpp [[WHOLE]]
// CHECK: s_or_saveexec_b64 {{.*}}, -1
// CHECK-NEXT: buffer_load_dword [[WHOLE]], off
// CHECK: s_waitcnt vmcnt(0)
// CHECK-NEXT: s_setpc_b64 s[0:1]
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
uint total(uint x) { return subgroupAdd(x); }
void main() { data[gl_LocalInvocationIndex] = total(data[gl_LocalInvocationIndex]); }
