/*! # Work-item functions in three dimensions, with offsets, and past the last axis.
[config]
clc_version_min: 20

[test]
kernel_name: ids
dimensions: 3
global_size: 12 6 4
local_size: 6 3 2
global_offset: 5 70 9
arg_in: 0 buffer uint[5] repeat 0
arg_out: 0 buffer uint[5] 968811056 301899120 3512577280 365355136 1640613328

[test]
kernel_name: fixed_size
dimensions: 2
global_size: 16 8
local_size: 8 4
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] 3895296

[test]
kernel_name: calls_a_kernel
dimensions: 2
global_size: 16 8
local_size: 8 4
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] 4126720

[test]
kernel_name: cut_short
dimensions: 2
global_size: 27 14
local_size: 20 9
arg_in: 0 buffer uint[3] repeat 0
arg_out: 0 buffer uint[3] 491242674 734188264 138795030
!*/
#include "record.h"

kernel void ids(global uint *out)
{
    for (uint axis = 0; axis < 4; axis++) {
        record(out, (get_global_id(axis) + 3 * get_global_offset(axis)) << axis);
        record(out + 1, (get_local_id(axis) + 7 * get_group_id(axis)) << axis);
        record(out + 2, (get_global_size(axis) + 5 * get_local_size(axis)) << axis);
        record(out + 3, get_num_groups(axis) << axis);
    }
    record(out + 4, get_work_dim() + get_global_linear_id() * get_local_linear_id());
}

__attribute__((reqd_work_group_size(8, 4, 1))) kernel void fixed_size(global uint *out)
{
    record(out, get_local_size(0) * get_local_id(1) + get_num_groups(1));
}

kernel void calls_a_kernel(global uint *out)
{
    fixed_size(out);
    record(out, 1);
}

kernel void cut_short(global uint *out)
{
    record(out, get_local_size(0) + 32 * get_local_size(1) + 1024 * get_enqueued_local_size(0));
    record(out + 1, get_local_linear_id() + 256 * get_num_groups(1));
    record(out + 2, work_group_reduce_add(1));
}
