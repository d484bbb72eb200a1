/* calls.c: both ends of the calling convention (docs/calls.md).
 *
 * Callees are selected first, and are passed only what they read: of their parameters, and of the
 * registers that the wave started with. A call names values, in the order of its callee's p_start;
 * frame-lowering brings them to their registers.
 */
#include "isel/selector.h"

static struct signature *own_signature(const struct selector *s)
{
    return &s->signatures[mir_function_index(s->program)];
}

static void check_fit(const struct selector *s, struct ir_inst *inst)
{
    struct ir_args args = ir_args(s->function, inst);
    uint32_t dwords = 0;

    for (uint32_t i = 0; i < args.count; i++) {
        enum ir_type type = inst_at(s, args.items[i])->type;
        dwords += dwords_of(s, type);
        if (type == IR_I1 || dwords > IR_MAX_PASSED_DWORDS)
            cannot_select(s, inst);
    }
}

void cover_call(struct selector *s, struct ir_inst *inst)
{
    struct signature *own = own_signature(s);
    struct ir_args args = ir_args(s->function, inst);

    if (inst->op == IR_CALL || inst->op == IR_RETURN)
        check_fit(s, inst);
    else if (inst->imm >= min_u32(MAX_INPUT_REGISTERS, IR_MAX_PASSED_DWORDS) || inst->type == IR_I1)
        cannot_select(s, inst);

    if (inst->op == IR_CALL) {
        const struct signature *callee = &s->signatures[inst->imm];
        for (uint32_t rest = callee->parameters; rest; rest &= rest - 1)
            need(s, args.items[lowest_bit(rest)], NEED_VALUE);
        for (enum mir_bank bank = 0; bank < MIR_BANK_COUNT; bank++)
            own->inputs[bank] |= callee->inputs[bank];
        s->program->has_calls = true;
    } else if (inst->op == IR_RETURN) {
        for (uint32_t i = 0; i < args.count; i++)
            need(s, args.items[i], NEED_VALUE);
    } else if (inst->op == IR_PARAM) {
        own->parameters |= 1U << inst->imm;
        own->parameter_dwords[inst->imm] = (uint8_t)dwords_of(s, inst->type);
    } else if (inst->op != IR_RESULT) {
        own->inputs[bank_of(inst)] |= 1U << inst->imm;
    }
}

/* ---- The start ---- */

enum { MAX_PASSED_VALUES = 1 + IR_MAX_PASSED_DWORDS + MIR_BANK_COUNT * MAX_INPUT_REGISTERS };

struct start {
    struct mir_operand defs[MAX_PASSED_VALUES];
    uint32_t count;
    unsigned next[MIR_BANK_COUNT];
};

static mir_value add_value(struct selector *s, struct start *start, enum mir_bank bank,
                           unsigned dwords)
{
    struct mir_operand *def = &start->defs[start->count++];

    *def = mir_fixed(new_temporary(s, bank, dwords),
                     start->next[bank] + (bank == MIR_VGPR ? ISA_REG_VGPR0 : 0));
    start->next[bank] += dwords;
    return def->value;
}

/* The entry point finds it where the hardware put it. */
static void add_input(struct selector *s, struct start *start, enum mir_bank bank, uint32_t index)
{
    if (!s->program->entry)
        start->next[bank] = index;
    if (!s->inputs[bank][index])
        s->inputs[bank][index] = add_value(s, start, bank, 1);
}

void emit_start(struct selector *s)
{
    const struct signature *own = own_signature(s);
    struct start start;

    start.count = start.next[MIR_SGPR] = start.next[MIR_VGPR] = 0;
    if (s->program->entry)
        s->return_address = add_value(s, &start, MIR_SGPR, 2);
    for (uint32_t rest = own->parameters; rest; rest &= rest - 1)
        s->parameters[lowest_bit(rest)] =
            add_value(s, &start, MIR_VGPR, own->parameter_dwords[lowest_bit(rest)]);
    for (enum mir_bank bank = 0; bank < MIR_BANK_COUNT; bank++)
        for (uint32_t rest = own->inputs[bank]; rest; rest &= rest - 1)
            add_input(s, &start, bank, lowest_bit(rest));
    if (graphics_has_helpers(&s->module->info->graphics))
        start.defs[start.count++] = define_live_lanes(s);
    emit_inst(s, mir_inst_of(s->program, P_START, start.count, start.defs, start.count));
}

/* ---- Calls and returns ---- */

void emit_call(struct selector *s, struct ir_inst *inst)
{
    const struct signature *callee = &s->signatures[inst->imm];
    struct mir_operand operands[IR_MAX_PASSED_DWORDS + MAX_PASSED_VALUES];
    uint32_t count = 0;

    for (; count < callee->result_count; count++)
        operands[count] = new_temporary(s, MIR_VGPR, callee->result_dwords[count]);
    s->nodes[ref_of(s, inst)].value = count ? operands[0].value : 0;
    for (uint32_t rest = callee->parameters; rest; rest &= rest - 1)
        operands[count++] = operand_of(s, ir_args(s->function, inst).items[lowest_bit(rest)]);
    for (enum mir_bank bank = 0; bank < MIR_BANK_COUNT; bank++)
        for (uint32_t rest = callee->inputs[bank]; rest; rest &= rest - 1)
            operands[count++] = mir_operand_of(s->program, s->inputs[bank][lowest_bit(rest)]);
    emit_with(s, P_CALL, callee->result_count, operands, count)->mods.offset = (int32_t)inst->imm;
}

/* A callee that never returns has no results. */
void emit_result(struct selector *s, const struct ir_inst *inst)
{
    mir_value first = s->nodes[inst->arg[0]].value;

    define_as(s, ref_of(s, inst),
              first ? mir_operand_of(s->program, first + inst->imm)
                    : mir_undef(dwords_of(s, inst->type)));
}

void emit_return(struct selector *s, struct ir_inst *inst)
{
    struct signature *own = own_signature(s);
    struct ir_args args = ir_args(s->function, inst);
    struct mir_operand uses[1 + IR_MAX_PASSED_DWORDS];
    uint32_t count = 0;

    if (s->return_address)
        uses[count++] = mir_operand_of(s->program, s->return_address);
    for (uint32_t i = 0; i < args.count; i++) {
        uses[count] = operand_of(s, args.items[i]);
        own->result_dwords[own->result_count++] = uses[count++].dwords;
    }
    emit_with(s, P_RETURN, 0, uses, count);
}
