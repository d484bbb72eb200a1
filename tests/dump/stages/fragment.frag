// RUN: gcnc -disable-pass=reassociate -stop-after=lower-abi
// Each kind of interpolation has its own pair of VGPRs, in the hardware's order.
#version 450
layout(location = 0) in float plain;
layout(location = 1) centroid in float covered;
layout(location = 2) sample in float sampled;
layout(location = 3) noperspective in float linear;
layout(location = 5, component = 2) flat in float first;
layout(location = 0) out vec4 colour;
void main() { colour = vec4(plain, covered, sampled, linear + first); }
// EXPECT:
gcnc-ir 1
form structured lcssa inlined abi
stage fragment
traits per_sample
float_mode denormals_16_64
user_sgpr 0 scratch
system_sgprs primitive_mask
address_high 0xffff8000
colour_formats 0x9
varyings 0x2f
flat_varyings 0x20
pixel_inputs 0x27

function @0 "main"
b0:
    %0 = vgpr_input #0
    %1 = vgpr_input #1
    %2 = vgpr_input #2
    %3 = vgpr_input #3
    %4 = vgpr_input #4
    %5 = vgpr_input #5
    %6 = vgpr_input #6
    %7 = vgpr_input #7
    %8 = interpolate %2, %3, #0
    %9 = interpolate %4, %5, #4
    %10 = interpolate %0, %1, #8
    %11 = interpolate %6, %7, #12
    %12 = flat #22
    %13 = fadd.i32 %11, %12
    export mrt0 abgr done %8, %9, %10, %13
    return

// RUN: gcnc --pipeline=state -stop-after=frontend
// With one sample, every place is the centre.
// STATE: samples 1
// CHECK-NOT: {{centroid|i_sample|across}}
// CHECK: perspective_i_centre
// CHECK-NOT: {{centroid|i_sample|across}}
#version 450
layout(location = 0) centroid in float covered;
layout(location = 0) out float colour;
void main() { colour = covered + interpolateAtSample(covered, 0); }

// RUN: gcnc --pipeline=state -stop-after=frontend
// Under sample shading every varying is read at the sample, and the mask has only that one.
// STATE: sample_shading
#version 450
layout(location = 0) in float plain;
layout(location = 0) out vec2 colour;
void main() { colour = vec2(plain, intBitsToFloat(gl_SampleMaskIn[0])); }
// EXPECT:
gcnc-ir 1
stage fragment
state sample_shading
traits per_sample
float_mode denormals_16_64
colour_formats 0x99999999

function @0 "main"
b0:
    %0 = stage_value perspective_i_sample
    %1 = stage_value perspective_j_sample
    %2 = interpolate %0, %1, #0
    %3 = stage_value coverage
    %4 = stage_value ancillary
    %5 = ubfe %4, 8, 4
    %6 = shl.i32 1, %5
    %7 = and.i32 %3, %6
    output %2, #0
    output %7, #1
    output 0, #176
    return

// RUN: gcnc --pipeline=state -stop-after=dce
// The second of four samples is at (0.875, 0.375).
// STATE: samples 4
// CHECK: [[ACROSS:%[0-9]+]] = stage_value perspective_i_across
// CHECK: fma.i32 [[ACROSS]], 0.375
// CHECK: [[DOWN:%[0-9]+]] = stage_value perspective_i_down
// CHECK: fma.i32 [[DOWN]], -0.125
#version 450
layout(location = 0) in float plain;
layout(location = 0) out float colour;
void main() { colour = interpolateAtSample(plain, 1); }

// RUN: gcnc --pipeline=state -stop-after=dce
// The thirteenth of sixteen is at (0, 0.5), and the fourth at (0.75, 0.4375).
// STATE: samples 16
// CHECK: fma.i32 {{%[0-9]+}}, -0.5
// CHECK: fma.i32 {{%[0-9]+}}, 0.25
// CHECK: fma.i32 {{%[0-9]+}}, -0.0625
#version 450
layout(location = 0) in float plain;
layout(location = 0) out vec2 colour;
void main() { colour = vec2(interpolateAtSample(plain, 12), interpolateAtSample(plain, 3)); }

// RUN: gcnc -stop-after=lower-abi
// If the state does not give the count, the driver does.
// CHECK: traits whole_quads
// CHECK: user_sgpr 2 sample_count
#version 450
layout(location = 0) in float plain;
layout(location = 0) out float colour;
void main() { colour = interpolateAtSample(plain, 1); }

