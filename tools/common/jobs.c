#include "tools/common/jobs.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* The GLSL compiler recurses, and some systems give threads far less than the main one. */
enum { THREAD_STACK_BYTES = 8 << 20 };

struct held_text {
    char *chars;
    size_t length;
};

/* What a job printed, until all the jobs before it are done. */
struct held_output {
    struct held_text out, err;
    bool done;
};

struct queue {
    const string_vec *paths;
    job_function *run;
    void *data;
    struct held_output *held; /* NULL with one thread, whose jobs print as they go */
    pthread_mutex_t lock;
    uint32_t started, printed;
};

static _Thread_local const char *current_path;
static struct sigaction outer_crash_action;

/* Among thousands of files, says which one to report. On return the fault happens again, and
 * reaches the sanitizer or the system. */
static void name_crashed_job(int signal_number)
{
    static const char message[] = ": error: crashed; this is a bug\n";

    sigaction(signal_number, &outer_crash_action, NULL);
    if (current_path && write(STDERR_FILENO, current_path, strlen(current_path)) > 0)
        (void)!write(STDERR_FILENO, message, sizeof message - 1);
}

static void *or_exit(void *allocation)
{
    if (!allocation) {
        fputs("error: out of memory\n", stderr);
        exit(EXIT_FAILED);
    }
    return allocation;
}

static void print_held(struct held_text text, FILE *stream)
{
    fwrite(text.chars, 1, text.length, stream);
    fflush(stream);
    free(text.chars);
}

static void run_holding_output(struct queue *queue, struct job *job)
{
    struct held_output *held = &queue->held[job->index];

    job->out = or_exit(open_memstream(&held->out.chars, &held->out.length));
    job->err = or_exit(open_memstream(&held->err.chars, &held->err.length));
    queue->run(job, queue->data);
    fclose(job->out);
    fclose(job->err);

    pthread_mutex_lock(&queue->lock);
    held->done = true;
    for (; queue->printed < queue->paths->count && queue->held[queue->printed].done;
         queue->printed++) {
        print_held(queue->held[queue->printed].err, stderr);
        print_held(queue->held[queue->printed].out, stdout);
    }
    pthread_mutex_unlock(&queue->lock);
}

static bool take_job(struct queue *queue, struct job *job)
{
    pthread_mutex_lock(&queue->lock);
    job->index = queue->started++;
    pthread_mutex_unlock(&queue->lock);
    job->path = job->index < queue->paths->count ? queue->paths->items[job->index] : NULL;
    current_path = job->path;
    return job->path != NULL;
}

static void *work(void *data)
{
    struct queue *queue = data;
    struct diag diag = {0};
    struct arena arena = {.diag = &diag};
    struct job job = {.out = stdout, .err = stderr, .arena = &arena};

    job.compiler = or_exit(gcnc_context_create());
    while (take_job(queue, &job)) {
        if (queue->held) {
            run_holding_output(queue, &job);
        } else {
            queue->run(&job, queue->data);
            fflush(stdout);
        }
        arena_reset(&arena);
    }
    gcnc_context_destroy(job.compiler);
    arena_free(&arena);
    return NULL;
}

void jobs_run(struct arena *arena, const string_vec *paths, uint32_t threads, job_function *run,
              void *data)
{
    struct queue queue = {paths, run, data, .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_attr_t attributes;
    uint32_t spawned = 0;

    threads = min_u32(threads ? threads : (uint32_t)sysconf(_SC_NPROCESSORS_ONLN), paths->count);
    if (threads > 1)
        queue.held = ARENA_ZEROED(arena, struct held_output, paths->count);
    pthread_t *others = ARENA_NEW(arena, pthread_t, threads);

    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = name_crashed_job}, &outer_crash_action);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    while (spawned + 1 < threads &&
           pthread_create(&others[spawned], &attributes, work, &queue) == 0)
        spawned++;
    pthread_attr_destroy(&attributes);
    work(&queue);
    while (spawned)
        pthread_join(others[--spawned], NULL);
    sigaction(SIGSEGV, &outer_crash_action, NULL);
}

double thread_microseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}
