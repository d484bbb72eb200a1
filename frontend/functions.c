/* functions.c: translates the functions that the entry point reaches, one after another.
 *
 * Parameters and results are lists of scalars. A call only queues its callee, so nothing recurses.
 */
#include "frontend/blocks.h"
#include "frontend/handlers.h"
#include "frontend/kernel.h"
#include "frontend/link.h"
#include "frontend/stage.h"
#include "support/text.h"

/* ---- Calls and returns ---- */

static uint32_t queue_function(struct reader *r, struct function *function)
{
    if (!function->queued) {
        function->queued = true;
        function->index = r->root->queue.count;
        VEC_PUSH(r->arena, &r->root->queue, function);
    }
    return function->index;
}

/* Of the OpFunction at a word. */
static const struct type *signature_at(struct reader *r, uint32_t word)
{
    enum { SIGNATURE_OPERAND = 1 };

    struct instruction user = r->inst;
    seek(r, word);
    const struct type *signature = type_by_id(r, literal(r, SIGNATURE_OPERAND));
    CHECK(r, signature->kind == TYPE_FUNCTION, "%%%u is not a function type",
          literal(r, SIGNATURE_OPERAND));
    r->inst = user;
    return signature;
}

const struct type *spv_signature_of(const struct function *function)
{
    return signature_at(function->reader, function->word);
}

static u32_vec read_arguments(struct reader *r, const struct type *signature)
{
    u32_vec args = {0};
    expect_operands(r, 1 + signature->length);
    for (uint32_t i = 0; i < signature->length; i++) {
        const struct type *type = signature->members[i].type;
        if (type->kind == TYPE_POINTER)
            spv_pointer_operand(r, 1 + i); /* the callee may use it, so it must point somewhere */
        const ir_ref *refs = spv_operand_of(r, 1 + i, type);
        spend(r, type->scalars);
        for (uint32_t scalar = 0; scalar < type->scalars; scalar++)
            VEC_PUSH(r->arena, &args, refs[scalar]);
    }
    return args;
}

void spv_emit_call(struct reader *r, struct function *callee, const u32_vec *args,
                   const struct type *returned, ir_ref *result)
{
    struct ir_inst call = {.op = IR_CALL, .imm = queue_function(r, callee)};
    VEC_PUSH(r->arena, &r->function->callees, call.imm);
    ir_ref called = ir_emit_list(r->b, &call, args->items, args->count);

    const struct cell *cells = spv_value_cells(r, returned);
    for (uint32_t i = 0; i < returned->scalars; i++)
        result[i] = ir_emit(
            r->b,
            &(struct ir_inst){.op = IR_RESULT, .type = cells[i].type, .arg = {called}, .imm = i});
    if (r->killed_flag)
        spv_follow_callee(r);
}

void spv_call(struct reader *r)
{
    uint32_t id = literal(r, 0);
    CHECK(r, definition_of(r, id)->opcode == SpvOpFunction, "%%%u is not a function", id);
    const struct type *signature = signature_at(r, definition_of(r, id)->word);
    struct export export = spv_resolve_import(r, id);
    struct function *callee =
        export.reader ? spv_exported_function(r, export, signature) : spv_function_by_id(r, id);

    expect_result(r, spv_same_type(r->inst.type, signature->element));
    u32_vec args = read_arguments(r, signature);
    spv_emit_call(r, callee, &args, r->inst.type, new_result(r));
}

void spv_return(struct reader *r)
{
    if (r->inst.opcode == SpvOpReturn) {
        CHECK(r, r->return_type->kind == TYPE_VOID, "the function must return a value");
        ir_jump(r->b, (struct ir_target){r->exit, 0});
        return;
    }
    const ir_ref *values = spv_operand_of(r, 0, r->return_type);
    spend(r, r->return_type->scalars);
    ir_return(r->b, values, r->return_type->scalars);
}

void spv_unreachable(struct reader *r)
{
    /* Even so, no wave may pass by the exports. */
    if (is_graphics(r) && r->function == r->entry)
        ir_jump(r->b, (struct ir_target){r->exit, 0});
    else
        ir_unreachable(r->b);
}

/* ---- Blocks ---- */

static void translate_instruction(struct reader *r, uint32_t word)
{
    seek(r, word);
    if (UNLIKELY(r->origins))
        r->b->origin = r->origins[word];
    const struct opcode *row = r->inst.row;
    if (row->role < ROLE_PURE) {
        if (row->role == ROLE_UNKNOWN)
            UNSUPPORTED(r, "unsupported instruction");
        CHECK(r, row->role != ROLE_HEADER && row->role != ROLE_TYPE, "inside a function");
    } else if (row->result == NO_RESULT) {
        row->handle(r);
    } else {
        resolve_result(r);
        const struct decorations *decorations = r->inst.result->decorations;
        r->b->exact = r->always_exact ? !has_decoration(decorations, DECOR_FAST)
                                      : has_decoration(decorations, DECOR_EXACT);
        row->handle(r);
        publish_result(r);
    }
}

