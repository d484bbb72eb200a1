/* constants.c: constants as plain bits, which every function shares, and as IR values. */
#include "frontend/kernel.h"

/* No object has this offset, so a null logical pointer differs from one to LDS address 0. */
#define NULL_OFFSET UINT32_MAX

static uint64_t read_number(struct reader *r, const struct type *type)
{
    expect_result(r, type->kind == TYPE_INT || type->kind == TYPE_FLOAT);
    expect_operands(r, type->scalar == IR_I64 ? 2 : 1);
    uint64_t high = type->scalar == IR_I64 ? literal(r, 1) : 0;
    return (high << 32 | literal(r, 0)) & low_mask(ir_type_bits(type->scalar));
}

/* Checks the part's type first, so that the recursion is no deeper than the types are. */
static void read_parts(struct reader *r, uint64_t *bits, bool replicated)
{
    const struct type *type = r->inst.type;
    expect_result(r, is_composite(type));
    expect_operands(r, replicated ? 1 : type->length);
    spend(r, type->length);
    for (uint32_t i = 0; i < type->length; i++) {
        uint32_t id = literal(r, replicated ? 0 : i);
        const struct type *part = part_type(type, i);
        CHECK(r, spv_same_type(spv_declared_type(r, id), part), "%%%u has the wrong type", id);
        memcpy(bits, spv_constant_bits(r, id), part->scalars * sizeof *bits);
        bits += part->scalars;
    }
}

static void read_null(struct reader *r, uint64_t *bits)
{
    const struct cell *cells = spv_value_cells(r, r->inst.type);
    for (uint32_t i = 0; i < r->inst.type->scalars; i++)
        bits[i] = cells[i].is_pointer_offset ? NULL_OFFSET : 0;
}

static uint64_t specialized(struct reader *r, uint64_t bits)
{
    const struct decorations *decorations = r->inst.result->decorations;
    if (!has_decoration(decorations, DECOR_SPEC_ID))
        return bits;
    return spv_specialize(r, decorations->value[DECOR_SPEC_ID], r->inst.type, bits);
}

static uint64_t read_boolean(struct reader *r, bool value)
{
    expect_result(r, r->inst.type->kind == TYPE_BOOL);
    return value;
}

static uint64_t *new_bits(struct reader *r)
{
    spend(r, r->inst.type->scalars);
    return ARENA_NEW(r->arena, uint64_t, r->inst.type->scalars);
}

static const uint64_t *read_constant(struct reader *r)
{
    uint64_t *bits = new_bits(r);
    switch (r->inst.opcode) {
    case SpvOpConstant: *bits = read_number(r, r->inst.type); break;
    case SpvOpConstantTrue: *bits = read_boolean(r, true); break;
    case SpvOpConstantFalse: *bits = read_boolean(r, false); break;
    case SpvOpSpecConstant: *bits = specialized(r, read_number(r, r->inst.type)); break;
    case SpvOpSpecConstantTrue: *bits = specialized(r, read_boolean(r, true)); break;
    case SpvOpSpecConstantFalse: *bits = specialized(r, read_boolean(r, false)); break;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite: read_parts(r, bits, false); break;
    case NEWER_OP_CONSTANT_REPLICATE:
    case NEWER_OP_SPEC_CONSTANT_REPLICATE: read_parts(r, bits, true); break;
    case SpvOpConstantSampler: INVALID(r, "a sampler cannot be part of a constant");
    case SpvOpSpecConstantOp:
        if (r->inst.type->is_address)
            UNSUPPORTED(r, "unsupported: an address in a composite that is used as a value");
        INVALID(r, "used before it is declared");
    default: read_null(r, bits); break;
    }
    return bits;
}

static struct definition *constant_by_id(struct reader *r, uint32_t id)
{
    struct definition *def = definition_of(r, id);
    CHECK(r, def->role == ROLE_CONSTANT, "%%%u is not a constant", id);
    if (!def->bits) {
        struct instruction user = r->inst;
        seek(r, def->word);
        resolve_result(r);
        def->bits = read_constant(r);
        def->type = r->inst.type;
        r->inst = user;
    }
    return def;
}

const uint64_t *spv_constant_bits(struct reader *r, uint32_t id)
{
    return constant_by_id(r, id)->bits;
}

