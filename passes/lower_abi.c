/* lower_abi.c: say where a shader's surroundings are, for the mesa3d ABI (docs/abi.md).
 * lower_abi_hsa.c has what differs under amdhsa.
 *
 * Assumes:    IR_FORM_STRUCTURED and IR_FORM_INLINED. Dead code claims registers too.
 * Guarantees: IR_FORM_ABI. Built-ins, descriptors and push constants come from the registers that
 *             a wave starts with, slots are addresses, and shader_info tells the driver the layout.
 * Cost:       one walk, and a rewrite.
 *
 * Descriptors and push constants that do not fit in user SGPRs are loaded once, at the start, where
 * the loads merge and their latency overlaps. Past a budget of SGPRs they are loaded where used.
 */
#include "passes/lower_abi.h"
#include "passes/lower_stage.h"
#include "passes/passes.h"
#include "passes/stack.h"

#include <stdlib.h>

enum {
    MAX_INLINE_DWORD = 64,       /* push constants beyond are always loaded */
    UNSIZED_BINDING_ROOM = 4096, /* descriptors, where another such binding follows */
};

struct abi {
    struct ir_module *module;
    const struct target *target;
    struct shader_info *info;
    struct stage_abi *stage; /* NULL in a compute shader */

    bool is_hsa;
    uint32_t sets; /* what is used, a bit each */
    uint64_t builtins;
    uint64_t push_dwords; /* those read at constant offsets */
    bool push_pointer;

    uint32_t set_sgpr[MAX_DESCRIPTOR_SETS];
    uint32_t table_sgpr; /* 0 if each set has an SGPR of its own */
    uint32_t push_sgpr, grid_sgpr, first_inline_sgpr;
    uint64_t inline_dwords;
    struct stack stack;
    ir_ref wave_id;
    ir_ref preloaded[MAX_INLINE_DWORD]; /* of the push constants */
};

/* ---- Layout ---- */

bool abi_is_fixed_push_load(const struct ir_function *function, const struct ir_inst *load,
                            uint32_t *offset)
{
    const struct ir_inst *dynamic = ir_at(function, load->arg[1]);
    uint32_t bytes = ir_type_bytes(load->type);

    *offset = dynamic->bits.low + load->imm;
    return dynamic->op == IR_CONST && bytes <= 8 && *offset % min_u32(bytes, 4) == 0 &&
           *offset <= 4 * MAX_INLINE_DWORD - bytes;
}

static int compare_samplers(const void *wanted, const void *known)
{
    const struct immutable_sampler *a = wanted, *b = known;

    if (a->binding != b->binding)
        return a->binding < b->binding ? -1 : 1;
    return b->element == EVERY_ELEMENT ? 0 : (a->element > b->element) - (a->element < b->element);
}

/* The immutable sampler that a descriptor is sure to be, or NULL. */
static const struct immutable_sampler *known_sampler(const struct shader_info *info,
                                                     const struct ir_inst *descriptor,
                                                     const struct ir_inst *index)
{
    struct immutable_sampler wanted = {
        descriptor->imm, .element = index->op == IR_CONST ? index->bits.low : EVERY_ELEMENT};

    if (!info->samplers.count || descriptor->type != IR_I128)
        return NULL;
    return bsearch(&wanted, info->samplers.items, info->samplers.count, sizeof wanted,
                   compare_samplers);
}

static void note_descriptor(struct abi *abi, const struct ir_inst *descriptor)
{
    const gcnc_binding *binding = &abi->info->bindings.items[descriptor->imm];

    if (binding->set >= MAX_DESCRIPTOR_SETS)
        diag_fail(abi->module->diag, GCNC_ERROR_LIMIT, "descriptor set %u is past the last, %d",
                  binding->set, MAX_DESCRIPTOR_SETS - 1);
    if (is_dynamic_buffer(binding->type))
        abi->push_pointer = true;
    else if (!known_sampler(abi->info, descriptor,
                            ir_at(ir_current(abi->module), descriptor->arg[0])))
        abi->sets |= 1U << binding->set;
}

