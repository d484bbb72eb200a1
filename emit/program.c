/* program.c: drives a streamer from machine IR: the entry point, its callees, then the data. */
#include "emit/program.h"
#include "emit/streamer.h"
#include "machine/usage.h"
#include "machine/verify.h"

/* A function's blocks have consecutive labels. */
struct labels {
    const uint32_t *of_function;
    uint32_t first_block; /* of the function in hand */
    uint32_t data;
};

static void emit_pseudo(struct streamer *out, const struct labels *labels,
                        const struct mir_inst *inst)
{
    uint16_t reg = inst->operands[0].reg;

    switch (inst->op) {
    case P_DATA_ADDRESS: streamer_address(out, reg, labels->data); break;
    case P_LONG_JUMP:
        streamer_long_jump(out, reg, labels->first_block + (uint32_t)inst->mods.offset);
        break;
    case P_LONG_CALL:
        streamer_address(out, inst->operands[1].reg, labels->of_function[inst->mods.offset]);
        streamer_inst(out, &(struct isa_inst){
                               .op = S_SWAPPC_B64, .dst = {reg}, .src = {inst->operands[1].reg}});
        break;
    default:
        DIAG_ASSERT(out->arena->diag, inst->op == P_RETURN);
        streamer_inst(out, &(struct isa_inst){.op = S_SETPC_B64, .src = {reg}});
    }
}

static void emit_inst(struct streamer *out, const struct labels *labels,
                      const struct mir_inst *inst)
{
    if (UNLIKELY(mir_is_pseudo(inst))) {
        emit_pseudo(out, labels, inst);
        return;
    }

    struct isa_inst isa = mir_to_isa(inst);
    if (mir_is_branch(inst)) {
        isa.mods.offset = 0;
        streamer_branch(out, &isa, labels->first_block + (uint32_t)inst->mods.offset);
    } else {
        streamer_inst(out, &isa);
    }
}

static void comment_origin(struct streamer *out, const struct shader_info *info, origin_id place)
{
    struct text where = {.arena = out->arena};
    const char *text = origin_text(&info->sources, place);

    origin_describe(&where, &info->sources, place);
    streamer_comment(out, "%s%s%s", text_string(&where), text ? ": " : "", text ? text : "");
}

/* Notes where the instruction is from, and shows that in assembly wherever it changes. */
static void emit_with_origin(struct streamer *out, const struct labels *labels,
                             struct shader_info *info, const struct mir_inst *inst,
                             bool starts_block)
{
    struct code_origin here = {out->code.chars.count, inst->origin, inst->mark};
    struct code_origin last =
        info->code_origins.count ? VEC_LAST(&info->code_origins) : (struct code_origin){0};

    if (here.origin != last.origin || here.mark != last.mark)
        VEC_PUSH(out->arena, &info->code_origins, here);
    if (streamer_is_text(out) && here.origin && (here.origin != last.origin || starts_block))
        comment_origin(out, info, here.origin);
    emit_inst(out, labels, inst);
    if (here.mark)
        streamer_annotate(out, code_mark_names[here.mark]);
}

static bool is_branch_target(const struct mir_program *program, uint32_t index)
{
    VEC_EACH(const uint32_t, pred, &mir_block_at(program, index)->wave.preds) {
        const mir_inst_vec *insts = &mir_block_at(program, *pred)->insts;
        if (insts->count && mir_is_branch(&VEC_LAST(insts)) &&
            (uint32_t)VEC_LAST(insts).mods.offset == index)
            return true;
    }
    return false;
}

/* A jump back that deepens nothing only returns from code that was put out of line. */
static bool is_loop_header(const struct mir_program *program, uint32_t index)
{
    const struct mir_block *block = mir_block_at(program, index);
    const u32_vec *preds = &block->wave.preds;

    if (!preds->count || VEC_LAST(preds) < index)
        return false;
    return preds->items[0] >= index ||
           mir_block_at(program, preds->items[0])->loop_depth < block->loop_depth;
}

static void comment_block(struct streamer *out, const struct mir_program *program, uint32_t index)
{
    uint32_t depth = mir_block_at(program, index)->loop_depth;

    if (!depth)
        streamer_comment(out, "block %u", index);
    else
        streamer_comment(out, "block %u, %s at depth %u", index,
                         is_loop_header(program, index) ? "head of a loop" : "in a loop", depth);
}

