/* placement.c: which free register a value gets.
 *
 * Coalescing is by preference. Values that a phi connects try for one register, and the pieces of a
 * tuple for their places in it. When a preference cannot be met, the price is a copy, and no more.
 */
#include "regalloc/allocator.h"

static struct affinity *web_of(const struct allocator *a, mir_value value)
{
    struct affinity *all = a->affinities;

    while (all[value].web != value) {
        all[value].web = all[all[value].web].web;
        value = all[value].web;
    }
    return &all[value];
}

static void join_webs(const struct allocator *a, mir_value x, mir_value y)
{
    struct affinity *kept = web_of(a, x), *joined = web_of(a, y);

    if (kept != joined) {
        joined->web = kept->web;
        kept->to_come += joined->to_come;
    }
}

/* A piece that lives on beside its tuple cannot be in it. */
static void note_pieces(const struct allocator *a, const struct mir_inst *collect)
{
    struct mir_class tuple = mir_class_of(a->program, mir_defs(collect)->value);
    uint16_t offset = 0;

    for (const struct mir_operand *use = mir_uses(collect);
         use < mir_uses(collect) + collect->use_count; use++) {
        if (use->last && mir_class_of(a->program, use->value).bank == tuple.bank) {
            a->affinities[use->value].tuple = mir_defs(collect)->value;
            a->affinities[use->value].offset = offset;
        }
        offset += use->dwords;
    }
}

/* The result will be where its tied use is, so that is the one to place. */
static void note_tie(const struct allocator *a, const struct mir_inst *inst)
{
    const struct mir_operand *def = mir_defs(inst), *use = &mir_uses(inst)[inst->use_count - 1];

    if (def->kind != MIR_VALUE)
        return;
    a->affinities[use->value].tuple = a->affinities[def->value].tuple;
    a->affinities[use->value].offset = a->affinities[def->value].offset;
    join_webs(a, def->value, use->value);
}

static bool is_live_into(const struct allocator *a, uint32_t block, mir_value value)
{
    const u32_vec *live_in = &a->live->blocks[block].live_in[mir_class_of(a->program, value).bank];
    uint32_t at = sorted_lower_bound(live_in, value);

    return at < live_in->count && live_in->items[at] == value;
}

void find_affinities(struct allocator *a)
{
    a->affinities = ARENA_NEW(a->program->scratch, struct affinity, a->program->values.count);
    for (mir_value value = 0; value < a->program->values.count; value++)
        a->affinities[value] = (struct affinity){.web = value, .hint = ISA_REG_NONE, .to_come = 1};

    for (uint32_t block = 0; block < a->program->blocks.count; block++) {
        const mir_inst_vec *insts = &mir_block_at(a->program, block)->insts;
        /* Backwards, so that a tuple's wish passes along ties. */
        for (uint32_t index = insts->count; index--;) {
            const struct mir_inst *inst = &insts->items[index];
            if (inst->op == P_COLLECT)
                note_pieces(a, inst);
            if (UNLIKELY(inst->encoding >= ISA_AS_SDWA) && mir_uses(inst)[inst->use_count - 1].tied)
                note_tie(a, inst);
            for (uint32_t i = 0; inst->op == P_PHI && i < inst->use_count; i++)
                if (mir_uses(inst)[i].kind == MIR_VALUE &&
                    !is_live_into(a, block, mir_uses(inst)[i].value))
                    join_webs(a, mir_defs(inst)->value, mir_uses(inst)[i].value);
        }
    }
}

bool fits_at(const struct allocator *a, const struct reg_set *in_the_way, struct mir_class class_,
             unsigned reg)
{
    unsigned index = reg - first_reg_of(class_.bank);
    bool in_budget =
        index < a->budget.of[class_.bank] && index + class_.dwords <= a->budget.of[class_.bank];

    return (in_budget || (reg == ISA_REG_VCC && class_.is_mask)) &&
           (reg & (alignment_of(class_) - 1)) == 0 && !reg_set_any(in_the_way, reg, class_.dwords);
}

