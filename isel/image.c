/* image.c: images, by MIMG instructions, and texel buffers, by MUBUF ones with a format. */
#include "ir/image.h"
#include "isel/selector.h"

/* ---- Opcodes ---- */

enum level { LEVEL_ZERO, LEVEL_GIVEN, LEVEL_FROM_GRADIENTS, LEVEL_CLAMPED, LEVEL_KIND_COUNT };

/* By whether it compares, and then whether it has an offset. */
#define VARIANTS(op, level)                                    \
    {                                                          \
        {IMAGE_##op##_##level, IMAGE_##op##_##level##_O},      \
        {                                                      \
            IMAGE_##op##_C_##level, IMAGE_##op##_C_##level##_O \
        }                                                      \
    }

static const uint16_t samples[LEVEL_KIND_COUNT][2][2] = {
    VARIANTS(SAMPLE, LZ), VARIANTS(SAMPLE, L), VARIANTS(SAMPLE, D), VARIANTS(SAMPLE, D_CL)};

/* By whether it has a bias, and a least level; and then as above. */
static const uint16_t quad_samples[2][2][2][2] = {
    {{{IMAGE_SAMPLE, IMAGE_SAMPLE_O}, {IMAGE_SAMPLE_C, IMAGE_SAMPLE_C_O}}, VARIANTS(SAMPLE, CL)},
    {VARIANTS(SAMPLE, B), VARIANTS(SAMPLE, B_CL)}};
static const uint16_t gathers[2][2] = VARIANTS(GATHER4, LZ);

/* By whether it writes, and then by the channels. */
static const uint16_t formatted[2][IR_IMAGE_CHANNELS] = {
    {BUFFER_LOAD_FORMAT_X, BUFFER_LOAD_FORMAT_XY, BUFFER_LOAD_FORMAT_XYZ, BUFFER_LOAD_FORMAT_XYZW},
    {BUFFER_STORE_FORMAT_X, BUFFER_STORE_FORMAT_XY, BUFFER_STORE_FORMAT_XYZ,
     BUFFER_STORE_FORMAT_XYZW},
};

#define ATOMIC(name)                                                         \
    {                                                                        \
        IMAGE_ATOMIC_##name, BUFFER_ATOMIC_##name, BUFFER_ATOMIC_##name##_X2 \
    }

/* For an image, and for a buffer of 32 and of 64 bits. There is none for floats. */
static const uint16_t atomics[IR_COMBINE_COUNT][3] = {
    [IR_COMBINE_IADD] = ATOMIC(ADD),
    [IR_COMBINE_ISUB] = ATOMIC(SUB),
    [IR_COMBINE_UMIN] = ATOMIC(UMIN),
    [IR_COMBINE_UMAX] = ATOMIC(UMAX),
    [IR_COMBINE_SMIN] = ATOMIC(SMIN),
    [IR_COMBINE_SMAX] = ATOMIC(SMAX),
    [IR_COMBINE_AND] = ATOMIC(AND),
    [IR_COMBINE_OR] = ATOMIC(OR),
    [IR_COMBINE_XOR] = ATOMIC(XOR),
    [IR_COMBINE_EXCHANGE] = ATOMIC(SWAP),
    [IR_COMBINE_COMPARE_EXCHANGE] = ATOMIC(CMPSWAP),
};

static enum isa_op texel_op(const struct ir_image *image)
{
    bool is_buffer = image->shape == IR_SHAPE_BUFFER, writes = image->op == IR_IMAGE_WRITE;
    unsigned channels = count_bits(image->channels);

    if (image->op == IR_IMAGE_ATOMIC)
        return atomics[image->mode][is_buffer ? channels : 0];
    if (is_buffer)
        return formatted[writes][channels - 1];
    if (image->operands[IR_IMAGE_LOD])
        return writes ? IMAGE_STORE_MIP : IMAGE_LOAD_MIP;
    return writes ? IMAGE_STORE : IMAGE_LOAD;
}

static enum isa_op op_of(const struct ir_image *image)
{
    const ir_ref *operands = image->operands;
    bool compares = operands[IR_IMAGE_REFERENCE], has_offset = operands[IR_IMAGE_OFFSET];
    enum level level = operands[IR_IMAGE_MIN_LOD]  ? LEVEL_CLAMPED
                       : operands[IR_IMAGE_ACROSS] ? LEVEL_FROM_GRADIENTS
                       : operands[IR_IMAGE_LOD]    ? LEVEL_GIVEN
                                                   : LEVEL_ZERO;

    switch (image->action) {
    case IR_IMAGE_SAMPLE: return samples[level][compares][has_offset];
    case IR_IMAGE_SAMPLE_QUAD:
        return quad_samples[operands[IR_IMAGE_BIAS] != 0][level == LEVEL_CLAMPED][compares]
                           [has_offset];
    case IR_IMAGE_LEVEL: return IMAGE_GET_LOD;
    case IR_IMAGE_GATHER: return gathers[compares][has_offset];
    case IR_IMAGE_SIZE: return IMAGE_GET_RESINFO;
    default: return texel_op(image);
    }
}

/* expand-atomics and lower-images leave nothing else. */
static bool has_instruction(const struct selector *s, const struct ir_image *image)
{
    if (image->mode >= IR_COMBINE_FADD && image->mode <= IR_COMBINE_FMUL)
        return false;
    if (image->shape == IR_SHAPE_BUFFER)
        return image->action == IR_IMAGE_TEXEL;
    if (image->shape <= IR_SHAPE_1D_ARRAY)
        return !target_has(s->program->target, FEATURE_1D_AS_2D);
    return !ir_shape_is_cube(image->shape);
}

/* ---- Operands ---- */

static struct ir_image image_of(const struct selector *s, struct ir_inst *inst)
{
    return ir_image_of(inst, ir_args(s->function, inst).items);
}

void cover_image(struct selector *s, struct ir_inst *inst)
{
    struct ir_image image = image_of(s, inst);

    if (!has_instruction(s, &image))
        cannot_select(s, inst);
    if (image.action == IR_IMAGE_SAMPLES) {
        need_pieces(s, image.operands[IR_IMAGE_DESCRIPTOR], 1);
        return;
    }
    for (unsigned i = 0; i < IR_IMAGE_OPERAND_COUNT; i++)
        if (image.operands[i])
            need(s, image.operands[i], NEED_VALUE);
}

/* All that is neither a descriptor nor data. A size always takes a level. */
struct address {
    struct mir_operand parts[ISA_MAX_ADDRESSES];
    unsigned count;
    bool is_listed; /* the instruction names each part's register */
};

/* Unless they are listed, the first part becomes the whole. */
static struct address address_of(struct selector *s, const struct ir_image *image, enum isa_op op)
{
    struct address address = {.parts = {mir_constant(0, 1)}};

    for (unsigned i = IR_IMAGE_OFFSET; i < IR_IMAGE_OPERAND_COUNT; i++)
        if (image->operands[i])
            address.parts[address.count++] = operand_of(s, image->operands[i]);
    address.count = max_u32(address.count, 1);
    address.is_listed = address.count > 1 && has_encoding(s, op, ISA_AS_NSA);
    if (address.count == 1 || address.is_listed) {
        for (unsigned i = 0; i < address.count; i++)
            address.parts[i] = in_bank(s, address.parts[i], MIR_VGPR);
        return address;
    }
    struct mir_inst *collect = begin_inst(s, P_COLLECT, 1, address.count);
    memcpy(mir_uses(collect), address.parts, address.count * sizeof *address.parts);
    address.parts[0] = mir_defs(collect)[0] = new_temporary(s, MIR_VGPR, address.count);
    return address;
}

/* The parts after the first become further uses. */
static void list_address(struct selector *s, struct mir_inst *inst, const struct address *address)
{
    uint32_t count = mir_operand_count(inst), more = address->count - 1;
    struct mir_operand *operands = ARENA_NEW(s->program->arena, struct mir_operand, count + more);

    memcpy(operands, inst->operands, count * sizeof *operands);
    memcpy(operands + count, address->parts + 1, more * sizeof *operands);
    inst->operands = operands;
    inst->use_count += more;
    inst->encoding = ISA_AS_NSA;
}

static struct mir_operand optional(struct selector *s, ir_ref ref, enum mir_bank bank)
{
    return ref ? in_bank(s, operand_of(s, ref), bank) : mir_none();
}

/* ---- Instructions ---- */

/* The descriptor of a multisampled image has the logarithm of the count in place of its last
 * level. Its top bit is set unless it is null. */
static void emit_sample_count(struct selector *s, ir_ref ref, ir_ref descriptor)
{
    enum { TYPE_DWORD = 3, LAST_LEVEL_FIELD = 16 | 4 << 16 };
    struct mir_operand dword = dword_of(s, descriptor, TYPE_DWORD);
    struct mir_operand log2 = emit_op2(s, S_BFE_U32, dword, mir_constant(LAST_LEVEL_FIELD, 1));
    struct mir_operand one = emit_op2(s, S_LSHR_B32, dword, mir_constant(31, 1));

    define_as(s, ref, emit_op2(s, S_LSHL_B32, one, log2));
}

static enum isa_dim dim_of(const struct ir_image *image)
{
    bool is_multisampled = image->operands[IR_IMAGE_SAMPLE_INDEX];
    bool has_layers = image->action == IR_IMAGE_SIZE || image->operands[IR_IMAGE_LAYER];

    switch (image->shape) {
    case IR_SHAPE_1D: return ISA_DIM_1D;
    case IR_SHAPE_1D_ARRAY: return has_layers ? ISA_DIM_1D_ARRAY : ISA_DIM_1D;
    case IR_SHAPE_2D: return is_multisampled ? ISA_DIM_2D_MSAA : ISA_DIM_2D;
    case IR_SHAPE_2D_ARRAY:
        return is_multisampled ? ISA_DIM_2D_MSAA_ARRAY : has_layers ? ISA_DIM_2D_ARRAY : ISA_DIM_2D;
    case IR_SHAPE_3D: return ISA_DIM_3D;
    default: return ISA_DIM_CUBE;
    }
}

static void set_image_mods(const struct selector *s, struct mir_inst *inst,
                           const struct ir_image *image, unsigned address_dwords)
{
    inst->mods.image.address_dwords = (uint8_t)address_dwords;
    inst->mods.image.dmask = image->op == IR_IMAGE_ATOMIC
                                 ? (uint8_t)low_mask(mir_uses(inst)[3].dwords)
                                 : image->channels;
    if (has_feature(s, FEATURE_IMAGE_DIM))
        inst->mods.image.dim = (uint8_t)dim_of(image);
    else if (ir_shape_has_layers(image->shape))
        inst->mods.flags |= ISA_MOD_DA;
    if (!image->operands[IR_IMAGE_SAMPLER])
        inst->mods.flags |= ISA_MOD_UNORM;
}

void emit_image(struct selector *s, struct ir_inst *inst)
{
    struct ir_image image = image_of(s, inst);
    const ir_ref *operands = image.operands;
    ir_ref ref = ref_of(s, inst);
    bool returns = inst->op == IR_IMAGE_READ || s->nodes[ref].needs;
    struct mir_operand uses[4];

    if (image.action == IR_IMAGE_SAMPLES) {
        emit_sample_count(s, ref, operands[IR_IMAGE_DESCRIPTOR]);
        return;
    }
    enum isa_op op = op_of(&image);
    struct address address = address_of(s, &image, op);
    uses[0] = address.parts[0];
    uses[1] = optional(s, operands[IR_IMAGE_DESCRIPTOR], MIR_SGPR);
    uses[2] = image.shape == IR_SHAPE_BUFFER ? mir_constant(0, 1)
                                             : optional(s, operands[IR_IMAGE_SAMPLER], MIR_SGPR);
    uses[3] = inst->op == IR_IMAGE_ATOMIC && returns
                  ? tied_copy(s, operand_of(s, operands[IR_IMAGE_DATA]))
                  : optional(s, operands[IR_IMAGE_DATA], MIR_VGPR);

    struct mir_inst *made =
        emit_access(s, inst, op, returns ? define(s, ref) : mir_none(), uses, 0);
    if (image.shape == IR_SHAPE_BUFFER)
        made->mods.flags |= ISA_MOD_IDXEN;
    else
        set_image_mods(s, made, &image, address.count);
    if (address.is_listed)
        list_address(s, made, &address);
}
