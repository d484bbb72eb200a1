/* variables.c: gives each variable a home, when it is first used.
 *
 * A private variable that only ever holds one constant is that constant, or read-only data if it
 * is indexed. One that is local, and only reached through constant indices, becomes SSA values at
 * once. The rest become slots, which sroa looks at again after inlining.
 */
#include "frontend/handlers.h"
#include "frontend/images.h"
#include "frontend/kernel.h"
#include "frontend/link.h"
#include "frontend/maths.h"
#include "frontend/stage.h"

enum {
    MAX_SELECTED_SCALARS = 4,   /* of a table, beyond which a load is shorter than selects */
    MAX_PROMOTED_SCALARS = 256, /* of a variable that goes straight to SSA values */
};

const struct type *spv_open_variable(struct reader *r, const struct definition *variable)
{
    seek(r, variable->word);
    resolve_result(r);
    expect_result(r, r->inst.type->kind == TYPE_POINTER && r->inst.type->storage == literal(r, 0));
    return type_by_id(r, r->inst.type->pointee_id);
}

static struct pointer scalars_pointer(const struct reader *r, enum pointer_kind kind,
                                      const struct type *type)
{
    return (struct pointer){.to = {.type = type, .layout = LAYOUT_SCALARS},
                            .storage = r->inst.type->storage,
                            .kind = kind,
                            .align_log2 = lowest_bit(MAX_VALUE_SCALARS),
                            .writable = kind != POINTER_BUILTIN && kind != POINTER_INPUT,
                            .whole = type};
}

/* ---- Function and Private ---- */

/* Returns the constant's offset in the module's data. */
static uint32_t place_in_data(struct reader *r, uint32_t id, const struct shape *shape)
{
    struct definition *constant = definition_of(r, id);
    uint32_t bytes = align_up(shape->type->bytes, WIDEST_ACCESS_BYTES);
    if (constant->data_end)
        return constant->data_end - bytes;

    struct ir_module *module = r->module;
    const uint64_t *bits = spv_constant_bits(r, id);
    const struct cell *cells = spv_cells(r, shape);
    uint32_t start = module->data.count;
    VEC_RESERVE(module->arena, &module->data, bytes);
    uint8_t *data = memset(module->data.items + start, 0, bytes);
    module->data.count += bytes;

    for (uint32_t i = 0; i < shape->type->scalars; i++) {
        for (uint32_t byte = 0; byte < ir_type_bytes(type_in_memory(cells[i].type)); byte++)
            data[cells[i].offset + byte] = (uint8_t)(bits[i] >> 8 * byte);
    }
    constant->data_end = module->data.count;
    return start;
}

static struct pointer place_constant(struct reader *r, const struct type *type, uint32_t id)
{
    CHECK(r, spv_same_type(spv_declared_type(r, id), type), "%%%u has the wrong type", id);
    struct pointer pointer = scalars_pointer(r, POINTER_CONSTANT, type);
    pointer.bits = spv_constant_bits(r, id);
    if (type->scalars <= MAX_SELECTED_SCALARS || !(r->inst.result->uses & USE_INDEXED))
        return pointer;

    pointer = spv_memory_pointer(r, pointer.storage, type);
    pointer.space = IR_SPACE_GLOBAL;
    pointer.to.flags = IR_INVARIANT;
    pointer.align_log2 = lowest_bit(WIDEST_ACCESS_BYTES);
    pointer.imm = place_in_data(r, id, &pointer.to);
    return pointer;
}

static struct pointer place_in_registers(struct reader *r, const struct type *type)
{
    struct pointer pointer = scalars_pointer(r, POINTER_VARIABLES, type);
    const struct cell *cells = spv_cells(r, &pointer.to);
    ir_variable *variables = ARENA_NEW(r->arena, ir_variable, type->scalars);
    for (uint32_t i = 0; i < type->scalars; i++)
        variables[i] = ir_new_variable(r->b, cells[i].type);
    pointer.variables = variables;
    return pointer;
}

