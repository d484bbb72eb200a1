/* spill_slots.c: a linear scan. A slot is in use from its first access to its last in the order of
 * the code, and to the end of any loop that it is carried into. */
#include "regalloc/spill_slots.h"

struct slot {
    uint32_t first_block, last_block;
    const struct mir_inst *last_access; /* NULL if it lasts to the end of `last_block` */
    uint32_t dwords;                    /* 0 until it is first seen */
    uint32_t place;                     /* plus one */
};

struct scan {
    struct mir_program *program;
    enum mir_bank bank;
    struct slot *slots;
    u32_vec free_places[ISA_MAX_TUPLE_DWORDS + 1]; /* by size */
    uint32_t dwords;
};

static struct slot *slot_of(const struct scan *s, const struct mir_inst *inst)
{
    if ((inst->op != P_SPILL && inst->op != P_RELOAD) ||
        mir_class_of(s->program, inst->operands->value).bank != s->bank)
        return NULL;
    return &s->slots[inst->mods.offset];
}

static void note_access(struct slot *slot, const struct mir_inst *inst, uint32_t block,
                        const u32_vec *headers, const struct mir_program *program)
{
    if (!slot->dwords)
        *slot = (struct slot){.first_block = block, .dwords = inst->operands->dwords};
    uint32_t outermost = sorted_lower_bound(headers, slot->first_block + 1);
    if (outermost < headers->count) {
        slot->last_block = VEC_LAST(&mir_block_at(program, headers->items[outermost])->wave.preds);
        slot->last_access = NULL;
    } else {
        slot->last_block = block;
        slot->last_access = inst;
    }
}

static void find_lifetimes(struct scan *s)
{
    u32_vec headers = {0}; /* of the loops around the block */

    for (uint32_t index = 0; index < s->program->blocks.count; index++) {
        const struct mir_block *block = mir_block_at(s->program, index);
        if (block->wave.preds.count && VEC_LAST(&block->wave.preds) >= index)
            VEC_PUSH(s->program->scratch, &headers, index);
        VEC_EACH(struct mir_inst, inst, &block->insts)
            if (slot_of(s, inst))
                note_access(slot_of(s, inst), inst, index, &headers, s->program);
        if (headers.count &&
            VEC_LAST(&mir_block_at(s->program, VEC_LAST(&headers))->wave.preds) == index)
            headers.count--;
    }
}

static void take_place(struct scan *s, struct slot *slot)
{
    u32_vec *free_places = &s->free_places[slot->dwords];

    slot->place = free_places->count ? VEC_POP(free_places) : s->dwords + 1;
    s->dwords = max_u32(s->dwords, slot->place - 1 + slot->dwords);
}

static void free_place(struct scan *s, const struct slot *slot)
{
    VEC_PUSH(s->program->scratch, &s->free_places[slot->dwords], slot->place);
}

uint32_t assign_spill_slots(struct mir_program *program, enum mir_bank bank, uint32_t count)
{
    struct scan s = {.program = program,
                     .bank = bank,
                     .slots = ARENA_ZEROED(program->scratch, struct slot, count)};
    u32_vec *ending = ARENA_ZEROED(program->scratch, u32_vec, program->blocks.count);

    find_lifetimes(&s);
    for (uint32_t i = 0; i < count; i++)
        if (s.slots[i].dwords && !s.slots[i].last_access)
            VEC_PUSH(program->scratch, &ending[s.slots[i].last_block], i);

    for (uint32_t index = 0; index < program->blocks.count; index++) {
        VEC_EACH(struct mir_inst, inst, &mir_block_at(program, index)->insts) {
            struct slot *slot = slot_of(&s, inst);
            if (!slot)
                continue;
            if (!slot->place)
                take_place(&s, slot);
            inst->mods.offset = (int32_t)slot->place - 1;
            if (slot->last_access == inst)
                free_place(&s, slot);
        }
        VEC_EACH(uint32_t, slot, &ending[index])
            free_place(&s, &s.slots[*slot]);
    }
    return s.dwords;
}
