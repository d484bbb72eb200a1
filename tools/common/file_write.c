/* file_write.c: a file appears whole or not at all, whatever becomes of the disk or the process. */
#define _GNU_SOURCE /* for O_TMPFILE */
#include "support/text.h"
#include "tools/common/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NEW_FILE_MODE = 0666, PERMISSION_BITS = 0777 };

/* The functions that return an int give 0 or an errno value. */

struct replacement {
    const char *path, *folder;
    const struct stat *old; /* NULL if nothing is there yet */
    struct bytes content;
    char temporary[PATH_MAX];
};

static int write_all(int descriptor, struct bytes content)
{
    for (size_t done = 0; done < content.size;) {
        ssize_t size = write(descriptor, content.data + done, content.size - done);
        if (size >= 0)
            done += (size_t)size;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

static int close_after(int descriptor, int error)
{
    return close(descriptor) != 0 && !error ? errno : error;
}

static int fill(const struct replacement *r, int descriptor)
{
    if (r->old)
        fchmod(descriptor, r->old->st_mode & PERMISSION_BITS);
    return write_all(descriptor, r->content);
}

static const char *name_temporary(struct replacement *r, unsigned attempt)
{
    snprintf(r->temporary, sizeof r->temporary, "%s/.gcnc-%ld-%u.tmp", r->folder, (long)getpid(),
             attempt);
    return r->temporary;
}

static int rename_or_remove(const struct replacement *r, int error)
{
    if (!error && rename(r->temporary, r->path) != 0)
        error = errno;
    if (error)
        unlink(r->temporary);
    return error;
}

static int replace_by_named_file(struct replacement *r)
{
    int descriptor;
    unsigned attempt = 0;

    do
        descriptor = open(name_temporary(r, attempt++), O_WRONLY | O_CREAT | O_EXCL, NEW_FILE_MODE);
    while (descriptor < 0 && errno == EEXIST);
    if (descriptor < 0)
        return errno;
    return rename_or_remove(r, close_after(descriptor, fill(r, descriptor)));
}

#ifdef O_TMPFILE
static bool give_name(int descriptor, const char *name)
{
    char self[sizeof "/proc/self/fd/2147483647"];

    snprintf(self, sizeof self, "/proc/self/fd/%d", descriptor);
    return linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

/* A file that has no name until it is whole leaves nothing behind, even after SIGKILL. A link
 * cannot replace a file, so that takes a rename too. */
static int replace_by_unnamed_file(struct replacement *r)
{
    int descriptor = open(r->folder, O_WRONLY | O_TMPFILE, NEW_FILE_MODE);

    if (descriptor < 0)
        return ENOTSUP;
    int error = fill(r, descriptor);
    if (!error && (r->old || !give_name(descriptor, r->path)))
        error = give_name(descriptor, name_temporary(r, 0)) ? rename_or_remove(r, 0) : ENOTSUP;
    return close_after(descriptor, error);
}
#else
#define replace_by_unnamed_file(r) ENOTSUP
#endif

/* Signals wait, so that none comes while a temporary name exists. */
static int replace(struct arena *arena, const char *path, const struct stat *old,
                   struct bytes content)
{
    struct replacement r = {path, path_beside(arena, path, "."), old, .content = content};
    sigset_t all, before;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int error = replace_by_unnamed_file(&r);
    if (error == ENOTSUP)
        error = replace_by_named_file(&r);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

/* Where the links that start at `path` lead, though nothing is there. */
static const char *end_of_links(struct arena *arena, const char *path)
{
    char target[PATH_MAX];

    for (ssize_t length; (length = readlink(path, target, sizeof target)) > 0;)
        path = path_beside(arena, path, arena_string(arena, target, (size_t)length));
    return path;
}

/* Through a symbolic link it is the target that is replaced. */
static int write_to_path(struct arena *arena, const char *path, struct bytes content)
{
    struct stat old;
    char resolved[PATH_MAX];

    if (stat(path, &old) != 0)
        return errno == ENOENT ? replace(arena, end_of_links(arena, path), NULL, content) : errno;
    if (S_ISREG(old.st_mode) && realpath(path, resolved))
        return access(resolved, W_OK) != 0 ? errno : replace(arena, resolved, &old, content);

    int descriptor = open(path, O_WRONLY | O_TRUNC);
    return descriptor < 0 ? errno : close_after(descriptor, write_all(descriptor, content));
}

void file_write(struct arena *arena, const char *path, FILE *standard_output, struct bytes content)
{
    if (path_is_standard_stream(path) || strcmp(path, "/dev/stdout") == 0) {
        fwrite(content.data, 1, content.size, standard_output); /* args_main sees any error */
        return;
    }
    int error = write_to_path(arena, path, content);
    if (error)
        diag_fail(arena->diag, GCNC_ERROR_INVALID_ARGUMENT, "cannot write %s: %s", path,
                  strerror(error));
}