static struct pointer place_in_slot(struct reader *r, const struct type *type)
{
    CHECK_LIMIT(r, type->bytes <= MAX_PRIVATE_BYTES, "a private variable takes over %d bytes",
                MAX_PRIVATE_BYTES);
    struct ir_slot slot = {
        align_up(max_u32(type->bytes, 1), DWORD_BYTES), max_u32(type->align_bytes, DWORD_BYTES),
        .is_global = r->inst.type->storage == SpvStorageClassPrivate, .name = spv_result_name(r)};
    struct pointer pointer = spv_memory_pointer(r, r->inst.type->storage, type);
    pointer.align_log2 = lowest_bit(slot.align_bytes);
    pointer.home = r->module->slots.count;
    VEC_PUSH(r->module->arena, &r->module->slots, slot);
    return pointer;
}

static bool suits_registers(const struct reader *r, const struct type *type)
{
    return r->inst.type->storage == SpvStorageClassFunction && !r->has_undeclared_loops &&
           !(r->inst.result->uses & (USE_INDEXED | USE_PASSED)) &&
           type->scalars <= MAX_PROMOTED_SCALARS;
}

static struct pointer place_private(struct reader *r, const struct type *type)
{
    if (r->is_kernel)
        return suits_registers(r, type) ? place_in_registers(r, type)
                                        : spv_place_in_kernel(r, type);
    spv_survey(r);

    const struct definition *variable = r->inst.result;
    uint32_t held = spv_held_value(r, variable);
    /* A descriptor is too wide to be a constant's bits. */
    if (held && !(variable->uses & USE_WRITTEN) && !type->holds_descriptor &&
        definition_of(r, held)->role == ROLE_CONSTANT)
        return place_constant(r, type, held);
    return suits_registers(r, type) ? place_in_registers(r, type) : place_in_slot(r, type);
}

/* ---- The other storage classes ---- */

static struct pointer place_shared(struct reader *r, const struct type *type)
{
    struct shader_info *info = r->module->info;
    struct pointer pointer = spv_memory_pointer(r, SpvStorageClassWorkgroup, type);
    uint32_t alignment = r->shared_is_padded ? WIDEST_ACCESS_BYTES : type->align_bytes;

    CHECK(r, !is_graphics(r), "only a compute shader has shared memory");
    pointer.home = r->shared_is_explicit ? 0 : align_up(info->lds_bytes, alignment);
    pointer.align_log2 = lowest_bit(pointer.home | WIDEST_ACCESS_BYTES);
    uint64_t end = (uint64_t)pointer.home + spv_extent(r, pointer.to);
    CHECK_LIMIT(r, end <= MAX_SHARED_BYTES, "the shared variables take over %d bytes",
                MAX_SHARED_BYTES);
    info->lds_bytes = max_u32(info->lds_bytes, (uint32_t)end);
    return pointer;
}

static struct pointer place_buffer(struct reader *r, const struct type *type)
{
    const struct definition *variable = r->inst.result;
    const struct decorations *decorations = variable->decorations;
    const struct type *block = is_array(type) ? type->element : type;
    CHECK(r, block->kind == TYPE_STRUCT, "a buffer must be a structure, or an array of them");

    struct pointer pointer = spv_memory_pointer(r, r->inst.type->storage, type);
    pointer.kind = is_array(type) ? POINTER_DESCRIPTORS : POINTER_MEMORY;
    pointer.align_log2 = lowest_bit(DWORD_BYTES);
    pointer.writable = pointer.storage == SpvStorageClassStorageBuffer ||
                       has_decoration(block->decorations, DECOR_BUFFER_BLOCK);
    pointer.to.may_be_written =
        has_decoration(decorations, DECOR_ALIASED) || variable->uses & USE_ALIASED;
    if (!pointer.writable ||
        (has_decoration(decorations, DECOR_NON_WRITABLE) && !pointer.to.may_be_written))
        pointer.to.flags |= IR_INVARIANT;
    pointer.home = spv_use_binding(r, pointer.writable ? GCNC_DESCRIPTOR_STORAGE_BUFFER
                                                       : GCNC_DESCRIPTOR_UNIFORM_BUFFER);
    return pointer;
}

static struct pointer place_builtin(struct reader *r, const struct type *type)
{
    const struct decorations *decorations = r->inst.result->decorations;
    CHECK(r, has_decoration(decorations, DECOR_BUILTIN), "a compute shader's input is no built-in");
    struct pointer pointer = scalars_pointer(r, POINTER_BUILTIN, type);
    pointer.home = decorations->value[DECOR_BUILTIN];
    spv_check_builtin(r, pointer.home, type);
    return pointer;
}

