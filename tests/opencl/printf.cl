/*! # printf. The PRINTS lines are its output, in any order.

[test]
kernel_name: conversions
global_size: 1
local_size: 1
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] 1
arg_in: 1 float 1.5

[test]
kernel_name: choices
global_size: 4
local_size: 4
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] 34
!*/
#include "record.h"

kernel void conversions(global uint *out, float x)
{
    // PRINTS: -7 4294967289 ff   42|z 100% -5000000000
    *out = 1 + printf("%d %u %x %4d|%c 100%% %ld\n", -7, -7, 255, 42, 'z', -5000000000);
    // PRINTS: 1.500000 3.0e+00 0.1 <text> a:b\n
    printf("%f %.1e %g <%s> a:b\\n\n", x, 2 * x, 0.1, "text");
    // PRINTS: 1,2,3,4 1.5,3.0,4.5 ff,1
    printf("%v4hld %.1v3hlf %v2hhx\n", (int4)(1, 2, 3, 4), x * (float3)(1, 2, 3), (uchar2)(255, 1));
}

// The optimiser makes one call of those in an if and its else.
kernel void choices(global uint *out)
{
    int id = get_global_id(0);

    // PRINTS: even 0
    // PRINTS: even 2
    // PRINTS: 1 is odd
    // PRINTS: 3 is odd
    if (id & 1)
        printf("%d is odd\n", id);
    else
        printf("even %d\n", id);
    // PRINTS: 1: no
    // PRINTS: 2: certainly
    if (id == 1 || id == 2)
        printf("%d: %s\n", id, id == 2 ? "certainly" : "no");
    record(out, id);
}
