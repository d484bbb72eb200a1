/* options.h: what a gcnc_options holds. */
#ifndef GCNC_COMPILER_OPTIONS_H
#define GCNC_COMPILER_OPTIONS_H

#include "compiler/graphics.h"
#include "compiler/layout.h"
#include "frontend/frontend.h"
#include "target/target.h"

/* A pass as the command line names it: "dce", or "dce:2" for its second run. */
struct pass_name {
    const char *name; /* as in the pass table; NULL for none */
    uint32_t run;     /* 0 for every one */
};

typedef VEC(struct pass_name) pass_name_vec;

struct compile;

/* Sees a compile after each pass. For tools that are linked to the library's insides. */
typedef void pass_watcher(void *watcher, struct compile *compile, struct pass_name pass);

struct debug_options {
    pass_name_vec print_before, print_after, disabled, passes;
    struct pass_name stop_after, start_after;
    bool any;         /* whether any switch is set */
    bool only_passes; /* `passes` replaces the pipeline, even if it is empty */
    bool print_after_all, print_changed, print_graph, verify_each, time_passes, debug_isel, no_fold;
    bool remarks;
    pass_watcher *watch; /* or NULL */
    void *watcher;
    uint32_t max_sgprs, max_vgprs;
};

/* Whatever changes the result of a compile belongs in cache_key.c too. */
struct gcnc_options {
    struct arena arena;
    struct diag diag;

    struct target target;        /* its processor is NULL for the default */
    struct target kernel_target; /* the same, but amdhsa unless a triple was given */
    gcnc_level level;
    gcnc_robustness robustness;
    gcnc_keep_calls keep_calls;
    uint32_t kernel_maths;
    gcnc_output output;
    uint32_t subgroup_size;
    bool keeps_lines;
    struct layout *layout; /* or NULL */
    struct graphics_state graphics;
    gcnc_stage stage;
    const char *entry_point;
    VEC(struct specialization) specializations;
    VEC(const struct frontend_library *) libraries;
    gcnc_log_function *log;
    void *log_user;
    struct debug_options debug;
};

void options_watch(gcnc_options *options, pass_watcher *watch, void *watcher);

const gcnc_options *options_or_defaults(const gcnc_options *options);

#endif
