/* reader.h: the state of one translation, and the checked ways to read an instruction.
 *
 * index.c walks the module once, to find where each id is defined. Then types and specialization
 * operations are declared, and the functions that the entry point calls are translated, each
 * instruction by the handler that opcodes.c names. Constants and global variables are translated
 * when something uses them. Nothing is trusted: every accessor here checks what it returns.
 */
#ifndef GCNC_FRONTEND_READER_H
#define GCNC_FRONTEND_READER_H

#include "frontend/frontend.h"
#include "frontend/types.h"
#include "ir/builder.h"
#include "support/map.h"

/* Limits. docs/limits.md lists them. */
enum {
    MAX_MODULE_WORDS = 1 << 24,
    MAX_ID_BOUND = (1 << 22) - 1,
    MAX_ENTRY_POINTS = 4096, /* the compile of each reads the whole module */
    MAX_TYPE_DEPTH = 64,
    MAX_VALUE_SCALARS = 1 << 16,
    MAX_TOTAL_SCALARS = 1 << 22,
    MAX_WORKGROUP_LANES = 1024,
    MAX_SHARED_BYTES = 64 << 10,
    MAX_PRIVATE_BYTES = 1 << 20,
    MAX_PUSH_CONSTANT_BYTES = 64 << 10,
    MAX_DESCRIPTORS = 1 << 20,
};

enum {
    KERNEL_FLOAT_MODE = FLOAT_MODE_DENORMALS_32 | FLOAT_MODE_DENORMALS_16_64,
    KERNEL_WORKGROUP_LANES = 256, /* the most that a launch may ask of one that names no size */
};

/* ---- Opcodes ---- */

enum role {
    ROLE_UNKNOWN,
    ROLE_NOTE,      /* means nothing to us, anywhere */
    ROLE_HEADER,    /* handled while indexing */
    ROLE_TYPE,      /* handled after indexing */
    ROLE_CONSTANT,  /* translated where it is used */
    ROLE_STRUCTURE, /* part of a function's outline */
    /* The rest are handled as their block is translated. */
    ROLE_PURE, /* in a block, or in OpSpecConstantOp */
    ROLE_BODY,
    ROLE_TERMINATOR,
};

/* Also the number of words that come before the operands. */
enum result_form { NO_RESULT, RESULT_ID, TYPED_RESULT };

typedef void handler(struct reader *r);

struct opcode {
    const char *name;
    handler *handle;
    uint8_t role;
    uint8_t result;
};

enum { CORE_OPCODE_COUNT = SpvOpPtrDiff + 1 };

extern const struct opcode spv_core_opcodes[CORE_OPCODE_COUNT];
const struct opcode *spv_extension_opcode(uint32_t opcode);

static inline const struct opcode *opcode_row(uint32_t opcode)
{
    return opcode < CORE_OPCODE_COUNT ? &spv_core_opcodes[opcode] : spv_extension_opcode(opcode);
}

/* ---- The module, indexed ---- */

struct borrowed;
struct incoming;
struct io_place;
struct pointer;
struct product;
struct products;

struct block {
    uint32_t word;                      /* of its label */
    uint32_t last_phi_word, merge_word; /* 0 where it has none */
    uint32_t terminator_word;

    /* From ordering. */
    bool visited, finished;
    bool is_returned_to; /* by an edge from a block that it leads to */
    uint32_t position;
    uint32_t loop_blocks; /* of the loop that it heads; else 0 */

    /* From translation. */
    bool loop_is_open;
    ir_label label;
    const struct block *dominator, *far_dominator;
    uint32_t depth;                  /* in the dominator tree */
    const struct block *dominated;   /* the last block that it was found to dominate */
    struct incoming *outgoing;       /* the phi operands that it supplies */
    const struct incoming *supplied; /* of those, the one for the phi in hand */
};

struct function {
    struct reader *reader; /* of its module, once it has been looked up */
    uint32_t word, end_word;
    uint32_t first_block, block_count;
    bool surveyed, queued;
    uint32_t index;  /* in the IR module */
    u32_vec callees; /* the same indices, one for each call */
};

enum instruction_set {
    SET_UNKNOWN,
    SET_GLSL,
    SET_OPENCL,
    SET_DEBUG_PRINTF,
    SET_DEBUG, /* those from here on make no code */
    SET_SHADER_DEBUG,
};

