/* lower_exports.c: turns the outputs of a stage into exports. Part of lower-abi. */
#include "passes/lower_stage.h"
#include "target/shader_info.h"

enum { VIEWPORT_SHIFT = 16 };

struct export_ {
    uint32_t target;
    enum export_format format;
    const ir_ref *values; /* 0 for one that is left out */
};

struct exports {
    struct export_ items[GCNC_MAX_COLOUR_TARGETS + 1];
    uint32_t count;
};

static ir_ref *vector_at(struct stage_abi *abi, uint32_t vector)
{
    return &abi->outputs[(size_t)IO_COMPONENTS * vector];
}

/* A bit for each component that has a value. */
static uint32_t written(const ir_ref *values)
{
    uint32_t mask = 0;

    for (uint32_t i = 0; i < IO_COMPONENTS; i++)
        mask |= (uint32_t)(values[i] != 0) << i;
    return mask;
}

static void emit_export(struct ir_builder *b, struct export_ what, bool is_last)
{
    ir_ref args[IO_COMPONENTS];
    struct ir_inst inst = {.op = IR_EXPORT,
                           .imm = what.target | (is_last ? IR_EXPORT_DONE : 0) |
                                  (uint32_t)what.format << IR_EXPORT_FORMAT_SHIFT};

    for (uint32_t i = 0; i < IO_COMPONENTS; i++)
        args[i] = what.values[i] ? what.values[i] : ir_undef(b, IR_I32);
    ir_emit_list(b, &inst, args, IO_COMPONENTS);
}

static void emit_exports(struct ir_builder *b, const struct exports *exports)
{
    for (uint32_t i = 0; i < exports->count; i++)
        emit_export(b, exports->items[i], i + 1 == exports->count);
}

/* ---- Vertex shaders ---- */

static void add_position(struct exports *exports, const ir_ref *values)
{
    exports->items[exports->count] =
        (struct export_){EXPORT_TO_POSITION + exports->count, EXPORT_32_ABGR, values};
    exports->count++;
}

/* The clipper reads these whether or not the shader wrote them. */
static void fill_with_zeros(struct ir_builder *b, ir_ref *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        values[i] = values[i] ? values[i] : ir_i32(b, 0);
}

/* The layer and the viewport share the third component, unless the viewport has the fourth. */
static void pack_layer_and_viewport(const struct target *target, struct ir_builder *b,
                                    ir_ref *values)
{
    ir_ref layer = values[1], viewport = values[2];

    if (target_has_quirk(target, QUIRK_VIEWPORT_IN_W)) {
        values[3] = viewport;
        viewport = 0;
    }
    viewport = viewport ? ir_op_imm(b, IR_SHL, viewport, VIEWPORT_SHIFT) : 0;
    values[1] = 0;
    values[2] = layer && viewport ? ir_op2(b, IR_OR, layer, viewport) : layer | viewport;
}

/* They go first, since the rest of the pipeline waits for them. */
static void export_positions(struct stage_abi *abi, struct ir_builder *b)
{
    struct graphics_info *g = &abi->module->info->graphics;
    ir_ref *misc = vector_at(abi, IO_POINT_LAYER_VIEWPORT);
    uint32_t distances = g->clip_distances + g->cull_distances;
    struct exports exports = {.count = 0};

    fill_with_zeros(b, vector_at(abi, IO_POSITION), IO_COMPONENTS);
    add_position(&exports, vector_at(abi, IO_POSITION));
    g->traits |= written(misc) % 8 * GRAPHICS_WRITES_POINT_SIZE;
    pack_layer_and_viewport(abi->target, b, misc);
    if (misc[0] || misc[2] || misc[3])
        add_position(&exports, misc);
    fill_with_zeros(b, vector_at(abi, IO_DISTANCES), distances);
    for (uint32_t i = 0; i < div_round_up(distances, IO_COMPONENTS); i++)
        add_position(&exports, vector_at(abi, IO_DISTANCES + i));
    emit_exports(b, &exports);
}

static void export_parameters(struct stage_abi *abi, struct ir_builder *b)
{
    struct graphics_info *g = &abi->module->info->graphics;
    uint32_t target = EXPORT_TO_PARAMETER;
    uint64_t varyings = 0;

    for (uint32_t vector = 0; vector < IO_VARYINGS; vector++) {
        if (!written(vector_at(abi, vector)))
            continue;
        if (target == EXPORT_TARGET_COUNT)
            diag_fail(abi->module->diag, GCNC_ERROR_LIMIT, "the shader writes over %d varyings",
                      MAX_PARAMETERS);
        varyings |= UINT64_C(1) << vector;
        emit_export(b, (struct export_){target++, EXPORT_32_ABGR, vector_at(abi, vector)}, false);
    }
    g->varyings = (uint32_t)varyings;
    g->builtin_varyings = (uint32_t)(varyings >> IO_LOCATIONS);
}

/* ---- Fragment shaders ---- */

/* The blender takes its two sources in step, so it must get both or neither. */
static void complete_dual_source(struct stage_abi *abi, struct ir_builder *b)
{
    if (written(vector_at(abi, 0)) || written(vector_at(abi, 1)))
        for (uint32_t target = 0; target < 2; target++)
            fill_with_zeros(b, vector_at(abi, target), 1);
}

static void export_fragment(struct stage_abi *abi, struct ir_builder *b)
{
    struct graphics_info *g = &abi->module->info->graphics;
    const ir_ref *depth = vector_at(abi, IO_DEPTH_STENCIL_MASK);
    struct exports exports = {.count = 0};
    uint32_t formats = 0;

    g->traits |= written(depth) % 8 * GRAPHICS_WRITES_DEPTH;
    if (shader_depth_format(g))
        exports.items[exports.count++] =
            (struct export_){EXPORT_TO_DEPTH, shader_depth_format(g), depth};
    if (g->state & GCNC_GRAPHICS_DUAL_SOURCE)
        complete_dual_source(abi, b);
    for (uint32_t target = 0; target < GCNC_MAX_COLOUR_TARGETS; target++) {
        enum export_format format = colour_format_at(g->colour_formats, target);
        if (!(written(vector_at(abi, target)) & export_components(format)))
            continue;
        formats |= (uint32_t)format << 4 * target;
        exports.items[exports.count++] = (struct export_){target, format, vector_at(abi, target)};
    }
    g->colour_formats = formats;
    /* A wave that ends without an export hangs the GPU. */
    if (!exports.count)
        exports.items[exports.count++] =
            (struct export_){EXPORT_TO_NULL, EXPORT_NOTHING, vector_at(abi, IO_END)};
    emit_exports(b, &exports);
}

void stage_export(struct stage_abi *abi, struct ir_builder *b)
{
    if (abi->module->info->stage == STAGE_FRAGMENT) {
        export_fragment(abi, b);
        return;
    }
    export_positions(abi, b);
    export_parameters(abi, b);
}
