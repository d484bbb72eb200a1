/* stage_interface.c: where the scalars of inputs and outputs are, and the outputs themselves.
 *
 * An output is a private variable, whose value is handed on as the entry point ends.
 */
#include "frontend/maths.h"
#include "frontend/stage.h"

/* ---- Locations ---- */

struct walk {
    struct reader *r;
    struct io_scalar *next;
    uint32_t location, builtin_scalars;
};

static void add_vector(struct walk *w, const struct type *type, struct io_scalar scalar,
                       uint32_t component)
{
    struct reader *r = w->r;
    uint32_t dwords = type->scalar == IR_I64 ? 2 : 1, end = component + dwords * type->length;

    if (scalar.builtin == NO_BUILTIN) {
        CHECK(r, io_has(&scalar, DECOR_LOCATION), "an input or output has no Location");
        CHECK(r, type->component != TYPE_BOOL && type->scalar != IR_I8,
              "only numbers of 16 bits or more can have a Location");
        CHECK(r, component < IO_COMPONENTS && !(component % dwords) && (!component || end <= 4),
              "Component %u does not fit its type", component);
        CHECK_LIMIT(r, w->location <= IO_LOCATIONS - div_round_up(end, IO_COMPONENTS),
                    "an input or output is past the last Location, %d", IO_LOCATIONS - 1);
    }
    scalar.type = type;
    for (uint32_t i = 0; i < type->length; i++) {
        scalar.port = scalar.builtin == NO_BUILTIN
                          ? IO_COMPONENTS * w->location + component + dwords * i
                          : w->builtin_scalars++;
        *w->next++ = scalar;
    }
    w->location += div_round_up(end, IO_COMPONENTS);
}

/* Types nest only so deep. `scalar` has what the enclosing ones say. */
static void add_scalars(struct walk *w, const struct type *type, const struct decorations *own,
                        struct io_scalar scalar, uint32_t component)
{
    if (own) {
        scalar.decorated |= own->present;
        if (has_decoration(own, DECOR_LOCATION))
            w->location = own->value[DECOR_LOCATION];
        if (has_decoration(own, DECOR_COMPONENT))
            component = own->value[DECOR_COMPONENT];
        if (has_decoration(own, DECOR_BUILTIN)) {
            scalar.builtin = own->value[DECOR_BUILTIN];
            w->builtin_scalars = 0;
        }
    }
    if (type->component) {
        add_vector(w, type, scalar, component);
        return;
    }
    CHECK(w->r, is_composite(type), "an input or output holds something other than numbers");
    spend(w->r, type->length);
    bool is_variable = own == w->r->inst.result->decorations;
    for (uint32_t i = 0; i < type->length; i++) {
        bool is_member = type->kind == TYPE_STRUCT;
        scalar.member = is_variable && is_member ? i : scalar.member;
        add_scalars(w, part_type(type, i), is_member ? &type->members[i].decorations : NULL, scalar,
                    component);
    }
}

const struct io_scalar *spv_io_scalars(struct reader *r, const struct type *type)
{
    check_value_type(r, type);
    struct io_scalar *scalars = ARENA_NEW(r->arena, struct io_scalar, type->scalars);
    struct walk walk = {r, scalars, 0, 0};

    add_scalars(&walk, type, r->inst.result->decorations, (struct io_scalar){.builtin = NO_BUILTIN},
                0);
    return scalars;
}

/* ---- The start ---- */

static bool wants_each_sample(const struct io_scalar *scalar)
{
    return io_has(scalar, DECOR_SAMPLE) || scalar->builtin == SpvBuiltInSampleId ||
           scalar->builtin == SpvBuiltInSamplePosition;
}

static void note_sample_inputs(struct reader *r, uint32_t id)
{
    const struct pointer *input = spv_global_pointer(r, id);

    for (uint32_t i = 0; i < input->whole->scalars; i++)
        if (wants_each_sample(&input->inputs[i]))
            r->module->info->graphics.traits |= GRAPHICS_PER_SAMPLE;
}

