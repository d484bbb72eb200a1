/* frame_lowering.c: give spills and private variables their memory, and calls their code.
 *
 * Assumes:    MIR_FORM_ALLOCATED, with the SGPRs that regalloc leaves free at the top.
 * Guarantees: no p_spill, p_reload, p_call, scratch or wave_vgpr operand. The entry point's
 *             prologue builds the scratch descriptor, and info->scratch_bytes covers all frames.
 *             A wave starts by setting m0 where it is read, and a pixel wave its masks.
 * Cost:       nothing if the shader has none of those; else two walks.
 *
 * A lane's scratch holds the private variables, then the frames. Nothing recurses, so a frame has
 * one place, just above those of the functions that it calls, and there is no stack pointer.
 * Spilled SGPRs take one lane each of VGPRs above all of the function's others.
 */
#include "machine/frame.h"
#include "machine/passes.h"
#include "machine/rewrite.h"
#include "machine/usage.h"
#include "machine/verify.h"
#include "target/descriptors.h"
#include "target/isa_syntax.h"

enum { MAX_IMM = 4095, DESCRIPTOR_DWORDS = 4, SHARED_SGPRS = 8 };

/* Saving registers around a call is worth no wave below this many. */
enum { ENOUGH_WAVES = 8 };

/* ---- Code ---- */

static struct mir_operand sgpr(unsigned index)
{
    return mir_reg(ISA_REG_SGPR0 + index, 1);
}

static void add_ordered(struct frame *f, struct mir_inst inst)
{
    frame_add(f, inst)->flags = MIR_ORDERED;
}

static void add_wave_offset(struct frame *f, unsigned to, unsigned from, unsigned wave_offset)
{
    struct mir_program *program = f->program;

    add_ordered(f, MIR_INST(program, S_ADD_U32, 1, sgpr(to), sgpr(from), sgpr(wave_offset)));
    add_ordered(f,
                MIR_INST(program, S_ADDC_U32, 1, sgpr(to + 1), sgpr(from + 1), mir_constant(0, 1)));
}

/* Tells flat accesses where the wave's scratch is. The descriptor's registers are still free. */
static void set_flat_scratch(struct frame *f, unsigned start, unsigned wave_offset)
{
    enum { WHOLE_HWREG = 31 << 11, OFFSET_UNIT_LOG2 = 8 };
    struct mir_program *program = f->program;
    struct mir_operand low = sgpr(ISA_REG_FLAT_SCRATCH), high = sgpr(ISA_REG_FLAT_SCRATCH + 1);

    switch (program->target->processor->flat_scratch) {
    case FLAT_SCRATCH_ADDRESS: add_wave_offset(f, low.reg, start, wave_offset); break;
    case FLAT_SCRATCH_SIZE_AND_OFFSET:
        add_ordered(f, MIR_INST(program, S_MOV_B32, 1, low, sgpr(start + 1)));
        add_ordered(f, MIR_INST(program, S_ADD_U32, 1, high, sgpr(start), sgpr(wave_offset)));
        add_ordered(
            f, MIR_INST(program, S_LSHR_B32, 1, high, high, mir_constant(OFFSET_UNIT_LOG2, 1)));
        break;
    case FLAT_SCRATCH_BY_SETREG:
        add_wave_offset(f, f->descriptor.reg, start, wave_offset);
        for (unsigned half = 0; half < 2; half++) {
            struct mir_inst set =
                MIR_INST(program, S_SETREG_B32, 0, sgpr(f->descriptor.reg + half));
            set.mods.offset = (int32_t)(ISA_HWREG_FLAT_SCRATCH + half) | WHOLE_HWREG;
            add_ordered(f, set);
        }
        break;
    }
}

