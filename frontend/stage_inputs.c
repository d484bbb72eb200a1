/* stage_inputs.c: attributes, varyings, and the built-in inputs of vertex and fragment shaders. */
#include "frontend/maths.h"
#include "frontend/recipe.h"
#include "frontend/stage.h"

/* Where a pixel's ancillary dword has its sample and its layer. */
enum { SAMPLE_SHIFT = 8, SAMPLE_BITS = 4, LAYER_SHIFT = 16, LAYER_BITS = 11 };

/* ---- Varyings ---- */

/* Where a varying is read when no InterpolateAt names a place. */
static struct io_place declared_place(const struct reader *r, const struct io_scalar *scalar)
{
    if (io_has(scalar, DECOR_SAMPLE) ||
        (r->module->info->graphics.state & GCNC_GRAPHICS_SAMPLE_SHADING))
        return (struct io_place){IR_AT_SAMPLE, {0}};
    return (struct io_place){io_has(scalar, DECOR_CENTROID) ? IR_AT_CENTROID : IR_AT_CENTRE, {0}};
}

/* `first` is the first of the stage values with perspective, or without. */
static ir_ref weight_at(struct reader *r, uint32_t first, const struct io_place *place)
{
    bool has_one_sample = r->module->info->graphics.samples == 1;
    ir_ref weight = ir_stage_value(r->b, first + 2 * (has_one_sample ? IR_AT_CENTRE : place->at));

    for (uint32_t axis = 0; axis < 2 && place->offset[0]; axis++) {
        ir_ref slope = ir_stage_value(r->b, first + 2 * (IR_SLOPE_ACROSS + axis));
        weight = ir_op3(r->b, IR_FMA, slope, place->offset[axis], weight);
    }
    return weight;
}

static ir_ref read_varying(struct reader *r, const struct io_scalar *scalar, uint32_t port,
                           const struct io_place *place)
{
    const struct linked_varyings *linked = r->input->varyings;
    struct ir_builder *b = r->b;

    if (linked && port / IO_COMPONENTS != IO_POINT_COORD) {
        if (!linked->source[port])
            return ir_i32(b, linked->constant[port]);
        port = linked->source[port] - 1U;
    }
    if (io_has(scalar, DECOR_FLAT) || scalar->type->component != TYPE_FLOAT ||
        scalar->type->scalar == IR_I64)
        return ir_leaf(b, IR_FLAT, IR_I32, port);

    struct io_place at = place ? *place : declared_place(r, scalar);
    uint32_t first =
        io_has(scalar, DECOR_NO_PERSPECTIVE) ? IR_LINEAR_WEIGHTS : IR_PERSPECTIVE_WEIGHTS;
    struct ir_inst inst = {.op = IR_INTERPOLATE, .type = IR_I32, .imm = port};
    for (uint32_t i = 0; i < 2; i++)
        inst.arg[i] = weight_at(r, first + i, &at);
    return ir_emit(b, &inst);
}

/* ---- Built-ins ---- */

enum { VERTEX = 1 << STAGE_VERTEX, FRAGMENT = 1 << STAGE_FRAGMENT };

static const struct builtin_input {
    uint16_t builtin;
    uint8_t stages;
    uint8_t kind; /* enum type_kind */
    uint8_t length;
    uint8_t vector; /* the io_vector, if it comes as a varying; else 0 */
} builtin_inputs[] = {
    {SpvBuiltInVertexIndex, VERTEX, TYPE_INT, 1, 0},
    {SpvBuiltInInstanceIndex, VERTEX, TYPE_INT, 1, 0},
    {SpvBuiltInBaseVertex, VERTEX, TYPE_INT, 1, 0},
    {SpvBuiltInBaseInstance, VERTEX, TYPE_INT, 1, 0},
    {SpvBuiltInDrawIndex, VERTEX, TYPE_INT, 1, 0},
    {SpvBuiltInViewIndex, VERTEX | FRAGMENT, TYPE_INT, 1, 0},
    {SpvBuiltInFragCoord, FRAGMENT, TYPE_FLOAT, 4, 0},
    {SpvBuiltInFrontFacing, FRAGMENT, TYPE_BOOL, 1, 0},
    {SpvBuiltInHelperInvocation, FRAGMENT, TYPE_BOOL, 1, 0},
    {SpvBuiltInSampleId, FRAGMENT, TYPE_INT, 1, 0},
    {SpvBuiltInSamplePosition, FRAGMENT, TYPE_FLOAT, 2, 0},
    {SpvBuiltInSampleMask, FRAGMENT, TYPE_INT, UINT8_MAX, 0},
    {SpvBuiltInLayer, FRAGMENT, TYPE_INT, 1, 0},
    {SpvBuiltInClipDistance, FRAGMENT, TYPE_FLOAT, MAX_DISTANCES, IO_CLIP_DISTANCES},
    {SpvBuiltInCullDistance, FRAGMENT, TYPE_FLOAT, MAX_DISTANCES, IO_CULL_DISTANCES},
    {SpvBuiltInViewportIndex, FRAGMENT, TYPE_INT, 1, IO_VIEWPORT},
    {SpvBuiltInPrimitiveId, FRAGMENT, TYPE_INT, 1, IO_PRIMITIVE_ID},
    {SpvBuiltInPointCoord, FRAGMENT, TYPE_FLOAT, 2, IO_POINT_COORD},
    /* builtins.c has these. */
    {SpvBuiltInSubgroupSize, VERTEX | FRAGMENT, TYPE_INT, 1, 0},
    {SpvBuiltInSubgroupLocalInvocationId, VERTEX | FRAGMENT, TYPE_INT, 1, 0},
    {SpvBuiltInSubgroupEqMask, VERTEX | FRAGMENT, TYPE_INT, 4, 0},
    {SpvBuiltInSubgroupGeMask, VERTEX | FRAGMENT, TYPE_INT, 4, 0},
    {SpvBuiltInSubgroupGtMask, VERTEX | FRAGMENT, TYPE_INT, 4, 0},
    {SpvBuiltInSubgroupLeMask, VERTEX | FRAGMENT, TYPE_INT, 4, 0},
    {SpvBuiltInSubgroupLtMask, VERTEX | FRAGMENT, TYPE_INT, 4, 0},
    {SpvBuiltInDeviceIndex, VERTEX | FRAGMENT, TYPE_INT, 1, 0},
};

