#include "bench/profile.h"

#include <inttypes.h>
#include <stdlib.h>

static void print_figures(FILE *out, const gcnc_sim_profile_row *row)
{
    const uint64_t figures[] = {row->executions, row->issue_cycles, row->stall_cycles,
                                row->contention_cycles, row->memory_cycles};

    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        if (figures[i])
            fprintf(out, "%10" PRIu64 " ", figures[i]);
        else
            fprintf(out, "%10s ", "");
    }
}

static void add_row(gcnc_sim_profile_row *total, const gcnc_sim_profile_row *row)
{
    total->executions += row->executions;
    total->issue_cycles += row->issue_cycles;
    total->stall_cycles += row->stall_cycles;
    total->contention_cycles += row->contention_cycles;
    total->memory_cycles += row->memory_cycles;
}

/* Without its encoding. */
static void print_instruction(FILE *out, const char *line)
{
    size_t length = strcspn(line, ";\n");

    while (line[length - 1] == ' ')
        length--;
    fprintf(out, " %.*s\n", (int)length, line);
}

void profile_print(const struct session *session, const char *compiler, const gcnc_shader *shader)
{
    static const gcnc_sim_profile_row never_run;
    gcnc_sim_profile_row total = {0};
    FILE *out = session->job->out;
    const char *line;
    size_t index = 0;
    gcnc_status status = gcnc_shader_disassemble(session->job->compiler, shader, &line);

    if (status != GCNC_OK)
        diag_fail(session->diag, status, "%s", gcnc_context_message(session->job->compiler));
    fprintf(out, "; %s by %s: %" PRIu64 " SGPRs, %" PRIu64 " VGPRs, %" PRIu64 " waves per SIMD\n",
            session->job->path, compiler, gcnc_shader_property(shader, GCNC_PROPERTY_SGPRS),
            gcnc_shader_property(shader, GCNC_PROPERTY_VGPRS),
            gcnc_shader_property(shader, GCNC_PROPERTY_WAVES_PER_SIMD));
    fprintf(out, "%10s %10s %10s %10s %10s\n", "executed", "issue", "stall", "contention",
            "memory");
    for (; *line; line += strcspn(line, "\n") + 1) {
        const gcnc_sim_profile_row *row = gcnc_sim_profile_at(sim_of(session), index);
        if (row && row->offset_bytes == strtoll(line, NULL, 16))
            index++;
        else
            row = &never_run;
        add_row(&total, row);
        print_figures(out, row);
        print_instruction(out, line);
    }
    print_figures(out, &total);
    fputs(" in all\n\n", out);
}
