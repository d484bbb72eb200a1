/* record.c: the files of a recording. They are numbered, and never replace an earlier one's. */
#include "vulkan/record.h"

#include "vulkan/script.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCRIPT_FILE "%05u.amber"

enum { MAX_FILE_NAME_BYTES = 64 };

struct recorder {
    int folder; /* open, since the program may change its working directory */
    uint32_t last_number;
    char path[];
};

VkResult recorder_create(VkDevice device)
{
    const char *path = getenv("GCNC_RECORD");

    if (!path || !*path)
        return VK_SUCCESS;
    int folder = mkdir(path, 0777) == 0 || errno == EEXIST
                     ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                     : -1;
    if (folder < 0) {
        report("GCNC_RECORD: cannot use the folder '%s': %s", path, strerror(errno));
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    size_t bytes = strlen(path) + 1;
    if (!(device->recorder = object_alloc(device, NULL, sizeof *device->recorder + bytes))) {
        close(folder);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    device->recorder->folder = folder;
    memcpy(device->recorder->path, path, bytes);
    return VK_SUCCESS;
}

void recorder_destroy(VkDevice device)
{
    if (device->recorder)
        close(device->recorder->folder);
    object_free(device, NULL, device->recorder);
}

/* `pattern` takes the dispatch's number, and perhaps an index. NULL, with errno, on failure. */
static FILE *create_file(const struct recorder *recorder, const char *pattern, size_t index)
{
    char name[MAX_FILE_NAME_BYTES];

    snprintf(name, sizeof name, pattern, recorder->last_number, index);
    int descriptor = openat(recorder->folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return descriptor < 0 ? NULL : fdopen(descriptor, "wb");
}

static bool close_file(FILE *file)
{
    bool is_whole = !ferror(file);
    return fclose(file) == 0 && is_whole;
}

static bool save_bytes(FILE *file, const void *data, size_t bytes)
{
    if (file)
        fwrite(data, 1, bytes, file);
    return file && close_file(file);
}

/* The module's file claims a number, and the script comes last, once all that it reads is there. */
static bool save(struct recorder *recorder, const struct capture *capture, const struct grid *grid)
{
    VkPipeline pipeline = capture->execution->pipeline;
    FILE *file;

    do
        recorder->last_number++;
    while (!(file = create_file(recorder, MODULE_FILE, 0)) && errno == EEXIST);
    if (!save_bytes(file, pipeline->words, pipeline->word_count * sizeof *pipeline->words))
        return false;

    for (size_t i = 0; i < capture->resource_count; i++) {
        const struct resource *resource = &capture->resources[i];
        size_t bytes = resource->size_bytes;

        if (bytes && !save_bytes(create_file(recorder, BEFORE_FILE, i), resource->before, bytes))
            return false;
        if (resource->after &&
            !save_bytes(create_file(recorder, AFTER_FILE, i), resource->after, bytes))
            return false;
    }
    if (!(file = create_file(recorder, SCRIPT_FILE, 0)))
        return false;
    write_script(file, recorder->last_number, capture, grid->count);
    return close_file(file);
}

bool launch_and_record(const struct execution *execution, const struct grid *grid)
{
    struct recorder *recorder = execution->device->recorder;
    struct capture capture = capture_before(execution);
    bool has_run = launch(execution, grid);

    if (grid->first[0] || grid->first[1] || grid->first[2])
        capture.obstacle = "it has a base workgroup";
    if (has_run)
        capture_after(&capture);
    if (capture.obstacle || !save(recorder, &capture, grid))
        report("cannot record a dispatch of shader '%s': %s", execution->pipeline->name,
               capture.obstacle ? capture.obstacle : strerror(errno));
    else if (!has_run)
        report("to replay it: gcnc-run %s/" SCRIPT_FILE, recorder->path, recorder->last_number);
    capture_free(&capture);
    return has_run;
}
