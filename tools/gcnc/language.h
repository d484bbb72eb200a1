/* language.h: what an input holds, as its name and its content tell. Extensions may be in upper
 * case, and there may be two. */
#ifndef GCNC_TOOLS_GCNC_LANGUAGE_H
#define GCNC_TOOLS_GCNC_LANGUAGE_H

#include "tools/gcnc/command.h"

/* "comp" for blur.comp, blur.comp.glsl and BLUR.COMP. NULL if the name tells none. */
const char *stage_of_path(struct arena *arena, const char *path);

/* LANGUAGE_UNKNOWN if neither the command nor the file tells. */
enum language language_of(struct arena *arena, const struct command *command, const char *path,
                          struct bytes file);

/* Whether its extension is that of a language or a stage. */
bool path_looks_like_input(struct arena *arena, const char *path);

#endif