// RUN: gcnc -disable-pass=reassociate -stop-after=lower-abi
// The hardware needs weights with perspective to give w, though nothing reads them.
#version 450
layout(location = 0) out vec4 colour;
void main() {
  colour = vec4(gl_FragCoord.w, gl_FrontFacing, intBitsToFloat(gl_SampleID), gl_SamplePosition.y);
}
// EXPECT:
gcnc-ir 1
form structured lcssa inlined abi
stage fragment
traits per_sample
float_mode denormals_16_64
user_sgpr 0 scratch
system_sgprs primitive_mask
address_high 0xffff8000
colour_formats 0x9
pixel_inputs 0x3a02

function @0 "main"
b0:
    %0 = vgpr_input #2
    %1 = vgpr_input #3
    %2 = vgpr_input #4
    %3 = vgpr_input #5
    %4 = frcp.i32 %1
    %5 = ine.i32 %2, 0
    %6 = select.i32 %5, 0x3f800000, 0
    %7 = ubfe %3, 8, 4
    %8 = ffract.i32 %0
    export mrt0 abgr done %4, %6, %7, %8
    return

// RUN: gcnc -S -o -
// A derivative needs whole quads, and the exports only the lanes that came.
// CHECK: s_mov_b32 m0, s2
// CHECK-NEXT: s_mov_b64 [[LIVE:s\[.*\]]], exec
// CHECK-NEXT: s_wqm_b64 exec, exec
// CHECK: quad_perm:[0,0,2,2]
// CHECK: quad_perm:[1,1,3,3]
// CHECK: quad_perm:[0,0,0,0]
// CHECK: quad_perm:[2,2,2,2]
// CHECK: s_mov_b64 exec, [[LIVE]]
// CHECK-NEXT: exp mrt0 {{.*}} done vm
#version 450
layout(location = 0) in vec2 plain;
layout(location = 0) out vec2 colour;
void main() { colour = vec2(dFdxFine(plain.x), dFdyCoarse(plain.y)); }

// RUN: gcnc -S -o -
// CHECK: s_wqm_b64 exec, exec
// CHECK-DAG: image_sample v
// CHECK-DAG: image_sample_b v
// CHECK-DAG: image_sample_cl v
// CHECK-DAG: image_sample_c_b_cl_o v
// CHECK-DAG: image_get_lod v
#version 450
#extension GL_ARB_sparse_texture_clamp : require
layout(binding = 0) uniform sampler2D image;
layout(binding = 1) uniform sampler2DShadow depths;
layout(location = 0) in vec3 at;
layout(location = 0) out vec4 colour;
void main() {
  colour = texture(image, at.xy) + texture(image, at.xy, at.z) + textureClampARB(image, at.xy, at.z) +
           textureOffsetClampARB(depths, at, ivec2(1), 2, 3) + textureQueryLod(image, at.xy).x;
}

// RUN: gcnc -S -o -
// With explicit levels there are no helpers, so exec is left alone, even for a store.
// CHECK-NOT: exec
// CHECK: image_load {{.*}} da
// CHECK-NOT: exec
// CHECK: s_endpgm
#version 450
layout(binding = 0) uniform sampler2D image;
layout(binding = 1, input_attachment_index = 0) uniform subpassInputMS earlier;
layout(binding = 2) buffer Seen { vec4 seen; };
void main() { seen = textureLod(image, vec2(0), 1) + subpassLoad(earlier, 2) + float(gl_HelperInvocation); }

// RUN: gcnc --target-env=vulkan1.1 -stop-after=frontend
// A killed lane goes on as a helper, until its whole quad is dead.
#version 450
layout(location = 0) in float alpha;
layout(location = 0) out float colour;
void main() {
  if (alpha < 0.5)
    discard;
  colour = dFdx(alpha);
}
// EXPECT:
gcnc-ir 1
stage fragment
float_mode denormals_16_64
colour_formats 0x99999999

function @0 "main"
b0:
    %0 = stage_value perspective_i_centre
    %1 = stage_value perspective_j_centre
    %2 = interpolate %0, %1, #0
    %3 = flt.i32 %2, 0.5
    demote %3
    %4 = quad_is_needed
    %5 = not.i1 %4
    branch %4, b1, b2
b1:                                             ; from b0
    %6 = lanes_below -1
    %7 = and.i32 %6, -4
    %8 = shuffle.i32 %2, %7
    %9 = or.i32 %7, 1
    %10 = shuffle.i32 %2, %9
    %11 = fneg.i32 %8
    %12 = fadd.i32 %10, %11
    jump b2
b2:                                             ; from b0, b1
    %13 = phi.i32 [b0: undef], [b1: %12]
    output %13, #0
    output 0, #176
    return

// RUN: gcnc --target-env=vulkan1.1 -stop-after=frontend
// It leaves at once if no derivative follows.
// CHECK: demote [[KILLED:%[0-9]+]]
// CHECK-NEXT: branch [[KILLED]]
#version 450
layout(location = 0) in float step;
layout(location = 0) out float colour;
void main() {
  if (step <= 0)
    discard;
  for (colour = 0; colour < 1;)
    colour += step;
}

