/* parse.c: text to machine IR.
 *
 * This checks the syntax, and that each block and value that is named exists. All else is for
 * mir_verify, so that tests can write down what it must reject.
 */
#include "machine/syntax.h"
#include "machine/text.h"
#include "support/shader_info_text.h"

enum {
    MAX_VALUES = 1 << 22,
    SPARE_VALUES = 1 << 12,   /* beyond one for each byte of the text */
    MAX_DEFS = (1 << 10) - 1, /* as the fields of struct mir_inst allow */
    MAX_USES = (1 << 22) - 1,
    BANK_REGS = ISA_REG_COUNT / MIR_BANK_COUNT,
};

/* A use that comes before the definition, and so before the class. */
struct early_use {
    struct token token;
    struct mir_operand operand;
};

struct parser {
    struct mir_program *program;
    struct lexer lexer;
    VEC(struct mir_operand) operands; /* of the instruction being read */
    VEC(struct early_use) early_uses;
    uint32_t blocks_needed;     /* one more than the highest that is named */
    struct token highest_block; /* where it is */
    size_t values_left;         /* passes take memory for each number, used or not */
};

static int accept_name(struct lexer *lexer, struct mir_names names)
{
    return lexer_accept_name(lexer, names.items, names.count);
}

/* Whether a token is a letter and a number below `limit`, as b12 or %7. */
static bool is_numbered(const struct token *token, char letter, uint32_t limit, uint32_t *number)
{
    uint64_t value = 0;

    if (token->length < 2 || token->chars[0] != letter)
        return false;
    for (uint32_t i = 1; i < token->length; i++) {
        if (token->chars[i] < '0' || token->chars[i] > '9')
            return false;
        value = value * 10 + (uint64_t)(token->chars[i] - '0');
        if (value >= limit)
            return false;
    }
    *number = (uint32_t)value;
    return true;
}

static uint32_t parse_numbered(struct lexer *lexer, char letter, uint32_t limit, const char *what)
{
    uint32_t number;

    if (!is_numbered(&lexer->token, letter, limit, &number))
        lexer_expected(lexer, what);
    lexer_next(lexer);
    return number;
}

static uint32_t parse_target_block(struct parser *parser)
{
    struct token token = parser->lexer.token;
    uint32_t block = parse_numbered(&parser->lexer, 'b', INT32_MAX, "a block");

    if (block >= parser->blocks_needed) {
        parser->blocks_needed = block + 1;
        parser->highest_block = token;
    }
    return block;
}

/* ---- Operands ---- */

static bool accept_bank_reg(struct lexer *lexer, const char *letter, unsigned base,
                            struct mir_operand *operand)
{
    uint32_t first;

    if (is_numbered(&lexer->token, letter[0], BANK_REGS, &first)) {
        lexer_next(lexer);
        *operand = mir_reg(base + first, 1);
        return true;
    }
    if (!lexer_accept(lexer, letter))
        return false;
    lexer_expect(lexer, "[");
    first = (uint32_t)lexer_unsigned(lexer, 0, BANK_REGS - 1);
    lexer_expect(lexer, ":");
    uint32_t last =
        (uint32_t)lexer_unsigned(lexer, first, min_u32(BANK_REGS, first + UINT8_MAX) - 1);
    lexer_expect(lexer, "]");
    *operand = mir_reg(base + first, last - first + 1);
    return true;
}

static bool accept_reg(struct lexer *lexer, struct mir_operand *operand)
{
    if (accept_bank_reg(lexer, "v", ISA_REG_VGPR0, operand) ||
        accept_bank_reg(lexer, "s", ISA_REG_SGPR0, operand))
        return true;
    for (const struct mir_named_reg *named = mir_named_regs; named->name; named++) {
        if (lexer_accept(lexer, named->name)) {
            *operand = mir_reg(named->reg, named->dwords);
            return true;
        }
    }
    return false;
}

static struct mir_class parse_class(struct parser *parser)
{
    static const char expected[] = "a class such as v1, s4 or mask";
    struct lexer *lexer = &parser->lexer;
    bool accumulates = lexer_accept(lexer, "accumulator");

    if (accumulates || lexer_accept(lexer, "mask"))
        return (struct mir_class){MIR_SGPR, (uint8_t)mir_mask_dwords(parser->program), true,
                                  accumulates};
    uint32_t dwords = 0;
    bool is_vector = is_numbered(&lexer->token, 'v', UINT8_MAX + 1, &dwords);
    if ((!is_vector && !is_numbered(&lexer->token, 's', UINT8_MAX + 1, &dwords)) || !dwords)
        lexer_expected(lexer, expected);
    lexer_next(lexer);
    return (struct mir_class){is_vector ? MIR_VGPR : MIR_SGPR, (uint8_t)dwords, false, false};
}

