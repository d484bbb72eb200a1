/* fold.c: apply the builder's simplifications to a whole function.
 *
 * Assumes:    IR_FORM_STRUCTURED and IR_FORM_INLINED.
 * Guarantees: constants are folded, ir/fold.rules applied, and equal values merged, even where
 *             folding is switched off for other passes.
 * Cost:       a rewrite. Every rewrite does the same on its way, so no level needs this pass.
 */
#include "ir/rewrite.h"
#include "passes/passes.h"

void pass_fold(struct ir_module *module, const struct target *target)
{
    bool fold = module->fold;

    (void)target;
    module->fold = true;
    ir_rewrite_current(module, NULL, NULL);
    module->fold = fold;
}
