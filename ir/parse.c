/* parse.c: reads the IR from text, exactly as written: nothing is folded.
 *
 * Names may be used before they are defined. So operands, targets and callees first hold indices of
 * symbols, and are resolved when their function, or the module, has been read.
 */
#include "ir/syntax.h"
#include "ir/text.h"
#include "support/shader_info_text.h"
#include "support/soft_float.h"
#include "support/symbols.h"

enum { DEFAULT_ALIGN_LOG2 = 2 };

/* A phi's operand, until the block's predecessors are known. */
struct incoming {
    uint32_t label, value; /* symbols */
    struct token at;
};

struct pending_phi {
    ir_ref ref;
    uint32_t first_incoming;
    struct token at;
};

struct parser {
    struct lexer lexer;
    struct ir_module *module;
    struct symbols functions;

    /* Of the function being read. */
    struct ir_function function;
    struct symbols values, labels;
    VEC(struct token) block_starts;
    VEC(struct incoming) incoming;
    VEC(struct pending_phi) phis;
};

#define ACCEPT_NAME(p, names) lexer_accept_name(&(p)->lexer, names, COUNT_OF(names))
#define EXPECT_NAME(p, names, what) lexer_expect_name(&(p)->lexer, names, COUNT_OF(names), what)
#define FLAGS(p, names) lexer_flags(&(p)->lexer, names, COUNT_OF(names))

static bool accept(struct parser *p, const char *spelling)
{
    return lexer_accept(&p->lexer, spelling);
}

static void expect(struct parser *p, const char *spelling)
{
    lexer_expect(&p->lexer, spelling);
}

static void require_form(const struct parser *p, const struct token *at, enum ir_form form)
{
    if (!(p->module->form & form))
        lexer_fail_at(&p->lexer, at, "'%.*s' needs '%s' on the form line", TOKEN_TEXT(at),
                      ir_form_names[lowest_bit(form)]);
}

static bool accept_divergence_mark(struct parser *p, const char *mark)
{
    if (token_is(&p->lexer.token, mark))
        require_form(p, &p->lexer.token, IR_FORM_DIVERGENCE);
    return accept(p, mark);
}

static uint32_t parse_power_of_two(struct parser *p)
{
    struct token at = p->lexer.token;
    uint32_t number = lexer_u32(&p->lexer);

    if (!is_power_of_two(number))
        lexer_fail_at(&p->lexer, &at, "%u is not a power of two", number);
    return number;
}

static ir_ref append(struct parser *p, const struct ir_inst *inst)
{
    if (p->function.insts.count >= IR_MAX_INSTS)
        lexer_fail_at(&p->lexer, &p->lexer.token, "a function has at most %d instructions",
                      IR_MAX_INSTS);
    VEC_PUSH(p->module->arena, &p->function.insts, *inst);
    ir_note_op(&p->function, inst->op);
    return p->function.insts.count - 1;
}

/* ---- Names ---- */

static uint32_t parse_label(struct parser *p)
{
    struct token name = lexer_expect_kind(&p->lexer, TOKEN_WORD, "a block's name");
    return symbols_use(&p->labels, &name);
}

static struct token parse_function_name(struct parser *p)
{
    expect(p, "@");
    if (p->lexer.token.kind == TOKEN_NUMBER)
        return lexer_next(&p->lexer);
    return lexer_expect_kind(&p->lexer, TOKEN_WORD, "a function's name");
}

/* ---- Operands ---- */

static bool has_point(const struct token *token)
{
    return token->kind == TOKEN_NUMBER && memchr(token->chars, '.', token->length);
}

static uint64_t parse_number(struct parser *p, unsigned width, bool as_float)
{
    struct lexer ahead = p->lexer;
    bool negative = lexer_accept(&ahead, "-");
    struct token number = lexer_expect_kind(&ahead, TOKEN_NUMBER, "a value");
    uint64_t bits;

    if (!has_point(&number)) {
        if (as_float && (negative || !memchr(number.chars, 'x', number.length)))
            lexer_fail_at(&ahead, &number, "a float needs a point, or else is bits after 0x");
        return lexer_integer(&p->lexer, width);
    }
    const char *digits = arena_string(p->module->scratch, number.chars, number.length);
    if (width < 16 || !soft_parse((struct soft_format){.bits = width}, digits, &bits))
        lexer_fail_at(&ahead, &number, "%.*s is not a float of %u bits", TOKEN_TEXT(&number),
                      width);
    p->lexer = ahead;
    return bits | (uint64_t)negative << (width - 1);
}

