/* gcnc.h: compile SPIR-V to AMD GCN machine code.
 *
 *     gcnc_context *context = gcnc_context_create();
 *     gcnc_shader *shader;
 *     if (gcnc_compile(context, NULL, words, word_count, &shader) != GCNC_OK)
 *         puts(gcnc_context_message(context));
 *
 * The library has no global state. One thread at a time may use a context; options and shaders
 * may be read by any number. It never prints, exits or aborts. Structures that it returns by
 * pointer may gain members at their end, and enumerations may gain values. Structures that the
 * caller fills come with their size; members that they lack count as zero. docs/driver.md is the
 * guide.
 */
#ifndef GCNC_GCNC_H
#define GCNC_GCNC_H

#include "gcnc/status.h"

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- What this build offers. Each list ends where its function returns NULL. ---- */

typedef struct gcnc_name {
    const char *name;
    const char *description;
} gcnc_name;

GCNC_API const char *gcnc_version(void);
GCNC_API const gcnc_name *gcnc_target_at(size_t index);
GCNC_API const gcnc_name *gcnc_processor_at(size_t index);
GCNC_API const gcnc_name *gcnc_feature_at(size_t index);
GCNC_API const gcnc_name *gcnc_pass_at(size_t index);

/* ---- Memory ---- */

/* `allocate` returns memory aligned as malloc's is, or NULL. `release` is never given NULL. Each is
 * called on the thread that called the library. Whatever takes an allocator copies it. */
typedef struct gcnc_allocator {
    void *(*allocate)(void *user, size_t bytes);
    void (*release)(void *user, void *memory);
    void *user;
} gcnc_allocator;

/* ---- Pipeline layouts: where a driver keeps descriptors. docs/abi.md has the details. ---- */

/* The values are those of VkDescriptorType. */
typedef enum gcnc_descriptor_type {
    GCNC_DESCRIPTOR_SAMPLER = 0,
    GCNC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER = 1,
    GCNC_DESCRIPTOR_SAMPLED_IMAGE = 2,
    GCNC_DESCRIPTOR_STORAGE_IMAGE = 3,
    GCNC_DESCRIPTOR_UNIFORM_TEXEL_BUFFER = 4,
    GCNC_DESCRIPTOR_STORAGE_TEXEL_BUFFER = 5,
    GCNC_DESCRIPTOR_UNIFORM_BUFFER = 6,
    GCNC_DESCRIPTOR_STORAGE_BUFFER = 7,
    /* The descriptors of these two are not in their set, but after the push constants. */
    GCNC_DESCRIPTOR_UNIFORM_BUFFER_DYNAMIC = 8,
    GCNC_DESCRIPTOR_STORAGE_BUFFER_DYNAMIC = 9,
    GCNC_DESCRIPTOR_INPUT_ATTACHMENT = 10,
    GCNC_DESCRIPTOR_INLINE_UNIFORM_BLOCK = 1000138000 /* the data itself is in the set */
} gcnc_descriptor_type;

typedef enum gcnc_binding_flag {
    GCNC_BINDING_VARIABLE_COUNT = 1, /* in a layout: a set may hold fewer than `count` */
    GCNC_BINDING_UNUSED = 2          /* in a shader: declared, but the entry point never uses it */
} gcnc_binding_flag;

/* Offsets and strides are multiples of 4. */
typedef struct gcnc_layout_binding {
    uint32_t set;
    uint32_t binding;
    uint32_t type;                 /* a gcnc_descriptor_type */
    uint32_t count;                /* of an inline uniform block: its bytes */
    uint32_t offset_bytes;         /* in the set; of a dynamic buffer: from the push constants */
    uint32_t stride_bytes;         /* 0 for the default: 16, 32 for an image, 64 with its sampler */
    uint32_t sampler_offset_bytes; /* in a combined descriptor; 0 for the default, 32 */
    uint32_t flags;                /* gcnc_binding_flag */
    /* NULL, or 4 dwords for each of `count`. Unless all are equal, the set must hold them too. */
    const uint32_t *immutable_samplers;
} gcnc_layout_binding;

typedef enum gcnc_layout_flag {
    GCNC_LAYOUT_NULL_DESCRIPTORS = 1 /* Vulkan's nullDescriptor: a descriptor may be all zeros */
} gcnc_layout_flag;

