/* builder_values.c: the builder's instructions, and their numbering.
 *
 * One hash table holds every constant and pure value. Nothing is removed when a block goes out of
 * sight: a match from such a block is simply replaced.
 */
#include "ir/builder_parts.h"
#include "ir/evaluate.h"
#include "support/map.h"

enum { MAX_FOLD_DEPTH = 8 };

/* A record is never copied whole here. Its fields have just been written one by one, and a wide
 * load of them would wait until they have all reached the cache. */
static inline struct ir_inst *write_record(struct ir_inst *to, uint64_t head, ir_ref x, ir_ref y,
                                           ir_ref z, uint32_t imm)
{
    memcpy(to, &head, sizeof head);
    to->arg[0] = x;
    to->arg[1] = y;
    to->arg[2] = z;
    to->imm = imm;
    return to;
}

static inline uint64_t head_of(const struct ir_inst *inst)
{
    uint64_t head;
    memcpy(&head, inst, sizeof head);
    return head;
}

static inline ir_ref append(struct ir_builder *b, uint64_t head, ir_ref x, ir_ref y, ir_ref z,
                            uint32_t imm, uint32_t block)
{
    struct ir_function *function = &b->function;
    ir_ref ref = function->insts.count;

    struct ir_inst *added = write_record(&function->insts.items[ref], head, x, y, z, imm);
    added->block = block;
    added->origin = b->origin;
    function->insts.count++;
    ir_note_op(function, (uint8_t)head);
    b->bounds.items[ref] = ir_bounds_of(b->module, function, added, b->bounds.items);
    return ref;
}

/* ---- Numbering ---- */

/* Where to look for a value in the table: first at `at`, then from `next` on. */
struct probe {
    uint32_t at, next;
};

/* The first place follows from the latest operand, which is mostly a recent value. So a large
 * function works its way along the table, and seldom misses the cache. The first two operands count
 * the same in either order. */
static inline struct probe probe_for(uint64_t head, ir_ref x, ir_ref y, ir_ref z, uint32_t imm)
{
    uint32_t hash = (uint32_t)(((head + map_key(imm, z << 12)) * UINT64_C(0xff51afd7ed558ccd) +
                                map_key(x ^ y, x + y) * UINT64_C(0x9e3779b97f4a7c15)) >>
                               34);
    return (struct probe){3 * max_u32(x, y) + (hash >> 28), hash};
}

static inline ir_ref *next_slot(const struct ir_builder *b, struct probe *probe)
{
    ir_ref *slot = &b->numbered.refs[probe->at & b->numbered.mask];

    probe->at = probe->next++;
    return slot;
}

static struct probe probe_for_record(const struct ir_builder *b, const struct ir_inst *inst)
{
    if (!ir_has_list(inst))
        return probe_for(head_of(inst), inst->arg[0], inst->arg[1], inst->arg[2], inst->imm);
    const ir_ref *args = b->function.lists.items + inst->list.first;
    uint32_t stirred = 0, latest = 0;
    for (uint32_t i = 0; i < inst->list.count; i++) {
        stirred = stirred * 0x01000193 + args[i];
        latest = max_u32(latest, args[i]);
    }
    return probe_for(head_of(inst), latest, 0, 0, inst->imm + stirred);
}

static void resize_table(struct ir_builder *b, uint32_t size)
{
    const ir_ref *old = b->numbered.refs;
    uint32_t old_size = old ? b->numbered.mask + 1 : 0;

    b->numbered.refs = ARENA_ZEROED(b->module->scratch, ir_ref, size);
    b->numbered.mask = size - 1;
    for (uint32_t i = 0; i < old_size; i++) {
        if (!old[i])
            continue;
        struct probe probe = probe_for_record(b, ir_peek(b, old[i]));
        ir_ref *slot = next_slot(b, &probe);
        while (*slot)
            slot = next_slot(b, &probe);
        *slot = old[i];
    }
}

/* The table is kept under half full by growing with the instructions. */
static void reserve(struct ir_builder *b, uint32_t room)
{
    VEC_RESERVE(b->function.arena, &b->function.insts, room);
    b->function.insts.capacity = min_u32(b->function.insts.capacity, IR_MAX_INSTS);
    b->bounds.count = b->function.insts.count;
    VEC_RESERVE(b->module->scratch, &b->bounds, b->function.insts.capacity - b->bounds.count);
    resize_table(b, UINT32_C(4) << highest_bit(b->function.insts.capacity));
}

static void make_room(struct ir_builder *b)
{
    if (b->function.insts.count == IR_MAX_INSTS)
        diag_fail(b->module->diag, GCNC_ERROR_LIMIT, "the shader has more than %d instructions",
                  IR_MAX_INSTS);
    reserve(b, b->function.insts.count);
}

