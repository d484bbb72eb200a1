/* mir_fixture.h: machine IR programs for unit tests, made from text. */
#ifndef GCNC_TESTS_UNIT_MIR_FIXTURE_H
#define GCNC_TESTS_UNIT_MIR_FIXTURE_H

#include "machine/text.h"
#include "machine/verify.h"
#include "tests/unit/harness.h"

struct mir_fixture {
    struct diag diag;
    struct arena arena, scratch;
    struct target target;
    struct shader_info info;
    struct mir_program program;
    const char *text;
    void (*test)(struct mir_program *program, void *data);
    void *data;
};

static inline void mir_fixture_run(void *data)
{
    struct mir_fixture *fixture = data;

    fixture->target = target_lookup(&fixture->diag, NULL, NULL, NULL, NULL);
    fixture->program = (struct mir_program){.arena = &fixture->arena,
                                            .scratch = &fixture->scratch,
                                            .diag = &fixture->diag,
                                            .target = &fixture->target,
                                            .info = &fixture->info};
    mir_parse(&fixture->program, fixture->text, strlen(fixture->text));
    fixture->test(&fixture->program, fixture->data);
}

/* Parses the text and hands the program to `test`. The diag has the message of any failure. */
static inline struct diag
with_mir(const char *text, void (*test)(struct mir_program *program, void *data), void *data)
{
    struct mir_fixture fixture = {.text = text, .test = test, .data = data};

    fixture.arena.diag = fixture.scratch.diag = &fixture.diag;
    diag_try(&fixture.diag, mir_fixture_run, &fixture);
    arena_free(&fixture.arena);
    arena_free(&fixture.scratch);
    return fixture.diag;
}

/* The same, for a test that must not fail. */
static inline bool
expect_with_mir(const char *text, void (*test)(struct mir_program *program, void *data), void *data)
{
    struct diag diag = with_mir(text, test, data);
    return EXPECT_STREQ(diag.message, "");
}

/* A program and part of the message that it must draw, or "" if it must be accepted. */
struct mir_case {
    const char *message;
    const char *text;
};

static inline void expect_mir_cases(const struct mir_case *cases, size_t count, gcnc_status status,
                                    void (*test)(struct mir_program *program, void *data))
{
    for (const struct mir_case *each = cases; each != cases + count; each++) {
        if (!each->message[0]) {
            expect_with_mir(each->text, test, NULL);
            continue;
        }
        struct diag diag = with_mir(each->text, test, NULL);
        if (EXPECT_CONTAINS(diag.message, each->message))
            EXPECT_EQ(diag.status, status);
    }
}

#define SELECTED "gcnc-mir 1\nform selected\n"
#define EXEC "gcnc-mir 1\nform exec\n"
#define ALLOCATED "gcnc-mir 1\nform allocated\n"
#define HARDWARE "gcnc-mir 1\nform hardware\n"

#endif
