#include "tools/gcnc/hlsl_registers.h"

#include "support/text.h"

#include <ctype.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>

enum { BOUND_WORD = 3 };

/* What the module says of an id. */
struct resource {
    const char *name;
    uint32_t inner; /* a variable's type, or what a pointer or an array is of */
    uint32_t set, binding;
    bool is_bound;
};

static void note_instruction(struct resource *ids, const uint32_t *words)
{
    switch (words[0] & SpvOpCodeMask) {
    case SpvOpName: ids[words[1]].name = (const char *)&words[2]; break;
    case SpvOpVariable: ids[words[2]].inner = words[1]; break;
    case SpvOpTypePointer: ids[words[1]].inner = words[3]; break;
    case SpvOpTypeArray: ids[words[1]].inner = words[2]; break;
    case SpvOpDecorate:
        if (words[2] == SpvDecorationDescriptorSet)
            ids[words[1]].set = words[3];
        if (words[2] == SpvDecorationBinding) {
            ids[words[1]].binding = words[3];
            ids[words[1]].is_bound = true;
        }
        break;
    default: break;
    }
}

/* A cbuffer's name is on its type. */
static const char *name_of(const struct resource *ids, uint32_t id)
{
    for (; id; id = ids[id].inner)
        if (ids[id].name && *ids[id].name)
            return ids[id].name;
    return "?";
}

static int compare_places(const struct resource *a, const struct resource *b)
{
    if (a->set != b->set)
        return a->set < b->set ? -1 : 1;
    return (a->binding > b->binding) - (a->binding < b->binding);
}

static int compare_resources(const void *first, const void *second)
{
    const struct resource *a = first, *b = second;
    return compare_places(a, b) ? compare_places(a, b) : strcmp(a->name, b->name);
}

typedef VEC(struct resource) resource_vec;

static resource_vec list_resources(struct arena *arena, struct spirv_module module)
{
    struct resource *ids = ARENA_ZEROED(arena, struct resource, module.words[BOUND_WORD]);
    resource_vec bound = {0};

    for (size_t at = SPIRV_MODULE_HEADER_WORDS; at < module.word_count;
         at += module.words[at] >> SpvWordCountShift)
        note_instruction(ids, module.words + at);
    for (uint32_t id = 1; id < module.words[BOUND_WORD]; id++)
        if (ids[id].is_bound)
            VEC_PUSH(arena, &bound,
                     (struct resource){name_of(ids, id), .set = ids[id].set,
                                       .binding = ids[id].binding});
    if (bound.count)
        qsort(bound.items, bound.count, sizeof *bound.items, compare_resources);
    return bound;
}

static const char *skip_past(const char *text, const char *word)
{
    text += strspn(text, " \t\n");
    return strncmp(text, word, strlen(word)) == 0 ? text + strlen(word) : NULL;
}

/* The module does not keep registers. This finds the t0 of `name[4] : register(t0)`, unless a macro
 * or another file holds it. */
static const char *find_register(const char *text, const char *name)
{
    for (const char *at = text; (at = strstr(at, name)); at++) {
        const char *rest = at + strlen(name);
        if (at > text && (isalnum((unsigned char)at[-1]) || at[-1] == '_'))
            continue;
        if (*rest == '[' && strchr(rest, ']'))
            rest = strchr(rest, ']') + 1;
        if ((rest = skip_past(rest, ":")) && (rest = skip_past(rest, "register")) &&
            (rest = skip_past(rest, "(")))
            return skip_past(rest, "");
    }
    return NULL;
}

static void report(struct arena *arena, const struct glsl_source *source, const char *severity,
                   const struct resource *sharers, uint32_t count)
{
    struct text names = {.arena = arena};
    const char *last = source->text.data;
    uint32_t line = source->first_line;

    for (uint32_t i = 0; i < count; i++) {
        const char *found = find_register(source->text.data, sharers[i].name);
        text_printf(&names, "%s'%s'", !i ? "" : i + 1 < count ? ", " : " and ", sharers[i].name);
        if (found)
            text_printf(&names, " (%.*s)", (int)strcspn(found, ",) \t\n"), found);
        last = found && found > last ? found : last;
    }
    for (const char *at = source->text.data; at < last; at++)
        line += *at == '\n';
    fputs(source->path, source->messages);
    if (last != source->text.data)
        fprintf(source->messages, ":%u", line);
    fprintf(source->messages, ": %s: %s share binding %u of set %u\n", severity,
            text_string(&names), sharers->binding, sharers->set);
}

bool hlsl_report_collisions(struct arena *arena, const struct glsl_source *source,
                            struct spirv_module module, const char *severity)
{
    resource_vec all = list_resources(arena, module);
    bool collides = false;

    for (uint32_t first = 0, end = 1; first < all.count; first = end++) {
        while (end < all.count && !compare_places(&all.items[first], &all.items[end]))
            end++;
        if (end - first > 1)
            report(arena, source, severity, all.items + first, end - first);
        collides |= end - first > 1;
    }
    if (collides)
        fprintf(source->messages,
                "%s: note: give the registers different numbers, or shift them with -fhlsl-iomap "
                "-ftexture-binding-base 16 -fsampler-binding-base 32 -fuav-binding-base 48; "
                "-fauto-bind-uniforms numbers what has no register\n",
                source->path);
    return collides;
}
