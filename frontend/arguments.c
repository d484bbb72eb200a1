/* arguments.c: a kernel's arguments, which it reads as a shader does its push constants. */
#include "frontend/kernel.h"

static ir_ref load_argument(struct reader *r, enum ir_type type, uint32_t offset_bytes)
{
    return ir_emit(r->b, &(struct ir_inst){.op = IR_LOAD,
                                           .type = (uint8_t)type,
                                           .flags = IR_INVARIANT,
                                           .space = IR_SPACE_PUSH,
                                           .align_log2 = lowest_bit(offset_bytes | ADDRESS_BYTES),
                                           .arg = {r->zero, r->zero},
                                           .imm = offset_bytes});
}

static uint32_t add_argument(struct reader *r, gcnc_argument argument, uint32_t align_bytes)
{
    struct shader_info *info = r->module->info;
    uint32_t offset = shader_add_argument(r->module->arena, info, argument, align_bytes);

    info->push_constant_bytes = align_up(shader_argument_bytes(info), DWORD_BYTES);
    return offset;
}

/* Of what the parameter in hand points to. */
static uint32_t pointee_alignment(struct reader *r, const struct type *pointee)
{
    const struct decorations *decorations = r->inst.result->decorations;
    uint32_t asked = decorations->value[DECOR_ALIGNMENT];

    if (!has_decoration(decorations, DECOR_ALIGNMENT))
        return pointee->align_bytes;
    CHECK(r, is_power_of_two(asked) && asked <= MAX_ARGUMENT_BYTES, "%u is no alignment", asked);
    return asked;
}

static const struct type *passed_by_value(struct reader *r)
{
    const struct type *type = r->inst.type;

    if (!type->is_address || type->storage != SpvStorageClassFunction ||
        !has_decoration(r->inst.result->decorations, DECOR_BY_VALUE))
        return NULL;
    return type_by_id(r, type->pointee_id);
}

static void read_structure(struct reader *r, const struct type *type)
{
    uint32_t alignment = pointee_alignment(r, type);
    struct pointer copy = spv_new_slot(r, type, max_u32(alignment, type->align_bytes));
    uint32_t start = add_argument(r, (gcnc_argument){.size_bytes = type->bytes}, alignment);

    spend(r, type->bytes);
    for (uint32_t done = 0, bytes; done < type->bytes; done += bytes) {
        bytes = 1U << lowest_bit(start | DWORD_BYTES);
        while (bytes > type->bytes - done)
            bytes /= 2;
        struct cell cell = {.offset = done, .type = ir_type_of_bits(8 * bytes)};
        spv_store_scalar(r, &copy, &cell, load_argument(r, cell.type, start + done));
    }
    spv_define_pointer(r, &copy);
}

static void read_local_pointer(struct reader *r, gcnc_argument argument)
{
    argument.kind = GCNC_ARGUMENT_LOCAL_POINTER;
    argument.size_bytes = DWORD_BYTES;
    argument.pointee_align_bytes = pointee_alignment(r, type_by_id(r, r->inst.type->pointee_id));

    ir_ref *result = new_result(r);
    result[0] = load_argument(r, IR_I32, add_argument(r, argument, DWORD_BYTES));
    result[1] = ir_i32(r->b, 1);
}

static gcnc_argument_kind kind_of(struct reader *r, const struct type *type)
{
    if (type->kind == TYPE_HANDLE && !type->element)
        return type->descriptor == GCNC_DESCRIPTOR_SAMPLER ? GCNC_ARGUMENT_SAMPLER
                                                           : GCNC_ARGUMENT_IMAGE;
    if (type->component == TYPE_INT || type->component == TYPE_FLOAT)
        return GCNC_ARGUMENT_VALUE;
    if (type->is_address && type->storage == SpvStorageClassUniformConstant)
        return GCNC_ARGUMENT_CONSTANT_POINTER;
    CHECK(r, type->is_address && type->storage == SpvStorageClassCrossWorkgroup,
          "a kernel cannot have an argument of this type");
    return GCNC_ARGUMENT_GLOBAL_POINTER;
}

static uint32_t flags_of(const struct type *type, const struct decorations *decorations)
{
    if (type->kind == TYPE_HANDLE)
        return type->image.access;
    if (!type->is_address)
        return 0;
    return (has_decoration(decorations, DECOR_NON_WRITABLE) ? GCNC_ARGUMENT_CONST : 0) |
           (has_decoration(decorations, DECOR_NO_ALIAS) ? GCNC_ARGUMENT_RESTRICT : 0) |
           (has_decoration(decorations, DECOR_VOLATILE) ? GCNC_ARGUMENT_VOLATILE : 0);
}

void spv_kernel_argument(struct reader *r)
{
    const struct type *type = r->inst.type, *structure = passed_by_value(r);
    gcnc_argument argument = {.flags = flags_of(type, r->inst.result->decorations),
                              .size_bytes = type->bytes};

    if (structure) {
        read_structure(r, structure);
    } else if (type->is_address && type->storage == SpvStorageClassWorkgroup) {
        read_local_pointer(r, argument);
    } else {
        argument.kind = kind_of(r, type);
        uint32_t start = add_argument(r, argument, type->align_bytes);
        ir_ref *result = new_result(r);
        for (uint32_t i = 0; i < type->scalars; i++)
            result[i] = load_argument(r, type->scalar, start + i * ir_type_bytes(type->scalar));
    }
}

void spv_copy_parameter(struct reader *r)
{
    const struct type *type = passed_by_value(r);

    if (!type)
        return;
    uint32_t alignment = pointee_alignment(r, type);
    struct pointer given = spv_pointer_at(r, (struct value){r->inst.type, r->inst.result->refs});
    struct pointer copy = spv_new_slot(r, type, max_u32(alignment, type->align_bytes));
    given.not_null = 0;
    spv_copy_bytes(r, &copy, &given, ir_const(r->b, IR_I64, type->bytes), alignment);
    r->inst.result->refs = NULL;
    spv_define_pointer(r, &copy);
}