typedef struct gcnc_layout {
    size_t struct_bytes;
    const gcnc_layout_binding *bindings; /* in any order */
    size_t binding_count;
    size_t binding_bytes; /* sizeof(gcnc_layout_binding) */
    uint32_t push_constant_bytes;
    uint32_t address_high; /* the high half of every 32-bit pointer */
    uint32_t flags;        /* gcnc_layout_flag */
} gcnc_layout;

/* ---- Options ---- */

typedef struct gcnc_options gcnc_options;

typedef enum gcnc_output {
    GCNC_OUTPUT_CODE = 0,     /* raw machine code, as a driver uploads it */
    GCNC_OUTPUT_OBJECT = 1,   /* an ELF object; under amdhsa, a code object that ROCm loads */
    GCNC_OUTPUT_ASSEMBLY = 2, /* text that gcnc-mc and llvm-mc assemble */
    GCNC_OUTPUT_DUMP = 3      /* IR text: what a compile that stopped early yields */
} gcnc_output;

typedef enum gcnc_level {
    GCNC_LEVEL_O0 = 0,
    GCNC_LEVEL_O1 = 1,
    GCNC_LEVEL_O2 = 2, /* the default */
    GCNC_LEVEL_OS = 3
} gcnc_level;

/* What accesses past the range of a buffer's descriptor may do. docs/spirv.md has the details. */
typedef enum gcnc_robustness {
    GCNC_ROBUSTNESS_NONE = 0,     /* the default: there are no such accesses */
    GCNC_ROBUSTNESS_BUFFERS = 1,  /* Vulkan's robustBufferAccess */
    GCNC_ROBUSTNESS_BUFFERS_2 = 2 /* robustBufferAccess2 */
} gcnc_robustness;

/* Which functions are called, and not inlined. DontInline counts for nothing in a library. */
typedef enum gcnc_keep_calls {
    GCNC_KEEP_LARGE_CALLS = 0,  /* the default: those marked DontInline, if copies are large */
    GCNC_KEEP_MARKED_CALLS = 1, /* all that are marked DontInline */
    GCNC_KEEP_ALL_CALLS = 2
} gcnc_keep_calls;

/* For OpenCL kernels: those build options that leave no trace in SPIR-V. */
typedef enum gcnc_kernel_maths {
    GCNC_KERNEL_DENORMALS_ARE_ZERO = 1, /* -cl-denorms-are-zero */
    GCNC_KERNEL_ROUNDED_DIVIDE_SQRT = 2 /* -cl-fp32-correctly-rounded-divide-sqrt */
} gcnc_kernel_maths;

/* Receives dumps, timings, traces and remarks. `text` is not terminated. */
typedef void gcnc_log_function(void *user, const char *text, size_t length);

/* These return NULL when out of memory. With no allocator, memory comes from malloc. */
GCNC_API gcnc_options *gcnc_options_create(void);
GCNC_API gcnc_options *gcnc_options_create_with(const gcnc_allocator *allocator);
GCNC_API void gcnc_options_destroy(gcnc_options *options);

/* Why the last setter failed. One that fails leaves the options as they were. */
GCNC_API const char *gcnc_options_message(const gcnc_options *options);

/* As -march, -mtriple, -mcpu and -mattr. NULL stands for the default: the triple's is amdhsa for
 * OpenCL kernels, and else mesa3d. */
GCNC_API gcnc_status gcnc_options_set_target(gcnc_options *options, const char *arch,
                                             const char *triple, const char *processor,
                                             const char *features);

GCNC_API gcnc_status gcnc_options_set_level(gcnc_options *options, gcnc_level level);

GCNC_API gcnc_status gcnc_options_set_robustness(gcnc_options *options, gcnc_robustness robustness);

GCNC_API gcnc_status gcnc_options_set_keep_calls(gcnc_options *options, gcnc_keep_calls which);

/* Any sum of gcnc_kernel_maths. The default is 0. */
GCNC_API gcnc_status gcnc_options_set_kernel_maths(gcnc_options *options, uint32_t flags);

/* Copies a layout. The default, NULL, lets the compiler choose: see gcnc_shader_binding_at. */
GCNC_API gcnc_status gcnc_options_set_layout(gcnc_options *options, const gcnc_layout *layout);

