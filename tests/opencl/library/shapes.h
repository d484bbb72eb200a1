struct box {
    char tag;
    int2 size;
};

extern constant int sides[4];

constant char *name_of(int shape);
struct box grown(struct box box, local int *by);

/* The library imports this from the program. */
int scaled(int x);