static uint64_t parse_bits(struct parser *p, enum ir_type type, bool as_float)
{
    static const char *const booleans[] = {"false", "true"};

    if (type > IR_I64)
        lexer_fail_at(&p->lexer, &p->lexer.token, "a constant has at most 64 bits");
    if (type == IR_I1)
        return EXPECT_NAME(p, booleans, "a value, true or false");
    return parse_number(p, ir_type_bits(type), as_float);
}

/* A literal is a symbol named by the bytes of its record, so each exists once. */
static uint32_t intern_literal(struct parser *p, const struct ir_inst *literal)
{
    struct token name = {.chars = arena_copy(p->module->scratch, literal, sizeof *literal),
                         .length = sizeof *literal};
    uint32_t symbol = symbols_use(&p->values, &name);

    if (!symbols_is_defined(&p->values, symbol))
        symbols_define(&p->values, &name, append(p, literal));
    return symbol;
}

static uint32_t parse_operand(struct parser *p, const struct ir_inst *inst, enum ir_type suffix,
                              uint32_t index)
{
    struct token at = p->lexer.token;
    char letter = ir_operand_letter(inst, index);

    if (at.kind == TOKEN_VALUE) {
        lexer_next(&p->lexer);
        return symbols_use(&p->values, &at);
    }
    int stated = ACCEPT_NAME(p, ir_type_names);
    enum ir_type type = stated < 0 ? ir_letter_type(letter, suffix) : (enum ir_type)stated;
    if (type == IR_VOID)
        lexer_expected(&p->lexer, "a value, or a type and a constant");
    if (accept(p, "undef"))
        return intern_literal(p, &(struct ir_inst){.op = IR_UNDEF, .type = type});

    uint64_t bits = parse_bits(p, type, ir_letter_is_float(letter));
    return intern_literal(
        p, &(struct ir_inst){
               .op = IR_CONST, .type = type, .bits = {(uint32_t)bits, (uint32_t)(bits >> 32), 0}});
}

static void parse_address(struct parser *p, struct ir_inst *inst)
{
    inst->space = EXPECT_NAME(p, ir_space_names, "a memory space");
    expect(p, "[");
    inst->arg[0] = parse_operand(p, inst, IR_VOID, 0);
    expect(p, ",");
    inst->arg[1] = parse_operand(p, inst, IR_VOID, 1);
    inst->imm = accept(p, "+") ? lexer_u32(&p->lexer) : 0;
    expect(p, "]");
}

static void parse_incoming(struct parser *p, const struct ir_inst *phi)
{
    struct incoming incoming;

    expect(p, "[");
    incoming.at = p->lexer.token;
    incoming.label = parse_label(p);
    expect(p, ":");
    incoming.value = parse_operand(p, phi, phi->type, 0);
    expect(p, "]");
    VEC_PUSH(p->module->scratch, &p->incoming, incoming);
}

static void parse_list(struct parser *p, struct ir_inst *inst)
{
    inst->list.first = p->function.lists.count;
    if (lexer_at_line_end(&p->lexer) || token_is(&p->lexer.token, "divergent") ||
        origin_is_next(&p->lexer))
        return;
    do {
        uint32_t operand = 0; /* a phi's come with link_phi */
        if (inst->op == IR_PHI)
            parse_incoming(p, inst);
        else
            operand = parse_operand(p, inst, IR_VOID, inst->list.count);
        VEC_PUSH(p->module->arena, &p->function.lists, operand);
        inst->list.count++;
    } while (accept(p, ","));
}

