#include "vulkan/script.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>

enum { CUBE_FACES = 6 };

/* Of the root mean square of a result: what rounding in another order may change it by. */
#define HALF_TOLERANCE 0x1p-8
#define FLOAT_TOLERANCE 0x1p-14

static const struct {
    const char *name;
    size_t bytes;
} elements[] = {
    [ELEMENT_UNKNOWN] = {"uint8", 1}, [ELEMENT_BITS] = {"uint32", 4},
    [ELEMENT_HALF] = {"float16", 2},  [ELEMENT_FLOAT] = {"float", 4},
    [ELEMENT_DOUBLE] = {"double", 8},
};

struct script {
    FILE *file;
    uint32_t number;
    const struct capture *capture;
};

/* A program's own text may hold anything, and must stay one word or one comment. */
static void write_text(FILE *file, const char *text, char lowest)
{
    for (; *text; text++)
        fputc(*text >= lowest && *text <= '~' && *text != '#' ? *text : '?', file);
}

/* ---- Buffers, images and samplers ---- */

static enum element element_of(const struct resource *resource)
{
    enum element element = resource->element ? resource->element : ELEMENT_BITS;
    return resource->size_bytes % elements[element].bytes ? ELEMENT_UNKNOWN : element;
}

static void write_shape(FILE *file, const struct VkImageView_T *image)
{
    static const char *const axes[] = {"WIDTH", "HEIGHT", "DEPTH"};
    const gcnc_image *shape = &image->image.shape;
    const gcnc_image_view *view = &image->view;
    bool is_cube = view->type == GCNC_IMAGE_CUBE || view->type == GCNC_IMAGE_CUBE_ARRAY;

    fprintf(file, " MIP_LEVELS %u", view->levels);
    if (is_cube)
        fputs(" DIM_CUBE", file);
    else
        fprintf(file, " DIM_%uD", shape->type + 1);
    for (uint32_t axis = 0; axis <= shape->type && axis < COUNT_OF(axes); axis++)
        fprintf(file, " %s %" PRIu64, axes[axis],
                max_u64(shape->size[axis] >> view->first_level, 1));
    if (view->type >= GCNC_IMAGE_1D_ARRAY)
        fprintf(file, " LAYERS %u", view->layers / (is_cube ? CUBE_FACES : 1));
}

static void declare(const struct script *script, size_t index, bool is_expected)
{
    const struct resource *resource = &script->capture->resources[index];
    const char *name = is_expected ? "expected" : "buffer";
    const gcnc_format *format = resource->format;
    enum element element = element_of(resource);

    if (is_image(resource)) {
        fprintf(script->file, "IMAGE %s%zu FORMAT %s", name, index, format->name);
        write_shape(script->file, &resource->image);
    } else {
        fprintf(script->file, "BUFFER %s%zu DATA_TYPE %s SIZE %" PRIu64, name, index,
                format ? format->name : elements[element].name,
                resource->size_bytes / (format ? format->texel_bytes : elements[element].bytes));
    }
    fprintf(script->file,
            is_expected ? " FILE BINARY " AFTER_FILE "\n" : " FILE BINARY " BEFORE_FILE "\n",
            script->number, index);
}

static void declare_sampler(FILE *file, size_t index, const gcnc_sampler *sampler)
{
    static const char *const filters[] = {"nearest", "linear"};
    static const char *const modes[] = {"repeat", "mirrored_repeat", "clamp_to_edge",
                                        "clamp_to_border", "mirrored_clamp_to_edge"};
    static const char *const borders[] = {"transparent_black", "opaque_black", "opaque_white"};
    static const char *const comparisons[] = {
        "never", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal",
        "always"};

    fprintf(file, "SAMPLER sampler%zu MAG_FILTER %s MIN_FILTER %s MIPMAP_MODE %s", index,
            filters[sampler->mag_filter], filters[sampler->min_filter],
            filters[sampler->mipmap_mode]);
    for (size_t axis = 0; axis < COUNT_OF(sampler->address_modes); axis++)
        fprintf(file, " ADDRESS_MODE_%c %s", "UVW"[axis], modes[sampler->address_modes[axis]]);
    fprintf(file, " BORDER_COLOR %s_%s MIN_LOD %.9g MAX_LOD %.9g LOD_BIAS %.9g",
            sampler->border_colour % 2 ? "int" : "float", borders[sampler->border_colour / 2],
            sampler->min_lod, sampler->max_lod, sampler->lod_bias);
    if (sampler->compare_op)
        fprintf(file, " COMPARE on COMPARE_OP %s", comparisons[sampler->compare_op]);
    fputs(sampler->unnormalized ? " UNNORMALIZED_COORDS\n" : "\n", file);
}

