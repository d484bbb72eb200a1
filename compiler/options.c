/* options.c: the public setters. Each checks what it is given, so that a compile need not. */
#include "compiler/options.h"
#include "compiler/passes.h"

gcnc_options *gcnc_options_create(void)
{
    return gcnc_options_create_with(NULL);
}

gcnc_options *gcnc_options_create_with(const gcnc_allocator *allocator)
{
    struct arena arena = {.allocator = allocator ? *allocator : (gcnc_allocator){0}};
    gcnc_options *options = allocator_take(&arena.allocator, sizeof *options);

    if (options) {
        arena.diag = &options->diag;
        *options = (gcnc_options){.arena = arena, .level = GCNC_LEVEL_O2};
    }
    return options;
}

void gcnc_options_destroy(gcnc_options *options)
{
    if (!options)
        return;
    layout_free(&options->arena.allocator, options->layout);
    arena_free(&options->arena);
    allocator_give_back(&options->arena.allocator, options);
}

const gcnc_options *options_or_defaults(const gcnc_options *options)
{
    static const gcnc_options defaults = {.level = GCNC_LEVEL_O2};
    return options ? options : &defaults;
}

const char *gcnc_options_message(const gcnc_options *options)
{
    return options->diag.message;
}

/* The arguments of any setter, for the function that diag_try runs. */
struct call {
    gcnc_options *options;
    const char *text[4];
    uint32_t id;
    uint64_t number;
    const void *items, *data;
    size_t item_count, data_bytes;
};

static gcnc_status run(void (*setter)(void *), struct call call)
{
    return diag_try(&call.options->diag, setter, &call);
}

static const char *copy_of(gcnc_options *options, const char *string)
{
    return string ? arena_string(&options->arena, string, strlen(string)) : NULL;
}

#define REFUSE(options, ...) diag_fail(&(options)->diag, GCNC_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

static void set_target(void *data)
{
    struct call *call = data;
    gcnc_options *options = call->options;
    const char *const *text = call->text;

    options->target = target_lookup(&options->diag, text[0], text[1], text[2], text[3]);
    options->kernel_target =
        target_lookup(&options->diag, text[0], text[1] ? text[1] : KERNEL_TRIPLE, text[2], text[3]);
}

gcnc_status gcnc_options_set_target(gcnc_options *options, const char *arch, const char *triple,
                                    const char *processor, const char *features)
{
    return run(set_target, (struct call){options, .text = {arch, triple, processor, features}});
}

static void set_level(void *data)
{
    struct call *call = data;

    if (call->id > GCNC_LEVEL_OS)
        REFUSE(call->options, "there is no optimisation level %u", call->id);
    call->options->level = call->id;
}

gcnc_status gcnc_options_set_level(gcnc_options *options, gcnc_level level)
{
    return run(set_level, (struct call){options, .id = level});
}

static void set_robustness(void *data)
{
    struct call *call = data;

    if (call->id > GCNC_ROBUSTNESS_BUFFERS_2)
        REFUSE(call->options, "there is no level of robustness %u", call->id);
    call->options->robustness = call->id;
}

gcnc_status gcnc_options_set_robustness(gcnc_options *options, gcnc_robustness robustness)
{
    return run(set_robustness, (struct call){options, .id = robustness});
}

static void set_keep_calls(void *data)
{
    struct call *call = data;

    if (call->id > GCNC_KEEP_ALL_CALLS)
        REFUSE(call->options, "there is no choice %u of calls to keep", call->id);
    call->options->keep_calls = call->id;
}

gcnc_status gcnc_options_set_keep_calls(gcnc_options *options, gcnc_keep_calls which)
{
    return run(set_keep_calls, (struct call){options, .id = which});
}

gcnc_status gcnc_options_set_lines(gcnc_options *options, int keep)
{
    options->keeps_lines = keep;
    return GCNC_OK;
}

static void set_kernel_maths(void *data)
{
    struct call *call = data;

    if (call->id & ~(uint32_t)(GCNC_KERNEL_DENORMALS_ARE_ZERO | GCNC_KERNEL_ROUNDED_DIVIDE_SQRT))
        REFUSE(call->options, "0x%x has unknown flags for a kernel's maths", call->id);
    call->options->kernel_maths = call->id;
}

gcnc_status gcnc_options_set_kernel_maths(gcnc_options *options, uint32_t flags)
{
    return run(set_kernel_maths, (struct call){options, .id = flags});
}

static void set_layout(void *data)
{
    struct call *call = data;
    const gcnc_allocator *allocator = &call->options->arena.allocator;
    struct layout *layout =
        call->data ? layout_copy(&call->options->diag, allocator, call->data) : NULL;

    layout_free(allocator, call->options->layout);
    call->options->layout = layout;
}

