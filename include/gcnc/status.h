/* status.h: what libgcnc's calls return. */
#ifndef GCNC_STATUS_H
#define GCNC_STATUS_H

#if defined(__GNUC__)
#define GCNC_API __attribute__((visibility("default")))
#else
#define GCNC_API
#endif

/* Later versions may add errors: treat every value but GCNC_OK as a failure. */
typedef enum gcnc_status {
    GCNC_OK = 0,
    GCNC_ERROR_INVALID_INPUT = 1, /* the input breaks the rules of its format */
    GCNC_ERROR_UNSUPPORTED = 2,   /* the input is valid, but gcnc or the processor cannot do it */
    GCNC_ERROR_LIMIT = 3,         /* the input is past a documented limit */
    GCNC_ERROR_INVALID_ARGUMENT = 4, /* the caller asked for something that does not exist */
    GCNC_ERROR_OUT_OF_MEMORY = 5,
    GCNC_ERROR_INTERNAL = 6 /* a bug in gcnc */
} gcnc_status;

#endif
