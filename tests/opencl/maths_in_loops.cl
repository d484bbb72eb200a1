/*! # Functions that branch or loop themselves, inside the loops of a kernel.
[test]
kernel_name: iterate
global_size: 80
arg_in: 0 buffer uint[3] repeat 0
arg_out: 0 buffer uint[3] 108518 3168402 582400
arg_in: 1 int 5
!*/
#include "record.h"

kernel void iterate(global uint *out, int turns)
{
    float x = get_global_id(0) + 1;

    for (int turn = 0; turn < turns; turn++, x *= 64) {
        int quotient;
        record(out, (sin(x) > 0) + 2 * (cos(x) > 0) + 4 * (fabs(tan(x)) > 1));
        if (fmod(x, 7) == 1)
            continue;
        record(out + 1, (int)remquo(x, 11.f + turn, &quotient) + 32 * (quotient & 7));
    }
    record(out + 2, (int)(100 * sin(1.f) + fmod(1e9f, 17.f)));
}