static const struct builtin_input *find_builtin(struct reader *r, uint32_t builtin)
{
    for (size_t i = 0; i < COUNT_OF(builtin_inputs); i++)
        if (builtin_inputs[i].builtin == builtin &&
            (builtin_inputs[i].stages >> r->module->info->stage & 1))
            return &builtin_inputs[i];
    UNSUPPORTED(r, "unsupported built-in %u as an input of this stage", builtin);
}

void spv_check_input(struct reader *r, const struct io_scalar *scalar)
{
    if (scalar->builtin == NO_BUILTIN)
        return;
    const struct builtin_input *row = find_builtin(r, scalar->builtin);
    CHECK(r,
          scalar->type->component == row->kind && scalar->port < row->length &&
              scalar->type->scalar == (row->kind == TYPE_BOOL ? IR_I1 : IR_I32),
          "built-in %u has the wrong type", scalar->builtin);
}

static ir_ref ancillary_field(struct ir_builder *b, uint32_t shift, uint32_t bits)
{
    ir_ref ancillary = ir_stage_value(b, IR_PIXEL_ANCILLARY), offset = ir_i32(b, shift);
    return ir_op3(b, IR_UBFE, ancillary, offset, ir_i32(b, bits));
}

/* The hardware gives the coverage of the whole pixel. */
static ir_ref sample_mask(struct reader *r)
{
    struct ir_builder *b = r->b;
    ir_ref coverage = ir_stage_value(b, IR_PIXEL_COVERAGE);

    if (!(r->module->info->graphics.traits & GRAPHICS_PER_SAMPLE))
        return coverage;
    ir_ref sample = ancillary_field(b, SAMPLE_SHIFT, SAMPLE_BITS);
    return ir_op2(b, IR_AND, coverage, ir_op2(b, IR_SHL, ir_i32(b, 1), sample));
}

static ir_ref with_base(struct ir_builder *b, enum ir_stage_value id, enum ir_stage_value base)
{
    ir_ref counted = ir_stage_value(b, id);
    return ir_op2(b, IR_IADD, counted, ir_stage_value(b, base));
}

static ir_ref read_builtin(struct reader *r, uint32_t builtin, uint32_t index)
{
    struct ir_builder *b = r->b;
    bool has_views = r->module->info->graphics.state & GCNC_GRAPHICS_MULTIVIEW;

    switch (builtin) {
    case SpvBuiltInVertexIndex: return with_base(b, IR_VERTEX_ID, IR_BASE_VERTEX);
    case SpvBuiltInInstanceIndex: return with_base(b, IR_INSTANCE_ID, IR_BASE_INSTANCE);
    case SpvBuiltInBaseVertex: return ir_stage_value(b, IR_BASE_VERTEX);
    case SpvBuiltInBaseInstance: return ir_stage_value(b, IR_BASE_INSTANCE);
    case SpvBuiltInDrawIndex: return ir_stage_value(b, IR_DRAW_INDEX);
    case SpvBuiltInViewIndex: return has_views ? ir_stage_value(b, IR_VIEW_INDEX) : r->zero;
    case SpvBuiltInFragCoord: {
        ir_ref value = ir_stage_value(b, IR_PIXEL_X + index);
        return IR_PIXEL_X + index == IR_PIXEL_W ? ir_op1(b, IR_FRCP, value) : value;
    }
    case SpvBuiltInFrontFacing: return ir_op_imm(b, IR_INE, ir_stage_value(b, IR_PIXEL_FACE), 0);
    case SpvBuiltInHelperInvocation: return ir_op1(b, IR_NOT, ir_leaf(b, IR_IS_LIVE, IR_I1, 0));
    case SpvBuiltInSampleId: return ancillary_field(b, SAMPLE_SHIFT, SAMPLE_BITS);
    case SpvBuiltInSamplePosition:
        return ir_op1(b, IR_FFRACT, ir_stage_value(b, IR_PIXEL_X + index));
    case SpvBuiltInSampleMask: return index ? r->zero : sample_mask(r);
    case SpvBuiltInLayer: return ancillary_field(b, LAYER_SHIFT, LAYER_BITS);
    default: return spv_builtin(r, builtin, index);
    }
}