static void add_entry_prologue(struct frame *f)
{
    struct mir_program *program = f->program;
    unsigned wave_offset =
        shader_user_sgpr_count(program->info) + count_bits(program->info->system_sgprs);
    unsigned first = f->descriptor.reg;
    const gcnc_user_sgpr *flat = shader_find_user_sgpr(program->info, GCNC_USER_SGPR_FLAT_SCRATCH);

    if (flat)
        set_flat_scratch(f, flat->sgpr, wave_offset);
    frame_add(f, MIR_INST(program, S_ADD_U32, 1, sgpr(first), sgpr(0), sgpr(wave_offset)));
    frame_add(f, MIR_INST(program, S_ADDC_U32, 1, sgpr(first + 1), sgpr(1), mir_constant(0, 1)));
    frame_add(f, MIR_INST(program, S_MOV_B32, 1, sgpr(first + 2), mir_constant(UINT32_MAX, 1)));
    frame_add(f, MIR_INST(program, S_MOV_B32, 1, sgpr(first + 3),
                          mir_constant(scratch_word3(program->target), 1)));
}

static void mark_spill(struct frame *f, enum mir_pseudo op)
{
    VEC_LAST(&f->code).mark = op == P_SPILL ? MARK_SPILL : MARK_RELOAD;
}

void frame_move_sgpr(struct frame *f, enum mir_pseudo op, unsigned reg, uint32_t slot)
{
    struct mir_program *program = f->program;
    uint32_t wave_size = program->target->wave_size;
    unsigned first = ISA_REG_VGPR0 + f->first_whole_vgpr + program->wave_vgprs;
    struct mir_operand lanes = mir_reg(first + slot / wave_size, 1), old = lanes;
    struct mir_operand lane = mir_constant(slot % wave_size, 1);

    old.tied = true;
    if (op == P_SPILL)
        frame_add(f, MIR_INST(program, V_WRITELANE_B32, 1, lanes, mir_reg(reg, 1), lane, old));
    else
        frame_add(f, MIR_INST(program, V_READLANE_B32, 1, mir_reg(reg, 1), lanes, lane));
    mark_spill(f, op);
}

/* Past the immediate's range, soffset takes the rest. It counts the bytes of all lanes. */
void frame_move_vgpr(struct frame *f, enum mir_pseudo op, unsigned reg, uint32_t offset_bytes)
{
    struct mir_program *program = f->program;
    struct mir_operand value = mir_reg(reg, 1), none = mir_none();
    struct mir_operand soffset =
        mir_constant((uint64_t)(offset_bytes & ~MAX_IMM) * program->target->wave_size, 1);

    if (offset_bytes > MAX_IMM) {
        frame_add(f, MIR_INST(program, S_MOV_B32, 1, f->far_offset, soffset));
        soffset = f->far_offset;
    }
    struct mir_inst access =
        op == P_SPILL
            ? MIR_INST(program, BUFFER_STORE_DWORD, 0, none, f->descriptor, soffset, value)
            : MIR_INST(program, BUFFER_LOAD_DWORD, 1, value, none, f->descriptor, soffset, none);
    frame_add(f, access)->mods.offset = (int32_t)(offset_bytes & MAX_IMM);
    mark_spill(f, op);
}

static void lower_spill(struct frame *f, const struct mir_inst *inst)
{
    for (unsigned i = 0; i < inst->operands->dwords; i++) {
        uint32_t reg = inst->operands->reg + i, slot = (uint32_t)inst->mods.offset + i;
        if (mir_bank_of_reg(reg) == MIR_SGPR)
            frame_move_sgpr(f, inst->op, reg, slot);
        else
            frame_move_vgpr(f, inst->op, reg, f->spill_offset_bytes + 4 * slot);
    }
}

static void keep_inst(struct frame *f, struct mir_inst *inst)
{
    for (struct mir_operand *operand = inst->operands; operand < mir_uses(inst) + inst->use_count;
         operand++) {
        if (operand->kind == MIR_SCRATCH)
            *operand = f->descriptor;
        if (operand->kind == MIR_WAVE_VGPR) {
            operand->kind = MIR_REG;
            operand->reg = (uint16_t)(ISA_REG_VGPR0 + f->first_whole_vgpr + operand->value);
        }
    }
    frame_add(f, *inst);
    if (inst->op == P_START && f->program->entry)
        frame_add_prologue(f);
    else if (inst->op == P_START && f->program->info->scratch_bytes)
        add_entry_prologue(f);
}

