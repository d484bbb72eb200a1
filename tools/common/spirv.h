/* spirv.h: SPIR-V modules from bytes and from assembly, and their validation, by SPIRV-Tools. */
#ifndef GCNC_TOOLS_COMMON_SPIRV_H
#define GCNC_TOOLS_COMMON_SPIRV_H

#include "tools/common/file.h"

enum { SPIRV_MODULE_HEADER_WORDS = 5 };

/* In the host's byte order. */
struct spirv_module {
    const uint32_t *words;
    size_t word_count;
};

/* What source is compiled for: Vulkan 1.x and SPIR-V 1.y. */
struct spirv_environment {
    uint32_t vulkan_minor;
    uint32_t spirv_minor;
};

#define SPIRV_ENVIRONMENT_DEFAULT ((struct spirv_environment){3, 6})

/* Knows vulkan1.0 to vulkan1.3, vulkan1.1spv1.4, and spv1.0 to spv1.6. */
bool spirv_environment_parse(const char *name, struct spirv_environment *environment);

/* Whether the bytes start with the magic number, in either byte order. */
bool spirv_has_magic(struct bytes file);

/* Fails if they are not a whole number of words that start with it. */
struct spirv_module spirv_from_bytes(struct arena *arena, struct bytes file);

/* The default, with the version that a disassembler has noted at the top of its text, if any. */
struct spirv_environment spirv_environment_of(struct bytes assembly);

/* `first_line` is the number that messages give the text's first line. */
struct spirv_module spirv_assemble(struct arena *arena, struct bytes text, uint32_t first_line,
                                   struct spirv_environment environment);

/* Runs spirv-opt's passes, such as "-O" or "--ssa-rewrite", on a valid module. */
struct spirv_module spirv_optimize(struct arena *arena, struct spirv_module module,
                                   const char *const *flags, size_t flag_count);

/* Its disassembly, with each instruction's offset in a comment. Empty if SPIRV-Tools cannot read
 * it. */
const char *spirv_listing(struct arena *arena, struct spirv_module module);

bool spirv_is_kernel(struct spirv_module module);
bool spirv_has_debug_printf(struct spirv_module module);

/* Fails if the module breaks the rules of Vulkan 1.3 with scalar block layout. One that uses
 * something newer than the validator passes, and is left to the compiler's own checks. So are
 * one that it would take very long over, and OpenCL kernels, since it refuses the order of blocks
 * that LLVM gives them. */
void spirv_validate(struct arena *arena, struct spirv_module module);

#endif
