/*! # Arguments of every kind and alignment.

[test]
kernel_name: numbers
global_size: 80
local_size: 80
arg_in: 0 buffer uint[4] repeat 0
arg_out: 0 buffer uint[4] 3319948800 1800925696 3758096384 4294965421
arg_in: 1 char -3
arg_in: 2 long -5000000000
arg_in: 3 short 300
arg_in: 4 float3 1.5 2.5 -3.5
arg_in: 5 uchar 200
arg_in: 6 double 0.25
arg_in: 7 int16 repeat 1 -2 3
arg_in: 8 ushort2 7 65535

[test]
kernel_name: structures
global_size: 80
local_size: 80
arg_in: 0 buffer uint[3] repeat 0
arg_out: 0 buffer uint[3] 244600 1100800 1694105600
arg_in: 1 char 5
arg_in: 2 uint8 1 2 3 4 5 6 7 8
arg_in: 3 uchar8 1 2 3 4 5 6 7 8
arg_in: 4 short 9

[test]
kernel_name: locals
global_size: 80
local_size: 80
arg_in: 0 buffer uint[2] repeat 0
arg_out: 0 buffer uint[2] 4273887384 10510690
arg_in: 1 buffer uchar[81] NULL
arg_in: 2 buffer ulong2[80] NULL
arg_in: 3 buffer int[3] 10 20 30
!*/
#include "record.h"

kernel void numbers(global uint *out, char c, long l, short s, float3 f, uchar u, double d, int16 v,
                    ushort2 pair)
{
    record(out, c + s * u + pair.x * pair.y);
    record_long(out + 1, l);
    record(out + 2, as_uint(f.x + f.y * f.z + (float)d));
    record(out + 3, v.s0 + v.s7 * v.sf + v[get_global_id(0) % 16]);
}

typedef struct {
    char tag;
    long wide;
    int items[4];
} padded;

typedef struct __attribute__((packed)) {
    uchar first;
    uint middle;
    ushort after;
    uchar last;
} tight;

static int change_a_copy(padded copy)
{
    copy.items[get_global_id(0) % 4] += 100;
    return copy.items[1];
}

kernel void structures(global uint *out, char before, padded p, tight t, short after)
{
    record(out, change_a_copy(p) + p.items[get_global_id(0) % 4] + p.tag);
    record_long(out + 1, p.wide + before * after);
    record(out + 2, t.middle + t.first * t.after - t.last);
}

kernel void locals(global uint *out, local uchar *bytes, local ulong2 *wide, constant int *table)
{
    local short fixed[81];
    size_t own = get_local_id(0), other = 79 - own;

    bytes[own] = own * 5;
    fixed[own] = -own;
    wide[own] = (ulong2)(own << 33, table[own % 3]);
    barrier(CLK_LOCAL_MEM_FENCE);
    record(out, bytes[other] * fixed[other]);
    record_long(out + 1, wide[other].x + wide[other].y);
}