static void emit_block(struct streamer *out, const struct labels *labels,
                       const struct mir_program *program, uint32_t index, bool verify)
{
    const struct mir_block *block = mir_block_at(program, index);
    struct shader_info *info = (program->entry ? program->entry : program)->info;

    if (is_branch_target(program, index) || (!index && program->entry))
        streamer_label(out, labels->first_block + index);
    if (streamer_is_text(out) && block->insts.count && program->blocks.count > 1)
        comment_block(out, program, index);
    VEC_EACH(const struct mir_inst, inst, &block->insts) {
        if (verify)
            mir_verify_inst(&(struct mir_place){program, index, inst});
        if (UNLIKELY(info->keeps_lines))
            emit_with_origin(out, labels, info, inst, inst == block->insts.items);
        else
            emit_inst(out, labels, inst);
    }
}

static void emit_function(struct streamer *out, struct labels labels,
                          const struct mir_program *program, bool verify)
{
    struct text name = {.arena = program->arena};

    if (program->entry) {
        text_printf(&name, "%s.%u", program->info->entry_point, mir_function_index(program));
        streamer_begin_callee(out, text_string(&name));
    } else {
        streamer_begin_symbol(out, program->info->entry_point, ELF_FUNCTION);
    }
    labels.first_block = labels.of_function[mir_function_index(program)];
    for (uint32_t index = 0; index < program->blocks.count; index++)
        emit_block(out, &labels, program, index, verify);
    streamer_end_symbol(out);
}

/* A wave has the registers of whichever function takes most. */
static void count_resources(const struct mir_program *program, const struct streamer *out)
{
    struct shader_info *info = program->info;
    struct mir_usage usage = mir_usage_of(program);

    VEC_EACH(const struct mir_program, callee, &program->callees) {
        struct mir_usage its = mir_usage_of(callee);
        usage = (struct mir_usage){max_u32(usage.sgprs, its.sgprs), max_u32(usage.vgprs, its.vgprs),
                                   usage.vcc || its.vcc};
        info->spilled_sgprs += callee->info->spilled_sgprs;
        info->spilled_vgprs += callee->info->spilled_vgprs;
    }
    info->sgprs = usage.sgprs + target_extra_sgprs(program->target, usage.vcc);
    info->vgprs = usage.vgprs;
    info->instructions = 0;
    for (enum inst_class class_ = 0; class_ < CLASS_COUNT; class_++)
        info->instructions += info->class_counts[class_] = out->class_counts[class_];
    info->code_bytes = out->instruction_bytes;
}

static void comment_resources(struct streamer *out, const struct shader_info *info)
{
    streamer_comment(out, "code:      %u instructions, %u bytes", info->instructions,
                     info->code_bytes);
    streamer_comment(out, "registers: %u SGPRs, %u VGPRs", info->sgprs, info->vgprs);
    streamer_comment(out, "spilled:   %u SGPRs, %u VGPRs", info->spilled_sgprs,
                     info->spilled_vgprs);
    streamer_comment(out, "memory:    %u bytes of LDS, %u of scratch for each lane",
                     info->lds_bytes, info->scratch_bytes);
    streamer_comment(out, "occupancy: %u waves per SIMD", shader_occupancy(&out->target, info));
}

static bool takes_data_address(const struct mir_program *program)
{
    VEC_EACH(const struct mir_block, block, &program->blocks)
        VEC_EACH(const struct mir_inst, inst, &block->insts)
            if (inst->op == P_DATA_ADDRESS)
                return true;
    VEC_EACH(const struct mir_program, callee, &program->callees)
        if (takes_data_address(callee))
            return true;
    return false;
}

struct text emit_program(const struct mir_program *program, gcnc_output output, bool verify)
{
    struct streamer out = streamer_new(program->arena, program->target, output);
    uint32_t count = mir_function_count(program);
    uint32_t *of_function = ARENA_NEW(program->scratch, uint32_t, count);

    DIAG_ASSERT(program->diag, program->form == MIR_FORM_HARDWARE);
    for (uint32_t index = 0; index < count; index++)
        of_function[index] =
            streamer_new_labels(&out, mir_function_at(program, index)->blocks.count);
    struct labels labels = {of_function, .data = streamer_new_labels(&out, 1)};
    for (uint32_t index = 0; index < count; index++)
        emit_function(&out, labels, mir_function_at(program, index), verify);

    count_resources(program, &out);
    if (streamer_is_text(&out))
        comment_resources(&out, program->info);
    if (program->data.count && takes_data_address(program)) {
        streamer_function_data(&out, labels.data, program->data.items, program->data.count);
        program->info->data_bytes = program->data.count;
    }
    if (program->target->abi == ABI_AMDHSA) /* a driver has GCNC_PROPERTY_CODE_PADDING_BYTES */
        streamer_end_code(&out);
    streamer_metadata(&out, program->info);
    return streamer_finish(&out);
}