static void reserve_values(struct parser *parser, const struct token *at, uint32_t count)
{
    struct mir_program *program = parser->program;
    uint32_t added = count - min_u32(count, program->values.count);

    if (added > parser->values_left)
        lexer_fail_at(&parser->lexer, at, "so short a text cannot have so many values");
    parser->values_left -= added;
    while (program->values.count < count)
        VEC_PUSH(program->arena, &program->values, (struct mir_class){0});
}

static struct mir_operand parse_value(struct parser *parser, bool is_def)
{
    struct lexer *lexer = &parser->lexer;
    struct token token = lexer->token;
    mir_value value = parse_numbered(lexer, '%', MAX_VALUES, "a value's number, below 4194304");

    if (!value)
        lexer_fail_at(lexer, &token, "values are numbered from 1");
    reserve_values(parser, &token, value + 1);
    struct mir_class *known = &parser->program->values.items[value];
    if (is_def && lexer_accept(lexer, ":")) {
        struct mir_class class_ = parse_class(parser);
        if (known->dwords && memcmp(known, &class_, sizeof class_) != 0)
            lexer_fail_at(lexer, &token, "%%%u already has another class", value);
        *known = class_;
    } else if (is_def && !known->dwords) {
        lexer_expected(lexer, "':' and the value's class");
    }

    struct mir_operand operand = mir_operand_of(parser->program, value);
    if (lexer_accept(lexer, "@")) {
        if (!accept_reg(lexer, &operand))
            lexer_expected(lexer, "a register");
        operand.kind = MIR_VALUE;
        operand.value = value;
    }
    if (!known->dwords)
        VEC_PUSH(parser->program->scratch, &parser->early_uses, (struct early_use){token, operand});
    return operand;
}

static struct mir_operand parse_size(struct lexer *lexer, struct mir_operand operand,
                                     unsigned usual_dwords)
{
    operand.dwords =
        (uint8_t)(lexer_accept(lexer, ":") ? lexer_unsigned(lexer, 1, UINT8_MAX) : usual_dwords);
    return operand;
}

/* A number in hexadecimal is a literal even if it could be inline. */
static struct mir_operand parse_number(struct lexer *lexer)
{
    struct lexer ahead = *lexer;
    bool is_negative = lexer_accept(&ahead, "-");
    bool is_hexadecimal = ahead.token.length > 1 && ahead.token.chars[1] == 'x';
    int index = accept_name(&ahead, mir_float_names);

    if (index >= 0 && ISA_REG_HALF + index + is_negative <= ISA_REG_INV_2PI) {
        *lexer = ahead;
        return (struct mir_operand){.kind = MIR_CONSTANT,
                                    .reg = (uint16_t)(ISA_REG_HALF + index + is_negative)};
    }
    struct mir_operand constant = mir_constant(lexer_integer(lexer, 32), 1);
    if (is_hexadecimal || constant.reg >= ISA_REG_HALF)
        constant.reg = ISA_REG_LITERAL;
    return constant;
}

static struct mir_operand parse_constant(struct lexer *lexer, unsigned usual_dwords)
{
    struct mir_operand constant = parse_number(lexer);
    bool has_bits = constant.reg == ISA_REG_LITERAL;

    if (!has_bits && lexer_accept(lexer, "(")) {
        constant.value = lexer_u32(lexer);
        lexer_expect(lexer, ")");
        has_bits = true;
    }
    constant = parse_size(lexer, constant, usual_dwords);
    if (!has_bits)
        constant.value = mir_usual_bits(constant.reg, constant.dwords);
    return constant;
}

static bool accept_plain_operand(struct parser *parser, bool is_def, unsigned usual_dwords,
                                 struct mir_operand *operand)
{
    struct lexer *lexer = &parser->lexer;
    const struct token *token = &lexer->token;

