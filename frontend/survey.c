/* survey.c: finds how the entry point and its callees use each variable, to choose its home.
 *
 * A use of a pointer counts for every pointer that it was made from. Blocks may come in any order,
 * so the use is carried up the chain at once, as far as a pointer that already has it. Whatever
 * this misses, the translation refuses: it cannot take the address of what has none.
 */
#include "frontend/pointers.h"

static bool derives_pointer(uint32_t opcode)
{
    return opcode == SpvOpAccessChain || opcode == SpvOpInBoundsAccessChain ||
           opcode == SpvOpCopyObject;
}

/* An operand of a definition that has a typed result, or 0. */
static uint32_t operand_of_definition(const struct reader *r, const struct definition *def,
                                      uint32_t index)
{
    uint32_t word = def->word + 1 + TYPED_RESULT + index;
    return word < word_after(r, def->word) ? r->words[word] : 0;
}

uint32_t spv_storage_of(const struct reader *r, const struct definition *variable)
{
    return operand_of_definition(r, variable, 0);
}

uint32_t spv_initializer(const struct reader *r, const struct definition *variable)
{
    return operand_of_definition(r, variable, 1);
}

uint32_t spv_held_value(const struct reader *r, const struct definition *variable)
{
    return variable->stored_constant ? variable->stored_constant : spv_initializer(r, variable);
}

static void note_use(struct reader *r, uint32_t id, unsigned uses)
{
    uses |= USE_ANY;
    for (struct definition *def = find_definition(r, id); uses & ~def->uses;) {
        def->uses |= uses;
        if (derives_pointer(def->opcode))
            def = find_definition(r, operand_of_definition(r, def, 0));
    }
}

/* glslang indexes a constant array by storing it to a variable first. If a variable only ever gets
 * one constant, then it may as well always hold it. */
static void note_store(struct reader *r, uint32_t pointer_id, uint32_t value_id)
{
    struct definition *def = find_definition(r, pointer_id);
    bool only_constant = false;
    if (def->opcode == SpvOpVariable && is_private_storage(spv_storage_of(r, def)) &&
        find_definition(r, value_id)->role == ROLE_CONSTANT) {
        uint32_t held = spv_held_value(r, def);
        only_constant = !held || held == value_id;
        def->stored_constant = value_id;
    }
    note_use(r, pointer_id, only_constant ? 0 : USE_WRITTEN);
    note_use(r, value_id, 0);
}

static void note_access_chain(struct reader *r)
{
    unsigned uses = 0;
    for (uint32_t i = 1; i < r->inst.count; i++)
        if (find_definition(r, literal(r, i))->role != ROLE_CONSTANT)
            uses = USE_INDEXED;
    note_use(r, literal(r, 0), uses);
}

typedef VEC(struct function *) function_vec;

static void note_call(struct reader *r, function_vec *pending)
{
    struct function *callee = spv_function_by_id(r, literal(r, 0));
    if (!callee->surveyed)
        VEC_PUSH(r->arena, pending, callee);
    callee->surveyed = true;
    for (uint32_t i = 1; i < r->inst.count; i++)
        note_use(r, literal(r, i), USE_PASSED | USE_WRITTEN);
}

static void note_extended_instruction(struct reader *r)
{
    enum { NUMBER_OPERAND = 1, OUTPUT_OPERAND = 3 };

    uint32_t number = literal(r, NUMBER_OPERAND);
    if (number >= GLSLstd450InterpolateAtCentroid && number <= GLSLstd450InterpolateAtOffset &&
        r->inst.count > NUMBER_OPERAND + 1)
        note_use(r, literal(r, NUMBER_OPERAND + 1), 0);
    if ((number == GLSLstd450Modf || number == GLSLstd450Frexp) && r->inst.count > OUTPUT_OPERAND)
        note_use(r, literal(r, OUTPUT_OPERAND), USE_WRITTEN);
}

static void survey_instruction(struct reader *r, function_vec *pending)
{
    switch (r->inst.opcode) {
    case SpvOpStore: note_store(r, literal(r, 0), literal(r, 1)); break;
    case SpvOpCopyMemory:
        note_use(r, literal(r, 0), USE_WRITTEN);
        note_use(r, literal(r, 1), 0);
        break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain: note_access_chain(r); break;
    case SpvOpFunctionCall: note_call(r, pending); break;
    case SpvOpExtInst: note_extended_instruction(r); break;
    case SpvOpSelect:
    case SpvOpPhi:
    case SpvOpCompositeConstruct:
    case SpvOpCompositeInsert: /* any operand may be a variable pointer */
        for (uint32_t i = 0; i < r->inst.count; i++)
            note_use(r, literal(r, i), 0);
        break;
    default:
        /* Loads, atomics and the rest have their pointer first. */
        if (r->inst.row->role >= ROLE_BODY && r->inst.count)
            note_use(r, literal(r, 0), 0);
    }
}

void spv_survey(struct reader *r)
{
    if (r->entry->surveyed)
        return;
    struct instruction user = r->inst;
    function_vec pending = {0};

    r->entry->surveyed = true;
    VEC_PUSH(r->arena, &pending, r->entry);
    while (pending.count) {
        const struct function *function = VEC_POP(&pending);
        for (uint32_t word = function->word; word < function->end_word;
             word = word_after(r, word)) {
            seek(r, word);
            survey_instruction(r, &pending);
        }
    }
    r->inst = user;
}
