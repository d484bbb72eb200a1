// RUN: gcnc -S -o -
// With no layout, each location has a descriptor that holds its format.
// CHECK: s_load_dwordx4 {{.*}} 0x30
// CHECK: v_add_u32_e32 [[INDEX:v[0-9]+]], s3, v0
// CHECK: {{^.}}buffer_load_format_xy v[{{.*}}], [[INDEX]], {{.*}} idxen
// CHECK: exp pos0 {{.*}} done
// CHECK-NEXT: s_endpgm
#version 450
layout(location = 3) in vec4 position;
void main() { gl_Position = position.xyxy; }

// RUN: gcnc --pipeline=state -disable-pass=reassociate -stop-after=lower-abi
// Three narrow components take two loads; blue comes first; an offset beyond the stride moves the
// index; a location that the layout lacks is zero; and the second binding goes by instance.
// STATE: attribute 0 B8G8R8_UNORM binding 0 offset 20 stride 8
// STATE: attribute 1 R32G32B32A32_SFLOAT binding 1 stride 16 divisor 4
#version 450
layout(location = 0) in vec4 colour;
layout(location = 1) in vec4 offset;
layout(location = 2) in float missing;
layout(location = 0) out vec2 passed;
void main() {
  gl_Position = colour;
  passed = vec2(offset.z, missing);
}
// EXPECT:
gcnc-ir 1
form structured lcssa inlined abi
stage vertex
state attributes
vertex_attribute 0 format 30 binding 0 offset 20 stride 8
vertex_attribute 1 format 109 binding 1 offset 0 stride 16 divisor 4
float_mode denormals_16_64
user_sgpr 0 scratch
user_sgpr 2 vertex_buffers 1
user_sgpr 3 base_vertex
user_sgpr 4 base_instance
address_high 0xffff8000
local_id_vgprs 2
varyings 0x1

function @0 "main"
b0:
    %0 = sgpr_input #3
    %1 = sgpr_input #4
    %2 = vgpr_input #0
    %3 = vgpr_input #1
    %4 = sgpr_input #2
    %5 = pack.i64 %4, i32 0xffff8000
    %6 = load.i128 global[%5, 0] align 4 invariant
    %7 = iadd.i32 %2, %0
    %8 = iadd.i32 %7, 2
    %9 = fetch.i32 %6, %8, #6 format 1, 0
    %10 = fetch.i64 %6, %8, #4 format 3, 0
    %11 = extract.i32 %10, #0
    %12 = extract.i32 %10, #1
    %13 = load.i128 global[%5, 0 + 16] align 4 invariant
    %14 = lshr.i32 %3, 2
    %15 = iadd.i32 %14, %1
    %16 = fetch.i32 %13, %15, #8 format 4, 7
    export pos0 abgr done %9, %12, %11, i32 0x3f800000
    export param0 abgr %16, i32 0, i32 undef, i32 undef
    return

// RUN: gcnc --pipeline=state -S -o -
// Doubles are fetched as dwords, and the third is in the next location.
// STATE: attribute 0 R64G64B64_SFLOAT stride 24
// CHECK-DAG: tbuffer_load_format_xy {{.*}}BUF_DATA_FORMAT_32_32,BUF_NUM_FORMAT_UINT] idxen offset:8
// CHECK-DAG: tbuffer_load_format_xy {{.*}}BUF_DATA_FORMAT_32_32,BUF_NUM_FORMAT_UINT] idxen offset:16
#version 450
layout(location = 0) in dvec3 wide;
void main() { gl_Position = vec4(wide.y + wide.z); }

// RUN: gcnc --pipeline=state -disable-pass=reassociate -stop-after=lower-abi
// Each index, and all that goes to the clipper.
// STATE: primitive_id
#version 460
#extension GL_ARB_shader_viewport_layer_array : require
out gl_PerVertex { vec4 gl_Position; float gl_PointSize, gl_ClipDistance[4], gl_CullDistance[1]; };
void main() {
  gl_Position = intBitsToFloat(ivec4(gl_VertexIndex, gl_InstanceIndex, gl_BaseVertex, gl_BaseInstance));
  gl_PointSize = 2;
  gl_Layer = gl_DrawID;
  gl_ViewportIndex = 3;
  gl_ClipDistance[3] = 4;
  gl_CullDistance[0] = 5;
}
// EXPECT:
gcnc-ir 1
form structured lcssa inlined abi
stage vertex
state primitive_id
traits writes_point_size writes_layer writes_viewport
float_mode denormals_16_64
user_sgpr 0 scratch
user_sgpr 2 base_vertex
user_sgpr 3 base_instance
user_sgpr 4 draw_index
address_high 0xffff8000
local_id_vgprs 3
clip_distances 4
cull_distances 1
builtin_varyings 0x35

