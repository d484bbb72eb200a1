/* device_ir.c: gcnc's IR on the interpreter. It is read from a dump, which tests the text form too.
 */
#include "target/target.h"
#include "tools/run/kernel_ir.h"
#include "tools/run/launch.h"

struct ir_state {
    struct target target;
    struct arena scratch;
};

static void ir_open(struct session *session)
{
    const struct compile_flags *flags = &session->settings->flags;
    struct target target =
        target_lookup(session->diag, flags->arch, flags->triple, flags->processor, flags->features);
    struct ir_state state = {target, {.diag = session->diag}};

    session->device_state = arena_copy(session->arena, &state, sizeof state);
    if (!compile_flags_have_switch(flags, "stop-after"))
        session->settings =
            settings_with(session->arena, session->settings, "stop-after", LAST_IR_PASS);
}

static void ir_close(struct session *session)
{
    struct ir_state *state = session->device_state;
    arena_free(&state->scratch);
}

static bool ir_meets(struct session *session, const struct amber_requirement *requirement)
{
    const struct ir_state *state = session->device_state;
    return hardware_meets(requirement, state->target.wave_size);
}

/* ---- What the shader can reach ---- */

static struct interp_region region_of(struct mapping mapping)
{
    return (struct interp_region){mapping.address, mapping.memory.bytes, mapping.memory.size_bytes,
                                  mapping.read_only};
}

static interp_descriptor_vec bound_descriptors(const struct launch *launch,
                                               const gcnc_binding *binding)
{
    interp_descriptor_vec descriptors = {0};
    uint32_t count;
    const struct amber_descriptor *bound =
        session_bound(launch->session, launch->pipeline, binding, &count);

    for (uint32_t i = 0; i < count; i++) {
        struct launch_descriptor described = launch_describe(launch, binding, &bound[i]);
        memcpy(VEC_ADD(launch->session->arena, &descriptors)->words, described.words,
               sizeof described.words);
    }
    return descriptors;
}

/* Before lower-abi there are no user SGPRs to find these through. */
static void bind_directly(struct launch *launch, const struct shader_info *info,
                          struct interp_dispatch *dispatch)
{
    interp_descriptor_vec *descriptors =
        ARENA_NEW(launch->session->arena, interp_descriptor_vec, info->bindings.count);

    for (uint32_t i = 0; i < info->bindings.count; i++)
        descriptors[i] = bound_descriptors(launch, &info->bindings.items[i]);
    dispatch->descriptors = descriptors;
    if (launch->pipeline->push_constants != AMBER_NONE)
        dispatch->push_constants = region_of(launch_map_push_constants(launch));
}

/* ---- Dispatching ---- */

static void ir_dispatch(struct session *session, uint32_t pipeline, const uint32_t workgroups[3])
{
    struct ir_state *state = session->device_state;
    const gcnc_shader *shader = session_compile(session, pipeline);
    struct arena_mark mark = arena_mark(session->arena);
    struct shader_info info;
    struct ir_module module = {.arena = session->arena,
                               .scratch = &state->scratch,
                               .diag = session->diag,
                               .info = &info,
                               .wave_size = state->target.wave_size};

    read_ir_dump(&module, shader);

    struct launch launch = launch_prepare(session, pipeline, workgroups);
    struct interp_dispatch dispatch = {
        .processor = state->target.processor,
        .workgroup_count = {workgroups[0], workgroups[1], workgroups[2]},
        .step_limit = session->settings->step_limit,
        .user_sgprs = launch.user_sgprs,
    };
    VEC_EACH(const struct mapping, mapping, &launch.mappings)
        VEC_PUSH(session->arena, &dispatch.regions, region_of(*mapping));
    if (!(module.form & IR_FORM_ABI))
        bind_directly(&launch, &info, &dispatch);
    if (launch.call.kernel)
        prepare_kernel_dispatch(&module, &launch.call, &dispatch);
    interp_run(&module, &dispatch);
    launch_print(&launch);
    launch_finish(&launch);
    arena_reset(&state->scratch);
    arena_release(session->arena, mark);
}

const struct device ir_device = {"ir", ir_open, ir_meets, ir_dispatch, .close = ir_close};
