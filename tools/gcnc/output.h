/* output.h: where gcnc's results go, and the make rules that describe them. */
#ifndef GCNC_TOOLS_GCNC_OUTPUT_H
#define GCNC_TOOLS_GCNC_OUTPUT_H

#include "tools/gcnc/input.h"

/* NULL where nothing is written. */
const char *output_path(struct arena *arena, const struct command *command, const char *input,
                        bool is_for_hsa);

/* A usage error if an output would replace an input or another output. */
void output_check_paths(const struct args *args, const struct command *command);

/* Writes the job's result, and for -MD its make rule. For -M the rule is the result. */
void output_write(const struct job *job, const struct command *command, struct bytes content,
                  const struct input *input);

#endif
