/*! # Each workgroup's exclusive prefix sum, up a tree and down again.
[test]
kernel_name: scan
dimensions: 1
global_size: 512
local_size: 128
arg_in: 0 buffer uint[1024] repeat 0
arg_in: 1 buffer uint[4] repeat 0
arg_in: 2 buffer uint[1024] repeat 47 12 70 91 8 72 7 79 26 63 87 68 54 99 40 59 74
arg_in: 3 buffer uint[256] NULL
!*/

kernel void scan(global uint *out, global uint *totals, global const uint *in, local uint *tree)
{
    uint id = get_local_id(0), n = 2 * get_local_size(0), step = 1;
    size_t first = 2 * get_global_id(0);

    tree[2 * id] = in[first];
    tree[2 * id + 1] = in[first + 1];
    for (uint width = n / 2; width; width /= 2, step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < width)
            tree[step * (2 * id + 2) - 1] += tree[step * (2 * id + 1) - 1];
    }
    if (id == 0) {
        totals[get_group_id(0)] = tree[n - 1];
        tree[n - 1] = 0;
    }
    for (uint width = 1; width < n; width *= 2) {
        step /= 2;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < width) {
            uint left = step * (2 * id + 1) - 1, right = left + step, kept = tree[left];
            tree[left] = tree[right];
            tree[right] += kept;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[first] = tree[2 * id];
    out[first + 1] = tree[2 * id + 1];
}
