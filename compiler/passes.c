/* passes.c: every pass, in order. Dumps, timing, verification and gcnc-opt all run off this. */
#include "compiler/passes.h"
#include "emit/program.h"
#include "ir/text.h"
#include "isel/isel.h"
#include "machine/liveness.h"
#include "machine/passes.h"
#include "regalloc/passes.h"

/* ---- The steps between stages, and the passes that only print ---- */

static void run_frontend(struct compile *c)
{
    c->input.keeps_debug_printf = c->target.abi == ABI_AMDHSA;
    c->input.target = (struct frontend_target){
        .has_dot_products = isa_has(&c->target, V_DOT4_I32_I8),
        .splits_workgroups = !target_has(&c->target, FEATURE_CU_MODE),
        .skews_integer_gathers = target_has_quirk(&c->target, QUIRK_SKEWED_INTEGER_GATHER),
        .has_narrow_flat_scratch = target_has_quirk(&c->target, QUIRK_NARROW_FLAT_SCRATCH)};
    frontend_translate(&c->module, &c->input);
    settle_abi(c);
    c->info.robust_buffer_access = c->options->robustness;
    if (c->options->layout)
        layout_apply(c->options->layout, &c->module);
    c->stage = HOLDS_IR;
}

static void run_isel(struct compile *c)
{
    struct text trace = {.arena = c->module.scratch};

    pass_isel(&c->module, &c->program, c->options->debug.debug_isel ? &trace : NULL);
    compile_log(c, &trace);
    c->stage = HOLDS_MIR;
}

static void run_emit(struct compile *c)
{
    c->output = emit_program(&c->program, c->output_kind, c->options->debug.verify_each);
    c->stage = HOLDS_OUTPUT;
}

#define DEFINE_PRINTER(name, print, what)                \
    static void name(struct compile *c)                  \
    {                                                    \
        struct text text = {.arena = c->module.scratch}; \
        print(&text, &c->what);                          \
        compile_log(c, &text);                           \
    }

DEFINE_PRINTER(print_dominators, ir_print_dominators, module)
DEFINE_PRINTER(print_loops, ir_print_loops, module)
DEFINE_PRINTER(print_uniformity, ir_print_uniformity, module)
DEFINE_PRINTER(print_liveness, mir_print_liveness, program)

/* ---- The table ---- */

enum {
    NEVER = 0,
    ONLY_O1 = 1 << GCNC_LEVEL_O1,
    ONLY_O2 = 1 << GCNC_LEVEL_O2,
    FROM_O2 = ONLY_O2 | 1 << GCNC_LEVEL_OS,
    FROM_O1 = FROM_O2 | ONLY_O1,
    ALWAYS = FROM_O1 | 1 << GCNC_LEVEL_O0,

    ANY_FORM = 0,
    STRUCTURED = IR_FORM_STRUCTURED,
    FLAT = STRUCTURED | IR_FORM_INLINED,
    CLOSED = FLAT | IR_FORM_LCSSA,
    LOWERED = FLAT | IR_FORM_ABI,
    ANALYSED = CLOSED | IR_FORM_DIVERGENCE,
    EXPANDED = CLOSED | LOWERED | IR_FORM_LEGAL,
    LEGAL = EXPANDED | ANALYSED,
    BANKED = LEGAL | IR_FORM_BANKS,
};

#define NEEDED false
#define OPTIONAL true
#define IR(name, run, levels, optional, form, what)                  \
    {                                                                \
        {name, what}, levels, optional, HOLDS_IR, form, .on_ir = run \
    }
#define MIR(name, run, levels, optional, form, what)                              \
    {                                                                             \
        {name, what}, levels, optional, HOLDS_MIR, MIR_FORM_##form, .on_mir = run \
    }
#define ALL_IR(name, run, levels, optional, form, what)                    \
    {                                                                      \
        {name, what}, levels, optional, HOLDS_IR, form, true, .on_ir = run \
    }
