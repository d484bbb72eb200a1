/* mutations.c: changes words and whole instructions.
 *
 * Noise alone rarely gets past the first checks. So most changes borrow from the module itself,
 * which often leaves it valid enough to go through every pass.
 */
#include "tests/mutate/mutations.h"

#include "support/vec.h"

enum { OPCODE_MASK = 0xffff, LENGTH_SHIFT = 16, MOST_CHANGES = 3 };

/* The first word of each has only the opcode, until the module is put together again. */
typedef VEC(u32_vec) instruction_vec;

struct mutant {
    struct arena *arena;
    struct prng *prng;
    instruction_vec instructions;
};

static u32_vec *any_instruction(struct mutant *m)
{
    return &m->instructions.items[prng_below(m->prng, m->instructions.count)];
}

/* An operand, or the opcode of an instruction that has none. */
static uint32_t *any_operand(struct mutant *m, u32_vec *inst)
{
    return &inst->items[inst->count > 1 ? prng_between(m->prng, 1, inst->count - 1) : 0];
}

/* Another instruction with the same opcode, if a few tries find one. */
static u32_vec *any_relative(struct mutant *m, const u32_vec *inst)
{
    enum { TRIES = 64 };
    u32_vec *other = any_instruction(m);
    for (int i = 0; i < TRIES && (other == inst || other->items[0] != inst->items[0]); i++)
        other = any_instruction(m);
    return other;
}

static uint32_t disturbed(struct prng *prng, uint32_t word)
{
    static const uint32_t edges[] = {0,       1,        2,          3,          4,         8,
                                     16,      32,       64,         255,        1024,      0xffff,
                                     0x10000, 0x3fffff, 0x7fffffff, 0x80000000, 0xffffffff};
    switch (prng_below(prng, 4)) {
    case 0: return word ^ 1u << prng_below(prng, 32);
    case 1: return word + prng_below(prng, 9) - 4;
    case 2: return PRNG_PICK(prng, edges);
    default: return (uint32_t)prng_next(prng);
    }
}

/* ---- Changes that keep the module a sequence of instructions ---- */

static void disturb_operand(struct mutant *m, u32_vec *inst)
{
    uint32_t *operand = any_operand(m, inst);
    *operand = disturbed(m->prng, *operand);
}

/* The value of a constant or a decoration, or the pointee of a pointer type. */
static void disturb_last_operand(struct mutant *m, u32_vec *inst)
{
    VEC_LAST(inst) = disturbed(m->prng, VEC_LAST(inst));
}

static void borrow_any_operand(struct mutant *m, u32_vec *inst)
{
    uint32_t borrowed = *any_operand(m, any_instruction(m));
    *any_operand(m, inst) = borrowed;
}

static void borrow_like_operand(struct mutant *m, u32_vec *inst)
{
    const u32_vec *other = any_relative(m, inst);
    uint32_t index = (uint32_t)(any_operand(m, inst) - inst->items);
    if (index < other->count)
        inst->items[index] = other->items[index];
}

static void swap_operands(struct mutant *m, u32_vec *inst)
{
    uint32_t *last = &VEC_LAST(inst), *other = any_operand(m, inst), word = *last;
    *last = *other;
    *other = word;
}

static void change_opcode(struct mutant *m, u32_vec *inst)
{
    uint32_t neighbour = inst->items[0] + prng_below(m->prng, 17) - 8;
    inst->items[0] = prng_one_in(m->prng, 2) ? neighbour : any_instruction(m)->items[0];
}

static void change_length(struct mutant *m, u32_vec *inst)
{
    uint32_t repeated = *any_operand(m, inst);
    if (inst->count > 1 && prng_one_in(m->prng, 2))
        inst->count--;
    else
        VEC_PUSH(m->arena, inst, repeated);
}

static void remove_instruction(struct mutant *m, u32_vec *inst)
{
    (void)m;
    inst->items[0] = 0; /* OpNop */
    inst->count = 1;
}

static void copy_instruction(struct mutant *m, u32_vec *inst)
{
    *inst = *any_instruction(m);
}

static void swap_instructions(struct mutant *m, u32_vec *inst)
{
    u32_vec *other = prng_one_in(m->prng, 2) ? any_relative(m, inst) : any_instruction(m);
    u32_vec moved = *inst;
    *inst = *other;
    *other = moved;
}

/* ---- The module ---- */

static void take_apart(struct mutant *m, struct spirv_module module)
{
    uint32_t *words = arena_copy(m->arena, module.words, module.word_count * sizeof *words);
    for (size_t at = SPIRV_MODULE_HEADER_WORDS, length; at < module.word_count; at += length) {
        length = words[at] >> LENGTH_SHIFT;
        if (!length || length > module.word_count - at)
            diag_fail(m->arena->diag, GCNC_ERROR_INVALID_INPUT, "a module is damaged already");
        words[at] &= OPCODE_MASK;
        VEC_PUSH(m->arena, &m->instructions, (u32_vec){words + at, length, length});
    }
    if (!m->instructions.count)
        diag_fail(m->arena->diag, GCNC_ERROR_INVALID_INPUT, "a module has no instructions");
}

static u32_vec put_together(struct mutant *m, const uint32_t *header)
{
    u32_vec words = {0};
    for (uint32_t i = 0; i < SPIRV_MODULE_HEADER_WORDS; i++)
        VEC_PUSH(m->arena, &words, header[i]);
    VEC_EACH(const u32_vec, inst, &m->instructions) {
        VEC_PUSH(m->arena, &words, inst->count << LENGTH_SHIFT | (inst->items[0] & OPCODE_MASK));
        for (uint32_t i = 1; i < inst->count; i++)
            VEC_PUSH(m->arena, &words, inst->items[i]);
    }
    return words;
}

struct spirv_module mutate(struct arena *arena, struct prng *prng, struct spirv_module original)
{
    static void (*const changes[])(struct mutant *, u32_vec *) = {
        disturb_operand,     disturb_last_operand, borrow_any_operand, borrow_like_operand,
        borrow_like_operand, borrow_like_operand,  swap_operands,      change_opcode,
        change_length,       remove_instruction,   copy_instruction,   swap_instructions,
    };
    struct mutant m = {.arena = arena, .prng = prng};

    take_apart(&m, original);
    for (uint32_t left = prng_one_in(prng, 4) ? MOST_CHANGES : 1; left; left--) {
        u32_vec *inst = any_instruction(&m);
        PRNG_PICK(prng, changes)(&m, inst);
    }
    u32_vec words = put_together(&m, original.words);

    /* These may also hit the header or a length, or cut an instruction short. */
    if (prng_one_in(prng, 16)) {
        uint32_t *word = &words.items[prng_below(prng, words.count)];
        *word = disturbed(prng, *word);
    }
    if (prng_one_in(prng, 64))
        words.count = prng_below(prng, words.count);
    return (struct spirv_module){arena_copy(arena, words.items, words.count * sizeof *words.items),
                                 words.count};
}
