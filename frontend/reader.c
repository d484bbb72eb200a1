/* reader.c: messages, and checked access to ids and operands. */
#include "frontend/blocks.h"
#include "frontend/pointers.h"
#include "frontend/products.h"
#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>

void spv_fail(struct reader *r, gcnc_status status, const char *format, ...)
{
    char what[DIAG_MESSAGE_BYTES];
    va_list args;

    va_start(args, format);
    vsnprintf(what, sizeof what, format, args);
    va_end(args);

    struct diag *diag = r->module->diag;
    const struct instruction *inst = &r->inst;
    const char *in = r->library_name ? r->library_name : "", *colon = *in ? ": " : "";
    if (inst->row && r->origins && origin_file(r->origins[inst->word])) {
        struct text place = {.arena = r->arena};
        origin_describe(&place, &r->module->info->sources, r->origins[inst->word]);
        in = text_string(&place);
        colon = ": ";
    }
    if (!inst->row)
        diag_fail(diag, status, "%s%sword %u: %s", in, colon, inst->word, what);
    if (!inst->row->name)
        diag_fail(diag, status, "%s%sword %u: opcode %u: %s", in, colon, inst->word, inst->opcode,
                  what);
    diag_fail(diag, status, "%s%sword %u: %s: %s", in, colon, inst->word, inst->row->name, what);
}

const char *spv_quote(struct reader *r, const char *string)
{
    struct text text = {.arena = r->arena};
    text_quote(&text, string);
    return text_string(&text);
}

const char *spv_string(struct reader *r, uint32_t index)
{
    literal(r, index);
    const char *string = (const char *)(r->inst.operands + index);
    CHECK(r, memchr(string, '\0', (r->inst.count - index) * sizeof(uint32_t)),
          "a string has no end");
    return string;
}

const char *spv_named_string(struct reader *r, uint32_t index)
{
    const struct definition *def = definition_of(r, literal(r, index));
    struct instruction user = r->inst;

    CHECK(r, def->opcode == SpvOpString, "%%%u is not an OpString", literal(r, index));
    seek(r, def->word);
    const char *string = spv_string(r, 0);
    r->inst = user;
    return string;
}

/* ---- Ids ---- */

const struct type *spv_declared_type(struct reader *r, uint32_t id)
{
    const struct definition *def = definition_of(r, id);
    CHECK(r, opcode_row(def->opcode)->result == TYPED_RESULT, "%%%u is not a value", id);
    return type_by_id(r, r->words[def->word + 1]);
}

struct block *spv_block_by_id(struct reader *r, uint32_t id)
{
    const struct definition *def = definition_of(r, id);
    CHECK(r,
          def->opcode == SpvOpLabel &&
              def->record - r->function->first_block < r->function->block_count,
          "%%%u is not a block of this function", id);
    return &r->blocks.items[def->record];
}

struct function *spv_function_by_id(struct reader *r, uint32_t id)
{
    const struct definition *def = definition_of(r, id);
    CHECK(r, def->opcode == SpvOpFunction, "%%%u is not a function", id);
    struct function *function = &r->functions.items[def->record];
    CHECK(r, function->block_count, "function %%%u has no body", id);
    function->reader = r;
    return function;
}

/* ---- Values ---- */

void spv_refuse_value_type(struct reader *r, const struct type *type)
{
    CHECK(r, type->scalars != UNSIZED, "a value's type has no size");
    spv_fail(r, GCNC_ERROR_LIMIT, "a value has %u scalars; the limit is %d", type->scalars,
             MAX_VALUE_SCALARS);
}

void spv_check_visible(struct reader *r, const struct definition *def, uint32_t id)
{
    if (known_visible(r, def))
        return;
    CHECK(r, def->serial == r->serial, "%%%u is not a value that this function has computed", id);
    CHECK(r, spv_dominates(def->block, r->block),
          "the definition of %%%u does not dominate this use", id);
}

struct value spv_find_value(struct reader *r, uint32_t id)
{
    const struct definition *def = definition_of(r, id);
    if (def->role == ROLE_CONSTANT)
        return spv_constant_value(r, id);
    if (!def->refs && !is_put_off(def))
        return spv_pointer_as_value(r, id);
    spv_check_visible(r, def, id);
    return (struct value){def->type, def->refs ? def->refs : spv_work_out_product(r, def->product)};
}

const ir_ref *spv_operand_of(struct reader *r, uint32_t index, const struct type *type)
{
    struct value value = operand(r, index);
    CHECK(r, spv_same_type(value.type, type), "%%%u has the wrong type", literal(r, index));
    return value.refs;
}

static const char *kind_name(enum type_kind kind)
{
    return kind == TYPE_BOOL ? "a boolean" : kind == TYPE_INT ? "an integer" : "a float";
}

struct value spv_numeric_operand(struct reader *r, uint32_t index, enum type_kind kind)
{
    struct value value = operand(r, index);
    CHECK(r, value.type->component == kind, "%%%u is not %s scalar or vector", literal(r, index),
          kind_name(kind));
    return value;
}

ir_ref spv_scalar_operand(struct reader *r, uint32_t index, enum type_kind kind)
{
    struct value value = operand(r, index);
    CHECK(r, value.type->kind == kind, "%%%u is not %s scalar", literal(r, index), kind_name(kind));
    return value.refs[0];
}

ir_ref spv_count_operand(struct reader *r, uint32_t index)
{
    return ir_resize(r->b, IR_I32, spv_scalar_operand(r, index, TYPE_INT), false);
}