// RUN: gcnc -S -o -
// A wave that has lost every lane ends with a null export.
// CHECK: s_cbranch_execz [[DEAD:.L[0-9]+]]
// CHECK: exp mrt0 {{.*}} done vm
// CHECK-NEXT: s_endpgm
// CHECK-NEXT: [[DEAD]]:
// CHECK: exp null off, off, off, off done vm
// CHECK-NEXT: s_endpgm
#version 450
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) out float colour;
void main() {
  demote;
  colour = 1;
}

// RUN: gcnc -S -o -
// So does a shader without outputs.
// CHECK: exp null off, off, off, off done vm
#version 450
void main() {}

// RUN: gcnc --pipeline=state -S -o -
// Each format of export. Targets 5 and 6 keep nothing of what is written.
// STATE: colour 0 R8G8B8A8_SRGB
// STATE: colour 1 R16G16_UNORM
// STATE: colour 2 R16_SNORM
// STATE: colour 3 R8G8B8A8_UINT write_mask 12
// STATE: colour 4 R16_SINT
// STATE: colour 5 R32_SFLOAT write_mask 14
// STATE: colour 7 R16_UNORM blends
// CHECK-COUNT-2: v_cvt_pkrtz_f16_f32
// CHECK: v_cvt_pknorm_u16_f32
// CHECK: v_cvt_pknorm_i16_f32
// CHECK: v_cvt_pk_u16_u32
// CHECK: v_cvt_pk_i16_i32
// CHECK: exp mrt0 {{v[0-9]+, v[0-9]+, v[0-9]+, v[0-9]+}} compr
// CHECK-NEXT: exp mrt1 {{.*}}, off, off compr
// CHECK-NEXT: exp mrt2 {{.*}}, off, off compr
// CHECK-NEXT: exp mrt3 off, off, {{.*}} compr
// CHECK-NEXT: exp mrt4 {{.*}}, off, off compr
// CHECK-NEXT: exp mrt7 {{v[0-9]+}}, off, off, {{v[0-9]+}} done vm
#version 450
layout(location = 0) out vec4 first[3];
layout(location = 3) out uvec4 unsigned_;
layout(location = 4) out ivec4 signed_;
layout(location = 5) out vec4 last[3];
void main() {
  first = last = vec4[](gl_FragCoord, gl_FragCoord, gl_FragCoord);
  unsigned_ = floatBitsToUint(gl_FragCoord);
  signed_ = floatBitsToInt(gl_FragCoord);
}

// RUN: gcnc --pipeline=state -S -o -
// Alpha to coverage needs the alpha of a target that has none.
// STATE: alpha_to_coverage
// STATE: colour 0 R32_SFLOAT write_mask 0
// CHECK: exp mrt0 off, off, off, {{v[0-9]+}} done vm
#version 450
layout(location = 0) out vec4 colour;
void main() { colour = gl_FragCoord; }

// RUN: gcnc --pipeline=state -S -o -
// The second source goes to the second target, in the format of the first.
// STATE: dual_source
// STATE: colour 0 R8G8B8A8_UNORM
// CHECK: exp mrt0 {{.*}} compr
// CHECK-NEXT: exp mrt1 {{.*}} done compr vm
#version 450
layout(location = 0, index = 0) out vec4 colour;
layout(location = 0, index = 1) out vec4 factor;
void main() {
  colour = gl_FragCoord;
  factor = gl_FragCoord.wzyx;
}

// RUN: gcnc -disable-pass=reassociate -stop-after=lower-abi
#version 450
#extension GL_ARB_shader_stencil_export : require
layout(depth_less) out float gl_FragDepth;
out int gl_FragStencilRefARB;
void main() {
  gl_FragDepth = 0.5;
  gl_FragStencilRefARB = 7;
  gl_SampleMask[0] = 3;
}
// EXPECT:
gcnc-ir 1
form structured lcssa inlined abi
stage fragment
traits depth_less writes_depth writes_stencil writes_mask
float_mode denormals_16_64
user_sgpr 0 scratch
system_sgprs primitive_mask
address_high 0xffff8000
pixel_inputs 0x2

function @0 "main"
b0:
    export mrtz abgr done i32 0x3f000000, i32 7, i32 3, i32 undef
    return

// RUN: gcnc -S -o -
// Early tests cannot see the depth that a shader writes.
// CHECK-NOT: mrtz
// CHECK: exp null
#version 450
layout(early_fragment_tests) in;
void main() { gl_FragDepth = 0.5; }
