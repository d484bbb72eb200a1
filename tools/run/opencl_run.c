/* opencl_run.c: call a test's kernels, on the simulator or the interpreter, and check what they
 * give. */
#include "target/target.h"
#include "tools/common/libraries.h"
#include "tools/run/opencl.h"

#include "tools/run/kernel_ir.h"
#include "tools/run/printf_buffer.h"

#include <inttypes.h>
#include <math.h>

#define FIRST_BUFFER_ADDRESS UINT64_C(0x1234500000)
#define BUFFER_SPACING UINT64_C(0x100000000)

enum {
    CHOSEN_WORKGROUP_LANES = 256,
    MAX_WORKGROUP_LANES = 1024,
    MAX_ARGUMENTS = 1024,
    PAGE_BYTES = 4096
};

struct runner {
    struct arena *arena;
    const struct run_settings *settings;
    const struct job *job;
    const struct opencl_test *test;
    gcnc_options *options;
    gcnc_shader *kernel;       /* the one in hand, unless the test has a code object */
    gcnc_sim *sim;             /* on the interpreter, it only holds the buffers */
    gcnc_sim_program *program; /* NULL on the interpreter */
    struct arena scratch;
    struct interp_dispatch dispatch;
    struct line_profile profile;
    bool has_skipped;
};

/* What one call passes at one index. */
struct argument {
    const struct opencl_value *input, *result;
    uint64_t address;
    uint8_t *memory; /* NULL unless it is a buffer */
};

static void check(const struct runner *runner, const struct opencl_case *call, gcnc_status status)
{
    struct running_code code = {{{runner->kernel, 0}}};

    if (status != GCNC_OK)
        diag_fail(runner->arena->diag, status, "%u: %s: %s", call->line, call->kernel,
                  complaint_with_line(runner->arena, runner->sim, &code));
}

/* ---- Results ---- */

/* The distance between neighbouring floats of a type, at a value. */
static double ulp_at(const struct amber_type *type, double value)
{
    uint32_t bytes = type->component_bytes;
    int fraction_bits = bytes == 2 ? 10 : bytes == 4 ? 23 : 52;
    int exponent = bytes == 2 ? -14 : bytes == 4 ? -126 : -1022;
    if (value != 0 && ilogb(value) > exponent)
        exponent = ilogb(value);
    return ldexp(1, exponent - fraction_bits);
}

static bool is_close(const struct opencl_value *result, union amber_number actual,
                     union amber_number expected)
{
    const struct amber_type *type = &result->type;
    if (type->kind != AMBER_FLOAT) {
        bool is_less = amber_number_is_less(type, actual, expected);
        uint64_t difference = actual.integer - expected.integer;
        return (double)(is_less ? -difference : difference) <= result->tolerance;
    }
    if (!isfinite(expected.real))
        return isnan(expected.real) ? isnan(actual.real) : actual.real == expected.real;
    double unit = result->tolerance_in_ulps ? ulp_at(type, expected.real) : 1;
    return fabs(actual.real - expected.real) <= result->tolerance * unit;
}

static void check_result(const struct runner *runner, const struct argument *argument)
{
    const struct opencl_value *result = argument->result;
    const struct amber_type *type = &result->type;
    for (size_t i = 0; i < amber_component_count(type, result->size_bytes); i++) {
        size_t offset = amber_component_offset(type, i), bytes = type->component_bytes;
        size_t place = opencl_place_of(result, offset);
        union amber_number actual = amber_number_load(type, argument->memory + place);
        union amber_number expected = amber_number_load(type, result->bytes + offset);
        if (gcnc_sim_find_poison(runner->sim, argument->address + place, bytes) != bytes)
            diag_fail(runner->arena->diag, GCNC_ERROR_INVALID_INPUT,
                      "%u: value %zu is poison: it comes from something never written",
                      result->line, i);
        if (!is_close(result, actual, expected))
            diag_fail(runner->arena->diag, GCNC_ERROR_INVALID_INPUT,
                      "%u: value %zu is %.17g (0x%" PRIx64 "), not %.17g (0x%" PRIx64 ")",
                      result->line, i, amber_number_real(type, actual),
                      amber_number_bits(type, actual), amber_number_real(type, expected),
                      amber_number_bits(type, expected));
    }
}

