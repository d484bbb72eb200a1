/* verify.c: the rules of machine IR that concern blocks, edges and values.
 *
 * Each step relies only on those before it, so no program, however broken, can lead one astray.
 * That each use finds its value in its register is for regalloc_check.
 */
#include "machine/verify.h"
#include "machine/text.h"
#include "support/graph.h"

#include <stdarg.h>
#include <stdio.h>

void mir_fail(const struct mir_place *at, const char *format, ...)
{
    struct text inst = {.arena = at->program->scratch};
    struct text function = {.arena = at->program->scratch};
    char rule[DIAG_MESSAGE_BYTES / 4];
    va_list args;

    va_start(args, format);
    vsnprintf(rule, sizeof rule, format, args);
    va_end(args);
    if (at->inst) {
        text_puts(&inst, "\n    ");
        mir_print_inst(&inst, at->program, at->inst);
    }
    if (at->program->entry)
        text_printf(&function, "function %u, ", mir_function_index(at->program));
    diag_fail(at->program->diag, GCNC_ERROR_INTERNAL, "invalid machine IR in %sb%u: %s%s",
              text_string(&function), at->block, rule, text_string(&inst));
}

void mir_assumption_failed(const struct mir_program *program, const char *rule)
{
    bool is_from_text = (program->entry ? program->entry : program)->is_from_text;

    diag_fail(program->diag, is_from_text ? GCNC_ERROR_INVALID_INPUT : GCNC_ERROR_INTERNAL,
              "invalid machine IR: %s", rule);
}

static bool contains(const u32_vec *sorted, uint32_t value)
{
    uint32_t index = sorted_lower_bound(sorted, value);
    return index < sorted->count && sorted->items[index] == value;
}

/* ---- Edges ---- */

static void verify_edge_lists(const struct mir_place *at, enum mir_bank bank)
{
    const struct mir_program *program = at->program;
    const struct mir_edges *edges = mir_edges_of(mir_block_at(program, at->block), bank);
    const char *kind = bank == MIR_VGPR ? "lane" : "wave";

    MIR_REQUIRE(
        at, edges->succ_count < 2 || (edges->succ_count == 2 && edges->succ[0] != edges->succ[1]),
        "there are at most two %s successors, and they differ", kind);
    for (uint32_t i = 0; i < edges->succ_count; i++)
        MIR_REQUIRE(at,
                    edges->succ[i] < program->blocks.count &&
                        contains(&mir_edges_of(mir_block_at(program, edges->succ[i]), bank)->preds,
                                 at->block),
                    "the %s edge to b%u is not known there", kind, edges->succ[i]);

    for (uint32_t i = 0; i < edges->preds.count; i++) {
        uint32_t pred = edges->preds.items[i];
        MIR_REQUIRE(at, pred < program->blocks.count && (!i || edges->preds.items[i - 1] < pred),
                    "the %s predecessors are not ascending blocks", kind);
        const struct mir_edges *from = mir_edges_of(mir_block_at(program, pred), bank);
        MIR_REQUIRE(at,
                    (from->succ_count > 0 && from->succ[0] == at->block) ||
                        (from->succ_count > 1 && from->succ[1] == at->block),
                    "the %s edge from b%u is not known there", kind, pred);
    }
}

static void verify_lane_edges(const struct mir_place *at)
{
    const struct mir_program *program = at->program;
    const struct mir_edges *edges = &mir_block_at(program, at->block)->lane;
    const u32_vec *preds = &edges->preds;

    MIR_REQUIRE(at, program->form < MIR_FORM_HARDWARE || !edges->succ_count,
                "the hardware form has no lane edges");
    MIR_REQUIRE(at, at->block || !preds->count, "the first block has a lane predecessor");
    for (uint32_t i = 0; edges->succ_count > 1 && i < edges->succ_count; i++)
        MIR_REQUIRE(at, mir_block_at(program, edges->succ[i])->lane.preds.count == 1,
                    "the lane edge to b%u is critical", edges->succ[i]);

    /* regalloc adds blocks at the end, wherever they lead. */
    uint32_t forward = sorted_lower_bound(preds, at->block);
    if (program->form < MIR_FORM_ALLOCATED && forward < preds->count)
        MIR_REQUIRE(at, forward && forward + 1 == preds->count,
                    "a loop is entered from above, and has one back edge");
}

