/* kernel_images.c: in a kernel, an image or a sampler is the address of its descriptor.
 *
 * As in ROCm, an image's descriptor is followed by the type and the order of its channels, in HSA's
 * numbering. A sampler that the kernel spells out gets a descriptor in the module's data.
 */
#include "frontend/handlers.h"
#include "frontend/kernel.h"
#include "frontend/maths.h"

static ir_ref load_constant(struct reader *r, enum ir_type type, ir_ref address, uint32_t imm)
{
    return ir_emit(r->b, &(struct ir_inst){.op = IR_LOAD,
                                           .type = (uint8_t)type,
                                           .flags = IR_INVARIANT,
                                           .space = IR_SPACE_GLOBAL,
                                           .align_log2 = lowest_bit(DWORD_BYTES),
                                           .arg = {address, r->zero},
                                           .imm = imm});
}

ir_ref spv_load_descriptor(struct reader *r, enum ir_type type, ir_ref address)
{
    return load_constant(r, type, address, 0);
}

struct value spv_literal_sampler(struct reader *r, const struct definition *sampler)
{
    enum { ADDRESSING_OPERAND, NORMALIZED_OPERAND, FILTER_OPERAND };
    enum { REPEAT = 0, MIRROR = 1, EDGE = 2, BORDER = 6, ON_EACH_AXIS = 1 | 1 << 3 | 1 << 6 };
    enum { UNNORMALIZED = 1 << 15, TRUNCATES = 1 << 27, BILINEAR = 1 << 20 | 1 << 22 };
    static const uint8_t wraps[] = {EDGE, EDGE, BORDER, REPEAT, MIRROR};
    struct instruction user = r->inst;

    seek(r, sampler->word);
    resolve_result(r);
    const struct type *type = r->inst.type;
    expect_result(r, r->is_kernel && r->function && type->kind == TYPE_HANDLE &&
                         type->descriptor == GCNC_DESCRIPTOR_SAMPLER);
    uint32_t addressing = literal(r, ADDRESSING_OPERAND);
    bool filters = literal(r, FILTER_OPERAND) == SpvSamplerFilterModeLinear;
    CHECK(r, addressing < COUNT_OF(wraps), "%u is no addressing mode", addressing);

    uint32_t words[SAMPLER_DWORDS] = {wraps[addressing] * ON_EACH_AXIS, 0, filters ? BILINEAR : 0};
    words[0] |= (literal(r, NORMALIZED_OPERAND) ? 0 : UNNORMALIZED) | (filters ? 0 : TRUNCATES);
    ir_ref *address = new_scalars(r, 1);
    *address = spv_constant_address(r, words, sizeof words);
    r->inst = user;
    return (struct value){type, address};
}

/* OpImageQueryFormat and OpImageQueryOrder. */
void spv_image_channels(struct reader *r)
{
    enum { TYPE_OFFSET = 32, ORDER_OFFSET = 36 };
    /* SPIR-V's numbers, by HSA's. */
    static const uint8_t types[] = {0, 1, 2, 3, 15, 5, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14};
    static const uint8_t orders[] = {1, 0,  10, 2,  11, 3,  4, 12, 5,  6,
                                     7, 19, 15, 16, 17, 18, 8, 9,  13, 14};
    struct ir_builder *b = r->b;
    struct value image = operand(r, 0);
    bool wants_order = r->inst.opcode == SpvOpImageQueryOrder;

    CHECK(r, r->is_kernel && image.type->kind == TYPE_HANDLE, "%%%u is not a kernel's image",
          literal(r, 0));
    expect_result(r, r->inst.type->kind == TYPE_INT);
    ir_ref table = wants_order ? spv_constant_address(r, orders, sizeof orders)
                               : spv_constant_address(r, types, sizeof types);
    ir_ref number = load_constant(r, IR_I32, *image.refs, wants_order ? ORDER_OFFSET : TYPE_OFFSET);
    ir_ref entry = ir_emit(b, &(struct ir_inst){.op = IR_LOAD,
                                                .type = IR_I8,
                                                .flags = IR_INVARIANT,
                                                .space = IR_SPACE_GLOBAL,
                                                .arg = {table, number}});
    *new_result(r) = ir_resize(b, r->inst.type->scalar, entry, false);
}