/* Vulkan's requiredSubgroupSize, or 0 for any. A compile fails if the target's waves differ. */
GCNC_API gcnc_status gcnc_options_set_subgroup_size(gcnc_options *options, uint32_t lanes);

/* Whether to follow source lines through the compile, for gcnc_shader_line, and for comments in
 * assembly and dumps. The code is the same either way. The default is 0. */
GCNC_API gcnc_status gcnc_options_set_lines(gcnc_options *options, int keep);

/* What gcnc_shader_output holds. The default is GCNC_OUTPUT_CODE. */
GCNC_API gcnc_status gcnc_options_set_output(gcnc_options *options, gcnc_output output);

/* The default, NULL, is the module's only entry point, or else the one named "main". */
GCNC_API gcnc_status gcnc_options_set_entry_point(gcnc_options *options, const char *name);

/* Gives a specialization constant the low bits of `bits`, as many as its type has. */
GCNC_API gcnc_status gcnc_options_specialize(gcnc_options *options, uint32_t id, uint64_t bits);

/* The same from text ("64", "-1", "0x10", "0.5", "true"), read by the constant's own type. */
GCNC_API gcnc_status gcnc_options_specialize_text(gcnc_options *options, uint32_t id,
                                                  const char *value);

/* Laid out as VkSpecializationMapEntry. */
typedef struct gcnc_specialization_entry {
    uint32_t id;
    uint32_t offset_bytes;
    size_t bytes; /* at most 8 */
} gcnc_specialization_entry;

/* Replaces all specialization constants by those of a VkSpecializationInfo. */
GCNC_API gcnc_status gcnc_options_set_specialization(gcnc_options *options,
                                                     const gcnc_specialization_entry *entries,
                                                     size_t entry_count, const void *data,
                                                     size_t data_bytes);

GCNC_API void gcnc_options_set_log(gcnc_options *options, gcnc_log_function *log, void *user);

/* Sets a switch for looking into the compiler, by its flag without the dash. `value` is NULL for
 * one that takes none. Those that take a pass may be given several times.
 *
 *   print-before=PASS  print-after=PASS  print-after-all  print-changed  print-graph
 *   stop-after=PASS    start-after=PASS  disable-pass=PASS  passes=PASS,...
 *   verify-each  time-passes  debug-isel  no-fold  max-sgprs=N  max-vgprs=N  remarks
 */
GCNC_API gcnc_status gcnc_options_set_debug(gcnc_options *options, const char *name,
                                            const char *value);

/* ---- Compiling ---- */

/* Working memory, which later compiles reuse. */
typedef struct gcnc_context gcnc_context;
typedef struct gcnc_shader gcnc_shader;

/* These return NULL when out of memory. The context's shaders use its allocator too. */
GCNC_API gcnc_context *gcnc_context_create(void);
GCNC_API gcnc_context *gcnc_context_create_with(const gcnc_allocator *allocator);
GCNC_API void gcnc_context_destroy(gcnc_context *context);

/* Why the last call failed, and where: "word 212: OpCapability: unsupported capability Pipes",
 * or for text "12:5: unknown operation 'fmull'". */
GCNC_API const char *gcnc_context_message(const gcnc_context *context);

/* Compiles one entry point. `options` may be NULL. On failure *shader is NULL. The module need
 * not have been validated. */
GCNC_API gcnc_status gcnc_compile(gcnc_context *context, const gcnc_options *options,
                                  const uint32_t *words, size_t word_count, gcnc_shader **shader);

/* The same from a dump of IR or machine IR. */
GCNC_API gcnc_status gcnc_compile_dump(gcnc_context *context, const gcnc_options *options,
                                       const char *text, size_t length, gcnc_shader **shader);

/* ---- Libraries: modules whose exports kernels import ---- */

/* Indexed once. Any number of compiles may then share it, and each reads only what it reaches. */
typedef struct gcnc_library gcnc_library;

/* `name` is for messages. The words are not copied, and must outlive the library. It uses the
 * context's allocator, and outlives the context. On failure *library is NULL. */
GCNC_API gcnc_status gcnc_library_create(gcnc_context *context, const char *name,
                                         const uint32_t *words, size_t word_count,
                                         gcnc_library **library);
GCNC_API void gcnc_library_destroy(gcnc_library *library);

