/* filter.h: runs another program, from bytes to bytes. */
#ifndef GCNC_TOOLS_COMMON_FILTER_H
#define GCNC_TOOLS_COMMON_FILTER_H

#include "tools/common/file.h"

/* `command` ends with NULL, and its program is looked for in PATH; there is no shell. Returns the
 * standard output. If the program fails, so does this, with the start of what the program said. */
struct bytes filter_through(struct arena *arena, const char *const *command, struct bytes input);

/* The same, but all that the program says goes to `messages`. */
struct bytes filter_with_messages(struct arena *arena, const char *const *command,
                                  struct bytes input, FILE *messages);

#endif
