// RUN: gcnc -O2 -verify-each -print-changed -filetype=null
// Every pass that changes a one-line shader, and what it makes of it.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
void main() { data[gl_LocalInvocationIndex + 1u] += 3u; }
// EXPECT:
; *** after frontend ***
gcnc-ir 1
workgroup_size 64, 1, 1
float_mode denormals_16_64
binding 0:0 storage_buffer

function @0 "main"
b0:
    %0 = builtin local_id_x
    %1 = iadd.i32 %0, 1
    %2 = descriptor.i128 0, #0                  ; binding 0:0
    %3 = shl.i32 %1, 2
    %4 = load.i32 buffer[%2, %3] align 4
    %5 = iadd.i32 %4, 3
    store buffer[%2, %3], %5 align 4
    return
; *** after structurize ***
gcnc-ir 1
form structured
workgroup_size 64, 1, 1
float_mode denormals_16_64
binding 0:0 storage_buffer

function @0 "main"
b0:
    %0 = builtin local_id_x
    %1 = iadd.i32 %0, 1
    %2 = descriptor.i128 0, #0                  ; binding 0:0
    %3 = shl.i32 %1, 2
    %4 = load.i32 buffer[%2, %3] align 4
    %5 = iadd.i32 %4, 3
    store buffer[%2, %3], %5 align 4
    return
; *** after inline ***
gcnc-ir 1
form structured inlined
workgroup_size 64, 1, 1
float_mode denormals_16_64
binding 0:0 storage_buffer

function @0 "main"
b0:
    %0 = builtin local_id_x
    %1 = iadd.i32 %0, 1
    %2 = descriptor.i128 0, #0                  ; binding 0:0
    %3 = shl.i32 %1, 2
    %4 = load.i32 buffer[%2, %3] align 4
    %5 = iadd.i32 %4, 3
    store buffer[%2, %3], %5 align 4
    return
; *** after lcssa ***
gcnc-ir 1
form structured lcssa inlined
workgroup_size 64, 1, 1
float_mode denormals_16_64
binding 0:0 storage_buffer

function @0 "main"
b0:
    %0 = builtin local_id_x
    %1 = iadd.i32 %0, 1
    %2 = descriptor.i128 0, #0                  ; binding 0:0
    %3 = shl.i32 %1, 2
    %4 = load.i32 buffer[%2, %3] align 4
    %5 = iadd.i32 %4, 3
    store buffer[%2, %3], %5 align 4
    return
; *** after uniformity ***
gcnc-ir 1
form structured lcssa inlined divergence
workgroup_size 64, 1, 1
float_mode denormals_16_64
binding 0:0 storage_buffer

function @0 "main"
b0:
    %0 = builtin local_id_x divergent
    %1 = iadd.i32 %0, 1 divergent
    %2 = descriptor.i128 0, #0                  ; binding 0:0
    %3 = shl.i32 %1, 2 divergent
    %4 = load.i32 buffer[%2, %3] align 4 divergent
    %5 = iadd.i32 %4, 3 divergent
    store buffer[%2, %3], %5 align 4 divergent
    return
; *** after reassociate ***
gcnc-ir 1
form structured lcssa inlined abi
workgroup_size 64, 1, 1
float_mode denormals_16_64
binding 0:0 storage_buffer stride 16
user_sgpr 0 scratch
user_sgpr 2 descriptor_set 0
address_high 0xffff8000

function @0 "main"
b0:
    %0 = sgpr_input #2
    %1 = pack.i64 %0, i32 0xffff8000
    %2 = load.i128 global[%1, 0] align 4 invariant
    %3 = vgpr_input #0
    %4 = iadd.i32 %3, 1
    %5 = shl.i32 %4, 2
    %6 = shl.i32 %3, 2
    %7 = load.i32 buffer[%2, %6 + 4] align 4
    %8 = iadd.i32 %7, 3
    store buffer[%2, %6 + 4], %8 align 4
    return
; *** after uniformity:2 ***
gcnc-ir 1
form structured lcssa inlined abi divergence
workgroup_size 64, 1, 1
float_mode denormals_16_64
binding 0:0 storage_buffer stride 16
user_sgpr 0 scratch
user_sgpr 2 descriptor_set 0
address_high 0xffff8000

function @0 "main"
b0:
    %0 = sgpr_input #2
    %1 = pack.i64 %0, i32 0xffff8000
    %2 = load.i128 global[%1, 0] align 4 invariant
    %3 = vgpr_input #0 divergent
    %4 = iadd.i32 %3, 1 divergent
    %5 = shl.i32 %4, 2 divergent
    %6 = shl.i32 %3, 2 divergent
    %7 = load.i32 buffer[%2, %6 + 4] align 4 divergent
    %8 = iadd.i32 %7, 3 divergent
    store buffer[%2, %6 + 4], %8 align 4 divergent
    return
