/*! # C11's atomics, and those of OpenCL 1.2.
[config]
clc_version_min: 20

[test]
kernel_name: c11
global_size: 160
local_size: 80
arg_in: 0 buffer uint[8] repeat 0
arg_out: 0 buffer uint[8] 2573394944 3120 15808 536870911 2 42982400 3667204096 4292151296
arg_in: 1 buffer long[2] 0 5

[test]
kernel_name: older
global_size: 160
local_size: 80
arg_in: 0 buffer uint[4] repeat 0
arg_out: 0 buffer uint[4] 160 2 7 4293968896
arg_in: 1 buffer float[1] 0
!*/
#include "record.h"
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

static void multiply(atomic_uint *product, uint factor)
{
    uint old = atomic_load_explicit(product, memory_order_relaxed);
    while (!atomic_compare_exchange_weak(product, &old, old * factor))
        ;
}

kernel void c11(global uint *out, global atomic_long *wide)
{
    local atomic_uint counts[3];
    local atomic_long total;
    local atomic_flag flag;
    global atomic_uint *sums = (global atomic_uint *)out;
    uint id = get_local_id(0);

    if (!id) {
        atomic_init(&counts[0], 1);
        atomic_store(&counts[1], 0);
        atomic_store_explicit(&counts[2], 9, memory_order_release, memory_scope_work_group);
        atomic_init(&total, -1);
        atomic_flag_clear(&flag);
    }
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    multiply(&counts[0], 2 * id + 1);
    atomic_fetch_add(id & 1 ? (atomic_uint *)&counts[1] : (atomic_uint *)&sums[1], id);
    atomic_fetch_max_explicit(&counts[2], id, id & 2 ? memory_order_acq_rel : memory_order_relaxed);
    atomic_fetch_sub(&total, (long)id << 30);
    atomic_fetch_min(&wide[0], -(long)id);
    atomic_fetch_xor(&sums[2], get_global_id(0) * 77);
    atomic_fetch_or(&sums[3], 1U << id % 29);
    atomic_fetch_add(&sums[4], !atomic_flag_test_and_set(&flag));
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
    work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    record(out, atomic_load(&counts[0]));
    record(out + 5, atomic_load(&counts[1]) + atomic_load(&counts[2]));
    record_long(out + 6, atomic_load(&total));
    record_long(out + 7, atomic_load(&wide[0]));
}

kernel void older(global uint *out, volatile global float *real)
{
    local int least;

    least = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_min(&least, 40 - (int)get_local_id(0));
    atomic_inc(out);
    atomic_add(out + 1, atomic_cmpxchg(out + 2, 0, 7) == 0);
    atomic_add(out + 1, atomic_xchg(real, 2.0f) == 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    record(out + 3, least);
}
