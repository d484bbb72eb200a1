/* launch_draw.c: a driver's work for a draw on the simulator. */
#include "tools/run/launch.h"

static const gcnc_sim_stage *describe_stage(struct launch *launch, const gcnc_shader *shader)
{
    struct arena *arena = launch->session->arena;

    launch_set_shader(launch, shader);
    gcnc_sim_stage stage = {sizeof stage, launch_map_code(launch),
                            arena_copy(arena, launch->user_sgprs, sizeof launch->user_sgprs),
                            launch_property(launch, GCNC_PROPERTY_SCRATCH_BYTES)};
    return arena_copy(arena, &stage, sizeof stage);
}

static void list_registers(struct arena *arena, gcnc_shader *const *shaders,
                           gcnc_sim_draw_call *call)
{
    VEC(gcnc_sim_register) registers = {0};
    const gcnc_register *own;
    gcnc_register shared;

    for (unsigned stage = 0; stage < AMBER_STAGES; stage++)
        for (size_t i = 0; (own = gcnc_shader_register_at(shaders[stage], i)); i++)
            VEC_PUSH(arena, &registers, (gcnc_sim_register){own->offset_bytes, own->value});
    for (size_t i = 0; gcnc_pair_register(shaders[0], shaders[1], i, &shared); i++)
        VEC_PUSH(arena, &registers, (gcnc_sim_register){shared.offset_bytes, shared.value});
    call->registers = registers.items;
    call->register_count = registers.count;
}

/* NULL if there is no such attachment. */
static const uint32_t *describe_attachment(const struct launch *launch,
                                           const struct amber_attachment *attachment)
{
    if (attachment->buffer == AMBER_NONE)
        return NULL;
    const struct amber_buffer *buffer = &launch->session->script->buffers.items[attachment->buffer];
    uint32_t *words = ARENA_NEW(launch->session->arena, uint32_t, IMAGE_DWORDS);
    gcnc_image_view view = {sizeof view, launch_buffer_address(attachment->buffer),
                            GCNC_IMAGE_2D_ARRAY, .first_level = attachment->level};

    DIAG_ASSERT(launch->session->diag,
                gcnc_describe_image(gcnc_shader_processor(launch->shader), &buffer->image, &view,
                                    words) == GCNC_OK);
    return words;
}

static void describe_targets(const struct launch *launch, gcnc_sim_draw_call *call)
{
    const struct amber_graphics *graphics = launch->pipeline->graphics;
    const uint32_t *depth = describe_attachment(launch, &graphics->attachments[AMBER_DEPTH]);

    for (unsigned i = 0; i < GCNC_MAX_COLOUR_TARGETS; i++) {
        call->colour_targets[i] = describe_attachment(launch, &graphics->attachments[i]);
        call->write_masks |= graphics->attachments[i].write_mask << 4 * i;
    }
    if (amber_has_stencil(launch->session->script, graphics))
        call->stencil_target = depth;
    else if (graphics->tests_depth)
        call->depth_target = depth;
}

gcnc_sim_draw_call launch_describe_draw(struct launch *launch)
{
    const struct amber_draw *draw = launch->draw;
    const struct amber_graphics *graphics = launch->pipeline->graphics;
    gcnc_shader *const *shaders = launch->session->compiled[draw->pipeline];
    gcnc_sim_viewport *viewports =
        ARENA_NEW(launch->session->arena, gcnc_sim_viewport, GCNC_SIM_VIEWPORTS);
    gcnc_sim_draw_call call = {
        .struct_bytes = sizeof call,
        .topology = draw->topology,
        .vertex_count = draw->count,
        .instance_count = draw->instance_count,
        .viewports = viewports,
        .viewport_count = amber_viewports(graphics, viewports),
        .width = graphics->size[0],
        .height = graphics->size[1],
        .flags = (graphics->writes_depth ? GCNC_SIM_DEPTH_WRITE : 0) |
                 (graphics->clamps_depth ? GCNC_SIM_DEPTH_CLAMP : 0),
        .depth_compare_op = graphics->depth_compare_op,
    };

    call.vertex = describe_stage(launch, shaders[0]);
    call.pixel = describe_stage(launch, shaders[1]);
    list_registers(launch->session->arena, shaders, &call);
    describe_targets(launch, &call);
    if (draw->is_indexed) {
        call.index_bytes =
            launch->session->script->buffers.items[graphics->indices].type.component_bytes;
        call.index_address =
            launch_buffer_address(graphics->indices) + (uint64_t)draw->first * call.index_bytes;
    }
    return call;
}
