/* link.c: resolves imports by name, and reads of a library only what is reached.
 *
 * A library is indexed once, and never changes afterwards, so any number of compiles can share it.
 * A compile that needs it makes a reader of its own, which copies each definition as it first looks
 * at it. Ids are never renumbered: each function is translated by its own module's reader, and only
 * IR passes between them.
 */
#include "frontend/link.h"
#include "frontend/kernel.h"
#include "support/map.h"

struct frontend_library {
    struct reader reader;
    struct frontend_input input;
};

/* What one compile has copied of a library. */
struct borrowed {
    const struct reader *original;
    struct map index_of_id; /* plus one */
    VEC(struct definition *) definitions;
};

/* ---- Names ---- */

enum { TARGET_WORD = 1, NAME_WORD = 3 }; /* of a LinkageAttributes decoration */

static const char *name_at(const struct reader *r, uint32_t word)
{
    return (const char *)&r->words[word + NAME_WORD];
}

static bool is_import(const struct reader *r, uint32_t word)
{
    return r->words[word_after(r, word) - 1] == SpvLinkageTypeImport;
}

/* The name's key among the exports, or the free one where it would go. */
static uint64_t key_of(const struct reader *r, const char *name)
{
    uint64_t key = UINT64_C(0xcbf29ce484222325);
    uint32_t word;

    for (const char *c = name; *c; c++)
        key = (key ^ (uint8_t)*c) * UINT64_C(0x100000001b3);
    while ((word = map_get(&r->exports, key)) && strcmp(name_at(r, word), name) != 0)
        key++;
    return key;
}

static void index_exports(struct reader *r)
{
    VEC_EACH(const uint32_t, word, &r->linkages)
        if (!is_import(r, *word))
            map_set(r->arena, &r->exports, key_of(r, name_at(r, *word)), *word);
    r->linkages.count = 0;
}

/* ---- Libraries ---- */

const struct frontend_library *frontend_index_library(struct arena *arena, const char *name,
                                                      const uint32_t *words, size_t word_count)
{
    struct frontend_library *library = ARENA_NEW(arena, struct frontend_library, 1);
    struct shader_info info = {.float_mode = KERNEL_FLOAT_MODE};
    struct ir_module module = {
        .arena = arena, .scratch = arena, .diag = arena->diag, .info = &info};
    struct reader *r = &library->reader;

    library->input = (struct frontend_input){.words = words, .word_count = word_count};
    *r = spv_new_reader(&module, &library->input);
    r->root = r;
    spv_index_module(r);
    if (!r->is_kernel)
        diag_fail(arena->diag, GCNC_ERROR_UNSUPPORTED,
                  "unsupported library: it must have OpenCL's memory model");
    spv_read_declarations(r);
    index_exports(r);
    r->has_addresses_in_data = spv_has_addresses_in_data(r);
    r->library_name = arena_string(arena, name, strlen(name));
    r->module = NULL;
    return library;
}

const struct frontend_input *frontend_library_input(const struct frontend_library *library)
{
    return &library->input;
}

void spv_survey_libraries(struct reader *root)
{
    root->has_addresses_in_data = spv_has_addresses_in_data(root);
    root->linked_ids = root->id_bound;
    for (uint32_t i = 0; i < root->input->library_count; i++) {
        const struct reader *library = &root->input->libraries[i]->reader;
        root->has_addresses_in_data |= library->has_addresses_in_data;
        root->linked_ids += library->id_bound;
    }
}

static struct reader *borrow(struct reader *root, uint32_t index)
{
    const struct reader *original = &root->input->libraries[index]->reader;
    struct reader *r = arena_copy(root->arena, original, sizeof *original);

    r->first_linked_id = root->id_bound;
    while (index--)
        r->first_linked_id += root->input->libraries[index]->reader.id_bound;
    r->module = root->module;
    r->arena = root->arena;
    r->root = root;
    r->scalars_left = MAX_TOTAL_SCALARS;
    r->id_bound = 0;
    r->borrowed = ARENA_ZEROED(r->arena, struct borrowed, 1);
    r->borrowed->original = original;
    r->definitions = ARENA_ZEROED(r->arena, struct definition, 1);
    r->functions.items = ARENA_NEW(r->arena, struct function, original->functions.count);
    r->blocks.items = ARENA_NEW(r->arena, struct block, original->blocks.count);
    return r;
}