static inline void ensure_room(struct ir_builder *b)
{
    if (UNLIKELY(b->function.insts.count == b->function.insts.capacity))
        make_room(b);
}

ir_ref ir_append(struct ir_builder *b, const struct ir_inst *inst)
{
    ensure_room(b);
    return append(b, ir_head(inst), inst->arg[0], inst->arg[1], inst->arg[2], inst->imm,
                  inst->block);
}

static bool is_in_sight(const struct ir_builder *b, const struct ir_inst *inst)
{
    return ir_block_at(&b->function, inst->block)->scope_end == IR_STILL_OPEN;
}

static ALWAYS_INLINE ir_ref number(struct ir_builder *b, uint64_t head, ir_ref x, ir_ref y,
                                   ir_ref z, uint32_t imm, uint32_t block)
{
    ensure_room(b);
    for (struct probe probe = probe_for(head, x, y, z, imm);;) {
        ir_ref *slot = next_slot(b, &probe);
        if (*slot) {
            const struct ir_inst *old = ir_peek(b, *slot);
            if (head_of(old) != head || old->imm != imm || old->arg[2] != z ||
                !((old->arg[0] == x && old->arg[1] == y) ||
                  (old->arg[0] == y && old->arg[1] == x && ir_has_trait(old, IR_TRAIT_COMMUTES))))
                continue;
            if (is_in_sight(b, old))
                return *slot;
        }
        return *slot = append(b, head, x, y, z, imm, block);
    }
}

static ir_ref number_list(struct ir_builder *b, const struct ir_inst *inst)
{
    const ir_ref *lists = b->function.lists.items;

    ensure_room(b);
    for (struct probe probe = probe_for_record(b, inst);;) {
        ir_ref *slot = next_slot(b, &probe);
        if (*slot) {
            const struct ir_inst *old = ir_peek(b, *slot);
            if (head_of(old) != head_of(inst) || old->imm != inst->imm ||
                old->list.count != inst->list.count ||
                memcmp(lists + old->list.first, lists + inst->list.first,
                       inst->list.count * sizeof *lists) != 0)
                continue;
            if (is_in_sight(b, old))
                return *slot;
        }
        return *slot = ir_append(b, inst);
    }
}

/* ---- Building ---- */

void ir_builder_init_in(struct ir_builder *b, struct ir_module *module, struct arena *arena,
                        const char *name, uint32_t expected_insts)
{
    uint32_t room = min_u32(expected_insts, IR_MAX_INSTS) + 16;

    *b = (struct ir_builder){
        .module = module, .function = {.name = name, .arena = arena}, .reachable = true};
    reserve(b, room);
    VEC_RESERVE(b->function.arena, &b->function.lists, room / 4);
    VEC_RESERVE(b->function.arena, &b->function.blocks, room / 16);
    VEC_RESERVE(module->scratch, &b->labels, room / 8);
    ir_append(b, &(struct ir_inst){.op = IR_NOP});
    VEC_PUSH(b->function.arena, &b->function.blocks,
             (struct ir_block){.first = 1, .scope_end = IR_STILL_OPEN});
}

ir_ref ir_const(struct ir_builder *b, enum ir_type type, uint64_t bits)
{
    bits &= low_mask(ir_type_bits(type));
    return number(b, ir_plain_head(IR_CONST, type), (uint32_t)bits, (uint32_t)(bits >> 32), 0, 0,
                  0);
}

ir_ref ir_float(struct ir_builder *b, enum ir_type type, double value)
{
    return ir_const(b, type, ir_float_bits(type, value));
}

ir_ref ir_undef(struct ir_builder *b, enum ir_type type)
{
    return number(b, ir_plain_head(IR_UNDEF, type), 0, 0, 0, 0, 0);
}

static bool reads_floats(enum ir_op op)
{
    return ir_ops[op].operands[0] == 'F' || ir_ops[op].operands[0] == 'f';
}

/* Rules build their results through the builder, so they may nest, to a fixed depth. */
static ir_ref simplify(struct ir_builder *b, const struct ir_inst *inst)
{
    bool was_exact = b->exact;

    if (b->fold_depth == MAX_FOLD_DEPTH)
        return 0;
    b->fold_depth++;
    b->exact = inst->flags & IR_EXACT;
    ir_ref simpler = ir_fold(b, inst);
    b->exact = was_exact;
    b->fold_depth--;
    return simpler;
}

static bool is_repeatable(const struct ir_builder *b, const struct ir_inst *inst)
{
    return (ir_has_trait(inst, IR_TRAIT_PURE) || (inst->flags & IR_INVARIANT)) && b->module->fold;
}

