/* bisect.c: the IR is interpreted after each of its passes in turn. Despite the name they are all
 * tried in order, since a later pass may hide an earlier one's fault. Machine IR cannot be run
 * until it is finished, so there the checkers and the simulator get their say. Then each optional
 * pass is left out: those on the IR too, since the interpreter does not see races.
 */
#include "tools/run/bisect.h"

#include "support/text.h"

struct search {
    const struct job *job;
    const struct subject *subject;
    const struct run_settings *settings; /* the user's, and -verify-each */
};

struct outcome run_subject(const struct job *job, const struct subject *subject,
                           const struct run_settings *settings)
{
    return subject->script ? session_run(job, subject->script, settings)
                           : opencl_run(job, &subject->opencl, settings);
}

/* The pass at an index, as flags name it: "dce", or "dce:2" for its second run. */
static const char *name_of_run(struct arena *arena, size_t index)
{
    const char *name = gcnc_pass_at(index)->name;
    struct text text = {.arena = arena};
    unsigned runs = 0, earlier_runs = 0;

    for (size_t i = 0; gcnc_pass_at(i); i++) {
        bool same = strcmp(gcnc_pass_at(i)->name, name) == 0;
        runs += same;
        earlier_runs += same && i < index;
    }
    if (runs == 1)
        return name;
    text_printf(&text, "%s:%u", name, earlier_runs + 1);
    return text_string(&text);
}

static struct outcome run_with(const struct search *search, const struct device *device,
                               const char *flag, const char *pass)
{
    struct run_settings settings = *settings_with(search->job->arena, search->settings, flag, pass);

    settings.device = device;
    return run_subject(search->job, search->subject, &settings);
}

/* Returns whether it found the fault. */
static bool search_ir(const struct search *search)
{
    size_t next = 0;

    for (const char *pass = ""; strcmp(pass, LAST_IR_PASS) != 0; next++) {
        pass = name_of_run(search->job->arena, next);
        struct outcome outcome = run_with(search, &ir_device, "stop-after", pass);

        if (outcome.verdict == VERDICT_FAILED) {
            fprintf(search->job->out, "first wrong after %s%s: %s\n", pass,
                    next ? "" : ", unless the script is", outcome.reason);
            return true;
        }
    }
    return false;
}

/* The interpreter has no rasteriser. */
static bool draws(const struct amber_script *script)
{
    if (!script)
        return false;
    VEC_EACH(const struct amber_command, command, &script->commands)
        if (command->kind == AMBER_DRAW)
            return true;
    return false;
}

static void search_back_end(const struct search *search)
{
    struct outcome checked = run_subject(search->job, search->subject, search->settings);
    const char *of_ir =
        draws(search->subject->script) ? "a draw's IR cannot be interpreted" : "the IR is right";
    FILE *out = search->job->out;
    unsigned cures = 0;

    if (checked.status == GCNC_ERROR_INTERNAL) {
        fprintf(out, "%s, and a check in the back end fails: %s\n", of_ir, checked.reason);
        return;
    }
    if (checked.broken_pass) {
        fprintf(out, "%s, and %s has not done its job: %s\n", of_ir, checked.broken_pass,
                checked.reason);
        return;
    }
    fprintf(out, "%s; ",
            draws(search->subject->script) ? of_ir : "the IR interpreter finds nothing wrong");
    for (size_t i = 0; gcnc_pass_at(i); i++) {
        const char *pass = name_of_run(search->job->arena, i);
        if (run_with(search, &sim_device, "disable-pass", pass).verdict == VERDICT_PASSED)
            fprintf(out, "%s %s", cures++ ? ", or without" : "the script passes without", pass);
    }
    fputs(cures ? "\n" : "no optional pass makes a difference\n", out);
}

void bisect(const struct job *job, const struct subject *subject,
            const struct run_settings *settings)
{
    struct run_settings checked = *settings_with(job->arena, settings, "verify-each", NULL);
    struct search search = {job, subject, &checked};

    checked.is_quiet = true;
    fprintf(job->out, "BISECT %s: ", job->path);
    if (draws(subject->script) || !search_ir(&search))
        search_back_end(&search);
}