static void borrow_function(const struct reader *r, uint32_t index)
{
    const struct reader *original = r->borrowed->original;
    struct function *function = &r->functions.items[index];

    *function = original->functions.items[index];
    for (uint32_t i = function->first_block; i < function->first_block + function->block_count; i++)
        r->blocks.items[i] = original->blocks.items[i];
}

struct definition *spv_borrow_definition(const struct reader *r, uint32_t id)
{
    struct borrowed *borrowed = r->borrowed;

    if (!borrowed || id >= borrowed->original->id_bound)
        return r->definitions;
    uint32_t found = map_get(&borrowed->index_of_id, id);
    if (found)
        return borrowed->definitions.items[found - 1];

    const struct reader *original = borrowed->original;
    struct definition *def =
        arena_copy(r->arena, &original->definitions[original->definition_index[id]], sizeof *def);
    VEC_PUSH(r->arena, &borrowed->definitions, def);
    map_set(r->arena, &borrowed->index_of_id, id, borrowed->definitions.count);
    if (def->opcode == SpvOpFunction)
        borrow_function(r, def->record);
    return def;
}

/* ---- Resolving ---- */

struct export spv_find_export(struct reader *r, const char *name)
{
    struct reader *root = r->root;
    const struct frontend_input *input = root->input;

    index_exports(root);
    uint32_t word = map_get(&root->exports, key_of(root, name));
    if (word)
        return (struct export){root, root->words[word + TARGET_WORD]};
    for (uint32_t i = 0; i < input->library_count; i++) {
        const struct reader *library = &input->libraries[i]->reader;
        if (!(word = map_get(&library->exports, key_of(library, name))))
            continue;
        if (!root->libraries)
            root->libraries = ARENA_ZEROED(root->arena, struct reader *, input->library_count);
        if (!root->libraries[i])
            root->libraries[i] = borrow(root, i);
        return (struct export){root->libraries[i], library->words[word + TARGET_WORD]};
    }
    return (struct export){0};
}

struct export spv_resolve_import(struct reader *r, uint32_t id)
{
    const struct decorations *decorations = definition_of(r, id)->decorations;
    uint32_t word = decorations->value[DECOR_LINKAGE];

    if (!has_decoration(decorations, DECOR_LINKAGE) || !is_import(r, word) ||
        has_decoration(decorations, DECOR_BUILTIN))
        return (struct export){0};
    if (!r->is_kernel)
        UNSUPPORTED(r, "unsupported import of %s: only kernels are linked",
                    spv_quote(r, name_at(r, word)));

    struct export export = spv_find_export(r, name_at(r, word));
    CHECK(r, export.reader, "%s is imported, and no library exports it",
          spv_quote(r, name_at(r, word)));
    return export;
}

static bool same_scalars(struct reader *r, const struct type *a, const struct type *b)
{
    if (a->kind != b->kind || a->scalars != b->scalars || a->storage != b->storage)
        return false;
    const struct cell *x = spv_value_cells(r, a), *y = spv_value_cells(r, b);
    for (uint32_t i = 0; i < a->scalars; i++)
        if (x[i].type != y[i].type)
            return false;
    return true;
}

struct function *spv_exported_function(struct reader *r, struct export export,
                                       const struct type *signature)
{
    struct function *function = spv_function_by_id(export.reader, export.id);
    const struct type *own = spv_signature_of(function);
    bool agrees =
        own->length == signature->length && same_scalars(r, own->element, signature->element);

    for (uint32_t i = 0; agrees && i < own->length; i++)
        agrees = same_scalars(r, own->members[i].type, signature->members[i].type);
    CHECK(r, agrees, "the function is exported with another type");
    return function;
}