ir_ref ir_emit_parts(struct ir_builder *b, uint64_t head, ir_ref x, ir_ref y, ir_ref z,
                     uint32_t imm)
{
    struct ir_inst own;
    enum ir_op op = (uint8_t)head;
    ir_ref other;

    DIAG_ASSERT(b->module->diag, b->reachable);
    if (UNLIKELY(b->exact) && reads_floats(op))
        head |= ir_head(&(struct ir_inst){.flags = IR_EXACT});
    if (UNLIKELY(b->forwarded) && b->module->fold) {
        x = ir_resolve(b, x);
        y = ir_resolve(b, y);
        z = ir_resolve(b, z);
    }
    if (ir_peek(b, x)->op == IR_CONST && (ir_ops[op].traits & IR_TRAIT_COMMUTES) &&
        b->module->fold) {
        other = x;
        x = y;
        y = other;
    }
    write_record(&own, head, x, y, z, imm)->block = b->block;
    if (b->module->fold && (other = simplify(b, &own)))
        return other;
    if (b->expand && b->expand(b, &own, &other))
        return other;
    if (is_repeatable(b, &own))
        return number(b, head, x, y, z, imm, b->block);
    ensure_room(b);
    return append(b, head, x, y, z, imm, b->block);
}

void ir_set_list(struct ir_builder *b, struct ir_inst *inst, const ir_ref *args, uint32_t count)
{
    u32_vec *lists = &b->function.lists;

    VEC_RESERVE(b->function.arena, lists, count + 1);
    inst->list.first = lists->count;
    inst->list.count = count;
    for (uint32_t i = 0; i < count; i++)
        lists->items[lists->count++] = ir_resolve(b, args[i]);
}

ir_ref ir_emit_list(struct ir_builder *b, const struct ir_inst *inst, const ir_ref *args,
                    uint32_t count)
{
    struct ir_inst own = *inst;
    bool folds = own.op == IR_PACK && b->module->fold;

    DIAG_ASSERT(b->module->diag, b->reachable);
    ir_ref simpler = folds ? ir_fold_pack(b, own.type, args, count) : 0;
    if (simpler)
        return simpler;
    own.block = b->block;
    ir_set_list(b, &own, args, count);
    if (b->expand && b->expand(b, &own, &simpler))
        return simpler;
    return is_repeatable(b, &own) ? number_list(b, &own) : ir_append(b, &own);
}

ir_ref ir_op3(struct ir_builder *b, enum ir_op op, ir_ref x, ir_ref y, ir_ref z)
{
    char result = ir_ops[op].result;
    enum ir_type type = result == 'T'   ? ir_type_of(b, op == IR_SELECT ? y : x)
                        : result == 'b' ? IR_I1
                        : result == 'w' ? IR_I32
                        : result == 'q' ? IR_I64
                                        : IR_VOID;

    DIAG_ASSERT(b->module->diag, result != 'x');
    return ir_emit_parts(b, ir_plain_head(op, type), x, y, z, 0);
}

ir_ref ir_convert(struct ir_builder *b, enum ir_op op, enum ir_type type, ir_ref x)
{
    return ir_emit(b, &(struct ir_inst){.op = (uint8_t)op, .type = (uint8_t)type, .arg = {x}});
}

ir_ref ir_extract(struct ir_builder *b, enum ir_type type, ir_ref x, uint32_t index)
{
    if (type == ir_type_of(b, x))
        return x;
    return ir_emit(
        b, &(struct ir_inst){.op = IR_EXTRACT, .type = (uint8_t)type, .arg = {x}, .imm = index});
}

ir_ref ir_pack(struct ir_builder *b, const ir_ref *pieces, uint32_t count)
{
    if (count == 1)
        return pieces[0];
    enum ir_type type = ir_type_of_bits(count * ir_type_bits(ir_type_of(b, pieces[0])));
    DIAG_ASSERT(b->module->diag, type != IR_VOID);
    return ir_emit_list(b, &(struct ir_inst){.op = IR_PACK, .type = (uint8_t)type}, pieces, count);
}

ir_ref ir_resize(struct ir_builder *b, enum ir_type type, ir_ref x, bool is_signed)
{
    if (type <= ir_type_of(b, x))
        return ir_extract(b, type, x, 0);
    return ir_convert(b, is_signed ? IR_SEXT : IR_ZEXT, type, x);
}

ir_ref ir_leaf(struct ir_builder *b, enum ir_op op, enum ir_type type, uint32_t imm)
{
    return ir_emit(b, &(struct ir_inst){.op = (uint8_t)op, .type = (uint8_t)type, .imm = imm});
}