function @0 "main"
b0:
    %0 = sgpr_input #2
    %1 = sgpr_input #3
    %2 = sgpr_input #4
    %3 = vgpr_input #0
    %4 = vgpr_input #1
    %5 = vgpr_input #2
    %6 = iadd.i32 %3, %0
    %7 = iadd.i32 %4, %1
    %8 = or.i32 %2, 0x30000
    export pos0 abgr %6, %7, %0, %1
    export pos1 abgr i32 0x40000000, i32 undef, %8, i32 undef
    export pos2 abgr i32 0, i32 0, i32 0, i32 0x40800000
    export pos3 abgr done i32 0x40a00000, i32 undef, i32 undef, i32 undef
    export param0 abgr i32 undef, i32 undef, i32 undef, i32 0x40800000
    export param1 abgr i32 0x40a00000, i32 undef, i32 undef, i32 undef
    export param2 abgr i32 3, i32 undef, i32 undef, i32 undef
    export param3 abgr %5, i32 undef, i32 undef, i32 undef
    return

// RUN: gcnc --pipeline=state -S -o -
// Under multiview the view is the layer. What a block only declares is not exported.
// STATE: multiview
// CHECK: v_mov_b32_e32 [[VIEW:v[0-9]+]], s2
// CHECK: exp pos0
// CHECK-NEXT: exp pos1 off, off, [[VIEW]], off done
// CHECK-NEXT: s_endpgm
#version 450
void main() { gl_Position = vec4(1); }

// RUN: gcnc -S -o -
// A position is exported even if there is none.
// CHECK: exp pos0 {{.*}} done
#version 450
void main() {}

// RUN: gcnc -S -o -
// A vector goes through the factors of a product: eight multiplications here, not twelve.
// CHECK-COUNT-8: v_{{mul|mac|mad}}_f32
// CHECK-NOT: _f32
#version 450
layout(location = 0) in vec2 position;
layout(push_constant) uniform Given { mat2 a, b; };
void main() {
  mat2 both = a * b;
  gl_Position.xy = both * position;
}

// RUN: gcnc -S -o -
// An invariant position is computed as it is written, with nothing fused.
// CHECK-COUNT-12: v_mul_f32
#version 450
layout(location = 0) in vec2 position;
layout(push_constant) uniform Given { mat2 a, b; };
invariant gl_Position;
void main() { gl_Position.xy = a * b * position; }

// RUN: not gcnc -S -o -
#version 450
layout(location = 31) out mat2 far;
void main() { far = mat2(1); }
// EXPECT:
input.vert: error: word 74: OpVariable: an input or output is past the last Location, 31

// RUN: gcnc -mcpu=gfx1030 --pipeline=state -S -o -
// Narrow components go one by one, unless a wider attribute of their buffer shows them aligned.
// STATE: attribute 0 R16G16_SNORM binding 0 stride 4
// STATE: attribute 1 R32_SFLOAT binding 1 stride 12
// STATE: attribute 2 R8G8B8A8_UNORM binding 1 offset 4 stride 12
// STATE: attribute 3 R8G8_UINT binding 1 offset 9 stride 12
// CHECK-DAG: tbuffer_load_format_x {{.*}}BUF_FMT_16_SNORM] idxen{{$}}
// CHECK-DAG: tbuffer_load_format_x {{.*}}BUF_FMT_16_SNORM] idxen offset:2
// CHECK-DAG: tbuffer_load_format_xyzw {{.*}}BUF_FMT_8_8_8_8_UNORM] idxen offset:4
// CHECK-DAG: tbuffer_load_format_x {{.*}}BUF_FMT_8_UINT] idxen offset:9
// CHECK-DAG: tbuffer_load_format_x {{.*}}BUF_FMT_8_UINT] idxen offset:10
#version 450
layout(location = 0) in vec2 alone;
layout(location = 1) in float wide;
layout(location = 2) in vec4 aligned;
layout(location = 3) in uvec2 odd;
void main() { gl_Position = aligned * wide + vec4(alone, odd); }

// RUN: gcnc -mcpu=gfx1030 --reflect -filetype=null
// Here distances alone need the side bus: 0x1400101.
// CHECK: PA_CL_VS_OUT_CNTL{{[^}]*}}20971777
#version 450
layout(location = 0) in vec4 position;
void main() { gl_Position = position; gl_ClipDistance[0] = position.x; }
