/* disassemble.c: a listing of a shader's code, for people. gcnc-mc makes text that assembles. */
#include "compiler/context.h"
#include "compiler/shader.h"
#include "target/isa.h"

enum { WORD_BYTES = 4, ENCODING_COLUMN = 64 };

struct listing {
    const gcnc_shader *shader;
    struct text text;
    const char *result;
};

/* Returns the bytes that it takes. */
static uint32_t list_instruction(struct listing *listing, uint32_t offset)
{
    const gcnc_shader *shader = listing->shader;
    uint32_t words[ISA_MAX_WORDS], room = min_u32(shader->info.code_bytes - offset, sizeof words);
    struct text *out = &listing->text;
    struct isa_inst inst;

    memcpy(words, shader->output + offset, room);
    unsigned count = isa_decode(&shader->target, words, room / WORD_BYTES, &inst);
    if (!count || isa_check(&shader->target, &inst))
        diag_fail(out->arena->diag, GCNC_ERROR_INVALID_INPUT, "no instruction at 0x%x", offset);
    text_printf(out, "%04x: ", offset);
    isa_print(out, &shader->target, &inst, NULL);
    if (isa_ops[inst.op].flags & ISA_BRANCHES)
        text_printf(out, " (to %04x)", offset + WORD_BYTES * (1 + (uint32_t)inst.mods.offset));
    text_pad_to(out, ENCODING_COLUMN);
    text_putc(out, ';');
    for (unsigned i = 0; i < count; i++)
        text_printf(out, " %08x", words[i]);
    text_putc(out, '\n');
    return count * WORD_BYTES;
}

static void list_shader(void *data)
{
    struct listing *listing = data;

    if (listing->shader->output_kind != GCNC_OUTPUT_CODE)
        diag_fail(listing->text.arena->diag, GCNC_ERROR_INVALID_ARGUMENT,
                  "only a shader of GCNC_OUTPUT_CODE can be disassembled");
    for (uint32_t offset = 0; offset < listing->shader->info.code_bytes;)
        offset += list_instruction(listing, offset);
    listing->result = text_string(&listing->text);
}

gcnc_status gcnc_shader_disassemble(gcnc_context *context, const gcnc_shader *shader,
                                    const char **text)
{
    struct listing listing = {shader, {.arena = &context->arena}, NULL};
    gcnc_status status = context_run(context, list_shader, &listing);

    *text = listing.result;
    return status;
}