    if (token->kind == TOKEN_VALUE) {
        *operand = parse_value(parser, is_def);
    } else if (token->kind == TOKEN_NUMBER || token_is(token, "-") || token_is(token, "inv_2pi")) {
        *operand = parse_constant(lexer, usual_dwords);
    } else if (lexer_accept(lexer, "off")) {
        *operand = mir_none();
    } else if (lexer_accept(lexer, "undef")) {
        *operand = parse_size(lexer, mir_undef(0), usual_dwords);
    } else if (lexer_accept(lexer, "scratch")) {
        struct mir_operand scratch = {.kind = MIR_SCRATCH, .reg = ISA_REG_NONE};
        *operand = parse_size(lexer, scratch, usual_dwords);
    } else if (lexer_accept(lexer, "wave_vgpr")) {
        *operand = mir_wave_vgpr(parser->program, 0);
    } else if (lexer_accept(lexer, "second_wave_vgpr")) {
        *operand = mir_wave_vgpr(parser->program, 1);
    } else {
        return accept_reg(lexer, operand);
    }
    return true;
}

/* Reads any operands that follow: the uses of `user`, or where that is NULL definitions. */
static uint32_t parse_operands(struct parser *parser, const struct mir_inst *user)
{
    struct lexer *lexer = &parser->lexer;
    uint32_t count = 0;

    do {
        struct mir_operand operand;
        bool fixed = lexer_accept(lexer, "fixed");
        bool tied = lexer_accept(lexer, "tied");

        if (count == (user ? MAX_USES : MAX_DEFS))
            lexer_fail_at(lexer, &lexer->token, "too many operands");
        if (!accept_plain_operand(parser, !user, user ? mir_usual_dwords(user, count) : 1,
                                  &operand)) {
            if (count || fixed || tied)
                lexer_expected(lexer, "an operand");
            return 0;
        }
        operand.fixed = fixed;
        operand.tied = tied;
        VEC_PUSH(parser->program->scratch, &parser->operands, operand);
        count++;
    } while (lexer_accept(lexer, ","));
    return count;
}

/* ---- Instructions ---- */

static struct mir_inst parse_mnemonic(struct lexer *lexer)
{
    int pseudo = accept_name(lexer, mir_pseudo_names);
    if (pseudo >= 0)
        return (struct mir_inst){.op = (uint16_t)(P_START + pseudo)};

    struct token word = lexer_expect_kind(lexer, TOKEN_WORD, "an instruction");
    for (size_t encoding = 0; encoding < mir_encoding_suffixes.count; encoding++) {
        const char *suffix = mir_encoding_suffixes.items[encoding];
        size_t length = strlen(suffix);

        if (word.length <= length || memcmp(word.chars + word.length - length, suffix, length) != 0)
            continue;
        enum isa_op op = isa_find_op(word.chars, word.length - length);
        if (op != ISA_OP_COUNT)
            return (struct mir_inst){.op = (uint16_t)op, .encoding = (uint8_t)encoding};
    }
    lexer_fail_at(lexer, &word, "unknown instruction '%.*s'", TOKEN_TEXT(&word));
}

static void parse_count(struct lexer *lexer, const char *counter, uint8_t *count)
{
    if (!lexer_accept(lexer, counter))
        return;
    lexer_expect(lexer, "(");
    *count = (uint8_t)lexer_unsigned(lexer, 0, *count);
    lexer_expect(lexer, ")");
}

static int32_t parse_wait(struct lexer *lexer, const struct target *target)
{
    struct isa_wait wait = isa_wait_none(target);

    parse_count(lexer, "vmcnt", &wait.vm);
    parse_count(lexer, "expcnt", &wait.exp);
    parse_count(lexer, "lgkmcnt", &wait.lgkm);
    return isa_wait_pack(target, wait);
}

static void parse_modifier(struct lexer *lexer, struct mir_inst *inst)
{
    if (!mir_is_branch(inst) && lexer_accept(lexer, mir_offset_name(inst))) {
        lexer_expect(lexer, ":");
        inst->mods.offset = (int32_t)sign_extend(lexer_integer(lexer, 32), 32);
        return;
    }
    for (const struct mir_field *field = mir_fields; field->name; field++) {
        if (mir_has_field(inst, field) && lexer_accept(lexer, field->name)) {
            lexer_expect(lexer, ":");
            mir_set_field(inst, field,
                          (unsigned)lexer_unsigned(lexer, 0, low_mask(8 * field->size_bytes)));
            return;
        }
    }
    int bit = accept_name(lexer, mir_mod_names);
    if (bit >= 0)
        inst->mods.flags |= 1 << bit;
    else
        inst->flags |= 1 << lexer_expect_name(lexer, mir_flag_names.items, mir_flag_names.count,
                                              "a modifier of this instruction");
}

