/* isa_print.c: instructions as text.
 *
 * The text is what LLVM's disassembler prints, but where that would not assemble to the same bits
 * again: a literal that could be an inline constant is lit(N), and an immediate that its symbolic
 * form cannot hold is a number.
 */
#include "target/isa_syntax.h"

/* A value with no name shows as its number. */
static void print_name(struct text *out, const struct isa_name *names, uint32_t value)
{
    const struct isa_name *name = isa_name_of(names, value);
    if (name)
        text_puts(out, name->name);
    if (!name || name->count)
        text_printf(out, "%u", name ? value - name->value + name->first : value);
}

/* ---- Operands ---- */

static void print_tuple(struct text *out, const char *bank, unsigned first, unsigned dwords)
{
    if (dwords > 1)
        text_printf(out, "%s[%u:%u]", bank, first, first + dwords - 1);
    else
        text_printf(out, "%s%u", bank, first);
}

static void print_register(struct text *out, const struct target *target, uint16_t reg,
                           unsigned dwords)
{
    const struct isa_dialect *dialect = isa_dialect_of(target);
    const struct isa_name *names = dwords > 1 ? dialect->register_pairs : dialect->registers;
    if (reg == ISA_REG_NONE)
        text_puts(out, "off");
    else if (reg >= ISA_REG_VGPR0)
        print_tuple(out, "v", reg - ISA_REG_VGPR0, dwords);
    else if (reg >= ISA_REG_ZERO || reg == ISA_REG_NULL)
        print_name(out, isa_source_names, reg);
    else if (dwords <= 2 && isa_name_of(names, reg))
        print_name(out, names, reg);
    else if (reg >= dialect->first_ttmp && reg < ISA_REG_M0)
        print_tuple(out, "ttmp", reg - dialect->first_ttmp, dwords);
    else
        print_tuple(out, "s", reg, dwords);
}

static void print_inline_constant(struct text *out, uint16_t reg, struct isa_operand_info operand)
{
    static const char *const floats[] = {"0.5", "-0.5", "1.0", "-1.0",
                                         "2.0", "-2.0", "4.0", "-4.0"};
    static const struct isa_operand_info integer = {.type = ISA_TYPE_BITS, .dwords = 1};
    if (reg == ISA_REG_INV_2PI)
        text_puts(out, operand.dwords == 2 ? "0.15915494309189532" : "0.15915494");
    else if (reg >= ISA_REG_HALF)
        text_puts(out, floats[reg - ISA_REG_HALF]);
    else
        text_printf(out, "%d", (int32_t)isa_inline_value(reg, integer));
}

static void print_literal(struct text *out, const struct isa_inst *inst,
                          struct isa_operand_info operand)
{
    uint16_t as_inline = isa_inline_constant(isa_literal_value(inst->literal, operand), operand);
    bool could_be_inline = as_inline != ISA_REG_LITERAL ||
                           isa_inline_constant(inst->literal, operand) != ISA_REG_LITERAL;
    if (inst->op == S_SETREG_IMM32_B32 && as_inline < ISA_REG_HALF) {
        print_inline_constant(out, as_inline, operand);
        return;
    }
    bool needs_lit = could_be_inline && operand.kind != ISA_KIND_LITERAL;
    text_puts(out, needs_lit ? "lit(" : "");
    if (isa_is_16_bit(operand.type) && (int32_t)inst->literal < 0)
        text_printf(out, "%d", (int32_t)inst->literal);
    else
        text_printf(out, "0x%x", inst->literal);
    text_puts(out, needs_lit ? ")" : "");
}

static void print_addresses(struct text *out, const struct isa_inst *inst)
{
    text_printf(out, "[v%u", inst->src[0] - ISA_REG_VGPR0);
    for (unsigned i = 1; i < min_u32(inst->mods.image.address_dwords, ISA_MAX_ADDRESSES); i++)
        text_printf(out, ", v%u", inst->addresses[i - 1]);
    text_putc(out, ']');
}

