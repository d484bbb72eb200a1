/* shader_note.h: the ELF note that tells a driver how to run a shader. docs/assembly.md has its
 * layout. */
#ifndef GCNC_TARGET_SHADER_NOTE_H
#define GCNC_TARGET_SHADER_NOTE_H

#include "target/shader_info.h"

#define SHADER_NOTE_SECTION ".note.gcnc"

struct shader_note {
    struct target target;
    struct shader_info info;
    uint32_t rsrc1, rsrc2;
};

/* A piece of the note: dwords, or a string that zeros pad to a dword. */
struct shader_note_row {
    const char *name;
    const void *data;
    uint32_t bytes; /* of a string: with its terminator, without the padding */
    bool is_string;
};

typedef VEC(struct shader_note_row) shader_note_rows;

/* The whole note, from its header on. The rows point into `info` and the arena. */
shader_note_rows shader_note_write(struct arena *arena, const struct target *target,
                                   const struct shader_info *info);

/* Reads the contents of SHADER_NOTE_SECTION into the arena. Fails if the note is damaged, or is for
 * an unknown version or processor. */
struct shader_note shader_note_read(struct arena *arena, const void *data, size_t bytes);

#endif