/* Libraries are searched in the order that they were added. Each must outlive its compiles. */
GCNC_API gcnc_status gcnc_options_add_library(gcnc_options *options, const gcnc_library *library);

/* 0 if a module uses none of the OpenCL.std functions that libclc's SPIR-V library supplies. */
GCNC_API int gcnc_may_need_libclc(const uint32_t *words, size_t word_count);

/* ---- Results. They belong to the shader, and outlive the context and the options. ---- */

typedef enum gcnc_property {
    GCNC_PROPERTY_INSTRUCTIONS = 0, /* waits and nops included, padding not */
    GCNC_PROPERTY_CODE_BYTES = 1,   /* of those instructions */
    GCNC_PROPERTY_SGPRS = 2,        /* vcc and the like included; not rounded to the granule */
    GCNC_PROPERTY_VGPRS = 3,
    GCNC_PROPERTY_SPILLED_SGPRS = 4,
    GCNC_PROPERTY_SPILLED_VGPRS = 5,
    GCNC_PROPERTY_SCRATCH_BYTES = 6, /* for each lane */
    GCNC_PROPERTY_LDS_BYTES = 7,
    GCNC_PROPERTY_WAVES_PER_SIMD = 8,
    GCNC_PROPERTY_WAVE_SIZE = 9,
    GCNC_PROPERTY_WORKGROUP_SIZE_X = 10,
    GCNC_PROPERTY_WORKGROUP_SIZE_Y = 11,
    GCNC_PROPERTY_WORKGROUP_SIZE_Z = 12,
    GCNC_PROPERTY_PUSH_CONSTANT_BYTES = 13,
    GCNC_PROPERTY_ADDRESS_HIGH = 14, /* the high half of every 32-bit pointer */
    GCNC_PROPERTY_COMPUTE_PGM_RSRC1 = 15,
    GCNC_PROPERTY_COMPUTE_PGM_RSRC2 = 16,
    /* GCNC_OUTPUT_CODE is uploaded whole, to a multiple of the alignment. The processor may fetch
     * the padding after it, which must be mapped and may hold anything. */
    GCNC_PROPERTY_CODE_ALIGNMENT = 17,
    GCNC_PROPERTY_CODE_PADDING_BYTES = 18,
    GCNC_PROPERTY_DATA_OFFSET = 19, /* where in that output the code's constants are */
    GCNC_PROPERTY_DATA_BYTES = 20,
    GCNC_PROPERTY_SCRATCH_BYTES_PER_WAVE = 21, /* rounded as COMPUTE_TMPRING_SIZE counts it */
    GCNC_PROPERTY_SAMPLE_SHADING = 22, /* 1 if a fragment shader must run once for each sample */
    /* 0, unless launches choose the size of a workgroup. That size is then given as 0. */
    GCNC_PROPERTY_MAX_WORKGROUP_LANES = 23,
    /* How much of each must go if more waves are to fit. Those that are not 0 limit the occupancy.
     * If all are, and it is below the processor's most, the size of the workgroup does. */
    GCNC_PROPERTY_EXCESS_VGPRS = 24,
    GCNC_PROPERTY_EXCESS_SGPRS = 25,
    GCNC_PROPERTY_EXCESS_LDS_BYTES = 26,
    GCNC_PROPERTY_MAX_WAVES_PER_SIMD = 27,
    /* The instructions by class. Each is in one. */
    GCNC_PROPERTY_VALU = 28,
    GCNC_PROPERTY_SALU = 29,
    GCNC_PROPERTY_VMEM = 30,
    GCNC_PROPERTY_SMEM = 31,
    GCNC_PROPERTY_LDS_INSTRUCTIONS = 32,
    GCNC_PROPERTY_EXPORTS = 33,
    GCNC_PROPERTY_BRANCHES = 34,
    GCNC_PROPERTY_WAITS = 35, /* for memory, and at barriers */
    GCNC_PROPERTY_NOPS = 36
} gcnc_property;

