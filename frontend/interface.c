/* interface.c: what the global variables together ask of a driver and of shared memory. */
#include "frontend/pointers.h"

#include <stdlib.h>

struct resource {
    gcnc_binding binding;
    struct definition *variable;
    bool read_only;
};

typedef VEC(struct resource) resource_vec;

static bool is_read_only(struct reader *r, const struct definition *variable,
                         const struct type *block)
{
    if (has_decoration(variable->decorations, DECOR_NON_WRITABLE))
        return true;
    if (block->kind != TYPE_STRUCT)
        return !is_storage_handle(block);
    spend(r, block->length);
    for (uint32_t i = 0; i < block->length; i++)
        if (!has_decoration(&block->members[i].decorations, DECOR_NON_WRITABLE))
            return false;
    return true;
}

static void add_resource(struct reader *r, resource_vec *resources, struct definition *variable,
                         const struct type *type)
{
    const struct decorations *decorations = variable->decorations;
    if (!has_decoration(decorations, DECOR_SET) || !has_decoration(decorations, DECOR_BINDING))
        return;

    gcnc_binding binding = {.set = decorations->value[DECOR_SET],
                            .binding = decorations->value[DECOR_BINDING],
                            .count = is_array(type) ? type->length : 1,
                            .flags = GCNC_BINDING_UNUSED};
    CHECK_LIMIT(r, binding.set < MAX_DESCRIPTOR_SETS, "descriptor set %u is past the last, %d",
                binding.set, MAX_DESCRIPTOR_SETS - 1);
    CHECK_LIMIT(r, binding.count <= MAX_DESCRIPTORS, "a binding has over %d descriptors",
                MAX_DESCRIPTORS);

    const struct type *element = is_array(type) ? type->element : type;
    if (element->kind == TYPE_HANDLE)
        binding.type = element->descriptor;
    else if (r->inst.type->storage == SpvStorageClassStorageBuffer ||
             has_decoration(element->decorations, DECOR_BUFFER_BLOCK))
        binding.type = GCNC_DESCRIPTOR_STORAGE_BUFFER;
    else
        binding.type = GCNC_DESCRIPTOR_UNIFORM_BUFFER;

    bool read_only =
        binding.type == GCNC_DESCRIPTOR_UNIFORM_BUFFER || is_read_only(r, variable, element);
    VEC_PUSH(r->arena, resources, (struct resource){binding, variable, read_only});
}

static uint64_t binding_key(const struct resource *resource)
{
    return (uint64_t)resource->binding.set << 32 | resource->binding.binding;
}

static int compare_resources(const void *left, const void *right)
{
    const struct resource *a = left, *b = right;
    if (binding_key(a) != binding_key(b))
        return binding_key(a) < binding_key(b) ? -1 : 1;
    return (a->variable->word > b->variable->word) - (a->variable->word < b->variable->word);
}

/* Makes one binding of the variables that share a set and a number. */
static void merge_aliases(struct reader *r, const struct resource *aliases, uint32_t count)
{
    struct shader_info *info = r->module->info;
    gcnc_binding binding = aliases->binding;
    uint32_t writers = 0;

    for (uint32_t i = 0; i < count; i++) {
        uint32_t length = aliases[i].binding.count;
        binding.count = length && binding.count ? max_u32(binding.count, length) : 0;
        writers += !aliases[i].read_only;
    }
    for (uint32_t i = 0; i < count; i++) {
        aliases[i].variable->binding = info->bindings.count;
        if (writers > !aliases[i].read_only)
            aliases[i].variable->uses |= USE_ALIASED;
    }
    VEC_PUSH(r->module->arena, &info->bindings, binding);
}

static void list_bindings(struct reader *r, const resource_vec *resources)
{
    if (resources->count > 1)
        qsort(resources->items, resources->count, sizeof *resources->items, compare_resources);
    for (uint32_t first = 0, end = 0; first < resources->count; first = end) {
        const struct resource *aliases = &resources->items[first];
        while (end < resources->count &&
               binding_key(&resources->items[end]) == binding_key(aliases))
            end++;
        merge_aliases(r, aliases, end - first);
    }
}

static void add_push_constants(struct reader *r, const struct type *type)
{
    struct shader_info *info = r->module->info;
    uint32_t bytes = spv_extent(r, (struct shape){.type = type, .layout = LAYOUT_EXPLICIT});
    CHECK_LIMIT(r, bytes <= MAX_PUSH_CONSTANT_BYTES, "the push constants take over %d bytes",
                MAX_PUSH_CONSTANT_BYTES);
    info->push_constant_bytes = max_u32(info->push_constant_bytes, align_up(bytes, DWORD_BYTES));
}

void spv_read_interface(struct reader *r)
{
    resource_vec resources = {0};
    uint64_t padded_shared_bytes = 0;

    VEC_EACH(const uint32_t, id, &r->globals) {
        struct definition *variable = definition_of(r, *id);
        const struct type *type = spv_open_variable(r, variable);
        switch (r->inst.type->storage) {
        case SpvStorageClassUniformConstant:
        case SpvStorageClassUniform:
        case SpvStorageClassStorageBuffer: add_resource(r, &resources, variable, type); break;
        case SpvStorageClassPushConstant: add_push_constants(r, type); break;
        case SpvStorageClassWorkgroup:
            padded_shared_bytes +=
                (uint64_t)div_round_up(type->bytes, WIDEST_ACCESS_BYTES) * WIDEST_ACCESS_BYTES;
            r->shared_is_explicit |= has_decoration(type->decorations, DECOR_BLOCK);
            break;
        default: break;
        }
    }
    r->shared_is_padded = padded_shared_bytes <= MAX_SHARED_BYTES;
    list_bindings(r, &resources);
}

static bool can_combine(gcnc_descriptor_type type)
{
    return type == GCNC_DESCRIPTOR_SAMPLER || type == GCNC_DESCRIPTOR_SAMPLED_IMAGE ||
           type == GCNC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
}

/* Use decides the type, since another entry point may have the binding for something else. HLSL
 * reaches a combined descriptor through an image and a sampler of one binding. */
uint32_t spv_use_binding(struct reader *r, gcnc_descriptor_type type)
{
    const struct definition *variable = r->inst.result;
    CHECK(r,
          has_decoration(variable->decorations, DECOR_SET) &&
              has_decoration(variable->decorations, DECOR_BINDING),
          "%s lacks its DescriptorSet or its Binding",
          is_plain_buffer(type) ? "a buffer" : "an image or a sampler");

    gcnc_binding *binding = &r->module->info->bindings.items[variable->binding];
    if (!(binding->flags & GCNC_BINDING_UNUSED) && binding->type != type) {
        if (can_combine(binding->type) && can_combine(type))
            type = GCNC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
        else if (!is_plain_buffer(binding->type) || !is_plain_buffer(type))
            UNSUPPORTED(r, "binding %u of set %u is used as two types of descriptor",
                        binding->binding, binding->set);
    }
    binding->type = type;
    binding->flags &= ~(uint32_t)GCNC_BINDING_UNUSED;
    return variable->binding;
}
