/*! # A square filter over an RGBA picture of bytes, clamped at its edges.
[test]
kernel_name: convolve
dimensions: 2
global_size: 32 16
local_size: 16 8
arg_in: 0 buffer uchar4[480] repeat 0
arg_in: 1 buffer uchar4[480] repeat 232 185 153 127 92 124 41 153 253 175 229 147 37 60 214 84 175 77 250 215 20 39 160
arg_in: 2 buffer float[25] repeat 0.03125 0.0625 0.015625
arg_in: 3 int 30
arg_in: 4 int 16
arg_in: 5 int 2
!*/

kernel void convolve(global uchar4 *out, global const uchar4 *in, constant float *weights,
                     int width, int height, int radius)
{
    int x = get_global_id(0), y = get_global_id(1);
    float4 sum = 0;

    if (x >= width || y >= height)
        return;
    for (int dy = -radius; dy <= radius; dy++) {
        int row = clamp(y + dy, 0, height - 1);
        for (int dx = -radius; dx <= radius; dx++) {
            int column = clamp(x + dx, 0, width - 1);
            sum += *weights++ * convert_float4(in[row * width + column]);
        }
    }
    out[y * width + x] = convert_uchar4_sat_rte(sum);
}
