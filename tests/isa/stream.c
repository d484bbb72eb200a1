/* stream.c: streams one program with every kind of reference in it, for outputs_agree.py. */
#include "emit/streamer.h"

#include <stdio.h>
#include <stdlib.h>

struct job {
    struct arena arena;
    gcnc_output output;
    const char *name, *features;
};

static void stream_code(struct streamer *out, uint32_t data)
{
    enum { BEYOND_A_BRANCH = 33000 };
    const struct isa_inst nop = {.op = S_NOP};
    const struct isa_inst branch = {.op = S_CBRANCH_SCC1};
    uint32_t start = streamer_new_labels(out, 3), near = start + 1, far = start + 2;

    streamer_label(out, start);
    streamer_branch(out, &branch, near);
    streamer_long_jump(out, 0, start); /* close enough for an inline constant */
    streamer_label(out, near);
    streamer_branch(out, &branch, start);
    streamer_long_jump(out, 2, far);
    for (unsigned i = 0; i < BEYOND_A_BRANCH; i++)
        streamer_inst(out, &nop);
    streamer_label(out, far);
    streamer_long_jump(out, 4, near);
    streamer_address(out, 6, data);
    streamer_inst(out, &(struct isa_inst){.op = S_ENDPGM});
}

static void stream_program(void *data)
{
    static const unsigned char table[] = {0xff, 0xff, 0xff, 0xff, 1, 2, 3, 4, 5, 6, 7};
    struct job *job = data;
    struct target target = target_lookup(job->arena.diag, NULL, NULL, NULL, job->features);
    struct shader_info info = {.entry_point = job->name, .workgroup_size = {64, 2, 1}, .vgprs = 9};
    VEC_PUSH(&job->arena, &info.bindings, (gcnc_binding){1, 2, 7, 1, 32, 16, 0, 0});
    VEC_PUSH(&job->arena, &info.user_sgprs, (gcnc_user_sgpr){1, 1, 0, 1});

    struct streamer out = streamer_new(&job->arena, &target, job->output);
    uint32_t table_label = streamer_new_labels(&out, 1);
    streamer_comment(&out, "entry point %s", job->name);
    streamer_begin_symbol(&out, job->name, ELF_FUNCTION);
    stream_code(&out, table_label);
    streamer_end_symbol(&out);
    streamer_function_data(&out, table_label, table, sizeof table);
    streamer_metadata(&out, &info);
    struct text result = streamer_finish(&out);
    fwrite(result.chars.items, 1, result.chars.count, stdout);
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: isa-stream OUTPUT_KIND ENTRY_POINT FEATURES\n", stderr);
        return 2;
    }
    struct diag diag = {0};
    struct job job = {{.diag = &diag}, (gcnc_output)strtoul(argv[1], NULL, 10), argv[2], argv[3]};
    gcnc_status status = diag_try(&diag, stream_program, &job);
    arena_free(&job.arena);
    if (status != GCNC_OK)
        fprintf(stderr, "%s\n", diag.message);
    return status != GCNC_OK;
}
