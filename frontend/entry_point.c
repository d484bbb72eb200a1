/* entry_point.c: picks the entry point, and reads its workgroup size and float mode. */
#include "frontend/handlers.h"
#include "support/text.h"

enum { MODEL_OPERAND, FUNCTION_OPERAND, NAME_OPERAND };

void spv_memory_model(struct reader *r)
{
    uint32_t addressing = literal(r, 0), memory = literal(r, 1);
    r->is_kernel = addressing == SpvAddressingModelPhysical64 && memory == SpvMemoryModelOpenCL;
    r->always_exact = r->is_kernel; /* contraction is explicit there, as `mad` */
    if (r->is_kernel)
        return;
    if (addressing == SpvAddressingModelPhysical32)
        UNSUPPORTED(r, "unsupported addressing model Physical32: compile for spir64");
    if (addressing != SpvAddressingModelLogical &&
        addressing != SpvAddressingModelPhysicalStorageBuffer64)
        UNSUPPORTED(r, "unsupported addressing model %u", addressing);
    if (memory != SpvMemoryModelSimple && memory != SpvMemoryModelGLSL450 &&
        memory != SpvMemoryModelVulkan)
        UNSUPPORTED(r, "unsupported memory model %u", memory);
    r->vulkan_memory_model = memory == SpvMemoryModelVulkan;
}

void spv_entry_point(struct reader *r)
{
    spv_string(r, NAME_OPERAND);
    CHECK_LIMIT(r, r->entry_points.count < MAX_ENTRY_POINTS, "the module has over %d entry points",
                MAX_ENTRY_POINTS);
    VEC_PUSH(r->arena, &r->entry_points, r->inst.word);
}

void spv_execution_mode(struct reader *r)
{
    VEC_PUSH(r->arena, &r->execution_modes, r->inst.word);
}

/* ---- Choosing ---- */

static const struct model {
    uint32_t number;
    const char *name;
    gcnc_stage stage; /* GCNC_STAGE_ANY for one that is not supported */
} models[] = {
    {0, "vertex", GCNC_STAGE_VERTEX},
    {1, "tessellation control", GCNC_STAGE_ANY},
    {2, "tessellation evaluation", GCNC_STAGE_ANY},
    {3, "geometry", GCNC_STAGE_ANY},
    {4, "fragment", GCNC_STAGE_FRAGMENT},
    {5, "compute", GCNC_STAGE_COMPUTE},
    {6, "kernel", GCNC_STAGE_COMPUTE},
    {5267, "task", GCNC_STAGE_ANY},
    {5268, "mesh", GCNC_STAGE_ANY},
    {5313, "ray generation", GCNC_STAGE_ANY},
    {5314, "ray intersection", GCNC_STAGE_ANY},
    {5315, "ray any-hit", GCNC_STAGE_ANY},
    {5316, "ray closest-hit", GCNC_STAGE_ANY},
    {5317, "ray miss", GCNC_STAGE_ANY},
    {5318, "ray callable", GCNC_STAGE_ANY},
    {5364, "task", GCNC_STAGE_ANY},
    {5365, "mesh", GCNC_STAGE_ANY},
};

static struct model model_of(uint32_t number)
{
    for (size_t i = 0; i < COUNT_OF(models); i++)
        if (models[i].number == number)
            return models[i];
    return (struct model){number, NULL, GCNC_STAGE_ANY};
}

static gcnc_stage stage_in_hand(struct reader *r)
{
    return model_of(literal(r, MODEL_OPERAND)).stage;
}

static void check_execution_model(struct reader *r)
{
    struct model model = model_of(literal(r, MODEL_OPERAND));

    if (!model.name)
        UNSUPPORTED(r, "unsupported execution model %u", model.number);
    if (!model.stage)
        UNSUPPORTED(r, "unsupported stage: %s shader", model.name);
    CHECK(r, r->is_kernel == (model.number == SpvExecutionModelKernel),
          "the %s execution model does not go with the memory model", model.name);
}

/* The module has not been indexed so far, so nothing after the instruction in hand is trusted. */
void spv_refuse_other_stages(struct reader *r)
{
    uint32_t first = 0;

    for (uint32_t word = r->inst.word, end; word < r->input->word_count; word = end) {
        end = word_after(r, word);
        if (end == word || end > r->input->word_count)
            return;
        if (opcode_at(r, word) != SpvOpEntryPoint || end == word + 1)
            continue;
        struct model model = model_of(r->words[word + 1]);
        if (model.stage || !model.name)
            return;
        first = first ? first : word;
    }
    if (first) {
        seek(r, first);
        check_execution_model(r);
    }
}