static bool accept_provenance(struct lexer *lexer, const struct mir_program *program,
                              struct mir_inst *inst)
{
    int mark = lexer_accept_name(lexer, code_mark_names, MARK_COUNT);
    origin_id place = origin_parse(lexer, &program->info->sources);

    inst->mark = mark < 0 ? inst->mark : (uint32_t)mark;
    inst->origin = place ? place : inst->origin;
    return mark >= 0 || place;
}

static struct mir_inst parse_inst(struct parser *parser)
{
    struct mir_program *program = parser->program;
    struct lexer *lexer = &parser->lexer;

    parser->operands.count = 0;
    uint32_t def_count = parse_operands(parser, NULL);
    if (def_count)
        lexer_expect(lexer, "=");
    struct mir_inst head = parse_mnemonic(lexer);
    parse_operands(parser, &head);
    /* Passes count on a use in each of the hardware's places. */
    while (!mir_is_pseudo(&head) && parser->operands.count < def_count + isa_ops[head.op].src_count)
        VEC_PUSH(program->scratch, &parser->operands, mir_none());

    struct mir_inst inst =
        mir_inst_of(program, head.op, def_count, parser->operands.items, parser->operands.count);
    inst.encoding = head.encoding;
    program->has_calls |= inst.op == P_CALL;
    if (mir_is_branch(&inst))
        inst.mods.offset = (int32_t)parse_target_block(parser);
    else if (inst.op == S_WAITCNT)
        inst.mods.offset = parse_wait(lexer, program->target);
    while (!lexer_at_line_end(lexer))
        if (!accept_provenance(lexer, program, &inst))
            parse_modifier(lexer, &inst);
    lexer_end_line(lexer);
    return inst;
}

/* ---- Programs ---- */

static bool at_function_end(const struct lexer *lexer)
{
    return lexer->token.kind == TOKEN_END || token_is(&lexer->token, "function");
}

static bool at_block_end(const struct lexer *lexer)
{
    uint32_t number;
    return at_function_end(lexer) || is_numbered(&lexer->token, 'b', INT32_MAX, &number);
}

static void parse_block(struct parser *parser)
{
    struct mir_program *program = parser->program;
    struct lexer *lexer = &parser->lexer;
    struct token label = lexer->token;
    struct mir_block block = {0};

    if (parse_numbered(lexer, 'b', INT32_MAX, "a block") != program->blocks.count)
        lexer_fail_at(lexer, &label, "the next block is b%u", program->blocks.count);
    lexer_expect(lexer, ":");
    if (lexer_accept(lexer, "depth"))
        block.loop_depth = lexer_u32(lexer);
    if (lexer_accept(lexer, "-")) {
        lexer_expect(lexer, ">");
        do
            block.lane.succ[block.lane.succ_count++] = parse_target_block(parser);
        while (block.lane.succ_count < COUNT_OF(block.lane.succ) && lexer_accept(lexer, ","));
    }
    lexer_end_line(lexer);

    while (!at_block_end(lexer))
        VEC_PUSH(program->arena, &block.insts, parse_inst(parser));
    VEC_RESERVE(program->arena, &block.insts, 1); /* passes add to `items`, which NULL forbids */
    VEC_PUSH(program->arena, &program->blocks, block);
}

/* The registry's messages have no place, so this looks among its names first. */
static const char *parse_listed(struct lexer *lexer, const gcnc_name *(*at)(size_t),
                                const char *what)
{
    for (size_t i = 0; at(i); i++)
        if (lexer_accept(lexer, at(i)->name))
            return at(i)->name;
    lexer_expected(lexer, what);
}

static const struct target *parse_target(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    struct target *target = ARENA_NEW(parser->program->arena, struct target, 1);
    struct text features = {.arena = parser->program->scratch};
    const char *processor = parse_listed(lexer, target_processor_at, "a processor");
    enum target_abi abi =
        lexer_expect_name(lexer, mir_abi_names.items, mir_abi_names.count, "mesa3d or amdhsa");

    while (!lexer_at_line_end(lexer)) {
        bool is_off = lexer_accept(lexer, "-");
        if (!is_off)
            lexer_expect(lexer, "+");
        text_printf(&features, "%s%c%s", features.chars.count ? "," : "", is_off ? '-' : '+',
                    parse_listed(lexer, target_feature_at, "a feature"));
    }
    lexer_end_line(lexer);
    *target = target_lookup(parser->program->diag, NULL, NULL, processor,
                            features.chars.count ? text_string(&features) : NULL);
    target->abi = abi;
    return target;
}

