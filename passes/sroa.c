/* sroa.c: turn private variables into SSA values. This is sroa, and the first half of
 * promote-alloca.
 *
 * Assumes:    IR_FORM_STRUCTURED and IR_FORM_INLINED.
 * Guarantees: a slot is gone if it is only the base of loads and stores, and any two of those cover
 *             either the same bytes or different ones. For sroa their offsets must be constant,
 *             and accesses that overlap, as through a union or a copy, are first cut until so.
 *             promote-alloca also takes small arrays that are indexed: an access then selects
 *             among the elements that it may reach.
 * Cost:       one walk, and a rewrite if there is such a slot.
 */
#include "passes/sroa.h"
#include "ir/rewrite.h"
#include "support/map.h"

/* The bytes that accesses cover together. */
struct cell {
    uint32_t offset_bytes;
    enum ir_type type;
    bool has_variable;
    ir_variable variable;
};

struct sroa {
    struct ir_module *module;
    const struct ir_function *function;
    const bool *indexable;          /* by slot, or NULL */
    const struct ir_bounds *bounds; /* if there is such a slot */
    bool *overlapped;               /* by slot: whether cutting its accesses would free it */
    bool *stays;                    /* by slot */
    uint32_t *cell_of_access;
    struct map cell_of_byte; /* (slot, offset) to a cell's index plus one */
    VEC(struct cell) cells;
};

struct reach reach_of(const struct ir_module *module, const struct ir_inst *access,
                      const struct ir_bounds *bounds)
{
    const struct ir_function *function = ir_current(module);
    uint32_t bytes = ir_type_bytes(ir_access_type(function, access));
    uint32_t size = module->slots.items[ir_at(function, access->arg[0])->imm].bytes;
    struct ir_bounds offset = bounds[access->arg[1]];
    uint32_t step = UINT32_C(1) << lowest_bit(offset.may_have | UINT32_C(1) << 31);
    struct reach reach = {access->imm, max_u32(step, bytes), 0};

    if (step < bytes)
        reach.first = align_up(reach.first, bytes);
    if (bytes <= size && reach.first <= size - bytes && UINT32_C(1) << access->align_log2 >= bytes)
        reach.count = min_u32(offset.max, size - bytes - reach.first) / reach.step + 1;
    return reach;
}

/* Returns the cell's index plus one, or 0 if another one overlaps it. */
static uint32_t claim_cell(struct sroa *s, uint32_t slot, uint32_t offset, enum ir_type type)
{
    uint32_t found = map_get(&s->cell_of_byte, map_key(slot, offset));

    if (found) {
        const struct cell *cell = &s->cells.items[found - 1];
        return cell->offset_bytes == offset && cell->type == type ? found : 0;
    }
    VEC_PUSH(s->module->scratch, &s->cells, (struct cell){offset, type, false, 0});
    for (uint32_t i = 0; i < ir_type_bytes(type); i++) {
        if (i && map_get(&s->cell_of_byte, map_key(slot, offset + i)))
            return 0;
        map_set(s->module->scratch, &s->cell_of_byte, map_key(slot, offset + i), s->cells.count);
    }
    return s->cells.count;
}

static bool claim_cells(struct sroa *s, uint32_t slot, ir_ref ref)
{
    const struct ir_inst *access = ir_at(s->function, ref);
    const struct ir_inst *offset = ir_at(s->function, access->arg[1]);
    enum ir_type type = ir_access_type(s->function, access);

    if (offset->op == IR_CONST) {
        s->cell_of_access[ref] = claim_cell(s, slot, offset->bits.low + access->imm, type);
        s->overlapped[slot] |= !s->cell_of_access[ref];
        return true;
    }
    if (!s->indexable || !s->indexable[slot])
        return false;
    struct reach reach = reach_of(s->module, access, s->bounds);
    for (uint32_t i = 0; i < reach.count; i++)
        if (!claim_cell(s, slot, reach.first + i * reach.step, type))
            return false;
    return reach.count;
}

static void examine(struct sroa *s, ir_ref ref)
{
    struct ir_inst *inst = ir_at(s->function, ref);
    const struct ir_inst *slot = ir_accessed_slot(s->function, inst);
    struct ir_args args = ir_args(s->function, inst);

    if (slot && !s->stays[slot->imm])
        s->stays[slot->imm] = !claim_cells(s, slot->imm, ref);
    for (uint32_t i = slot ? 1 : 0; i < args.count; i++)
        if (UNLIKELY(ir_at(s->function, args.items[i])->op == IR_SLOT))
            s->stays[ir_at(s->function, args.items[i])->imm] = true;
}