typedef enum gcnc_user_sgpr_kind {
    GCNC_USER_SGPR_SCRATCH = 0,        /* 2: words 0 and 1 of the swizzled scratch descriptor */
    GCNC_USER_SGPR_DESCRIPTOR_SET = 1, /* 1: a 32-bit pointer to set `index` */
    GCNC_USER_SGPR_PUSH_CONSTANTS = 2, /* 1: a 32-bit pointer to them and the dynamic buffers */
    GCNC_USER_SGPR_PUSH_DWORD = 3,     /* 1: dword `index` of the push constants */
    GCNC_USER_SGPR_GRID_SIZE = 4,      /* 2: a pointer to three dwords, the workgroup counts */
    GCNC_USER_SGPR_SET_TABLE = 5, /* 1: a 32-bit pointer to such pointers to sets 0 to `index` */
    GCNC_USER_SGPR_VERTEX_BUFFERS = 6, /* 1: a 32-bit pointer to buffer descriptors 0 to `index` */
    GCNC_USER_SGPR_BASE_VERTEX = 7,    /* 1: firstVertex, or vertexOffset */
    GCNC_USER_SGPR_BASE_INSTANCE = 8,  /* 1: firstInstance */
    GCNC_USER_SGPR_DRAW_INDEX = 9,     /* 1 */
    GCNC_USER_SGPR_VIEW_INDEX = 10,    /* 1 */
    GCNC_USER_SGPR_SAMPLE_COUNT = 11,  /* 1: rasterizationSamples, if the compile was not told */
    /* Under amdhsa, where the command processor fills them as the kernel descriptor says. */
    GCNC_USER_SGPR_SCRATCH_DESCRIPTOR = 12, /* 4 */
    GCNC_USER_SGPR_DISPATCH_PACKET = 13,    /* 2 */
    GCNC_USER_SGPR_QUEUE = 14,              /* 2 */
    GCNC_USER_SGPR_ARGUMENTS = 15,          /* 2 */
    GCNC_USER_SGPR_FLAT_SCRATCH = 16        /* 2 */
} gcnc_user_sgpr_kind;

/* What the driver must put in `count` user SGPRs, from `sgpr` up. */
typedef struct gcnc_user_sgpr {
    uint32_t kind; /* a gcnc_user_sgpr_kind */
    uint32_t index;
    uint32_t sgpr;
    uint32_t count;
} gcnc_user_sgpr;

/* Where the code looks for the descriptors of one binding, as in gcnc_layout_binding. */
typedef struct gcnc_binding {
    uint32_t set;
    uint32_t binding;
    uint32_t type;  /* a gcnc_descriptor_type */
    uint32_t count; /* 0 for an array of unknown length */
    uint32_t offset_bytes;
    uint32_t stride_bytes;
    uint32_t sampler_offset_bytes;
    uint32_t flags;
} gcnc_binding;

typedef enum gcnc_argument_kind {
    GCNC_ARGUMENT_VALUE = 0,
    GCNC_ARGUMENT_GLOBAL_POINTER = 1,
    GCNC_ARGUMENT_CONSTANT_POINTER = 2,
    GCNC_ARGUMENT_LOCAL_POINTER = 3, /* the 32-bit address of LDS that the launch sets aside */
    GCNC_ARGUMENT_IMAGE = 4,         /* these two: the address of a descriptor */
    GCNC_ARGUMENT_SAMPLER = 5,
    /* The runtime passes those with GCNC_ARGUMENT_HIDDEN. */
    GCNC_ARGUMENT_GLOBAL_OFFSET_X = 6,
    GCNC_ARGUMENT_GLOBAL_OFFSET_Y = 7,
    GCNC_ARGUMENT_GLOBAL_OFFSET_Z = 8,
    GCNC_ARGUMENT_PRINTF_BUFFER = 9
} gcnc_argument_kind;

typedef enum gcnc_argument_flag {
    GCNC_ARGUMENT_CONST = 1, /* these three: of a pointer */
    GCNC_ARGUMENT_RESTRICT = 2,
    GCNC_ARGUMENT_VOLATILE = 4,
    GCNC_ARGUMENT_READ_ONLY = 8, /* these two: of an image */
    GCNC_ARGUMENT_WRITE_ONLY = 16,
    GCNC_ARGUMENT_HIDDEN = 32
} gcnc_argument_flag;

/* An argument of a kernel, under amdhsa. */
typedef struct gcnc_argument {
    const char *name; /* "" if it has none */
    uint32_t kind;    /* a gcnc_argument_kind */
    uint32_t flags;   /* gcnc_argument_flag */
    uint32_t offset_bytes;
    uint32_t size_bytes;
    uint32_t pointee_align_bytes; /* of a local pointer */
} gcnc_argument;