static void note_push_load(struct abi *abi, const struct ir_inst *load)
{
    uint32_t offset, bytes = ir_type_bytes(load->type);

    if (abi_is_fixed_push_load(ir_current(abi->module), load, &offset))
        abi->push_dwords |= low_mask(div_round_up(bytes, 4)) << offset / 4;
    else
        abi->push_pointer = true;
}

static void note_use(struct abi *abi, const struct ir_inst *inst)
{
    if (inst->op == IR_BUILTIN)
        abi->builtins |= UINT64_C(1) << inst->imm;
    else if (inst->op == IR_DESCRIPTOR)
        note_descriptor(abi, inst);
    else if (inst->op == IR_LOAD && inst->space == IR_SPACE_PUSH)
        note_push_load(abi, inst);
}

/* Bindings follow each other in their set, those of unknown length last. */
static void lay_out_bindings(struct abi *abi)
{
    uint64_t end_of_set[MAX_DESCRIPTOR_SETS] = {0};

    for (int unsized = 0; unsized <= 1; unsized++) {
        VEC_EACH(gcnc_binding, binding, &abi->info->bindings) {
            if ((binding->count == 0) != unsized || binding->set >= MAX_DESCRIPTOR_SETS)
                continue;
            uint64_t *end = &end_of_set[binding->set];
            binding->stride_bytes = default_stride_bytes(binding->type);
            if (binding->type == GCNC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER)
                binding->sampler_offset_bytes = DEFAULT_SAMPLER_OFFSET_BYTES;
            binding->offset_bytes = (uint32_t)*end;
            *end +=
                (uint64_t)binding->stride_bytes * (unsized ? UNSIZED_BINDING_ROOM : binding->count);
            if (*end > INT32_MAX)
                diag_fail(abi->module->diag, GCNC_ERROR_LIMIT,
                          "descriptor set %u takes more than 2 GiB", binding->set);
        }
    }
}

static uint32_t add_user_sgprs(struct abi *abi, gcnc_user_sgpr_kind kind, uint32_t index)
{
    return shader_add_user_sgprs(abi->module->arena, abi->info, kind, index);
}

static void lay_out_sets(struct abi *abi, uint32_t limit)
{
    uint32_t taken = shader_user_sgpr_count(abi->info) + (abi->push_pointer || abi->push_dwords);

    if (taken + count_bits(abi->sets) > limit) {
        abi->table_sgpr = add_user_sgprs(abi, GCNC_USER_SGPR_SET_TABLE, highest_bit(abi->sets));
        return;
    }
    for (uint32_t left = abi->sets; left; left &= left - 1)
        abi->set_sgpr[lowest_bit(left)] =
            add_user_sgprs(abi, GCNC_USER_SGPR_DESCRIPTOR_SET, lowest_bit(left));
}

static void lay_out_user_sgprs(struct abi *abi, uint32_t limit)
{
    const uint32_t counts = 7U << IR_WORKGROUP_COUNT_X;

    abi->info->user_sgprs.count = 0;
    add_user_sgprs(abi, GCNC_USER_SGPR_SCRATCH, 0);
    if (abi->builtins & counts)
        abi->grid_sgpr = add_user_sgprs(abi, GCNC_USER_SGPR_GRID_SIZE, 0);
    if (abi->stage)
        stage_lay_out(abi->stage);
    lay_out_sets(abi, limit);
    if (abi->push_pointer ||
        (abi->push_dwords &&
         shader_user_sgpr_count(abi->info) + count_bits(abi->push_dwords) > limit))
        abi->push_sgpr = add_user_sgprs(abi, GCNC_USER_SGPR_PUSH_CONSTANTS, 0);

    abi->first_inline_sgpr = shader_user_sgpr_count(abi->info);
    for (uint64_t left = abi->push_dwords; left && shader_user_sgpr_count(abi->info) < limit;
         left &= left - 1) {
        add_user_sgprs(abi, GCNC_USER_SGPR_PUSH_DWORD, lowest_bit(left));
        abi->inline_dwords |= left & -left;
    }
}

