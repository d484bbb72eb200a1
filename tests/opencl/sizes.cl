/*! # Division of 64-bit values, of which some fit 32 bits and some do not.
[test]
kernel_name: divide
global_size: 80
arg_in: 0 buffer uint[4] repeat 0
arg_out: 0 buffer uint[4] 1458742246 4113553478 1521861666 2016584
arg_in: 1 buffer long[7] 7 4294967295 4294967296 -3 1 2147483648 90000000000
!*/
#include "record.h"

kernel void divide(global uint *out, global const long *numbers)
{
    size_t id = get_global_id(0);
    long x = numbers[id % 7], y = numbers[id / 8 % 7];

    record_long(out, x / y);
    record_long(out + 1, (x + 1) % y);
    record_long(out + 2, (ulong)x / (ulong)y);
    record_long(out + 3, (ulong)x % 1000 + id / get_num_groups(0));
}
