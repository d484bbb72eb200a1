/* launch_kernel.c: a script's dispatch under the amdhsa ABI, where all that is bound is arguments.
 */
#include "tools/run/launch.h"
#include "tools/run/printf_buffer.h"

#define DESCRIPTORS_ADDRESS UINT64_C(0x500000000000)

enum { DESCRIPTOR_SPACING_BYTES = 4096 };

static uint64_t map_descriptor(struct launch *launch, struct launch_descriptor descriptor)
{
    struct mapping mapping = {DESCRIPTORS_ADDRESS +
                                  (uint64_t)launch->table_count++ * DESCRIPTOR_SPACING_BYTES,
                              launch_poisoned_memory(launch, descriptor.size_bytes), true};

    memcpy(mapping.memory.bytes, descriptor.words, descriptor.size_bytes);
    memset(mapping.memory.poison, 0, descriptor.size_bytes);
    VEC_PUSH(launch->session->arena, &launch->mappings, mapping);
    return mapping.address;
}

static void pass_binding(struct launch *launch, const gcnc_binding *binding, uint8_t *segment)
{
    uint32_t count;
    const struct amber_descriptor *bound =
        session_bound(launch->session, launch->pipeline, binding, &count);

    for (uint32_t i = 0; i < binding->count; i++) {
        struct launch_descriptor descriptor = launch_describe(launch, binding, &bound[i]);
        uint8_t *element = segment + binding->offset_bytes + (size_t)i * binding->stride_bytes;
        if (is_plain_buffer(binding->type)) {
            memcpy(element, descriptor.words, 3 * sizeof(uint32_t)); /* its address and its size */
            continue;
        }
        uint64_t image = map_descriptor(launch, descriptor);
        uint64_t sampler = image + IMAGE_DWORDS * sizeof(uint32_t);
        memcpy(element, &image, sizeof image);
        if (binding->sampler_offset_bytes)
            memcpy(element + binding->sampler_offset_bytes, &sampler, sizeof sampler);
    }
}

static void pass_arguments(struct launch *launch)
{
    struct session *session = launch->session;
    uint8_t *segment = arena_alloc_zeroed(session->arena, MAX_ARGUMENT_BYTES);
    VEC(gcnc_sim_argument) arguments = {0};
    const gcnc_argument *argument;
    const gcnc_binding *binding;

    for (size_t i = 0; (argument = gcnc_shader_argument_at(launch->shader, i)); i++)
        if (!(argument->flags & GCNC_ARGUMENT_HIDDEN))
            VEC_PUSH(session->arena, &arguments,
                     (gcnc_sim_argument){segment + argument->offset_bytes, argument->size_bytes});
    if (!arguments.count)
        return; /* there are none until lower-abi has run */
    if (launch->pipeline->push_constants != AMBER_NONE) {
        const struct memory *given = &session->memory[launch->pipeline->push_constants];
        memcpy(
            segment, given->bytes,
            min_u32(given->size_bytes, launch_property(launch, GCNC_PROPERTY_PUSH_CONSTANT_BYTES)));
    }
    for (size_t i = 0; (binding = gcnc_shader_binding_at(launch->shader, i)); i++)
        if (!(binding->flags & GCNC_BINDING_UNUSED))
            pass_binding(launch, binding, segment);
    launch->call.arguments = arguments.items;
    launch->call.argument_count = arguments.count;
}

static void map_printf_buffer(struct launch *launch)
{
    struct arena *arena = launch->session->arena;
    struct memory memory = {launch->printf_buffer = printf_buffer_new(arena),
                            ARENA_ZEROED(arena, uint8_t, PRINTF_BUFFER_BYTES), PRINTF_BUFFER_BYTES};

    VEC_PUSH(arena, &launch->mappings, (struct mapping){PRINTF_BUFFER_ADDRESS, memory, false});
    launch->call.printf_buffer = PRINTF_BUFFER_ADDRESS;
}

void launch_prepare_kernel(struct launch *launch)
{
    gcnc_sim_kernel_call *call = &launch->call;

    *call = (gcnc_sim_kernel_call){sizeof *call, .kernel = gcnc_shader_entry_point(launch->shader),
                                   .dimensions = 3};
    for (unsigned axis = 0; axis < 3; axis++) {
        uint64_t size = launch_property(launch, GCNC_PROPERTY_WORKGROUP_SIZE_X + axis);
        if (size * launch->workgroups[axis] > UINT32_MAX)
            diag_fail(launch->session->diag, GCNC_ERROR_LIMIT,
                      "the grid has over 2^32 lanes along an axis");
        call->workgroup_size[axis] = (uint32_t)size;
        call->global_size[axis] = (uint32_t)size * launch->workgroups[axis];
    }
    pass_arguments(launch);
    if (gcnc_shader_printf_format_at(launch->shader, 0))
        map_printf_buffer(launch);
}

void launch_print(const struct launch *launch)
{
    const struct session *session = launch->session;
    string_vec formats = {0};
    const char *format;

    while ((format = gcnc_shader_printf_format_at(launch->shader, formats.count)))
        VEC_PUSH(session->arena, &formats, format);
    if (launch->printf_buffer)
        printf_buffer_print(session->arena, launch->printf_buffer, &formats,
                            session->settings->is_quiet ? NULL : session->job->out);
}