static void verify_wave_edges(const struct mir_place *at)
{
    const struct mir_program *program = at->program;
    const struct mir_block *block = mir_block_at(program, at->block);
    const struct mir_inst *last = block->insts.count ? &VEC_LAST(&block->insts) : NULL;
    uint32_t succ[2];
    uint32_t count = 0;

    if (program->form >= MIR_FORM_EXEC) {
        if (last && mir_is_branch(last))
            succ[count++] = (uint32_t)last->mods.offset;
        bool stops = last && (last->op == S_BRANCH || last->op == P_LONG_JUMP || mir_is_exit(last));
        if (!stops && !(count && succ[0] == at->block + 1))
            succ[count++] = at->block + 1;
        MIR_REQUIRE(at, stops || at->block + 1 < program->blocks.count,
                    "the wave runs off the end of the program");
    }
    MIR_REQUIRE(at,
                block->wave.succ_count == count &&
                    memcmp(block->wave.succ, succ, count * sizeof *succ) == 0,
                "the wave edges are not those of the code");
    MIR_REQUIRE(at, at->block || !block->wave.preds.count || program->form == MIR_FORM_HARDWARE,
                "the first block has a wave predecessor");
}

/* ---- The order of instructions ---- */

/* The lane successors that a terminator of the selected form has, or -1 for anything else. */
static int successors_of(const struct mir_inst *inst)
{
    switch (inst->op) {
    case P_RETURN: return 0;
    case P_JUMP: return 1;
    case P_BRANCH_SCC:
    case P_BRANCH_VCC:
    case P_BRANCH_LANES: return 2;
    default: return -1;
    }
}

static void verify_phi_edges(const struct mir_place *at, const struct mir_block *block)
{
    const u32_vec *lanes = &block->lane.preds;
    const u32_vec *waves = &block->wave.preds;

    MIR_REQUIRE(at, lanes->count && at->inst->use_count == lanes->count,
                "a phi has a use for each lane predecessor");
    if (at->program->form >= MIR_FORM_EXEC &&
        mir_class_of(at->program, mir_defs(at->inst)->value).bank == MIR_SGPR)
        MIR_REQUIRE(at,
                    lanes->count == waves->count &&
                        memcmp(lanes->items, waves->items, lanes->count * sizeof *lanes->items) ==
                            0,
                    "a phi of SGPRs needs the same lane and wave predecessors");
}

static void verify_position(const struct mir_place *at, const struct mir_block *block)
{
    const struct mir_inst *inst = at->inst;
    const struct mir_inst *previous = inst == block->insts.items ? NULL : inst - 1;
    enum mir_form form = at->program->form;
    bool leaves = mir_is_branch(inst) || inst->op == S_ENDPGM;

    if (inst->op == P_START)
        MIR_REQUIRE(at, !at->block && !previous, "p_start is the first instruction of all");
    if (inst->op == P_PHI) {
        MIR_REQUIRE(at, !previous || previous->op == P_PHI, "phis come first in their block");
        verify_phi_edges(at, block);
    }
    if (leaves || successors_of(inst) >= 0)
        MIR_REQUIRE(at, inst == &VEC_LAST(&block->insts), "a terminator comes last in its block");
    if (form == MIR_FORM_SELECTED)
        MIR_REQUIRE(at, !leaves && !(inst->flags & MIR_TAIL),
                    "branches and tails come from lower-exec");
    if (form < MIR_FORM_HARDWARE && previous && (previous->flags & MIR_TAIL))
        MIR_REQUIRE(at, leaves || (inst->flags & MIR_TAIL), "a tail runs to the end of its block");
}

static void verify_insts(struct mir_place *at)
{
    const struct mir_block *block = mir_block_at(at->program, at->block);
    bool has_scc = false;

    VEC_EACH(const struct mir_inst, inst, &block->insts) {
        at->inst = inst;
        mir_verify_inst(at);
        verify_position(at, block);
        MIR_REQUIRE(at, has_scc || !(mir_implicit(inst) & ISA_USES_SCC),
                    "scc is read before its block sets it");
        has_scc |= (mir_implicit(inst) & ISA_DEFS_SCC) != 0;
    }
    if (at->program->form == MIR_FORM_SELECTED)
        MIR_REQUIRE(at, at->inst && successors_of(at->inst) == (int)block->lane.succ_count,
                    "a block ends in a terminator that suits its successors");
    at->inst = NULL;
}

/* ---- Values ---- */

struct definition {
    const struct mir_inst *inst; /* the first, or NULL */
    uint32_t block;
};

/* A graph with its dominators. */
struct flow {
    struct graph graph;
    struct dominators tree;
};

/* Whether a definition only moves its value, or adds to an accumulator. */
static bool continues_value(const struct mir_program *program, const struct mir_inst *inst,
                            uint32_t index)
{
    mir_value value = mir_defs(inst)[index].value;
    const struct mir_operand *uses = mir_uses(inst);

    if (inst->op == P_COPY)
        return program->form == MIR_FORM_ALLOCATED && uses[index].kind == MIR_VALUE &&
               uses[index].value == value;
    for (uint32_t i = 0; !index && mir_class_of(program, value).accumulates && i < inst->use_count;
         i++)
        if (uses[i].tied && uses[i].kind == MIR_VALUE && uses[i].value == value)
            return true;
    return false;
}