/* The interface follows the name, whose last word is the first to end in a zero. */
static uint32_t first_interface_operand(struct reader *r)
{
    uint32_t index = 2;

    while (literal(r, index++) >> 24)
        continue;
    return index;
}

static void take_state(struct reader *r, const struct graphics_state *state)
{
    struct shader_info *info = r->module->info;
    struct graphics_info *g = &info->graphics;
    bool has_targets = state->flags & GCNC_GRAPHICS_TARGETS;

    g->state = state->flags;
    if (info->stage == STAGE_VERTEX) {
        g->state |= r->input->is_linked ? GCNC_GRAPHICS_PRIMITIVE_ID : 0; /* link may drop it */
        for (uint32_t i = 0; i < state->attribute_count; i++)
            VEC_PUSH(r->module->arena, &info->attributes, state->attributes[i]);
        /* Two shaders must then agree to the bit, whatever else they do with the same values. */
        r->always_exact |= r->has_invariant_outputs;
        return;
    }
    g->samples = state->samples;
    g->traits |= state->flags & GCNC_GRAPHICS_SAMPLE_SHADING ? GRAPHICS_PER_SAMPLE : 0;
    g->colour_formats = has_targets ? state->colour_formats : EXPORT_32_ABGR * 0x11111111U;
    r->colour_components = has_targets ? state->colour_components : UINT32_MAX;
}

void spv_begin_stage(struct reader *r)
{
    bool is_fragment = r->module->info->stage == STAGE_FRAGMENT;

    take_state(r, r->input->graphics ? r->input->graphics : &(struct graphics_state){0});
    spv_survey(r);
    seek(r, r->entry_point_word);
    for (uint32_t i = first_interface_operand(r); i < r->inst.count; i++) {
        uint32_t id = literal(r, i);
        struct definition *variable = definition_of(r, id);
        CHECK(r, variable->opcode == SpvOpVariable && variable->word < r->first_function_word,
              "%%%u is not a global variable", id);
        uint32_t storage = spv_declared_type(r, id)->storage;
        if (variable->uses & USE_LISTED)
            continue;
        variable->uses |= USE_LISTED;
        if (storage == SpvStorageClassOutput && spv_initializer(r, variable))
            variable->uses |= USE_ANY | USE_WRITTEN;
        if (storage == SpvStorageClassOutput && (variable->uses & USE_WRITTEN))
            VEC_PUSH(r->arena, &r->outputs, id);
        if (storage == SpvStorageClassInput && is_fragment && (variable->uses & USE_ANY))
            note_sample_inputs(r, id);
    }
    if (is_fragment)
        spv_begin_discards(r);
}

/* ---- The end ---- */

struct outputs {
    struct reader *r;
    bool has_builtin_block;
    ir_ref ports[IO_PORTS];
};

/* A quick look at the two places where an instruction's first operand may be, if it uses it. */
static bool mentions(const struct reader *r, uint32_t word, uint32_t id)
{
    uint32_t first = word + 1, end = word_after(r, word);

    return (first < end && r->words[first] == id) ||
           (first + TYPED_RESULT < end && r->words[first + TYPED_RESULT] == id);
}

/* A block of built-ins declares those that the shader never mentions too. Returns a bit for each
 * member that some instruction may write. */
static uint64_t written_members(struct reader *r, uint32_t id)
{
    const struct definition *variable = definition_of(r, id);
    uint64_t members =
        spv_initializer(r, variable) || (variable->uses & USE_PASSED) ? UINT64_MAX : 0;

    for (uint32_t word = r->first_function_word; word < VEC_LAST(&r->functions).end_word;
         word = word_after(r, word)) {
        if (!mentions(r, word, id))
            continue;
        seek(r, word);
        if (r->inst.row->role < ROLE_BODY || !r->inst.count || literal(r, 0) != id ||
            r->inst.opcode == SpvOpLoad)
            continue;
        bool indexes = r->inst.count > 1 && (r->inst.opcode == SpvOpAccessChain ||
                                             r->inst.opcode == SpvOpInBoundsAccessChain);
        members |= indexes ? UINT64_C(1) << spv_constant_operand(r, 1) % 64 : UINT64_MAX;
    }
    return members;
}

