#include "compiler/layout.h"
#include "compiler/given.h"
#include "support/shader_info_text.h"

#include <stdlib.h>

enum {
    MAX_LAYOUT_BINDINGS = 1 << 20,
    MAX_IMMUTABLE_SAMPLERS = 1 << 20,
    SAMPLER_BYTES = SAMPLER_DWORDS * sizeof(uint32_t),
    IMAGE_BYTES = 32,
};

/* The sizes of the structures in the first version of the interface. */
#define LEAST_LAYOUT_BYTES END_OF(gcnc_layout, flags)
#define LEAST_BINDING_BYTES END_OF(gcnc_layout_binding, immutable_samplers)

/* ---- Taking a layout in ---- */

static gcnc_layout_binding binding_at(const gcnc_layout *layout, size_t index)
{
    gcnc_layout_binding binding;

    copy_sized(&binding, sizeof binding,
               (const char *)layout->bindings + index * layout->binding_bytes,
               layout->binding_bytes);
    if (!binding.stride_bytes || binding.type == GCNC_DESCRIPTOR_INLINE_UNIFORM_BLOCK)
        binding.stride_bytes = default_stride_bytes(binding.type);
    if (binding.type != GCNC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER)
        binding.sampler_offset_bytes = 0;
    else if (!binding.sampler_offset_bytes)
        binding.sampler_offset_bytes = DEFAULT_SAMPLER_OFFSET_BYTES;
    /* As in Vulkan, other types ignore the pointer. */
    if (binding.type > GCNC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER || !binding.count)
        binding.immutable_samplers = NULL;
    return binding;
}

/* What is wrong with a binding, or NULL. */
static const char *fault_of(const gcnc_layout_binding *binding)
{
    bool is_combined = binding->type == GCNC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
    uint32_t least_stride = is_combined ? IMAGE_BYTES : default_stride_bytes(binding->type);

    if (!is_descriptor_type(binding->type))
        return "has an unknown type";
    if (binding->flags & ~(uint32_t)GCNC_BINDING_VARIABLE_COUNT)
        return "has an unknown flag";
    if (binding->set >= MAX_DESCRIPTOR_SETS)
        return "is past the last set";
    if ((binding->offset_bytes | binding->stride_bytes | binding->sampler_offset_bytes) % 4)
        return "has an offset or a stride that is not a multiple of 4";
    if (binding->stride_bytes < least_stride)
        return "has a stride below the size of its descriptors";
    if (is_combined && binding->sampler_offset_bytes < IMAGE_BYTES)
        return "has its sampler inside its image";
    if ((uint64_t)binding->count * max_u32(binding->stride_bytes, 1) + binding->offset_bytes >
            INT32_MAX ||
        binding->sampler_offset_bytes > INT32_MAX)
        return "reaches past 2 GiB";
    return NULL;
}

/* Returns the number of immutable samplers. */
static size_t check_layout(struct diag *diag, const gcnc_layout *layout)
{
    uint64_t samplers = 0;

    if (layout->flags & ~(uint32_t)GCNC_LAYOUT_NULL_DESCRIPTORS)
        REFUSE_ARGUMENT(diag, "the layout has an unknown flag");
    if (layout->binding_count && (!layout->bindings || layout->binding_bytes < LEAST_BINDING_BYTES))
        REFUSE_ARGUMENT(diag, "the layout's bindings or binding_bytes is not set");
    if (layout->binding_count > MAX_LAYOUT_BINDINGS)
        diag_fail(diag, GCNC_ERROR_LIMIT, "the layout has over %d bindings", MAX_LAYOUT_BINDINGS);
    for (size_t i = 0; i < layout->binding_count; i++) {
        gcnc_layout_binding binding = binding_at(layout, i);
        if (fault_of(&binding))
            REFUSE_ARGUMENT(diag, "binding %u of set %u %s", binding.binding, binding.set,
                            fault_of(&binding));
        samplers += binding.immutable_samplers ? binding.count : 0;
    }
    if (samplers > MAX_IMMUTABLE_SAMPLERS)
        diag_fail(diag, GCNC_ERROR_LIMIT, "the layout has over %d immutable samplers",
                  MAX_IMMUTABLE_SAMPLERS);
    return (size_t)samplers;
}

static int compare_bindings(const void *left, const void *right)
{
    const gcnc_layout_binding *a = left, *b = right;

    if (a->set != b->set)
        return a->set < b->set ? -1 : 1;
    return (a->binding > b->binding) - (a->binding < b->binding);
}

static void copy_bindings(struct layout *layout, const gcnc_layout *given)
{
    char *free_space = (char *)(layout->bindings + layout->binding_count);

    for (size_t i = 0; i < layout->binding_count; i++) {
        gcnc_layout_binding *binding = &layout->bindings[i];
        *binding = binding_at(given, i);
        if (binding->immutable_samplers) {
            size_t bytes = (size_t)binding->count * SAMPLER_BYTES;
            binding->immutable_samplers = memcpy(free_space, binding->immutable_samplers, bytes);
            free_space += bytes;
        }
    }
    qsort(layout->bindings, layout->binding_count, sizeof *layout->bindings, compare_bindings);
}

