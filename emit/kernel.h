/* kernel.h: what the amdhsa ABI adds to a program: kernel descriptors and the metadata note. */
#ifndef GCNC_EMIT_KERNEL_H
#define GCNC_EMIT_KERNEL_H

#include "emit/streamer.h"
#include "support/lexer.h"

/* In assembly, each kernel starts with the first of these lines and the note with the second. */
#define KERNEL_TEXT_START "\t.text\n"
#define KERNEL_NOTE_START "\n\t.section " HSA_NOTE_SECTION ",\"a\",@note\n"

/* "amdgcn-amd-amdhsa--gfx900", and the features that must be off. */
const char *kernel_target_id(struct arena *arena, const struct target *target);
struct target kernel_target_parse(struct arena *arena, const char *id);

/* The descriptor of the kernel whose code starts at `code_offset`. */
void streamer_descriptor(struct streamer *out, const struct shader_info *info,
                         uint32_t code_offset);

/* Reads the lines after `.amdhsa_kernel NAME`, up to the end of the last. */
struct kernel_descriptor kernel_descriptor_parse(struct lexer *lexer, const struct target *target);

/* The note for all kernels, which comes last. */
void streamer_kernel_metadata(struct streamer *out, const struct shader_info *kernels,
                              uint32_t count);

#endif
