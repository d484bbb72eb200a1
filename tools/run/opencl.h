/* opencl.h: piglit's OpenCL program tests: kernels to call, with their arguments and results. */
#ifndef GCNC_TOOLS_RUN_OPENCL_H
#define GCNC_TOOLS_RUN_OPENCL_H

#include "tools/common/file.h"
#include "tools/run/amber_value.h"
#include "tools/run/session.h"

/* One `arg_in` or `arg_out` line. */
struct opencl_value {
    uint32_t line;
    uint32_t index;
    bool is_result;
    bool is_buffer;
    struct amber_type type;
    uint32_t size_bytes;
    uint8_t *bytes; /* NULL for a null pointer, or for local memory */
    double tolerance;
    bool tolerance_in_ulps;

    /* An image or a sampler is a buffer that starts with its descriptor. Otherwise these are 0. */
    gcnc_image image;
    uint32_t hsa_channel_type, row_pitch_bytes;
    gcnc_sampler sampler;
};

struct opencl_case {
    uint32_t line;
    const char *kernel;
    uint32_t dimensions;
    uint32_t global_size[3];
    uint32_t local_size[3]; /* 0 if the device may choose */
    uint32_t global_offset[3];
    VEC(struct opencl_value) values;
};

struct opencl_test {
    VEC(struct opencl_case) cases;
    const char *source_file; /* NULL if the test is its own source */
    string_vec build_options;
    bool needs_opencl_2;

    /* Its kernels: one of these. */
    struct spirv_module module;
    struct bytes code_object;
};

bool opencl_is_test(const char *path);

/* Reads a .program_test file, or the comment that opens with `!` in a .cl file. */
struct opencl_test opencl_parse(struct arena *arena, const char *text);

/* Makes a value a 2D RGBA image. False if its size or its type does not suit. */
bool opencl_shape_image(struct opencl_value *value, uint32_t width, uint32_t height,
                        const char *channel_type);

/* Where a byte of a value goes in its buffer. */
size_t opencl_place_of(const struct opencl_value *value, size_t offset_bytes);

/* Writes the descriptor of a value, if it has one, at the start of its buffer. Returns its size. */
size_t opencl_describe(const char *processor, const struct opencl_value *value, uint64_t address,
                       uint8_t *memory);

/* Gives a test the SPIR-V module or code object at `path`; if that is NULL, builds its source. */
void opencl_find_program(const struct job *job, struct opencl_test *test, const char *path,
                         const struct run_settings *settings);

/* Never fails through the diag. */
struct outcome opencl_run(const struct job *job, const struct opencl_test *test,
                          const struct run_settings *settings);

#endif
