/* read_script.c: gcnc-run's parsers, of AmberScript and of piglit's OpenCL tests. */
#include "tests/fuzz/readers.h"
#include "tools/run/amber.h"
#include "tools/run/opencl.h"

#include <stdlib.h>

/* A line may rightly ask for a buffer of a gigabyte, which would take the fuzzer seconds to fill.
 */
enum { MOST_BYTES_GRANTED = 1 << 17 };

/* The linker sends the parser here, so that a script never opens a file of this machine: each file
 * holds its own name. */
struct bytes __wrap_file_read_referenced(struct arena *arena, const char *path);

struct bytes __wrap_file_read_referenced(struct arena *arena, const char *path)
{
    return (struct bytes){arena_string(arena, path, strlen(path)), strlen(path)};
}

static void *allocate(void *diag, size_t bytes)
{
    DIAG_ASSERT(diag, bytes <= (size_t)AMBER_MAX_BUFFER_BYTES + MOST_BYTES_GRANTED);
    if (bytes > MOST_BYTES_GRANTED)
        diag_fail(diag, GCNC_ERROR_LIMIT, "too large for the fuzzer");
    return malloc(bytes);
}

static void release(void *diag, void *memory)
{
    (void)diag;
    free(memory);
}

void read_script(struct arena *arena, struct bytes input)
{
    arena->allocator = (gcnc_allocator){allocate, release, arena->diag};
    input = file_as_text(arena, input);
    if (input.data[0] != '#') {
        opencl_parse(arena, input.data);
        return;
    }
    struct amber_script *script = amber_parse(arena, "script", input);
    VEC_EACH(const struct amber_buffer, buffer, &script->buffers)
        use_bytes(buffer->initial, buffer->size_bytes);
}