static void dump(const struct runner *runner, const struct argument *arguments, uint32_t count)
{
    const char *name = runner->settings->dumped_buffer;
    struct text text = {.arena = runner->arena};
    uint64_t index;

    if (!parse_unsigned(name, &index) || index >= count || !arguments[index].memory)
        diag_fail(runner->arena->diag, GCNC_ERROR_INVALID_ARGUMENT,
                  "--dump: '%s' is not the number of a buffer argument", name);
    const struct argument *argument = &arguments[index];
    const struct opencl_value *value = argument->result ? argument->result : argument->input;
    for (size_t i = 0; value->bytes && i < amber_component_count(&value->type, value->size_bytes);
         i++) {
        size_t place = opencl_place_of(value, amber_component_offset(&value->type, i));
        text_putc(&text, ' ');
        amber_number_print(&text, &value->type,
                           amber_number_load(&value->type, argument->memory + place));
    }
    fprintf(runner->job->out, "DUMP %s:%s\n", runner->job->path, text_string(&text));
}

/* ---- Calls ---- */

static void map(struct runner *runner, const struct opencl_case *call, struct interp_region region)
{
    check(runner, call,
          gcnc_sim_map(runner->sim, region.address, region.bytes, region.size_bytes,
                       GCNC_SIM_MAP_TRACK_POISON));
    VEC_PUSH(runner->arena, &runner->dispatch.regions, region);
}

static uint32_t room_for(const struct opencl_value *value)
{
    return value && value->bytes ? (uint32_t)opencl_place_of(value, value->size_bytes) : 1;
}

/* As on a GPU, a buffer takes whole pages, which many tests rely on. All but its input is poison.
 */
static void map_buffer(struct runner *runner, const struct opencl_case *call,
                       struct argument *argument)
{
    const struct opencl_value *input = argument->input, *result = argument->result;
    uint32_t bytes = align_up(max_u32(room_for(input), room_for(result)), PAGE_BYTES);
    uint64_t address = argument->address;
    uint8_t *memory = argument->memory = arena_alloc_zeroed(runner->arena, bytes);
    map(runner, call, (struct interp_region){address, memory, bytes, false});
    check(runner, call, gcnc_sim_set_poison(runner->sim, address, bytes, runner->program != NULL));

    size_t described =
        opencl_describe(runner->settings->flags.processor, input ? input : result, address, memory);
    if (described)
        check(runner, call, gcnc_sim_set_poison(runner->sim, address, described, false));
    if (!input || !input->bytes)
        return;
    size_t row_bytes = input->size_bytes / max_u32(input->image.size[1], 1);
    for (size_t offset = 0; offset < input->size_bytes; offset += row_bytes) {
        size_t place = opencl_place_of(input, offset);
        memcpy(memory + place, input->bytes + offset, row_bytes);
        check(runner, call, gcnc_sim_set_poison(runner->sim, address + place, row_bytes, false));
    }
}

static bool is_local_pointer(const struct runner *runner, const char *kernel, uint32_t index)
{
    if (!runner->program) {
        const gcnc_argument *argument = gcnc_shader_argument_at(runner->kernel, index);
        return argument && argument->kind == GCNC_ARGUMENT_LOCAL_POINTER;
    }
    const gcnc_sim_parameter *parameter = gcnc_sim_parameter_at(runner->program, kernel, index);
    return parameter && !strcmp(parameter->value_kind, "dynamic_shared_pointer");
}

static gcnc_sim_argument pass(struct runner *runner, const struct opencl_case *call,
                              struct argument *argument, uint32_t index)
{
    const struct opencl_value *input = argument->input, *result = argument->result;
    if (!input && !result)
        diag_fail(runner->arena->diag, GCNC_ERROR_INVALID_INPUT, "%u: argument %u is not given",
                  call->line, index);
    if (!result && !input->is_buffer)
        return (gcnc_sim_argument){input->bytes, input->size_bytes};
    if (!result && !input->bytes && !input->sampler.struct_bytes) {
        if (is_local_pointer(runner, call->kernel, index))
            return (gcnc_sim_argument){NULL, input->size_bytes};
        return (gcnc_sim_argument){&argument->address, sizeof argument->address};
    }

    argument->address = FIRST_BUFFER_ADDRESS + index * BUFFER_SPACING;
    map_buffer(runner, call, argument);
    return (gcnc_sim_argument){&argument->address, sizeof argument->address};
}

/* 0 for any. */
static uint32_t required_size(const struct runner *runner, const char *kernel, unsigned axis)
{
    if (runner->program)
        return gcnc_sim_required_size(runner->program, kernel, axis);
    return (uint32_t)gcnc_shader_property(runner->kernel, GCNC_PROPERTY_WORKGROUP_SIZE_X + axis);
}

