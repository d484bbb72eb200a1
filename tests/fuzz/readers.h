/* readers.h: the harnesses. Each gives any bytes to one of gcnc's readers, and uses what it read.
 *
 * The input is aligned and terminated, as file_read's is. A harness may fail through the arena's
 * diag, which is a refusal unless the status is GCNC_ERROR_INTERNAL.
 */
#ifndef GCNC_TESTS_FUZZ_READERS_H
#define GCNC_TESTS_FUZZ_READERS_H

#include "tools/common/file.h"

enum input_form { FORM_TEXT, FORM_BYTES, FORM_SPIRV };

struct reader {
    const char *name;
    void (*read)(struct arena *arena, struct bytes input);
    enum input_form form;
};

void read_spirv(struct arena *arena, struct bytes input);
void read_dump(struct arena *arena, struct bytes input);
void read_stored(struct arena *arena, struct bytes input);
void read_assembly(struct arena *arena, struct bytes input);
void read_elf(struct arena *arena, struct bytes input);
void read_script(struct arena *arena, struct bytes input);

/* NULL if there is none. */
const struct reader *reader_named(const char *name);

/* Returns false at a finding that leaves the process alive, whose message is then in `diag`. */
bool reader_survives(const struct reader *reader, const void *data, size_t bytes,
                     struct diag *diag);

/* Touches every byte, for the sanitizers to check. */
void use_bytes(const void *data, size_t bytes);
void use_string(const char *string);

/* An input of SPIR-V may hold a second module: a fragment shader to link, or a library. */
size_t first_module_words(const uint32_t *words, size_t word_count);

#endif