static void print_source(struct text *out, const struct target *target, const struct isa_inst *inst,
                         unsigned index, const char *label)
{
    const struct isa_op_info *info = &isa_ops[inst->op];
    uint16_t reg = inst->src[index];
    bool neg = !isa_is_packed(info) && (inst->mods.neg >> index & 1);
    bool abs = !isa_is_packed(info) && (inst->mods.abs >> index & 1);
    bool sext = inst->encoding == ISA_AS_SDWA && (inst->mods.sdwa.sext >> index & 1);
    bool neg_is_call =
        neg && !abs &&
        (isa_is_inline_constant(reg) || reg == ISA_REG_LITERAL); /* -1 is another constant */

    text_puts(out, sext ? "sext(" : "");
    text_puts(out, neg_is_call ? "neg(" : neg ? "-" : "");
    text_puts(out, abs ? "|" : "");
    if (reg == ISA_REG_LITERAL && label)
        text_puts(out, label);
    else if (reg == ISA_REG_LITERAL)
        print_literal(out, inst, info->src[index]);
    else if (isa_is_inline_constant(reg))
        print_inline_constant(out, reg, info->src[index]);
    else if (inst->encoding == ISA_AS_NSA && !index)
        print_addresses(out, inst);
    else
        print_register(out, target, reg, isa_src_dwords(target, inst, index));
    text_puts(out, abs ? "|" : "");
    text_puts(out, neg_is_call ? ")" : "");
    text_puts(out, sext ? ")" : "");
}

/* ---- Immediates ---- */

static void print_signed_hex(struct text *out, int32_t value)
{
    text_printf(out, "%s0x%x", value < 0 ? "-" : "",
                value < 0 ? -(uint32_t)value : (uint32_t)value);
}

static void print_wait(struct text *out, const struct target *target, uint16_t immediate)
{
    struct isa_wait wait = isa_wait_unpack(target, immediate);
    struct isa_wait none = isa_wait_none(target);
    if (isa_wait_pack(target, wait) != immediate) {
        text_printf(out, "0x%x", immediate);
        return;
    }
    const struct {
        const char *name;
        unsigned count, limit;
    } counters[] = {
        {"vm", wait.vm, none.vm}, {"exp", wait.exp, none.exp}, {"lgkm", wait.lgkm, none.lgkm}};
    bool waits = immediate != isa_wait_pack(target, none);
    const char *separator = "";
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        if (waits && counters[i].count == counters[i].limit)
            continue;
        text_printf(out, "%s%scnt(%u)", separator, counters[i].name, counters[i].count);
        separator = " ";
    }
}

static void print_hwreg(struct text *out, const struct isa_name *names, uint32_t immediate)
{
    unsigned offset = immediate >> ISA_HWREG_OFFSET_SHIFT & 31;
    unsigned size = (immediate >> ISA_HWREG_SIZE_SHIFT) + 1;
    text_puts(out, "hwreg(");
    print_name(out, names, immediate & low_mask(ISA_HWREG_OFFSET_SHIFT));
    if (offset || size != 32)
        text_printf(out, ", %u, %u", offset, size);
    text_putc(out, ')');
}

static void print_message(struct text *out, const struct isa_name *names, uint32_t immediate)
{
    unsigned id = immediate & low_mask(ISA_MESSAGE_OPERATION_SHIFT);
    unsigned operation = immediate >> ISA_MESSAGE_OPERATION_SHIFT & 7;
    unsigned stream = immediate >> ISA_MESSAGE_STREAM_SHIFT & 3;
    const struct isa_name *name = isa_name_of(names, id);
    const struct isa_name *gs_operation = isa_name_of(isa_gs_operation_names, operation);
    bool is_gs = id == ISA_MESSAGE_GS || id == ISA_MESSAGE_GS_DONE;
    if (immediate !=
        (id | operation << ISA_MESSAGE_OPERATION_SHIFT | stream << ISA_MESSAGE_STREAM_SHIFT))
        text_printf(out, "%u", immediate);
    else if (is_gs && operation && gs_operation)
        text_printf(out, "sendmsg(%s, %s, %u)", name->name, gs_operation->name, stream);
    else if (immediate == ISA_MESSAGE_GS_DONE)
        text_printf(out, "sendmsg(%s, %s)", name->name, gs_operation->name);
    else if (name && !is_gs && immediate == id)
        text_printf(out, "sendmsg(%s)", name->name);
    else
        text_printf(out, "sendmsg(%u, %u, %u)", id, operation, stream);
}

static void print_gpr_idx(struct text *out, uint32_t modes)
{
    text_puts(out, "gpr_idx(");
    for (; modes; modes &= modes - 1) {
        print_name(out, isa_gpr_idx_names, lowest_bit(modes));
        text_puts(out, is_power_of_two(modes) ? "" : ",");
    }
    text_putc(out, ')');
}