static inline unsigned lowest_gap_in_both(const struct reg_set *in_the_way,
                                          const struct reg_set *avoided, struct mir_class class_,
                                          uint32_t limit)
{
    enum { STRIDE = 48 }; /* a word of bits, less room for the widest tuple */
    static const uint64_t aligned[] = {0, UINT64_MAX, UINT64_MAX / 3, 0, UINT64_MAX / 15};
    unsigned first = first_reg_of(class_.bank);

    for (unsigned index = 0; class_.dwords == 1 && index < limit; index += 64) {
        uint64_t free =
            ~(in_the_way->words[(first + index) / 64] | avoided->words[(first + index) / 64]);
        if (free)
            return index + lowest_bit(free) < limit ? first + index + lowest_bit(free)
                                                    : ISA_REG_NONE;
    }
    for (unsigned index = 0; index < limit; index += STRIDE) {
        uint64_t free =
            ~(reg_set_run(in_the_way, first + index) | reg_set_run(avoided, first + index));
        uint64_t starts = free & aligned[alignment_of(class_)] & low_mask(STRIDE);
        for (unsigned i = 1; i < class_.dwords; i++)
            starts &= free >> i;
        if (starts)
            return index + lowest_bit(starts) + class_.dwords <= limit
                       ? first + index + lowest_bit(starts)
                       : ISA_REG_NONE;
    }
    return ISA_REG_NONE;
}

unsigned lowest_gap(const struct reg_set *in_the_way, struct mir_class class_, uint32_t limit)
{
    return lowest_gap_in_both(in_the_way, in_the_way, class_, limit);
}

/* Keeps clear of wanted registers, as long as that takes none that the peak would not. */
static unsigned considerate_gap(const struct allocator *a, const struct reg_set *in_the_way,
                                struct mir_class class_)
{
    enum { GRANULE = 4 };
    uint32_t budget = a->budget.of[class_.bank];
    unsigned reg = lowest_gap_in_both(
        in_the_way, &a->wanted, class_,
        class_.bank == MIR_SGPR ? budget
                                : min_u32(align_up(a->peak.of[MIR_VGPR], GRANULE), budget));
    return reg != ISA_REG_NONE ? reg : lowest_gap(in_the_way, class_, budget);
}

/* The first piece to be placed finds a gap for its whole tuple. */
static unsigned place_in_tuple(struct allocator *a, const struct reg_set *in_the_way,
                               const struct affinity *piece)
{
    struct affinity *tuple = web_of(a, piece->tuple);
    struct mir_class class_ = mir_class_of(a->program, piece->tuple);

    if (tuple->hint == ISA_REG_NONE) {
        tuple->hint = (uint16_t)considerate_gap(a, in_the_way, class_);
        if (tuple->hint == ISA_REG_NONE)
            return ISA_REG_NONE;
        reg_set_add(&a->wanted, tuple->hint, class_.dwords);
    }
    return tuple->hint + piece->offset;
}

unsigned choose_register(struct allocator *a, const struct reg_set *in_the_way, mir_value value,
                         unsigned suggested)
{
    struct mir_class class_ = mir_class_of(a->program, value);

    if (a->affinities) {
        const struct affinity *own = &a->affinities[value];
        unsigned reg = web_of(a, value)->hint;
        if (reg != ISA_REG_NONE && fits_at(a, in_the_way, class_, reg))
            return reg;
        if (own->tuple && (reg = place_in_tuple(a, in_the_way, own)) != ISA_REG_NONE &&
            fits_at(a, in_the_way, class_, reg))
            return reg;
    }
    if (suggested != ISA_REG_NONE && fits_at(a, in_the_way, class_, suggested))
        return suggested;
    return considerate_gap(a, in_the_way, class_);
}

void note_placed(struct allocator *a, mir_value value, unsigned reg)
{
    if (!a->affinities)
        return;
    const struct affinity *own = &a->affinities[value];
    struct affinity *web = web_of(a, value);
    unsigned dwords = mir_class_of(a->program, value).dwords;

    if (web->hint != ISA_REG_NONE)
        reg_set_remove(&a->wanted, web->hint, dwords);
    else
        web->hint = (uint16_t)reg;
    web->to_come -= web->to_come != 0;
    if (own->tuple && web_of(a, own->tuple)->hint == ISA_REG_NONE && reg >= own->offset)
        web_of(a, own->tuple)->hint = (uint16_t)(reg - own->offset);
}

void note_phi_placed(struct allocator *a, mir_value value, unsigned reg)
{
    note_placed(a, value, reg);
    if (a->affinities)
        web_of(a, value)->hint = (uint16_t)reg;
}

void note_dead(struct allocator *a, mir_value value)
{
    const struct affinity *web = a->affinities ? web_of(a, value) : NULL;

    if (web && web->to_come && web->hint == a->home[value])
        reg_set_add(&a->wanted, web->hint, mir_class_of(a->program, value).dwords);
}
