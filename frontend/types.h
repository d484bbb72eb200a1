/* types.h: SPIR-V's decorations and types as the front end keeps them, and their layouts. */
#ifndef GCNC_FRONTEND_TYPES_H
#define GCNC_FRONTEND_TYPES_H

#include "frontend/spirv.h"
#include "ir/ir.h"

struct reader;
struct definition;

enum { MAX_MATRIX_SIDE = 4, MAX_VECTOR_LENGTH = 4 };

/* ---- Decorations: those that change what the code does. ---- */

enum decoration {
    DECOR_SET,
    DECOR_BINDING,
    DECOR_SPEC_ID,
    DECOR_BUILTIN,
    DECOR_OFFSET,
    DECOR_ARRAY_STRIDE,
    DECOR_MATRIX_STRIDE,
    DECOR_ROUNDING,
    DECOR_LOCATION,
    DECOR_COMPONENT,
    DECOR_INDEX,
    DECOR_ALIGNMENT,
    DECOR_LINKAGE,     /* its value is the decoration's word */
    DECOR_VALUE_COUNT, /* the rest have no value */
    DECOR_BLOCK = DECOR_VALUE_COUNT,
    DECOR_BUFFER_BLOCK,
    DECOR_ROW_MAJOR,
    DECOR_EXACT,
    DECOR_NON_WRITABLE,
    DECOR_ALIASED,
    DECOR_RESTRICT,
    DECOR_COHERENT,
    DECOR_VOLATILE,
    DECOR_FLAT,
    DECOR_NO_PERSPECTIVE,
    DECOR_CENTROID,
    DECOR_SAMPLE,
    DECOR_PACKED,
    DECOR_CONSTANT,
    DECOR_SATURATED,
    DECOR_BY_VALUE,
    DECOR_NO_ALIAS,
    DECOR_FAST, /* in a kernel, where all else is exact */
    DECOR_IGNORED
};

_Static_assert(DECOR_IGNORED <= 32, "struct decorations has a bit for each");

struct member_decorations;

struct decorations {
    uint32_t present; /* a bit for each enum decoration */
    uint32_t value[DECOR_VALUE_COUNT];
    const struct member_decorations *members;
};

struct member_decorations {
    uint32_t member;
    struct decorations decorations; /* its `members` goes on with the list */
};

static inline bool has_decoration(const struct decorations *decorations, enum decoration which)
{
    return decorations->present >> which & 1;
}

/* IR_COHERENT and IR_VOLATILE, as the decorations ask. */
static inline uint8_t access_flags(const struct decorations *decorations)
{
    return (has_decoration(decorations, DECOR_COHERENT) ? IR_COHERENT : 0) |
           (has_decoration(decorations, DECOR_RESTRICT) ? IR_RESTRICT : 0) |
           (has_decoration(decorations, DECOR_VOLATILE) ? IR_VOLATILE : 0);
}

void spv_merge_decorations(struct decorations *into, const struct decorations *from);

/* ---- Types ---- */

enum type_kind {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_VECTOR,
    TYPE_MATRIX,
    TYPE_ARRAY,
    TYPE_RUNTIME_ARRAY,
    TYPE_STRUCT,
    TYPE_POINTER,
    TYPE_FUNCTION,
    TYPE_HANDLE, /* an image or a sampler */
    TYPE_OPAQUE, /* an event, or a structure that is only named */
};

enum { DWORD_BYTES = 4 };

/* Sizes stop growing here. It is also the size of what has none. */
#define UNSIZED UINT32_MAX

struct member {
    const struct type *type;
    uint32_t first_scalar;
    uint32_t offset_bytes; /* in the natural layout */
    struct decorations decorations;
};

/* A value is a flat array of scalars, a matrix column by column. A physical pointer is one scalar,
 * its address; a logical one is two, the base and the offset of an IR access. */
