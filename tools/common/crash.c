#include "tools/common/crash.h"

#include "tools/common/args.h"

#include <signal.h>
#include <unistd.h>

enum { HANDLER_STACK_BYTES = 1 << 16 };

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
static struct sigaction outer_actions[COUNT_OF(crash_signals)];
static const char *volatile watched_path;
static _Thread_local const char *volatile glslang_path;

static void say(const char *path, const char *message)
{
    if (write(STDERR_FILENO, path, strlen(path)) > 0)
        (void)!write(STDERR_FILENO, message, strlen(message));
}

/* On return the fault happens again, and reaches the sanitizer or the system. */
static void handle_crash(int signal_number, siginfo_t *facts, void *context)
{
    (void)context;
    if (glslang_path && watched_path)
        say(glslang_path, ": error: " CRASH_IN_GLSLANG "\n");
    if (glslang_path)
        _exit(watched_path ? EXIT_FAILED : CRASH_GLSLANG_STATUS);
    if (watched_path)
        say(watched_path, ": error: " CRASH_IN_GCNC "\n");
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        sigaction(crash_signals[i], &outer_actions[i], NULL);
    if (facts->si_code <= 0) /* it was sent, and would not come again */
        raise(signal_number);
}

void crash_watch(const char *path)
{
    static char handler_stack[HANDLER_STACK_BYTES]; /* glslang recurses as deep as its input */
    static bool is_installed;
    struct sigaction action = {.sa_sigaction = handle_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};

    watched_path = path;
    if (is_installed)
        return;
    is_installed = true;
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        sigaction(crash_signals[i], &action, &outer_actions[i]);
}

void crash_enter_glslang(const char *source_path)
{
    glslang_path = source_path;
}

void crash_leave_glslang(void)
{
    glslang_path = NULL;
}