/* A script gives all the images of an array one sampler. */
static bool needs_own_sampler(const struct slot *slot)
{
    return slot->type == VK_DESCRIPTOR_TYPE_SAMPLER ||
           (takes_sampler(slot->type) && !slot->element);
}

static void write_declarations(const struct script *script)
{
    const struct capture *capture = script->capture;

    for (size_t i = 0; i < capture->resource_count; i++) {
        if (capture->resources[i].size_bytes)
            declare(script, i, false);
        if (capture->resources[i].after)
            declare(script, i, true);
    }
    for (size_t i = 0; i < capture->slot_count; i++)
        if (needs_own_sampler(&capture->slots[i]))
            declare_sampler(script->file, i, &capture->slots[i].descriptor.sampler.state);
}

/* ---- The pipeline ---- */

static void write_extents(const struct script *script, const struct slot *slots, size_t count)
{
    const struct capture *capture = script->capture;

    fputs(" DESCRIPTOR_OFFSET", script->file);
    for (const struct slot *slot = slots; slot < slots + count; slot++)
        fprintf(script->file, " %td",
                slot->first_byte - capture->resources[resource_of_slot(capture, slot)].start.bytes);
    fputs(" DESCRIPTOR_RANGE", script->file);
    for (size_t i = 0; i < count; i++)
        fprintf(script->file, " %" PRIu64, slots[i].size_bytes);
}

static void write_binding(const struct script *script, size_t first, size_t count)
{
    /* By VkDescriptorType. Dynamic offsets have been added by now. */
    static const char *const uses[] = {NULL,
                                       "combined_image_sampler",
                                       "sampled_image",
                                       "storage_image",
                                       "uniform_texel_buffer",
                                       "storage_texel_buffer",
                                       "uniform",
                                       "storage",
                                       "uniform",
                                       "storage"};
    const struct slot *slots = script->capture->slots + first;
    const char *use = uses[slots->type];
    FILE *file = script->file;

    fprintf(file, "  BIND %s%s", use ? "BUFFER" : "SAMPLER", count > 1 ? "_ARRAY" : "");
    for (size_t i = 0; i < count; i++)
        fprintf(file, " %s%zu", use ? "buffer" : "sampler",
                use ? resource_of_slot(script->capture, &slots[i]) : first + i);
    if (use)
        fprintf(file, " AS %s", use);
    if (use && takes_sampler(slots->type))
        fprintf(file, " SAMPLER sampler%zu", first);
    fprintf(file, " DESCRIPTOR_SET %u BINDING %u", slots->binding->set, slots->binding->binding);
    if (use && !takes_image(slots->type))
        write_extents(script, slots, count);
    fputc('\n', file);
}

/* The replay has other addresses, which it writes over these. */
static void write_pointers(const struct script *script, size_t holder, bool is_expected)
{
    const struct capture *capture = script->capture;
    const struct resource *resource = &capture->resources[holder];
    const uint8_t *contents = is_expected ? resource->after : resource->before;
    size_t bytes = is_image(resource) || !contents ? 0 : resource->size_bytes;
    uint64_t address;

    for (size_t at = 0; (at = next_pointer(capture, contents, bytes, at, &address)) < bytes;
         at += sizeof address) {
        size_t target = resource_at_address(capture, address);
        if (target != SIZE_MAX)
            fprintf(script->file,
                    "  BIND BUFFER buffer%zu AS device_address IN %s%zu OFFSET %zu PLUS %" PRIu64
                    "\n",
                    target, is_expected ? "expected" : "buffer", holder, at,
                    address - capture->resources[target].start.address);
    }
}

