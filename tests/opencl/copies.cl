/*! # Copies of structures between all spaces, unions, packed members, and asynchronous copies.

[test]
kernel_name: structures
global_size: 80
local_size: 80
arg_in: 0 buffer uint[3] repeat 0
arg_out: 0 buffer uint[3] 1205784743 2604458870 720733
arg_in: 1 buffer uint[16000] repeat 1 20 300 4000 50000 600000 7

[test]
kernel_name: unaligned
global_size: 80
local_size: 80
arg_in: 0 buffer uint[3] repeat 0
arg_out: 0 buffer uint[3] 429026533 3667338301 3195551850
arg_in: 1 buffer uchar[1300] repeat 1 2 3 5 8 13 21 34 55 89 144

[test]
kernel_name: asynchronous
global_size: 80
local_size: 80
arg_in: 0 buffer uint[2] repeat 0
arg_out: 0 buffer uint[2] 342095 49132
arg_in: 1 buffer int[400] repeat 1 2 3 5 8 13 21
arg_in: 2 int 3
!*/
#include "record.h"

typedef struct {
    uint words[199];
    uchar tail[3];
} large;

typedef union {
    ulong whole;
    float2 reals;
    ushort halves[4];
    uchar bytes[8];
} mixed;

static mixed swapped(mixed m)
{
    uchar byte = m.bytes[1];
    m.bytes[1] = m.bytes[6];
    m.bytes[6] = byte;
    return m;
}

kernel void structures(global uint *out, global large *all)
{
    local large shared;
    uint id = get_local_id(0);
    large own = all[id];

    own.words[id] += id;
    all[id] = own;
    if (id == 70)
        shared = own;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    record(out, shared.words[id] + shared.tail[id % 3] + all[79 - id].words[79 - id]);

    mixed m = {.whole = 0x0102030405060708 * (id + 1)};
    m = swapped(m);
    record(out + 1, m.halves[3] + as_uint(m.reals.x));
    record(out + 2, m.bytes[id % 8]);
}

typedef struct __attribute__((packed)) {
    uchar tag;
    ulong wide;
    short narrow;
    float real;
} tight;

kernel void unaligned(global uint *out, global tight *all)
{
    local tight shared[80];
    uint id = get_local_id(0);

    all[id].wide += id;
    shared[id] = all[id];
    shared[id].narrow *= 3;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    record_long(out, shared[79 - id].wide);
    record(out + 1, shared[79 - id].narrow + as_uint(shared[79 - id].real));
    record(out + 2, as_uint(vload4(0, (global uchar *)all + id)));
}

kernel void asynchronous(global uint *out, global int *numbers, int stride)
{
    local int shared[100];
    uint id = get_local_id(0);

    for (int turn = 0; turn < stride; turn++) {
        event_t done = async_work_group_strided_copy(shared, numbers + turn, 100, stride, 0);
        wait_group_events(1, &done);
        record(out, shared[id + 20] << turn);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    prefetch(numbers, 4);
    event_t done = async_work_group_copy(numbers + 300, shared, 90, 0);
    wait_group_events(1, &done);
    barrier(CLK_GLOBAL_MEM_FENCE);
    record(out + 1, numbers[320 + id]);
}
