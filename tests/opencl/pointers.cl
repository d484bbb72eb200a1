/*! # Local and private pointers that step below their array, which is at address 0.

[test]
kernel_name: below_private
arg_out: 0 buffer int[3] 4321 -1 1
arg_in: 1 buffer int[5] 4 1 2 3 4

[test]
kernel_name: below_local
arg_out: 0 buffer int[3] 4321 -1 1
arg_in: 1 buffer int[5] 4 1 2 3 4
!*/

#define WALK_DOWN(name, space)                                      \
    kernel void name(global int *out, global const int *in)         \
    {                                                               \
        space int digits[64];                                       \
        space int *at = digits - 1;                                 \
        int number = 0;                                             \
                                                                    \
        for (int i = 1; i <= in[0]; i++)                            \
            *++at = in[i];                                          \
        for (; at >= digits; at--)                                  \
            number = 10 * number + *at;                             \
        out[0] = number;                                            \
        out[1] = at - digits;                                       \
        out[2] = *(space int *)((size_t)at + in[0]);                \
    }

WALK_DOWN(below_private, private)
WALK_DOWN(below_local, local)
