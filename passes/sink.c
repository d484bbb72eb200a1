/* sink.c: compute a value only on the side of a branch that uses it.
 *
 * Assumes:    IR_FORM_STRUCTURED, IR_FORM_INLINED and IR_FORM_DIVERGENCE, which it keeps.
 * Guarantees: nothing moves into a loop, and no more registers are live for it: an operation moves
 *             only if it reads at most one value that would otherwise have ended. Loads stay, since
 *             an early start hides their latency.
 * Cost:       one walk backwards, and a copy if anything moves.
 */
#include "ir/reorder.h"
#include "passes/passes.h"

enum { MAX_CLIMB = 8 };

/* The first and the last block that use a value, each plus one. */
struct span {
    uint32_t first, last;
};

struct sinking {
    const struct ir_function *function;
    struct span *spans;
};

static void note_use(const struct sinking *s, ir_ref value, uint32_t block)
{
    struct span *span = &s->spans[value];

    span->first = span->first ? min_u32(span->first, block + 1) : block + 1;
    span->last = max_u32(span->last, block + 1);
}

/* The deepest side of a branch in the value's own loop that holds all its uses, or else `home`. */
static uint32_t arm_of_uses(const struct sinking *s, uint32_t home, struct span span)
{
    uint32_t loop = ir_block_at(s->function, home)->loop, index = span.first - 1;

    for (unsigned steps = 0; index > home && steps < MAX_CLIMB; steps++) {
        const struct ir_block *block = ir_block_at(s->function, index);
        if (block->loop == loop && block->preds.count == 1 && span.last <= block->scope_end &&
            ir_block_at(s->function, block->preds.items[0])->succ_count == 2)
            return index;
        index = block->parent;
    }
    return home;
}

static bool keeps_pressure(const struct sinking *s, struct ir_inst *inst, uint32_t target)
{
    struct ir_args args = ir_args(s->function, inst);
    uint32_t prolonged = 0;

    for (uint32_t i = 0; i < args.count; i++) {
        const struct ir_inst *operand = ir_at(s->function, args.items[i]);
        if (!ir_is_literal(operand) && s->spans[args.items[i]].last <= target &&
            (operand->divergent || !inst->divergent))
            prolonged += div_round_up(ir_type_bits(operand->type), 32);
    }
    return prolonged <= 1;
}

static bool sink(const struct sinking *s, ir_ref ref)
{
    struct ir_inst *inst = ir_at(s->function, ref);
    struct ir_args args = ir_args(s->function, inst);
    uint32_t home = inst->block;

    if (s->spans[ref].first > home + 1 && ir_has_trait(inst, IR_TRAIT_PURE) &&
        inst->type != IR_I1) {
        uint32_t arm = arm_of_uses(s, home, s->spans[ref]);
        if (arm != home && keeps_pressure(s, inst, arm))
            inst->block = arm;
    }
    for (uint32_t i = 0; i < args.count; i++)
        note_use(s, args.items[i], inst->block);
    return inst->block != home;
}

void pass_sink(struct ir_module *module, const struct target *target)
{
    const struct ir_function *function = ir_current(module);
    bool moved = false;

    (void)target;
    if (function->blocks.count == 1)
        return;
    struct sinking s = {function,
                        ARENA_ZEROED(module->scratch, struct span, function->insts.count)};
    VEC_EACH(struct ir_block, block, &function->blocks) {
        VEC_EACH(ir_ref, phi, &block->phis) {
            struct ir_args args = ir_args(function, ir_at(function, *phi));
            for (uint32_t i = 0; i < args.count; i++)
                note_use(&s, args.items[i], block->preds.items[i]);
        }
    }
    for (ir_ref ref = function->insts.count; --ref;)
        if (ir_is_ordered(ir_at(function, ref)))
            moved |= sink(&s, ref);
    if (moved)
        ir_reorder(module);
}
