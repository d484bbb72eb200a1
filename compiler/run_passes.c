/* run_passes.c: the loop over the pass table, with all that the debugging switches add to it. */
#include "compiler/passes.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "machine/text.h"
#include "machine/verify.h"
#include "regalloc/passes.h"

#include <time.h>

struct timing {
    const char *pass;
    uint64_t nanoseconds;
};

/* What is kept between passes when some switch is set. */
struct observer {
    struct compile *compile;
    const struct debug_options *debug;
    VEC(const char *) names; /* of the rows so far, to count each pass's runs */
    VEC(struct timing) timings;
    struct text last_dump;
};

void compile_log(const struct compile *compile, const struct text *text)
{
    if (compile->options->log && text->chars.count)
        compile->options->log(compile->options->log_user, text->chars.items, text->chars.count);
}

static bool can_run(const struct compile *c, const struct pass *pass)
{
    if (pass->reads != c->stage)
        return false;
    return c->stage == HOLDS_MIR ? c->program.form == pass->requires
                                 : (c->module.form & pass->requires) == pass->requires;
}

/* Passes that need no inlining walk the functions by themselves. The module has the forms that
 * all functions are left with. */
static void run_on_ir(struct ir_module *module, const struct target *target,
                      const struct pass *pass)
{
    bool once = pass->is_whole || !(pass->requires & IR_FORM_INLINED);
    uint32_t before = module->form, after = UINT32_MAX;

    for (uint32_t index = once ? 1 : module->functions.count; index--;) {
        module->current = index;
        module->form = before;
        pass->on_ir(module, target);
        after &= module->form;
        arena_reset(module->scratch);
    }
    module->form = after;
}

static void run_on_mir(struct mir_program *entry, const struct pass *pass)
{
    for (uint32_t index = pass->is_whole ? 1 : mir_function_count(entry); index--;) {
        pass->on_mir(mir_function_at(entry, index));
        arena_reset(entry->scratch);
    }
}

static void run_pass(struct compile *c, const struct pass *pass)
{
    if (!can_run(c, pass))
        diag_fail(c->module.diag, GCNC_ERROR_INVALID_INPUT,
                  "the input is not in the form that '%s' requires; docs/passes.md lists the forms",
                  pass->id.name);
    c->current_pass = pass->id.name;
    if (pass->on_ir)
        run_on_ir(&c->module, &c->target, pass);
    else if (pass->on_mir)
        run_on_mir(&c->program, pass);
    else
        pass->on_compile(c);
    if (UNLIKELY(c->info.keeps_lines) && c->stage == HOLDS_MIR)
        mir_fill_origins(&c->program);
    arena_reset(c->module.scratch);
}

/* A dump given with no -start-after goes on from the first pass that can still read it. */
static bool is_due(const struct compile *c, const struct pass *pass)
{
    bool too_late = pass->reads < c->stage || (pass->reads == HOLDS_MIR && c->stage == HOLDS_MIR &&
                                               pass->requires < c->program.form);

    return (pass->levels >> c->options->level & 1) && !too_late &&
           !(c->output_kind == GCNC_OUTPUT_DUMP && pass->reads == HOLDS_MIR && pass->on_compile);
}

/* ---- Dumps ---- */

static struct text dump(const struct compile *c, struct arena *arena)
{
    struct text text = {.arena = arena};

    if (c->stage == HOLDS_IR)
        (c->options->debug.print_graph ? ir_print_graph : ir_print)(&text, &c->module);
    else if (c->stage == HOLDS_MIR)
        (c->options->debug.print_graph ? mir_print_graph : mir_print)(&text, &c->program);
    return text;
}

static void log_dump(const struct compile *c, const char *when, struct pass_name pass,
                     const struct text *text)
{
    struct text heading = {.arena = c->module.scratch};

    if (!text->chars.count)
        return;
    text_printf(&heading, "%s *** %s %s", c->options->debug.print_graph ? "//" : ";", when,
                pass.name);
    if (pass.run > 1)
        text_printf(&heading, ":%u", pass.run);
    text_puts(&heading, " ***\n");
    compile_log(c, &heading);
    compile_log(c, text);
}

static bool is_named(struct pass_name wanted, struct pass_name pass)
{
    return wanted.name && strcmp(wanted.name, pass.name) == 0 &&
           (!wanted.run || wanted.run == pass.run);
}

static bool is_listed(const pass_name_vec *list, struct pass_name pass)
{
    VEC_EACH(struct pass_name, wanted, list)
        if (is_named(*wanted, pass))
            return true;
    return false;
}

static void dump_after(struct observer *o, struct pass_name pass)
{
    bool wanted = o->debug->print_after_all || is_listed(&o->debug->print_after, pass);

    if (!wanted && !o->debug->print_changed)
        return;
    struct text text = dump(o->compile, o->debug->print_changed ? o->compile->module.arena
                                                                : o->compile->module.scratch);
    if (wanted || strcmp(text_string(&text), text_string(&o->last_dump)) != 0)
        log_dump(o->compile, "after", pass, &text);
    if (o->debug->print_changed)
        o->last_dump = text;
}