void lay_out_system_registers(struct shader_info *info, uint64_t builtins)
{
    info->system_sgprs = builtins >> IR_WORKGROUP_ID_X & 7;
    info->local_id_vgprs = 1;
    for (uint32_t axis = 1; axis < 3; axis++) {
        bool for_wave_id = (builtins >> IR_WAVE_ID & 1) && info->workgroup_size[axis] > 1;
        if (for_wave_id || (builtins >> (IR_LOCAL_ID_X + axis) & 1))
            info->local_id_vgprs = axis + 1;
    }
}

/* ---- Code ---- */

ir_ref abi_load_constant(struct ir_builder *b, enum ir_type type, ir_ref pointer, ir_ref offset,
                         uint32_t imm)
{
    return ir_emit(b, &(struct ir_inst){.op = IR_LOAD,
                                        .type = (uint8_t)type,
                                        .flags = IR_INVARIANT,
                                        .space = IR_SPACE_GLOBAL,
                                        .align_log2 = 2,
                                        .arg = {pointer, offset},
                                        .imm = imm});
}

static ir_ref push_dword(const struct abi *abi, struct ir_builder *b, uint32_t dword)
{
    if (abi->preloaded[dword])
        return abi->preloaded[dword];
    if (abi->inline_dwords >> dword & 1)
        return abi_sgpr(b,
                        abi->first_inline_sgpr + count_bits(abi->inline_dwords & low_mask(dword)));
    ir_ref pointer = abi_short_pointer(b, abi_sgpr(b, abi->push_sgpr));
    return abi_load_constant(b, IR_I32, pointer, ir_i32(b, 0), 4 * dword);
}

static ir_ref lower_push_load(const struct abi *abi, struct ir_builder *b, struct ir_inst *load)
{
    uint32_t offset;

    if (!abi_is_fixed_push_load(&b->function, load, &offset)) {
        load->space = IR_SPACE_GLOBAL;
        load->arg[0] = abi_short_pointer(b, abi_sgpr(b, abi->push_sgpr));
        return ir_emit(b, load);
    }
    ir_ref low = push_dword(abi, b, offset / 4);
    if (load->type == IR_I64)
        return ir_pair(b, low, push_dword(abi, b, offset / 4 + 1));
    return ir_extract(b, load->type, low, offset % 4 / ir_type_bytes(load->type));
}

/* The low half of the address that a binding's offset counts from. */
static ir_ref home_of(const struct abi *abi, struct ir_builder *b, const gcnc_binding *binding)
{
    if (is_dynamic_buffer(binding->type))
        return abi_sgpr(b, abi->push_sgpr);
    if (!abi->table_sgpr)
        return abi_sgpr(b, abi->set_sgpr[binding->set]);
    ir_ref table = abi_short_pointer(b, abi_sgpr(b, abi->table_sgpr));
    return abi_load_constant(b, IR_I32, table, ir_i32(b, 0), 4 * binding->set);
}

static ir_ref describe_inline_block(const struct abi *abi, struct ir_builder *b,
                                    const gcnc_binding *block)
{
    ir_ref words[4];

    words[0] = ir_op_imm(b, IR_IADD, home_of(abi, b, block), block->offset_bytes);
    words[1] = ir_i32(b, abi->info->address_high & BUFFER_ADDRESS_HIGH_MASK);
    words[2] = ir_i32(b, block->count);
    words[3] = ir_i32(b, raw_buffer_word3(abi->target));
    return ir_pack(b, words, COUNT_OF(words));
}

static ir_ref describe_sampler(struct ir_builder *b, const struct immutable_sampler *sampler)
{
    ir_ref words[SAMPLER_DWORDS];

    for (unsigned i = 0; i < SAMPLER_DWORDS; i++)
        words[i] = ir_i32(b, sampler->words[i]);
    return ir_pack(b, words, COUNT_OF(words));
}

ir_ref abi_offset_of_element(struct ir_builder *b, const gcnc_binding *binding,
                             const struct ir_inst *descriptor, ir_ref index)
{
    if (!(descriptor->flags & IR_NONUNIFORM) && !ir_is_literal(ir_peek(b, index)))
        index = ir_op1(b, IR_READ_FIRST, index);
    return ir_op_imm(b, IR_IMUL, index, binding->stride_bytes);
}