struct type {
    uint8_t kind;      /* enum type_kind */
    uint8_t component; /* the kind of a scalar, or of a vector's components; else TYPE_VOID */
    uint8_t scalar;    /* enum ir_type: of those; the first of a matrix, pointer or handle */
    uint8_t depth;
    uint8_t align_bytes;
    uint8_t descriptor; /* of a handle: a gcnc_descriptor_type */
    bool is_signed;
    bool is_address;       /* a pointer of a kernel: see kernel.h */
    bool holds_address;    /* it is one, or has one as a part */
    bool holds_descriptor; /* a handle or a logical pointer, which no constant's bits can be */
    struct {
        uint8_t shape;      /* enum ir_image_shape; IR_SHAPE_COUNT if it is not supported */
        uint8_t components; /* of its format, as far as is known */
        uint8_t access;     /* of a kernel's: a gcnc_argument_flag, or 0 for both ways */
        bool is_multisampled;
    } image;
    uint32_t length; /* how many components, columns, elements, members or parameters */
    uint32_t scalars;
    uint32_t bytes;             /* in the natural layout */
    uint32_t storage;           /* of a pointer */
    uint32_t pointee_id;        /* which may be declared later */
    const struct type *element; /* or what a function returns, or a sampled image's image */
    const struct member *members;
    const struct decorations *decorations;
};

static inline bool is_array(const struct type *type)
{
    return type->kind == TYPE_ARRAY || type->kind == TYPE_RUNTIME_ARRAY;
}

static inline bool is_composite(const struct type *type)
{
    return type->kind >= TYPE_VECTOR && type->kind <= TYPE_STRUCT;
}

static inline bool is_pair(const struct type *type)
{
    return type->kind == TYPE_STRUCT && type->length == 2;
}

static inline bool is_storage_handle(const struct type *type)
{
    return type->descriptor == GCNC_DESCRIPTOR_STORAGE_IMAGE ||
           type->descriptor == GCNC_DESCRIPTOR_STORAGE_TEXEL_BUFFER;
}

static inline bool is_physical_pointer(const struct type *type)
{
    return type->kind == TYPE_POINTER && type->storage == SpvStorageClassPhysicalStorageBuffer;
}

/* The type of a composite's part. */
static inline const struct type *part_type(const struct type *type, uint32_t index)
{
    return type->kind == TYPE_STRUCT ? type->members[index].type : type->element;
}

/* Equal, but for the signedness of integers. */
bool spv_same_type(const struct type *a, const struct type *b);

/* ---- Layouts ---- */

enum layout {
    LAYOUT_SCALARS,  /* not in memory: offsets count scalars */
    LAYOUT_NATURAL,  /* ours to choose: packed, each scalar aligned to its size; or OpenCL's */
    LAYOUT_EXPLICIT, /* as decorated */
};

/* A type, with what the structures around it say about how it lies in memory. */
struct shape {
    const struct type *type;
    uint8_t layout;
    uint8_t flags;       /* enum ir_flag, for its accesses */
    bool may_be_written; /* by another route, so that NonWritable does not make it invariant */
    bool row_major;
    uint32_t matrix_stride;
    uint32_t component_stride; /* of a column of a row-major matrix; else 0 */
};

/* One scalar of a shape. */
struct cell {
    uint32_t offset;
    uint8_t type; /* enum ir_type */
    uint8_t flags;
    bool is_pointer_offset;
};

/* Booleans take a dword. */
static inline enum ir_type type_in_memory(enum ir_type type)
{
    return type == IR_I1 ? IR_I32 : type;
}

/* These narrow a shape to a member, and return its offset; or to an element, and its stride. */
uint32_t spv_enter_member(struct reader *r, struct shape *shape, uint32_t index);
uint32_t spv_enter_element(struct reader *r, struct shape *shape);

/* How far OpPtrAccessChain steps a pointer of the given type. */
uint32_t spv_pointer_stride(struct reader *r, const struct type *pointer, const struct shape *to);

/* What OpPtrDiff divides by. */
uint32_t spv_difference_stride(struct reader *r, const struct type *pointer,
                               const struct shape *to);

/* Every scalar of a shape, or of a value, in order. */
const struct cell *spv_cells(struct reader *r, const struct shape *shape);
const struct cell *spv_value_cells(struct reader *r, const struct type *type);

/* The bytes from a shape's start to the end of its last scalar, or UNSIZED. */
uint32_t spv_extent(struct reader *r, struct shape shape);

#endif