static enum ir_loop_hint read_loop_hint(struct reader *r, const struct block *header)
{
    enum { CONTROL_OPERAND = 2 };

    if (!header->merge_word || opcode_at(r, header->merge_word) != SpvOpLoopMerge)
        return IR_LOOP_PLAIN;
    seek(r, header->merge_word);
    uint32_t control = literal(r, CONTROL_OPERAND);
    if (control & SpvLoopControlDontUnrollMask)
        return IR_LOOP_DONT_UNROLL;
    return control & SpvLoopControlUnrollMask ? IR_LOOP_UNROLL : IR_LOOP_PLAIN;
}

/* Returns false if no edge that can be taken leads to it. `loops` are the headers around it. */
static bool begin_block(struct reader *r, struct block *block, block_vec *loops)
{
    if (!ir_label_at(r->b, block->label)->edges.count)
        return false;
    r->block = block;
    if (!r->has_undeclared_loops) {
        spv_find_dominator(r);
    } else if (block->is_returned_to) {
        ir_begin_open_block(r->b, block->label, read_loop_hint(r, block));
        return true;
    }
    seek(r, block->word);
    CHECK(r, !loops->count || block->dominator->position >= VEC_LAST(loops)->position,
          "a branch enters a loop here, and not at its header");
    if (!block->loop_blocks)
        return ir_begin_block(r->b, block->label);

    CHECK_LIMIT(r, loops->count < IR_MAX_LOOP_DEPTH, "loops nest over %d deep", IR_MAX_LOOP_DEPTH);
    VEC_PUSH(r->arena, loops, block);
    block->loop_is_open = true;
    return ir_begin_loop(r->b, block->label, read_loop_hint(r, block));
}

static void end_loops_after(struct reader *r, const struct block *block, block_vec *loops)
{
    while (loops->count &&
           VEC_LAST(loops)->position + VEC_LAST(loops)->loop_blocks == block->position + 1) {
        struct block *header = VEC_POP(loops);
        header->loop_is_open = false;
        ir_end_loop(r->b);
        spv_close_phis(r, header);
    }
}

static void translate_block(struct reader *r, const struct block *block)
{
    spv_begin_phis(r, block);
    for (uint32_t word = word_after(r, block->word); word < block->terminator_word;
         word = word_after(r, word))
        translate_instruction(r, word);
    if (UNLIKELY(r->lingering_flag))
        spv_stop_lingering(r);
    spv_supply_phis(r);
    translate_instruction(r, block->terminator_word);
}

static void translate_blocks(struct reader *r)
{
    block_vec order = spv_order_blocks(r), loops = {0};

    for (uint32_t i = 0; i < order.count; i++) {
        struct block *block = order.items[i];
        block->label = ir_new_label(r->b);
        spv_link_phis(r, block);
    }
    /* A block's turn may come before the only edge to it that can be taken. So all edges stay. */
    r->b->keeps_branches = r->has_undeclared_loops;
    if (r->has_undeclared_loops)
        spv_find_all_dominators(r, &order);
    r->exit = ir_new_label(r->b);
    ir_jump(r->b, (struct ir_target){order.items[0]->label, r->function->first_block});
    for (uint32_t i = 0; i < order.count; i++) {
        struct block *block = order.items[i];
        if (begin_block(r, block, &loops))
            translate_block(r, block);
        end_loops_after(r, block, &loops);
    }
    for (uint32_t i = 0; r->has_undeclared_loops && i < order.count; i++)
        if (order.items[i]->is_returned_to)
            spv_close_phis(r, order.items[i]);
    r->block = NULL;
    if (!ir_begin_block(r->b, r->exit))
        return;
    if (is_graphics(r) && r->function == r->entry)
        spv_end_stage(r);
    ir_return(r->b, NULL, 0);
}

/* ---- Functions ---- */

/* Returns the number of the next IR parameter. */
static uint32_t define_parameter(struct reader *r, uint32_t number)
{
    const struct cell *cells = spv_value_cells(r, r->inst.type);
    ir_ref *result = new_result(r);

    for (uint32_t i = 0; i < r->inst.type->scalars; i++)
        result[i] = ir_leaf(r->b, IR_PARAM, cells[i].type, number++);
    return number;
}

