#include "tools/common/filter.h"

#include <errno.h>
#include <spawn.h>
#include <sys/wait.h>

extern char **environ;

enum { INPUT, OUTPUT, ERRORS, STREAM_COUNT };

/* The streams are temporary files, which unlike pipes cannot fill up and block. */
struct run {
    struct arena *arena;
    const char *const *command;
    FILE *streams[STREAM_COUNT];
    struct bytes input, output;
    FILE *messages; /* or NULL */
};

static struct bytes read_back(struct arena *arena, FILE *stream)
{
    long size = fseek(stream, 0, SEEK_END) ? -1 : ftell(stream);
    char *data = (char *)ARENA_ZEROED(arena, uint32_t, (size_t)(size < 0 ? 0 : size) / 4 + 1);

    if (size < 0 || fseek(stream, 0, SEEK_SET) ||
        fread(data, 1, (size_t)size, stream) < (size_t)size)
        diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT, "cannot read a temporary file");
    return (struct bytes){data, (size_t)size};
}

/* Returns 0, or the error number. */
static int spawn_and_wait(const struct run *run, int *status)
{
    posix_spawn_file_actions_t actions;
    pid_t child;
    int error = posix_spawn_file_actions_init(&actions);

    if (error)
        return error;
    for (int i = 0; i < STREAM_COUNT && !error; i++)
        error = posix_spawn_file_actions_adddup2(&actions, fileno(run->streams[i]), i);
    if (!error)
        error = posix_spawnp(&child, run->command[0], &actions, NULL, (char *const *)run->command,
                             environ);
    posix_spawn_file_actions_destroy(&actions);
    return error || waitpid(child, status, 0) == child ? error : errno;
}

static void run_command(void *data)
{
    struct run *run = data;
    struct diag *diag = run->arena->diag;
    int status = 0;

    for (int i = 0; i < STREAM_COUNT; i++)
        if (!(run->streams[i] = tmpfile()))
            diag_fail(diag, GCNC_ERROR_INVALID_INPUT, "cannot make a temporary file");
    if (fwrite(run->input.data, 1, run->input.size, run->streams[INPUT]) < run->input.size ||
        fseek(run->streams[INPUT], 0, SEEK_SET))
        diag_fail(diag, GCNC_ERROR_INVALID_INPUT, "cannot write a temporary file");

    int error = spawn_and_wait(run, &status);
    if (error)
        diag_fail(diag, GCNC_ERROR_UNSUPPORTED, "cannot run %s: %s", run->command[0],
                  strerror(error));
    const char *said = read_back(run->arena, run->streams[ERRORS]).data;
    if (run->messages)
        fputs(said, run->messages);
    if (status && run->messages)
        diag_fail(diag, GCNC_ERROR_INVALID_INPUT, "%s failed", run->command[0]);
    if (status)
        diag_fail(diag, GCNC_ERROR_INVALID_INPUT, "%s failed: %.*s", run->command[0],
                  (int)strcspn(said, "\n"), said);
    run->output = read_back(run->arena, run->streams[OUTPUT]);
}

struct bytes filter_through(struct arena *arena, const char *const *command, struct bytes input)
{
    return filter_with_messages(arena, command, input, NULL);
}

struct bytes filter_with_messages(struct arena *arena, const char *const *command,
                                  struct bytes input, FILE *messages)
{
    struct run run = {arena, command, .input = input, .messages = messages};
    gcnc_status status = diag_try(arena->diag, run_command, &run);

    for (int i = 0; i < STREAM_COUNT; i++)
        if (run.streams[i])
            fclose(run.streams[i]);
    if (status != GCNC_OK)
        diag_fail(arena->diag, status, "%s", arena->diag->message);
    return run.output;
}
