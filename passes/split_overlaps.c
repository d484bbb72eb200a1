/* split_overlaps.c: the part of sroa that cuts up accesses which overlap.
 *
 * Every access to a slot marks its two ends. One with a mark strictly inside it is halved, and so
 * are its halves. Aligned pieces of such sizes nest, so they end up equal or apart. An access that
 * is not aligned to its size marks each of its bytes.
 *
 *     store.i64 s, x; load.i32 s + 4   =>   store.i32 s, x.low; store.i32 s + 4, x.high; load.i32
 */
#include "ir/rewrite.h"
#include "passes/sroa.h"
#include "support/map.h"

struct cuts {
    const bool *chosen;
    struct map marks; /* (slot, offset) to 1 */
};

/* The slot of an access that is to be cut, or NULL. */
static const struct ir_inst *slot_of(const struct cuts *cuts, const struct ir_function *function,
                                     const struct ir_inst *inst)
{
    const struct ir_inst *slot = ir_accessed_slot(function, inst);

    return slot && cuts->chosen[slot->imm] && ir_at(function, inst->arg[1])->op == IR_CONST &&
                   ir_access_type(function, inst) <= IR_I64
               ? slot
               : NULL;
}

static bool is_cut(const struct cuts *cuts, uint32_t slot, uint32_t offset, uint32_t bytes)
{
    for (uint32_t i = 1; i < bytes; i++)
        if (map_get(&cuts->marks, map_key(slot, offset + i)))
            return true;
    return false;
}

static ir_ref emit_pieces(struct ir_rewrite *r, uint32_t slot, struct ir_inst access)
{
    struct ir_builder *b = r->b;
    enum ir_type type = ir_access_type(&b->function, &access), half = type - 1;
    ir_ref data = access.arg[2], halves[2];

    if (!is_cut(r->pass, slot, access.imm, ir_type_bytes(type)))
        return ir_emit(b, &access);
    access.align_log2 = (uint8_t)min_u32(access.align_log2, lowest_bit(ir_type_bytes(half)));
    for (uint32_t i = 0; i < 2; i++, access.imm += ir_type_bytes(half)) {
        if (data)
            access.arg[2] = ir_extract(b, half, data, i);
        else
            access.type = half;
        halves[i] = emit_pieces(r, slot, access);
    }
    return data ? 0 : ir_pack(b, halves, 2);
}

static ir_ref visit(struct ir_rewrite *r, ir_ref old, struct ir_inst *inst)
{
    const struct ir_inst *slot = slot_of(r->pass, r->from, ir_at(r->from, old));

    if (!slot)
        return ir_rewrite_keep(r, inst);
    inst->imm += ir_peek(r->b, inst->arg[1])->bits.low;
    inst->arg[1] = ir_i32(r->b, 0);
    return emit_pieces(r, slot->imm, *inst);
}

void split_overlaps(struct ir_module *module, const bool *chosen)
{
    const struct ir_function *function = ir_current(module);
    struct cuts cuts = {.chosen = chosen};

    VEC_EACH(const struct ir_inst, inst, &function->insts) {
        const struct ir_inst *slot = slot_of(&cuts, function, inst);
        if (!slot)
            continue;
        uint32_t offset = ir_at(function, inst->arg[1])->bits.low + inst->imm;
        uint32_t bytes = ir_type_bytes(ir_access_type(function, inst));
        for (uint32_t i = 0; i <= bytes; i += offset % bytes ? 1 : bytes)
            map_set(module->scratch, &cuts.marks, map_key(slot->imm, offset + i), 1);
    }
    ir_rewrite_current(module, visit, &cuts);
}
