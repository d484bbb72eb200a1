#include "machine/mir.h"

struct mir_program *mir_add_callee(struct mir_program *entry)
{
    struct mir_program callee = {
        entry->arena,
        entry->scratch,
        entry->diag,
        entry->target,
        arena_copy(entry->arena, entry->info, sizeof *entry->info),
        entry->optimize,
        {entry->register_cap[MIR_SGPR], entry->register_cap[MIR_VGPR]},
        entry->form,
        .data = entry->data,
        .entry = entry,
    };

    callee.info->spilled_sgprs = callee.info->spilled_vgprs = 0;
    VEC_PUSH(entry->arena, &entry->callees, callee);
    return &VEC_LAST(&entry->callees);
}

const struct mir_inst *mir_return_of(const struct mir_program *callee)
{
    for (uint32_t index = callee->blocks.count; index--;) {
        const mir_inst_vec *insts = &mir_block_at(callee, index)->insts;
        if (insts->count && VEC_LAST(insts).op == P_RETURN)
            return &VEC_LAST(insts);
    }
    return NULL;
}

uint32_t mir_result_dwords(const struct mir_program *program)
{
    const struct mir_inst *exit = program->entry ? mir_return_of(program) : NULL;
    uint32_t dwords = 0;

    for (uint32_t i = 1; exit && i < exit->use_count; i++)
        dwords += mir_uses(exit)[i].dwords;
    return dwords;
}

mir_value mir_new_value(struct mir_program *program, struct mir_class class_)
{
    if (!program->values.count)
        VEC_PUSH(program->arena, &program->values, (struct mir_class){0});
    VEC_PUSH(program->arena, &program->values, class_);
    return program->values.count - 1;
}

struct mir_operand mir_constant(uint64_t bits, unsigned dwords)
{
    struct isa_operand_info read_as = {ISA_KIND_ANY, ISA_TYPE_BITS, (uint8_t)dwords};
    return (struct mir_operand){.kind = MIR_CONSTANT,
                                .value = (uint32_t)bits,
                                .reg = isa_inline_constant(bits & low_mask(32 * dwords), read_as),
                                .dwords = (uint8_t)dwords};
}

struct mir_inst mir_new_inst(struct mir_program *program, unsigned op, uint32_t def_count,
                             uint32_t use_count)
{
    struct mir_inst inst = {.op = (uint16_t)op, .def_count = def_count, .use_count = use_count};

    inst.operands = ARENA_NEW(program->arena, struct mir_operand, def_count + use_count);
    for (uint32_t i = 0; i < def_count + use_count; i++)
        inst.operands[i] = mir_none();
    return inst;
}

struct mir_inst mir_inst_of(struct mir_program *program, unsigned op, uint32_t def_count,
                            const struct mir_operand *operands, uint32_t operand_count)
{
    struct mir_inst inst = {
        .op = (uint16_t)op, .def_count = def_count, .use_count = operand_count - def_count};

    inst.operands = ARENA_NEW(program->arena, struct mir_operand, operand_count);
    for (uint32_t i = 0; i < operand_count; i++)
        inst.operands[i] = operands[i];
    return inst;
}

unsigned mir_implicit(const struct mir_inst *inst)
{
    switch (inst->op) {
    case P_DATA_ADDRESS:
    case P_LONG_JUMP: return ISA_DEFS_SCC;
    case P_CALL:
    case P_LONG_CALL: return ISA_USES_EXEC | ISA_DEFS_SCC;
    case P_BRANCH_SCC: return ISA_USES_SCC;
    default: return mir_is_pseudo(inst) ? ISA_USES_EXEC : isa_ops[inst->op].implicit;
    }
}

static uint16_t operand_code(const struct mir_operand *operands, uint32_t count, uint32_t index)
{
    return index < count ? operands[index].reg : ISA_REG_NONE;
}

/* Built in one expression: filling it in piece by piece, to copy it whole, stalls the processor. */
struct isa_inst mir_to_isa(const struct mir_inst *inst)
{
    const struct mir_operand *defs = mir_defs(inst);
    const struct mir_operand *uses = mir_uses(inst);
    uint32_t dsts = min_u32(inst->def_count, isa_ops[inst->op].dst_count);
    uint32_t srcs = min_u32(inst->use_count, isa_ops[inst->op].src_count);
    uint32_t literal = 0;

    for (uint32_t i = 0; i < srcs; i++)
        literal = uses[i].reg == ISA_REG_LITERAL ? uses[i].value : literal;
    struct isa_inst isa = {
        .op = inst->op,
        .encoding = inst->encoding,
        .dst = {operand_code(defs, dsts, 0), operand_code(defs, dsts, 1)},
        .src = {operand_code(uses, srcs, 0), operand_code(uses, srcs, 1),
                operand_code(uses, srcs, 2), operand_code(uses, srcs, 3)},
        .literal = literal,
        .mods = inst->mods,
    };
    if (UNLIKELY(inst->encoding == ISA_AS_NSA))
        for (uint32_t i = srcs; i < inst->use_count && i - srcs < COUNT_OF(isa.addresses); i++)
            isa.addresses[i - srcs] = (uint8_t)uses[i].reg;
    return isa;
}

enum isa_op mir_opposite_branch(const struct mir_program *program, enum isa_op op)
{
    static const enum isa_op pairs[][2] = {
        {S_CBRANCH_SCC0, S_CBRANCH_SCC1},
        {S_CBRANCH_VCCZ, S_CBRANCH_VCCNZ},
        {S_CBRANCH_EXECZ, S_CBRANCH_EXECNZ},
    };

    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] == op || pairs[i][1] == op)
            return pairs[i][pairs[i][0] == op];
    diag_fail(program->diag, GCNC_ERROR_INTERNAL, "internal error: %s has no opposite",
              isa_ops[op].name);
}

static void add_wave_edge(struct mir_program *program, uint32_t from, uint32_t to)
{
    struct mir_edges *edges = &mir_block_at(program, from)->wave;

    if (to >= program->blocks.count || (edges->succ_count && edges->succ[0] == to))
        return;
    edges->succ[edges->succ_count++] = to;
    VEC_PUSH(program->arena, &mir_block_at(program, to)->wave.preds, from);
}

void mir_link_wave_edges(struct mir_program *program)
{
    VEC_EACH(struct mir_block, block, &program->blocks)
        block->wave.preds.count = block->wave.succ_count = 0;

    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const mir_inst_vec *insts = &mir_block_at(program, index)->insts;
        const struct mir_inst *last = insts->count ? &VEC_LAST(insts) : NULL;

        if (last && mir_is_branch(last))
            add_wave_edge(program, index, (uint32_t)last->mods.offset);
        if (!last || (last->op != S_BRANCH && last->op != P_LONG_JUMP && !mir_is_exit(last)))
            add_wave_edge(program, index, index + 1);
    }
}

void mir_link_lane_edges(struct mir_program *program)
{
    VEC_EACH(struct mir_block, block, &program->blocks)
        block->lane.preds.count = 0;

    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const struct mir_edges *edges = &mir_block_at(program, index)->lane;
        for (uint32_t i = 0; i < edges->succ_count; i++)
            VEC_PUSH(program->arena, &mir_block_at(program, edges->succ[i])->lane.preds, index);
    }
}
