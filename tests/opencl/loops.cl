/*! # Loops as LLVM leaves them: rotated, of one block, and tested on the counter before its step.

[test]
kernel_name: count_down
global_size: 80
local_size: 80
arg_in: 0 buffer uint[2] repeat 0
arg_out: 0 buffer uint[2] 768000 11385032
arg_in: 1 int 9

[test]
kernel_name: search
global_size: 80
local_size: 80
arg_in: 0 buffer uint[2] repeat 0
arg_out: 0 buffer uint[2] 23845 146511
arg_in: 1 buffer int[16] 3 1 4 1 5 9 2 6 5 3 5 8 9 7 9 3

[test]
kernel_name: jump_in
global_size: 80
local_size: 80
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] 37679618
arg_in: 1 int 5
!*/
#include "record.h"

kernel void count_down(global uint *out, int count)
{
    uint steps = 0;

    for (int i = count - 1; i >= 0; i--)
        record(out, i * ++steps);
    for (uint i = 0; i < 33; i++)
        record(out + 1, i ^ get_global_id(0));
}

kernel void search(global uint *out, global const int *digits)
{
    int wanted = get_global_id(0) % 11, found = -1;
    global const int *at = digits;

    for (; at != digits + 16; at++) {
        switch (*at - wanted) {
        case 0: found = at - digits; goto done;
        case 1:
        case -1: continue;
        case 7: return;
        default: record(out + 1, *at);
        }
    }
done:
    record(out, found);
}

kernel void jump_in(global uint *out, int turns)
{
    uint x = get_global_id(0);

    if (x & 1)
        goto odd;
    do {
        x = x * 3 + 1;
    odd:
        x ^= x >> 2;
    } while (--turns > (int)(x & 1));
    record(out, x);
}
