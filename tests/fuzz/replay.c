/* replay.c: gcnc-fuzz-replay, which gives files to a harness in any build. */
#include "tests/fuzz/readers.h"

#include <stdlib.h>

static const char help[] = "usage: gcnc-fuzz-replay READER FILE...\n"
                           "Prints what becomes of each file, and fails if any is a finding.\n";

static enum exit_status run(struct args *args)
{
    enum exit_status status = EXIT_DONE;
    string_vec words = {0};

    while (*args->next) {
        if (args_take_help(args, help, ""))
            return EXIT_DONE;
        args_take_files(args, &words);
    }
    const struct reader *reader = words.count > 1 ? reader_named(words.items[0]) : NULL;
    if (!reader)
        args_usage_error(args, "expected a reader and files");
    for (uint32_t i = 1; i < words.count; i++) {
        struct bytes file = file_read(args->arena, words.items[i]);
        struct diag diag = {0};

        printf("%s: ", words.items[i]);
        fflush(stdout);
        bool survives = reader_survives(reader, file.data, file.size, &diag);
        printf("%s%s\n", survives ? "" : "FINDING: ", *diag.message ? diag.message : "accepted");
        status = survives ? status : EXIT_FAILED;
    }
    return status;
}

int main(int argc, char **argv)
{
    (void)argc;
    return args_main("gcnc-fuzz-replay", argv, run);
}
