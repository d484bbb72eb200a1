/* asm_inst.c: parses one instruction: its mnemonic, and its registers and constants. */
#include "emit/asm_parser.h"
#include "support/soft_float.h"
#include "target/isa_layout.h"

enum { ANY_SIZE = UINT8_MAX };

/* An attempt to read the line in one encoding. */
struct attempt {
    struct lexer lexer;
    const struct target *target;
    struct token mnemonic;
    struct asm_inst parsed;
    bool has_literal;
    /* Modifiers come last, and decide what size some operands must have. */
    struct token places[ISA_SLOT_COUNT];
    uint8_t written_dwords[ISA_SLOT_COUNT];
};

/* ---- Registers ---- */

/* Takes v7 or v[4:5], of a bank whose names are `bank`. */
static bool accept_tuple(struct lexer *lexer, const char *bank, uint32_t count, uint32_t *first,
                         uint8_t *dwords)
{
    enum { LARGEST_TUPLE = 16 };
    struct token start = asm_peek_name(lexer);
    size_t prefix = strlen(bank);
    if (start.length < prefix || memcmp(start.chars, bank, prefix) != 0)
        return false;
    uint32_t last = 0;
    for (size_t i = prefix; i < start.length; i++) {
        if (start.chars[i] < '0' || start.chars[i] > '9')
            return false;
        last = min_u32(last * 10 + (uint32_t)(start.chars[i] - '0'), count);
    }
    asm_skip(lexer, &start);
    *first = last;
    if (start.length == prefix) {
        lexer_expect(lexer, "[");
        *first = lexer_u32(lexer);
        last = lexer_accept(lexer, ":") ? lexer_u32(lexer) : *first;
        lexer_expect(lexer, "]");
    }
    if (last >= count)
        lexer_fail_at(lexer, &start, "the last such register is %s%u", bank, count - 1);
    if (last < *first || last - *first >= LARGEST_TUPLE)
        lexer_fail_at(lexer, &start, "a tuple has 1 to %d registers", LARGEST_TUPLE);
    *dwords = (uint8_t)(last - *first + 1);
    return true;
}

