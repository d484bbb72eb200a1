#define _GNU_SOURCE /* for MAP_ANONYMOUS and pipe2 */
#include "tools/common/jobs.h"

#include "tools/common/crash.h"
#include "tools/common/file.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { ERR, OUT, STREAM_COUNT };

/* What a job printed, until all the jobs before it are done. A worker sends this record through
 * its pipe, and then the characters. */
struct printed {
    uint32_t index;
    bool is_done;
    size_t lengths[STREAM_COUNT];
    char *chars[STREAM_COUNT];
};

/* In shared memory. Workers help themselves to jobs, and so never wait for the parent. */
struct board {
    atomic_uint next;
    uint32_t taken[]; /* each worker's latest job */
};

struct pool {
    const string_vec *paths;
    job_function *run;
    void *data;
    struct board *board;
    uint32_t worker_count, running;
    pid_t *workers;
    struct pollfd *pipes;
    struct printed *held;
    uint32_t done, shown; /* jobs */
    bool shows_progress;
    int fatal_status; /* from waitpid, if gcnc's own code has crashed */
};

static void *or_exit(void *allocation)
{
    if (!allocation || allocation == MAP_FAILED) {
        fputs("error: out of memory\n", stderr);
        exit(EXIT_FAILED);
    }
    return allocation;
}

void *jobs_shared(size_t bytes)
{
    return or_exit(mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
}

gcnc_status job_try(const struct job *job, void (*work)(void *data), void *data)
{
    struct diag *diag = job->arena->diag;

    if (!job->crash)
        return diag_try(diag, work, data);
    snprintf(diag->message, sizeof diag->message, "%s", job->crash);
    return diag->status = GCNC_ERROR_INVALID_INPUT;
}

static struct printed run_held(const struct pool *pool, struct job job, uint32_t index)
{
    struct printed printed = {index, .is_done = true};

    job.index = index;
    job.path = pool->paths->items[index];
    job.err = or_exit(open_memstream(&printed.chars[ERR], &printed.lengths[ERR]));
    job.out = or_exit(open_memstream(&printed.chars[OUT], &printed.lengths[OUT]));
    pool->run(&job, pool->data);
    fclose(job.err);
    fclose(job.out);
    arena_reset(job.arena);
    return printed;
}

/* ---- A worker ---- */

static _Noreturn void work(const struct pool *pool, uint32_t worker, int to_parent)
{
    struct diag diag = {0};
    struct arena arena = {.diag = &diag};
    struct job job = {.arena = &arena, .compiler = or_exit(gcnc_context_create())};
    FILE *parent = or_exit(fdopen(to_parent, "wb"));

    crash_watch(NULL);
    for (uint32_t index; !ferror(parent) && (index = pool->board->next++) < pool->paths->count;) {
        pool->board->taken[worker] = index;
        struct printed printed = run_held(pool, job, index);
        fwrite(&printed, sizeof printed, 1, parent);
        for (int i = 0; i < STREAM_COUNT; i++) {
            fwrite(printed.chars[i], 1, printed.lengths[i], parent);
            free(printed.chars[i]);
        }
        fflush(parent);
    }
    gcnc_context_destroy(job.compiler);
    arena_free(&arena);
    exit(EXIT_DONE);
}

static void start_worker(struct pool *pool, uint32_t worker)
{
    int ends[2];

    pool->pipes[worker] = (struct pollfd){-1, .events = POLLIN};
    pool->board->taken[worker] = UINT32_MAX;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    fflush(stdout);
    pool->workers[worker] = fork();
    if (!pool->workers[worker]) {
#ifdef __linux__
        prctl(PR_SET_PDEATHSIG, SIGTERM); /* elsewhere, it ends on finding its pipe closed */
#endif
        close(ends[0]);
        work(pool, worker, ends[1]);
    }
    close(ends[1]);
    if (pool->workers[worker] < 0) {
        close(ends[0]);
        return;
    }
    pool->pipes[worker].fd = ends[0];
    pool->running++;
}

/* ---- The parent ---- */

static void clear_progress(const struct pool *pool)
{
    if (pool->shows_progress)
        fputs("\r\033[K", stderr);
}

static void show_progress(const struct pool *pool)
{
    if (pool->shows_progress)
        fprintf(stderr, "\r%u of %u files", pool->done, pool->paths->count);
}

static void finish_job(struct pool *pool, struct printed printed)
{
    pool->held[printed.index] = printed;
    pool->done++;
    for (; pool->shown < pool->paths->count && pool->held[pool->shown].is_done; pool->shown++) {
        const struct printed *next = &pool->held[pool->shown];
        if (next->lengths[ERR] || next->lengths[OUT])
            clear_progress(pool);
        for (int i = 0; i < STREAM_COUNT; i++) {
            fwrite(next->chars[i], 1, next->lengths[i], i == OUT ? stdout : stderr);
            free(next->chars[i]);
        }
        fflush(stdout);
    }
    show_progress(pool);
}

static bool read_exactly(int descriptor, void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t size = read(descriptor, (char *)data + done, bytes - done);
        if (size <= 0)
            return false;
        done += (size_t)size;
    }
    return true;
}