/* ---- Timing and checks ---- */

static uint64_t now_nanoseconds(void)
{
    struct timespec time = {0};

    (void)timespec_get(&time, TIME_UTC);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static void log_timings(const struct observer *o)
{
    struct text text = {.arena = o->compile->module.scratch};
    uint64_t total = 0;

    VEC_EACH(struct timing, timing, &o->timings)
        total += timing->nanoseconds;
    text_puts(&text, "; *** time by pass ***\n");
    for (uint32_t i = 0; i <= o->timings.count; i++) {
        struct timing row =
            i < o->timings.count ? o->timings.items[i] : (struct timing){"total", total};
        text_printf(&text, "; %-18s %8llu.%llu us %3llu%%\n", row.pass,
                    (unsigned long long)(row.nanoseconds / 1000),
                    (unsigned long long)(row.nanoseconds / 100 % 10),
                    (unsigned long long)(100 * row.nanoseconds / (total + !total)));
    }
    compile_log(o->compile, &text);
}

static void verify(const struct compile *c, const struct pass *pass)
{
    if (c->stage == HOLDS_IR)
        ir_verify(&c->module);
    if (c->stage == HOLDS_MIR)
        mir_verify(&c->program);
    if (pass->on_mir == pass_spill || pass->on_mir == pass_regalloc)
        regalloc_check(&c->program);
    arena_reset(c->module.scratch);
}

static void run_observed(struct observer *o, const struct pass *pass, struct pass_name name)
{
    struct compile *c = o->compile;

    if (is_listed(&o->debug->print_before, name)) {
        struct text text = dump(c, c->module.scratch);
        log_dump(c, "before", name, &text);
    }
    if (o->debug->remarks)
        remarks_before(c, pass);
    uint64_t start = o->debug->time_passes ? now_nanoseconds() : 0;
    run_pass(c, pass);
    if (o->debug->time_passes) {
        struct timing timing = {name.name, now_nanoseconds() - start};
        VEC_PUSH(c->module.arena, &o->timings, timing);
    }
    dump_after(o, name);
    if (o->debug->verify_each)
        verify(c, pass);
    if (o->debug->watch)
        o->debug->watch(o->debug->watcher, c, name);
}

/* ---- The loops ---- */

static struct pass_name name_next_run(struct observer *o, const struct pass *pass)
{
    struct pass_name name = {pass->id.name, 0};

    VEC_PUSH(o->compile->module.arena, &o->names, name.name);
    for (uint32_t i = 0; i < o->names.count; i++)
        name.run += strcmp(o->names.items[i], name.name) == 0;
    return name;
}

static void run_listed_passes(struct observer *o)
{
    if (o->compile->stage == HOLDS_SPIRV)
        run_pass(o->compile, next_pass(&(struct pass_cursor){0}));
    VEC_EACH(struct pass_name, listed, &o->debug->passes) {
        const struct pass *pass = find_pass(listed->name, strlen(listed->name), NULL);
        run_observed(o, pass, name_next_run(o, pass));
    }
}

static void run_observed_pipeline(struct observer *o)
{
    struct pass_cursor cursor = {0};
    bool started = !o->debug->start_after.name;

    for (const struct pass *pass; (pass = next_pass(&cursor));) {
        struct pass_name name = name_next_run(o, pass);
        if (started && is_due(o->compile, pass) && !is_listed(&o->debug->disabled, name))
            run_observed(o, pass, name);
        started |= is_named(o->debug->start_after, name);
        if (is_named(o->debug->stop_after, name))
            return;
    }
}

void run_passes(struct compile *compile)
{
    const struct debug_options *debug = &compile->options->debug;
    struct observer o = {
        .compile = compile, .debug = debug, .last_dump.arena = compile->module.arena};
    struct pass_cursor cursor = {0};

    if (compile->stage == HOLDS_SPIRV && debug->start_after.name)
        diag_fail(compile->module.diag, GCNC_ERROR_INVALID_ARGUMENT,
                  "-start-after needs a dump, not SPIR-V");
    compile->module.in_pipeline = !debug->only_passes;
    if (debug->only_passes)
        run_listed_passes(&o);
    else if (debug->any)
        run_observed_pipeline(&o);
    else
        for (const struct pass *pass; (pass = next_pass(&cursor));)
            if (is_due(compile, pass))
                run_pass(compile, pass);

    if (debug->remarks)
        remarks_log(compile);
    if (debug->time_passes)
        log_timings(&o);
    if (compile->stage != HOLDS_OUTPUT) {
        compile->output = dump(compile, compile->module.arena);
        compile->output_kind = GCNC_OUTPUT_DUMP;
    }
}