static bool accept_register(struct attempt *attempt, enum isa_slot slot, uint16_t *reg)
{
    const struct processor *processor = attempt->target->processor;
    const struct isa_dialect *dialect = isa_dialect_of(attempt->target);
    static const struct isa_name off[] = {{"off", ISA_REG_NONE, 0, 0}, {NULL, 0, 0, 0}};
    const struct {
        const struct isa_name *names;
        uint8_t dwords;
    } named[] = {{off, 0},
                 {dialect->registers, 1},
                 {dialect->register_pairs, 2},
                 {isa_source_names, ANY_SIZE}};
    const struct {
        const char *name;
        uint32_t first, count;
    } banks[] = {{"v", ISA_REG_VGPR0, processor->addressable_vgprs},
                 {"s", ISA_REG_SGPR0, processor->addressable_sgprs},
                 {"ttmp", dialect->first_ttmp, ISA_REG_M0 - dialect->first_ttmp}};

    uint8_t *dwords = &attempt->written_dwords[slot];
    uint32_t value;
    for (size_t i = 0; i < COUNT_OF(banks); i++) {
        if (accept_tuple(&attempt->lexer, banks[i].name, banks[i].count, &value, dwords)) {
            *reg = (uint16_t)(banks[i].first + value);
            return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (asm_accept_value(&attempt->lexer, named[i].names, &value)) {
            *reg = (uint16_t)value;
            *dwords = named[i].dwords;
            return true;
        }
    }
    return false;
}

/* ---- Constants ---- */

/* The next number with its sign, if it has a point or an exponent; else it has no length. */
static struct token peek_float(const struct lexer *lexer)
{
    struct token token = lexer->token;
    bool is_float = false;
    const char *at = token.chars + token_is(&token, "-");
    for (; at < lexer->end && *at && strchr("0123456789.eE+-", *at); at++) {
        if ((*at == '+' || *at == '-') && at[-1] != 'e' && at[-1] != 'E')
            break;
        is_float |= *at == '.' || *at == 'e' || *at == 'E';
    }
    token.length = is_float ? (uint32_t)(at - token.chars) : 0;
    return token;
}

/* What an operand can read for a constant: either may be missing. */
struct constant {
    uint16_t inline_code; /* or ISA_REG_LITERAL */
    bool fits_literal;
    uint32_t literal;
};

static struct constant parse_float(struct lexer *lexer, const struct token *token,
                                   struct isa_operand_info operand)
{
    bool is_half = operand.type == ISA_TYPE_F16 || operand.type == ISA_TYPE_PACKED_F16;
    struct soft_format format = {.bits = is_half ? 16 : operand.dwords == 2 ? 64 : 32};
    uint64_t bits;
    if (!soft_parse(format, arena_string(lexer->arena, token->chars, token->length), &bits))
        lexer_fail_at(lexer, token, "'%.*s' is not a number", TOKEN_TEXT(token));
    asm_skip(lexer, token);
    if (format.bits == 64)
        return (struct constant){isa_inline_constant(bits, operand),
                                 operand.type == ISA_TYPE_F64 && !(uint32_t)bits,
                                 (uint32_t)(bits >> 32)};
    if (operand.type == ISA_TYPE_B16)
        lexer_fail_at(lexer, token, "expected a 16-bit integer");
    return (struct constant){isa_inline_constant(bits, operand), true, (uint32_t)bits};
}

static struct constant parse_integer(struct lexer *lexer, struct isa_operand_info operand)
{
    unsigned width = isa_is_16_bit(operand.type) ? 16 : operand.dwords == 2 ? 64 : 32;
    bool negative = token_is(&lexer->token, "-");
    uint64_t bits = lexer_integer(lexer, width);
    if (negative && operand.type != ISA_TYPE_F16)
        bits = (uint64_t)sign_extend(bits, width);
    bool is_zero_extended = width == 64 && operand.type == ISA_TYPE_BITS;
    bool fits = bits <= UINT32_MAX || (bits >= (uint64_t)INT32_MIN && !is_zero_extended);
    struct constant constant = {isa_inline_constant(bits, operand), fits, (uint32_t)bits};
    if (constant.inline_code == ISA_REG_LITERAL && constant.fits_literal)
        constant.inline_code =
            isa_inline_constant(isa_literal_value(constant.literal, operand), operand);
    return constant;
}

static void use_literal(struct attempt *attempt, const struct token *at, uint32_t literal)
{
    struct asm_inst *parsed = &attempt->parsed;
    if (attempt->has_literal && (parsed->inst.literal != literal || parsed->base.length))
        lexer_fail_at(&attempt->lexer, at, "an instruction has only one literal");
    attempt->has_literal = true;
    parsed->inst.literal = literal;
}

static uint16_t parse_constant(struct attempt *attempt, struct isa_operand_info operand)
{
    struct lexer *lexer = &attempt->lexer;
    struct token start = lexer->token;
    bool is_forced = asm_accept_call(lexer, "lit");
    struct token as_float = peek_float(lexer);
    struct constant constant =
        as_float.length ? parse_float(lexer, &as_float, operand) : parse_integer(lexer, operand);
    if (is_forced)
        lexer_expect(lexer, ")");
    else if (constant.inline_code != ISA_REG_LITERAL && operand.kind != ISA_KIND_LITERAL)
        return constant.inline_code;
    if (!constant.fits_literal)
        lexer_fail_at(lexer, &start, "a 32-bit literal cannot give this operand that value");
    use_literal(attempt, &start, constant.literal);
    return ISA_REG_LITERAL;
}

static uint16_t parse_distance(struct attempt *attempt)
{
    struct lexer *lexer = &attempt->lexer;
    struct token label = asm_expect_name(lexer, "an operand");
    if (!lexer_accept(lexer, "-"))
        lexer_fail_at(lexer, &label,
                      "expected a register, a constant or a difference of labels, not '%.*s'",
                      TOKEN_TEXT(&label));
    attempt->parsed.label = label;
    attempt->parsed.base = asm_expect_name(lexer, "a label");
    use_literal(attempt, &label, 0);
    return ISA_REG_LITERAL;
}

/* ---- Operands ---- */

static bool at_number(const struct lexer *lexer)
{
    struct lexer ahead = *lexer;
    lexer_accept(&ahead, "-");
    return ahead.token.kind == TOKEN_NUMBER;
}

static void parse_source(struct attempt *attempt, unsigned index)
{
    struct lexer *lexer = &attempt->lexer;
    struct isa_inst *inst = &attempt->parsed.inst;
    const struct isa_op_info *info = &isa_ops[inst->op];
    struct token start = lexer->token;

    bool sext = asm_accept_call(lexer, "sext");
    bool neg_call = asm_accept_call(lexer, "neg");
    bool neg = neg_call || (!at_number(lexer) && lexer_accept(lexer, "-"));
    bool abs_call = asm_accept_call(lexer, "abs");
    bool abs_bars = !abs_call && lexer_accept(lexer, "|");
    if (at_number(lexer) || token_is(&lexer->token, "lit"))
        inst->src[index] = parse_constant(attempt, info->src[index]);
    else if (!accept_register(attempt, ISA_SLOT_SRC0 + index, &inst->src[index]))
        inst->src[index] = parse_distance(attempt);
    if (abs_bars)
        lexer_expect(lexer, "|");
    for (int open = sext + neg_call + abs_call; open; open--)
        lexer_expect(lexer, ")");

    if (sext && inst->encoding != ISA_AS_SDWA)
        lexer_fail_at(lexer, &start, "only SDWA has sext");
    if (isa_is_packed(info) && (neg || abs_call || abs_bars))
        lexer_fail_at(lexer, &start, "a packed operand takes only neg_lo and neg_hi");
    inst->mods.neg |= (uint8_t)(neg << index);
    inst->mods.abs |= (uint8_t)((abs_call || abs_bars) << index);
    if (sext)
        inst->mods.sdwa.sext |= (uint8_t)(1U << index);
}

/* [v0, v7, v2] */
static void parse_addresses(struct attempt *attempt)
{
    struct lexer *lexer = &attempt->lexer;
    struct isa_inst *inst = &attempt->parsed.inst;
    uint8_t count = 0, dwords;
    lexer_expect(lexer, "[");
    do {
        struct token start = lexer->token;
        uint32_t vgpr;
        if (!accept_tuple(lexer, "v", attempt->target->processor->addressable_vgprs, &vgpr,
                          &dwords) ||
            dwords != 1)
            lexer_fail_at(lexer, &start, "expected one VGPR");
        if (count++)
            inst->addresses[count - 2] = (uint8_t)vgpr;
        else
            inst->src[0] = (uint16_t)(ISA_REG_VGPR0 + vgpr);
    } while (count < ISA_MAX_ADDRESSES && lexer_accept(lexer, ","));
    lexer_expect(lexer, "]");
    inst->mods.image.address_dwords = count;
}

static void parse_slot(struct attempt *attempt, enum isa_slot slot)
{
    struct lexer *lexer = &attempt->lexer;
    struct isa_inst *inst = &attempt->parsed.inst;
    attempt->places[slot] = lexer->token;
    if (slot == ISA_SLOT_IMMEDIATE)
        asm_parse_immediate(lexer, attempt->target, &attempt->parsed);
    else if (slot == ISA_SLOT_PARAMETER)
        inst->mods.offset =
            (int32_t)asm_expect_value(lexer, isa_interp_parameter_names, "p10, p20 or p0");
    else if (slot == ISA_SLOT_SRC1 && isa_ops[inst->op].format == ISA_SMEM && at_number(lexer))
        inst->mods.offset = (int32_t)asm_signed(lexer, INT32_MIN, INT32_MAX);
    else if (slot == ISA_SLOT_SRC0 && inst->encoding == ISA_AS_NSA)
        parse_addresses(attempt);
    else if (slot >= ISA_SLOT_SRC0)
        parse_source(attempt, slot - ISA_SLOT_SRC0);
    else if (!accept_register(attempt, slot, &inst->dst[slot]))
        lexer_expected(lexer, "a register");
}

/* glc and lds decide which operands there are, so they must be known first. */
static uint16_t peek_flags(struct lexer ahead)
{
    uint16_t flags = 0;
    for (; !asm_at_line_end(&ahead); lexer_next(&ahead))
        flags |= (token_is(&ahead.token, "glc") ? ISA_MOD_GLC : 0) |
                 (token_is(&ahead.token, "lds") ? ISA_MOD_LDS : 0);
    return flags;
}

static void check_sizes(const struct attempt *attempt)
{
    const struct isa_inst *inst = &attempt->parsed.inst;
    for (unsigned slot = 0; slot < ISA_SLOT_IMMEDIATE; slot++) {
        unsigned written = attempt->written_dwords[slot];
        unsigned wanted = slot < ISA_SLOT_SRC0
                              ? isa_dst_dwords(attempt->target, inst, slot)
                              : isa_src_dwords(attempt->target, inst, slot - ISA_SLOT_SRC0);
        if (written == ANY_SIZE || written == wanted)
            continue;
        if (!wanted)
            lexer_fail_at(&attempt->lexer, &attempt->places[slot], "expected 'off'");
        lexer_fail_at(&attempt->lexer, &attempt->places[slot], "expected %u register%s, not %u",
                      wanted, wanted == 1 ? "" : "s", written);
    }
}

static void parse_operands(struct attempt *attempt)
{
    struct lexer *lexer = &attempt->lexer;
    struct isa_inst *inst = &attempt->parsed.inst;
    const struct isa_op_info *info = &isa_ops[inst->op];
    memset(attempt->written_dwords, ANY_SIZE, sizeof attempt->written_dwords);
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++)
        inst->src[i] = ISA_REG_NONE;
    inst->dst[0] = isa_writes_only_exec(attempt->target, info) ? ISA_REG_EXEC : ISA_REG_NONE;
    inst->dst[1] = ISA_REG_NONE;

    uint8_t slots[ISA_SLOT_COUNT];
    inst->mods.flags = peek_flags(*lexer) & (info->flags & ISA_HAS_LDS ? ~0 : ISA_MOD_GLC);
    unsigned slot_count = isa_slots_of(attempt->target, inst, slots);
    inst->mods.flags = 0;
    for (unsigned i = 0; i < slot_count; i++) {
        if (i > (info->format == ISA_EXP))
            lexer_expect(lexer, ",");
        parse_slot(attempt, slots[i]);
    }
    if (info->format == ISA_SMEM && inst->src[1] == ISA_REG_NULL &&
        target_has(attempt->target, FEATURE_NULL_REGISTER))
        inst->src[1] = ISA_REG_NONE;
}

