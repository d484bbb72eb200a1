/* msgpack.h: a reader of MessagePack, the form of a code object's metadata. */
#ifndef GCNC_SIM_MSGPACK_H
#define GCNC_SIM_MSGPACK_H

#include "support/arena.h"

/* A place in the bytes. Reading past their end, or a value of the wrong type, fails through the
 * arena's diag. */
struct msgpack {
    const uint8_t *next, *end;
    struct arena *arena;
};

/* Each returns how many entries or items follow. */
uint32_t msgpack_map(struct msgpack *reader);
uint32_t msgpack_array(struct msgpack *reader);

uint32_t msgpack_u32(struct msgpack *reader);
const char *msgpack_string(struct msgpack *reader);

/* Passes over one value with all that it holds. */
void msgpack_skip(struct msgpack *reader);

#endif
