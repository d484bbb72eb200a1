/*! # Generic pointers: of one space, of several, and through memory.
[config]
clc_version_min: 20

[test]
kernel_name: mixed
global_size: 80
local_size: 80
arg_in: 0 buffer uint[4] repeat 0
arg_out: 0 buffer uint[4] 3840651 1662457 2270783 4258369
arg_in: 1 buffer int[160] repeat 4 9 2

[test]
kernel_name: list
global_size: 80
local_size: 80
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] 3041008788

[test]
kernel_name: queries
global_size: 80
local_size: 80
arg_in: 0 buffer uint[2] repeat 0
arg_out: 0 buffer uint[2] 31880 17470
arg_in: 1 buffer int[1] 7

[test]
kernel_name: wide
global_size: 2
local_size: 2
arg_in: 0 buffer ulong[4] 4294967295 8589934591 0 0
arg_out: 0 buffer ulong[4] 4294967295 8589934592 4294967296 8589934591
!*/
#include "record.h"

static int bump(int *pair, int by)
{
    pair[1] += by;
    return pair[0] + pair[1];
}

kernel void mixed(global uint *out, global int *device)
{
    local int shared[160];
    uint id = get_local_id(0);
    int own[2] = {id, 3};

    shared[2 * id] = shared[2 * id + 1] = 5 * id;
    int *choices[] = {own, shared + 2 * id, device + 2 * id}, *chosen = choices[id % 3];
    record(out, bump(own, 1) + bump(shared + 2 * id, 2) + bump(device + 2 * id, 3));
    record(out + 1, bump(chosen, id));
    record(out + 2, *(uchar *)chosen + ((short *)chosen)[2] + vload2(0, chosen).y);
    record(out + 3, own[1] + 2 * shared[2 * id + 1] + 3 * device[2 * id + 1]);
}

struct node {
    struct node *next;
    uint value;
};

kernel void list(global uint *out)
{
    local struct node ring[80];
    uint id = get_local_id(0), sum = 0;
    struct node head = {&ring[id], 1000};

    ring[id] = (struct node){id % 7 ? &ring[id - 1] : NULL, id};
    barrier(CLK_LOCAL_MEM_FENCE);
    for (struct node *at = &head; at; at = at->next)
        sum = sum * 3 + at->value;
    record(out, sum);
}

kernel void queries(global uint *out, global int *device)
{
    local int shared;
    int own = 1;
    local int *maybe = get_local_id(0) & 4 ? &shared : NULL;
    int *all[] = {&own, &shared, device, maybe}, *p = all[get_local_id(0) % 4];

    record(out, !to_private(p) + 2 * !to_local(p) + 4 * !to_global(p));
    record(out + 1, (p == &shared) + 2 * (p == NULL) + 4 * (maybe != NULL));
}

/* On gfx803 the first lane's access must go dword by dword. */
kernel void wide(global ulong *data)
{
    uint id = get_local_id(0);
    ulong own = data[id];
    ulong *volatile chosen = id ? (ulong *)&data[id] : (ulong *)&own;

    *chosen += 1;
    data[2 + id] = own;
}
