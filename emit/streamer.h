/* streamer.h: one way to write a program, whether as raw code, as an ELF object or as assembly.
 *
 *     struct streamer out = streamer_new(arena, target, GCNC_OUTPUT_OBJECT);
 *     uint32_t loop = streamer_new_labels(&out, 1);
 *     streamer_begin_symbol(&out, info->entry_point, ELF_FUNCTION);
 *     streamer_label(&out, loop);
 *     streamer_inst(&out, &add);
 *     streamer_branch(&out, &branch, loop);
 *     streamer_end_symbol(&out);
 *     streamer_metadata(&out, info);
 *     struct text object = streamer_finish(&out);
 *
 * The code is encoded whatever the output, so all three agree on offsets and on errors. Read-only
 * data follows the code in the same section, which therefore needs no relocations.
 */
#ifndef GCNC_EMIT_STREAMER_H
#define GCNC_EMIT_STREAMER_H

#include "target/elf.h"
#include "target/hsa.h"
#include "target/isa.h"
#include "target/shader_info.h"

enum { STREAMER_CODE_ALIGNMENT = 256, STREAMER_DATA_ALIGNMENT = 16, STREAMER_COMMENT_COLUMN = 56 };

/* Where the assembler read something, for errors. Zero in a compile. */
struct text_place {
    uint32_t line, column;
};

struct fixup;

/* Where data goes. Only kernel descriptors go among the descriptors. */
enum streamer_section { IN_CODE, IN_NOTE, IN_DESCRIPTORS };

struct streamed_kernel {
    const char *symbol;
    uint32_t code_offset;
    struct kernel_descriptor descriptor; /* but for its entry_offset */
};

struct streamer {
    struct arena *arena;
    struct target target;
    gcnc_output output;
    bool show_encoding; /* in comments, as it is before fixups */
    struct text_place place;

    /* So far; data and padding do not count. */
    uint32_t class_counts[CLASS_COUNT];
    uint32_t instruction_bytes;

    struct text code, note, assembly;
    enum streamer_section section;
    VEC(struct streamed_kernel) kernels;
    elf_symbol_vec symbols;
    u32_vec label_offsets;
    VEC(struct fixup) fixups;
};

struct streamer streamer_new(struct arena *arena, const struct target *target, gcnc_output output);

/* Resolves the labels and returns the output. A branch that is too far is GCNC_ERROR_LIMIT. */
struct text streamer_finish(struct streamer *out);

/* ---- Labels and symbols ---- */

/* Returns the first of `count` consecutive labels. The first of all is 0; label N prints as .LN. */
uint32_t streamer_new_labels(struct streamer *out, uint32_t count);

/* Puts a label here. Each that is used must be put once. */
void streamer_label(struct streamer *out, uint32_t label);

/* A function is global, and other symbols are local. What the name holds besides letters, digits,
 * `_` and inner dots becomes `_`; the note keeps an entry point's true name. */
void streamer_begin_symbol(struct streamer *out, const char *name, enum elf_symbol_type type);
void streamer_begin_callee(struct streamer *out, const char *name); /* a function that is local */
void streamer_end_symbol(struct streamer *out);

/* The symbol that a name gets, and that of a kernel's descriptor from the symbol of its code. */
const char *streamer_plain_name(struct arena *arena, const char *name);
const char *descriptor_symbol(struct arena *arena, const char *symbol);

/* ---- Instructions. They must be ones that isa_check accepts. ---- */

void streamer_inst(struct streamer *out, const struct isa_inst *inst);
void streamer_branch(struct streamer *out, const struct isa_inst *inst, uint32_t label);

/* An instruction whose literal is the distance in bytes from `base` to `label`. */
void streamer_distance(struct streamer *out, const struct isa_inst *inst, uint32_t label,
                       uint32_t base);

/* Three instructions, in four words, that put a label's address in two SGPRs and clobber scc. */
void streamer_address(struct streamer *out, uint16_t sgpr, uint32_t label);

/* The same, and s_setpc_b64. */
void streamer_long_jump(struct streamer *out, uint16_t sgpr, uint32_t label);

/* ---- All else ---- */

void streamer_bytes(struct streamer *out, const void *data, uint32_t bytes);

/* Pads to a multiple of a power of two: code with s_nop, and the note with zeros. */
void streamer_align(struct streamer *out, uint32_t alignment);

/* Fills what the processor may prefetch past the code, if it does. */
void streamer_end_code(struct streamer *out);

/* After a function has ended: its read-only data, aligned, at `label`, under a symbol that keeps
 * disassemblers out of it. */
void streamer_function_data(struct streamer *out, uint32_t label, const void *data, uint32_t bytes);

/* The note, and under amdhsa the descriptor, which come last. Raw code has none. */
void streamer_metadata(struct streamer *out, const struct shader_info *info);

static inline bool streamer_is_text(const struct streamer *out)
{
    return out->output == GCNC_OUTPUT_ASSEMBLY;
}

/* A line of comment, which only assembly shows. No text in it can end the comment. */
void streamer_comment(struct streamer *out, const char *format, ...) PRINTF_LIKE(2, 3);

/* A comment of our own words, at the end of the last line. */
void streamer_annotate(struct streamer *out, const char *words);

#endif
