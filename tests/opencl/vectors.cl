/*! # Vectors of up to 16, and the functions that only move their components.

[test]
kernel_name: wide
global_size: 80
local_size: 80
arg_in: 0 buffer uint[6] repeat 0
arg_out: 0 buffer uint[6] 2212810948 287113163 47091576 2643121129 7040 2128825928
arg_in: 1 buffer uint[96] repeat 7 4000000000 19 65536 3 255 123456789
!*/
#include "record.h"

static uint fold(uint16 v)
{
    uint8 eight = v.lo * 3 + v.hi;
    uint4 four = eight.even * 5 + eight.odd;
    return four.x + 7 * four.y + 11 * four.z + 13 * four.w;
}

kernel void wide(global uint *out, global const uint *numbers)
{
    uint id = get_global_id(0);
    uint16 v = vload16(0, numbers + id), w = v.sfedcba9876543210 + id;
    char16 bytes = as_char16(v.s0369);

    v[id % 16] = id;
    record(out, fold(v > w ? v / (w | 1) : v << w));
    record(out + 1, fold(shuffle2(v.lo, w.hi, w)) + shuffle(v, w.s01).y);
    record(out + 2, fold(convert_uint16(bytes * bytes.s1032547698badcfe >> 1)));
    record(out + 3, fold(select(v, w, as_int16(v))) + fold(bitselect(v, w, v * 9)));
    record(out + 4, any(bytes < (char)-100) + 2 * all(as_int3(w.s012) > 0));
    record(out + 5, fold(as_uint16(convert_long8(as_int8(v.hi)) * -3)));
}