static void lower_function(struct frame *f)
{
    VEC_EACH(struct mir_block, block, &f->program->blocks) {
        f->code = (mir_inst_vec){0};
        VEC_RESERVE(f->program->arena, &f->code, block->insts.count);
        VEC_EACH(struct mir_inst, inst, &block->insts) {
            uint32_t first = f->code.count;
            f->flags = inst->flags;
            switch (inst->op) {
            case P_SPILL:
            case P_RELOAD: lower_spill(f, inst); break;
            case P_CALL: frame_lower_call(f, inst); break;
            case P_RETURN: frame_lower_return(f, inst); break;
            default: keep_inst(f, inst);
            }
            while (first < f->code.count)
                f->code.items[first++].origin = inst->origin;
        }
        block->insts = f->code;
    }
}

/* ---- Layout ---- */

/* Gives the most that any of its calls needs, and puts the frame above theirs. */
static struct call_needs survey_calls(struct frame *f)
{
    struct call_needs most = {0};

    f->ceiling = mir_registers_for_waves(f->program, ENOUGH_WAVES);
    VEC_EACH(const struct mir_block, block, &f->program->blocks) {
        VEC_EACH(const struct mir_inst, inst, &block->insts) {
            if (inst->op != P_CALL)
                continue;
            const struct frame *callee = &f->all[inst->mods.offset];
            struct call_needs needs = frame_needs_of_call(f, inst);
            most.registers = mir_higher_pressure(most.registers, needs.registers);
            most.slots = mir_higher_pressure(most.slots, needs.slots);
            f->clobbers = mir_higher_pressure(f->clobbers, callee->clobbers);
            f->spill_offset_bytes = max_u32(f->spill_offset_bytes, callee->end_bytes);
        }
    }
    return most;
}

static uint32_t add_dwords(const struct frame *f, uint32_t offset_bytes, uint32_t dwords)
{
    if (offset_bytes + 4 * (uint64_t)dwords > TARGET_MAX_SCRATCH_BYTES)
        diag_fail(f->program->diag, GCNC_ERROR_LIMIT,
                  "private variables and spills take more than %d bytes", TARGET_MAX_SCRATCH_BYTES);
    return offset_bytes + 4 * dwords;
}

static void lay_out(struct frame *f)
{
    struct mir_program *program = f->program;
    struct mir_usage usage = mir_usage_of(program);

    f->used = (struct pressure){{usage.sgprs, max_u32(usage.vgprs, mir_result_dwords(program))}};
    struct call_needs calls = program->has_calls ? survey_calls(f) : (struct call_needs){0};
    struct pressure own = mir_higher_pressure(f->used, calls.registers);
    uint32_t lane_vgprs = div_round_up(program->info->spilled_sgprs + calls.slots.of[MIR_SGPR],
                                       program->target->wave_size);

    f->first_whole_vgpr = own.of[MIR_VGPR];
    f->whole_vgprs = program->wave_vgprs + lane_vgprs;
    MIR_ASSUME(program,
               f->first_whole_vgpr + f->whole_vgprs <=
                   program->target->processor->addressable_vgprs,
               "no VGPRs are left for spilled SGPRs and scans");
    f->clobbers = mir_higher_pressure(f->clobbers, own);
    if (f->clobbers.of[MIR_VGPR] > f->first_whole_vgpr)
        calls.slots.of[MIR_VGPR] += lane_vgprs;
    f->call_offset_bytes = add_dwords(f, f->spill_offset_bytes, program->info->spilled_vgprs);
    f->prologue_offset_bytes = add_dwords(f, f->call_offset_bytes, calls.slots.of[MIR_VGPR]);
    f->end_bytes = add_dwords(f, f->prologue_offset_bytes, program->entry ? f->whole_vgprs : 0);
}

/* ---- The first instructions of a wave ---- */