static struct pointer place_input(struct reader *r, const struct type *type)
{
    struct pointer pointer = scalars_pointer(r, POINTER_INPUT, type);

    pointer.inputs = spv_io_scalars(r, type);
    for (uint32_t i = 0; i < type->scalars; i++)
        spv_check_input(r, &pointer.inputs[i]);
    return pointer;
}

/* A callee cannot see the entry point's SSA variables. */
static struct pointer place_output(struct reader *r, const struct type *type)
{
    CHECK(r, is_graphics(r), "a compute shader has no outputs");
    bool is_plain = r->functions.count == 1 && !(r->inst.result->uses & USE_INDEXED) &&
                    !r->has_undeclared_loops && type->scalars <= MAX_PROMOTED_SCALARS;
    return is_plain ? place_in_registers(r, type) : place_in_slot(r, type);
}

/* The module that exports a variable places it, with this one's builder. */
static struct pointer place_import(struct reader *r, struct export export, const struct type *type)
{
    struct reader *owner = export.reader;
    const struct definition *variable = definition_of(owner, export.id);

    CHECK(r,
          variable->opcode == SpvOpVariable && variable->word < owner->first_function_word &&
              !spv_resolve_import(owner, export.id).reader,
          "what it imports is not a variable");
    owner->b = r->b;
    owner->zero = r->zero;
    owner->serial += owner != r;
    struct pointer pointer = *spv_global_pointer(owner, export.id);
    CHECK(r,
          pointer.kind == POINTER_MEMORY && pointer.storage == r->inst.type->storage &&
              pointer.to.type->bytes >= type->bytes,
          "the variable is exported with another type");
    pointer.to.type = type;
    return pointer;
}

static struct pointer place_global(struct reader *r, const struct type *type)
{
    uint32_t storage = r->inst.type->storage;
    struct export export = spv_resolve_import(r, r->words[r->inst.word + TYPED_RESULT]);

    if (export.reader)
        return place_import(r, export, type);
    if (r->is_kernel && storage != SpvStorageClassInput)
        return spv_place_in_kernel(r, type);
    switch (storage) {
    case SpvStorageClassPrivate: return place_private(r, type);
    case SpvStorageClassWorkgroup: return place_shared(r, type);
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer: return place_buffer(r, type);
    case SpvStorageClassInput:
        return is_graphics(r) ? place_input(r, type) : place_builtin(r, type);
    case SpvStorageClassOutput: return place_output(r, type);
    case SpvStorageClassPushConstant: {
        struct pointer pointer = spv_memory_pointer(r, storage, type);
        pointer.align_log2 = lowest_bit(DWORD_BYTES);
        return pointer;
    }
    case SpvStorageClassUniformConstant: return spv_place_handles(r, type);
    default: UNSUPPORTED(r, "unsupported storage class %u for a global variable", storage);
    }
}

/* ---- Addresses ---- */

ir_ref spv_descriptor(struct reader *r, enum ir_type type, uint32_t binding, ir_ref index)
{
    /* Producers differ on what they decorate NonUniform, so the capability alone decides. An index
     * that is uniform after all costs nothing. */
    bool nonuniform = r->nonuniform_descriptors && ir_peek(r->b, index)->op != IR_CONST;
    return ir_emit(r->b, &(struct ir_inst){.op = IR_DESCRIPTOR,
                                           .type = (uint8_t)type,
                                           .flags = nonuniform ? IR_NONUNIFORM : 0,
                                           .arg = {index},
                                           .imm = binding});
}

static ir_ref base_of(struct reader *r, const struct pointer *variable)
{
    if (variable->kind != POINTER_MEMORY)
        return variable->kind == POINTER_HANDLES ? ir_i32(r->b, variable->home) : 0;
    switch (variable->space) {
    case IR_SPACE_BUFFER: return spv_descriptor(r, IR_I128, variable->home, r->zero);
    case IR_SPACE_GLOBAL: return ir_leaf(r->b, IR_DATA, IR_I64, 0);
    case IR_SPACE_PRIVATE: return ir_leaf(r->b, IR_SLOT, IR_I32, variable->home);
    case IR_SPACE_SHARED: return ir_i32(r->b, variable->home);
    default: return r->zero;
    }
}

