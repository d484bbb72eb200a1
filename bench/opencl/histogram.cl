/*! # Counts the luminance of pixels in local memory, then adds to the totals.
[test]
kernel_name: histogram
dimensions: 1
global_size: 256
local_size: 128
arg_in: 0 buffer uint[256] repeat 0
arg_in: 1 buffer uchar[12288] repeat 247 54 29 127 97 141 21 50 231 14 32 226 166 102 141 231 244 126 132 103 229 70 213 62 \
  200 226 161 37 123 219 37 108 155 62 79 187 73
arg_in: 2 uint 4096
!*/

#define BINS 256

kernel void histogram(global uint *totals, global const uchar *pixels, uint count)
{
    local uint bins[BINS];

    for (uint i = get_local_id(0); i < BINS; i += get_local_size(0))
        bins[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) {
        uchar3 rgb = vload3(i, pixels);
        atomic_inc(&bins[(77 * rgb.x + 150 * rgb.y + 29 * rgb.z) >> 8]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_local_id(0); i < BINS; i += get_local_size(0))
        if (bins[i])
            atomic_add(&totals[i], bins[i]);
}