static void parse_image(struct parser *p, struct ir_inst *inst)
{
    if (inst->op == IR_IMAGE_READ)
        inst->imm = EXPECT_NAME(p, ir_image_action_names, "what to read") << IR_IMAGE_ACTION_SHIFT;
    inst->imm |= EXPECT_NAME(p, ir_image_shape_names, "an image's shape") << IR_IMAGE_SHAPE_SHIFT;
    inst->imm |= EXPECT_NAME(p, ir_image_channel_names, "channels") << IR_IMAGE_CHANNELS_SHIFT;
    inst->list.first = p->function.lists.count;
    expect(p, "[");
    do {
        struct token at = p->lexer.token;
        uint32_t bit = 1U << EXPECT_NAME(p, ir_image_operand_names, "an operand's name");
        if (bit <= ir_image_operands_present(inst))
            lexer_fail_at(&p->lexer, &at, "'%.*s' is out of order", TOKEN_TEXT(&at));
        inst->imm |= bit;
        expect(p, ":");
        uint32_t operand = parse_operand(p, inst, IR_VOID, inst->list.count++);
        VEC_PUSH(p->module->arena, &p->function.lists, operand);
    } while (accept(p, ","));
    expect(p, "]");
}

static uint32_t parse_field(struct parser *p, unsigned first_bit, unsigned end_bit)
{
    return (uint32_t)lexer_unsigned(&p->lexer, 0, low_mask(end_bit - first_bit)) << first_bit;
}

static uint32_t parse_fetch(struct parser *p)
{
    uint32_t imm = parse_field(p, 0, IR_FETCH_DATA_SHIFT);

    if (!accept(p, "format"))
        return imm;
    imm |= parse_field(p, IR_FETCH_DATA_SHIFT, IR_FETCH_NUMBER_SHIFT);
    expect(p, ",");
    return imm | parse_field(p, IR_FETCH_NUMBER_SHIFT, IR_FETCH_BITS);
}

static void expect_separator(struct parser *p, unsigned items_done)
{
    if (items_done)
        expect(p, ",");
}

static void parse_operands(struct parser *p, struct ir_inst *inst, enum ir_type suffix)
{
    struct ir_block *block = &VEC_LAST(&p->function.blocks);
    unsigned done = 0;

    if (ir_has_trait(inst, IR_TRAIT_MEMORY)) {
        parse_address(p, inst);
        done = 2;
    }
    for (; done < ir_ops[inst->op].arg_count; done++) {
        expect_separator(p, done);
        inst->arg[done] = parse_operand(p, inst, suffix, done);
    }
    while (block->succ_count < ir_target_count(inst->op)) {
        expect_separator(p, done++);
        block->succ[block->succ_count++] = parse_label(p);
    }
    if (ir_has_trait(inst, IR_TRAIT_HAS_IMM)) {
        expect_separator(p, done);
        expect(p, "#");
        inst->imm = inst->op == IR_FETCH ? parse_fetch(p) : lexer_u32(&p->lexer);
    }
}

/* ---- Instructions ---- */

static uint32_t parse_export(struct parser *p)
{
    uint32_t target = EXPECT_NAME(p, ir_export_target_names, "a target, such as mrt0");
    uint32_t format = EXPECT_NAME(p, ir_export_format_names, "a format, such as abgr");

    return target | format << IR_EXPORT_FORMAT_SHIFT | (accept(p, "done") ? IR_EXPORT_DONE : 0);
}

static enum ir_op parse_op(struct parser *p)
{
    struct token name = lexer_expect_kind(&p->lexer, TOKEN_WORD, "an instruction");

    for (unsigned op = IR_PHI; op < IR_OP_COUNT; op++)
        if (ir_ops[op].name[0] == name.chars[0] && token_is(&name, ir_ops[op].name))
            return op;
    lexer_fail_at(&p->lexer, &name, "unknown operation '%.*s'", TOKEN_TEXT(&name));
}

static enum ir_type parse_suffix(struct parser *p, enum ir_op op)
{
    struct token at = p->lexer.token;

    if (accept(p, ".") != ir_has_suffix(op))
        lexer_fail_at(&p->lexer, &at, "%s %s", ir_ops[op].name,
                      ir_has_suffix(op) ? "needs a type, such as .i32" : "takes no type");
    return ir_has_suffix(op) ? EXPECT_NAME(p, ir_type_names, "a type") : IR_VOID;
}