static void put(struct outputs *o, uint32_t vector, uint32_t component, ir_ref value)
{
    o->ports[IO_COMPONENTS * vector + component] = value;
}

static void put_distance(struct outputs *o, const struct io_scalar *scalar, ir_ref value)
{
    struct graphics_info *g = &o->r->module->info->graphics;
    bool clips = scalar->builtin == SpvBuiltInClipDistance;
    uint32_t *count = clips ? &g->clip_distances : &g->cull_distances;

    *count = max_u32(*count, scalar->port + 1);
    CHECK_LIMIT(o->r, g->clip_distances + g->cull_distances <= MAX_DISTANCES,
                "there are over %d clip and cull distances", MAX_DISTANCES);
    put(o, clips ? IO_CLIP_DISTANCES : IO_CULL_DISTANCES, scalar->port, value);
}

static const struct builtin_output {
    uint16_t builtin;
    uint8_t stage, vector, component, length;
} builtin_outputs[] = {
    {SpvBuiltInPosition, STAGE_VERTEX, IO_POSITION, 0, 4},
    {SpvBuiltInPointSize, STAGE_VERTEX, IO_POINT_LAYER_VIEWPORT, 0, 1},
    {SpvBuiltInLayer, STAGE_VERTEX, IO_POINT_LAYER_VIEWPORT, 1, 1},
    {SpvBuiltInViewportIndex, STAGE_VERTEX, IO_POINT_LAYER_VIEWPORT, 2, 1},
    {SpvBuiltInFragDepth, STAGE_FRAGMENT, IO_DEPTH_STENCIL_MASK, 0, 1},
    {SpvBuiltInFragStencilRefEXT, STAGE_FRAGMENT, IO_DEPTH_STENCIL_MASK, 1, 1},
    {SpvBuiltInSampleMask, STAGE_FRAGMENT, IO_DEPTH_STENCIL_MASK, 2, 1},
};

static void put_builtin(struct outputs *o, const struct io_scalar *scalar, ir_ref value)
{
    enum shader_stage stage = o->r->module->info->stage;
    uint32_t builtin = scalar->builtin;

    CHECK(o->r, scalar->type->scalar == IR_I32, "built-in %u must have 32 bits", builtin);
    if (stage == STAGE_VERTEX &&
        (builtin == SpvBuiltInClipDistance || builtin == SpvBuiltInCullDistance)) {
        put_distance(o, scalar, value);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(builtin_outputs); i++) {
        const struct builtin_output *row = &builtin_outputs[i];
        if (row->builtin != builtin || row->stage != stage)
            continue;
        /* A sample mask may have more words than there are samples for. */
        if (scalar->port < row->length)
            put(o, row->vector, row->component + scalar->port, value);
        return;
    }
    UNSUPPORTED(o->r, "unsupported built-in %u as an output", builtin);
}

/* The target that a colour goes to, or GCNC_MAX_COLOUR_TARGETS for none. */
static uint32_t colour_target(struct reader *r, const struct io_scalar *scalar)
{
    const struct decorations *decorations = r->inst.result->decorations;
    uint32_t state = r->module->info->graphics.state, location = scalar->port / IO_COMPONENTS;
    bool is_second = has_decoration(decorations, DECOR_INDEX) && decorations->value[DECOR_INDEX];

    CHECK_LIMIT(r, location < GCNC_MAX_COLOUR_TARGETS, "a colour is past the last Location, %d",
                GCNC_MAX_COLOUR_TARGETS - 1);
    CHECK(r, scalar->type->scalar != IR_I64, "a colour cannot have 64 bits");
    if (state & GCNC_GRAPHICS_DUAL_SOURCE)
        return location ? GCNC_MAX_COLOUR_TARGETS : is_second;
    return is_second ? GCNC_MAX_COLOUR_TARGETS : location;
}

