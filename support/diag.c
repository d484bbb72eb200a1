#include "support/diag.h"

#include <stdarg.h>
#include <stdio.h>

gcnc_status diag_try(struct diag *diag, void (*work)(void *data), void *data)
{
    jmp_buf escape;
    jmp_buf *outer = diag->escape;

    diag->escape = &escape;
    diag->status = GCNC_OK;
    diag->message[0] = '\0';
    if (!setjmp(escape)) {
        work(data);
        diag->status = GCNC_OK; /* a nested attempt may have failed and been handled */
    }
    diag->escape = outer;
    return diag->status;
}

void diag_fail(struct diag *diag, gcnc_status status, const char *format, ...)
{
    /* Formatted aside, so that a caller may quote the previous message in the new one. */
    char message[DIAG_MESSAGE_BYTES];
    va_list args;

    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    memcpy(diag->message, message, strlen(message) + 1);
    diag->status = status;
    longjmp(*diag->escape, 1);
}

void diag_assertion_failed(struct diag *diag, const char *function, const char *what)
{
    diag_fail(diag, GCNC_ERROR_INTERNAL, "internal error: %s: expected %s", function, what);
}
