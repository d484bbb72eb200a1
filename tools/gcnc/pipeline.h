/* pipeline.h: the file of --pipeline. docs/abi.md has its format. */
#ifndef GCNC_TOOLS_GCNC_PIPELINE_H
#define GCNC_TOOLS_GCNC_PIPELINE_H

#include "gcnc/graphics.h"
#include "support/arena.h"

struct pipeline {
    gcnc_layout layout;
    bool has_layout; /* some line is about it */
    gcnc_graphics graphics;
    uint32_t subgroup_size;
};

/* Reports what is wrong with the file on standard error, and then returns false. */
bool pipeline_read(struct arena *arena, const char *path, struct pipeline *pipeline);

gcnc_status pipeline_apply(const struct pipeline *pipeline, gcnc_options *options);

#endif