static void put_scalar(struct outputs *o, const struct io_scalar *scalar, ir_ref value)
{
    struct reader *r = o->r;
    const struct type *type = scalar->type;
    uint32_t port = scalar->port;

    if (scalar->builtin != NO_BUILTIN) {
        put_builtin(o, scalar, value);
        return;
    }
    if (r->module->info->stage == STAGE_FRAGMENT) {
        port = IO_COMPONENTS * colour_target(r, scalar) + port % IO_COMPONENTS;
        if (!((uint64_t)r->colour_components >> port & 1))
            return;
    }
    if (type->scalar == IR_I64) {
        o->ports[port] = ir_extract(r->b, IR_I32, value, 0);
        o->ports[port + 1] = ir_extract(r->b, IR_I32, value, 1);
    } else {
        o->ports[port] = type->component == TYPE_FLOAT
                             ? resize_float(r->b, IR_I32, value)
                             : ir_resize(r->b, IR_I32, value, type->is_signed);
    }
}

static void put_variable(struct outputs *o, uint32_t id)
{
    struct reader *r = o->r;
    const struct type *type = spv_open_variable(r, definition_of(r, id));
    const struct io_scalar *scalars = spv_io_scalars(r, type);
    const ir_ref *values = spv_load_value(r, spv_global_pointer(r, id)).refs;
    bool has_builtins =
        type->kind == TYPE_STRUCT && type->scalars && scalars->builtin != NO_BUILTIN;
    CHECK(r, !has_builtins || !o->has_builtin_block, "a second block of built-in outputs");
    o->has_builtin_block |= has_builtins;

    uint64_t members = has_builtins ? written_members(r, id) : UINT64_MAX;

    spv_open_variable(r, definition_of(r, id));
    for (uint32_t i = 0; i < type->scalars; i++)
        if (members >> scalars[i].member % 64 & 1)
            put_scalar(o, &scalars[i], values[i]);
}

/* What goes to the clipper or to a fragment shader besides what the source wrote. */
static void complete_vertex(struct outputs *o)
{
    const struct graphics_info *g = &o->r->module->info->graphics;
    const ir_ref *clip = &o->ports[IO_COMPONENTS * IO_CLIP_DISTANCES];
    const ir_ref *cull = &o->ports[IO_COMPONENTS * IO_CULL_DISTANCES];

    for (uint32_t i = 0; i < g->clip_distances + g->cull_distances; i++)
        put(o, IO_DISTANCES, i, i < g->clip_distances ? clip[i] : cull[i - g->clip_distances]);
    put(o, IO_VIEWPORT, 0, o->ports[IO_COMPONENTS * IO_POINT_LAYER_VIEWPORT + 2]);
    if (g->state & GCNC_GRAPHICS_MULTIVIEW)
        put(o, IO_POINT_LAYER_VIEWPORT, 1, ir_stage_value(o->r->b, IR_VIEW_INDEX));
    if (g->state & GCNC_GRAPHICS_PRIMITIVE_ID)
        put(o, IO_PRIMITIVE_ID, 0, ir_stage_value(o->r->b, IR_PRIMITIVE_ID));
}

void spv_end_stage(struct reader *r)
{
    const struct shader_info *info = r->module->info;
    struct outputs o = {.r = r};

    VEC_EACH(const uint32_t, id, &r->outputs)
        put_variable(&o, *id);
    if (info->stage == STAGE_VERTEX)
        complete_vertex(&o);
    /* Tests that come first cannot see the depth and the stencil reference. */
    for (uint32_t i = 0; i < 2 && (info->graphics.traits & GRAPHICS_EARLY_TESTS); i++)
        put(&o, IO_DEPTH_STENCIL_MASK, i, 0);
    put(&o, IO_END, 0, r->zero);
    for (uint32_t port = 0; port < IO_PORTS; port++)
        if (o.ports[port])
            ir_emit(r->b, &(struct ir_inst){.op = IR_OUTPUT, .arg = {o.ports[port]}, .imm = port});
}