; *** after legalize ***
gcnc-ir 1
form structured lcssa inlined abi legal divergence
workgroup_size 64, 1, 1
float_mode denormals_16_64
binding 0:0 storage_buffer stride 16
user_sgpr 0 scratch
user_sgpr 2 descriptor_set 0
address_high 0xffff8000

function @0 "main"
b0:
    %0 = sgpr_input #2
    %1 = pack.i64 %0, i32 0xffff8000
    %2 = load.i128 global[%1, 0] align 4 invariant
    %3 = vgpr_input #0 divergent
    %4 = iadd.i32 %3, 1 divergent
    %5 = shl.i32 %4, 2 divergent
    %6 = shl.i32 %3, 2 divergent
    %7 = load.i32 buffer[%2, %6 + 4] align 4 divergent
    %8 = iadd.i32 %7, 3 divergent
    store buffer[%2, %6 + 4], %8 align 4 divergent
    return
; *** after dce:3 ***
gcnc-ir 1
form structured lcssa inlined abi legal divergence
workgroup_size 64, 1, 1
float_mode denormals_16_64
binding 0:0 storage_buffer stride 16
user_sgpr 0 scratch
user_sgpr 2 descriptor_set 0
address_high 0xffff8000

function @0 "main"
b0:
    %0 = sgpr_input #2
    %1 = pack.i64 %0, i32 0xffff8000
    %2 = load.i128 global[%1, 0] align 4 invariant
    %3 = vgpr_input #0 divergent
    %4 = shl.i32 %3, 2 divergent
    %5 = load.i32 buffer[%2, %4 + 4] align 4 divergent
    %6 = iadd.i32 %5, 3 divergent
    store buffer[%2, %4 + 4], %6 align 4 divergent
    return
; *** after regbank ***
gcnc-ir 1
form structured lcssa inlined abi legal divergence banks
workgroup_size 64, 1, 1
float_mode denormals_16_64
binding 0:0 storage_buffer stride 16
user_sgpr 0 scratch
user_sgpr 2 descriptor_set 0
address_high 0xffff8000

function @0 "main"
b0:
    %0:sgpr = sgpr_input #2
    %1:sgpr = pack.i64 %0, i32 0xffff8000
    %2:sgpr = load.i128 global[%1, 0] align 4 invariant
    %3:vgpr = vgpr_input #0 divergent
    %4:vgpr = shl.i32 %3, 2 divergent
    %5:vgpr = load.i32 buffer[%2, %4 + 4] align 4 divergent
    %6:vgpr = iadd.i32 %5, 3 divergent
    store buffer[%2, %4 + 4], %6 align 4 divergent
    return
; *** after isel ***
gcnc-mir 1
target gfx900 mesa3d
form selected
next_value %8
workgroup_size 64, 1, 1
float_mode denormals_16_64
binding 0:0 storage_buffer stride 16
user_sgpr 0 scratch
user_sgpr 2 descriptor_set 0
address_high 0xffff8000

b0:
    fixed %1:s1@s2, fixed %2:v1@v0 = p_start
    %3:s2 = p_collect %1, 0xffff8000
    %4:s4 = s_load_dwordx4 %3, off, off invariant
    %5:v1 = v_lshlrev_b32 2, %2
    %6:v1 = buffer_load_dword %5, %4, 0, off offset:4 offen
    %7:v1 = v_add_u32 3, %6
    buffer_store_dword %5, %4, 0, %7 offset:4 offen
    p_return
; *** after lower-exec ***
gcnc-mir 1
target gfx900 mesa3d
form exec
next_value %8
workgroup_size 64, 1, 1
float_mode denormals_16_64
binding 0:0 storage_buffer stride 16
user_sgpr 0 scratch
user_sgpr 2 descriptor_set 0
address_high 0xffff8000

b0:
    fixed %1:s1@s2, fixed %2:v1@v0 = p_start
    %3:s2 = p_collect %1, 0xffff8000
    %4:s4 = s_load_dwordx4 %3, off, off invariant
    %5:v1 = v_lshlrev_b32 2, %2
    %6:v1 = buffer_load_dword %5, %4, 0, off offset:4 offen
    %7:v1 = v_add_u32 3, %6
    buffer_store_dword %5, %4, 0, %7 offset:4 offen
    s_endpgm tail
; *** after regalloc ***
gcnc-mir 1
target gfx900 mesa3d
form allocated
next_value %8
workgroup_size 64, 1, 1
float_mode denormals_16_64
binding 0:0 storage_buffer stride 16
user_sgpr 0 scratch
user_sgpr 2 descriptor_set 0
address_high 0xffff8000

