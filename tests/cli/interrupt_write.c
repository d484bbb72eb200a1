/* interrupt_write.c: preloaded into a tool, it raises $INTERRUPT_SIGNAL half way through the first
 * write to a file. With $INTERRUPT_NO_LINKS it first plays a file system that cannot give a name
 * to an open file. */
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#pragma GCC visibility push(default)

static bool has_refused_link, has_interrupted;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    if (!getenv("INTERRUPT_NO_LINKS"))
        return (int)syscall(SYS_linkat, from_folder, from, to_folder, to, flags);
    has_refused_link = true;
    errno = EPERM;
    return -1;
}

ssize_t write(int descriptor, const void *data, size_t bytes)
{
    struct stat facts;

    if (has_interrupted || (getenv("INTERRUPT_NO_LINKS") && !has_refused_link) ||
        fstat(descriptor, &facts) != 0 || !S_ISREG(facts.st_mode))
        return syscall(SYS_write, descriptor, data, bytes);
    has_interrupted = true;
    ssize_t written = syscall(SYS_write, descriptor, data, bytes / 2);
    raise((int)strtol(getenv("INTERRUPT_SIGNAL"), NULL, 10));
    return written;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
