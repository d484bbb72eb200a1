/* passes.h: the table of passes, and the loop that runs it. */
#ifndef GCNC_COMPILER_PASSES_H
#define GCNC_COMPILER_PASSES_H

#include "compiler/options.h"
#include "machine/mir.h"
#include "passes/passes.h"

/* What a compile holds at the moment. */
enum stage { HOLDS_SPIRV, HOLDS_IR, HOLDS_MIR, HOLDS_OUTPUT };

struct compile {
    const gcnc_options *options;
    struct target target;
    struct shader_info info;
    enum stage stage;
    const char *current_pass;

    struct frontend_input input;
    struct ir_module module;
    struct mir_program program;
    struct text output;
    gcnc_output output_kind;
    remark_vec remarks;

    struct compile *fragment; /* of a vertex shader that is linked to one */
    struct link *link;        /* of that one, once its compile has begun */
};

/* The points at which a target may add passes of its own. */
enum hook {
    HOOK_NONE,
    HOOK_PRE_ISEL,
    HOOK_PRE_REGALLOC,
    HOOK_POST_REGALLOC,
    HOOK_PRE_EMIT,
    HOOK_COUNT
};

struct pass {
    gcnc_name id;
    uint8_t levels; /* a bit for each gcnc_level; none for a pass that only gcnc-opt runs */
    bool optional;  /* the code is right without it */
    enum stage reads;
    uint32_t requires; /* enum ir_form bits, or an enum mir_form */

    bool is_whole; /* it runs once, and not once for each function that is left after inline */

    /* One of these. */
    ir_pass *on_ir;
    void (*on_mir)(struct mir_program *program);
    void (*on_compile)(struct compile *compile);
    enum hook hook;
};

/* Steps through the table, with the target's passes in place of the hooks. Starts zeroed. */
struct pass_cursor {
    const struct pass *row, *added;
};

/* NULL past the last. */
const struct pass *next_pass(struct pass_cursor *cursor);

/* NULL if there is none. Unless `runs` is NULL, it gets the number of rows with that name. */
const struct pass *find_pass(const char *name, size_t length, uint32_t *runs);

/* Takes a compile from the stage that it is at to its output, as its options say. */
void run_passes(struct compile *compile);

/* Once it is known what is being compiled: a kernel takes the amdhsa ABI. */
void settle_abi(struct compile *compile);

/* The step `link`. That of a vertex shader runs all the passes of its fragment shader. */
void link_stages(struct compile *compile);

/* remarks.c: the remarks that no single pass makes, before a pass; and all of them, at the end. */
void remarks_before(struct compile *compile, const struct pass *pass);
void remarks_log(struct compile *compile);

void compile_log(const struct compile *compile, const struct text *text);

#endif