static void parse_operation(struct parser *p, struct ir_inst *inst)
{
    inst->op = parse_op(p);
    enum ir_type suffix = parse_suffix(p, inst->op);
    char result = ir_ops[inst->op].result;

    inst->type = result == 'x' ? suffix : ir_letter_type(result, suffix);
    if (ir_has_combine(inst->op))
        inst->mode = EXPECT_NAME(p, ir_combine_names, "a way to combine, such as iadd");
    if (inst->op == IR_CALL) {
        struct token callee = parse_function_name(p);
        inst->imm = symbols_use(&p->functions, &callee);
    }
    if (inst->op == IR_EXPORT)
        inst->imm = parse_export(p);

    if (inst->op == IR_BUILTIN)
        inst->imm = EXPECT_NAME(p, ir_builtin_names, "a builtin");
    else if (inst->op == IR_STAGE_VALUE)
        inst->imm = EXPECT_NAME(p, ir_stage_value_names, "a value of the stage");
    else if (inst->op == IR_FENCE)
        inst->imm = FLAGS(p, ir_fence_names);
    else if (ir_has_trait(inst, IR_TRAIT_IMAGE))
        parse_image(p, inst);
    else if (ir_has_list(inst))
        parse_list(p, inst);
    else
        parse_operands(p, inst, suffix);
}

static bool is_terminated(const struct parser *p, const struct ir_block *block)
{
    return block->end && ir_is_terminator(ir_at(&p->function, block->end - 1)->op);
}

static void place(struct parser *p, ir_ref ref, const struct token *at)
{
    struct ir_block *block = &VEC_LAST(&p->function.blocks);
    const struct ir_inst *inst = ir_at(&p->function, ref);

    if (inst->op != IR_PHI) {
        block->end = ref + 1;
        return;
    }
    if (block->end)
        lexer_fail_at(&p->lexer, at, "phis must come first in their block");
    VEC_PUSH(p->module->arena, &block->phis, ref);
    VEC_PUSH(p->module->scratch, &p->phis,
             (struct pending_phi){ref, p->incoming.count - inst->list.count, *at});
}

static void parse_inst(struct parser *p)
{
    struct token start = p->lexer.token;
    struct ir_inst inst = {.block = p->function.blocks.count - 1};

    if (start.kind == TOKEN_VALUE) {
        lexer_next(&p->lexer);
        if (accept(p, ":")) {
            require_form(p, &p->lexer.token, IR_FORM_BANKS);
            inst.bank = EXPECT_NAME(p, ir_bank_names, "a bank");
        }
        expect(p, "=");
    }
    parse_operation(p, &inst);
    if (ir_has_trait(&inst, IR_TRAIT_MEMORY))
        inst.align_log2 =
            accept(p, "align") ? lowest_bit(parse_power_of_two(p)) : DEFAULT_ALIGN_LOG2;
    inst.flags = FLAGS(p, ir_flag_names);
    inst.divergent = accept_divergence_mark(p, "divergent");
    if (inst.op != IR_PHI)
        inst.origin = origin_parse(&p->lexer, &p->module->info->sources);
    lexer_end_line(&p->lexer);

    ir_ref ref = append(p, &inst);
    place(p, ref, &start);
    if (start.kind != TOKEN_VALUE)
        return;
    if (!ir_has_name(inst.op))
        lexer_fail_at(&p->lexer, &start, "%s gives no value", ir_ops[inst.op].name);
    symbols_define(&p->values, &start, ref);
}

/* ---- Blocks ---- */

static bool at_label(const struct parser *p)
{
    struct lexer ahead = p->lexer;
    return lexer_next(&ahead).kind == TOKEN_WORD && token_is(&ahead.token, ":");
}

static bool at_function_end(const struct parser *p)
{
    return p->lexer.token.kind == TOKEN_END || token_is(&p->lexer.token, "function");
}