/* Returns false if the test asks for a workgroup that the hardware cannot have. */
static bool shape_grid(const struct runner *runner, const struct opencl_case *call,
                       gcnc_sim_kernel_call *launch)
{
    uint64_t lanes = 1;
    launch->dimensions = call->dimensions;
    for (unsigned axis = 0; axis < min_u32(call->dimensions, 3); axis++) {
        uint32_t size = call->local_size[axis] ? call->local_size[axis]
                                               : required_size(runner, call->kernel, axis);
        if (!size) {
            size = max_u32(CHOSEN_WORKGROUP_LANES / (uint32_t)lanes, 1);
            while (call->global_size[axis] % size)
                size--;
        }
        launch->workgroup_size[axis] = size;
        launch->global_size[axis] = call->global_size[axis];
        launch->global_offset[axis] = call->global_offset[axis];
        if ((lanes *= size) > MAX_WORKGROUP_LANES)
            return false;
    }
    return true;
}

static void interpret(struct runner *runner, const gcnc_sim_kernel_call *launch)
{
    struct shader_info info;
    struct ir_module module = {
        .arena = runner->arena,
        .scratch = &runner->scratch,
        .diag = runner->arena->diag,
        .info = &info,
        .wave_size = (uint32_t)gcnc_shader_property(runner->kernel, GCNC_PROPERTY_WAVE_SIZE)};

    read_ir_dump(&module, runner->kernel);
    prepare_kernel_dispatch(&module, launch, &runner->dispatch);
    runner->dispatch.processor =
        target_lookup(module.diag, NULL, NULL, gcnc_shader_processor(runner->kernel), NULL)
            .processor;
    interp_run(&module, &runner->dispatch);
    arena_reset(&runner->scratch);
}

static const char *format_at(const struct runner *runner, size_t index)
{
    return runner->program ? gcnc_sim_printf_format_at(runner->program, index)
                           : gcnc_shader_printf_format_at(runner->kernel, index);
}

static void launch_and_print(struct runner *runner, const struct opencl_case *call,
                             gcnc_sim_kernel_call *launch)
{
    struct interp_region buffer = {PRINTF_BUFFER_ADDRESS, .size_bytes = PRINTF_BUFFER_BYTES};
    string_vec formats = {0};

    while (format_at(runner, formats.count))
        VEC_PUSH(runner->arena, &formats, format_at(runner, formats.count));
    if (formats.count) {
        buffer.bytes = printf_buffer_new(runner->arena);
        map(runner, call, buffer);
        launch->printf_buffer = buffer.address;
    }
    if (runner->program)
        check(runner, call, gcnc_sim_launch(runner->sim, launch));
    else
        interpret(runner, launch);
    line_profile_add(&runner->profile, runner->sim, &(struct running_code){{{runner->kernel, 0}}});
    if (formats.count)
        printf_buffer_print(runner->arena, buffer.bytes, &formats,
                            runner->settings->is_quiet ? NULL : runner->job->out);
}

static void run_case(struct runner *runner, const struct opencl_case *call)
{
    gcnc_sim_kernel_call launch = {
        .struct_bytes = sizeof launch, .program = runner->program, .kernel = call->kernel};
    if (!shape_grid(runner, call, &launch)) {
        runner->has_skipped = true;
        return;
    }

    runner->dispatch = (struct interp_dispatch){.step_limit = runner->settings->step_limit};
    struct argument *arguments = ARENA_ZEROED(runner->arena, struct argument, MAX_ARGUMENTS);
    uint32_t count = 0;
    VEC_EACH(const struct opencl_value, value, &call->values) {
        if (value->index >= MAX_ARGUMENTS)
            diag_fail(runner->arena->diag, GCNC_ERROR_LIMIT, "%u: too many arguments", value->line);
        struct argument *argument = &arguments[value->index];
        *(value->is_result ? &argument->result : &argument->input) = value;
        count = max_u32(count, value->index + 1);
    }
    gcnc_sim_argument *passed = ARENA_NEW(runner->arena, gcnc_sim_argument, count);
    for (uint32_t i = 0; i < count; i++)
        passed[i] = pass(runner, call, &arguments[i], i);
    launch.arguments = passed;
    launch.argument_count = count;
    launch_and_print(runner, call, &launch);
    if (runner->settings->dumped_buffer)
        dump(runner, arguments, count);

    for (const struct argument *argument = arguments; argument != arguments + count; argument++)
        if (argument->result)
            check_result(runner, argument);
    VEC_EACH(const struct interp_region, region, &runner->dispatch.regions)
        if (!region->read_only)
            check(runner, call, gcnc_sim_unmap(runner->sim, region->address));
}

/* ---- Kernels ---- */