static ir_ref lower_descriptor(const struct abi *abi, struct ir_builder *b,
                               const struct ir_inst *descriptor, ir_ref index)
{
    const gcnc_binding *binding = &abi->info->bindings.items[descriptor->imm];
    const struct immutable_sampler *sampler =
        known_sampler(abi->info, descriptor, ir_peek(b, index));

    if (sampler)
        return describe_sampler(b, sampler);
    if (binding->type == GCNC_DESCRIPTOR_INLINE_UNIFORM_BLOCK)
        return describe_inline_block(abi, b, binding);
    ir_ref offset = abi_offset_of_element(b, binding, descriptor, index);
    uint32_t part = descriptor->type == IR_I128 ? binding->sampler_offset_bytes : 0;
    return abi_load_constant(b, descriptor->type, abi_short_pointer(b, home_of(abi, b, binding)),
                             offset, binding->offset_bytes + part);
}

/* Waves take consecutive local indices, so any one lane's index tells the wave's. */
static ir_ref compute_wave_id(const struct abi *abi, struct ir_builder *b)
{
    ir_ref index = ir_i32(b, 0);

    if (shader_workgroup_lanes(abi->info) <= abi->module->wave_size)
        return index;
    for (uint32_t axis = abi->info->local_id_vgprs; axis--;) {
        index = ir_op2(b, IR_IMUL, index, ir_workgroup_size(b, axis));
        index = ir_op2(b, IR_IADD, index, ir_leaf(b, IR_VGPR_INPUT, IR_I32, axis));
    }
    return ir_op_imm(b, IR_LSHR, ir_op1(b, IR_READ_FIRST, index),
                     lowest_bit(abi->module->wave_size));
}

ir_ref abi_system_register(struct ir_builder *b, enum ir_builtin builtin)
{
    const struct shader_info *info = b->module->info;

    if (builtin <= IR_LOCAL_ID_Z)
        return ir_leaf(b, IR_VGPR_INPUT, IR_I32, builtin - IR_LOCAL_ID_X);
    return abi_sgpr(b, shader_user_sgpr_count(info) +
                           count_bits(info->system_sgprs & low_mask(builtin - IR_WORKGROUP_ID_X)));
}

static ir_ref lower_builtin(const struct abi *abi, struct ir_builder *b, enum ir_builtin builtin)
{
    if (builtin == IR_WAVE_ID)
        return abi->wave_id;
    if (builtin <= IR_WORKGROUP_ID_Z)
        return abi_system_register(b, builtin);
    if (builtin > IR_WORKGROUP_COUNT_Z)
        diag_fail(b->module->diag, GCNC_ERROR_INVALID_INPUT, "a built-in needs the amdhsa ABI");

    ir_ref low = abi_sgpr(b, abi->grid_sgpr);
    ir_ref grid = ir_pair(b, low, abi_sgpr(b, abi->grid_sgpr + 1));
    return abi_load_constant(b, IR_I32, grid, ir_i32(b, 0), 4 * (builtin - IR_WORKGROUP_COUNT_X));
}

static bool expand(struct ir_builder *b, struct ir_inst *inst, ir_ref *result)
{
    struct abi *abi = b->expander_state;

    if (abi->is_hsa && inst->op != IR_SLOT && (inst->op != IR_BUILTIN || inst->imm != IR_WAVE_ID)) {
        *result = lower_for_kernel(b, abi->target, inst);
        return *result != 0;
    }
    switch (inst->op) {
    case IR_BUILTIN: *result = lower_builtin(abi, b, inst->imm); return true;
    case IR_DESCRIPTOR: *result = lower_descriptor(abi, b, inst, inst->arg[0]); return true;
    case IR_SLOT: *result = ir_i32(b, stack_address_of(&abi->stack, inst->imm)); return true;
    case IR_LOAD:
        *result = inst->space == IR_SPACE_PUSH ? lower_push_load(abi, b, inst) : 0;
        return *result != 0;
    default:
        return UNLIKELY(abi->stage) && ir_is_of_stages(inst->op) &&
               stage_expand(abi->stage, b, inst, result);
    }
}