static void print_immediate(struct text *out, const struct target *target,
                            const struct isa_inst *inst, const char *label)
{
    enum { LARGEST_DECIMAL = 64 };
    uint16_t value = (uint16_t)inst->mods.offset;
    switch (isa_ops[inst->op].immediate) {
    case ISA_IMMEDIATE_DISTANCE:
        if (label)
            text_puts(out, label);
        else
            text_printf(out, "%u", value);
        break;
    case ISA_IMMEDIATE_NUMBER:
        text_printf(out, value > LARGEST_DECIMAL ? "0x%x" : "%u", value);
        break;
    case ISA_IMMEDIATE_WAITCNT: print_wait(out, target, value); break;
    case ISA_IMMEDIATE_HWREG: print_hwreg(out, isa_dialect_of(target)->hwregs, value); break;
    case ISA_IMMEDIATE_SENDMSG: print_message(out, isa_dialect_of(target)->messages, value); break;
    case ISA_IMMEDIATE_GPR_IDX: print_gpr_idx(out, value); break;
    case ISA_IMMEDIATE_ATTRIBUTE:
        text_printf(out, "attr%u.%c", inst->mods.interp.attribute,
                    "xyzw"[inst->mods.interp.channel & 3]);
        break;
    case ISA_IMMEDIATE_EXPORT_TARGET:
        print_name(out, isa_dialect_of(target)->export_targets, inst->mods.export_.target);
        break;
    default: text_printf(out, "0x%x", value); break;
    }
}

/* ---- Modifiers ---- */

/* The lane that each of a group reads, in `bits` bits. */
static void print_lanes(struct text *out, uint32_t lanes, unsigned bits)
{
    for (unsigned lane = 0; lane < 1U << bits; lane++, lanes >>= bits)
        text_printf(out, "%s%u", lane ? "," : "", lanes & (uint32_t)low_mask(bits));
}

static void print_swizzle(struct text *out, uint32_t value)
{
    unsigned kept = value & ISA_SWIZZLE_LANE_MASK;
    unsigned set = value >> ISA_SWIZZLE_OR_SHIFT & ISA_SWIZZLE_LANE_MASK;
    unsigned flipped = value >> ISA_SWIZZLE_XOR_SHIFT & ISA_SWIZZLE_LANE_MASK;
    unsigned group = ISA_SWIZZLE_LANE_MASK + 1 - kept;
    bool is_quad = (value & ~0xffU) == ISA_SWIZZLE_QUAD;
    if (!is_quad && (value >= ISA_SWIZZLE_QUAD || (set & kept) || (flipped & ~kept))) {
        text_printf(out, "%u", value);
        return;
    }
    text_puts(out, "swizzle(");
    if (is_quad) {
        text_puts(out, "QUAD_PERM,");
        print_lanes(out, value, 2);
    } else if (group == 1 && is_power_of_two(flipped)) {
        text_printf(out, "SWAP,%u", flipped);
    } else if (group == 1 && flipped && is_power_of_two(flipped + 1)) {
        text_printf(out, "REVERSE,%u", flipped + 1);
    } else if (group > 1 && is_power_of_two(group) && !flipped) {
        text_printf(out, "BROADCAST,%u,%u", group, set);
    } else {
        text_puts(out, "BITMASK_PERM,\"");
        for (unsigned bit = ISA_SWIZZLE_LANE_BITS; bit--;)
            text_putc(out, kept >> bit & 1 ? "pi"[flipped >> bit & 1] : "01"[set >> bit & 1]);
        text_putc(out, '"');
    }
    text_putc(out, ')');
}

static void print_buffer_format(struct text *out, const struct isa_mods *mods, bool is_unified)
{
    bool shows_data = mods->tbuffer.dfmt != ISA_IMPLIED_DATA_FORMAT;
    if (!shows_data && !mods->tbuffer.nfmt)
        return;
    text_puts(out, " format:[");
    if (is_unified)
        isa_print_unified_format(out, mods->tbuffer.dfmt, mods->tbuffer.nfmt);
    else if (shows_data)
        print_name(out, isa_data_format_names, mods->tbuffer.dfmt);
    if (mods->tbuffer.nfmt && !is_unified) {
        text_puts(out, shows_data ? "," : "");
        print_name(out, isa_number_format_names, mods->tbuffer.nfmt);
    }
    text_putc(out, ']');
}

static void print_list(struct text *out, uint32_t value, uint32_t bits)
{
    for (char separator = '['; bits; bits &= bits - 1, separator = ',')
        text_printf(out, "%c%u", separator, value >> lowest_bit(bits) & 1);
    text_putc(out, ']');
}

