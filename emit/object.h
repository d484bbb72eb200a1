/* object.h: the streamer's ELF output. */
#ifndef GCNC_EMIT_OBJECT_H
#define GCNC_EMIT_OBJECT_H

#include "emit/streamer.h"

/* A relocatable object with the code, the symbols and the note. */
struct text object_write(const struct streamer *program);

/* The same for amdhsa: a shared object. */
struct text code_object_write(const struct streamer *program);

#endif