#define ALL_MIR(name, run, levels, optional, form, what)                                \
    {                                                                                   \
        {name, what}, levels, optional, HOLDS_MIR, MIR_FORM_##form, true, .on_mir = run \
    }
#define STEP(name, run, levels, stage, form, what)                           \
    {                                                                        \
        {name, what}, levels, NEEDED, HOLDS_##stage, form, .on_compile = run \
    }
#define HOOK(point)          \
    {                        \
        .hook = HOOK_##point \
    }
#define END                \
    {                      \
        .hook = HOOK_COUNT \
    }

/* clang-format off */
static const struct pass table[] = {
    /*   name                 run                     levels   is        requires */
    STEP("frontend",          run_frontend,           ALWAYS,  SPIRV,    ANY_FORM,   "read SPIR-V"),
    IR  ("unify-exits",       pass_unify_exits,       ALWAYS,  NEEDED,   ANY_FORM,   "give each function one way out"),
    IR  ("fix-irreducible",   pass_fix_irreducible,   ALWAYS,  NEEDED,   ANY_FORM,   "give every cycle one entry"),
    IR  ("structurize",       pass_structurize,       ALWAYS,  NEEDED,   ANY_FORM,   "order blocks and loops as a wave runs them"),
    IR  ("inline",            pass_inline,            ALWAYS,  NEEDED,   STRUCTURED, "replace calls by their callees"),
  ALL_IR("lower-calls",       pass_lower_calls,       ALWAYS,  NEEDED,   FLAT,       "fit arguments and results to the calling convention"),
    IR  ("lower-intrinsics",  pass_lower_intrinsics,  ALWAYS,  NEEDED,   FLAT,       "turn copies into loads and stores"),
    IR  ("infer-address-spaces", pass_infer_address_spaces, ALWAYS, NEEDED, FLAT,    "find the memory and the variable of each address"),
    IR  ("sroa",              pass_sroa,              ALWAYS,  OPTIONAL, FLAT,       "turn private variables into values"),
    IR  ("lower-printf",      pass_lower_printf,      ALWAYS,  NEEDED,   FLAT,       "write printf's records to its buffer"),
    IR  ("lcssa",             pass_lcssa,             ALWAYS,  NEEDED,   FLAT,       "make values leave loops through phis"),
    IR  ("dce",               pass_dce,               FROM_O1, OPTIONAL, ANY_FORM,   "delete dead code"),
    STEP("link",              link_stages,            ALWAYS,  IR,       FLAT,       "drop and pack the varyings between two stages"),
    IR  ("if-convert",        pass_if_convert,        FROM_O2, OPTIONAL, CLOSED,     "turn small ifs into selects"),
    IR  ("unroll",            pass_unroll,            ONLY_O2, OPTIONAL, CLOSED,     "write out loops of known count"),
    IR  ("infer-address-spaces", pass_infer_address_spaces, ONLY_O2, NEEDED, FLAT,   "find the memory and the variable of each address"),
    IR  ("promote-alloca",    pass_promote_alloca,    FROM_O1, OPTIONAL, FLAT,       "keep arrays in registers or LDS"),
    IR  ("gvn",               pass_gvn,               FROM_O2, OPTIONAL, FLAT,       "remove repeated loads and dead stores"),
    IR  ("helper-lanes",      pass_helper_lanes,      ALWAYS,  NEEDED,   FLAT,       "find the need for whole quads, and guard writes"),
    IR  ("combine-atomics",   pass_combine_atomics,   FROM_O2, OPTIONAL, CLOSED,     "let one lane do a wave's atomics"),
    IR  ("narrow-division",   pass_narrow_division,   ONLY_O2, OPTIONAL, FLAT,       "divide in 32 bits where a kernel's operands fit"),
    IR  ("split-addresses",   pass_split_addresses,   FROM_O1, OPTIONAL, CLOSED,     "part a kernel's addresses into scalar, vector and constant"),
    IR  ("expand-atomics",    pass_expand_atomics,    ALWAYS,  NEEDED,   FLAT,       "loop where an atomic has no instruction"),
    IR  ("scale-floats",      pass_scale_floats,      ALWAYS,  NEEDED,   FLAT,       "keep estimates precise in every float mode"),
    IR  ("dce",               pass_dce,               FROM_O2, OPTIONAL, ANY_FORM,   "delete dead code"),
    IR  ("uniformity",        pass_uniformity,        FROM_O2, NEEDED,   CLOSED,     "find what is the same in all lanes"),
    IR  ("reassociate",       pass_reassociate,       FROM_O2, OPTIONAL, ANALYSED,   "regroup sums and products, and split offsets"),
  ALL_IR("lower-abi",         pass_lower_abi,         ALWAYS,  NEEDED,   FLAT,       "place descriptors, push constants and built-ins"),
    IR  ("simplify-cfg",      pass_simplify_cfg,      FROM_O1, OPTIONAL, FLAT,       "remove empty blocks and constant branches"),
    IR  ("split-offsets",     pass_split_offsets,     ONLY_O1, OPTIONAL, FLAT,       "move constants out of addresses"),
    IR  ("uniformity",        pass_uniformity,        FROM_O1, NEEDED,   CLOSED,     "find what is the same in all lanes"),
    IR  ("vectorize-memory",  pass_vectorize_memory,  FROM_O1, OPTIONAL, ANALYSED,   "merge neighbouring loads and stores"),
    IR  ("pair-halves",       pass_pair_halves,       FROM_O2, OPTIONAL, FLAT,       "pack two 16-bit operations into one"),
    HOOK(PRE_ISEL),
    IR  ("dce",               pass_dce,               ALWAYS,  OPTIONAL, ANY_FORM,   "delete dead code"),
    IR  ("uniformity",        pass_uniformity,        ALWAYS,  NEEDED,   CLOSED,     "find what is the same in all lanes"),
    IR  ("sink",              pass_sink,              FROM_O2, OPTIONAL, ANALYSED,   "move values to the branch that uses them"),
    IR  ("licm",              pass_licm,              FROM_O2, OPTIONAL, ANALYSED,   "move invariants out of loops"),
    IR  ("regbank",           pass_regbank,           ALWAYS,  NEEDED,   LEGAL,      "split values between SGPRs and VGPRs"),
    STEP("isel",              run_isel,               ALWAYS,  IR,       BANKED,     "select instructions"),
    HOOK(PRE_REGALLOC),
    MIR ("schedule",          pass_schedule,          FROM_O2, OPTIONAL, EXEC,       "start loads early"),
    MIR ("spill",             pass_spill,             ALWAYS,  NEEDED,   EXEC,       "keep in memory what has no register"),
    MIR ("regalloc",          pass_regalloc,          ALWAYS,  NEEDED,   EXEC,       "assign registers"),
    HOOK(POST_REGALLOC),
    MIR ("lower-copies",      pass_lower_copies,      ALWAYS,  NEEDED,   ALLOCATED,  "turn copies into moves"),
    MIR ("simplify-branches", pass_simplify_branches, FROM_O1, OPTIONAL, HARDWARE,   "remove needless branches and exec writes"),
    HOOK(PRE_EMIT),
    MIR ("relax-branches",    pass_relax_branches,    ALWAYS,  NEEDED,   HARDWARE,   "lengthen branches that do not reach"),
    STEP("emit",              run_emit,               ALWAYS,  MIR,      MIR_FORM_HARDWARE, "write code, assembly or an object"),

    IR  ("fold",              pass_fold,              NEVER,   OPTIONAL, FLAT,       "apply the builder's simplifications"),
    IR  ("waterfall",         pass_waterfall,         NEVER,   NEEDED,   ANALYSED | LOWERED, "loop over divergent descriptors; regbank runs it"),
  ALL_IR("kernel-features",   pass_kernel_features,   NEVER,   NEEDED,   FLAT,       "list a kernel's registers and hidden arguments; lower-abi runs it"),
    STEP("print-dominators",  print_dominators,       NEVER,   IR,       ANY_FORM,   "show the dominator tree"),
    STEP("print-loops",       print_loops,            NEVER,   IR,       ANY_FORM,   "show the loops"),
    STEP("print-uniformity",  print_uniformity,       NEVER,   IR,       ANALYSED,   "show what is divergent"),
    STEP("print-liveness",    print_liveness,         NEVER,   MIR,      MIR_FORM_EXEC, "show live values and pressure"),
    END,
};

