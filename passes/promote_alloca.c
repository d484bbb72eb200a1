/* promote_alloca.c: keep private arrays out of scratch memory.
 *
 * Assumes:    IR_FORM_STRUCTURED and IR_FORM_INLINED, before lower-abi.
 * Guarantees: all that sroa does. An array that is still indexed goes to registers if selecting
 *             among them is cheap, else to LDS if that costs no occupancy, else to registers if it
 *             is small.
 * Cost:       a walk, and a rewrite for each of the two destinations that is used.
 */
#include "ir/rewrite.h"
#include "passes/sroa.h"

enum {
    CHEAP_SELECTS = 8,        /* for one access: about the price of going to LDS and back */
    MAX_REGISTER_BYTES = 256, /* for one array */
    MAX_SELECTS = 8192,       /* for all accesses to one array */
};

struct array {
    uint32_t indexed_accesses;
    uint32_t selects;
    bool only_dwords, escapes;
    origin_id origin;     /* of its first indexed access */
    uint32_t lds_address; /* plus one; 0 unless it goes there */
};

struct promotion {
    struct ir_module *module;
    struct array *arrays; /* by slot */
    const struct ir_bounds *bounds;
};

static void note_access(struct promotion *p, const struct ir_inst *access, struct array *array)
{
    const struct ir_function *function = ir_current(p->module);

    array->only_dwords &= ir_access_type(function, access) == IR_I32 && access->align_log2 >= 2;
    if (ir_at(function, access->arg[1])->op == IR_CONST)
        return;
    if (!p->bounds)
        p->bounds = ir_find_bounds(p->module, function);
    if (!array->indexed_accesses++)
        array->origin = access->origin;
    array->selects =
        min_u32(array->selects + reach_of(p->module, access, p->bounds).count, INT32_MAX);
}

static void survey(struct promotion *p)
{
    const struct ir_function *function = ir_current(p->module);

    for (uint32_t slot = 0; slot < p->module->slots.count; slot++)
        p->arrays[slot] =
            (struct array){.only_dwords = true, .escapes = p->module->slots.items[slot].is_global};
    VEC_EACH(struct ir_inst, inst, &function->insts) {
        const struct ir_inst *slot = ir_accessed_slot(function, inst);
        if (slot)
            note_access(p, inst, &p->arrays[slot->imm]);
    }
    for (ir_ref ref = 0; p->bounds && ref < function->insts.count; ref++) {
        struct ir_args args = ir_args(function, ir_at(function, ref));
        for (uint32_t i = ir_accessed_slot(function, ir_at(function, ref)) ? 1 : 0; i < args.count;
             i++)
            if (ir_at(function, args.items[i])->op == IR_SLOT)
                p->arrays[ir_at(function, args.items[i])->imm].escapes = true;
    }
}

/* ---- LDS ---- */

static uint64_t end_in_lds(const struct promotion *p, uint32_t slot)
{
    return align_up(p->module->info->lds_bytes, 4) +
           (uint64_t)align_up(p->module->slots.items[slot].bytes, 4) *
               shader_workgroup_lanes(p->module->info);
}

/* What keeps an array out of LDS, or NULL. */
static const char *obstacle_to_lds(const struct promotion *p, const struct target *target,
                                   uint32_t slot)
{
    const struct shader_info *info = p->module->info;
    uint32_t lanes = shader_workgroup_lanes(info);
    uint64_t end = end_in_lds(p, slot);

    if (info->stage != STAGE_COMPUTE)
        return "this stage has no LDS";
    if (shader_find_argument(info, GCNC_ARGUMENT_LOCAL_POINTER))
        return "the launch may ask for all of LDS";
    if (info->max_workgroup_lanes)
        return "LDS needs a fixed size of workgroup";
    if (!p->arrays[slot].only_dwords)
        return "LDS takes only arrays of dwords";
    if (end > target->processor->max_lds_bytes)
        return "a copy for each lane does not fit in LDS";
    if (target_resident_workgroups(target, 1, 1, (uint32_t)end, lanes) <
        target_resident_workgroups(target, 1, 1, info->lds_bytes, lanes))
        return "in LDS it would cost waves";
    return NULL;
}

static bool claim_lds(struct promotion *p, const struct target *target, uint32_t slot)
{
    if (obstacle_to_lds(p, target, slot))
        return false;
    p->arrays[slot].lds_address = align_up(p->module->info->lds_bytes, 4) + 1;
    p->module->info->lds_bytes = (uint32_t)end_in_lds(p, slot);
    return true;
}

static ir_ref local_index(struct ir_builder *b)
{
    ir_ref index = ir_i32(b, 0);

    for (uint32_t axis = 3; axis--;) {
        if (b->module->info->workgroup_size[axis] == 1)
            continue;
        index = ir_op2(b, IR_IMUL, index, ir_workgroup_size(b, axis));
        index = ir_op2(b, IR_IADD, index, ir_leaf(b, IR_BUILTIN, IR_I32, IR_LOCAL_ID_X + axis));
    }
    return index;
}

/* The lanes' copies of an element lie side by side, so in different banks. The index is clamped, so
 * that a stray one cannot reach another variable. */
