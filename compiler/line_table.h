/* line_table.h: a shader's source lines by code offset, as the bytes that it keeps and stores.
 *
 * A count of rows, the rows, and then strings that the rows name by their offsets among them.
 */
#ifndef GCNC_COMPILER_LINE_TABLE_H
#define GCNC_COMPILER_LINE_TABLE_H

#include "support/shader_info.h"

struct line_table {
    const char *bytes; /* they need no alignment */
    uint32_t size;     /* 0 if no line is known */
};

struct line_table line_table_make(struct arena *arena, const struct shader_info *info);

/* Whether gcnc_shader_line can look into bytes from outside. */
bool line_table_is_sound(struct line_table table);

#endif
