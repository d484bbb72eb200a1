/* What imports.cl imports. */
#include "shapes.h"

constant int sides[4] = {3, 4, 5, 6};
static constant char *constant names[] = {"triangle", "square"};

int not_anywhere(int x);

/* Nothing reaches this, so its import is never looked for. */
int unreached(int x)
{
    return not_anywhere(x);
}

constant char *name_of(int shape)
{
    return names[shape & 1];
}

struct box grown(struct box box, local int *by)
{
    box.size += scaled(*by);
    box.tag++;
    return box;
}
