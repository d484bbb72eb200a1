// RUN: gcnc -O2 -verify-each -print-after-all -filetype=null
// A call with a loop that lanes leave at different times, followed from pass to pass.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
uint count_up_to(uint limit)
{
    uint n = 0u;
    while (n * n < limit)
        n++;
    return n;
}
void main() { data[gl_LocalInvocationIndex] = count_up_to(gl_LocalInvocationIndex); }
// CHECK-LABEL: after frontend
// CHECK: call @1
// CHECK-LABEL: after structurize
// CHECK: form structured
// CHECK-LABEL: after inline
// CHECK-NOT: call @
// CHECK-LABEL: after sroa
// CHECK-NOT: private[
// CHECK-LABEL: after lcssa
// CHECK: phi.i32 [b{{[0-9]+}}: %{{[0-9]+}}]{{$}}
// CHECK-LABEL: after lower-abi
// CHECK: vgpr_input #0
// CHECK-LABEL: after regbank
// The counter is uniform inside the loop, and divergent after it.
// CHECK: [[N:%[0-9]+]]:sgpr = phi.i32
// CHECK: reconverges
// CHECK-NEXT: :vgpr = phi.i32 [b{{[0-9]+}}: [[N]]] divergent
// CHECK-LABEL: after isel
// CHECK: s_mul_i32
// CHECK: p_branch_lanes
// CHECK-LABEL: after lower-exec
// CHECK-NOT: p_branch
// CHECK: s_cbranch_exec
// CHECK-LABEL: after regalloc
// CHECK: :s1@s{{[0-9]+}} = p_phi
// CHECK-LABEL: after lower-copies
// CHECK-NOT: %
// CHECK-LABEL: after shrink
// CHECK: vcc = v_cmp_{{[a-z]+}}_u32 s
// CHECK-LABEL: after waitcnt
// CHECK: s_waitcnt lgkmcnt(0)
// CHECK: buffer_store_dword
