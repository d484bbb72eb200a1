/* types.c: type declarations. Each is built from earlier ones, so nothing here recurses. */
#include "frontend/handlers.h"
#include "frontend/images.h"

static uint32_t saturate(uint64_t size)
{
    return size < UNSIZED ? (uint32_t)size : UNSIZED;
}

static struct type *declare(struct reader *r, enum type_kind kind)
{
    struct definition *def = definition_of(r, r->words[r->inst.word + RESULT_ID]);
    struct type *type = ARENA_NEW(r->arena, struct type, 1);
    *type = (struct type){.kind = kind, .align_bytes = 1, .decorations = def->decorations};
    r->inst.type = type;
    r->inst.result = def;
    return type;
}

/* Only now may others refer to it, so that no type holds itself. */
static void complete(struct reader *r)
{
    r->inst.result->type = r->inst.type;
}

static void set_scalar(struct type *type, enum ir_type scalar)
{
    type->scalar = scalar;
    type->length = type->scalars = 1;
    type->bytes = type->align_bytes = (uint8_t)ir_type_bytes(type_in_memory(scalar));
}

/* Reads the type of a part of `whole`. */
static const struct type *read_part(struct reader *r, struct type *whole, uint32_t index)
{
    const struct type *part = type_by_id(r, literal(r, index));
    CHECK(r, part->kind != TYPE_VOID && part->kind != TYPE_FUNCTION,
          "%%%u cannot be part of a type", literal(r, index));
    CHECK_LIMIT(r, part->depth < MAX_TYPE_DEPTH, "types nest over %d deep", MAX_TYPE_DEPTH);
    whole->depth = (uint8_t)max_u32(whole->depth, part->depth + 1u);
    whole->align_bytes = (uint8_t)max_u32(whole->align_bytes, part->align_bytes);
    whole->holds_address |= part->holds_address;
    whole->holds_descriptor |= part->holds_descriptor;
    return part;
}

static struct type *declare_sequence(struct reader *r, enum type_kind kind, uint32_t length)
{
    struct type *type = declare(r, kind);
    type->element = read_part(r, type, 0);
    type->length = length;
    type->scalars = saturate((uint64_t)type->element->scalars * length);
    type->bytes = saturate((uint64_t)type->element->bytes * length);
    complete(r);
    return type;
}

void spv_type_void(struct reader *r)
{
    declare(r, TYPE_VOID);
    complete(r);
}

void spv_type_bool(struct reader *r)
{
    struct type *type = declare(r, TYPE_BOOL);
    type->component = TYPE_BOOL;
    set_scalar(type, IR_I1);
    complete(r);
}

void spv_type_number(struct reader *r)
{
    bool is_float = r->inst.opcode == SpvOpTypeFloat;
    uint32_t bits = literal(r, 0);
    if (!is_power_of_two(bits) || bits < (is_float ? 16 : 8) || bits > 64)
        UNSUPPORTED(r, "unsupported width of %u bits", bits);
    if (is_float && r->inst.count > 1)
        UNSUPPORTED(r, "unsupported float encoding %u", literal(r, 1));

    struct type *type = declare(r, is_float ? TYPE_FLOAT : TYPE_INT);
    type->component = type->kind;
    type->is_signed = !is_float && literal(r, 1);
    set_scalar(type, ir_type_of_bits(bits));
    complete(r);
}

void spv_type_vector(struct reader *r)
{
    struct type *type = declare_sequence(r, TYPE_VECTOR, literal(r, 1));
    const struct type *element = type->element;
    CHECK(r, element->kind == element->component, "the components are not scalars");
    bool is_long = r->is_kernel && (type->length == 8 || type->length == 16);
    CHECK(r, is_long || (type->length >= 2 && type->length <= MAX_VECTOR_LENGTH),
          "a vector cannot have %u components", type->length);
    if (r->is_kernel)
        type->bytes = type->align_bytes =
            (uint8_t)(type->bytes + (type->length == 3) * element->bytes);
    type->component = element->component;
    type->scalar = element->scalar;
}

void spv_type_matrix(struct reader *r)
{
    struct type *type = declare_sequence(r, TYPE_MATRIX, literal(r, 1));
    const struct type *column = type->element;
    CHECK(r, !r->is_kernel, "a kernel has no matrices");
    CHECK(r, column->kind == TYPE_VECTOR && column->component == TYPE_FLOAT,
          "the columns are not float vectors");
    CHECK(r, type->length >= 2 && type->length <= MAX_MATRIX_SIDE,
          "a matrix cannot have %u columns", type->length);
    type->scalar = column->scalar;
}

