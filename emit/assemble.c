/* assemble.c: the assembler's statements: labels, directives and instructions, into a streamer. */
#include "emit/assemble.h"

#include "emit/asm_parser.h"
#include "emit/kernel.h"
#include "support/symbols.h"
#include "target/shader_note.h"

struct assembler {
    struct lexer lexer;
    struct streamer out;
    struct symbols names;   /* a name's index is also its label in the streamer */
    elf_symbol_vec symbols; /* by that index */
    u32_vec defined;        /* the indices, in the order of definition */
    u32_vec kernels;        /* the index of each of the streamer's */
    struct token note_start;
    bool skims; /* passes over instructions */
};

/* ---- Labels ---- */

static uint32_t use_name(struct assembler *as, const struct token *name)
{
    uint32_t index = symbols_use(&as->names, name);
    if (index == as->symbols.count) {
        struct arena *arena = as->out.arena;
        streamer_new_labels(&as->out, 1);
        VEC_PUSH(arena, &as->symbols,
                 (struct elf_symbol){.name = arena_string(arena, name->chars, name->length)});
    }
    return index;
}

static const char *section_name(const struct assembler *as, enum streamer_section section)
{
    if (section == IN_NOTE)
        return as->out.target.abi == ABI_AMDHSA ? HSA_NOTE_SECTION : SHADER_NOTE_SECTION;
    return section == IN_CODE ? ".text" : ".rodata";
}

static void require_code_section(const struct assembler *as, const struct token *at)
{
    if (as->out.section != IN_CODE)
        lexer_fail_at(&as->lexer, at, "%s holds only %s", section_name(as, as->out.section),
                      as->out.section == IN_NOTE ? "data" : "kernel descriptors");
}

static void define_label(struct assembler *as, const struct token *name)
{
    require_code_section(as, name);
    uint32_t index = use_name(as, name);
    symbols_define(&as->names, name, as->out.code.chars.count);
    streamer_label(&as->out, index);
    VEC_PUSH(as->out.arena, &as->defined, index);
}

static struct elf_symbol *parse_symbol(struct assembler *as)
{
    struct token name = asm_expect_name(&as->lexer, "a symbol");
    uint32_t index = use_name(as, &name);
    return &as->symbols.items[index];
}

/* The offset of `.` or of an earlier label. */
static uint32_t parse_offset(struct assembler *as)
{
    struct token name = asm_expect_name(&as->lexer, "a label");
    return token_is(&name, ".") ? as->out.code.chars.count
                                : symbols_value(&as->names, use_name(as, &name));
}

/* ---- Directives ---- */

static void parse_text(struct assembler *as)
{
    as->out.section = IN_CODE;
}

static void parse_section(struct assembler *as)
{
    struct token name = asm_expect_name(&as->lexer, "a section");
    bool is_hsa = as->out.target.abi == ABI_AMDHSA;
    as->out.section = IN_CODE;
    while (!token_is(&name, section_name(as, as->out.section)))
        if (as->out.section++ == (is_hsa ? IN_DESCRIPTORS : IN_NOTE))
            lexer_fail_at(&as->lexer, &name, "unsupported section '%.*s'; there are .text%s and %s",
                          TOKEN_TEXT(&name), is_hsa ? ", .rodata" : "", section_name(as, IN_NOTE));
    if (as->out.section == IN_NOTE)
        as->note_start = name;
    /* Each section's flags and type are fixed. */
    if (lexer_accept(&as->lexer, ","))
        lexer_string(&as->lexer);
    if (lexer_accept(&as->lexer, ",")) {
        lexer_expect(&as->lexer, "@");
        asm_expect_name(&as->lexer, "the section's type");
    }
}

static void parse_global(struct assembler *as)
{
    parse_symbol(as)->global = true;
}

static void parse_type(struct assembler *as)
{
    static const char *const types[] = {[ELF_OBJECT] = "object", [ELF_FUNCTION] = "function"};
    struct elf_symbol *symbol = parse_symbol(as);
    lexer_expect(&as->lexer, ",");
    lexer_expect(&as->lexer, "@");
    symbol->type = lexer_expect_name(&as->lexer, types, COUNT_OF(types), "function or object");
}

static void parse_size(struct assembler *as)
{
    struct token start = as->lexer.token;
    ptrdiff_t index = parse_symbol(as) - as->symbols.items;
    lexer_expect(&as->lexer, ",");
    uint32_t bytes;
    if (as->lexer.token.kind == TOKEN_NUMBER) {
        bytes = lexer_u32(&as->lexer);
    } else {
        bytes = parse_offset(as);
        lexer_expect(&as->lexer, "-");
        bytes -= parse_offset(as);
    }
    if (bytes > INT32_MAX)
        lexer_fail_at(&as->lexer, &start, "the size is negative or too large");
    as->symbols.items[index].bytes = bytes;
}

