/* frame_calls.c: calls, prologues and epilogues (docs/calls.md).
 *
 * A callee's registers are known before its callers are lowered, so a caller saves only the values
 * that are both live and in the callee's way: in higher registers while that costs few waves, and
 * else like spills. All that is for the active lanes, since a callee writes no others. The
 * exceptions are its whole-wave VGPRs, which it saves itself.
 */
#include "machine/frame.h"
#include "machine/usage.h"

/* A register that the callee may change. */
struct saved {
    uint16_t reg;
    uint16_t refuge; /* a register that it does not, or ISA_REG_NONE */
    uint32_t slot;   /* if there is none */
};

struct call_plan {
    VEC(struct saved) saved;
    struct call_needs needs;
};

static unsigned index_in_bank(unsigned reg)
{
    return reg >= ISA_REG_VGPR0 ? reg - ISA_REG_VGPR0 : reg;
}

static void save_register(const struct frame *f, struct call_plan *plan, struct pressure clobbers,
                          unsigned reg, bool starts_pair)
{
    enum mir_bank bank = mir_bank_of_reg(reg);
    uint32_t *end = &plan->needs.registers.of[bank];
    uint32_t next = align_up(max_u32(*end, max_u32(f->used.of[bank], clobbers.of[bank])),
                             bank == MIR_SGPR && starts_pair ? 2 : 1);
    struct saved saved = {(uint16_t)reg, ISA_REG_NONE, 0};

    if (index_in_bank(reg) >= clobbers.of[bank] && reg != ISA_REG_VCC && reg != ISA_REG_VCC_HI)
        return;
    if (next < f->ceiling.of[bank]) {
        saved.refuge = (uint16_t)(reg - index_in_bank(reg) + next);
        *end = next + 1;
    } else {
        saved.slot = plan->needs.slots.of[bank]++;
    }
    VEC_PUSH(f->program->scratch, &plan->saved, saved);
}

static struct call_plan plan_call(const struct frame *f, const struct mir_inst *call)
{
    struct call_plan plan = {0};

    for (const struct mir_operand *use = mir_uses(call); use < mir_uses(call) + call->use_count;
         use++)
        for (unsigned i = 0; use->fixed && i < use->dwords; i++)
            save_register(f, &plan, f->all[call->mods.offset].clobbers, use->reg + i,
                          !i && use->dwords > 1);
    return plan;
}

struct call_needs frame_needs_of_call(const struct frame *f, const struct mir_inst *call)
{
    struct arena_mark mark = arena_mark(f->program->scratch);
    struct call_needs needs = plan_call(f, call).needs;

    arena_release(f->program->scratch, mark);
    return needs;
}

/* ---- Parallel copies ---- */

struct copy {
    VEC(struct mir_operand) defs;
    VEC(struct mir_operand) uses;
};

static void add_move(struct frame *f, struct copy *copy, struct mir_operand to,
                     struct mir_operand from)
{
    to.fixed = from.fixed = false;
    VEC_PUSH(f->program->scratch, &copy->defs, to);
    VEC_PUSH(f->program->scratch, &copy->uses, from);
}

static void flush_copy(struct frame *f, const struct copy *copy)
{
    uint32_t count = copy->defs.count;

    if (!count)
        return;
    struct mir_inst *inst = frame_add(f, mir_new_inst(f->program, P_COPY, count, count));
    memcpy(mir_defs(inst), copy->defs.items, count * sizeof *inst->operands);
    memcpy(mir_uses(inst), copy->uses.items, count * sizeof *inst->operands);
}

/* ---- Calls ---- */

static void move_saved(struct frame *f, const struct call_plan *plan, enum mir_pseudo op,
                       enum mir_bank bank)
{
    VEC_EACH(const struct saved, saved, &plan->saved) {
        if (saved->refuge != ISA_REG_NONE || mir_bank_of_reg(saved->reg) != bank)
            continue;
        if (bank == MIR_SGPR)
            frame_move_sgpr(f, op, saved->reg, f->program->info->spilled_sgprs + saved->slot);
        else
            frame_move_vgpr(f, op, saved->reg, f->call_offset_bytes + 4 * saved->slot);
    }
}

