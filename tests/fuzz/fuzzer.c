/* fuzzer.c: gcnc-fuzz, the harnesses under libFuzzer. It leaves flags with two dashes to us:
 *
 *   --reader=NAME       which harness
 *   --cpu-seconds=N     stop after that much processor time, however busy the machine is
 *   --collect=FOLDER    go on after internal errors, and keep the smallest input of each kind
 */
#include "tests/fuzz/mutators.h"
#include "tests/fuzz/readers.h"

#include <ctype.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

GCNC_API int LLVMFuzzerInitialize(int *argc, char ***argv);
GCNC_API int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);
GCNC_API size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t bytes, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t bytes, size_t room);

static const struct reader *reader;
static const char *collection;

static const char *flag_value(char **argv, const char *prefix)
{
    for (; *argv; argv++)
        if (strncmp(*argv, prefix, strlen(prefix)) == 0)
            return *argv + strlen(prefix);
    return NULL;
}

/* At SIGUSR1, libFuzzer prints its totals and ends. */
static bool stop_after(const char *seconds)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    uint64_t count;
    timer_t timer;

    return parse_unsigned(seconds, &count) &&
           timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0 &&
           timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = count}, NULL) == 0;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    const char *name = flag_value(*argv, "--reader=");
    const char *seconds = flag_value(*argv, "--cpu-seconds=");

    (void)argc;
    reader = name ? reader_named(name) : NULL;
    collection = flag_value(*argv, "--collect=");
    if (!reader || (seconds && !stop_after(seconds))) {
        fputs("usage: gcnc-fuzz --reader=NAME [--cpu-seconds=N] [--collect=FOLDER] ...\n", stderr);
        exit(EXIT_USAGE);
    }
    return 0;
}

/* Messages are of one kind if they start with the same letters. */
static void collect(const char *message, const uint8_t *data, size_t bytes)
{
    enum { MOST_LETTERS = 70 };
    char kind[MOST_LETTERS + 1] = "", path[PATH_MAX];
    struct stat kept;

    for (size_t length = 0; *message && *message != '\n' && length < MOST_LETTERS; message++)
        if (isalpha((unsigned char)*message))
            kind[length++] = *message;
        else if (length && kind[length - 1] != '-')
            kind[length++] = '-';
    snprintf(path, sizeof path, "%s/%s", collection, kind);
    if (stat(path, &kept) == 0 && (size_t)kept.st_size <= bytes)
        return;
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(data, 1, bytes, file) != bytes || fclose(file))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    struct diag diag = {0};

    if (reader_survives(reader, data, bytes, &diag))
        return 0;
    if (!collection) {
        fprintf(stderr, "FINDING: %s\n", diag.message);
        abort();
    }
    collect(diag.message, data, bytes);
    return 0;
}

struct mutation {
    struct arena arena;
    struct prng prng;
    struct bytes bytes;
};

static void mutate_by_form(void *data)
{
    struct mutation *m = data;

    m->bytes.data = arena_string(&m->arena, m->bytes.data, m->bytes.size);
    m->bytes =
        (reader->form == FORM_TEXT ? mutate_text : mutate_spirv)(&m->arena, &m->prng, m->bytes);
}

/* Binary formats are full of offsets and lengths, which a change of size would spoil. */
static size_t mutate_in_place(uint8_t *data, size_t bytes, struct prng *prng)
{
    size_t start = prng_below(prng, (uint32_t)bytes) & ~(size_t)3;
    size_t length = min_u32((uint32_t)(bytes - start), 4U << prng_below(prng, 4));

    LLVMFuzzerMutate(data + start, length, length);
    return bytes;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t bytes, size_t room, unsigned seed)
{
    struct diag diag = {0};
    struct mutation m = {{.diag = &diag}, {seed}, {(const char *)data, bytes}};

    if (!bytes || prng_one_in(&m.prng, reader->form == FORM_SPIRV ? 8 : 3))
        return LLVMFuzzerMutate(data, bytes, room);
    if (reader->form == FORM_BYTES)
        return mutate_in_place(data, bytes, &m.prng);
    bool worked = diag_try(&diag, mutate_by_form, &m) == GCNC_OK && m.bytes.size <= room;
    if (worked)
        memcpy(data, m.bytes.data, m.bytes.size);
    arena_free(&m.arena);
    return worked ? m.bytes.size : LLVMFuzzerMutate(data, bytes, room);
}
