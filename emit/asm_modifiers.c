/* asm_modifiers.c: parses an instruction's immediate, and the modifiers after its operands. */
#include "emit/asm_parser.h"

/* ---- Immediates ---- */

static uint32_t parse_bits(struct lexer *lexer, unsigned width)
{
    return (uint32_t)lexer_unsigned(lexer, 0, low_mask(width));
}

static uint32_t parse_name_or_bits(struct lexer *lexer, const struct isa_name *names,
                                   unsigned width, const char *what)
{
    return lexer->token.kind == TOKEN_NUMBER ? parse_bits(lexer, width)
                                             : asm_expect_value(lexer, names, what);
}

static uint32_t parse_wait(struct lexer *lexer, const struct target *target)
{
    static const char *const names[] = {"vmcnt", "expcnt", "lgkmcnt"};
    struct isa_wait wait = isa_wait_none(target);
    uint8_t *const counts[] = {&wait.vm, &wait.exp, &wait.lgkm};
    do {
        uint8_t *count =
            counts[lexer_expect_name(lexer, names, COUNT_OF(names), "vmcnt, expcnt or lgkmcnt")];
        lexer_expect(lexer, "(");
        *count = (uint8_t)lexer_unsigned(lexer, 0, *count);
        lexer_expect(lexer, ")");
    } while (lexer_accept(lexer, "&") || lexer_accept(lexer, ",") || !asm_at_line_end(lexer));
    return isa_wait_pack(target, wait);
}

static uint32_t parse_hwreg(struct lexer *lexer, const struct isa_name *names)
{
    uint32_t id = parse_name_or_bits(lexer, names, ISA_HWREG_OFFSET_SHIFT, "a hardware register");
    uint32_t offset = 0;
    uint32_t size = 32;
    if (lexer_accept(lexer, ",")) {
        offset = (uint32_t)lexer_unsigned(lexer, 0, 31);
        lexer_expect(lexer, ",");
        size = (uint32_t)lexer_unsigned(lexer, 1, 32);
    }
    return id | offset << ISA_HWREG_OFFSET_SHIFT | (size - 1) << ISA_HWREG_SIZE_SHIFT;
}

static uint32_t parse_message(struct lexer *lexer, const struct isa_name *names)
{
    uint32_t value = parse_name_or_bits(lexer, names, ISA_MESSAGE_OPERATION_SHIFT, "a message");
    if (lexer_accept(lexer, ","))
        value |= parse_name_or_bits(lexer, isa_gs_operation_names, 3, "an operation")
                 << ISA_MESSAGE_OPERATION_SHIFT;
    if (lexer_accept(lexer, ","))
        value |= parse_bits(lexer, 2) << ISA_MESSAGE_STREAM_SHIFT;
    return value;
}

static uint32_t parse_gpr_idx(struct lexer *lexer, const struct isa_name *names)
{
    uint32_t modes = 0;
    while (modes ? lexer_accept(lexer, ",") : !token_is(&lexer->token, ")"))
        modes |= 1U << asm_expect_value(lexer, names, "SRC0, SRC1, SRC2 or DST");
    return modes;
}

static void parse_attribute(struct lexer *lexer, struct isa_mods *mods)
{
    static const struct isa_name attributes[] = {{"attr", 0, 64, 0}, {NULL, 0, 0, 0}};
    static const char *const channels[] = {"x", "y", "z", "w"};
    mods->interp.attribute = (uint8_t)asm_expect_value(lexer, attributes, "an attribute");
    lexer_expect(lexer, ".");
    mods->interp.channel =
        (uint8_t)lexer_expect_name(lexer, channels, COUNT_OF(channels), "x, y, z or w");
}

static void open_call(struct lexer *lexer, const char *name)
{
    lexer_expect(lexer, name);
    lexer_expect(lexer, "(");
}

static uint32_t closed(struct lexer *lexer, uint32_t value)
{
    lexer_expect(lexer, ")");
    return value;
}

static uint32_t parse_16_bits(struct lexer *lexer, const struct target *target,
                              struct asm_inst *parsed)
{
    bool is_symbolic = asm_peek_name(lexer).length;
    switch (is_symbolic ? isa_ops[parsed->inst.op].immediate : ISA_IMMEDIATE_NUMBER) {
    case ISA_IMMEDIATE_DISTANCE: parsed->label = asm_expect_name(lexer, "a label"); return 0;
    case ISA_IMMEDIATE_WAITCNT: return parse_wait(lexer, target);
    case ISA_IMMEDIATE_HWREG:
        open_call(lexer, "hwreg");
        return closed(lexer, parse_hwreg(lexer, isa_dialect_of(target)->hwregs));
    case ISA_IMMEDIATE_SENDMSG:
        open_call(lexer, "sendmsg");
        return closed(lexer, parse_message(lexer, isa_dialect_of(target)->messages));
    case ISA_IMMEDIATE_GPR_IDX:
        open_call(lexer, "gpr_idx");
        return closed(lexer, parse_gpr_idx(lexer, isa_gpr_idx_names));
    default: return (uint32_t)lexer_integer(lexer, 16);
    }
}

