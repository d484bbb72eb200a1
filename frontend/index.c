/* index.c: the one walk over the whole module.
 *
 * Guarantees: every instruction lies within the module and has room for its result; each id has at
 *             most one definition; every function and block is closed.
 */
#include "frontend/reader.h"

static const struct decorations undecorated;

struct definition *spv_mention(struct reader *r, uint32_t id)
{
    CHECK(r, id && id < r->id_bound, "%%%u is outside the module's bound of %u", id, r->id_bound);
    uint32_t *index = &r->definition_index[id];
    if (!*index) {
        *index = r->definition_count++;
        r->definitions[*index] = (struct definition){.decorations = &undecorated};
    }
    return &r->definitions[*index];
}

static void read_header(struct reader *r)
{
    enum { VERSION_WORD = 1, BOUND_WORD = 3 };
    size_t word_count = r->input->word_count;

    if (word_count && r->words[0] == __builtin_bswap32(SpvMagicNumber))
        UNSUPPORTED(r, "the module is not in this machine's byte order");
    CHECK(r, word_count && r->words[0] == SpvMagicNumber, "not a SPIR-V module");
    CHECK(r, word_count >= SPIRV_HEADER_WORDS, "the module is truncated in its header");
    CHECK_LIMIT(r, word_count <= MAX_MODULE_WORDS, "the module has over %d words",
                MAX_MODULE_WORDS);

    r->inst.word = VERSION_WORD;
    uint32_t major = r->words[VERSION_WORD] >> 16, minor = r->words[VERSION_WORD] >> 8 & 0xff;
    if (major != 1 || minor > SPIRV_NEWEST_MINOR)
        UNSUPPORTED(r, "unsupported SPIR-V version %u.%u", major, minor);

    r->inst.word = BOUND_WORD;
    r->id_bound = r->words[BOUND_WORD];
    CHECK_LIMIT(r, r->id_bound <= MAX_ID_BOUND, "the id bound is %u; the limit is %d", r->id_bound,
                MAX_ID_BOUND);

    /* Optimised modules have sparse ids, so only this table is as long as the bound. */
    r->definition_index = ARENA_ZEROED(r->arena, uint32_t, r->id_bound);
    r->definitions =
        ARENA_NEW(r->arena, struct definition, 1 + min_u32(r->id_bound, (uint32_t)word_count));
    r->definitions[r->definition_count++] = (struct definition){0};
}

/* Takes an instruction in hand for the first time, and returns the word after it. */
static inline uint32_t scan(struct reader *r, uint32_t word)
{
    const struct opcode *row = opcode_row(opcode_at(r, word));
    uint32_t end = word_after(r, word);
    if (UNLIKELY(end > r->input->word_count || end <= word + row->result)) {
        r->inst = (struct instruction){.word = word, .opcode = opcode_at(r, word), .row = row};
        CHECK(r, end <= r->input->word_count, "the module is truncated in this instruction");
        INVALID(r, "a word count of %u is too small", end - word);
    }
    seek(r, word);
    if (row->result) {
        uint32_t id = r->words[word + row->result];
        struct definition *def = spv_mention(r, id);
        CHECK(r, !def->word, "%%%u is already defined, at word %u", id, def->word);
        def->word = word;
        def->opcode = (uint16_t)r->inst.opcode;
        def->role = row->role;
        r->inst.result = def;
    }
    return end;
}

/* Extended instructions that stand outside blocks are debug information. */
static bool may_stand_anywhere(const struct instruction *inst)
{
    return inst->row->role == ROLE_NOTE || inst->opcode == SpvOpExtInst;
}

static void index_global(struct reader *r)
{
    const struct instruction *inst = &r->inst;
    enum role role = inst->row->role;

    if (role == ROLE_HEADER)
        inst->row->handle(r);
    else if (role == ROLE_TYPE || inst->opcode == SpvOpSpecConstantOp)
        VEC_PUSH(r->arena, &r->declarations, inst->word);
    else if (inst->opcode == SpvOpVariable)
        VEC_PUSH(r->arena, &r->globals, r->words[inst->word + TYPED_RESULT]);
    else if (role == ROLE_UNKNOWN)
        UNSUPPORTED(r, "unsupported instruction");
    else
        CHECK(r, role == ROLE_CONSTANT || may_stand_anywhere(inst), "outside a function");
}

static uint32_t scan_in_function(struct reader *r, uint32_t word)
{
    CHECK(r, word < r->input->word_count, "the module is truncated after this, in a function");
    return scan(r, word);
}

/* From after the label in hand to after the terminator. */
static uint32_t index_block(struct reader *r, uint32_t word)
{
    struct block block = {.word = r->inst.word};
    r->inst.result->record = r->blocks.count;
    do {
        word = scan_in_function(r, word);
        if (r->inst.row->role != ROLE_STRUCTURE)
            continue;
        if (r->inst.opcode == SpvOpPhi)
            block.last_phi_word = r->inst.word;
        else if (r->inst.opcode == SpvOpLoopMerge || r->inst.opcode == SpvOpSelectionMerge)
            block.merge_word = r->inst.word;
        else
            INVALID(r, "the block before this has no terminator");
    } while (r->inst.row->role != ROLE_TERMINATOR);
    block.terminator_word = r->inst.word;
    VEC_PUSH(r->arena, &r->blocks, block);
    return word;
}

/* From after the OpFunction in hand to after its end. */
static uint32_t index_function(struct reader *r, uint32_t word)
{
    struct function function = {.word = r->inst.word, .first_block = r->blocks.count};
    r->inst.result->record = r->functions.count;
    for (;;) {
        word = scan_in_function(r, word);
        if (r->inst.opcode == SpvOpFunctionEnd)
            break;
        if (r->inst.opcode == SpvOpLabel)
            word = index_block(r, word);
        else
            CHECK(r, r->inst.opcode == SpvOpFunctionParameter || may_stand_anywhere(&r->inst),
                  "outside a block");
    }
    function.end_word = r->inst.word;
    function.block_count = r->blocks.count - function.first_block;
    VEC_PUSH(r->arena, &r->functions, function);
    return word;
}

void spv_index_module(struct reader *r)
{
    enum { WORDS_PER_BLOCK = 32, WORDS_PER_DECLARATION = 16 }; /* guesses that save regrowth */

    read_header(r);
    VEC_RESERVE(r->arena, &r->blocks, r->input->word_count / WORDS_PER_BLOCK);
    VEC_RESERVE(r->arena, &r->declarations, r->input->word_count / WORDS_PER_DECLARATION);
    for (uint32_t word = SPIRV_HEADER_WORDS; word < r->input->word_count;) {
        word = scan(r, word);
        if (r->inst.opcode == SpvOpFunction)
            word = index_function(r, word);
        else if (r->functions.count)
            CHECK(r, may_stand_anywhere(&r->inst), "after a function");
        else
            index_global(r);
    }
    r->first_function_word = r->functions.count ? r->functions.items[0].word : UINT32_MAX;
}
