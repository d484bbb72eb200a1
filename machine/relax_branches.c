/* relax_branches.c: replaces the branches that cannot reach their targets.
 *
 *     s_cbranch_scc1 far      becomes         s_cbranch_scc0 next
 *                                             p_long_jump far
 *                                         next:
 *
 * Every branch starts out long, and each round frees those that reach even so. The layout is sound
 * after any round, so their number can be bounded.
 *
 * A long jump is scalar, writes only SGPRs that nothing else uses, and lengthens every path that it
 * is on: it needs no wait, and neither makes a hazard nor uncovers one.
 *
 * Assumes:    MIR_FORM_HARDWARE; a pair of SGPRs is free above those in use.
 * Guarantees: every branch that is left fits its 16 bits.
 * Cost:       a walk over the blocks, for all but huge programs; then linear.
 */
#include "machine/passes.h"
#include "machine/usage.h"

enum {
    /* The most that a pseudo-instruction expands to, and so the most for any instruction. */
    PSEUDO_WORDS = 6,
    MAX_ROUNDS = 8,
};

struct layout {
    struct mir_program *program;
    uint32_t *words; /* by block, with its branch short */
    uint64_t *start; /* by block, in words; one more for the end */
    bool *is_long;   /* by block: its branch */
};

static bool may_be_too_long(const struct mir_program *program)
{
    uint64_t instructions = 0;
    VEC_EACH(const struct mir_block, block, &program->blocks)
        instructions += block->insts.count;
    return instructions * PSEUDO_WORDS > INT16_MAX;
}

static uint32_t block_words(const struct mir_program *program, const struct mir_block *block)
{
    uint32_t words = 0;
    VEC_EACH(const struct mir_inst, inst, &block->insts) {
        if (mir_is_pseudo(inst)) {
            words += PSEUDO_WORDS;
        } else {
            struct isa_inst isa = mir_to_isa(inst);
            words += isa_inst_words(program->target, &isa);
        }
    }
    return words;
}

static bool ends_in_short_branch(const struct mir_block *block)
{
    return block->insts.count && mir_is_branch(&VEC_LAST(&block->insts)) &&
           VEC_LAST(&block->insts).op != P_LONG_JUMP;
}

/* One round. Returns whether any branch became short. */
static bool shorten_branches(struct layout *layout)
{
    uint32_t count = layout->program->blocks.count;
    bool changed = false;

    for (uint32_t index = 0; index < count; index++)
        layout->start[index + 1] = layout->start[index] + layout->words[index] +
                                   (layout->is_long[index] ? PSEUDO_WORDS : 0);
    for (uint32_t index = 0; index < count; index++) {
        if (!layout->is_long[index])
            continue;
        int32_t target = VEC_LAST(&mir_block_at(layout->program, index)->insts).mods.offset;
        int64_t distance = (int64_t)layout->start[target] - (int64_t)layout->start[index + 1];
        if (distance < 0)
            distance += PSEUDO_WORDS; /* its own, which it would not have */
        if (distance >= INT16_MIN && distance <= INT16_MAX) {
            layout->is_long[index] = false;
            changed = true;
        }
    }
    return changed;
}

static bool needs_new_block(const struct layout *layout, uint32_t index)
{
    return layout->is_long[index] &&
           VEC_LAST(&mir_block_at(layout->program, index)->insts).op != S_BRANCH;
}

/* Moves a block to its new index, and gives its branch the form that reaches. */
static void place_block(const struct layout *layout, uint32_t index, const uint32_t *new_index,
                        struct mir_operand spare)
{
    struct mir_program *program = layout->program;
    bool adds_block = needs_new_block(layout, index);
    struct mir_block *block = mir_block_at(program, new_index[index]);

    *block = *mir_block_at(program, index);
    if (!block->insts.count || !mir_is_branch(&VEC_LAST(&block->insts)))
        return;
    struct mir_inst *branch = &VEC_LAST(&block->insts);
    branch->mods.offset = (int32_t)new_index[branch->mods.offset];
    if (!layout->is_long[index])
        return;

    struct mir_inst jump = MIR_INST(program, P_LONG_JUMP, 1, spare);
    jump.mods.offset = branch->mods.offset;
    if (adds_block) {
        branch->op = mir_opposite_branch(program, branch->op);
        branch->mods.offset = (int32_t)new_index[index + 1];
        block[1] = (struct mir_block){.loop_depth = block->loop_depth};
        VEC_PUSH(program->arena, &block[1].insts, jump);
    } else {
        *branch = jump;
    }
}

static void lengthen_branches(const struct layout *layout)
{
    struct mir_program *program = layout->program;
    uint32_t count = program->blocks.count;
    uint32_t *new_index = ARENA_ZEROED(program->scratch, uint32_t, count + 1);
    struct mir_operand spare = mir_spare_sgprs(program, mir_usage_of(program), 2);

    for (uint32_t index = 0; index < count; index++)
        new_index[index + 1] = new_index[index] + 1 + needs_new_block(layout, index);
    VEC_RESERVE(program->arena, &program->blocks, new_index[count] - count);
    program->blocks.count = new_index[count];
    for (uint32_t index = count; index--;)
        place_block(layout, index, new_index, spare);
    mir_link_wave_edges(program);
}

void pass_relax_branches(struct mir_program *program)
{
    if (!may_be_too_long(program))
        return;

    uint32_t count = program->blocks.count;
    struct layout layout = {
        .program = program,
        .words = ARENA_NEW(program->scratch, uint32_t, count),
        .start = ARENA_ZEROED(program->scratch, uint64_t, count + 1),
        .is_long = ARENA_NEW(program->scratch, bool, count),
    };

    for (uint32_t index = 0; index < count; index++) {
        layout.words[index] = block_words(program, mir_block_at(program, index));
        layout.is_long[index] = ends_in_short_branch(mir_block_at(program, index));
    }
    for (unsigned round = 0; round < MAX_ROUNDS && shorten_branches(&layout);)
        round++;
    if (memchr(layout.is_long, true, count))
        lengthen_branches(&layout);
}
