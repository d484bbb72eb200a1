/* kernel_variables.c: the homes of a kernel's variables.
 *
 * clang's unoptimised output has a variable for everything. Those that are only loaded and stored
 * become SSA values at once, and sroa takes the rest.
 */
#include "frontend/kernel.h"

enum { MAX_ALIGN_BYTES = 1 << 16 };

static uint32_t alignment_of(struct reader *r, const struct type *type)
{
    const struct decorations *decorations = r->inst.result->decorations;
    uint32_t asked =
        has_decoration(decorations, DECOR_ALIGNMENT) ? decorations->value[DECOR_ALIGNMENT] : 1;

    CHECK(r, is_power_of_two(asked), "an alignment of %u is no power of two", asked);
    CHECK_LIMIT(r, asked <= MAX_ALIGN_BYTES, "an alignment is over %d bytes", MAX_ALIGN_BYTES);
    return max_u32(asked, type->align_bytes);
}

static uint8_t useful_alignment(uint32_t address)
{
    return (uint8_t)lowest_bit(address | WIDEST_ACCESS_BYTES);
}

struct pointer spv_new_slot(struct reader *r, const struct type *type, uint32_t align_bytes)
{
    CHECK_LIMIT(r, type->bytes <= MAX_PRIVATE_BYTES, "a private variable takes over %d bytes",
                MAX_PRIVATE_BYTES);
    struct ir_slot slot = {.bytes = align_up(max_u32(type->bytes, 1), DWORD_BYTES),
                           .align_bytes = max_u32(align_bytes, DWORD_BYTES),
                           .name = spv_result_name(r)};
    struct pointer pointer = spv_kernel_pointer(r, SpvStorageClassFunction, type);

    pointer.align_log2 = useful_alignment(slot.align_bytes);
    pointer.home = r->module->slots.count;
    VEC_PUSH(r->module->arena, &r->module->slots, slot);
    pointer.base = ir_leaf(r->b, IR_SLOT, IR_I32, pointer.home);
    return pointer;
}

uint32_t spv_reserve_local(struct reader *r, uint32_t bytes, uint32_t align_bytes)
{
    struct shader_info *info = r->module->info;
    uint32_t start = align_up(info->lds_bytes, align_bytes);

    CHECK_LIMIT(r, (uint64_t)start + bytes <= MAX_SHARED_BYTES,
                "the local variables take over %d bytes", MAX_SHARED_BYTES);
    info->lds_bytes = start + bytes;
    return start;
}

/* The translator spells an undefined structure out, member by member. */
static bool is_undefined(struct reader *r, uint32_t id, unsigned depth)
{
    const struct definition *def = definition_of(r, id);

    spend(r, 1);
    if (def->opcode != SpvOpConstantComposite || depth == MAX_TYPE_DEPTH)
        return def->opcode == SpvOpUndef;
    for (uint32_t word = def->word + 1 + TYPED_RESULT; word < word_after(r, def->word); word++)
        if (!is_undefined(r, r->words[word], depth + 1))
            return false;
    return true;
}

static struct pointer place_local(struct reader *r, const struct type *type)
{
    struct pointer pointer = spv_kernel_pointer(r, SpvStorageClassWorkgroup, type);
    uint32_t initializer = spv_initializer(r, r->inst.result), alignment = alignment_of(r, type);

    if (initializer && !is_undefined(r, initializer, 0))
        UNSUPPORTED(r, "unsupported initializer: OpenCL's local variables have none");
    if (r->shared_is_padded && type->bytes >= WIDEST_ACCESS_BYTES)
        alignment = max_u32(alignment, WIDEST_ACCESS_BYTES);
    pointer.home = spv_reserve_local(r, type->bytes, alignment);
    pointer.align_log2 = useful_alignment(pointer.home);
    return pointer;
}

struct pointer spv_place_in_kernel(struct reader *r, const struct type *type)
{
    switch (r->inst.type->storage) {
    case SpvStorageClassFunction:
        if (r->inst.word < r->first_function_word)
            return spv_place_constant(r, type);
        return spv_new_slot(r, type, alignment_of(r, type));
    case SpvStorageClassWorkgroup: return place_local(r, type);
    case SpvStorageClassUniformConstant:
    case SpvStorageClassCrossWorkgroup: return spv_place_constant(r, type);
    default: UNSUPPORTED(r, "unsupported storage class %u in a kernel", r->inst.type->storage);
    }
}

/* A literal that happens to equal a variable's id only costs that variable a slot. */
void spv_survey_kernel_function(struct reader *r)
{
    const struct function *function = r->function;

    for (uint32_t word = function->word; word < function->end_word; word = word_after(r, word)) {
        seek(r, word);
        uint32_t opcode = r->inst.opcode, first = opcode == SpvOpStore;
        uint32_t end = opcode == SpvOpStore ? min_u32(r->inst.count, 2) : r->inst.count;
        if (opcode == SpvOpLoad || opcode == SpvOpVariable || r->inst.row->role == ROLE_NOTE)
            continue;
        for (uint32_t i = first; i < end; i++) {
            struct definition *def = find_definition(r, r->inst.operands[i]);
            if (def->opcode == SpvOpVariable)
                def->uses |= USE_PASSED;
        }
    }
}
