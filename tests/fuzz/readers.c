#include "tests/fuzz/readers.h"

static const struct reader readers[] = {
    {"spirv", read_spirv, FORM_SPIRV},   {"dump", read_dump, FORM_TEXT},
    {"stored", read_stored, FORM_BYTES}, {"assembly", read_assembly, FORM_TEXT},
    {"elf", read_elf, FORM_BYTES},       {"script", read_script, FORM_TEXT},
};

const struct reader *reader_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (strcmp(readers[i].name, name) == 0)
            return &readers[i];
    return NULL;
}

struct trial {
    const struct reader *reader;
    struct arena arena;
    struct bytes input;
};

static void try_input(void *data)
{
    struct trial *trial = data;

    trial->input.data = arena_string(&trial->arena, trial->input.data, trial->input.size);
    trial->reader->read(&trial->arena, trial->input);
}

bool reader_survives(const struct reader *reader, const void *data, size_t bytes, struct diag *diag)
{
    struct trial trial = {reader, {.diag = diag}, {data, bytes}};
    gcnc_status status = diag_try(diag, try_input, &trial);

    arena_free(&trial.arena);
    return status == GCNC_OK ||
           (status != GCNC_ERROR_INTERNAL && status != GCNC_ERROR_OUT_OF_MEMORY && *diag->message);
}

void use_bytes(const void *data, size_t bytes)
{
    static volatile char sink;
    char copy[256];

    for (size_t at = 0; at < bytes; at += sizeof copy) {
        memcpy(copy, (const char *)data + at, bytes - at < sizeof copy ? bytes - at : sizeof copy);
        sink = (char)(sink ^ copy[0]);
    }
}

void use_string(const char *string)
{
    use_bytes(string, strlen(string) + 1);
}
