/* kernel_features.c: say what a kernel needs of the amdhsa ABI (docs/opencl.md).
 *
 * Assumes:    no later pass but lower-abi, which runs this one, adds a built-in. Dead code counts.
 * Guarantees: shader_info lists the user SGPRs, the system registers and all arguments: a Vulkan
 *             shader's push constants and bindings, and the hidden ones that are read.
 * Cost:       one walk.
 */
#include "passes/lower_abi.h"
#include "passes/passes.h"
#include "support/text.h"

enum { POINTER_BYTES = 8, PUSH_CONSTANT_ALIGNMENT = 16 };

#define BUILTINS(first, last) (low_mask((last) + 1) & ~low_mask(first))

static uint64_t find_builtins(const struct ir_module *module)
{
    uint64_t builtins = 0;

    VEC_EACH(const struct ir_function, function, &module->functions)
        VEC_EACH(const struct ir_inst, inst, &function->insts)
            if (inst->op == IR_BUILTIN)
                builtins |= UINT64_C(1) << inst->imm;
    return builtins;
}

/* ---- Arguments ---- */

struct element {
    const struct ir_module *module;
    const gcnc_binding *binding;
    uint32_t index;
};

static void add_part(const struct element *element, const char *suffix, gcnc_argument_kind kind)
{
    const struct ir_module *module = element->module;
    const gcnc_binding *binding = element->binding;
    uint32_t bytes = kind == GCNC_ARGUMENT_VALUE ? sizeof(uint32_t) : POINTER_BYTES;
    struct text name = {.arena = module->arena};

    text_printf(&name, "set%u_binding%u", binding->set, binding->binding);
    if (binding->count > 1)
        text_printf(&name, "_%u", element->index);
    text_puts(&name, suffix);
    shader_add_argument(module->arena, module->info,
                        (gcnc_argument){text_string(&name), kind, .size_bytes = bytes}, bytes);
}

static void add_element(const struct element *element)
{
    uint32_t type = element->binding->type;

    if (is_plain_buffer(type)) {
        add_part(element, "", GCNC_ARGUMENT_GLOBAL_POINTER);
        add_part(element, "_bytes", GCNC_ARGUMENT_VALUE);
        return;
    }
    add_part(element, "",
             type == GCNC_DESCRIPTOR_SAMPLER ? GCNC_ARGUMENT_SAMPLER : GCNC_ARGUMENT_IMAGE);
    if (type == GCNC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER)
        add_part(element, "_sampler", GCNC_ARGUMENT_SAMPLER);
}

static void add_binding(const struct ir_module *module, gcnc_binding *binding)
{
    bool is_combined = binding->type == GCNC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER;

    if (!binding->count && !(binding->flags & GCNC_BINDING_UNUSED))
        diag_fail(module->diag, GCNC_ERROR_UNSUPPORTED,
                  "unsupported under amdhsa: set %u, binding %u is an array of unknown length",
                  binding->set, binding->binding);
    binding->stride_bytes = POINTER_BYTES << (is_combined || is_plain_buffer(binding->type));
    binding->sampler_offset_bytes = is_combined ? POINTER_BYTES : 0;
    binding->offset_bytes = align_up(shader_argument_bytes(module->info), POINTER_BYTES);
    for (uint32_t i = 0; i < binding->count; i++)
        add_element(&(struct element){module, binding, i});
}

/* They follow from the declarations alone, so that no optimisation changes how to call a shader. */
static void add_vulkan_arguments(const struct ir_module *module)
{
    struct shader_info *info = module->info;
    gcnc_argument push = {"push_constants", GCNC_ARGUMENT_VALUE,
                          .size_bytes = info->push_constant_bytes};

    if (info->has_layout)
        diag_fail(module->diag, GCNC_ERROR_INVALID_ARGUMENT,
                  "the amdhsa ABI takes no pipeline layout: bindings are kernel arguments");
    if (push.size_bytes)
        shader_add_argument(module->arena, info, push, PUSH_CONSTANT_ALIGNMENT);
    VEC_EACH(gcnc_binding, binding, &info->bindings)
        add_binding(module, binding);
}

/* Their order is fixed, so those before the last that is read are there too. */
static void add_hidden_arguments(const struct ir_module *module, uint64_t builtins)
{
    gcnc_argument hidden = {.flags = GCNC_ARGUMENT_HIDDEN, .size_bytes = POINTER_BYTES};
    uint32_t last = builtins & BUILTINS(IR_PRINTF_BUFFER, IR_PRINTF_BUFFER_HIGH)
                        ? GCNC_ARGUMENT_PRINTF_BUFFER
                        : GCNC_ARGUMENT_GLOBAL_OFFSET_Z;

    if (!(builtins & BUILTINS(IR_GLOBAL_OFFSET_X, IR_PRINTF_BUFFER_HIGH)))
        return;
    for (hidden.kind = GCNC_ARGUMENT_GLOBAL_OFFSET_X; hidden.kind <= last; hidden.kind++)
        shader_add_argument(module->arena, module->info, hidden, POINTER_BYTES);
}

/* ---- Registers ---- */

/* Whether there will be spills is not known yet, so the scratch descriptor always comes. */
static void add_user_sgprs(const struct ir_module *module, uint64_t builtins)
{
    uint64_t from_packet = BUILTINS(IR_WORKGROUP_COUNT_X, IR_WORK_DIMENSIONS);

    if (!module->info->max_workgroup_lanes)
        from_packet &= ~BUILTINS(IR_WAVE_ID, IR_WORKGROUP_SIZE_Z);
    const bool wanted[] = {
        true,
        builtins & from_packet,
        builtins & BUILTINS(IR_SHARED_APERTURE, IR_PRIVATE_APERTURE),
        module->info->arguments.count,
        builtins >> IR_PRIVATE_APERTURE & 1,
    };
    for (uint32_t i = 0; i < COUNT_OF(wanted); i++)
        if (wanted[i])
            shader_add_user_sgprs(module->arena, module->info,
                                  GCNC_USER_SGPR_SCRATCH_DESCRIPTOR + i, 0);
}

/* A dump may come with the results of an earlier run. */
static void forget_earlier_run(struct shader_info *info)
{
    info->user_sgprs.count = 0;
    while (info->arguments.count &&
           (!info->is_kernel || (VEC_LAST(&info->arguments).flags & GCNC_ARGUMENT_HIDDEN)))
        info->arguments.count--;
}

uint64_t find_kernel_features(struct ir_module *module)
{
    struct shader_info *info = module->info;
    uint64_t builtins = find_builtins(module);

    if (info->stage != STAGE_COMPUTE)
        diag_fail(module->diag, GCNC_ERROR_UNSUPPORTED,
                  "unsupported under amdhsa: any stage but compute");
    forget_earlier_run(info);
    if (!info->is_kernel)
        add_vulkan_arguments(module);
    add_hidden_arguments(module, builtins);
    add_user_sgprs(module, builtins);
    lay_out_system_registers(info, builtins);
    return builtins;
}

void pass_kernel_features(struct ir_module *module, const struct target *target)
{
    if (target->abi == ABI_AMDHSA && !(module->form & IR_FORM_ABI))
        find_kernel_features(module);
}
