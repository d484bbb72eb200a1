/* verify_calls.c: checks that both ends of each call keep to the convention of docs/calls.md. */
#include "machine/verify.h"

static void verify_start(const struct mir_program *callee)
{
    struct mir_place at = {callee, 0, NULL};

    MIR_REQUIRE(&at, mir_block_at(callee, 0)->insts.count && mir_start_of(callee)->op == P_START,
                "a callee begins with p_start");
    at.inst = mir_start_of(callee);
    MIR_REQUIRE(&at,
                at.inst->def_count && mir_defs(at.inst)->reg == ISA_REG_SGPR0 &&
                    mir_defs(at.inst)->dwords == 2,
                "a callee starts with its return address in s[0:1]");
}

static void verify_arguments(const struct mir_place *at, const struct mir_program *callee)
{
    const struct mir_inst *call = at->inst, *start = mir_start_of(callee);
    uint32_t count = start->def_count - 1U;

    MIR_REQUIRE(at, call->use_count >= count, "the callee takes %u values", count);
    for (uint32_t i = 0; i < call->use_count; i++) {
        const struct mir_operand *use = &mir_uses(call)[i];
        MIR_REQUIRE(
            at,
            use->fixed == (i >= count) && (i < count || at->program->form == MIR_FORM_ALLOCATED),
            "the callee takes %u values; further uses come from regalloc, and are fixed", count);
        if (i < count)
            MIR_REQUIRE(at,
                        use->dwords == mir_defs(start)[i + 1].dwords &&
                            mir_bank_of(at->program, use) <=
                                mir_bank_of(callee, &mir_defs(start)[i + 1]),
                        "use %u cannot be copied to the callee's value", i + 1);
    }
}

static void verify_results(const struct mir_place *at, const struct mir_program *callee)
{
    const struct mir_inst *call = at->inst, *exit = mir_return_of(callee);
    uint32_t count = exit ? exit->use_count - 1U : 0;

    MIR_REQUIRE(at, call->def_count == count, "the callee returns %u values", count);
    for (uint32_t i = 0; i < count; i++)
        MIR_REQUIRE(at,
                    mir_bank_of(at->program, &mir_defs(call)[i]) == MIR_VGPR &&
                        mir_defs(call)[i].dwords == mir_uses(exit)[i + 1].dwords,
                    "result %u must be VGPRs, as many as the callee returns", i + 1);
}

static void verify_call(const struct mir_place *at)
{
    const struct mir_program *entry = at->program->entry ? at->program->entry : at->program;
    uint32_t index = (uint32_t)at->inst->mods.offset;

    MIR_REQUIRE(at, index > mir_function_index(at->program) && index < mir_function_count(entry),
                "the callee must be a later function");
    MIR_REQUIRE(at, (at->inst->op == P_LONG_CALL) == (entry->spare_sgprs != 0),
                "frame-lowering replaces every p_call, and sets spare_sgprs");
    if (at->inst->op == P_CALL) {
        verify_arguments(at, mir_function_at(entry, index));
        verify_results(at, mir_function_at(entry, index));
    }
}

void mir_verify_calls(const struct mir_program *program)
{
    const struct mir_inst *exit = mir_return_of(program);

    if (program->entry && program->form < MIR_FORM_HARDWARE)
        verify_start(program);
    for (struct mir_place at = {program, 0, NULL}; at.block < program->blocks.count; at.block++) {
        VEC_EACH(const struct mir_inst, inst, &mir_block_at(program, at.block)->insts) {
            at.inst = inst;
            if (inst->op == P_CALL || inst->op == P_LONG_CALL)
                verify_call(&at);
            MIR_REQUIRE(&at, !program->entry || !mir_is_exit(inst) || inst == exit,
                        "a callee's only way out is one p_return");
        }
    }
}
