/* stats.h: the lines that --stats and --reflect print for an entry point. */
#ifndef GCNC_TOOLS_GCNC_STATS_H
#define GCNC_TOOLS_GCNC_STATS_H

#include "support/text.h"
#include "tools/gcnc/command.h"

void stats_append(struct text *text, enum stats_format format, const char *path,
                  const gcnc_shader *shader, double compile_microseconds);

/* The object of --stats=json, without the time and the closing brace. */
void stats_open_json(struct text *text, const char *path, const gcnc_shader *shader);

/* `vertex` is the shader that a fragment shader is linked to, or NULL. */
void stats_append_reflection(struct text *text, const char *path, const gcnc_shader *shader,
                             const gcnc_shader *vertex);

#endif