static void print_modifier(struct text *out, const struct isa_inst *inst,
                           const struct isa_modifier *modifier)
{
    const struct isa_op_info *info = &isa_ops[inst->op];
    int32_t value = isa_modifier_get(&inst->mods, modifier);
    uint32_t used_bits = modifier->notation == ISA_NOTATION_LIST ? isa_list_bits(info) : ~0U;
    if (modifier->notation == ISA_NOTATION_FORMAT || modifier->notation == ISA_NOTATION_UNIFIED) {
        print_buffer_format(out, &inst->mods, modifier->notation == ISA_NOTATION_UNIFIED);
        return;
    }
    if (!((uint32_t)(value ^ modifier->implied) & used_bits) && !modifier->always_shown)
        return;
    text_putc(out, ' ');
    bool is_dpp = modifier->notation == ISA_NOTATION_DPP;
    if (modifier->notation == ISA_NOTATION_DPP8 || (is_dpp && value < ISA_DPP_QUAD_PERM_END)) {
        text_printf(out, "%s:[", modifier->name);
        print_lanes(out, (uint32_t)value, is_dpp ? 2 : ISA_DPP8_LANE_BITS);
        text_putc(out, ']');
        return;
    }
    if (modifier->notation != ISA_NOTATION_CHOICE && !is_dpp)
        text_printf(out, modifier->notation == ISA_NOTATION_FLAG ? "%s" : "%s:", modifier->name);
    switch (modifier->notation) {
    case ISA_NOTATION_DECIMAL: text_printf(out, "%d", value); break;
    case ISA_NOTATION_HEX: print_signed_hex(out, value); break;
    case ISA_NOTATION_NAMED:
    case ISA_NOTATION_DPP:
    case ISA_NOTATION_CHOICE: print_name(out, modifier->names, (uint32_t)value); break;
    case ISA_NOTATION_LIST: print_list(out, (uint32_t)value, used_bits); break;
    case ISA_NOTATION_SWIZZLE: print_swizzle(out, (uint32_t)value); break;
    default: break;
    }
}

/* ---- Instructions ---- */

/* Whether the mnemonic alone would leave the encoding open. */
static bool needs_suffix(const struct target *target, const struct isa_inst *inst)
{
    if (inst->encoding == ISA_AS_SDWA && isa_ops[inst->op].format == ISA_VOPC)
        return target_has(target, FEATURE_SDWA_SCALARS); /* as LLVM has it */
    if (inst->encoding > ISA_AS_VOP3)
        return inst->encoding != ISA_AS_NSA;
    return isa_ops[inst->op].format == ISA_VINTRP ||
           (isa_has_encoding(target, inst->op, ISA_NATIVE) &&
            isa_has_encoding(target, inst->op, ISA_AS_VOP3));
}

/* Where a null register stands for no offset, LLVM shows it for an offset of 0. */
static void print_scalar_offset(struct text *out, const struct target *target, int32_t offset)
{
    if (!offset && target_has(target, FEATURE_NULL_REGISTER))
        print_register(out, target, ISA_REG_NULL, 1);
    else
        print_signed_hex(out, offset);
}

void isa_print(struct text *out, const struct target *target, const struct isa_inst *inst,
               const char *label)
{
    const struct isa_op_info *info = &isa_ops[inst->op];
    text_puts(out, isa_mnemonic(target, inst->op));
    if (needs_suffix(target, inst))
        print_name(out, isa_encoding_suffixes, inst->encoding);

    bool offset_is_operand = isa_offset_is_operand(inst);
    uint8_t slots[ISA_SLOT_COUNT];
    unsigned slot_count = isa_slots_of(target, inst, slots);
    for (unsigned i = 0; i < slot_count; i++) {
        text_puts(out, i > (info->format == ISA_EXP) ? ", " : " ");
        if (slots[i] == ISA_SLOT_PARAMETER)
            print_name(out, isa_interp_parameter_names, (uint32_t)inst->mods.offset);
        else if (slots[i] == ISA_SLOT_IMMEDIATE)
            print_immediate(out, target, inst, label);
        else if (slots[i] == ISA_SLOT_SRC1 && offset_is_operand)
            print_scalar_offset(out, target, inst->mods.offset);
        else if (slots[i] >= ISA_SLOT_SRC0)
            print_source(out, target, inst, slots[i] - ISA_SLOT_SRC0, label);
        else
            print_register(out, target, inst->dst[slots[i]],
                           isa_dst_dwords(target, inst, slots[i]));
    }

    const struct isa_modifier *modifiers[ISA_MAX_MODIFIERS];
    unsigned modifier_count = isa_modifiers_of(target, inst, modifiers);
    for (unsigned i = offset_is_operand; i < modifier_count; i++)
        print_modifier(out, inst, modifiers[i]);
}
