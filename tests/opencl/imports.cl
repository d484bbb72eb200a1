/*! # Functions and constants from library/shapes.cl, which calls back.
[test]
kernel_name: imports
global_size: 8
arg_in: 0 buffer uint[3] repeat 0
arg_out: 0 buffer uint[3] 308 6963 180680
!*/
#include "library/shapes.h"
#include "record.h"

int scaled(int x)
{
    return 10 * x;
}

kernel void imports(global uint *out)
{
    local int amounts[8];
    int id = get_local_id(0);

    amounts[id] = id;
    struct box box = grown((struct box){7, (int2)(1, 2)}, amounts + id);
    record(out, sides[id % 4]);
    record(out + 1, name_of(id)[id % 6]);
    record(out + 2, box.size.x * box.size.y + box.tag);
}