static void parse_next_value(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    struct token start = lexer->token;

    if (lexer_accept(lexer, "next_value")) {
        reserve_values(parser, &start, parse_numbered(lexer, '%', MAX_VALUES, "a value's number"));
        lexer_end_line(lexer);
    }
}

static void parse_count_line(struct lexer *lexer, const char *name, uint32_t most, uint32_t *count)
{
    if (lexer_accept(lexer, name)) {
        *count = (uint32_t)lexer_unsigned(lexer, 0, most);
        lexer_end_line(lexer);
    }
}

static void parse_callee_header(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    struct mir_program *callee = parser->program;

    lexer_unsigned(lexer, mir_function_index(callee), mir_function_index(callee));
    lexer_end_line(lexer);
    parse_next_value(parser);
    parse_count_line(lexer, "spilled_sgprs", INT32_MAX, &callee->info->spilled_sgprs);
    parse_count_line(lexer, "spilled_vgprs", INT32_MAX, &callee->info->spilled_vgprs);
}

static void parse_header(struct parser *parser)
{
    struct mir_program *program = parser->program;
    struct lexer *lexer = &parser->lexer;
    struct text data = {.arena = program->arena};

    lexer_expect(lexer, MIR_TEXT_MAGIC);
    lexer_unsigned(lexer, MIR_TEXT_VERSION, MIR_TEXT_VERSION);
    lexer_end_line(lexer);
    if (lexer_accept(lexer, "target"))
        program->target = parse_target(parser);
    if (lexer_accept(lexer, "form")) {
        program->form = lexer_expect_name(lexer, mir_form_names.items, mir_form_names.count,
                                          "selected, exec, allocated or hardware");
        lexer_end_line(lexer);
    }
    parse_next_value(parser);
    parse_count_line(lexer, "spare_sgprs", program->target->processor->addressable_sgprs - 2,
                     &program->spare_sgprs);
    shader_info_parse(lexer, program->info);
    shader_data_parse(lexer, &data);
    program->data.items = (uint8_t *)data.chars.items;
    program->data.count = program->data.capacity = data.chars.count;
}

/* frame-lowering defines registers in place of the values that were reloaded. Their uses remain,
 * and say all that still matters of their class. */
static void check_early_uses(struct parser *parser)
{
    VEC_EACH(const struct early_use, use, &parser->early_uses) {
        struct mir_operand operand = use->operand;
        struct mir_class *class_ = &parser->program->values.items[operand.value];

        if (class_->dwords)
            continue;
        if (parser->program->form != MIR_FORM_ALLOCATED || operand.reg == ISA_REG_NONE)
            lexer_fail_at(&parser->lexer, &use->token, "%%%u is never defined", operand.value);
        *class_ =
            (struct mir_class){.bank = mir_bank_of_reg(operand.reg), .dwords = operand.dwords};
    }
}

static void size_early_uses(const struct mir_program *program)
{
    VEC_EACH(const struct mir_block, block, &program->blocks)
        VEC_EACH(const struct mir_inst, inst, &block->insts)
            for (uint32_t i = 0; i < inst->use_count; i++) {
                struct mir_operand *use = &mir_uses(inst)[i];
                if (use->kind == MIR_VALUE && !use->dwords)
                    use->dwords = mir_class_of(program, use->value).dwords;
            }
}

static void parse_blocks(struct parser *parser)
{
    struct mir_program *program = parser->program;

    parser->blocks_needed = parser->early_uses.count = 0;
    do
        parse_block(parser);
    while (!at_function_end(&parser->lexer));

    if (parser->blocks_needed > program->blocks.count)
        lexer_fail_at(&parser->lexer, &parser->highest_block, "there is no block b%u",
                      parser->blocks_needed - 1);
    check_early_uses(parser);
    size_early_uses(program);
    mir_link_lane_edges(program);
    if (program->form >= MIR_FORM_EXEC)
        mir_link_wave_edges(program);
}

void mir_parse(struct mir_program *empty, const char *text, size_t length)
{
    struct parser parser = {.program = empty, .values_left = length + SPARE_VALUES};

    lexer_init(&parser.lexer, empty->arena, text, length);
    empty->is_from_text = true;
    parse_header(&parser);
    for (parse_blocks(&parser); lexer_accept(&parser.lexer, "function"); parse_blocks(&parser)) {
        parser.program = mir_add_callee(empty);
        parse_callee_header(&parser);
    }
}