static void parse_in_encoding(void *data)
{
    struct attempt *attempt = data;
    struct isa_inst *inst = &attempt->parsed.inst;
    const struct isa_op_info *info = &isa_ops[inst->op];
    parse_operands(attempt);
    asm_parse_modifiers(&attempt->lexer, attempt->target, inst, isa_offset_is_operand(inst));

    if (info->format == ISA_MIMG && attempt->written_dwords[ISA_SLOT_SRC0] != ANY_SIZE)
        inst->mods.image.address_dwords = attempt->written_dwords[ISA_SLOT_SRC0];
    if (isa_is_atomic(info) && inst->src[3] != ISA_REG_NONE &&
        isa_dst_dwords(attempt->target, inst, 0))
        inst->dst[0] = inst->src[3];
    check_sizes(attempt);
    const char *fault = isa_check(attempt->target, inst);
    if (fault)
        lexer_fail_at(&attempt->lexer, &attempt->mnemonic, "%s: %s",
                      isa_mnemonic(attempt->target, inst->op), fault);
}

/* ---- Mnemonics ---- */

/* Returns the instruction, and the encodings that the mnemonic allows as a bit for each. */
static enum isa_op find_mnemonic(const struct lexer *lexer, const struct target *target,
                                 const struct token *mnemonic, unsigned *encodings)
{
    uint32_t length = mnemonic->length;
    const struct isa_name *suffix = isa_encoding_suffixes;
    for (; suffix->name; suffix++) {
        uint32_t suffix_length = (uint32_t)strlen(suffix->name);
        if (length > suffix_length &&
            memcmp(mnemonic->chars + length - suffix_length, suffix->name, suffix_length) == 0) {
            length -= suffix_length;
            break;
        }
    }
    enum isa_op op = isa_find_mnemonic(target, mnemonic->chars, length);
    if (op == ISA_OP_COUNT)
        lexer_fail_at(lexer, mnemonic, "unknown instruction '%.*s'", TOKEN_TEXT(mnemonic));
    if (!isa_has(target, op))
        lexer_fail_at(lexer, mnemonic, "%s has no instruction %s", target->processor->id.name,
                      isa_ops[op].name);

    const struct isa_op_info *info = &isa_ops[op];
    bool is_long = info->format == ISA_VOP3 || info->format == ISA_VOP3P;
    *encodings = 0;
    for (unsigned e = 0; e < ISA_ENCODING_COUNT; e++) {
        const struct isa_name *own = isa_name_of(isa_encoding_suffixes, is_long ? ISA_AS_VOP3 : e);
        if (isa_has_encoding(target, op, e) &&
            (!suffix->name || (own && strcmp(own->name, suffix->name) == 0)))
            *encodings |= 1U << e;
    }
    if (!*encodings)
        lexer_fail_at(lexer, mnemonic, "%s has no %s encoding", isa_mnemonic(target, op),
                      suffix->name);
    return op;
}