static void translate_parameters(struct reader *r, const struct type *signature)
{
    uint32_t end = r->blocks.items[r->function->first_block].word;
    uint32_t count = 0, scalars = 0;

    for (uint32_t word = r->function->word; word < end; word = word_after(r, word)) {
        seek(r, word);
        if (r->inst.opcode != SpvOpFunctionParameter)
            continue;
        resolve_result(r);
        CHECK(r, count < signature->length, "the function's type has no such parameter");
        expect_result(r, spv_same_type(r->inst.type, signature->members[count++].type));
        if (r->is_kernel && r->function == r->entry) {
            spv_kernel_argument(r);
        } else {
            scalars = define_parameter(r, scalars);
            spv_copy_parameter(r);
        }
        publish_result(r);
    }
    seek(r, r->function->word);
    CHECK(r, count == signature->length, "has %u parameters, but its type has %u", count,
          signature->length);
}

static const char *function_name(const struct reader *r)
{
    if (r->function == r->entry)
        return r->module->info->entry_point;
    struct text name = {.arena = r->module->arena};
    if (r == r->root)
        text_printf(&name, "function%u", r->words[r->function->word + TYPED_RESULT]);
    else
        text_printf(&name, "imported%u", r->function->index);
    return text_string(&name);
}

static bool forbids_inlining(struct reader *r, const struct function *function)
{
    enum { CONTROL_OPERAND = 0 };

    seek(r, function->word);
    return literal(r, CONTROL_OPERAND) & SpvFunctionControlDontInlineMask;
}

static void translate_function(struct reader *r, struct function *function)
{
    enum { WORDS_PER_IR_INST = 3 };
    const struct type *signature = spv_signature_of(function);
    struct ir_builder builder;

    r->function = function;
    r->return_type = signature->element;
    r->b = &builder;
    r->serial++;
    ir_builder_init(&builder, r->module, function_name(r),
                    (function->end_word - function->word) / WORDS_PER_IR_INST);
    builder.function.dont_inline =
        r == r->root && function != r->entry && forbids_inlining(r, function);
    r->zero = ir_i32(&builder, 0);
    if (r->is_kernel)
        spv_survey_kernel_function(r);
    translate_parameters(r, signature);
    if (function == r->entry && r->is_kernel) {
        CHECK(r, r->return_type->kind == TYPE_VOID, "a kernel returns nothing");
    } else if (function == r->entry) {
        CHECK(r, !signature->length && r->return_type->kind == TYPE_VOID,
              "an entry point takes nothing and returns nothing");
        if (is_graphics(r))
            spv_begin_stage(r);
        spv_initialize_globals(r);
    }
    translate_blocks(r);

    struct ir_function translated = ir_builder_finish(&builder);
    VEC_PUSH(r->module->arena, &r->module->functions, translated);
    r->b = NULL;
}

struct call_node {
    uint32_t callers; /* that have not been visited */
    uint32_t depth;
    uint64_t copies; /* that inlining will make */
};

/* Visits each function after its callers, which is impossible for one in a cycle. */
static void check_call_graph(struct reader *r)
{
    struct call_node *nodes = ARENA_ZEROED(r->arena, struct call_node, r->queue.count);
    u32_vec ready = {0};
    uint64_t insts = 0;

    for (uint32_t i = 0; i < r->queue.count; i++)
        VEC_EACH(const uint32_t, callee, &r->queue.items[i]->callees)
            nodes[*callee].callers++;
    nodes[0].copies = 1;
    if (!nodes[0].callers)
        VEC_PUSH(r->arena, &ready, 0);

    while (ready.count) {
        uint32_t index = VEC_POP(&ready);
        struct call_node *node = &nodes[index];
        if (ir_may_stay_a_function(r->module, &r->module->functions.items[index]))
            node->copies = 1; /* or else few enough for inline to find out */
        struct reader *owner = r->queue.items[index]->reader;
        seek(owner, r->queue.items[index]->word);
        insts += node->copies * r->module->functions.items[index].insts.count;
        CHECK_LIMIT(owner, node->depth < IR_MAX_CALL_DEPTH, "calls nest over %d deep",
                    IR_MAX_CALL_DEPTH - 1);
        CHECK_LIMIT(owner, insts <= IR_MAX_INSTS, "inlining would make over %d instructions",
                    IR_MAX_INSTS);
        VEC_EACH(const uint32_t, callee, &r->queue.items[index]->callees) {
            nodes[*callee].depth = max_u32(nodes[*callee].depth, node->depth + 1);
            nodes[*callee].copies += node->copies;
            if (!--nodes[*callee].callers)
                VEC_PUSH(r->arena, &ready, *callee);
        }
    }
    for (uint32_t i = 0; i < r->queue.count; i++) {
        struct reader *owner = r->queue.items[i]->reader;
        seek(owner, r->queue.items[i]->word);
        CHECK(owner, !nodes[i].callers,
              "reached by recursive calls, which neither Vulkan nor OpenCL allows");
    }
}

void spv_translate_functions(struct reader *r)
{
    queue_function(r, r->entry);
    for (uint32_t i = 0; i < r->queue.count; i++)
        translate_function(r->queue.items[i]->reader, r->queue.items[i]);
    if (r->entry->callees.count)
        check_call_graph(r);
}
