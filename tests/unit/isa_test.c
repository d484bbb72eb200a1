/* isa_test.c: the facts in the instruction tables that llvm-mc cannot confirm, and bad input. */
#include "emit/assemble.h"
#include "emit/encode.h"
#include "emit/streamer.h"
#include "target/shader_note.h"
#include "tests/common/prng.h"
#include "tests/unit/harness.h"

struct fixture {
    struct diag diag;
    struct arena arena;
    struct target target;
    const char *input;
    size_t input_bytes;
    struct shader_note note;
};

static void set_up(struct fixture *fixture)
{
    *fixture = (struct fixture){.arena.diag = &fixture->diag};
    fixture->target = target_lookup(&fixture->diag, NULL, NULL, NULL, NULL);
}

TEST(isa, every_mnemonic_is_found)
{
    for (unsigned op = 0; op < ISA_OP_COUNT; op++)
        EXPECT_EQ(isa_find_op(isa_ops[op].name, strlen(isa_ops[op].name)), op);
    EXPECT_EQ(isa_find_op("v_add_f32", 8), ISA_OP_COUNT);
}

TEST(isa, swapping_twice_changes_nothing)
{
    for (unsigned op = 0; op < ISA_OP_COUNT; op++)
        if (isa_ops[op].swapped != ISA_OP_COUNT)
            EXPECT_EQ(isa_ops[isa_ops[op].swapped].swapped, op);
    EXPECT_EQ(isa_ops[V_SUB_F32].swapped, V_SUBREV_F32);
    EXPECT_EQ(isa_ops[V_SUBB_CO_U32].swapped, V_SUBBREV_CO_U32);
    EXPECT_EQ(isa_ops[V_CMP_NLT_F32].swapped, V_CMP_NGT_F32);
    EXPECT_EQ(isa_ops[S_CMP_LE_U32].swapped, S_CMP_GE_U32);
    EXPECT_EQ(isa_ops[V_CMP_LG_F32].swapped, V_CMP_LG_F32);
    EXPECT_EQ(isa_ops[V_LSHLREV_B32].swapped, ISA_OP_COUNT);
    EXPECT_EQ(isa_ops[S_SUB_U32].swapped, ISA_OP_COUNT);
}

TEST(isa, inline_constants_depend_on_the_operand)
{
    struct isa_operand_info half = isa_ops[V_ADD_F16].src[0], single = isa_ops[V_ADD_F32].src[0],
                            wide = isa_ops[S_MOV_B64].src[0];
    EXPECT_EQ(isa_inline_constant(0x3c00, half), 242);
    EXPECT_EQ(isa_inline_constant(0x3c00, single), ISA_REG_LITERAL);
    EXPECT_EQ(isa_inline_constant(0x3c00, isa_ops[V_ADD_U16].src[0]), ISA_REG_LITERAL);
    EXPECT_EQ(isa_inline_constant(64, single), 192);
    EXPECT_EQ(isa_inline_constant(65, single), ISA_REG_LITERAL);
    EXPECT_EQ(isa_inline_constant(0xfffffff0, single), 208);
    EXPECT_EQ(isa_inline_constant(0xfffffff0, wide), ISA_REG_LITERAL);
    EXPECT_EQ(isa_inline_value(208, wide), (uint64_t)-16);
    EXPECT_EQ(isa_inline_value(242, wide), double_to_bits(1.0));
}

/* Whatever decodes can be printed, and if it is legal, comes back from the encoder the same. */
TEST(isa, random_words_decode_safely)
{
    struct fixture fixture;
    struct prng prng = {1};
    unsigned legal = 0;
    set_up(&fixture);
    for (unsigned i = 0; i < 200000; i++) {
        uint64_t bits = prng_next(&prng);
        bits &= prng_next(&prng) | 0xffff0000;
        uint32_t words[ISA_MAX_WORDS] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
        struct isa_inst inst, again;
        struct text text = {.arena = &fixture.arena}, text_again = text;
        if (!isa_decode(&fixture.target, words, prng_between(&prng, 1, 2), &inst))
            continue;
        isa_print(&text, &fixture.target, &inst, NULL);
        if (!isa_check(&fixture.target, &inst)) {
            unsigned count = isa_encode(&fixture.target, &inst, words);
            EXPECT_EQ(isa_decode(&fixture.target, words, count, &again), count);
            isa_print(&text_again, &fixture.target, &again, NULL);
            if (!EXPECT_STREQ(text_string(&text_again), text_string(&text)))
                break;
            legal++;
        }
        arena_reset(&fixture.arena);
    }
    EXPECT(legal > 10000);
    arena_free(&fixture.arena);
}

/* ---- Objects and assembly, whole and damaged ---- */

