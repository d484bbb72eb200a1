/* libraries.h: the SPIR-V libraries that kernels import from. Each is read once in a process. */
#ifndef GCNC_TOOLS_COMMON_LIBRARIES_H
#define GCNC_TOOLS_COMMON_LIBRARIES_H

#include "tools/common/compile_flags.h"

/* Adds those of --library, and then libclc if it is installed and something may need it.
 * GCNC_LIBCLC in the environment names its file, or is empty for none. */
void libraries_add(const struct compile_flags *flags, struct arena *arena, gcnc_options *options,
                   const uint32_t *words, size_t word_count);

#endif
