/*! # Constants at program scope: structures, tables of addresses, and initial values.
[config]
clc_version_min: 20

[test]
kernel_name: tables
global_size: 80
local_size: 80
arg_in: 0 buffer uint[3] repeat 0
arg_out: 0 buffer uint[3] 1128582 5103752 703678

[test]
kernel_name: initial_values
global_size: 80
local_size: 80
arg_in: 0 buffer uint[2] repeat 0
arg_out: 0 buffer uint[2] 111862 57547
!*/
#include "record.h"

struct entry {
    char tag;
    constant char *name;
    float3 weights;
    constant struct entry *next;
};

constant short primes[] = {2, 3, 5, 7, 11, 13};
constant short *constant middles[] = {primes + 1, &primes[4], 0};
constant struct entry last = {'z', "omega", (float3)(1, 2, 3), 0};
constant struct entry first = {'a', "alpha", (float3)(4, 5, 6), &last};

kernel void tables(global uint *out)
{
    uint id = get_global_id(0);
    constant short *middle = middles[id % 3];
    constant char *words[] = {"one", "two", "three"};

    record(out, middle ? middle[-1] + 100 * (middle - primes) + (middle == primes + 4) : 9);
    for (constant struct entry *at = id & 1 ? &first : &last; at; at = at->next)
        record(out + 1, at->tag + at->name[id % 5] * (uint)at->weights.z);
    record(out + 2, words[id % 3][id % 2 + 1]);
}

static int sum_of(const int *numbers, uint count)
{
    int sum = 0;
    while (count--)
        sum += numbers[count];
    return sum;
}

kernel void initial_values(global uint *out)
{
    uint id = get_global_id(0);
    const int squares[] = {0, 1, 4, 9, 16, 25, 36};
    int zeros[150] = {0};
    struct {
        int *link;
        long numbers[3];
    } holder = {0, {7, 8, 9}};

    zeros[id] = 5;
    record(out, sum_of(squares + 1, id % 6) + zeros[(id * 3) % 80] + zeros[149]);
    record(out + 1, holder.numbers[id % 3] + !holder.link);
}