void asm_parse_immediate(struct lexer *lexer, const struct target *target, struct asm_inst *parsed)
{
    struct isa_mods *mods = &parsed->inst.mods;
    enum isa_immediate kind = isa_ops[parsed->inst.op].immediate;
    if (kind == ISA_IMMEDIATE_ATTRIBUTE)
        parse_attribute(lexer, mods);
    else if (kind == ISA_IMMEDIATE_EXPORT_TARGET)
        mods->export_.target = (uint8_t)asm_expect_value(
            lexer, isa_dialect_of(target)->export_targets, "an export target");
    else
        mods->offset = (int32_t)parse_16_bits(lexer, target, parsed);
}

/* ---- Modifiers ---- */

/* The lane that each of a group reads, in `bits` bits. */
static uint32_t parse_lanes(struct lexer *lexer, unsigned bits)
{
    uint32_t lanes = parse_bits(lexer, bits);
    for (unsigned lane = 1; lane < 1U << bits; lane++) {
        lexer_expect(lexer, ",");
        lanes |= parse_bits(lexer, bits) << bits * lane;
    }
    return lanes;
}

static uint32_t parse_group_size(struct lexer *lexer, uint32_t least, uint32_t most)
{
    struct token start = lexer->token;
    uint32_t size = (uint32_t)lexer_unsigned(lexer, least, most);
    if (!is_power_of_two(size))
        lexer_fail_at(lexer, &start, "expected a power of two");
    return size;
}

/* For each bit of a lane's number, highest first: 0, 1, preserve or invert. */
static uint32_t parse_bitmask_swizzle(struct lexer *lexer)
{
    struct token start = lexer->token;
    const char *letters = lexer_string(lexer);
    if (strlen(letters) != ISA_SWIZZLE_LANE_BITS || letters[strspn(letters, "01pi")])
        lexer_fail_at(lexer, &start, "expected five of 0, 1, p and i");
    uint32_t value = 0;
    for (; *letters; letters++)
        value = value << 1 | (*letters == 'p' || *letters == 'i') |
                (uint32_t)(*letters == '1') << ISA_SWIZZLE_OR_SHIFT |
                (uint32_t)(*letters == 'i') << ISA_SWIZZLE_XOR_SHIFT;
    return value;
}

static uint32_t parse_swizzle(struct lexer *lexer)
{
    enum { QUAD_PERM, BITMASK_PERM, SWAP, REVERSE, LANES = ISA_SWIZZLE_LANE_MASK + 1 };
    static const char *const modes[] = {"QUAD_PERM", "BITMASK_PERM", "SWAP", "REVERSE",
                                        "BROADCAST"};
    unsigned mode = lexer_expect_name(lexer, modes, COUNT_OF(modes), "a kind of swizzle");
    lexer_expect(lexer, ",");
    switch (mode) {
    case QUAD_PERM: return ISA_SWIZZLE_QUAD | parse_lanes(lexer, 2);
    case BITMASK_PERM: return parse_bitmask_swizzle(lexer);
    case SWAP:
        return ISA_SWIZZLE_LANE_MASK | parse_group_size(lexer, 1, LANES / 2)
                                           << ISA_SWIZZLE_XOR_SHIFT;
    case REVERSE:
        return ISA_SWIZZLE_LANE_MASK | (parse_group_size(lexer, 2, LANES) - 1)
                                           << ISA_SWIZZLE_XOR_SHIFT;
    default: break;
    }
    uint32_t group = parse_group_size(lexer, 2, LANES);
    lexer_expect(lexer, ",");
    return (LANES - group) | (uint32_t)lexer_unsigned(lexer, 0, group - 1) << ISA_SWIZZLE_OR_SHIFT;
}

/* Returns the data format, and sets the number format. */
static uint32_t parse_buffer_format(struct lexer *lexer, struct isa_mods *mods)
{
    uint32_t data = ISA_IMPLIED_DATA_FORMAT;
    do {
        if (!asm_accept_value(lexer, isa_data_format_names, &data))
            mods->tbuffer.nfmt =
                (uint8_t)asm_expect_value(lexer, isa_number_format_names, "a buffer format");
    } while (lexer_accept(lexer, ","));
    return data;
}