static ir_ref move_to_lds(struct ir_rewrite *r, ir_ref old, struct ir_inst *inst)
{
    const struct promotion *p = r->pass;
    const struct ir_inst *slot = ir_accessed_slot(r->from, ir_at(r->from, old));
    struct ir_builder *b = r->b;

    if (!slot || !p->arrays[slot->imm].lds_address)
        return ir_rewrite_keep(r, inst);
    ir_ref offset = ir_op_imm(b, IR_IADD, inst->arg[1], inst->imm);
    offset =
        ir_op_imm(b, IR_UMIN, offset, align_up(p->module->slots.items[slot->imm].bytes, 4) - 4);
    offset = ir_op_imm(b, IR_IMUL, offset, shader_workgroup_lanes(p->module->info));
    inst->arg[1] = ir_op2(b, IR_IADD, offset, ir_op_imm(b, IR_SHL, local_index(b), 2));
    inst->arg[0] = ir_i32(b, p->arrays[slot->imm].lds_address - 1);
    inst->space = IR_SPACE_SHARED;
    inst->align_log2 = 2;
    inst->imm = 0;
    return ir_emit(b, inst);
}

/* ---- Remarks on the arrays that stay in memory ---- */

static struct text remark_about(const struct promotion *p, uint32_t index)
{
    const struct ir_slot *slot = &p->module->slots.items[index];
    struct text text = {.arena = p->module->arena};

    text_puts(&text, slot->name ? "'" : "a variable");
    text_put_line(&text, slot->name ? slot->name : "");
    text_printf(&text, "%s (%u bytes)", slot->name ? "'" : "", slot->bytes);
    return text;
}

static void explain_lds(const struct promotion *p)
{
    for (uint32_t slot = 0; slot < p->module->slots.count; slot++) {
        if (!p->arrays[slot].lds_address)
            continue;
        struct text why = remark_about(p, slot);
        text_printf(&why,
                    " is in LDS, since its index is not known when compiling: the lanes' copies "
                    "take %u bytes",
                    align_up(p->module->slots.items[slot].bytes, 4) *
                        shader_workgroup_lanes(p->module->info));
        ir_remark(p->module, REMARK_LDS, p->arrays[slot].origin, &why);
    }
}

static void say_why_in_scratch(const struct promotion *p, const struct target *target,
                               uint32_t slot, struct text *why)
{
    const struct array *array = &p->arrays[slot];
    const char *obstacle = obstacle_to_lds(p, target, slot);

    if (array->escapes || !array->indexed_accesses) {
        text_puts(why, "its address is passed on, or chosen among others");
        return;
    }
    text_puts(why, "its index is not known when compiling; ");
    if (p->module->slots.items[slot].bytes > MAX_REGISTER_BYTES)
        text_printf(why, "registers take such arrays only up to %d bytes", MAX_REGISTER_BYTES);
    else if (array->selects > MAX_SELECTS)
        text_printf(why, "in registers it would need over %d selects", MAX_SELECTS);
    else
        text_puts(why, "registers cannot take accesses that overlap or are misaligned");
    if (obstacle)
        text_printf(why, ", and %s", obstacle);
}

static void explain_scratch(struct promotion *p, const struct target *target)
{
    const struct ir_function *function = ir_current(p->module);
    bool *explained = ARENA_ZEROED(p->module->scratch, bool, p->module->slots.count);

    p->bounds = NULL;
    survey(p);
    VEC_EACH(struct ir_inst, user, &function->insts) {
        struct ir_args args = ir_args(function, user);
        for (uint32_t i = 0; i < args.count; i++) {
            const struct ir_inst *used = ir_at(function, args.items[i]);
            if (used->op != IR_SLOT || explained[used->imm])
                continue;
            origin_id place = p->arrays[used->imm].origin;
            struct text why = remark_about(p, used->imm);
            text_puts(&why, " is in scratch memory: ");
            say_why_in_scratch(p, target, used->imm, &why);
            ir_remark(p->module, REMARK_SCRATCH, place ? place : user->origin, &why);
            explained[used->imm] = true;
        }
    }
}

/* ---- The pass ---- */

void pass_promote_alloca(struct ir_module *module, const struct target *target)
{
    uint32_t count = module->slots.count;
    struct promotion p = {module, ARENA_NEW(module->scratch, struct array, count), NULL};
    bool *in_registers = ARENA_ZEROED(module->scratch, bool, count);
    bool any_in_lds = false;

    if (!ir_may_have(ir_current(module), IR_SLOT))
        return;
    survey(&p);
    for (uint32_t slot = 0; slot < count; slot++) {
        const struct array *array = &p.arrays[slot];
        if (!array->indexed_accesses || array->escapes)
            continue;
        bool small =
            module->slots.items[slot].bytes <= MAX_REGISTER_BYTES && array->selects <= MAX_SELECTS;
        bool cheap = array->selects <= (uint64_t)CHEAP_SELECTS * array->indexed_accesses;
        if (!(small && cheap) && claim_lds(&p, target, slot))
            any_in_lds = true;
        else
            in_registers[slot] = small;
    }
    promote_to_values(module, in_registers, p.bounds);
    if (any_in_lds)
        ir_rewrite_current(module, move_to_lds, &p);
    if (UNLIKELY(module->remarks)) {
        explain_lds(&p);
        explain_scratch(&p, target);
    }
}