struct asm_inst asm_parse_inst(struct lexer *lexer, const struct target *target)
{
    struct diag *diag = lexer->arena->diag;
    struct token mnemonic = asm_expect_name(lexer, "an instruction");
    unsigned encodings;
    enum isa_op op = find_mnemonic(lexer, target, &mnemonic, &encodings);

    /* If all fail, the one that read most says why; of equals, VOP3, which allows most. */
    const char *furthest = NULL;
    char message[DIAG_MESSAGE_BYTES];
    gcnc_status status = GCNC_OK;
    for (; encodings; encodings &= encodings - 1) {
        uint8_t encoding = (uint8_t)lowest_bit(encodings);
        struct attempt attempt = {.lexer = *lexer,
                                  .target = target,
                                  .mnemonic = mnemonic,
                                  .parsed.inst = {.op = (uint16_t)op, .encoding = encoding}};
        status = diag_try(diag, parse_in_encoding, &attempt);
        if (status == GCNC_OK) {
            *lexer = attempt.lexer;
            return attempt.parsed;
        }
        const char *reached = attempt.lexer.token.chars;
        if (!furthest || reached > furthest || (reached == furthest && encoding == ISA_AS_VOP3)) {
            furthest = reached;
            memcpy(message, diag->message, sizeof message);
        }
    }
    diag_fail(diag, status, "%s", message);
}