static void parse_block(struct parser *p)
{
    struct ir_block block = {.first = p->function.insts.count};

    if (!at_label(p))
        lexer_expected(&p->lexer, "a block's label");
    struct token name = lexer_next(&p->lexer);
    symbols_define(&p->labels, &name, p->function.blocks.count);
    expect(p, ":");
    if (accept(p, "loop")) {
        expect(p, "to");
        block.loop_end = parse_label(p) + 1;
    }
    int hint = ACCEPT_NAME(p, ir_loop_hint_names);
    block.loop_hint = hint < 0 ? IR_LOOP_PLAIN : hint;
    block.reconverges = accept_divergence_mark(p, "reconverges");
    lexer_end_line(&p->lexer);
    VEC_PUSH(p->module->arena, &p->function.blocks, block);
    VEC_PUSH(p->module->scratch, &p->block_starts, name);

    while (!is_terminated(p, &VEC_LAST(&p->function.blocks))) {
        if (at_label(p) || at_function_end(p))
            lexer_fail_at(&p->lexer, &name, "block '%.*s' has no terminator", TOKEN_TEXT(&name));
        parse_inst(p);
    }
}

/* ---- Linking a function ---- */

static void link_block(struct parser *p, uint32_t index)
{
    struct ir_block *block = ir_block_at(&p->function, index);

    if (block->loop_end)
        block->loop_end = symbols_value(&p->labels, block->loop_end - 1) + 1;
    for (unsigned i = 0; i < block->succ_count; i++) {
        block->succ[i] = symbols_value(&p->labels, block->succ[i]);
        VEC_PUSH(p->module->arena, &ir_block_at(&p->function, block->succ[i])->preds, index);
    }
    if (block->succ_count == 2 && block->succ[0] == block->succ[1])
        lexer_fail_at(&p->lexer, &p->block_starts.items[index],
                      "this block's branch has the same target twice");
    IR_EACH_INST(&p->function, block, ref) {
        struct ir_args args = ir_args(&p->function, ir_at(&p->function, ref));
        for (uint32_t i = 0; i < args.count; i++)
            args.items[i] = symbols_value(&p->values, args.items[i]);
    }
}

/* Puts the operands in the order of the predecessors. */
static void link_phi(struct parser *p, const struct pending_phi *pending)
{
    struct ir_inst *phi = ir_at(&p->function, pending->ref);
    const u32_vec *preds = &ir_block_at(&p->function, phi->block)->preds;

    if (phi->list.count != preds->count)
        lexer_fail_at(&p->lexer, &pending->at, "the phi has %u operands for %u predecessors",
                      phi->list.count, preds->count);
    for (uint32_t i = 0; i < preds->count; i++) {
        const struct incoming *incoming = &p->incoming.items[pending->first_incoming + i];
        uint32_t from = symbols_value(&p->labels, incoming->label);
        uint32_t at = sorted_lower_bound(preds, from);
        ir_ref *operands = ir_args(&p->function, phi).items;

        if (at == preds->count || preds->items[at] != from)
            lexer_fail_at(&p->lexer, &incoming->at, "'%.*s' is not a predecessor",
                          TOKEN_TEXT(&incoming->at));
        if (operands[at])
            lexer_fail_at(&p->lexer, &incoming->at, "'%.*s' is given twice",
                          TOKEN_TEXT(&incoming->at));
        operands[at] = symbols_value(&p->values, incoming->value);
    }
}

/* Takes the open blocks from `first` up off the stack: their descendants end before `end`. */
static void close_scopes(struct ir_function *function, u32_vec *open, uint32_t first, uint32_t end)
{
    while (open->count && VEC_LAST(open) >= first)
        ir_block_at(function, VEC_POP(open))->scope_end = end;
}

/* Derives each block's loop and its place in the region tree, as the builder would. */
static void link_regions(struct parser *p)
{
    struct ir_function *function = &p->function;
    u32_vec open = {0}, headers = {0};

    for (uint32_t index = 0; index < function->blocks.count; index++) {
        struct ir_block *block = ir_block_at(function, index);

        while (headers.count && ir_block_at(function, VEC_LAST(&headers))->loop_end <= index)
            close_scopes(function, &open, VEC_POP(&headers), index);
        close_scopes(function, &open, (block->preds.count ? block->preds.items[0] : 0) + 1, index);
        block->parent = open.count ? VEC_LAST(&open) : 0;
        VEC_PUSH(p->module->scratch, &open, index);
        if (block->loop_end && (!index || block->loop_end <= index))
            lexer_fail_at(&p->lexer, &p->block_starts.items[index], "%s",
                          index ? "the loop ends before it starts"
                                : "the first block cannot head a loop");
        if (block->loop_end)
            VEC_PUSH(p->module->scratch, &headers, index);
        block->loop = headers.count ? VEC_LAST(&headers) : IR_NO_LOOP;
    }
    close_scopes(function, &open, 0, function->blocks.count);
}

