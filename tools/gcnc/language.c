#include "tools/gcnc/language.h"

#include <ctype.h>

static const struct {
    const char *extension;
    enum language language;
} extensions[] = {
    {".spv", LANGUAGE_SPIRV}, {".spvasm", LANGUAGE_SPIRV_ASSEMBLY},
    {".glsl", LANGUAGE_GLSL}, {".hlsl", LANGUAGE_HLSL},
    {".ir", LANGUAGE_DUMP},   {".mir", LANGUAGE_DUMP},
    {".cl", LANGUAGE_OPENCL},
};

static const char *stage_of_extension(struct arena *arena, const char *path)
{
    const char *extension = path_extension(path);
    char *lower = arena_string(arena, extension, strlen(extension));

    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return *lower && glsl_is_stage(lower + 1) ? lower + 1 : NULL;
}

const char *stage_of_path(struct arena *arena, const char *path)
{
    const char *stage = stage_of_extension(arena, path);
    return stage ? stage : stage_of_extension(arena, path_without_extension(arena, path));
}

static enum language language_of_extension(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (path_has_extension(path, extensions[i].extension))
            return extensions[i].language;
    return LANGUAGE_UNKNOWN;
}

bool path_looks_like_input(struct arena *arena, const char *path)
{
    return language_of_extension(path) || stage_of_extension(arena, path);
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static enum language language_of_text(const char *text)
{
    /* Dumps and SPIR-V assembly both take `;` comments. */
    for (text += strspn(text, " \t\n"); *text == ';'; text += strspn(text, " \t\n"))
        text += strcspn(text, "\n");

    if (starts_with(text, "gcnc-ir") || starts_with(text, "gcnc-mir"))
        return LANGUAGE_DUMP;
    if (starts_with(text, "OpCapability"))
        return LANGUAGE_SPIRV_ASSEMBLY;
    return strstr(text, "#version") ? LANGUAGE_GLSL : LANGUAGE_UNKNOWN;
}

enum language language_of(struct arena *arena, const struct command *command, const char *path,
                          struct bytes file)
{
    enum language outer = language_of_extension(path);
    enum language inner = language_of_extension(path_without_extension(arena, path));

    if (command->language)
        return command->language;
    if (spirv_has_magic(file))
        return LANGUAGE_SPIRV;
    if (outer)
        return outer;
    if (stage_of_extension(arena, path))
        return inner == LANGUAGE_HLSL ? inner : LANGUAGE_GLSL;

    enum language evident = language_of_text(file_text_if_any(arena, file).data);
    if (evident || inner)
        return evident ? evident : inner;
    return command->glsl.stage || command->glsl.standard || stage_of_path(arena, path)
               ? LANGUAGE_GLSL
               : LANGUAGE_UNKNOWN;
}