static void parse_alignment(struct assembler *as)
{
    unsigned most = lowest_bit(STREAMER_CODE_ALIGNMENT);
    uint32_t alignment = 1U << lexer_unsigned(&as->lexer, 0, most);
    if (as->out.section != IN_DESCRIPTORS)
        streamer_align(&as->out, alignment);
}

static void put_data(struct assembler *as, const void *data, size_t bytes)
{
    if (as->out.section == IN_DESCRIPTORS)
        require_code_section(as, &as->lexer.token);
    streamer_bytes(&as->out, data, (uint32_t)bytes);
}

static void parse_string(struct assembler *as)
{
    const char *string = lexer_string(&as->lexer);
    put_data(as, string, strlen(string) + 1);
}

static void parse_characters(struct assembler *as)
{
    const char *string = lexer_string(&as->lexer);
    put_data(as, string, strlen(string));
}

static void parse_version(struct assembler *as)
{
    lexer_unsigned(&as->lexer, HSA_CODE_OBJECT_VERSION, HSA_CODE_OBJECT_VERSION);
}

static void take_target_id(void *data)
{
    struct assembler *as = data;
    uint32_t wave_size = as->out.target.wave_size;
    bool keeps_wave_size = as->out.target.processor->optional_features & FEATURE_WAVE64;
    as->out.target = kernel_target_parse(as->out.arena, lexer_string(&as->lexer));
    if (keeps_wave_size) /* of which the id says nothing */
        target_set_wave_size(&as->out.target, wave_size);
}

static void parse_target(struct assembler *as)
{
    struct token start = as->lexer.token;
    if (as->out.code.chars.count || as->out.note.chars.count || start.kind != TOKEN_STRING)
        lexer_fail_at(&as->lexer, &start, "the target is a string, before all code and data");
    if (diag_try(as->out.arena->diag, take_target_id, as) != GCNC_OK)
        lexer_fail_at(&as->lexer, &start, "%s", as->out.arena->diag->message);
}

static void parse_kernel(struct assembler *as)
{
    struct token name = asm_expect_name(&as->lexer, "the kernel's symbol");
    if (as->out.section != IN_DESCRIPTORS)
        lexer_fail_at(&as->lexer, &name, "a kernel descriptor belongs in .rodata, under amdhsa");
    uint32_t index = use_name(as, &name);
    struct streamed_kernel kernel = {as->symbols.items[index].name,
                                     .descriptor =
                                         kernel_descriptor_parse(&as->lexer, &as->out.target)};
    VEC_PUSH(as->out.arena, &as->kernels, index);
    VEC_PUSH(as->out.arena, &as->out.kernels, kernel);
}

static void parse_numbers(struct assembler *as, uint32_t bytes)
{
    do {
        uint64_t value = lexer_integer(&as->lexer, bytes * 8);
        put_data(as, &value, bytes);
    } while (lexer_accept(&as->lexer, ","));
}

static const struct directive {
    const char *name;
    void (*parse)(struct assembler *as);
    uint32_t number_bytes; /* for a list of numbers instead */
} directives[] = {
    {".text", parse_text, 0},
    {".section", parse_section, 0},
    {".globl", parse_global, 0},
    {".global", parse_global, 0},
    {".type", parse_type, 0},
    {".size", parse_size, 0},
    {".asciz", parse_string, 0},
    {".p2align", parse_alignment, 0},
    {".byte", NULL, 1},
    {".short", NULL, 2},
    {".long", NULL, 4},
    {".quad", NULL, 8},
    {".ascii", parse_characters, 0},
    {".amdhsa_kernel", parse_kernel, 0},
    {".amdgcn_target", parse_target, 0},
    {".amdhsa_code_object_version", parse_version, 0},
};

static void parse_directive(struct assembler *as)
{
    struct token name = asm_expect_name(&as->lexer, "a directive");
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        if (!token_is(&name, directives[i].name))
            continue;
        if (directives[i].parse)
            directives[i].parse(as);
        else
            parse_numbers(as, directives[i].number_bytes);
        return;
    }
    lexer_fail_at(&as->lexer, &name, "unknown directive '%.*s'", TOKEN_TEXT(&name));
}

/* ---- Statements ---- */