void spv_type_array(struct reader *r)
{
    if (r->inst.opcode == SpvOpTypeRuntimeArray) {
        struct type *type = declare_sequence(r, TYPE_RUNTIME_ARRAY, 0);
        type->scalars = type->bytes = UNSIZED;
        return;
    }
    uint32_t length = spv_constant_operand(r, 1);
    CHECK(r, length, "an array cannot have length 0");
    declare_sequence(r, TYPE_ARRAY, length);
}

static uint64_t round_up(uint64_t bytes, uint32_t alignment)
{
    return (bytes + alignment - 1) & ~(uint64_t)(alignment - 1);
}

/* The operands from `first` on. */
static struct member *read_members(struct reader *r, struct type *type, uint32_t first)
{
    struct member *members = ARENA_NEW(r->arena, struct member, r->inst.count - first);
    bool is_packed = r->is_kernel && has_decoration(type->decorations, DECOR_PACKED);
    uint64_t scalars = 0, bytes = 0;
    for (uint32_t i = first; i < r->inst.count; i++) {
        const struct type *part = read_part(r, type, i);
        bytes = round_up(bytes, is_packed ? 1 : part->align_bytes);
        members[i - first] = (struct member){
            .type = part, .first_scalar = saturate(scalars), .offset_bytes = saturate(bytes)};
        scalars += part->scalars;
        bytes += part->bytes;
    }
    if (is_packed)
        type->align_bytes = 1;
    type->members = members;
    type->length = r->inst.count - first;
    type->scalars = saturate(scalars);
    type->bytes = saturate(round_up(bytes, type->align_bytes));
    return members;
}

void spv_type_struct(struct reader *r)
{
    struct type *type = declare(r, TYPE_STRUCT);
    struct member *members = read_members(r, type, 0);
    for (const struct member_decorations *link = type->decorations->members; link;
         link = link->decorations.members) {
        CHECK(r, link->member < type->length, "member %u is decorated but does not exist",
              link->member);
        spv_merge_decorations(&members[link->member].decorations, &link->decorations);
    }
    complete(r);
}

void spv_type_function(struct reader *r)
{
    struct type *type = declare(r, TYPE_FUNCTION);
    type->element = type_by_id(r, literal(r, 0));
    read_members(r, type, 1);
    type->scalars = type->bytes = UNSIZED;
    complete(r);
}

void spv_type_pointer(struct reader *r)
{
    struct type *type = declare(r, TYPE_POINTER);
    type->storage = literal(r, 0);
    type->pointee_id = literal(r, 1);
    type->is_address = r->is_kernel && type->storage != SpvStorageClassInput;
    type->holds_address = type->is_address;
    if (is_physical_pointer(type) || type->is_address) {
        set_scalar(type, IR_I64);
        if (type->storage == SpvStorageClassFunction || type->storage == SpvStorageClassWorkgroup) {
            type->scalar = IR_I32;
            type->scalars = 2;
        }
    } else {
        bool is_buffer = type->storage == SpvStorageClassStorageBuffer ||
                         type->storage == SpvStorageClassUniform;
        type->scalar = is_buffer ? IR_I128 : IR_I32;
        type->holds_descriptor = true;
        type->scalars = 2;
        type->bytes = ir_type_bytes(type->scalar) + DWORD_BYTES;
        type->align_bytes = DWORD_BYTES;
    }
    complete(r);
}

/* A pointer type does not look at its pointee, so it can simply be declared early. */
void spv_type_forward_pointer(struct reader *r)
{
    const struct definition *def = definition_of(r, literal(r, 0));
    CHECK(r, def->opcode == SpvOpTypePointer, "%%%u is not a pointer type", literal(r, 0));
    seek(r, def->word);
    spv_type_pointer(r);
}

void spv_type_handle(struct reader *r)
{
    spv_read_handle_type(r, declare(r, TYPE_HANDLE));
    complete(r);
}

void spv_type_opaque(struct reader *r)
{
    struct type *type = declare(r, TYPE_OPAQUE);
    CHECK(r, r->is_kernel, "only a kernel has this type");
    if (r->inst.opcode == SpvOpTypeEvent)
        set_scalar(type, IR_I64);
    else
        type->scalars = type->bytes = UNSIZED;
    complete(r);
}

bool spv_same_type(const struct type *a, const struct type *b)
{
    if (a == b)
        return true;
    if (a->kind != b->kind)
        return false;
    if (a->kind == TYPE_POINTER)
        return a->storage == b->storage && a->pointee_id == b->pointee_id;
    return a->scalar && a->scalar == b->scalar && a->component == b->component &&
           a->length == b->length && a->scalars == b->scalars;
}
