/* remarks.c: the remarks that are read off the program between passes, and the list of them all.
 * unroll and promote-alloca make their own, since only they know why they declined. */
#include "compiler/passes.h"
#include "machine/liveness.h"
#include "regalloc/passes.h"

static void explain_spills(struct compile *c, struct mir_program *function)
{
    struct pressure peak = mir_peak_pressure(function), limit = mir_register_limit(function);

    for (enum mir_bank bank = 0; bank < MIR_BANK_COUNT; bank++) {
        struct text why = {.arena = c->module.arena};
        if (peak.of[bank] <= limit.of[bank])
            continue;
        text_printf(&why, "%s are spilled to %s: %s%u are live here, and a wave can have %u",
                    bank == MIR_VGPR ? "VGPRs" : "SGPRs",
                    bank == MIR_VGPR ? "scratch memory" : "lanes of VGPRs",
                    function->liveness->overflows[bank] ? "at least " : "", peak.of[bank],
                    limit.of[bank]);
        ir_remark(&c->module, REMARK_SPILL, mir_origin_of_peak(function, bank), &why);
    }
}

static void remark(const struct compile *c, enum remark_kind kind, origin_id place,
                   const char *what)
{
    struct text why = {.arena = c->module.arena};

    text_puts(&why, what);
    ir_remark(&c->module, kind, place, &why);
}

/* For the passes that this level leaves out. */
static void explain_level(const struct compile *c)
{
    const struct ir_function *function = ir_current(&c->module);
    gcnc_level level = c->options->level;

    for (uint32_t index = 0; level != GCNC_LEVEL_O2 && index < function->blocks.count; index++) {
        const struct ir_block *block = ir_block_at(function, index);
        if (block->loop_end && block->loop_hint < IR_LOOP_DONT_UNROLL)
            remark(c, REMARK_LOOP, origin_of_loop(function, index),
                   "loop not unrolled: only -O2 unrolls");
    }
    VEC_EACH(const struct ir_inst, inst, &function->insts)
        if (level == GCNC_LEVEL_O0 && inst->op == IR_LOAD && inst->space == IR_SPACE_PRIVATE)
            remark(c, REMARK_SCRATCH, inst->origin,
                   "this reads scratch memory: -O0 leaves indexed arrays there");
}

void remarks_before(struct compile *c, const struct pass *pass)
{
    if (c->stage == HOLDS_IR && pass->on_compile && pass->requires & c->module.form & IR_FORM_BANKS)
        for (uint32_t index = c->module.functions.count; index--;) {
            c->module.current = index;
            explain_divergence(&c->module);
            explain_level(c);
        }
    if (c->stage == HOLDS_MIR && pass->on_mir == pass_spill && c->program.form == MIR_FORM_EXEC)
        for (uint32_t index = 0; index < mir_function_count(&c->program); index++)
            explain_spills(c, mir_function_at(&c->program, index));
}

/* As a compiler's messages are, so that an editor can follow them. */
void remarks_log(struct compile *c)
{
    remarks_tidy(&c->remarks);
    VEC_EACH(const struct remark, remark, &c->remarks) {
        struct text text = {.arena = c->module.scratch};
        if (remark->origin) {
            origin_describe(&text, &c->info.sources, remark->origin);
            text_puts(&text, ": ");
        }
        text_printf(&text, "remark: %s [%s]\n", remark->message, remark_kind_names[remark->kind]);
        compile_log(c, &text);
    }
}