/* ---- Rewriting ---- */

static ir_variable variable_of(struct ir_rewrite *r, uint32_t cell_number)
{
    struct cell *cell = &((struct sroa *)r->pass)->cells.items[cell_number - 1];

    if (!cell->has_variable)
        cell->variable = ir_new_variable(r->b, cell->type);
    cell->has_variable = true;
    return cell->variable;
}

/* An offset outside the array reads its first element, and writes none. */
static ir_ref select_elements(struct ir_rewrite *r, const struct ir_inst *access,
                              const struct ir_inst *inst, uint32_t slot)
{
    const struct sroa *s = r->pass;
    struct reach reach = reach_of(s->module, access, s->bounds);
    ir_ref value = 0;

    for (uint32_t i = 0, offset = reach.first; i < reach.count; i++, offset += reach.step) {
        ir_variable variable = variable_of(r, map_get(&s->cell_of_byte, map_key(slot, offset)));
        ir_ref element = ir_read_variable(r->b, variable);
        ir_ref meant = ir_op_imm(r->b, IR_IEQ, inst->arg[1], offset - access->imm);
        if (inst->op == IR_STORE)
            ir_write_variable(r->b, variable,
                              ir_op3(r->b, IR_SELECT, meant, inst->arg[2], element));
        else
            value = value ? ir_op3(r->b, IR_SELECT, meant, element, value) : element;
    }
    return value;
}

static ir_ref visit(struct ir_rewrite *r, ir_ref old, struct ir_inst *inst)
{
    const struct sroa *s = r->pass;
    const struct ir_inst *access = ir_at(r->from, old);
    const struct ir_inst *slot = ir_accessed_slot(r->from, access);

    if (inst->op == IR_SLOT && !s->stays[inst->imm])
        return ir_undef(r->b, IR_I32);
    if (!slot || s->stays[slot->imm])
        return ir_rewrite_keep(r, inst);
    if (ir_at(r->from, access->arg[1])->op != IR_CONST)
        return select_elements(r, access, inst, slot->imm);

    ir_variable variable = variable_of(r, s->cell_of_access[old]);
    if (inst->op == IR_LOAD)
        return ir_read_variable(r->b, variable);
    ir_write_variable(r->b, variable, inst->arg[2]);
    return 0;
}

static bool any_slot_goes(const struct sroa *s)
{
    VEC_EACH(struct ir_inst, inst, &s->function->insts)
        if (inst->op == IR_SLOT && !s->stays[inst->imm])
            return true;
    return false;
}

static struct sroa survey(struct ir_module *module, const bool *indexable,
                          const struct ir_bounds *bounds)
{
    struct sroa s = {module, ir_current(module), indexable, .bounds = bounds};

    s.stays = ARENA_ZEROED(module->scratch, bool, module->slots.count);
    for (uint32_t slot = 0; slot < module->slots.count; slot++)
        s.stays[slot] = module->slots.items[slot].is_global;
    s.overlapped = ARENA_ZEROED(module->scratch, bool, module->slots.count);
    s.cell_of_access = ARENA_NEW(module->scratch, uint32_t, s.function->insts.count);
    for (ir_ref ref = 0; ref < s.function->insts.count; ref++)
        examine(&s, ref);
    return s;
}

/* Makes the slots with overlapping accesses stay. Returns whether there are any that else would
 * have gone. */
static bool keep_overlapped(struct sroa *s)
{
    bool any = false;

    for (uint32_t slot = 0; slot < s->module->slots.count; slot++) {
        any |= s->overlapped[slot] &= !s->stays[slot];
        s->stays[slot] |= s->overlapped[slot];
    }
    return any;
}

bool promote_to_values(struct ir_module *module, const bool *indexable,
                       const struct ir_bounds *bounds)
{
    struct sroa s = survey(module, indexable, bounds);

    if (keep_overlapped(&s)) {
        split_overlaps(module, s.overlapped);
        s = survey(module, indexable, bounds ? ir_find_bounds(module, ir_current(module)) : NULL);
        keep_overlapped(&s);
    }
    if (!any_slot_goes(&s))
        return false;
    ir_rewrite_current(module, visit, &s);
    return true;
}

void pass_sroa(struct ir_module *module, const struct target *target)
{
    (void)target;
    if (ir_may_have(ir_current(module), IR_SLOT))
        promote_to_values(module, NULL, NULL);
}
