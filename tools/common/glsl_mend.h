/* glsl_mend.h: repairs the file names and the source text that glslang puts in a module.
 *
 * Up to version 12 it packs strings into words from signed characters. So after a byte outside
 * ASCII the rest of that word is 0xff, which may swallow a line's end or the string's. */
#ifndef GCNC_TOOLS_COMMON_GLSL_MEND_H
#define GCNC_TOOLS_COMMON_GLSL_MEND_H

#include "tools/common/glsl.h"

/* `files` are those that glslang was given. */
void glsl_mend_strings(uint32_t *words, size_t word_count, const virtual_file_vec *files);

#endif
