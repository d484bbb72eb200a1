/* diag.h: how work stops on an error.
 *
 * Everything that a compile allocates is in arenas, so there is nothing to unwind: diag_fail
 * records a message and jumps to the diag_try that started the work.
 */
#ifndef GCNC_SUPPORT_DIAG_H
#define GCNC_SUPPORT_DIAG_H

#include "gcnc/status.h"
#include "support/base.h"

#include <setjmp.h>

enum { DIAG_MESSAGE_BYTES = 1024 };

struct diag {
    jmp_buf *escape;
    gcnc_status status;
    char message[DIAG_MESSAGE_BYTES];
};

/* Runs work(data). Returns GCNC_OK, or the status that it failed with. Calls may nest. */
gcnc_status diag_try(struct diag *diag, void (*work)(void *data), void *data);

_Noreturn void diag_fail(struct diag *diag, gcnc_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Checks one of our own invariants, in every build: a driver gets an error, never an abort. */
#define DIAG_ASSERT(diag, condition) \
    (LIKELY(condition) ? (void)0 : diag_assertion_failed(diag, __func__, #condition))

_Noreturn void diag_assertion_failed(struct diag *diag, const char *function, const char *what);

#endif
