/* given.h: reading the structures that a caller fills, which may be of an older or newer size. */
#ifndef GCNC_COMPILER_GIVEN_H
#define GCNC_COMPILER_GIVEN_H

#include "support/diag.h"

#define END_OF(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))

#define REFUSE_ARGUMENT(diag, ...) diag_fail(diag, GCNC_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

static inline void copy_sized(void *to, size_t to_bytes, const void *from, size_t from_bytes)
{
    memset(to, 0, to_bytes);
    memcpy(to, from, from_bytes < to_bytes ? from_bytes : to_bytes);
}

#endif
