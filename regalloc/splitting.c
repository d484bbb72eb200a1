/* splitting.c: makes room for a value by moving live ones, which splits their live ranges.
 *
 * The spiller has seen to it that there are enough registers; what can be missing is an aligned
 * gap. All moves for one instruction form a single parallel copy before it.
 */
#include "regalloc/allocator.h"

void add_move(struct allocator *a, mir_value value, unsigned to)
{
    VEC_EACH(struct move, move, &a->moves) {
        if (move->value == value) {
            move->to = (uint16_t)to;
            return;
        }
    }
    VEC_PUSH(a->program->scratch, &a->moves, (struct move){value, a->home[value], (uint16_t)to});
}

void flush_moves(struct allocator *a, mir_inst_vec *code, enum mir_flag flags)
{
    uint32_t count = 0;

    VEC_EACH(struct move, move, &a->moves)
        if (move->from != move->to)
            a->moves.items[count++] = *move;
    a->moves.count = 0;
    if (!count)
        return;

    struct mir_inst copy = mir_new_inst(a->program, P_COPY, count, count);
    for (uint32_t i = 0; i < count; i++) {
        mir_defs(&copy)[i] = mir_uses(&copy)[i] =
            mir_operand_of(a->program, a->moves.items[i].value);
        mir_defs(&copy)[i].reg = a->moves.items[i].to;
        mir_uses(&copy)[i].reg = a->moves.items[i].from;
    }
    copy.flags = (uint8_t)flags;
    VEC_PUSH(a->program->arena, code, copy);
}

/* ---- Clearing one gap ---- */

/* The dwords that would have to move out of a window, or UINT32_MAX if some cannot. */
static uint32_t cost_to_clear(const struct allocator *a, unsigned reg, unsigned dwords,
                              const struct reg_set *pinned)
{
    uint32_t cost = 0;

    if (reg_set_any(pinned, reg, dwords))
        return UINT32_MAX;
    for (unsigned at = reg; at < reg + dwords; at++)
        if (reg_set_any(&a->taken, at, 1) && (at == reg || a->home[a->owner[at]] == at))
            cost += mir_class_of(a->program, a->owner[at]).dwords;
    return cost;
}

static bool evict_window(struct allocator *a, unsigned reg, unsigned dwords,
                         const struct reg_set *still_read)
{
    struct move evicted[ISA_MAX_TUPLE_DWORDS];
    struct reg_set in_the_way;
    unsigned count = 0;

    for (unsigned i = 0; i < COUNT_OF(in_the_way.words); i++)
        in_the_way.words[i] = a->taken.words[i] | still_read->words[i];
    reg_set_add(&in_the_way, reg, dwords);
    for (unsigned at = reg; at < reg + dwords; at++) {
        if (!reg_set_any(&a->taken, at, 1) || (at != reg && a->home[a->owner[at]] != at))
            continue;
        struct mir_class class_ = mir_class_of(a->program, a->owner[at]);
        unsigned to = lowest_gap(&in_the_way, class_, a->budget.of[class_.bank]);
        if (to == ISA_REG_NONE)
            return false;
        reg_set_add(&in_the_way, to, class_.dwords);
        evicted[count++] = (struct move){.value = a->owner[at], .to = (uint16_t)to};
    }
    for (unsigned i = 0; i < count; i++) {
        add_move(a, evicted[i].value, evicted[i].to);
        vacate(a, evicted[i].value);
        occupy(a, evicted[i].value, evicted[i].to);
    }
    return true;
}

unsigned clear_gap(struct allocator *a, struct mir_class class_, const struct reg_set *still_read,
                   const struct reg_set *pinned)
{
    unsigned first = first_reg_of(class_.bank), best = ISA_REG_NONE;
    uint32_t best_cost = UINT32_MAX;

    for (unsigned reg = first; reg + class_.dwords <= first + a->budget.of[class_.bank];
         reg += alignment_of(class_)) {
        uint32_t cost = cost_to_clear(a, reg, class_.dwords, pinned);
        if (cost < best_cost) {
            best_cost = cost;
            best = reg;
        }
    }
    return best != ISA_REG_NONE && evict_window(a, best, class_.dwords, still_read) ? best
                                                                                    : ISA_REG_NONE;
}

/* ---- Packing a whole bank ---- */

static unsigned pack_from(const struct allocator *a, const u32_vec *values, unsigned reg,
                          bool downwards, uint16_t *regs)
{
    for (unsigned dwords = ISA_MAX_TUPLE_DWORDS; dwords; dwords--) {
        for (uint32_t i = 0; i < values->count; i++) {
            if (mir_class_of(a->program, values->items[i]).dwords != dwords)
                continue;
            regs[i] = (uint16_t)(downwards ? reg - dwords : reg);
            reg = downwards ? reg - dwords : reg + dwords;
        }
    }
    return reg;
}