static void note_definitions(const struct mir_place *at, struct definition *definitions)
{
    for (uint32_t i = 0; i < at->inst->def_count; i++) {
        const struct mir_operand *def = &mir_defs(at->inst)[i];
        if (def->kind != MIR_VALUE || continues_value(at->program, at->inst, i))
            continue;
        MIR_REQUIRE(at, !definitions[def->value].inst, "%%%u is defined twice", def->value);
        definitions[def->value] = (struct definition){at->inst, at->block};
    }
}

static struct flow flow_of(const struct mir_program *program, enum mir_bank bank)
{
    VEC(struct graph_edge) edges = {0};
    struct flow flow;

    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const struct mir_edges *from = mir_edges_of(mir_block_at(program, index), bank);
        for (uint32_t i = 0; i < from->succ_count; i++)
            VEC_PUSH(program->scratch, &edges, (struct graph_edge){index, from->succ[i]});
    }
    flow.graph =
        graph_from_edges(program->scratch, program->blocks.count, edges.items, edges.count);
    flow.tree = graph_dominators(program->scratch, &flow.graph);
    return flow;
}

static bool is_reached(const struct flow *flow, uint32_t block)
{
    return flow->graph.rank[block] != GRAPH_NO_NODE;
}

static void verify_use(const struct mir_place *at, uint32_t index,
                       const struct definition *definitions, const struct flow flows[])
{
    const struct mir_program *program = at->program;
    mir_value value = mir_uses(at->inst)[index].value;
    struct definition definition = definitions[value];
    enum mir_bank bank = mir_class_of(program, value).bank;
    const struct flow *flow = &flows[bank];
    bool in_phi = at->inst->op == P_PHI;
    uint32_t block = in_phi ? mir_block_at(program, at->block)->lane.preds.items[index] : at->block;
    bool dominates;

    MIR_REQUIRE(at, definition.inst, "%%%u is never defined", value);
    if (definition.block == block)
        dominates = in_phi || definition.inst < at->inst;
    else if (is_reached(flow, block))
        dominates = is_reached(flow, definition.block) &&
                    graph_dominates(&flow->tree, definition.block, block);
    else /* dead code, unless only lanes never come here */
        dominates = !is_reached(&flows[MIR_SGPR], block);
    MIR_REQUIRE(at, dominates, "the definition of %%%u does not dominate this use along %s edges",
                value, bank == MIR_SGPR && program->form >= MIR_FORM_EXEC ? "wave" : "lane");
}

static void verify_dominance(const struct mir_program *program,
                             const struct definition *definitions)
{
    struct flow flows[MIR_BANK_COUNT];

    flows[MIR_VGPR] = flow_of(program, MIR_VGPR);
    flows[MIR_SGPR] = program->form >= MIR_FORM_EXEC ? flow_of(program, MIR_SGPR) : flows[MIR_VGPR];
    for (struct mir_place at = {program, 0, NULL}; at.block < program->blocks.count; at.block++) {
        VEC_EACH(const struct mir_inst, inst, &mir_block_at(program, at.block)->insts) {
            at.inst = inst;
            for (uint32_t i = 0; i < inst->use_count; i++)
                if (mir_uses(inst)[i].kind == MIR_VALUE)
                    verify_use(&at, i, definitions, flows);
        }
    }
}

static void verify_values(const struct mir_program *program)
{
    struct definition *definitions =
        ARENA_ZEROED(program->scratch, struct definition, program->values.count);

    for (struct mir_place at = {program, 0, NULL}; at.block < program->blocks.count; at.block++) {
        VEC_EACH(const struct mir_inst, inst, &mir_block_at(program, at.block)->insts) {
            at.inst = inst;
            note_definitions(&at, definitions);
        }
    }
    if (program->form < MIR_FORM_ALLOCATED)
        verify_dominance(program, definitions);
}

static void verify_function(const struct mir_program *program)
{
    struct arena_mark mark = arena_mark(program->scratch);
    struct mir_place at = {program, 0, NULL};

    MIR_REQUIRE(&at, program->blocks.count, "there are no blocks");
    for (at.block = 0; at.block < program->blocks.count; at.block++) {
        verify_edge_lists(&at, MIR_VGPR);
        verify_edge_lists(&at, MIR_SGPR);
    }
    for (at.block = 0; at.block < program->blocks.count; at.block++) {
        verify_lane_edges(&at);
        verify_insts(&at);
        verify_wave_edges(&at);
    }
    if (program->form < MIR_FORM_HARDWARE)
        verify_values(program);
    mir_verify_calls(program);
    arena_release(program->scratch, mark);
}

/* Callees first, since a call is checked against its callee. */
void mir_verify(const struct mir_program *program)
{
    for (uint32_t index = mir_function_count(program); index--;)
        verify_function(mir_function_at(program, index));
}