static struct text small_program(struct fixture *fixture, gcnc_output output)
{
    static const char code[] = "v_add_f32_sdwa v0, -|v1|, 0.5 clamp dst_sel:WORD_1\n"
                               "buffer_load_dword v0, v1, s[0:3], 0 offen offset:4 glc\n"
                               "ds_swizzle_b32 v0, v0 offset:swizzle(BITMASK_PERM,\"01pip\")\n"
                               "s_getreg_b32 s0, hwreg(HW_REG_MODE, 2, 2)\n"
                               "s_waitcnt vmcnt(0)\n";
    struct arena *arena = &fixture->arena;
    struct text words = assemble(arena, &fixture->target, GCNC_OUTPUT_CODE, code, strlen(code));
    const uint32_t *next = arena_copy(arena, words.chars.items, words.chars.count);
    struct shader_info info = {.entry_point = "two words", .lds_bytes = 513, .vgprs = 5};
    VEC_PUSH(arena, &info.bindings, (gcnc_binding){.binding = 3});

    struct streamer out = streamer_new(arena, &fixture->target, output);
    streamer_begin_symbol(&out, info.entry_point, ELF_FUNCTION);
    streamer_label(&out, streamer_new_labels(&out, 1));
    for (struct isa_inst inst; out.instruction_bytes < words.chars.count;
         streamer_inst(&out, &inst))
        next += isa_decode(&fixture->target, next, (words.chars.count - out.instruction_bytes) / 4,
                           &inst);
    streamer_long_jump(&out, 0, 0);
    streamer_end_symbol(&out);
    streamer_metadata(&out, &info);
    return streamer_finish(&out);
}

static void read_object(void *data)
{
    struct fixture *fixture = data;
    struct elf_file file = elf_open(&fixture->arena, fixture->input, fixture->input_bytes);
    struct elf_section text = elf_find_section(&file, ".text");
    struct elf_section note = elf_find_section(&file, SHADER_NOTE_SECTION);
    elf_symbols_in(&file, &text);
    fixture->note = shader_note_read(&fixture->arena, note.data, note.bytes);
}

static void read_assembly(void *data)
{
    struct fixture *fixture = data;
    assemble(&fixture->arena, &fixture->target, GCNC_OUTPUT_OBJECT, fixture->input,
             fixture->input_bytes);
}

TEST(isa, the_note_reads_back)
{
    struct fixture fixture;
    set_up(&fixture);
    struct text object = small_program(&fixture, GCNC_OUTPUT_OBJECT);
    fixture.input = object.chars.items;
    fixture.input_bytes = object.chars.count;
    if (EXPECT_EQ(diag_try(&fixture.diag, read_object, &fixture), GCNC_OK)) {
        EXPECT_STREQ(fixture.note.info.entry_point, "two words");
        EXPECT_EQ(fixture.note.info.bindings.items[0].binding, 3);
        EXPECT_EQ(fixture.note.rsrc1, 1 << 21 | 1);
        EXPECT_EQ(fixture.note.rsrc2, 2 << 15);
    }
    arena_free(&fixture.arena);
}

/* Overwrites a few bytes with others of the input, and may cut it short. */
static void read_damaged(gcnc_output kind, void (*read)(void *fixture))
{
    enum { TRIES = 3000 };
    struct fixture fixture;
    struct prng prng = {1};
    unsigned refused = 0;
    set_up(&fixture);
    struct text whole = small_program(&fixture, kind);
    uint32_t size = whole.chars.count;
    for (unsigned i = 0; i < TRIES; i++) {
        struct arena_mark mark = arena_mark(&fixture.arena);
        uint32_t bytes = prng_one_in(&prng, 4) ? prng_between(&prng, 1, size) : size;
        char *copy = arena_copy(&fixture.arena, whole.chars.items, bytes);
        for (unsigned changes = prng_between(&prng, 1, 4); changes; changes--) {
            char byte = whole.chars.items[prng_below(&prng, size)];
            copy[prng_below(&prng, bytes)] = byte;
        }
        fixture.input = copy;
        fixture.input_bytes = bytes;
        gcnc_status status = diag_try(&fixture.diag, read, &fixture);
        EXPECT(status != GCNC_ERROR_INTERNAL && status != GCNC_ERROR_OUT_OF_MEMORY);
        refused += status != GCNC_OK;
        arena_release(&fixture.arena, mark);
    }
    EXPECT(refused > 0 && refused < TRIES);
    arena_free(&fixture.arena);
}

TEST(isa, damaged_objects_are_read_safely)
{
    read_damaged(GCNC_OUTPUT_OBJECT, read_object);
}

TEST(isa, damaged_assembly_is_read_safely)
{
    read_damaged(GCNC_OUTPUT_ASSEMBLY, read_assembly);
}
