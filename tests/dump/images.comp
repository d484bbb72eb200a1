// RUN: gcnc -S -o -
// The instruction for each kind of access. A level of 0 takes no operand, only the channels in use
// are read, equal samples are one, and a write has the channels of its format.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) uniform sampler2DArray pages;
layout(binding = 1, rg32f) uniform image2D canvas;
layout(binding = 2) uniform samplerBuffer list;
void main() {
  ivec3 at = ivec3(gl_GlobalInvocationID);
  float sum = texelFetch(pages, at, 0).y + texelFetch(pages, at, 1).w;
  sum += textureLod(pages, vec3(at), 0).x * textureLod(pages, vec3(at), 0).z;
  sum += texelFetch(list, at.x).y;
  imageStore(canvas, at.xy, vec4(sum));
}
// CHECK-DAG: image_load v{{.*}} dmask:0x2 unorm da
// CHECK-DAG: image_load_mip v{{.*}} dmask:0x8 unorm da
// CHECK-DAG: image_sample_lz v{{.*}} dmask:0x5 da
// CHECK-DAG: buffer_load_format_xy v{{.*}} idxen
// CHECK: image_store v{{.*}} dmask:0x3 unorm

// RUN: gcnc -S -o -
// An index that may differ between lanes, but does not, needs no loop.
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 64) in;
layout(binding = 0, r32f) coherent uniform image1D rows[];
void main() {
  int i = int(gl_LocalInvocationIndex);
  imageStore(rows[0], i, imageLoad(rows[nonuniformEXT(gl_WorkGroupID.x)], i));
}
// CHECK-NOT: exec
// CHECK: image_load v{{.*}} glc
// CHECK-NOT: exec

// RUN: gcnc -S -o -
// The sample follows the coordinates, and the descriptor has the logarithm of their number.
#version 450
layout(binding = 0, r32i) uniform iimage2DMSArray canvas;
void main() { imageStore(canvas, ivec3(1, 2, 3), 4, ivec4(imageSamples(canvas))); }
// CHECK: s_bfe_u32 {{.*}}, 0x40010
// CHECK-DAG: v_mov_b32_e32 v[[X:[0-9]+]], 1
// CHECK-DAG: v_mov_b32_e32 v[[SAMPLE:[0-9]+]], 4
// CHECK: image_store v{{[0-9]+}}, v{{\[}}[[X]]:[[SAMPLE]]], s{{.*}} dmask:0x1 unorm da