void spv_pixel_place(struct reader *r, ir_ref place[3])
{
    for (uint32_t axis = 0; axis < 2; axis++)
        place[axis] = ir_convert(r->b, IR_FTOU, IR_I32, ir_stage_value(r->b, IR_PIXEL_X + axis));
    place[2] = read_builtin(r, SpvBuiltInLayer, 0);
}

/* ---- Any input ---- */

static ir_ref read_dword(struct reader *r, const struct io_scalar *scalar, uint32_t port,
                         const struct io_place *place)
{
    if (r->module->info->stage == STAGE_VERTEX)
        return ir_leaf(r->b, IR_ATTRIBUTE, IR_I32, port);
    return read_varying(r, scalar, port, place);
}

ir_ref spv_read_input(struct reader *r, const struct pointer *pointer, uint32_t index)
{
    const struct io_scalar *scalar = &pointer->inputs[index];
    const struct type *type = scalar->type;
    uint32_t port = scalar->port;

    if (scalar->builtin != NO_BUILTIN) {
        uint32_t vector = find_builtin(r, scalar->builtin)->vector;
        if (!vector)
            return read_builtin(r, scalar->builtin, port);
        port += IO_COMPONENTS * vector;
    }
    ir_ref low = read_dword(r, scalar, port, r->interpolating_at);
    if (type->scalar == IR_I64)
        return ir_pair(r->b, low, read_dword(r, scalar, port + 1, NULL));
    return type->component == TYPE_FLOAT ? resize_float(r->b, type->scalar, low)
                                         : ir_resize(r->b, type->scalar, low, false);
}

/* ---- InterpolateAt ---- */

/* From the pixel's centre, along an axis. Vulkan's standard places are in sixteenths of a pixel:
 * here a digit for each sample, the first lowest. Those of n samples start at digit n, but for 16.
 */
static ir_ref sample_offset(struct reader *r, ir_ref sample, uint32_t axis)
{
    static const uint64_t fewer[] = {0xfb135d79a2e64c80, 0x1f7d39b5ea624c80};
    static const uint64_t sixteen[] = {0x1ef02486bda3c579, 0x0f48c21e3bd67a59};
    struct ir_builder *b = r->b;
    uint32_t known = r->module->info->graphics.samples;
    ir_ref count = known ? ir_i32(b, known) : ir_stage_value(b, IR_SAMPLE_COUNT);
    ir_ref is_sixteen = ir_op_imm(b, IR_IEQ, count, MAX_SAMPLES);
    ir_ref most = ir_const(b, IR_I64, sixteen[axis]);
    ir_ref digits = ir_op3(b, IR_SELECT, is_sixteen, most, ir_const(b, IR_I64, fewer[axis]));
    ir_ref first = ir_op_imm(b, IR_AND, count, MAX_SAMPLES - 1);

    digits = ir_op2(b, IR_LSHR, digits, ir_op_imm(b, IR_SHL, ir_op2(b, IR_IADD, first, sample), 2));
    ir_ref digit = ir_op_imm(b, IR_AND, ir_resize(b, IR_I32, digits, false), 0xf);
    return scale_and_add(b, ir_convert(b, IR_UTOF, IR_I32, digit), 1.0 / 16, -0.5);
}

static struct io_place place_operand(struct reader *r, uint32_t index)
{
    struct io_place place = {IR_AT_CENTRE, {0}};

    if (literal(r, 1) == GLSLstd450InterpolateAtCentroid) {
        place.at = IR_AT_CENTROID;
    } else if (literal(r, 1) == GLSLstd450InterpolateAtSample) {
        ir_ref sample = spv_count_operand(r, index);
        for (uint32_t axis = 0; axis < 2 && r->module->info->graphics.samples != 1; axis++)
            place.offset[axis] = sample_offset(r, sample, axis);
    } else {
        struct value offset = spv_numeric_operand(r, index, TYPE_FLOAT);
        CHECK(r, offset.type->length == 2, "an offset has two components");
        for (uint32_t axis = 0; axis < 2; axis++)
            place.offset[axis] = resize_float(r->b, IR_I32, offset.refs[axis]);
    }
    return place;
}

void spv_interpolate_at(struct reader *r)
{
    require_fragment(r);
    struct pointer input = spv_pointer_operand(r, FIRST_EXTENDED_OPERAND);
    struct io_place place = place_operand(r, FIRST_EXTENDED_OPERAND + 1);

    CHECK(r, input.kind == POINTER_INPUT, "only an input can be interpolated");
    expect_result(r, spv_same_type(r->inst.type, input.to.type));
    r->interpolating_at = &place;
    r->inst.result->refs = spv_load_value(r, &input).refs;
    r->interpolating_at = NULL;
}