/* False once the worker has ended. */
static bool receive(struct pool *pool, int descriptor)
{
    struct printed printed;
    bool is_whole = true;

    if (!read_exactly(descriptor, &printed, sizeof printed))
        return false;
    for (int i = 0; i < STREAM_COUNT; i++) {
        printed.chars[i] = or_exit(malloc(printed.lengths[i] + 1));
        is_whole &= read_exactly(descriptor, printed.chars[i], printed.lengths[i]);
    }
    if (is_whole)
        finish_job(pool, printed);
    for (int i = 0; i < STREAM_COUNT && !is_whole; i++)
        free(printed.chars[i]);
    return is_whole;
}

static void fail_job(struct pool *pool, uint32_t index, const char *reason)
{
    struct diag diag = {0};
    struct arena arena = {.diag = &diag};

    finish_job(pool, run_held(pool, (struct job){.arena = &arena, .crash = reason}, index));
    arena_free(&arena);
}

static void bury_worker(struct pool *pool, uint32_t worker)
{
    uint32_t index = pool->board->taken[worker];
    int status = 0;

    close(pool->pipes[worker].fd);
    pool->pipes[worker].fd = -1;
    pool->running--;
    waitpid(pool->workers[worker], &status, 0);

    bool is_glslang = WIFEXITED(status) && WEXITSTATUS(status) == CRASH_GLSLANG_STATUS;
    if (status && !is_glslang)
        pool->fatal_status = status;
    if (index >= pool->paths->count || pool->held[index].is_done)
        return;
    bool was_killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    fail_job(pool, index,
             is_glslang   ? CRASH_IN_GLSLANG
             : was_killed ? "killed, perhaps for want of memory"
                          : CRASH_IN_GCNC);
    start_worker(pool, worker);
}

static void end_as_worker_did(int status)
{
    fflush(stdout);
    if (WIFSIGNALED(status)) {
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILED);
}

static void run_in_workers(struct arena *arena, struct pool *pool)
{
    const char *terminal = getenv("TERM");

    pool->board = jobs_shared(sizeof *pool->board + pool->worker_count * sizeof(uint32_t));
    pool->workers = ARENA_NEW(arena, pid_t, pool->worker_count);
    pool->pipes = ARENA_NEW(arena, struct pollfd, pool->worker_count);
    pool->held = ARENA_ZEROED(arena, struct printed, pool->paths->count);
    pool->shows_progress = isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0;
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, waitpid learns nothing */

    for (uint32_t i = 0; i < pool->worker_count; i++)
        start_worker(pool, i);
    show_progress(pool);
    while (pool->running) {
        if (poll(pool->pipes, pool->worker_count, -1) < 0)
            continue;
        for (uint32_t i = 0; i < pool->worker_count; i++)
            if (pool->pipes[i].revents && !receive(pool, pool->pipes[i].fd))
                bury_worker(pool, i);
    }
    while (pool->shown < pool->paths->count)
        fail_job(pool, pool->shown, "cannot start a process to work on it");
    clear_progress(pool);
    if (pool->fatal_status)
        end_as_worker_did(pool->fatal_status);
}

/* One file needs no worker, which leaves it easy to debug, and its dumps come as they are made. */
static void run_here(const struct pool *pool)
{
    struct diag diag = {0};
    struct arena arena = {.diag = &diag};
    struct job job = {pool->paths->items[0], .out = stdout, .err = stderr, .arena = &arena,
                      .compiler = or_exit(gcnc_context_create())};

    crash_watch(path_display_name(job.path));
    pool->run(&job, pool->data);
    crash_watch(NULL);
    gcnc_context_destroy(job.compiler);
    arena_free(&arena);
}

void jobs_run(struct arena *arena, const string_vec *paths, uint32_t workers, job_function *run,
              void *data)
{
    uint32_t wanted = workers ? workers : (uint32_t)sysconf(_SC_NPROCESSORS_ONLN);
    struct pool pool = {paths, run, data, .worker_count = min_u32(wanted, paths->count)};

    if (paths->count == 1)
        run_here(&pool);
    else
        run_in_workers(arena, &pool);
}

double thread_microseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}