struct definition {
    uint32_t word; /* 0 if the id is only mentioned */
    uint16_t opcode;
    uint8_t role;
    uint8_t uses; /* of a pointer: enum pointer_use */
    union {
        uint32_t record;          /* of a label or a function: where it is in the reader's list */
        uint32_t binding;         /* of a descriptor: where it is in the shader's list */
        uint32_t stored_constant; /* of a private variable: the id of one that it is given, or 0 */
        uint32_t data_end;        /* of a constant: where it ends in the module's data, or 0 */
        uint32_t instruction_set; /* of an import */
    };

    /* `refs`, or `pointer`, hold in the builder with this serial, where `block` dominates. */
    uint32_t serial;
    struct block *block;
    const struct type *type; /* its type, or the type that it is */
    const ir_ref *refs;
    struct pointer *pointer;
    union {
        const uint64_t *bits;      /* of a constant: each scalar's */
        struct incoming *incoming; /* of a phi: each operand's */
        struct product *product;   /* of matrices, in place of `refs`; or NULL */
    };
    const struct decorations *decorations;
};

struct instruction {
    uint32_t word;
    uint32_t opcode;
    const struct opcode *row;
    const uint32_t *operands; /* after the result's type and id */
    uint32_t count;
    const struct type *type;
    struct definition *result;
};

struct unwritten_address {
    uint32_t id;
    uint32_t offset; /* in the module's data */
};

struct reader {
    struct ir_module *module;
    struct arena *arena;
    const struct frontend_input *input;
    const uint32_t *words;
    struct instruction inst; /* the one in hand, which messages name */
    uint32_t scalars_left;

    uint32_t id_bound;
    uint32_t *definition_index; /* by id; 0 is a definition that is never defined */
    struct definition *definitions;
    uint32_t definition_count;
    u32_vec entry_points, execution_modes, declarations; /* their words */
    u32_vec globals;                                     /* the ids of variables */
    VEC(struct function) functions;
    VEC(struct block) blocks;
    uint32_t first_function_word, entry_point_word;
    uint32_t workgroup_size_id;

    /* Where lines are kept. */
    origin_id *origins; /* by the word of an instruction; else NULL */
    struct map names;   /* an id to the word of its OpName */

    /* Linking. */
    struct reader *root; /* that of the module being compiled, which has the queue */
    u32_vec linkages;    /* the words of those decorations, until `exports` has them */
    struct map exports;
    struct reader **libraries; /* of the root: those that it has needed */
    uint64_t linked_ids;       /* of the root: how many ids all modules have together */
    uint64_t first_linked_id;  /* where this module's start among those */
    const char *library_name;
    struct borrowed *borrowed; /* of a library, whose id_bound is then 0 */

    /* A kernel's constants and collectives. */
    VEC(struct unwritten_address) unwritten_addresses;
    bool is_writing_addresses;
    bool has_addresses_in_data; /* of the root: in any library's too */
    uint32_t address_depth;
    uint32_t wave_totals_end; /* of the root: in LDS, or 0 */

    bool is_kernel;            /* OpenCL's memory model, with physical addresses */
    bool has_whole_workgroups; /* from OpenCL 2.0 on, the grid may cut the last ones short */
    bool vulkan_memory_model;
    bool nonuniform_descriptors;
    bool shared_is_explicit; /* its variables are blocks, which all start at address 0 */
    bool shared_is_padded;   /* there is room to align each for the widest access */
    bool always_exact;
    bool has_undeclared_loops;      /* the function in hand, whose variables then need slots */
    uint8_t flushed_widths;         /* those with DenormFlushToZero: 16, 32 and 64 are a bit each */
    uint8_t decorated_access_flags; /* all that some decoration asks for */

    /* Of vertex and fragment shaders. */
    bool has_invariant_outputs;
    bool killed_lanes_must_stop; /* going on as helpers might be seen, or would serve nothing */
    uint32_t killed_flag;        /* the slot that a callee sets as it kills, plus one; or 0 */
    uint32_t lingering_flag;     /* likewise, that of a killed lane which goes on as a helper */
    uint32_t colour_components;  /* those that matter, a bit for each port */
    u32_vec outputs;             /* the ids of those that the entry point writes */
    const struct io_place *interpolating_at; /* NULL outside InterpolateAt */

