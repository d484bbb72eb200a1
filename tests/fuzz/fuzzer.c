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
GCNC_API size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t bytes, const uint8_t *donor,
                                          size_t donor_bytes, uint8_t *out, size_t room,
                                          unsigned seed);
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
    struct bytes bytes, donor;
};

static void mutate_by_form(void *data)
{
    static mutator *const mutators[] = {
        [FORM_TEXT] = mutate_text, [FORM_BYTES] = mutate_bytes, [FORM_SPIRV] = mutate_spirv};
    struct mutation *m = data;

    m->bytes.data = arena_string(&m->arena, m->bytes.data, m->bytes.size);
    m->donor.data = arena_string(&m->arena, m->donor.data, m->donor.size);
    m->bytes = mutators[reader->form](&m->arena, &m->prng, m->bytes, m->donor);
}

/* Returns 0 if it has nothing to offer. `out` may be `data`. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t bytes, const uint8_t *donor,
                                 size_t donor_bytes, uint8_t *out, size_t room, unsigned seed)
{
    struct diag diag = {0};
    struct mutation m = {
        {.diag = &diag}, {seed}, {(const char *)data, bytes}, {(const char *)donor, donor_bytes}};
    bool worked = diag_try(&diag, mutate_by_form, &m) == GCNC_OK && m.bytes.size <= room;

    if (worked)
        memcpy(out, m.bytes.data, m.bytes.size);
    arena_free(&m.arena);
    return worked ? m.bytes.size : 0;
}

/* libFuzzer's own mutations know the dictionary, and what the code has compared its input with. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t bytes, size_t room, unsigned seed)
{
    struct prng prng = {~seed};
    uint32_t start = prng_below(&prng, bytes), length = min_u32(bytes - start, 16);
    size_t changed = 0;

    if (prng_one_in(&prng, 2)) {
        changed = LLVMFuzzerCustomCrossOver(data, bytes, data, bytes, data, room, seed);
    } else if (reader->form != FORM_TEXT && length && !prng_one_in(&prng, 4)) {
        LLVMFuzzerMutate(data + start, length, length);
        changed = bytes;
    }
    return changed ? changed : LLVMFuzzerMutate(data, bytes, room);
}
