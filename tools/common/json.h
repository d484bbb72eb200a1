/* json.h: writing users' text into JSON. */
#ifndef GCNC_TOOLS_COMMON_JSON_H
#define GCNC_TOOLS_COMMON_JSON_H

#include "support/text.h"

/* The string may hold any bytes: those that are not UTF-8 are read as Latin-1. The result has no
 * `<`, so it can stand inside HTML. */
void json_put_string(struct text *text, const char *string);

#endif