    struct function *entry;
    VEC(struct function *) queue; /* by IR index */
    struct function *function;
    const struct type *return_type;
    ir_label exit; /* where returns without a value meet */
    struct block *block;
    struct products *products; /* the last that were worked out; or NULL */
    struct ir_builder *b;
    uint32_t serial; /* of `b` */
    ir_ref zero;     /* the i32, which most accesses have as a base, an offset or an index */
};

/* ---- Failing. Messages start with the place and the name of the instruction in hand. ---- */

_Noreturn void spv_fail(struct reader *r, gcnc_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);

#define INVALID(r, ...) spv_fail(r, GCNC_ERROR_INVALID_INPUT, __VA_ARGS__)
#define UNSUPPORTED(r, ...) spv_fail(r, GCNC_ERROR_UNSUPPORTED, __VA_ARGS__)
#define CHECK(r, condition, ...) (LIKELY(condition) ? (void)0 : INVALID(r, __VA_ARGS__))
#define CHECK_LIMIT(r, condition, ...) \
    (LIKELY(condition) ? (void)0 : spv_fail(r, GCNC_ERROR_LIMIT, __VA_ARGS__))

/* A string from the module or the caller, made safe for a message. */
const char *spv_quote(struct reader *r, const char *string);

/* Accounts for work that a few words can ask much of, so that no module takes long. */
static inline void spend(struct reader *r, uint32_t scalars)
{
    CHECK_LIMIT(r, scalars <= r->scalars_left, "the module's values have over %d scalars in all",
                MAX_TOTAL_SCALARS);
    r->scalars_left -= scalars;
}

/* ---- Instructions and ids ---- */

static inline uint32_t opcode_at(const struct reader *r, uint32_t word)
{
    return r->words[word] & SpvOpCodeMask;
}

static inline uint32_t word_after(const struct reader *r, uint32_t word)
{
    return word + (r->words[word] >> SpvWordCountShift);
}

/* Takes an instruction in hand, without looking up its result or that result's type. */
static inline void seek(struct reader *r, uint32_t word)
{
    const struct opcode *row = opcode_row(opcode_at(r, word));
    uint32_t first = word + 1 + row->result;
    r->inst.word = word;
    r->inst.opcode = opcode_at(r, word);
    r->inst.row = row;
    r->inst.operands = r->words + first;
    r->inst.count = word_after(r, word) - first;
}

static inline uint32_t literal(struct reader *r, uint32_t index)
{
    CHECK(r, index < r->inst.count, "too few operands");
    return r->inst.operands[index];
}

static inline void expect_operands(struct reader *r, uint32_t count)
{
    CHECK(r, r->inst.count == count, "expected %u operands, not %u", count, r->inst.count);
}

/* An operand that is a string, and one that names an OpString. */
const char *spv_string(struct reader *r, uint32_t index);
const char *spv_named_string(struct reader *r, uint32_t index);

/* The source's name for the result in hand, in the module's arena. NULL unless lines are kept. */
const char *spv_result_name(const struct reader *r);

/* The record of an id that need not be defined yet. */
struct definition *spv_mention(struct reader *r, uint32_t id);

struct definition *spv_borrow_definition(const struct reader *r, uint32_t id);

/* Its `word` is 0 if there is none. */
static inline struct definition *find_definition(const struct reader *r, uint32_t id)
{
    if (UNLIKELY(id >= r->id_bound))
        return spv_borrow_definition(r, id);
    return &r->definitions[r->definition_index[id]];
}

static inline struct definition *definition_of(struct reader *r, uint32_t id)
{
    struct definition *def = find_definition(r, id);
    CHECK(r, def->word, "%%%u is not defined", id);
    return def;
}

static inline const struct type *type_by_id(struct reader *r, uint32_t id)
{
    const struct definition *def = find_definition(r, id);
    CHECK(r, def->role == ROLE_TYPE && def->type, "%%%u is not a type declared earlier", id);
    return def->type;
}

/* The type of a value that may not have been translated yet. */
const struct type *spv_declared_type(struct reader *r, uint32_t id);

