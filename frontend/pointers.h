/* pointers.h: variables, and pointers into them. */
#ifndef GCNC_FRONTEND_POINTERS_H
#define GCNC_FRONTEND_POINTERS_H

#include "frontend/reader.h"

enum { WIDEST_ACCESS_BYTES = 16 };

struct io_scalar;
struct ir_image;

enum pointer_kind {
    POINTER_MEMORY,
    POINTER_DESCRIPTORS, /* to an array of buffers, before it is indexed */
    POINTER_HANDLES,     /* to images or samplers: the base is a binding, the offset an element */
    POINTER_TEXEL,
    /* These four are in no memory. Their offsets count scalars. */
    POINTER_VARIABLES, /* the builder's */
    POINTER_CONSTANT,
    POINTER_BUILTIN, /* of a compute shader */
    POINTER_INPUT,   /* of another stage */
};

/* It points to base + offset + imm. */
struct pointer {
    struct shape to;
    uint32_t storage;
    uint8_t kind;
    uint8_t space;               /* enum ir_space */
    uint8_t align_log2;          /* of base + offset */
    uint8_t promised_align_log2; /* of the whole address, by the access in hand */
    bool writable;
    ir_ref base;
    ir_ref offset; /* 0 if there is none */
    uint32_t imm;
    ir_ref not_null; /* of a kernel's local or private pointer; 0 if it is sure to be 1 */

    /* The variable that it comes from. */
    const struct type *whole;
    union {
        uint32_t home; /* its binding, slot, LDS address, offset in the data, or built-in */
        const ir_variable *variables;
        const uint64_t *bits;
        const struct io_scalar *inputs;
        const struct ir_image *texel;
    };
};

static inline bool is_private_storage(uint32_t storage)
{
    return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate;
}

/* Whether the variable holds one constant throughout, so that storing that is needless. */
static inline bool is_constant_table(const struct pointer *pointer)
{
    return pointer->kind == POINTER_CONSTANT ||
           (pointer->space == IR_SPACE_GLOBAL && is_private_storage(pointer->storage));
}

static inline void spv_promise_alignment(struct pointer *pointer, uint32_t bytes)
{
    pointer->promised_align_log2 = (uint8_t)lowest_bit(bytes | WIDEST_ACCESS_BYTES);
}

/* ---- survey.c ---- */

enum pointer_use {
    USE_ANY = 1 << 0,
    USE_WRITTEN = 1 << 1, /* other than with the variable's one constant */
    USE_INDEXED = 1 << 2, /* by something that is not a constant */
    USE_PASSED = 1 << 3,
    USE_ALIASED = 1 << 4, /* from interface.c: another variable may write the same buffer */
    USE_LISTED = 1 << 5,  /* from stage_interface.c, since an interface may name a variable twice */
};

/* Fills in `uses` and `stored_constant` of variables. Only the first call does work. */
void spv_survey(struct reader *r);

uint32_t spv_storage_of(const struct reader *r, const struct definition *variable);

/* The id of a variable's initializer, or 0. */
uint32_t spv_initializer(const struct reader *r, const struct definition *variable);

/* The id of what a private variable holds throughout, unless it has USE_WRITTEN; or 0. */
uint32_t spv_held_value(const struct reader *r, const struct definition *variable);

/* ---- variables.c ---- */

/* Takes an OpVariable in hand, and returns the type that it holds. */
const struct type *spv_open_variable(struct reader *r, const struct definition *variable);

/* Its base is for the current block, until the next call. */
const struct pointer *spv_global_pointer(struct reader *r, uint32_t id);

/* Applies initializers, at the start of the entry point. */
void spv_initialize_globals(struct reader *r);

/* An element of module->info->bindings[binding]. */
ir_ref spv_descriptor(struct reader *r, enum ir_type type, uint32_t binding, ir_ref index);

/* ---- interface.c ---- */

/* The index of the binding of the variable in hand, which the entry point uses as that type. */
uint32_t spv_use_binding(struct reader *r, gcnc_descriptor_type type);

/* ---- builtins.c ---- */

void spv_check_builtin(struct reader *r, uint32_t builtin, const struct type *type);
ir_ref spv_builtin(struct reader *r, uint32_t builtin, uint32_t component);

/* ---- pointers.c ---- */

/* A pointer into memory of a storage class, with no address yet. */
struct pointer spv_memory_pointer(struct reader *r, uint32_t storage, const struct type *pointee);

struct pointer spv_pointer_by_id(struct reader *r, uint32_t id);

static inline struct pointer spv_pointer_operand(struct reader *r, uint32_t index)
{
    return spv_pointer_by_id(r, literal(r, index));
}

/* Makes it the result of the instruction in hand. */
void spv_define_pointer(struct reader *r, const struct pointer *pointer);

/* For an id that has no scalars: fails unless it is a pointer that can do without its shape. */
struct value spv_pointer_as_value(struct reader *r, uint32_t id);

/* ---- memory.c ---- */

/* A load, a store or an atomic of one scalar, with all but its data filled in. */
struct ir_inst spv_access(struct reader *r, enum ir_op op, const struct pointer *pointer,
                          const struct cell *cell);

/* Applies the memory operands of a copy, which start at `index`. */
void spv_read_copy_operands(struct reader *r, uint32_t index, struct pointer *target,
                            struct pointer *source);

ir_ref spv_load_scalar(struct reader *r, const struct pointer *pointer, const struct cell *cell);
void spv_store_scalar(struct reader *r, const struct pointer *pointer, const struct cell *cell,
                      ir_ref value);

struct value spv_load_value(struct reader *r, const struct pointer *pointer);
void spv_store_value(struct reader *r, const struct pointer *pointer, struct value value);

/* ---- atomics.c ---- */

/* IR_COHERENT if a scope operand reaches past the nearest cache, else 0. */
uint8_t spv_scope_coherence(struct reader *r, uint32_t index);

/* A barrier between the release and the acquire half of a fence. */
void spv_workgroup_barrier(struct ir_builder *b, uint32_t fence);

#endif
