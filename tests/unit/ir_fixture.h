/* ir_fixture.h: a module from text, for tests. */
#ifndef GCNC_TESTS_UNIT_IR_FIXTURE_H
#define GCNC_TESTS_UNIT_IR_FIXTURE_H

#include "ir/text.h"
#include "ir/verify.h"
#include "tools/interp/interp.h"

/* It points into itself, so it stays where it was opened. */
struct ir_fixture {
    struct diag diag;
    struct arena arena, scratch;
    struct shader_info info;
    struct ir_module module;
    const char *text;
};

static inline void ir_fixture_load(void *data)
{
    struct ir_fixture *fixture = data;

    ir_parse(&fixture->module, fixture->text, strlen(fixture->text));
    ir_verify(&fixture->module);
}

/* Opens it with an empty module. */
static inline void ir_fixture_init(struct ir_fixture *f)
{
    *f = (struct ir_fixture){
        .arena.diag = &f->diag,
        .scratch.diag = &f->diag,
        .module = {&f->arena, &f->scratch, &f->diag, &f->info, .wave_size = 64},
    };
}

/* Whether the text parses and verifies. Close the fixture either way. */
static inline bool ir_fixture_open(struct ir_fixture *f, const char *text)
{
    ir_fixture_init(f);
    f->text = text;
    return diag_try(&f->diag, ir_fixture_load, f) == GCNC_OK;
}

static inline const char *ir_fixture_print(struct ir_fixture *fixture)
{
    struct text text = {.arena = &fixture->arena};

    ir_print(&text, &fixture->module);
    return text_string(&text);
}

static inline void ir_fixture_close(struct ir_fixture *fixture)
{
    arena_free(&fixture->arena);
    arena_free(&fixture->scratch);
}

enum { OUT_ADDRESS = 0x1000, OUT_WORDS = 128 };

/* For a module from before lower-abi, whose only binding is a buffer of `words`. */
static inline void interpret_one_workgroup(const struct ir_module *module,
                                           uint32_t words[OUT_WORDS])
{
    struct interp_region out = {OUT_ADDRESS, (uint8_t *)words, OUT_WORDS * sizeof *words, false};
    struct interp_descriptor descriptor = {{OUT_ADDRESS, 0, (uint32_t)out.size_bytes}};

    interp_run(module, &(struct interp_dispatch){.workgroup_count = {1, 1, 1},
                                                 .step_limit = 200000,
                                                 .regions = {&out, 1, 1},
                                                 .descriptors =
                                                     &(interp_descriptor_vec){&descriptor, 1, 1}});
}

#endif