/* Value numbering makes every later load of the same thing use these. */
static void preload(struct abi *abi, struct ir_rewrite *r)
{
    uint32_t dwords = 0;

    VEC_EACH(struct ir_inst, inst, &r->from->insts) {
        if (inst->op != IR_DESCRIPTOR || ir_at(r->from, inst->arg[0])->op != IR_CONST)
            continue;
        const gcnc_binding *binding = &abi->info->bindings.items[inst->imm];
        uint32_t count = binding->flags & GCNC_BINDING_VARIABLE_COUNT ? 0 : binding->count;
        uint32_t before = r->b->function.insts.count;
        if (dwords < PRELOAD_BUDGET_DWORDS / 2 && ir_at(r->from, inst->arg[0])->bits.low < count &&
            lower_descriptor(abi, r->b, inst, ir_rewritten(r, inst->arg[0])) >= before)
            dwords += ir_type_bytes(inst->type) / 4;
    }
    for (uint64_t left = abi->push_dwords; left && dwords < PRELOAD_BUDGET_DWORDS;
         left &= left - 1) {
        abi->preloaded[lowest_bit(left)] = push_dword(abi, r->b, lowest_bit(left));
        dwords++;
    }
    for (uint32_t builtin = IR_WORKGROUP_COUNT_X; builtin <= IR_WORKGROUP_COUNT_Z; builtin++)
        if (abi->builtins >> builtin & 1)
            lower_builtin(abi, r->b, builtin);
}

static void lay_out(struct abi *abi, const struct target *target)
{
    struct ir_module *module = abi->module;

    for (module->current = 0; module->current < module->functions.count; module->current++)
        VEC_EACH(struct ir_inst, inst, &ir_current(module)->insts)
            note_use(abi, inst);
    module->current = 0;
    if (!abi->info->has_layout) {
        abi->info->address_high = DEFAULT_ADDRESS_HIGH;
        lay_out_bindings(abi);
    }
    if (abi->info->stage != STAGE_COMPUTE) {
        abi->stage = ARENA_ZEROED(abi->module->scratch, struct stage_abi, 1);
        abi->stage->module = abi->module;
        abi->stage->target = target;
    }
    lay_out_user_sgprs(abi, target->processor->max_user_sgprs);
    if (!abi->stage)
        lay_out_system_registers(abi->info, abi->builtins);
}

/* A callee reads the same registers as the entry point, and isel sees to it that it gets them. */
static void lower_function(struct abi *abi, ir_visitor *visit, void *pass)
{
    struct ir_module *module = abi->module;
    struct ir_function *function = ir_current(module);
    struct ir_builder b;
    struct ir_rewrite r;

    stack_begin_function(&abi->stack);
    memset(abi->preloaded, 0, sizeof abi->preloaded);
    ir_rewrite_start(&r, &b, module, function);
    r.visit = visit;
    r.pass = pass;
    b.expand = expand;
    b.expander_state = abi;
    if (abi->stage)
        stage_read_inputs(abi->stage, &b);
    if (module->fold && abi->is_hsa)
        preload_for_kernel(&b, function, abi->builtins);
    else if (module->fold)
        preload(abi, &r);
    if (abi->builtins >> IR_WAVE_ID & 1)
        abi->wave_id = compute_wave_id(abi, &b);
    ir_rewrite_blocks(&r, 0, function->blocks.count);
    ir_rewrite_finish(&r, function);
}

void lower_abi_while_rewriting(struct ir_module *module, const struct target *target,
                               ir_visitor *visit, void *pass)
{
    struct abi abi = {.module = module,
                      .target = target,
                      .info = module->info,
                      .is_hsa = target->abi == ABI_AMDHSA,
                      .stack = stack_new(module)};

    if (abi.is_hsa)
        abi.builtins = find_kernel_features(module);
    else
        lay_out(&abi, target);
    for (module->current = module->functions.count; module->current;) {
        module->current--;
        lower_function(&abi, visit, pass);
    }
    module->slots.count = 0;
    module->form |= IR_FORM_ABI;
}

void pass_lower_abi(struct ir_module *module, const struct target *target)
{
    if (!(module->form & IR_FORM_ABI))
        lower_abi_while_rewriting(module, target, NULL, NULL);
}
