/* shader.h: the result of a compile, in memory of its own. */
#ifndef GCNC_COMPILER_SHADER_H
#define GCNC_COMPILER_SHADER_H

#include "compiler/line_table.h"
#include "emit/streamer.h"
#include "target/shader_info.h"

/* One allocation: everything that it points to follows it. */
struct gcnc_shader {
    gcnc_allocator allocator;
    struct target target;
    struct shader_info info;
    gcnc_output output_kind;
    const char *output;
    size_t output_bytes;
    struct line_table lines;
    uint32_t register_count;
    gcnc_register registers[MAX_SHADER_REGISTERS];
};

/* Where raw code has its constants, or 0 if there are none. Padding may follow them. */
static inline uint64_t shader_data_offset(const struct shader_info *info)
{
    uint64_t spare = STREAMER_DATA_ALIGNMENT - 1;

    return info->data_bytes ? (info->code_bytes + spare) & ~spare : 0;
}

/* Copies its arguments into memory from the arena's allocator. */
gcnc_shader *shader_new(const struct arena *arena, const struct target *target,
                        const struct shader_info *info, gcnc_output output_kind, const void *output,
                        size_t output_bytes, struct line_table lines);

#endif