static const struct definition *integer_by_id(struct reader *r, uint32_t id)
{
    const struct definition *def = constant_by_id(r, id);
    CHECK(r, def->type->kind == TYPE_INT, "%%%u is not an integer scalar", id);
    return def;
}

int64_t spv_constant_integer(struct reader *r, uint32_t id)
{
    const struct definition *def = integer_by_id(r, id);
    return sign_extend(*def->bits, ir_type_bits(def->type->scalar));
}

uint32_t spv_constant_operand(struct reader *r, uint32_t index)
{
    uint32_t id = literal(r, index);
    const struct definition *def = integer_by_id(r, id);
    CHECK(r, !def->type->is_signed || spv_constant_integer(r, id) >= 0, "%%%u is negative", id);
    CHECK_LIMIT(r, *def->bits <= UINT32_MAX, "%%%u does not fit 32 bits", id);
    return (uint32_t)*def->bits;
}

struct value spv_constant_value(struct reader *r, uint32_t id)
{
    struct definition *def = find_definition(r, id);

    if (UNLIKELY(def->opcode == SpvOpConstantSampler))
        return spv_literal_sampler(r, def);
    if (UNLIKELY(def->opcode == SpvOpSpecConstantOp) && spv_declared_type(r, id)->is_address)
        return spv_computed_address(r, def);
    def = constant_by_id(r, id);
    const struct type *type = def->type;
    const struct cell *cells = type->component ? NULL : spv_value_cells(r, type);
    ir_ref *refs = new_scalars(r, type->scalars);

    for (uint32_t i = 0; i < type->scalars; i++) {
        enum ir_type scalar = cells ? cells[i].type : type->scalar;
        if (def->opcode == SpvOpUndef || scalar == IR_I256) {
            refs[i] = ir_undef(r->b, scalar);
        } else if (scalar == IR_I128) {
            ir_ref zero = ir_const(r->b, IR_I64, 0);
            refs[i] = ir_pair(r->b, zero, zero); /* a null descriptor */
        } else {
            refs[i] = ir_const(r->b, scalar, def->bits[i]);
        }
    }
    def->refs = refs;
    def->serial = type->holds_descriptor ? 0 : r->serial; /* a pack belongs to its block */
    return (struct value){type, refs};
}

void spv_take_inner_operation(struct reader *r)
{
    struct instruction *inst = &r->inst;

    inst->opcode = literal(r, 0);
    inst->row = opcode_row(inst->opcode);
    inst->operands++;
    inst->count--;
}

/* Translates the operation as if it were in a function, and reads back what the builder folded it
 * to. Anything else, such as a quotient by zero, is undefined. */
static void evaluate_operation(struct reader *r)
{
    struct instruction *inst = &r->inst;
    resolve_result(r);
    if (inst->type->is_address)
        return;
    spv_take_inner_operation(r);
    CHECK(r, inst->row->role == ROLE_PURE, "not allowed in OpSpecConstantOp");
    inst->row->handle(r);

    uint64_t *bits = new_bits(r);
    for (uint32_t i = 0; i < inst->type->scalars; i++) {
        const struct ir_inst *folded = ir_peek(r->b, inst->result->refs[i]);
        bits[i] = folded->op == IR_CONST ? ir_const_bits(folded) : 0;
    }
    inst->result->type = inst->type;
    inst->result->bits = bits;
}

void spv_read_declarations(struct reader *r)
{
    enum { EXPECTED_CONSTANTS = 32 };

    /* The function that specialization builds is thrown away, and always folds. */
    struct ir_module folding = *r->module;
    folding.arena = r->arena;
    folding.halves = NULL;
    folding.fold = true;
    struct ir_builder builder;

    r->serial++;
    VEC_EACH(const uint32_t, word, &r->declarations) {
        seek(r, *word);
        if (r->inst.opcode != SpvOpSpecConstantOp) {
            r->inst.row->handle(r);
            continue;
        }
        if (!r->b) {
            ir_builder_init(&builder, &folding, "specialization", EXPECTED_CONSTANTS);
            r->b = &builder;
        }
        evaluate_operation(r);
    }
    r->b = NULL;
}