static bool may_use_lds(const struct shader_info *info)
{
    return info->lds_bytes || shader_find_argument(info, GCNC_ARGUMENT_LOCAL_POINTER);
}

static void add_pixel_start(struct mir_program *program, struct mir_rewrite *rewrite)
{
    const struct graphics_info *info = &program->info->graphics;
    struct mir_operand exec = mir_exec(program);
    struct mir_operand live = mir_reg(mir_live_lanes_reg(program), exec.dwords);
    struct mir_operand primitives = sgpr(shader_user_sgpr_count(program->info));

    if (graphics_varyings(info))
        mir_rewrite_add(rewrite, MIR_INST(program, S_MOV_B32, 1, sgpr(ISA_REG_M0), primitives));
    if (graphics_has_helpers(info))
        mir_rewrite_add(rewrite, MIR_INST(program, MASK_OP(program, MOV), 1, live, exec));
    if (info->traits & GRAPHICS_WHOLE_QUADS)
        mir_rewrite_add(rewrite, MIR_INST(program, MASK_OP(program, WQM), 1, exec, exec));
}

/* This comes before anything else, even a spill, so that helper lanes miss nothing. Nothing else
 * writes m0. */
static void start_wave(struct mir_program *program)
{
    bool of_pixels = program->info->stage == STAGE_FRAGMENT;
    struct mir_rewrite rewrite = mir_rewrite_of(program, mir_block_at(program, 0));

    if (!of_pixels &&
        !(target_has_quirk(program->target, QUIRK_LDS_NEEDS_M0) && may_use_lds(program->info)))
        return;
    for (const struct mir_inst *inst; (inst = mir_rewrite_next(&rewrite));) {
        mir_rewrite_put(&rewrite, inst);
        if (inst->op != P_START)
            continue;
        if (of_pixels)
            add_pixel_start(program, &rewrite);
        else
            mir_rewrite_add(&rewrite, MIR_INST(program, S_MOV_B32, 1, sgpr(ISA_REG_M0),
                                               mir_constant(UINT32_MAX, 1)));
    }
}

/* ---- The pass ---- */

static bool has_work(const struct mir_program *entry)
{
    const struct shader_info *info = entry->info;

    if (entry->callees.count)
        return !entry->spare_sgprs;
    return info->scratch_bytes || info->spilled_sgprs || info->spilled_vgprs || entry->wave_vgprs;
}

/* All functions share the registers above: the descriptor, a far offset, and a pair for
 * temporaries. */
void pass_frame_lowering(struct mir_program *entry)
{
    struct shader_info *info = entry->info;
    uint32_t count = mir_function_count(entry), sgprs = 0, variable_bytes = info->scratch_bytes;

    start_wave(entry);
    if (!has_work(entry))
        return;
    struct frame *frames = ARENA_NEW(entry->scratch, struct frame, count);
    for (uint32_t index = count; index--;) {
        frames[index] = (struct frame){mir_function_at(entry, index), frames,
                                       .spill_offset_bytes = variable_bytes};
        lay_out(&frames[index]);
        sgprs = max_u32(sgprs, frames[index].clobbers.of[MIR_SGPR]);
        info->scratch_bytes = max_u32(info->scratch_bytes, frames[index].end_bytes);
    }

    uint32_t first = align_up(max_u32(sgprs, mir_preloaded_sgprs(info)), DESCRIPTOR_DWORDS);
    MIR_ASSUME(entry, first + SHARED_SGPRS <= entry->target->processor->addressable_sgprs,
               "no SGPRs are left for the scratch descriptor");
    if (count > 1)
        entry->spare_sgprs =
            info->scratch_bytes ? first + DESCRIPTOR_DWORDS + 2 : align_up(sgprs, 2);
    for (uint32_t index = 0; index < count; index++) {
        frames[index].descriptor = mir_reg(ISA_REG_SGPR0 + first, DESCRIPTOR_DWORDS);
        frames[index].far_offset = sgpr(first + DESCRIPTOR_DWORDS);
        lower_function(&frames[index]);
    }
}