/* What the amdgcn target adds at each hook. */
static const struct pass *const amdgcn_hooks[HOOK_COUNT] = {
    [HOOK_PRE_ISEL] = (const struct pass[]){
    IR  ("lower-images",      pass_lower_images,      ALWAYS,  NEEDED,   FLAT,       "give images the hardware's coordinates"),
    IR  ("legalize",          pass_legalize,          ALWAYS,  NEEDED,   LOWERED,    "expand what has no instruction"),
    IR  ("lower-shuffles",    pass_lower_shuffles,    ALWAYS,  NEEDED,   EXPANDED,   "let shuffles reach the other half of a wave"),
    END},
    [HOOK_PRE_REGALLOC] = (const struct pass[]){
    MIR ("lower-exec",        pass_lower_exec,        ALWAYS,  NEEDED,   SELECTED,   "turn lanes' branches into exec masks"),
    END},
    [HOOK_POST_REGALLOC] = (const struct pass[]){
 ALL_MIR("frame-lowering",    pass_frame_lowering,    ALWAYS,  NEEDED,   ALLOCATED,  "give spills and variables memory, and calls their code"),
    END},
    [HOOK_PRE_EMIT] = (const struct pass[]){
    MIR ("shrink",            pass_shrink,            FROM_O1, OPTIONAL, HARDWARE,   "use short encodings"),
    MIR ("schedule-post",     pass_schedule_post,     FROM_O2, OPTIONAL, HARDWARE,   "put useful instructions in place of nops"),
    MIR ("null-export",       pass_null_export,       ALWAYS,  NEEDED,   HARDWARE,   "end a pixel wave that has no lane left"),
    MIR ("waitcnt",           pass_waitcnt,           ALWAYS,  NEEDED,   HARDWARE,   "wait for memory where its results are used"),
    MIR ("export-waits",      pass_export_waits,      ALWAYS,  NEEDED,   HARDWARE,   "wait for exports before their data changes"),
    MIR ("clauses",           pass_clauses,           FROM_O2, OPTIONAL, HARDWARE,   "mark runs of loads that belong together"),
    MIR ("hazards",           pass_hazards,           ALWAYS,  NEEDED,   HARDWARE,   "add the wait states that the hardware lacks"),
    END},
};
/* clang-format on */

const struct pass *next_pass(struct pass_cursor *cursor)
{
    for (;;) {
        if (cursor->added && cursor->added->hook == HOOK_NONE)
            return cursor->added++;
        cursor->row = cursor->row ? cursor->row + 1 : table;
        if (cursor->row->hook == HOOK_COUNT)
            return NULL;
        if (cursor->row->hook == HOOK_NONE)
            return cursor->row;
        cursor->added = amdgcn_hooks[cursor->row->hook];
    }
}

const struct pass *find_pass(const char *name, size_t length, uint32_t *runs)
{
    struct pass_cursor cursor = {0};
    const struct pass *first = NULL;
    uint32_t count = 0;

    for (const struct pass *pass; (pass = next_pass(&cursor));)
        if (strlen(pass->id.name) == length && memcmp(pass->id.name, name, length) == 0 && !count++)
            first = pass;
    if (runs)
        *runs = count;
    return first;
}

const gcnc_name *gcnc_pass_at(size_t index)
{
    struct pass_cursor cursor = {0};
    const struct pass *pass = next_pass(&cursor);

    for (; pass && index; index--)
        pass = next_pass(&cursor);
    return pass ? &pass->id : NULL;
}