static void write_pipeline(const struct script *script)
{
    const struct capture *capture = script->capture;
    VkPipeline pipeline = capture->execution->pipeline;

    fputs("\nPIPELINE compute pipeline\n  ATTACH shader ENTRY_POINT ", script->file);
    write_text(script->file, gcnc_shader_entry_point(pipeline->shader), '!');
    for (uint32_t i = 0; i < pipeline->constant_count; i++)
        fprintf(script->file, " \\\n    SPECIALIZE %u AS uint%u %" PRIu64,
                pipeline->constants[i].id, 8 * pipeline->constants[i].size_bytes,
                pipeline->constants[i].bits);
    fputc('\n', script->file);
    if (pipeline->push_constant_bytes)
        fputs("  BIND BUFFER buffer0 AS push_constant\n", script->file);
    for (size_t first = 0, end = 1; first < capture->slot_count; first = end++) {
        while (end < capture->slot_count && capture->slots[end].element)
            end++;
        write_binding(script, first, end - first);
    }
    for (size_t i = 0; i < capture->resource_count; i++) {
        write_pointers(script, i, false);
        write_pointers(script, i, true);
    }
    fputs("END\n\n", script->file);
}

/* ---- Expectations ---- */

static double load_real(enum element element, const uint8_t *bytes)
{
    uint32_t channels[4];
    double wide;
    float narrow;

    if (element == ELEMENT_DOUBLE)
        return *(double *)memcpy(&wide, bytes, sizeof wide);
    gcnc_texel_unpack(element == ELEMENT_HALF ? VK_FORMAT_R16_SFLOAT : VK_FORMAT_R32_SFLOAT, bytes,
                      channels);
    return *(float *)memcpy(&narrow, channels, sizeof narrow);
}

/* 0, or not finite, if the result must be equal in every bit. */
static double tolerance_of(const struct capture *capture, const struct resource *resource)
{
    enum element element = element_of(resource);
    size_t count = resource->size_bytes / elements[element].bytes;
    double sum = 0;

    if (element < ELEMENT_HALF || resource->format)
        return 0;
    for (size_t i = 0; i < count; i++) {
        double value = load_real(element, resource->after + i * elements[element].bytes);
        sum += value * value;
    }
    bool is_coarse = element == ELEMENT_HALF || capture->facts.has_half_arithmetic;
    return sqrt(sum / (double)count) * (is_coarse ? HALF_TOLERANCE : FLOAT_TOLERANCE);
}

static void write_expectation(const struct script *script, size_t index)
{
    double tolerance = tolerance_of(script->capture, &script->capture->resources[index]);

    if (tolerance > 0 && isfinite(tolerance))
        fprintf(script->file, "EXPECT buffer%zu RMSE_BUFFER expected%zu TOLERANCE %.3g\n", index,
                index, tolerance);
    else
        fprintf(script->file, "EXPECT buffer%zu EQ_BUFFER expected%zu\n", index, index);
}

static void write_heading(const struct script *script)
{
    const struct execution *execution = script->capture->execution;
    gcnc_robustness robustness = device_robustness(execution->device);

    fprintf(script->file, "#!amber\n# Recorded by gcnc %s on %s: ", gcnc_version(),
            execution->device->processor->name);
    write_text(script->file, execution->pipeline->name, ' ');
    fputs("\n\n", script->file);
    if (robustness != GCNC_ROBUSTNESS_NONE)
        fputs("DEVICE_FEATURE robustBufferAccess\n", script->file);
    if (robustness == GCNC_ROBUSTNESS_BUFFERS_2)
        fputs("DEVICE_FEATURE Robustness2Features.robustBufferAccess2\n", script->file);
    fprintf(script->file,
            "SHADER compute shader SPIRV-BIN TARGET_ENV spv1.%u FILE " MODULE_FILE "\n\n",
            script->capture->facts.minor_version, script->number);
}

void write_script(FILE *file, uint32_t number, const struct capture *capture,
                  const uint32_t workgroups[3])
{
    struct script script = {file, number, capture};

    /* The program may have chosen a locale with a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), previous = uselocale(plain);

    write_heading(&script);
    write_declarations(&script);
    write_pipeline(&script);
    fprintf(file, "RUN pipeline %u %u %u\n", workgroups[0], workgroups[1], workgroups[2]);
    for (size_t i = 0; i < capture->resource_count; i++)
        if (capture->resources[i].after)
            write_expectation(&script, i);
    uselocale(previous);
    if (plain)
        freelocale(plain);
}