static void parse_instruction(struct assembler *as)
{
    struct token start = as->lexer.token;
    require_code_section(as, &start);
    if (as->out.code.chars.count % sizeof(uint32_t))
        lexer_fail_at(&as->lexer, &start, "the instruction is not aligned to four bytes");
    struct asm_inst parsed = asm_parse_inst(&as->lexer, &as->out.target);
    if (!parsed.label.length) {
        streamer_inst(&as->out, &parsed.inst);
        return;
    }
    as->out.place = (struct text_place){parsed.label.line, parsed.label.column};
    uint32_t label = use_name(as, &parsed.label);
    if (parsed.base.length)
        streamer_distance(&as->out, &parsed.inst, label, use_name(as, &parsed.base));
    else
        streamer_branch(&as->out, &parsed.inst, label);
}

static bool accept_label(struct assembler *as)
{
    struct token name = asm_peek_name(&as->lexer);
    const char *after = name.chars + name.length;
    if (!name.length || after == as->lexer.end || *after != ':')
        return false;
    asm_skip(&as->lexer, &name);
    lexer_expect(&as->lexer, ":");
    define_label(as, &name);
    return true;
}

static void parse_line(struct assembler *as)
{
    while (accept_label(as))
        continue;
    if (token_is(&as->lexer.token, "."))
        parse_directive(as);
    else if (as->skims)
        while (!asm_at_line_end(&as->lexer))
            lexer_next(&as->lexer);
    else if (!asm_at_line_end(&as->lexer))
        parse_instruction(as);
    if (!asm_at_line_end(&as->lexer))
        lexer_expected(&as->lexer, "the end of the line");
    lexer_end_line(&as->lexer);
}

/* Labels that start with .L stay out of the object. */
static void export_symbols(struct assembler *as)
{
    for (uint32_t i = 0; i < as->symbols.count; i++)
        as->symbols.items[i].offset = symbols_value(&as->names, i);
    VEC_EACH(const uint32_t, index, &as->defined) {
        const struct elf_symbol *symbol = &as->symbols.items[*index];
        if (symbol->bytes > as->out.code.chars.count - symbol->offset)
            lexer_fail_at(&as->lexer, &as->names.all.items[*index].name,
                          "the symbol's size runs past the end of the code");
        if (strncmp(symbol->name, ".L", 2) != 0)
            VEC_PUSH(as->out.arena, &as->out.symbols, *symbol);
    }
}

static void place_kernels(struct assembler *as)
{
    for (uint32_t i = 0; i < as->kernels.count; i++) {
        uint32_t index = as->kernels.items[i], offset = symbols_value(&as->names, index);
        if (offset % STREAMER_CODE_ALIGNMENT)
            lexer_fail_at(&as->lexer, &as->names.all.items[index].name,
                          "a kernel must be aligned to %d bytes", STREAMER_CODE_ALIGNMENT);
        as->out.kernels.items[i].code_offset = offset;
    }
}

static void take_target_from_note(void *data)
{
    struct streamer *out = data;
    out->target = shader_note_read(out->arena, out->note.chars.items, out->note.chars.count).target;
}

static void start(struct assembler *as, struct streamer out, const char *text, size_t length)
{
    *as = (struct assembler){.out = out};
    lexer_init(&as->lexer, out.arena, text, length);
    as->names = symbols_new(out.arena, &as->lexer, "label");
}

static void parse_lines(struct assembler *as)
{
    while (as->lexer.token.kind != TOKEN_END)
        parse_line(as);
}

/* The note and the descriptors follow the code, yet they tell how to read it. */
static void skim_for_target(void *data)
{
    struct assembler *as = data;
    as->skims = true;
    parse_lines(as);
    if (as->out.note.chars.count && as->out.target.abi == ABI_MESA3D)
        take_target_from_note(&as->out);
    if (as->out.kernels.count)
        target_set_wave_size(&as->out.target,
                             as->out.kernels.items[0].descriptor.user_sgprs & KERNEL_WAVE32 ? 32
                                                                                            : 64);
}

struct text assemble(struct arena *arena, const struct target *target, gcnc_output output,
                     const char *text, size_t length)
{
    struct assembler as;
    start(&as, streamer_new(arena, target, GCNC_OUTPUT_CODE), text, length);
    bool has_own_target = diag_try(arena->diag, skim_for_target, &as) == GCNC_OK;
    start(&as, streamer_new(arena, has_own_target ? &as.out.target : target, output), text, length);
    parse_lines(&as);
    export_symbols(&as);
    place_kernels(&as);
    if (as.out.note.chars.count && as.out.target.abi == ABI_MESA3D &&
        diag_try(arena->diag, take_target_from_note, &as.out) != GCNC_OK)
        lexer_fail_at(&as.lexer, &as.note_start, "%s", arena->diag->message);
    return streamer_finish(&as.out);
}