gcnc_status gcnc_options_set_layout(gcnc_options *options, const gcnc_layout *layout)
{
    return run(set_layout, (struct call){options, .data = layout});
}

static void set_graphics(void *data)
{
    struct call *call = data;
    call->options->graphics = graphics_state_of(&call->options->diag, call->data);
}

gcnc_status gcnc_options_set_graphics(gcnc_options *options, const gcnc_graphics *state)
{
    return run(set_graphics, (struct call){options, .data = state});
}

static void set_stage(void *data)
{
    struct call *call = data;

    if (call->id != GCNC_STAGE_ANY && call->id != GCNC_STAGE_VERTEX &&
        call->id != GCNC_STAGE_FRAGMENT && call->id != GCNC_STAGE_COMPUTE)
        REFUSE(call->options, "stage 0x%x is not vertex, fragment or compute", call->id);
    call->options->stage = call->id;
}

gcnc_status gcnc_options_set_stage(gcnc_options *options, gcnc_stage stage)
{
    return run(set_stage, (struct call){options, .id = stage});
}

static void set_subgroup_size(void *data)
{
    struct call *call = data;

    if (call->id && !is_power_of_two(call->id))
        REFUSE(call->options, "the subgroup size %u is not a power of two", call->id);
    call->options->subgroup_size = call->id;
}

gcnc_status gcnc_options_set_subgroup_size(gcnc_options *options, uint32_t lanes)
{
    return run(set_subgroup_size, (struct call){options, .id = lanes});
}

static void set_output(void *data)
{
    struct call *call = data;

    if (call->id > GCNC_OUTPUT_DUMP)
        REFUSE(call->options, "there is no kind of output %u", call->id);
    call->options->output = call->id;
}

gcnc_status gcnc_options_set_output(gcnc_options *options, gcnc_output output)
{
    return run(set_output, (struct call){options, .id = output});
}

static void set_entry_point(void *data)
{
    struct call *call = data;
    const char *old = call->options->entry_point;

    /* So that options which a driver sets for every pipeline do not grow. */
    if (!old || !call->text[0] || strcmp(old, call->text[0]) != 0)
        call->options->entry_point = copy_of(call->options, call->text[0]);
}

gcnc_status gcnc_options_set_entry_point(gcnc_options *options, const char *name)
{
    return run(set_entry_point, (struct call){options, .text = {name}});
}

/* A driver may keep one set of options and specialize it anew for each shader. */
static void specialize(void *data)
{
    struct call *call = data;
    struct specialization given = {call->id, call->number, copy_of(call->options, call->text[0])};

    for (uint32_t i = call->options->specializations.count; i--;) {
        struct specialization *known = &call->options->specializations.items[i];
        if (known->id == given.id) {
            *known = given;
            return;
        }
    }
    VEC_PUSH(&call->options->arena, &call->options->specializations, given);
}

gcnc_status gcnc_options_specialize(gcnc_options *options, uint32_t id, uint64_t bits)
{
    return run(specialize, (struct call){options, .id = id, .number = bits});
}

gcnc_status gcnc_options_specialize_text(gcnc_options *options, uint32_t id, const char *value)
{
    return run(specialize, (struct call){options, .text = {value ? value : ""}, .id = id});
}

static void set_specialization(void *data)
{
    struct call *call = data;
    gcnc_options *options = call->options;
    const gcnc_specialization_entry *entries = call->items;

    for (size_t i = 0; i < call->item_count; i++) {
        if (!entries[i].bytes || entries[i].bytes > sizeof(uint64_t))
            REFUSE(options, "specialization constant %u has %zu bytes, not 1 to 8", entries[i].id,
                   entries[i].bytes);
        if ((uint64_t)entries[i].offset_bytes + entries[i].bytes > call->data_bytes)
            REFUSE(options, "specialization constant %u lies past the data's %zu bytes",
                   entries[i].id, call->data_bytes);
    }
    VEC_RESERVE(&options->arena, &options->specializations, call->item_count);
    options->specializations.count = (uint32_t)call->item_count;
    for (size_t i = 0; i < call->item_count; i++) {
        struct specialization *given = &options->specializations.items[i];
        *given = (struct specialization){.id = entries[i].id};
        memcpy(&given->bits, (const char *)call->data + entries[i].offset_bytes, entries[i].bytes);
    }
}

gcnc_status gcnc_options_set_specialization(gcnc_options *options,
                                            const gcnc_specialization_entry *entries,
                                            size_t entry_count, const void *data, size_t data_bytes)
{
    return run(set_specialization,
               (struct call){options, .items = entries, .data = data, .item_count = entry_count,
                             .data_bytes = data_bytes});
}

void gcnc_options_set_log(gcnc_options *options, gcnc_log_function *log, void *user)
{
    options->log = log;
    options->log_user = user;
}