/* ---- The module ---- */

static void parse_function(struct parser *p)
{
    struct ir_module *module = p->module;

    expect(p, "function");
    struct token name = parse_function_name(p);
    symbols_define(&p->functions, &name, module->functions.count);
    p->function =
        (struct ir_function){.arena = module->arena,
                             .name = p->lexer.token.kind != TOKEN_STRING
                                         ? arena_string(module->arena, name.chars, name.length)
                                         : lexer_string(&p->lexer)};
    p->function.dont_inline = accept(p, "dont_inline");
    lexer_end_line(&p->lexer);
    p->values = symbols_new(module->scratch, &p->lexer, "value");
    p->labels = symbols_new(module->scratch, &p->lexer, "block");
    p->block_starts.count = p->incoming.count = p->phis.count = 0;
    VEC_RESERVE(module->arena, &p->function.lists, 1); /* so that an empty list has an address */
    append(p, &(struct ir_inst){.op = IR_NOP});

    do
        parse_block(p);
    while (!at_function_end(p));

    for (uint32_t index = 0; index < p->function.blocks.count; index++)
        link_block(p, index);
    VEC_EACH(const struct pending_phi, phi, &p->phis)
        link_phi(p, phi);
    link_regions(p);
    VEC_PUSH(module->arena, &module->functions, p->function);
}

static void parse_slot(struct parser *p)
{
    struct ir_slot slot;

    expect(p, "#");
    lexer_unsigned(&p->lexer, p->module->slots.count, p->module->slots.count);
    expect(p, "bytes");
    slot.bytes = lexer_u32(&p->lexer);
    expect(p, "align");
    slot.align_bytes = parse_power_of_two(p);
    slot.is_global = accept(p, "global");
    slot.name = p->lexer.token.kind == TOKEN_STRING ? lexer_string(&p->lexer) : NULL;
    lexer_end_line(&p->lexer);
    VEC_PUSH(p->module->arena, &p->module->slots, slot);
}

static void parse_head(struct parser *p)
{
    struct ir_module *module = p->module;
    struct text data = {.arena = module->arena};

    expect(p, IR_TEXT_MAGIC);
    struct token version = p->lexer.token;
    if (lexer_u32(&p->lexer) != IR_TEXT_VERSION)
        lexer_fail_at(&p->lexer, &version, "this is version %.*s of the format; only %d is known",
                      TOKEN_TEXT(&version), IR_TEXT_VERSION);
    lexer_end_line(&p->lexer);
    if (accept(p, "form")) {
        module->form = FLAGS(p, ir_form_names);
        lexer_end_line(&p->lexer);
    }
    shader_info_parse(&p->lexer, module->info);
    if (module->info->spilled_sgprs || module->info->spilled_vgprs)
        lexer_fail_at(&p->lexer, &p->lexer.token, "only machine IR has spilled registers");
    while (accept(p, "slot"))
        parse_slot(p);
    shader_data_parse(&p->lexer, &data);
    module->data.items = (uint8_t *)data.chars.items;
    module->data.count = module->data.capacity = data.chars.count;
}

void ir_parse(struct ir_module *empty, const char *text, size_t length)
{
    struct parser p = {.module = empty};

    lexer_init(&p.lexer, empty->arena, text, length);
    p.functions = symbols_new(empty->scratch, &p.lexer, "function");
    parse_head(&p);
    do
        parse_function(&p);
    while (p.lexer.token.kind != TOKEN_END);

    VEC_EACH(struct ir_function, function, &empty->functions)
        VEC_EACH(struct ir_inst, inst, &function->insts)
            if (inst->op == IR_CALL)
                inst->imm = symbols_value(&p.functions, inst->imm);
}
