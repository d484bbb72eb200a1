/* clauses.c: tell the hardware which loads belong together, so that no other wave's come between.
 *
 * Assumes:    MIR_FORM_HARDWARE, after waitcnt.
 * Guarantees: where the target has s_clause, one stands before each run of loads of one kind that
 *             go through the same descriptor or base, and so are likely to share cache lines.
 * Cost:       nothing on other targets; else one walk.
 */
#include "machine/passes.h"
#include "machine/rewrite.h"

/* The field has room for 64, but LLVM never marks more than this, and nor do we. */
enum { MAX_CLAUSE = 63 };

static bool is_plain_load(const struct mir_inst *inst)
{
    if (mir_is_pseudo(inst))
        return false;
    const struct isa_op_info *info = &isa_ops[inst->op];
    return (info->format == ISA_SMEM || isa_is_vmem(info->format)) &&
           (info->flags & (ISA_LOADS | ISA_STORES)) == ISA_LOADS;
}

static unsigned base_of(const struct mir_inst *load)
{
    return mir_uses(load)[isa_ops[load->op].format != ISA_SMEM].reg;
}

static bool has_sampler(const struct mir_inst *load)
{
    return isa_ops[load->op].format == ISA_MIMG && mir_uses(load)[2].kind != MIR_NONE;
}

static bool goes_with(const struct mir_inst *first, const struct mir_inst *then)
{
    return is_plain_load(then) && isa_ops[then->op].format == isa_ops[first->op].format &&
           base_of(then) == base_of(first) && has_sampler(then) == has_sampler(first);
}

/* Counted before the block is rewritten, which happens in place. */
static uint8_t *find_lengths(const struct mir_program *program, const mir_inst_vec *insts)
{
    uint8_t *lengths = ARENA_ZEROED(program->scratch, uint8_t, insts->count);

    for (uint32_t first = 0, end; first < insts->count; first = end) {
        end = first + 1;
        if (!is_plain_load(&insts->items[first]))
            continue;
        while (end < insts->count && end - first < MAX_CLAUSE &&
               goes_with(&insts->items[first], &insts->items[end]))
            end++;
        lengths[first] = (uint8_t)(end - first);
    }
    return lengths;
}

void pass_clauses(struct mir_program *program)
{
    if (!isa_has(program->target, S_CLAUSE))
        return;
    VEC_EACH(struct mir_block, block, &program->blocks) {
        const uint8_t *length = find_lengths(program, &block->insts);
        struct mir_rewrite rewrite = mir_rewrite_of(program, block);
        for (const struct mir_inst *inst; (inst = mir_rewrite_next(&rewrite)); length++) {
            if (*length > 1) {
                struct mir_inst clause = mir_new_inst(program, S_CLAUSE, 0, 0);
                clause.mods.offset = *length - 1;
                mir_rewrite_add(&rewrite, clause);
            }
            mir_rewrite_put(&rewrite, inst);
        }
    }
}
