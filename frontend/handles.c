/* handles.c: the types and variables of images and samplers, and their descriptors. */
#include "frontend/handlers.h"
#include "frontend/images.h"
#include "frontend/kernel.h"

/* ---- Types ---- */

static uint8_t shape_of(uint32_t dim, bool is_arrayed)
{
    switch (dim) {
    case SpvDim1D: return is_arrayed ? IR_SHAPE_1D_ARRAY : IR_SHAPE_1D;
    case SpvDim2D: return is_arrayed ? IR_SHAPE_2D_ARRAY : IR_SHAPE_2D;
    case SpvDimSubpassData: return is_arrayed ? IR_SHAPE_COUNT : IR_SHAPE_2D_ARRAY;
    case SpvDimCube: return is_arrayed ? IR_SHAPE_CUBE_ARRAY : IR_SHAPE_CUBE;
    case SpvDim3D: return is_arrayed ? IR_SHAPE_COUNT : IR_SHAPE_3D;
    case SpvDimBuffer: return is_arrayed ? IR_SHAPE_COUNT : IR_SHAPE_BUFFER;
    default: return IR_SHAPE_COUNT;
    }
}

static uint8_t components_of(uint32_t format)
{
    switch (format) {
    case SpvImageFormatR32f:
    case SpvImageFormatR16f:
    case SpvImageFormatR16:
    case SpvImageFormatR8:
    case SpvImageFormatR16Snorm:
    case SpvImageFormatR8Snorm:
    case SpvImageFormatR32i:
    case SpvImageFormatR16i:
    case SpvImageFormatR8i:
    case SpvImageFormatR32ui:
    case SpvImageFormatR16ui:
    case SpvImageFormatR8ui: return 1;
    case SpvImageFormatRg32f:
    case SpvImageFormatRg16f:
    case SpvImageFormatRg16:
    case SpvImageFormatRg8:
    case SpvImageFormatRg16Snorm:
    case SpvImageFormatRg8Snorm:
    case SpvImageFormatRg32i:
    case SpvImageFormatRg16i:
    case SpvImageFormatRg8i:
    case SpvImageFormatRg32ui:
    case SpvImageFormatRg16ui:
    case SpvImageFormatRg8ui: return 2;
    case SpvImageFormatR11fG11fB10f: return 3;
    default: return IR_IMAGE_CHANNELS;
    }
}

static void read_image_type(struct reader *r, struct type *type)
{
    enum { DIM_OPERAND = 1, ARRAYED_OPERAND = 3, MS_OPERAND, SAMPLED_OPERAND, FORMAT_OPERAND };
    enum { WITHOUT_SAMPLER = 2 };
    bool is_storage = literal(r, SAMPLED_OPERAND) == WITHOUT_SAMPLER;

    if (r->is_kernel) {
        uint32_t access = literal(r, FORMAT_OPERAND + 1);
        is_storage = access != SpvAccessQualifierReadOnly;
        if (access != SpvAccessQualifierReadWrite)
            type->image.access = is_storage ? GCNC_ARGUMENT_WRITE_ONLY : GCNC_ARGUMENT_READ_ONLY;
    }
    type->image.shape = shape_of(literal(r, DIM_OPERAND), literal(r, ARRAYED_OPERAND));
    type->image.is_multisampled = literal(r, MS_OPERAND);
    type->image.components = components_of(literal(r, FORMAT_OPERAND));
    CHECK(r,
          !type->image.is_multisampled || literal(r, DIM_OPERAND) == SpvDim2D ||
              literal(r, DIM_OPERAND) == SpvDimSubpassData || type->image.shape == IR_SHAPE_COUNT,
          "only a 2D image can be multisampled");
    if (type->image.shape == IR_SHAPE_BUFFER) {
        type->descriptor = is_storage ? GCNC_DESCRIPTOR_STORAGE_TEXEL_BUFFER
                                      : GCNC_DESCRIPTOR_UNIFORM_TEXEL_BUFFER;
    } else {
        type->descriptor =
            is_storage ? GCNC_DESCRIPTOR_STORAGE_IMAGE : GCNC_DESCRIPTOR_SAMPLED_IMAGE;
        type->scalar = IR_I256;
    }
    if (literal(r, DIM_OPERAND) == SpvDimSubpassData)
        type->descriptor = GCNC_DESCRIPTOR_INPUT_ATTACHMENT;
}

static bool is_image(const struct type *type)
{
    return type->kind == TYPE_HANDLE && type->descriptor != GCNC_DESCRIPTOR_SAMPLER &&
           !type->element;
}

/* Before SPIR-V 1.6 a texel buffer may be one too, though it has no sampler. */
static void read_sampled_image_type(struct reader *r, struct type *type)
{
    const struct type *image = type_by_id(r, literal(r, 0));

    CHECK(r, is_image(image), "%%%u is not an image type", literal(r, 0));
    type->element = image;
    type->image = image->image;
    type->scalar = image->scalar;
    type->descriptor = image->descriptor;
    if (image->image.shape != IR_SHAPE_BUFFER) {
        type->descriptor = GCNC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
        type->scalars = 2;
    }
}