const struct pointer *spv_global_pointer(struct reader *r, uint32_t id)
{
    const struct definition *variable = definition_of(r, id);
    CHECK(r, r->root->queue.count, "%%%u is not a constant", id);
    if (!variable->pointer) {
        struct instruction user = r->inst;
        struct pointer placed = place_global(r, spv_open_variable(r, variable));
        placed.to.flags |= access_flags(variable->decorations);
        spv_define_pointer(r, &placed);
        r->inst.result->type = r->inst.type;
        if (r->is_kernel)
            spv_write_addresses(r);
        r->inst = user;
    }
    variable->pointer->base = base_of(r, variable->pointer);
    return variable->pointer;
}

/* ---- Initializers ---- */

static void initialize(struct reader *r, const struct pointer *pointer, uint32_t initializer)
{
    if (initializer && !is_constant_table(pointer))
        spv_store_value(r, pointer, value_by_id(r, initializer));
}

void spv_local_variable(struct reader *r)
{
    const struct type *type = spv_open_variable(r, r->inst.result);
    CHECK(r, r->inst.type->storage == SpvStorageClassFunction,
          "a function's variable must have the Function storage class");
    struct pointer pointer = place_private(r, type);
    pointer.base = base_of(r, &pointer);
    initialize(r, &pointer, spv_initializer(r, r->inst.result));
    spv_define_pointer(r, &pointer);
}

/* Clears the shared memory that is placed so far: each lane a dword at a time, side by side. */
static void clear_shared_memory(struct reader *r)
{
    struct ir_builder *b = r->b;
    struct shader_info *info = r->module->info;
    struct ir_target test = {ir_new_label(b), 0}, body = {ir_new_label(b), 0};
    struct ir_target done = {ir_new_label(b), 0};
    ir_variable next = ir_new_variable(b, IR_I32);

    info->lds_bytes = align_up(info->lds_bytes, DWORD_BYTES);
    ir_ref lane = spv_builtin(r, SpvBuiltInLocalInvocationIndex, 0);
    ir_write_variable(b, next, ir_op_imm(b, IR_IMUL, lane, DWORD_BYTES));
    ir_jump(b, test);

    ir_begin_loop(b, test.label, IR_LOOP_PLAIN);
    ir_ref address = ir_read_variable(b, next);
    ir_branch(b, ir_op_imm(b, IR_ULT, address, info->lds_bytes), body, done);
    if (ir_begin_block(b, body.label)) {
        ir_emit(b, &(struct ir_inst){.op = IR_STORE,
                                     .space = IR_SPACE_SHARED,
                                     .align_log2 = lowest_bit(DWORD_BYTES),
                                     .arg = {r->zero, address, r->zero}});
        uint32_t step = shader_workgroup_lanes(info) * DWORD_BYTES;
        ir_write_variable(b, next, ir_op_imm(b, IR_IADD, address, step));
        ir_jump(b, test);
    }
    ir_end_loop(b);

    ir_begin_block(b, done.label);
    spv_workgroup_barrier(b, IR_FENCE_ACQUIRE | IR_FENCE_RELEASE | IR_FENCE_SHARED |
                                 IR_FENCE_WORKGROUP);
}

void spv_initialize_globals(struct reader *r)
{
    VEC_EACH(const uint32_t, id, &r->globals) {
        const struct definition *variable = definition_of(r, *id);
        uint32_t initializer = spv_initializer(r, variable);
        if (!initializer)
            continue;
        spv_survey(r);
        if (!(variable->uses & USE_ANY))
            continue;

        seek(r, variable->word);
        struct pointer pointer = *spv_global_pointer(r, *id);
        if (pointer.storage == SpvStorageClassPrivate || pointer.storage == SpvStorageClassOutput)
            initialize(r, &pointer, initializer);
        else
            CHECK(r,
                  pointer.storage == SpvStorageClassWorkgroup &&
                      definition_of(r, initializer)->opcode == SpvOpConstantNull,
                  "this storage class cannot have this initializer");
    }
    if (r->module->info->lds_bytes)
        clear_shared_memory(r);
}
