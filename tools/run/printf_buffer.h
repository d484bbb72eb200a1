/* printf_buffer.h: the host's side of a kernel's printf. docs/abi.md has the format. */
#ifndef GCNC_TOOLS_RUN_PRINTF_BUFFER_H
#define GCNC_TOOLS_RUN_PRINTF_BUFFER_H

#include "tools/common/args.h"

#include <stdio.h>

#define PRINTF_BUFFER_ADDRESS UINT64_C(0x6000fffff000)

enum { PRINTF_BUFFER_BYTES = 1 << 20 }; /* the least that OpenCL allows */

/* An empty buffer of that size. */
uint8_t *printf_buffer_new(struct arena *arena);

/* Prints its records by `formats`, as a code object lists them; NULL for `out` only checks them. */
void printf_buffer_print(struct arena *arena, const uint8_t *buffer, const string_vec *formats,
                         FILE *out);

#endif