/* ---- Debugging switches ---- */

enum switch_kind { SWITCH_FLAG, SWITCH_NUMBER, SWITCH_PASS, SWITCH_PASSES };

static const struct debug_switch {
    const char *name;
    enum switch_kind kind;
    size_t offset;
} switches[] = {
#define SWITCH(name, kind, member)                                  \
    {                                                               \
        name, SWITCH_##kind, offsetof(struct debug_options, member) \
    }
    SWITCH("print-before", PASSES, print_before),
    SWITCH("print-after", PASSES, print_after),
    SWITCH("disable-pass", PASSES, disabled),
    SWITCH("passes", PASSES, passes),
    SWITCH("stop-after", PASS, stop_after),
    SWITCH("start-after", PASS, start_after),
    SWITCH("print-after-all", FLAG, print_after_all),
    SWITCH("print-changed", FLAG, print_changed),
    SWITCH("print-graph", FLAG, print_graph),
    SWITCH("verify-each", FLAG, verify_each),
    SWITCH("time-passes", FLAG, time_passes),
    SWITCH("debug-isel", FLAG, debug_isel),
    SWITCH("no-fold", FLAG, no_fold),
    SWITCH("remarks", FLAG, remarks),
    SWITCH("max-sgprs", NUMBER, max_sgprs),
    SWITCH("max-vgprs", NUMBER, max_vgprs),
#undef SWITCH
};

static uint32_t read_count(gcnc_options *options, const char *digits, size_t length)
{
    enum { MAX_DIGITS = 6 };
    uint32_t number = 0;

    for (size_t i = 0; i < length && length <= MAX_DIGITS && strspn(digits, "0123456789") >= length;
         i++)
        number = 10 * number + (uint32_t)(digits[i] - '0');
    if (!number)
        REFUSE(options, "'%.*s' is not a number from 1 up", (int)length, digits);
    return number;
}

static struct pass_name read_pass(gcnc_options *options, const char *text, size_t length)
{
    size_t name_length = strcspn(text, ":,");
    uint32_t runs;
    const struct pass *pass = find_pass(text, name_length, &runs);

    if (strcspn(text, ",") < length)
        REFUSE(options, "'%s' is a list, where only one pass can be named", text);
    if (!pass)
        REFUSE(options, "there is no pass '%.*s'; --list-passes names them", (int)name_length,
               text);
    struct pass_name name = {pass->id.name, 0};
    if (name_length < length)
        name.run = read_count(options, text + name_length + 1, length - name_length - 1);
    if (name.run > runs)
        REFUSE(options, "'%s' has no run %u", name.name, name.run);
    return name;
}

static void read_passes(gcnc_options *options, pass_name_vec *list, const char *text)
{
    pass_name_vec longer = *list; /* so that a refusal adds none of them */

    for (size_t length; *text; text += length + (text[length] == ',')) {
        length = strcspn(text, ",");
        struct pass_name name = read_pass(options, text, length);
        if (list == &options->debug.disabled &&
            !find_pass(name.name, strlen(name.name), NULL)->optional)
            REFUSE(options, "'%s' cannot be disabled: later passes depend on it", name.name);
        VEC_PUSH(&options->arena, &longer, name);
    }
    *list = longer;
}

static void set_debug(void *data)
{
    struct call *call = data;
    gcnc_options *options = call->options;
    const char *name = call->text[0], *value = call->text[1];
    const struct debug_switch *found = switches;

    while (found < switches + COUNT_OF(switches) && strcmp(found->name, name) != 0)
        found++;
    if (found == switches + COUNT_OF(switches))
        REFUSE(options, "there is no switch '%s'", name);
    if ((found->kind == SWITCH_FLAG) != !value)
        REFUSE(options, "'%s' takes %s value", name, value ? "no" : "a");

    void *member = (char *)&options->debug + found->offset;
    switch (found->kind) {
    case SWITCH_FLAG: *(bool *)member = true; break;
    case SWITCH_NUMBER: *(uint32_t *)member = read_count(options, value, strlen(value)); break;
    case SWITCH_PASS: *(struct pass_name *)member = read_pass(options, value, strlen(value)); break;
    case SWITCH_PASSES: read_passes(options, member, value); break;
    }
    options->debug.only_passes |= member == &options->debug.passes;
    options->debug.any = true;
}

gcnc_status gcnc_options_set_debug(gcnc_options *options, const char *name, const char *value)
{
    return run(set_debug, (struct call){options, .text = {name ? name : "", value}});
}

void options_watch(gcnc_options *options, pass_watcher *watch, void *watcher)
{
    options->debug.watch = watch;
    options->debug.watcher = watcher;
    options->debug.any = true;
}