/* A register to write before a dispatch or a draw. */
typedef struct gcnc_register {
    const char *name;
    uint32_t offset_bytes; /* 0xb848 for COMPUTE_PGM_RSRC1 */
    uint32_t value;
} gcnc_register;

GCNC_API void gcnc_shader_destroy(gcnc_shader *shader);

/* The output that the options asked for. Text is also terminated, past `*bytes`. */
GCNC_API const void *gcnc_shader_output(const gcnc_shader *shader, size_t *bytes);
GCNC_API gcnc_output gcnc_shader_output_kind(const gcnc_shader *shader);

GCNC_API const char *gcnc_shader_entry_point(const gcnc_shader *shader);
GCNC_API const char *gcnc_shader_stage(const gcnc_shader *shader);     /* "compute", "vertex"... */
GCNC_API const char *gcnc_shader_processor(const gcnc_shader *shader); /* "gfx900" */
GCNC_API const char *gcnc_shader_triple(const gcnc_shader *shader);    /* "amdgcn-amd-amdhsa" */

/* 0 for a property that this version does not know. */
GCNC_API uint64_t gcnc_shader_property(const gcnc_shader *shader, gcnc_property property);

/* NULL past the last. */
GCNC_API const gcnc_user_sgpr *gcnc_shader_user_sgpr_at(const gcnc_shader *shader, size_t index);
GCNC_API const gcnc_binding *gcnc_shader_binding_at(const gcnc_shader *shader, size_t index);
GCNC_API const gcnc_register *gcnc_shader_register_at(const gcnc_shader *shader, size_t index);
GCNC_API const gcnc_argument *gcnc_shader_argument_at(const gcnc_shader *shader, size_t index);
GCNC_API const char *gcnc_shader_printf_format_at(const gcnc_shader *shader, size_t index);

/* The source line of the instruction at an offset in the code, or 0 if it is not known. *file is
 * the name that the module gives. It is NULL if the module names no lines: the result is then the
 * word of a SPIR-V instruction. *text is the line itself, if the module holds it, or else NULL.
 * Either pointer may be NULL. */
GCNC_API uint32_t gcnc_shader_line(const gcnc_shader *shader, uint64_t offset_bytes,
                                   const char **file, const char **text);

/* Puts kernels for the amdhsa ABI into one code object, if they are all GCNC_OUTPUT_CODE, or into
 * its terminated assembly, if they are all GCNC_OUTPUT_ASSEMBLY. Those that use printf must be of
 * one module. The result belongs to the context, until its next use. */
GCNC_API gcnc_status gcnc_link_kernels(gcnc_context *context, const gcnc_shader *const *kernels,
                                       size_t count, const void **data, size_t *bytes);

/* Lists a shader of GCNC_OUTPUT_CODE, an instruction a line, with offsets and encodings. The text
 * belongs to the context, until its next use. */
GCNC_API gcnc_status gcnc_shader_disassemble(gcnc_context *context, const gcnc_shader *shader,
                                             const char **text);

/* ---- Caching ---- */

#define GCNC_CACHE_KEY_BYTES 32

/* A SHA-256 hash of all that decides a compile's result: the module, the options (which may be
 * NULL) and this build of the library. With no words and no options it identifies the build. */
GCNC_API void gcnc_cache_key(const gcnc_options *options, const uint32_t *words, size_t word_count,
                             uint8_t key[GCNC_CACHE_KEY_BYTES]);

/* The whole of a shader as bytes. They belong to the context, until its next use. */
GCNC_API gcnc_status gcnc_shader_serialize(gcnc_context *context, const gcnc_shader *shader,
                                           const void **data, size_t *bytes);

/* Fails with GCNC_ERROR_INVALID_INPUT for damaged data, and with GCNC_ERROR_UNSUPPORTED for a
 * version of the format that it does not know. `data` needs no alignment. */
GCNC_API gcnc_status gcnc_shader_deserialize(gcnc_context *context, const void *data, size_t bytes,
                                             gcnc_shader **shader);

/* ---- Looking into a module ---- */

/* The name of a module's entry point, pointing into `words`. NULL past the last, or where the
 * module is too damaged to tell. */
GCNC_API const char *gcnc_entry_point_at(const uint32_t *words, size_t word_count, size_t index);

#ifdef __cplusplus
}
#endif

#endif