static _Noreturn void fail_for_no_entry_point(struct reader *r, const char *wanted)
{
    if (!r->entry_points.count)
        diag_fail(r->module->diag, GCNC_ERROR_INVALID_INPUT, "the module has no entry point");

    struct text names = {.arena = r->arena};
    VEC_EACH(const uint32_t, word, &r->entry_points) {
        seek(r, *word);
        const char *stage = model_of(literal(r, MODEL_OPERAND)).name;
        text_puts(&names, word == r->entry_points.items ? "" : ", ");
        text_quote(&names, spv_string(r, NAME_OPERAND));
        if (r->input->stage && stage)
            text_printf(&names, " (%s)", stage);
    }
    diag_fail(r->module->diag, GCNC_ERROR_INVALID_INPUT,
              "no entry point%s is named %s; the module has %s",
              r->input->stage ? " of that stage" : "", spv_quote(r, wanted), text_string(&names));
}

/* Entry points of different stages may share a name: unless a stage is given, compute wins. */
static uint32_t find_entry_point(struct reader *r)
{
    const char *wanted = r->input->entry_point ? r->input->entry_point : "main";
    uint32_t found = 0, candidates = 0, last = 0;

    VEC_EACH(const uint32_t, word, &r->entry_points) {
        seek(r, *word);
        if (r->input->stage && stage_in_hand(r) != r->input->stage)
            continue;
        candidates++;
        last = *word;
        if (!strcmp(spv_string(r, NAME_OPERAND), wanted) &&
            (!found || stage_in_hand(r) == GCNC_STAGE_COMPUTE))
            found = *word;
    }
    if (!r->input->entry_point && candidates == 1)
        return last;
    if (!found && r->entry_points.count == 1 && model_of(literal(r, MODEL_OPERAND)).name)
        check_execution_model(r);
    if (!found)
        fail_for_no_entry_point(r, wanted);
    return found;
}

void spv_select_entry_point(struct reader *r)
{
    r->entry_point_word = find_entry_point(r);
    seek(r, r->entry_point_word);
    check_execution_model(r);
    r->entry = spv_function_by_id(r, literal(r, FUNCTION_OPERAND));

    struct shader_info *info = r->module->info;
    const char *name = spv_string(r, NAME_OPERAND);
    info->entry_point = arena_string(r->module->arena, name, strlen(name));
    info->stage = stage_in_hand(r) == GCNC_STAGE_VERTEX     ? STAGE_VERTEX
                  : stage_in_hand(r) == GCNC_STAGE_FRAGMENT ? STAGE_FRAGMENT
                                                            : STAGE_COMPUTE;
    info->is_kernel = r->is_kernel;
    info->float_mode = FLOAT_MODE_DENORMALS_16_64;
    if (r->is_kernel && !(r->input->kernel_maths & GCNC_KERNEL_DENORMALS_ARE_ZERO))
        info->float_mode = KERNEL_FLOAT_MODE;
}

/* ---- Execution modes ---- */

enum { MODE_OPERAND = 1, FIRST_MODE_ARGUMENT };

/* Sets or clears a field of the float mode, for the width that the instruction names. `decided`
 * has the fields that earlier modes asked for. */
static void set_float_mode(struct reader *r, uint32_t *decided, uint32_t field_32,
                           uint32_t field_16_64, bool set)
{
    uint32_t *mode = &r->module->info->float_mode;
    uint32_t width = literal(r, FIRST_MODE_ARGUMENT);
    CHECK(r, width == 16 || width == 32 || width == 64, "no float has %u bits", width);

    uint32_t field = width == 32 ? field_32 : field_16_64;
    uint32_t value = set ? field : 0;
    if (*decided & field && (*mode & field) != value)
        UNSUPPORTED(r, "conflicting float controls: 16- and 64-bit floats share one mode");
    *decided |= field;
    *mode = (*mode & ~field) | value;
}

static void read_fragment_mode(struct reader *r, uint32_t mode)
{
    static const struct {
        uint16_t mode, traits;
    } modes[] = {
        {SpvExecutionModeOriginUpperLeft, 0},
        {SpvExecutionModeEarlyFragmentTests, GRAPHICS_EARLY_TESTS},
        {SpvExecutionModePostDepthCoverage, GRAPHICS_POST_DEPTH_COVERAGE},
        {SpvExecutionModeDepthReplacing, 0},
        {SpvExecutionModeDepthGreater, GRAPHICS_DEPTH_GREATER},
        {SpvExecutionModeDepthLess, GRAPHICS_DEPTH_LESS},
        {SpvExecutionModeDepthUnchanged, 0},
        {SpvExecutionModeStencilRefReplacingEXT, 0},
    };

    for (size_t i = 0; i < COUNT_OF(modes) && r->module->info->stage == STAGE_FRAGMENT; i++) {
        if (modes[i].mode == mode) {
            r->module->info->graphics.traits |= modes[i].traits;
            return;
        }
    }
    UNSUPPORTED(r, "unsupported execution mode %u", mode);
}