struct block *spv_block_by_id(struct reader *r, uint32_t id);
struct function *spv_function_by_id(struct reader *r, uint32_t id);

/* ---- Values ---- */

struct value {
    const struct type *type;
    const ir_ref *refs;
};

_Noreturn void spv_refuse_value_type(struct reader *r, const struct type *type);

/* Fails if values of the type cannot be had, or are too large. */
static inline void check_value_type(struct reader *r, const struct type *type)
{
    if (UNLIKELY(type->scalars > MAX_VALUE_SCALARS))
        spv_refuse_value_type(r, type);
}

/* Looks up the result of the instruction in hand, and its type. */
static inline void resolve_result(struct reader *r)
{
    r->inst.type = type_by_id(r, r->words[r->inst.word + 1]);
    r->inst.result = find_definition(r, r->words[r->inst.word + TYPED_RESULT]);
    check_value_type(r, r->inst.type);
}

/* Fails unless the id is a value of this function, whose definition dominates the block. */
void spv_check_visible(struct reader *r, const struct definition *def, uint32_t id);

/* Whether that is clear without a look at the dominator tree. */
static inline bool known_visible(const struct reader *r, const struct definition *def)
{
    return def->serial == r->serial && (!def->block || def->block->dominated == r->block);
}

/* The slow way: for a constant's first use, a pointer, or a value from another block. */
struct value spv_find_value(struct reader *r, uint32_t id);

static inline struct value value_by_id(struct reader *r, uint32_t id)
{
    const struct definition *def = find_definition(r, id);
    if (LIKELY(known_visible(r, def) && def->refs))
        return (struct value){def->type, def->refs};
    return spv_find_value(r, id);
}

static inline struct value operand(struct reader *r, uint32_t index)
{
    return value_by_id(r, literal(r, index));
}

/* Operands that must be of a type; a scalar or vector of a kind; one scalar of a kind. */
const ir_ref *spv_operand_of(struct reader *r, uint32_t index, const struct type *type);
struct value spv_numeric_operand(struct reader *r, uint32_t index, enum type_kind kind);
ir_ref spv_scalar_operand(struct reader *r, uint32_t index, enum type_kind kind);

/* An integer of any width, as an i32. */
ir_ref spv_count_operand(struct reader *r, uint32_t index);

static inline void expect_result(struct reader *r, bool is_right)
{
    CHECK(r, is_right, "the result has the wrong type");
}

static inline ir_ref *new_scalars(struct reader *r, uint32_t count)
{
    spend(r, count);
    return ARENA_NEW(r->arena, ir_ref, count);
}

/* The scalars of the result, for the handler to fill in. */
static inline ir_ref *new_result(struct reader *r)
{
    ir_ref *refs = new_scalars(r, r->inst.type->scalars);
    r->inst.result->refs = refs;
    return refs;
}

/* Lets later instructions use the result. */
static inline void publish_result(struct reader *r)
{
    r->inst.result->type = r->inst.type;
    r->inst.result->serial = r->serial;
    r->inst.result->block = r->block;
}

/* ---- Constants, with specialization applied ---- */

/* Takes in hand the operation inside the OpSpecConstantOp in hand. */
handler spv_take_inner_operation;

const uint64_t *spv_constant_bits(struct reader *r, uint32_t id);
struct value spv_constant_value(struct reader *r, uint32_t id);

/* An integer constant: as a signed number, and as an operand that must fit 32 bits unsigned. */
int64_t spv_constant_integer(struct reader *r, uint32_t id);
uint32_t spv_constant_operand(struct reader *r, uint32_t index);

/* What the caller asked for in place of a scalar's default. */
uint64_t spv_specialize(struct reader *r, uint32_t spec_id, const struct type *type, uint64_t bits);

/* ---- The steps of a translation, in order ---- */

struct reader spv_new_reader(struct ir_module *module, const struct frontend_input *input);
void spv_index_module(struct reader *r);
void spv_refuse_other_stages(struct reader *r); /* if the module has no entry point but such */
void spv_read_lines(struct reader *r);
void spv_select_entry_point(struct reader *r);
void spv_read_declarations(struct reader *r);
void spv_read_execution_modes(struct reader *r);
void spv_read_interface(struct reader *r);
void spv_translate_functions(struct reader *r);

#endif
