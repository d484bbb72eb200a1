/* file.h: whole files in and out, and their names. The path `-` is the standard stream. */
#ifndef GCNC_TOOLS_COMMON_FILE_H
#define GCNC_TOOLS_COMMON_FILE_H

#include "tools/common/args.h"

#include <stdio.h>

/* What this file reads is aligned for words, and has a terminator past its end. */
struct bytes {
    const char *data;
    size_t size;
};

bool path_is_standard_stream(const char *path);

/* The path as messages give it. */
const char *path_display_name(const char *path);

/* What follows the last slash. */
const char *path_base_name(const char *path);

/* What follows the last slash but one. */
const char *path_name_with_folder(const char *path);

/* From the base name's last dot, or the empty string at the path's end if it has none. */
const char *path_extension(const char *path);

/* In upper or lower case. `extension` starts with its dot. */
bool path_has_extension(const char *path, const char *extension);

const char *path_without_extension(struct arena *arena, const char *path);

/* `name` if it is absolute, or else `name` in the folder that holds the file `neighbour`. */
const char *path_beside(struct arena *arena, const char *neighbour, const char *name);

/* Unlike a pipe, such a file can be read twice. */
bool path_is_regular_file(const char *path);

/* Whether both name one existing regular file. */
bool path_same_file(const char *a, const char *b);

/* `paths`, with each folder replaced by the files below it that have `extension`, in order of name.
 */
string_vec paths_expand_folders(struct arena *arena, const string_vec *paths,
                                const char *extension);

void paths_sort(const char **paths, size_t count);

enum { MAX_INPUT_BYTES = 128 << 20 };

struct bytes file_read(struct arena *arena, const char *path);

/* The same, for a file that an input refers to: a failure's message has its path. */
struct bytes file_read_referenced(struct arena *arena, const char *path);

/* The same, for what may fill a buffer: a regular file may be far longer than MAX_INPUT_BYTES. */
struct bytes file_read_data(struct arena *arena, const char *path);

/* As UTF-8 with no byte-order mark, and with LF for CRLF and CR. UTF-16 and UTF-32 are known by
 * their marks. Refuses a zero byte. */
struct bytes file_as_text(struct arena *arena, struct bytes file);

/* The same, for a file that may as well be binary: then the text is empty. */
struct bytes file_text_if_any(struct arena *arena, struct bytes file);

/* A regular file is replaced whole or not at all; devices and pipes are written as they are.
 * `-` goes to `standard_output`. */
void file_write(struct arena *arena, const char *path, FILE *standard_output, struct bytes content);

/* Prints "path: error: message", or "path:3:7: error: rest" for the message "3:7: rest". */
void file_report_error(FILE *stream, const char *path, const char *message);

#endif