void pack_values(const struct allocator *a, const u32_vec *values, enum mir_bank bank,
                 uint16_t *regs)
{
    unsigned end = pack_from(a, values, first_reg_of(bank), false, regs);

    DIAG_ASSERT(a->program->diag, end <= first_reg_of(bank) + a->budget.of[bank]);
}

static void add_once(struct allocator *a, u32_vec *values, mir_value value)
{
    VEC_EACH(mir_value, known, values)
        if (*known == value)
            return;
    VEC_PUSH(a->program->scratch, values, value);
}

static bool is_numbered(const struct allocator *a, const struct mir_operand *operand,
                        enum mir_bank bank)
{
    return operand->kind == MIR_VALUE && mir_class_of(a->program, operand->value).bank == bank &&
           !operand->fixed;
}

static unsigned move_packed(struct allocator *a, const u32_vec *values, unsigned reg,
                            bool downwards)
{
    uint16_t *regs = ARENA_NEW(a->program->scratch, uint16_t, values->count);

    reg = pack_from(a, values, reg, downwards, regs);
    for (uint32_t i = 0; i < values->count; i++) {
        add_move(a, values->items[i], regs[i]);
        a->home[values->items[i]] = regs[i];
    }
    return reg;
}

/* Results that must keep clear of the sources are packed among them, as aligning them afterwards
 * could leave a hole. Returns where both end, and sets the results' registers. */
static unsigned pack_together(struct allocator *a, const u32_vec *ending, const u32_vec *results,
                              unsigned first, uint16_t *result_regs)
{
    u32_vec all = {0};
    uint16_t *regs = ARENA_NEW(a->program->scratch, uint16_t, ending->count + results->count);

    VEC_EACH(const mir_value, value, ending)
        VEC_PUSH(a->program->scratch, &all, *value);
    VEC_EACH(const mir_value, value, results)
        VEC_PUSH(a->program->scratch, &all, *value);
    unsigned end = pack_from(a, &all, first, false, regs);
    for (uint32_t i = 0; i < ending->count; i++) {
        add_move(a, ending->items[i], regs[i]);
        a->home[ending->items[i]] = regs[i];
    }
    for (uint32_t i = 0; i < results->count; i++)
        result_regs[i] = regs[ending->count + i];
    return end;
}

/* Values that live on go to the top, and those that end here to the bottom, a tied one first. The
 * results then go to the bottom too. Sizes are powers of two where alignment matters, so the widest
 * first leaves no hole. */
void repack_for(struct allocator *a, struct mir_inst *inst, enum mir_bank bank)
{
    u32_vec through = {0}, tied = {0}, ending = {0}, results = {0};
    unsigned first = first_reg_of(bank), end = first + a->budget.of[bank];

    for (unsigned reg = first; reg < (bank == MIR_SGPR ? ISA_REG_VCC : ISA_REG_COUNT); reg++)
        if (reg_set_any(&a->taken, reg, 1) && a->home[a->owner[reg]] == reg)
            VEC_PUSH(a->program->scratch, &through, a->owner[reg]);
    VEC_EACH(mir_value, value, &through)
        vacate(a, *value);
    for (const struct mir_operand *use = mir_uses(inst); use < mir_uses(inst) + inst->use_count;
         use++)
        if (is_numbered(a, use, bank) && use->last && a->home[use->value] != ISA_REG_VCC)
            add_once(a, use->tied ? &tied : &ending, use->value);
    for (const struct mir_operand *def = mir_defs(inst); def < mir_uses(inst); def++)
        if (is_numbered(a, def, bank))
            add_once(a, &results, def->value);

    unsigned lowest_kept = move_packed(a, &through, end, true);
    unsigned read_end = move_packed(a, &tied, first, false), written_end;
    uint16_t *regs = ARENA_NEW(a->program->scratch, uint16_t, results.count);
    if (mir_clobbers_early(a->program, inst)) {
        written_end = pack_together(a, &ending, &results, read_end, regs);
    } else {
        read_end = move_packed(a, &ending, read_end, false);
        written_end = pack_from(a, &results, first, false, regs);
    }
    VEC_EACH(mir_value, value, &through)
        occupy(a, *value, a->home[*value]);
    DIAG_ASSERT(a->program->diag, max_u32(read_end, written_end) <= lowest_kept);
    for (struct mir_operand *def = mir_defs(inst); def < mir_uses(inst); def++)
        if (is_numbered(a, def, bank))
            def->reg = *regs++;
}