/* To the callee, the VGPRs that hold this function's SGPRs are like any others. */
static void move_vgprs(struct frame *f, const struct mir_inst *call, const struct call_plan *plan,
                       enum mir_pseudo op)
{
    uint32_t slot = plan->needs.slots.of[MIR_VGPR];
    uint32_t end = min_u32(f->first_whole_vgpr + f->whole_vgprs,
                           f->all[call->mods.offset].clobbers.of[MIR_VGPR]);

    move_saved(f, plan, op, MIR_VGPR);
    for (uint32_t index = f->first_whole_vgpr + f->program->wave_vgprs; index < end; index++)
        frame_move_vgpr(f, op, ISA_REG_VGPR0 + index, f->call_offset_bytes + 4 * slot++);
}

static struct mir_operand temporary_pair(const struct frame *f)
{
    return mir_spare_sgprs(f->program, (struct mir_usage){0}, 2);
}

void frame_lower_call(struct frame *f, const struct mir_inst *call)
{
    const struct mir_inst *start = mir_start_of(f->all[call->mods.offset].program);
    struct call_plan plan = plan_call(f, call);
    struct copy there = {0}, back = {0};

    for (uint32_t i = 1; i < start->def_count; i++)
        add_move(f, &there, mir_reg(mir_defs(start)[i].reg, mir_defs(start)[i].dwords),
                 mir_uses(call)[i - 1]);
    for (uint32_t i = 0, reg = ISA_REG_VGPR0; i < call->def_count;
         reg += mir_defs(call)[i++].dwords)
        add_move(f, &back, mir_defs(call)[i], mir_reg(reg, mir_defs(call)[i].dwords));
    VEC_EACH(const struct saved, saved, &plan.saved) {
        if (saved->refuge == ISA_REG_NONE)
            continue;
        add_move(f, &there, mir_reg(saved->refuge, 1), mir_reg(saved->reg, 1));
        add_move(f, &back, mir_reg(saved->reg, 1), mir_reg(saved->refuge, 1));
    }

    move_saved(f, &plan, P_SPILL, MIR_SGPR);
    move_vgprs(f, call, &plan, P_SPILL);
    flush_copy(f, &there);
    struct mir_operand return_address = mir_reg(mir_defs(start)->reg, 2);
    frame_add(f, MIR_INST(f->program, P_LONG_CALL, 2, return_address, temporary_pair(f)))
        ->mods.offset = call->mods.offset;
    flush_copy(f, &back);
    move_vgprs(f, call, &plan, P_RELOAD);
    move_saved(f, &plan, P_RELOAD, MIR_SGPR);
}

/* ---- The callee's side ---- */

static void move_whole_vgprs(struct frame *f, enum mir_pseudo op)
{
    struct mir_program *program = f->program;
    struct mir_operand all_lanes = mir_constant(UINT64_MAX, mir_mask_dwords(program));

    if (!f->whole_vgprs)
        return;
    struct mir_operand saved_exec = mir_reg(temporary_pair(f).reg, mir_mask_dwords(program));
    frame_add(f, MIR_INST(program, MASK_OP(program, OR_SAVEEXEC), 1, saved_exec, all_lanes));
    for (uint32_t i = 0; i < f->whole_vgprs; i++)
        frame_move_vgpr(f, op, ISA_REG_VGPR0 + f->first_whole_vgpr + i,
                        f->prologue_offset_bytes + 4 * i);
    frame_add(f, MIR_INST(program, MASK_OP(program, MOV), 1, mir_exec(program), saved_exec));
}

void frame_add_prologue(struct frame *f)
{
    move_whole_vgprs(f, P_SPILL);
}

void frame_lower_return(struct frame *f, const struct mir_inst *inst)
{
    struct copy results = {0};

    for (uint32_t i = 1, reg = ISA_REG_VGPR0; i < inst->use_count;
         reg += mir_uses(inst)[i++].dwords)
        add_move(f, &results, mir_reg(reg, mir_uses(inst)[i].dwords), mir_uses(inst)[i]);
    flush_copy(f, &results);
    move_whole_vgprs(f, P_RELOAD);
    frame_add(f, MIR_INST(f->program, P_RETURN, 0, mir_uses(inst)[0]));
}