static void read_execution_mode(struct reader *r, uint32_t *decided_float_fields)
{
    uint32_t *size = r->module->info->workgroup_size;
    uint32_t mode = literal(r, MODE_OPERAND);

    switch (mode) {
    case SpvExecutionModeLocalSize:
    case SpvExecutionModeLocalSizeId:
        for (uint32_t axis = 0; axis < 3; axis++)
            size[axis] = mode == SpvExecutionModeLocalSize
                             ? literal(r, FIRST_MODE_ARGUMENT + axis)
                             : spv_constant_operand(r, FIRST_MODE_ARGUMENT + axis);
        break;
    case SpvExecutionModeDenormFlushToZero:
        r->always_exact = true; /* x * 1 is no longer x */
        r->flushed_widths |= (uint8_t)literal(r, FIRST_MODE_ARGUMENT);
        /* fall through */
    case SpvExecutionModeDenormPreserve:
        set_float_mode(r, decided_float_fields, FLOAT_MODE_DENORMALS_32, FLOAT_MODE_DENORMALS_16_64,
                       mode == SpvExecutionModeDenormPreserve);
        break;
    case SpvExecutionModeRoundingModeRTE:
    case SpvExecutionModeRoundingModeRTZ:
        set_float_mode(r, decided_float_fields, FLOAT_MODE_ROUND_TO_ZERO_32,
                       FLOAT_MODE_ROUND_TO_ZERO_16_64, mode == SpvExecutionModeRoundingModeRTZ);
        break;
    case SpvExecutionModeSignedZeroInfNanPreserve:
    case SpvExecutionModeContractionOff: r->always_exact = true; break;
    case NEWER_MODE_FAST_MATH_DEFAULT:
        if (~spv_constant_operand(r, FIRST_MODE_ARGUMENT + 1) & NEWER_FAST_MATH_ALL)
            r->always_exact = true;
        break;
    case SpvExecutionModeSubgroupSize:
        if (literal(r, FIRST_MODE_ARGUMENT) != r->module->wave_size)
            UNSUPPORTED(r, "unsupported subgroup size %u", literal(r, FIRST_MODE_ARGUMENT));
        break;
    case SpvExecutionModeLocalSizeHint:
    case SpvExecutionModeLocalSizeHintId:
    case SpvExecutionModeVecTypeHint:
    case SpvExecutionModeSubgroupUniformControlFlowKHR: /* lanes always reconverge so */
    case NEWER_MODE_MAXIMAL_RECONVERGENCE: break;
    default: read_fragment_mode(r, mode);
    }
}

/* A constant that is the WorkgroupSize built-in overrides the execution mode. */
static void read_workgroup_size_constant(struct reader *r)
{
    uint32_t id = r->workgroup_size_id;
    if (!id || definition_of(r, id)->role != ROLE_CONSTANT)
        return;
    seek(r, definition_of(r, id)->word);
    const struct type *type = spv_declared_type(r, id);
    CHECK(r, type->component == TYPE_INT && type->scalar == IR_I32 && type->length == 3,
          "WorkgroupSize is not a vector of three 32-bit integers");
    for (uint32_t axis = 0; axis < 3; axis++)
        r->module->info->workgroup_size[axis] = (uint32_t)spv_constant_bits(r, id)[axis];
}

static void check_workgroup_size(struct reader *r)
{
    const struct shader_info *info = r->module->info;
    const uint32_t *size = info->workgroup_size;

    CHECK(r, size[0] && size[1] && size[2], "the workgroup size is missing or zero");
    CHECK_LIMIT(r,
                max_u32(size[0], max_u32(size[1], size[2])) <= MAX_WORKGROUP_LANES &&
                    shader_workgroup_lanes(info) <= MAX_WORKGROUP_LANES,
                "a workgroup of %u x %u x %u has over %d invocations", size[0], size[1], size[2],
                MAX_WORKGROUP_LANES);
}

void spv_read_execution_modes(struct reader *r)
{
    uint32_t entry_id = r->words[r->entry->word + TYPED_RESULT];
    uint32_t decided_float_fields = 0;

    VEC_EACH(const uint32_t, word, &r->execution_modes) {
        seek(r, *word);
        if (literal(r, 0) == entry_id)
            read_execution_mode(r, &decided_float_fields);
    }
    seek(r, r->entry_point_word);
    if (r->module->info->stage != STAGE_COMPUTE) {
        for (uint32_t axis = 0; axis < 3; axis++)
            r->module->info->workgroup_size[axis] = 1;
        return;
    }
    read_workgroup_size_constant(r);
    if (r->is_kernel && !shader_workgroup_lanes(r->module->info))
        shader_set_variable_workgroup(r->module->info, KERNEL_WORKGROUP_LANES);
    check_workgroup_size(r);
}
