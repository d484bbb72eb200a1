/*! # Images and samplers: as arguments, spelt out, and passed to functions.

[test]
kernel_name: sample
global_size: 80
local_size: 80
arg_in: 0 buffer uint[4] repeat 0
arg_out: 0 buffer uint[4] 20585984 33717808 36672 96000
arg_in: 1 image float4 0 0 0 1 1 2 1 1 2 4 4 1 3 6 9 1 4 8 16 1 5 10 25 1 \
  image_type 2d image_width 3 image_height 2 image_channel_order RGBA image_channel_data_type FLOAT
arg_in: 2 sampler normalized_coords 1 addressing_mode REPEAT filter_mode NEAREST
!*/
#include "record.h"

constant sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant sampler_t smooth = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

static uint texel(read_only image2d_t image, sampler_t sampler, float2 at)
{
    return dot(read_imagef(image, sampler, at), (float4)(16, 64, 256, 1024));
}

kernel void sample(global uint *out, read_only image2d_t image, sampler_t given)
{
    int2 at = (int2)(get_global_id(0) % 5, get_global_id(0) / 20) - 1;
    float2 middle = convert_float2(at) + 0.5f;

    record(out, texel(image, given, middle / convert_float2(get_image_dim(image))));
    record(out + 1, texel(image, smooth, middle + 0.25f) + read_imagef(image, border, at).z);
    record(out + 2, read_imagef(image, clamp(at, 0, 1)).y);
    record(out + 3, get_image_width(image) + 4 * (get_image_channel_order(image) == CLK_RGBA) +
                        8 * (get_image_channel_data_type(image) == CLK_FLOAT));
}
