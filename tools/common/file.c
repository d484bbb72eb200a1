#include "tools/common/file.h"

#include "support/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

enum { READ_CHUNK_BYTES = 1 << 14, MAX_FILE_BYTES = 1 << 30 };

bool path_is_standard_stream(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *path_display_name(const char *path)
{
    return path_is_standard_stream(path) ? "<stdin>" : path;
}

const char *path_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_name_with_folder(const char *path)
{
    const char *start = path_base_name(path);
    for (start -= start > path; start > path && start[-1] != '/'; start--)
        continue;
    return start;
}

const char *path_extension(const char *path)
{
    const char *dot = strrchr(path_base_name(path), '.');
    return dot ? dot : path + strlen(path);
}

bool path_has_extension(const char *path, const char *extension)
{
    return strcasecmp(path_extension(path), extension) == 0;
}

const char *path_without_extension(struct arena *arena, const char *path)
{
    return arena_string(arena, path, (size_t)(path_extension(path) - path));
}

const char *path_beside(struct arena *arena, const char *neighbour, const char *name)
{
    struct text path = {.arena = arena};

    if (name[0] != '/')
        text_append(&path, neighbour, (size_t)(path_base_name(neighbour) - neighbour));
    text_puts(&path, name);
    return text_string(&path);
}

bool path_is_regular_file(const char *path)
{
    struct stat facts;
    return !path_is_standard_stream(path) && stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

bool path_same_file(const char *a, const char *b)
{
    struct stat first, second;

    return !path_is_standard_stream(a) && !path_is_standard_stream(b) && stat(a, &first) == 0 &&
           stat(b, &second) == 0 && S_ISREG(first.st_mode) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void paths_sort(const char **paths, size_t count)
{
    if (count)
        qsort(paths, count, sizeof *paths, compare_strings);
}

/* Links to folders are not followed, since they may form a cycle. */
static void list_folder(struct arena *arena, const char *folder, const char *extension,
                        string_vec *files, string_vec *subfolders)
{
    DIR *listing = opendir(folder);

    if (!listing)
        diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT, "cannot read %s: %s", folder,
                  strerror(errno));
    for (struct dirent *entry; (entry = readdir(listing));) {
        struct text path = {.arena = arena};
        struct stat facts;

        text_printf(&path, "%s%s%s", folder, *path_base_name(folder) ? "/" : "", entry->d_name);
        if (entry->d_name[0] == '.' || lstat(text_string(&path), &facts) != 0)
            continue;
        if (S_ISDIR(facts.st_mode))
            VEC_PUSH(arena, subfolders, text_string(&path));
        else if (path_has_extension(entry->d_name, extension))
            VEC_PUSH(arena, files, text_string(&path));
    }
    closedir(listing);
}

static void add_files_below(struct arena *arena, const char *top, const char *extension,
                            string_vec *files)
{
    string_vec folders = {0};
    uint32_t first = files->count;

    VEC_PUSH(arena, &folders, top);
    while (folders.count)
        list_folder(arena, VEC_POP(&folders), extension, files, &folders);
    if (files->count == first)
        diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT, "%s holds no %s files", top, extension);
    paths_sort(files->items + first, files->count - first);
}

string_vec paths_expand_folders(struct arena *arena, const string_vec *paths, const char *extension)
{
    string_vec files = {0};

    VEC_EACH(c_string, path, paths) {
        struct stat facts;
        if (stat(*path, &facts) == 0 && S_ISDIR(facts.st_mode))
            add_files_below(arena, *path, extension, &files);
        else
            VEC_PUSH(arena, &files, *path);
    }
    return files;
}

/* Returns 0 or an errno value: EFBIG past `most_bytes`. */
static int read_all(const char *path, size_t most_bytes, struct text *content)
{
    FILE *file = path_is_standard_stream(path) ? stdin : fopen(path, "rb");
    char chunk[READ_CHUNK_BYTES];
    int error = 0;

    if (!file)
        return errno;
    while (!error && !feof(file)) {
        size_t size = fread(chunk, 1, sizeof chunk, file);
        if (ferror(file))
            error = errno;
        else if (content->chars.count + size > most_bytes)
            error = EFBIG;
        else
            text_append(content, chunk, size);
    }
    if (file != stdin)
        fclose(file);
    return error;
}

/* A pipe or a device may never end, so it always has the lesser limit. */
static struct bytes read_or_fail(struct arena *arena, const char *path, const char *name,
                                 size_t most_bytes)
{
    struct text content = {.arena = arena};
    struct stat facts;
    int error = 0;

    if (path_is_standard_stream(path) || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
        most_bytes = MAX_INPUT_BYTES;
    else if ((uint64_t)facts.st_size > most_bytes)
        error = EFBIG;
    else
        content.chars.items =
            arena_alloc(arena, content.chars.capacity = (uint32_t)facts.st_size + 1);
    error = error ? error : read_all(path, most_bytes, &content);
    if (error == EFBIG)
        diag_fail(arena->diag, GCNC_ERROR_LIMIT, "%s is over %zu MiB long", name, most_bytes >> 20);
    if (error)
        diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT, "cannot read %s: %s", name,
                  strerror(error));
    const char *data = text_string(&content);
    return (struct bytes){data, content.chars.count};
}

struct bytes file_read(struct arena *arena, const char *path)
{
    return read_or_fail(arena, path, "the file", MAX_INPUT_BYTES);
}

struct bytes file_read_referenced(struct arena *arena, const char *path)
{
    return read_or_fail(arena, path, path, MAX_INPUT_BYTES);
}

struct bytes file_read_data(struct arena *arena, const char *path)
{
    return read_or_fail(arena, path, path, MAX_FILE_BYTES);
}

void file_report_error(FILE *stream, const char *path, const char *message)
{
    size_t place = strspn(message, "0123456789:");

    if (place > 1 && message[place - 1] == ':' && message[place] == ' ')
        fprintf(stream, "%s:%.*s error:%s\n", path_display_name(path), (int)place, message,
                message + place);
    else
        fprintf(stream, "%s: error: %s\n", path_display_name(path), message);
}