b0:
    fixed %1:s1@s2, fixed %2:v1@v0 = p_start
    %3:s2@s[2:3] = p_collect %1@s2, 0xffff8000
    %4:s4@s[0:3] = s_load_dwordx4 %3@s[2:3], off, off invariant
    %5:v1@v0 = v_lshlrev_b32 2, %2@v0
    %6:v1@v1 = buffer_load_dword %5@v0, %4@s[0:3], 0, off offset:4 offen
    %7:v1@v1 = v_add_u32 3, %6@v1
    buffer_store_dword %5@v0, %4@s[0:3], 0, %7@v1 offset:4 offen
    s_endpgm tail
; *** after lower-copies ***
gcnc-mir 1
target gfx900 mesa3d
form hardware
workgroup_size 64, 1, 1
float_mode denormals_16_64
binding 0:0 storage_buffer stride 16
user_sgpr 0 scratch
user_sgpr 2 descriptor_set 0
address_high 0xffff8000

b0:
    s3 = s_movk_i32 imm:-32768
    s[0:3] = s_load_dwordx4 s[2:3], off, off invariant
    v0 = v_lshlrev_b32 2, v0
    v1 = buffer_load_dword v0, s[0:3], 0, off offset:4 offen
    v1 = v_add_u32 3, v1
    buffer_store_dword v0, s[0:3], 0, v1 offset:4 offen
    s_endpgm tail
; *** after waitcnt ***
gcnc-mir 1
target gfx900 mesa3d
form hardware
workgroup_size 64, 1, 1
float_mode denormals_16_64
binding 0:0 storage_buffer stride 16
user_sgpr 0 scratch
user_sgpr 2 descriptor_set 0
address_high 0xffff8000

b0:
    s3 = s_movk_i32 imm:-32768
    s[0:3] = s_load_dwordx4 s[2:3], off, off invariant
    v0 = v_lshlrev_b32 2, v0
    s_waitcnt lgkmcnt(0)
    v1 = buffer_load_dword v0, s[0:3], 0, off offset:4 offen
    s_waitcnt vmcnt(0)
    v1 = v_add_u32 3, v1
    buffer_store_dword v0, s[0:3], 0, v1 offset:4 offen
    s_endpgm tail

// RUN: gcnc -O0 -verify-each -print-changed -filetype=null
// The least that a shader goes through.
#version 450
void main() {}
// EXPECT:
; *** after frontend ***
gcnc-ir 1
float_mode denormals_16_64

function @0 "main"
b0:
    return
; *** after structurize ***
gcnc-ir 1
form structured
float_mode denormals_16_64

function @0 "main"
b0:
    return
; *** after inline ***
gcnc-ir 1
form structured inlined
float_mode denormals_16_64

function @0 "main"
b0:
    return
; *** after lcssa ***
gcnc-ir 1
form structured lcssa inlined
float_mode denormals_16_64

function @0 "main"
b0:
    return
; *** after lower-abi ***
gcnc-ir 1
form structured lcssa inlined abi
float_mode denormals_16_64
user_sgpr 0 scratch
address_high 0xffff8000

function @0 "main"
b0:
    return
; *** after legalize ***
gcnc-ir 1
form structured lcssa inlined abi legal
float_mode denormals_16_64
user_sgpr 0 scratch
address_high 0xffff8000

function @0 "main"
b0:
    return
; *** after uniformity:3 ***
gcnc-ir 1
form structured lcssa inlined abi legal divergence
float_mode denormals_16_64
user_sgpr 0 scratch
address_high 0xffff8000

function @0 "main"
b0:
    return
; *** after regbank ***
gcnc-ir 1
form structured lcssa inlined abi legal divergence banks
float_mode denormals_16_64
user_sgpr 0 scratch
address_high 0xffff8000

function @0 "main"
b0:
    return
; *** after isel ***
gcnc-mir 1
target gfx900 mesa3d
form selected
float_mode denormals_16_64
user_sgpr 0 scratch
address_high 0xffff8000

b0:
    p_start
    p_return
; *** after lower-exec ***
gcnc-mir 1
target gfx900 mesa3d
form exec
float_mode denormals_16_64
user_sgpr 0 scratch
address_high 0xffff8000

b0:
    p_start
    s_endpgm tail
; *** after regalloc ***
gcnc-mir 1
target gfx900 mesa3d
form allocated
float_mode denormals_16_64
user_sgpr 0 scratch
address_high 0xffff8000

b0:
    p_start
    s_endpgm tail
; *** after lower-copies ***
gcnc-mir 1
target gfx900 mesa3d
form hardware
float_mode denormals_16_64
user_sgpr 0 scratch
address_high 0xffff8000

b0:
    s_endpgm tail