void spv_read_handle_type(struct reader *r, struct type *type)
{
    type->descriptor = GCNC_DESCRIPTOR_SAMPLER;
    type->scalar = IR_I128;
    type->scalars = 1;
    if (r->inst.opcode == SpvOpTypeImage)
        read_image_type(r, type);
    else if (r->inst.opcode == SpvOpTypeSampledImage)
        read_sampled_image_type(r, type);
    if (r->is_kernel) {
        type->scalar = IR_I64;
        type->bytes = type->scalars * (type->align_bytes = ADDRESS_BYTES);
        return;
    }
    type->bytes = ir_type_bytes(type->scalar) + (type->scalars - 1) * ir_type_bytes(IR_I128);
    type->align_bytes = DWORD_BYTES;
    type->holds_descriptor = true;
}

/* ---- Variables ---- */

static const struct type *handle_in(struct reader *r, const struct type *type)
{
    const struct type *handle = is_array(type) ? type->element : type;

    if (handle->kind != TYPE_HANDLE)
        UNSUPPORTED(r, "a UniformConstant must be an image, a sampler or one array of them");
    return handle;
}

struct pointer spv_place_handles(struct reader *r, const struct type *type)
{
    struct pointer pointer = spv_memory_pointer(r, SpvStorageClassUniformConstant, type);

    pointer.home = spv_use_binding(r, handle_in(r, type)->descriptor);
    return pointer;
}

static ir_ref load_descriptor(struct reader *r, enum ir_type type, ir_ref binding, ir_ref element)
{
    if (ir_peek(r->b, binding)->op == IR_CONST)
        return spv_descriptor(r, type, ir_peek(r->b, binding)->bits.low, element);
    return ir_emit(r->b, &(struct ir_inst){.op = IR_PASSED_DESCRIPTOR,
                                           .type = (uint8_t)type,
                                           .flags = r->nonuniform_descriptors ? IR_NONUNIFORM : 0,
                                           .arg = {binding, element}});
}

struct value spv_load_handles(struct reader *r, const struct pointer *pointer)
{
    const struct type *type = pointer->to.type, *handle = handle_in(r, type);

    check_value_type(r, type);
    ir_ref *refs = new_scalars(r, type->scalars);
    for (uint32_t i = 0; i < type->scalars; i++) {
        ir_ref element = !is_array(type) && pointer->offset ? pointer->offset
                                                            : ir_i32(r->b, i / handle->scalars);
        refs[i] = load_descriptor(r, i % handle->scalars ? IR_I128 : handle->scalar, pointer->base,
                                  element);
    }
    return (struct value){type, refs};
}

/* The global variable that an image was loaded from, if that is plain to see; else NULL. */
static const struct definition *variable_of(const struct reader *r, uint32_t id)
{
    enum { MAX_STEPS = 6 };

    for (unsigned step = 0; step < MAX_STEPS; step++) {
        const struct definition *def = find_definition(r, id);
        if (def->opcode == SpvOpVariable)
            return def->pointer->kind == POINTER_HANDLES ? def : NULL;
        if (def->opcode != SpvOpLoad && def->opcode != SpvOpCopyObject &&
            def->opcode != SpvOpAccessChain && def->opcode != SpvOpInBoundsAccessChain)
            break;
        id = r->words[def->word + 1 + TYPED_RESULT];
    }
    return NULL;
}

uint8_t spv_image_flags(struct reader *r, uint32_t id, const struct type *image)
{
    if (!is_storage_handle(image))
        return IR_INVARIANT;
    const struct definition *variable = variable_of(r, id);
    if (!variable)
        return r->decorated_access_flags; /* its variable may have asked for any */

    const struct decorations *decorations = variable->decorations;
    bool is_constant = has_decoration(decorations, DECOR_NON_WRITABLE) &&
                       !has_decoration(decorations, DECOR_ALIASED) &&
                       !(variable->uses & USE_ALIASED);
    return access_flags(decorations) | (is_constant ? IR_INVARIANT : 0);
}

/* ---- Putting an image and a sampler together, and taking them apart ---- */

void spv_sampled_image(struct reader *r)
{
    expect_result(r, r->inst.type->kind == TYPE_HANDLE && r->inst.type->element);
    ir_ref image = *spv_operand_of(r, 0, r->inst.type->element);
    struct value sampler = operand(r, 1);
    CHECK(r,
          sampler.type->kind == TYPE_HANDLE && sampler.type->descriptor == GCNC_DESCRIPTOR_SAMPLER,
          "%%%u is not a sampler", literal(r, 1));

    memcpy(new_result(r), (const ir_ref[]){image, *sampler.refs},
           r->inst.type->scalars * sizeof(ir_ref));
}

void spv_image_of_sampled(struct reader *r)
{
    struct value sampled = operand(r, 0);

    CHECK(r, sampled.type->kind == TYPE_HANDLE && sampled.type->element,
          "%%%u is not a sampled image", literal(r, 0));
    expect_result(r, spv_same_type(r->inst.type, sampled.type->element));
    r->inst.result->refs = sampled.refs;
}