static void load(struct runner *runner, const void *code_object, size_t bytes)
{
    gcnc_sim_unload(runner->sim, runner->program);
    gcnc_status status = gcnc_sim_load(runner->sim, code_object, bytes, &runner->program);
    if (status != GCNC_OK)
        diag_fail(runner->arena->diag, status, "--program: %s", gcnc_sim_message(runner->sim));
}

static void compile(struct runner *runner, const struct opencl_case *call)
{
    struct diag *diag = runner->arena->diag;
    const struct spirv_module *module = &runner->test->module;
    gcnc_context *compiler = runner->job->compiler;
    size_t bytes;

    if (runner->kernel && !strcmp(gcnc_shader_entry_point(runner->kernel), call->kernel))
        return;
    gcnc_shader_destroy(runner->kernel);
    runner->kernel = NULL;
    options_check(diag, runner->options,
                  gcnc_options_set_entry_point(runner->options, call->kernel));
    gcnc_status status =
        gcnc_compile(compiler, runner->options, module->words, module->word_count, &runner->kernel);
    if (status != GCNC_OK)
        diag_fail(diag, status, "%u: %s: %s", call->line, call->kernel,
                  gcnc_context_message(compiler));
    const void *output = gcnc_shader_output(runner->kernel, &bytes);
    if (runner->settings->device == &sim_device)
        load(runner, output, bytes);
}

static void open_device(struct runner *runner)
{
    struct diag *diag = runner->arena->diag;
    const struct run_settings *settings = runner->settings;

    if (settings->device != &sim_device &&
        (settings->device != &ir_device || !runner->test->module.words))
        diag_fail(diag, GCNC_ERROR_UNSUPPORTED,
                  "an OpenCL test needs --device=sim; or ir, unless its program is a code object");
    if (settings->device == &ir_device &&
        !compile_flags_have_switch(&settings->flags, "stop-after"))
        settings = settings_with(runner->arena, settings, "stop-after", LAST_IR_PASS);
    struct compile_flags flags = settings->flags;
    VEC_EACH(const c_string, option, &runner->test->build_options)
        compile_flags_note_build_option(&flags, *option);
    compile_flags_create_options(&flags, diag, runner->job->err, &runner->options);
    gcnc_options_set_output(runner->options, GCNC_OUTPUT_OBJECT);
    libraries_add(&settings->flags, runner->arena, runner->options, runner->test->module.words,
                  runner->test->module.word_count);

    gcnc_status status = gcnc_sim_create(settings->flags.processor, &runner->sim);
    if (status != GCNC_OK)
        diag_fail(diag, status, "cannot create a simulator for this processor");
    settings_apply(settings, runner->sim);
}

static void run_cases(void *data)
{
    struct runner *runner = data;
    const struct opencl_test *test = runner->test;

    open_device(runner);
    if (!test->module.words)
        load(runner, test->code_object.data, test->code_object.size);
    VEC_EACH(const struct opencl_case, call, &test->cases) {
        struct arena_mark mark = arena_mark(runner->arena);
        if (test->module.words)
            compile(runner, call);
        run_case(runner, call);
        arena_release(runner->arena, mark);
    }
    if (runner->settings->show_profile)
        line_profile_print(&runner->profile, runner->job->path, runner->job->out);
    if (runner->settings->show_count)
        fprintf(runner->job->out, "COUNT %s: %" PRIu64 " instructions\n", runner->job->path,
                gcnc_sim_count(runner->sim, GCNC_SIM_INSTRUCTIONS));
}

struct outcome opencl_run(const struct job *job, const struct opencl_test *test,
                          const struct run_settings *settings)
{
    struct diag *diag = job->arena->diag;
    struct runner runner = {
        job->arena, settings, job, test, .scratch.diag = diag, .profile.arena.diag = diag};
    struct outcome outcome = {.verdict = VERDICT_PASSED};

    if (diag_try(diag, run_cases, &runner) != GCNC_OK) {
        outcome = (struct outcome){VERDICT_FAILED, .status = diag->status,
                                   .broken_pass = runner.sim ? pass_to_blame(runner.sim) : NULL};
        memcpy(outcome.reason, diag->message, sizeof outcome.reason);
    } else if (runner.has_skipped) {
        outcome = (struct outcome){.verdict = VERDICT_SKIPPED,
                                   .reason = "its workgroup is larger than the hardware's"};
    }
    arena_free(&runner.scratch);
    arena_free(&runner.profile.arena);
    gcnc_shader_destroy(runner.kernel);
    gcnc_options_destroy(runner.options);
    gcnc_sim_destroy(runner.sim);
    return outcome;
}
