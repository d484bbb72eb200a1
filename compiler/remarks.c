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

void remarks_before(struct compile *c, const struct pass *pass)
{
    if (c->stage == HOLDS_IR && pass->on_compile && pass->requires & c->module.form & IR_FORM_BANKS)
        for (uint32_t index = c->module.functions.count; index--;) {
            c->module.current = index;
            explain_divergence(&c->module);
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