static uint32_t parse_unified_format(struct lexer *lexer, struct isa_mods *mods)
{
    struct text name = {.arena = lexer->arena};
    for (unsigned unified = 1;; unified++) {
        uint8_t data;
        isa_split_format(unified, &data, &mods->tbuffer.nfmt);
        if (!data)
            lexer_expected(lexer, "a buffer format");
        name.chars.count = 0;
        isa_print_unified_format(&name, data, mods->tbuffer.nfmt);
        if (lexer_accept(lexer, text_string(&name)))
            return data;
    }
}

static uint32_t parse_list(struct lexer *lexer, uint32_t bits)
{
    uint32_t value = 0;
    do {
        value |= parse_bits(lexer, 1) << lowest_bit(bits);
        bits &= bits - 1;
    } while (bits && lexer_accept(lexer, ","));
    return value;
}

static uint32_t parse_bracketed(struct lexer *lexer, struct isa_inst *inst,
                                enum isa_notation notation)
{
    lexer_expect(lexer, "[");
    uint32_t value;
    if (notation == ISA_NOTATION_LIST)
        value = parse_list(lexer, isa_list_bits(&isa_ops[inst->op]));
    else if (notation == ISA_NOTATION_FORMAT)
        value = parse_buffer_format(lexer, &inst->mods);
    else if (notation == ISA_NOTATION_UNIFIED)
        value = parse_unified_format(lexer, &inst->mods);
    else
        value = parse_lanes(lexer, notation == ISA_NOTATION_DPP8 ? ISA_DPP8_LANE_BITS : 2);
    lexer_expect(lexer, "]");
    return value;
}

/* What follows a modifier's name. */
static uint32_t parse_value(struct lexer *lexer, struct isa_inst *inst,
                            const struct isa_modifier *modifier)
{
    if (modifier->notation == ISA_NOTATION_FLAG)
        return 1;
    lexer_expect(lexer, ":");
    switch (modifier->notation) {
    case ISA_NOTATION_NAMED: return asm_expect_value(lexer, modifier->names, "a selection");
    case ISA_NOTATION_DPP:
    case ISA_NOTATION_DPP8:
    case ISA_NOTATION_UNIFIED:
    case ISA_NOTATION_LIST:
    case ISA_NOTATION_FORMAT: return parse_bracketed(lexer, inst, modifier->notation);
    default: break;
    }
    if (modifier->notation == ISA_NOTATION_SWIZZLE && lexer->token.kind == TOKEN_WORD) {
        open_call(lexer, "swizzle");
        return closed(lexer, parse_swizzle(lexer));
    }
    if (modifier->width == 32)
        return (uint32_t)asm_signed(lexer, INT32_MIN, INT32_MAX);
    /* bound_ctrl:0 sets the bit, as bound_ctrl:1 does: the 0 is what a missing lane reads. */
    return parse_bits(lexer, modifier->width) | (strcmp(modifier->name, "bound_ctrl") == 0);
}

static bool accept_modifier(struct lexer *lexer, struct isa_inst *inst,
                            const struct isa_modifier *modifier)
{
    uint32_t value;
    bool is_choice = modifier->notation == ISA_NOTATION_CHOICE;
    if ((!is_choice && modifier->notation != ISA_NOTATION_DPP) ||
        !asm_accept_value(lexer, modifier->names, &value)) {
        if (is_choice || !lexer_accept(lexer, modifier->name))
            return false;
        value = parse_value(lexer, inst, modifier);
    }
    isa_modifier_set(&inst->mods, modifier, (int32_t)value);
    return true;
}

void asm_parse_modifiers(struct lexer *lexer, const struct target *target, struct isa_inst *inst,
                         unsigned skipped)
{
    const struct isa_modifier *modifiers[ISA_MAX_MODIFIERS];
    unsigned count = isa_modifiers_of(target, inst, modifiers);
    for (unsigned i = skipped; i < count; i++)
        if (modifiers[i]->implied)
            isa_modifier_set(&inst->mods, modifiers[i], modifiers[i]->implied);

    uint32_t seen = 0;
    while (!asm_at_line_end(lexer)) {
        struct token start = lexer->token;
        unsigned i = skipped;
        while (i < count && !accept_modifier(lexer, inst, modifiers[i]))
            i++;
        if (i >= count)
            lexer_expected(lexer, "a modifier of this instruction or the end of the line");
        if (seen >> i & 1)
            lexer_fail_at(lexer, &start, "this modifier is given twice");
        seen |= 1U << i;
    }
    for (unsigned i = skipped; i < count; i++)
        if (modifiers[i]->always_shown && !modifiers[i]->implied && !(seen >> i & 1))
            lexer_expected(lexer, modifiers[i]->name);
}