struct layout *layout_copy(struct diag *diag, const gcnc_allocator *allocator,
                           const gcnc_layout *given)
{
    gcnc_layout whole;

    if (given->struct_bytes < LEAST_LAYOUT_BYTES)
        REFUSE_ARGUMENT(diag, "the layout's struct_bytes is not set");
    copy_sized(&whole, sizeof whole, given, given->struct_bytes);
    size_t sampler_bytes = check_layout(diag, &whole) * SAMPLER_BYTES;
    struct layout *layout = allocator_take(
        allocator, sizeof *layout + whole.binding_count * sizeof *layout->bindings + sampler_bytes);
    if (!layout)
        diag_fail(diag, GCNC_ERROR_OUT_OF_MEMORY, "out of memory");
    *layout = (struct layout){whole.push_constant_bytes, whole.address_high, whole.flags,
                              (uint32_t)whole.binding_count};
    copy_bindings(layout, &whole);

    for (uint32_t i = 1; i < layout->binding_count; i++) {
        gcnc_layout_binding binding = layout->bindings[i];
        if (compare_bindings(&layout->bindings[i - 1], &binding) == 0) {
            layout_free(allocator, layout);
            REFUSE_ARGUMENT(diag, "binding %u of set %u is given twice", binding.binding,
                            binding.set);
        }
    }
    return layout;
}

void layout_free(const gcnc_allocator *allocator, struct layout *layout)
{
    if (layout)
        allocator_give_back(allocator, layout);
}

/* ---- Applying it to a shader ---- */

static bool can_serve(uint32_t given, uint32_t wanted)
{
    switch (given) {
    case GCNC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER: return wanted <= GCNC_DESCRIPTOR_SAMPLED_IMAGE;
    case GCNC_DESCRIPTOR_UNIFORM_BUFFER_DYNAMIC:
    case GCNC_DESCRIPTOR_INLINE_UNIFORM_BLOCK: return wanted == GCNC_DESCRIPTOR_UNIFORM_BUFFER;
    case GCNC_DESCRIPTOR_STORAGE_BUFFER_DYNAMIC: return wanted == GCNC_DESCRIPTOR_STORAGE_BUFFER;
    default: return wanted == given;
    }
}

static const gcnc_layout_binding *find_match(struct diag *diag, const struct layout *layout,
                                             const gcnc_binding *used)
{
    const gcnc_layout_binding key = {.set = used->set, .binding = used->binding};
    const gcnc_layout_binding *given =
        bsearch(&key, layout->bindings, layout->binding_count, sizeof key, compare_bindings);

    if (!given || !given->count)
        REFUSE_ARGUMENT(diag, "the layout lacks binding %u of set %u, which the shader uses as %s",
                        used->binding, used->set, descriptor_type_name(used->type));
    if (!can_serve(given->type, used->type))
        REFUSE_ARGUMENT(diag, "binding %u of set %u is %s in the layout, but %s in the shader",
                        used->binding, used->set, descriptor_type_name(given->type),
                        descriptor_type_name(used->type));

    bool is_block = given->type == GCNC_DESCRIPTOR_INLINE_UNIFORM_BLOCK;
    if (is_block && used->count != 1)
        REFUSE_ARGUMENT(
            diag, "binding %u of set %u is an inline uniform block, but an array in the shader",
            used->binding, used->set);
    if (used->count > given->count && !(given->flags & GCNC_BINDING_VARIABLE_COUNT))
        REFUSE_ARGUMENT(
            diag, "binding %u of set %u has a count of %u in the layout, but %u in the shader",
            used->binding, used->set, given->count, used->count);
    return given;
}

static void add_samplers(struct ir_module *module, uint32_t index, const gcnc_layout_binding *given)
{
    const uint32_t *words = given->immutable_samplers;
    bool all_equal =
        memcmp(words, words + SAMPLER_DWORDS, (size_t)(given->count - 1) * SAMPLER_BYTES) == 0;

    for (uint32_t i = 0; i < (all_equal ? 1 : given->count); i++, words += SAMPLER_DWORDS) {
        struct immutable_sampler sampler = {index, .element = all_equal ? EVERY_ELEMENT : i};
        memcpy(sampler.words, words, SAMPLER_BYTES);
        VEC_PUSH(module->arena, &module->info->samplers, sampler);
    }
}

/* Vulkan lets a block declare members past the layout's range, so only reads count. */
static void check_push_reads(const struct ir_module *module, uint32_t limit_bytes)
{
    VEC_EACH(const struct ir_function, function, &module->functions) {
        VEC_EACH(const struct ir_inst, load, &function->insts) {
            if (load->op != IR_LOAD || load->space != IR_SPACE_PUSH)
                continue;
            const struct ir_inst *offset = ir_at(function, load->arg[1]);
            uint32_t first = load->imm + (offset->op == IR_CONST ? offset->bits.low : 0);
            if ((uint64_t)first + ir_type_bytes(load->type) > limit_bytes)
                REFUSE_ARGUMENT(
                    module->diag,
                    "the shader reads push constants at offset %u, but the layout has %u bytes",
                    first, limit_bytes);
        }
    }
}

void layout_apply(const struct layout *layout, struct ir_module *module)
{
    struct shader_info *info = module->info;

    info->has_layout = true;
    info->address_high = layout->address_high;
    if (info->push_constant_bytes > layout->push_constant_bytes) {
        check_push_reads(module, layout->push_constant_bytes);
        info->push_constant_bytes = align_up(layout->push_constant_bytes, 4);
    }
    for (uint32_t i = 0; i < info->bindings.count; i++) {
        gcnc_binding *used = &info->bindings.items[i];
        if (used->flags & GCNC_BINDING_UNUSED)
            continue;
        const gcnc_layout_binding *given = find_match(module->diag, layout, used);
        *used = (gcnc_binding){given->set,
                               given->binding,
                               given->type,
                               given->count,
                               given->offset_bytes,
                               given->stride_bytes,
                               given->sampler_offset_bytes,
                               given->flags};
        if (given->immutable_samplers)
            add_samplers(module, i, given);
    }
}
