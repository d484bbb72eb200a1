/*! # The functions of workgroups and subgroups, with a last wave that is short.
[config]
clc_version_min: 20

[test]
kernel_name: workgroups
dimensions: 2
global_size: 50 6
local_size: 50 3
arg_in: 0 buffer uint[6] repeat 0
arg_out: 0 buffer uint[6] 4280597896 36585600 4294132470 3985742296 1995000 14678700

[test]
kernel_name: subgroups
global_size: 150
local_size: 150
arg_in: 0 buffer uint[4] repeat 0
arg_out: 0 buffer uint[4] 2145849171 32040 7933128 2238725
!*/
#include "record.h"
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void workgroups(global uint *out)
{
    int x = (get_local_linear_id() * 37 + get_group_id(1)) % 101 - 50;

    record(out, work_group_reduce_add(x) + work_group_reduce_min(x) * work_group_reduce_max((uint)x));
    record(out + 1, work_group_scan_inclusive_add(x) + 3 * work_group_scan_exclusive_max(x));
    record(out + 2, (int)work_group_scan_exclusive_add((float)x) + (int)work_group_reduce_max((double)x));
    record_long(out + 3, work_group_scan_inclusive_min((long)x << 31));
    record(out + 4, work_group_any(x == 50) + 2 * work_group_all(x > -50) + 4 * work_group_all(x < 51));
    record(out + 5, work_group_broadcast(x, 47, 2));
}

kernel void subgroups(global uint *out)
{
    int x = get_local_id(0) * 37 % 101 - 50;

    record(out, sub_group_reduce_add(x) + sub_group_scan_exclusive_min(x));
    record(out + 1, sub_group_broadcast(x, 5) + sub_group_any(x == 50) + 2 * sub_group_all(x > -50));
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    record(out + 2, get_sub_group_size() + 100 * get_num_sub_groups());
    record(out + 3, get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id());
}
