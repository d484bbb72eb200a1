/* cache_key.c: a hash of all that decides what a compile yields. Whatever varies in length is
 * preceded by its length, so that no two inputs run together into the same bytes. */
#include "compiler/options.h"
#include "support/sha256.h"

_Static_assert(GCNC_CACHE_KEY_BYTES == SHA256_BYTES, "a key is one digest");

extern const char build_id[]; /* see cmake/library.cmake */

static void add_number(struct sha256 *hash, uint64_t number)
{
    sha256_add(hash, &number, sizeof number);
}

static void add_bytes(struct sha256 *hash, const void *data, size_t bytes)
{
    add_number(hash, bytes);
    sha256_add(hash, data, bytes);
}

static void add_string(struct sha256 *hash, const char *string)
{
    add_bytes(hash, string, string ? strlen(string) + 1 : 0);
}

static void add_target(struct sha256 *hash, const struct target *target)
{
    add_string(hash, target->processor ? target->processor->id.name : NULL);
    add_number(hash, target->abi);
    add_number(hash, target->features);
    add_number(hash, target->wave_size);
}

static void add_layout(struct sha256 *hash, const struct layout *layout)
{
    add_bytes(hash, layout, layout ? offsetof(struct layout, bindings) : 0);
    for (uint32_t i = 0; layout && i < layout->binding_count; i++) {
        const gcnc_layout_binding *binding = &layout->bindings[i];
        size_t samplers = binding->immutable_samplers ? binding->count : 0;
        sha256_add(hash, binding, offsetof(gcnc_layout_binding, immutable_samplers));
        add_bytes(hash, binding->immutable_samplers, samplers * sizeof(uint32_t[SAMPLER_DWORDS]));
    }
}

static void add_passes(struct sha256 *hash, const struct pass_name *passes, uint32_t count)
{
    add_number(hash, count);
    for (uint32_t i = 0; i < count; i++) {
        add_string(hash, passes[i].name);
        add_number(hash, passes[i].run);
    }
}

/* Switches that only report change nothing. */
static void add_debug_options(struct sha256 *hash, const struct debug_options *debug)
{
    const uint32_t numbers[] = {debug->only_passes, debug->print_graph, debug->no_fold,
                                debug->max_sgprs, debug->max_vgprs};

    sha256_add(hash, numbers, sizeof numbers);
    add_passes(hash, debug->disabled.items, debug->disabled.count);
    add_passes(hash, debug->passes.items, debug->passes.count);
    add_passes(hash, &debug->start_after, 1);
    add_passes(hash, &debug->stop_after, 1);
}

static void add_options(struct sha256 *hash, const gcnc_options *options)
{
    const uint32_t numbers[] = {options->level,
                                options->robustness,
                                options->keep_calls,
                                options->output,
                                options->subgroup_size,
                                options->stage,
                                options->kernel_maths,
                                options->specializations.count,
                                options->keeps_lines || options->debug.remarks};

    sha256_add(hash, numbers, sizeof numbers);
    VEC_EACH(const struct specialization, given, &options->specializations) {
        add_number(hash, given->id);
        add_number(hash, given->bits);
        add_string(hash, given->text);
    }
    for (uint32_t i = 0; i < options->libraries.count; i++) {
        const struct frontend_input *library = frontend_library_input(options->libraries.items[i]);
        add_bytes(hash, library->words, library->word_count * sizeof *library->words);
    }
    add_number(hash, options->libraries.count);
    add_string(hash, options->entry_point);
    add_target(hash, &options->target);
    add_target(hash, &options->kernel_target);
    add_layout(hash, options->layout);
    add_bytes(hash, &options->graphics,
              offsetof(struct graphics_state, attributes) +
                  options->graphics.attribute_count * sizeof(gcnc_vertex_attribute));
    add_debug_options(hash, &options->debug);
}

void gcnc_cache_key_linked(const gcnc_source *sources, size_t count,
                           uint8_t key[GCNC_CACHE_KEY_BYTES])
{
    struct sha256 hash = sha256_start();

    add_string(&hash, build_id);
    for (const gcnc_source *source = sources; source < sources + count; source++) {
        add_options(&hash, options_or_defaults(source->options));
        add_bytes(&hash, source->words, source->word_count * sizeof *source->words);
    }
    sha256_finish(&hash, key);
}

void gcnc_cache_key(const gcnc_options *options, const uint32_t *words, size_t word_count,
                    uint8_t key[GCNC_CACHE_KEY_BYTES])
{
    gcnc_cache_key_linked(&(gcnc_source){options, words, word_count}, 1, key);
}
