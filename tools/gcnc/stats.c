#include "tools/gcnc/stats.h"

#include "support/shader_info_text.h"
#include "tools/common/json.h"

#include <inttypes.h>

struct figure {
    const char *name;
    gcnc_property property;
};

static const struct figure figures[] = {
    {"instructions", GCNC_PROPERTY_INSTRUCTIONS},
    {"code_bytes", GCNC_PROPERTY_CODE_BYTES},
    {"sgprs", GCNC_PROPERTY_SGPRS},
    {"vgprs", GCNC_PROPERTY_VGPRS},
    {"spilled_sgprs", GCNC_PROPERTY_SPILLED_SGPRS},
    {"spilled_vgprs", GCNC_PROPERTY_SPILLED_VGPRS},
    {"scratch_bytes", GCNC_PROPERTY_SCRATCH_BYTES},
    {"lds_bytes", GCNC_PROPERTY_LDS_BYTES},
    {"waves_per_simd", GCNC_PROPERTY_WAVES_PER_SIMD},
    {"wave_size", GCNC_PROPERTY_WAVE_SIZE},
    {"valu", GCNC_PROPERTY_VALU},
    {"salu", GCNC_PROPERTY_SALU},
    {"vmem", GCNC_PROPERTY_VMEM},
    {"smem", GCNC_PROPERTY_SMEM},
    {"lds", GCNC_PROPERTY_LDS_INSTRUCTIONS},
    {"exports", GCNC_PROPERTY_EXPORTS},
    {"branches", GCNC_PROPERTY_BRANCHES},
    {"waits", GCNC_PROPERTY_WAITS},
    {"nops", GCNC_PROPERTY_NOPS},
};

/* What may limit the occupancy, by the name of its figure. */
static const struct figure excesses[] = {
    {"vgprs", GCNC_PROPERTY_EXCESS_VGPRS},
    {"sgprs", GCNC_PROPERTY_EXCESS_SGPRS},
    {"lds_bytes", GCNC_PROPERTY_EXCESS_LDS_BYTES},
};

static const struct figure reflected_figures[] = {
    {"wave_size", GCNC_PROPERTY_WAVE_SIZE},
    {"push_constant_bytes", GCNC_PROPERTY_PUSH_CONSTANT_BYTES},
    {"address_high", GCNC_PROPERTY_ADDRESS_HIGH},
    {"lds_bytes", GCNC_PROPERTY_LDS_BYTES},
    {"scratch_bytes_per_wave", GCNC_PROPERTY_SCRATCH_BYTES_PER_WAVE},
    {"code_alignment", GCNC_PROPERTY_CODE_ALIGNMENT},
    {"code_bytes", GCNC_PROPERTY_CODE_BYTES},
    {"data_bytes", GCNC_PROPERTY_DATA_BYTES},
    {"code_padding_bytes", GCNC_PROPERTY_CODE_PADDING_BYTES},
};

static void open_json(struct text *text, const char *path, const gcnc_shader *shader,
                      const struct figure *wanted, size_t count)
{
    text_puts(text, "{\"file\": ");
    json_put_string(text, path);
    text_puts(text, ", \"entry\": ");
    json_put_string(text, gcnc_shader_entry_point(shader));
    text_printf(text, ", \"stage\": \"%s\", \"target\": \"%s\"", gcnc_shader_stage(shader),
                gcnc_shader_processor(shader));
    for (size_t i = 0; i < count; i++)
        text_printf(text, ", \"%s\": %" PRIu64, wanted[i].name,
                    gcnc_shader_property(shader, wanted[i].property));
}

/* Several may limit it at once, as in "vgprs+lds_bytes". */
static void append_limiter(struct text *text, const gcnc_shader *shader)
{
    uint32_t start = text->chars.count;

    for (size_t i = 0; i < COUNT_OF(excesses); i++)
        if (gcnc_shader_property(shader, excesses[i].property))
            text_printf(text, "%s%s", text->chars.count > start ? "+" : "", excesses[i].name);
    if (text->chars.count > start)
        return;
    bool is_full = gcnc_shader_property(shader, GCNC_PROPERTY_WAVES_PER_SIMD) ==
                   gcnc_shader_property(shader, GCNC_PROPERTY_MAX_WAVES_PER_SIMD);
    text_puts(text, is_full ? "none" : "workgroup_size");
}

void stats_open_json(struct text *text, const char *path, const gcnc_shader *shader)
{
    open_json(text, path, shader, figures, COUNT_OF(figures));
    text_puts(text, ", \"limiter\": \"");
    append_limiter(text, shader);
    text_putc(text, '"');
}

static void append_json(struct text *text, const char *path, const gcnc_shader *shader,
                        double compile_microseconds)
{
    stats_open_json(text, path, shader);
    text_printf(text, ", \"compile_us\": %.1f}\n", compile_microseconds);
}

static void append_plain(struct text *text, const char *path, const gcnc_shader *shader,
                         double compile_microseconds)
{
    text_put_line(text, path_display_name(path));
    text_puts(text, ": ");
    text_quote(text, gcnc_shader_entry_point(shader));
    text_printf(text, " (%s, %s):", gcnc_shader_stage(shader), gcnc_shader_processor(shader));
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        text_printf(text, " %s=%" PRIu64, figures[i].name,
                    gcnc_shader_property(shader, figures[i].property));
    text_puts(text, " limiter=");
    append_limiter(text, shader);
    text_printf(text, " compile_us=%.1f\n", compile_microseconds);
}

void stats_append(struct text *text, enum stats_format format, const char *path,
                  const gcnc_shader *shader, double compile_microseconds)
{
    if (format == STATS_JSON)
        append_json(text, path, shader, compile_microseconds);
    else if (format == STATS_TEXT)
        append_plain(text, path, shader, compile_microseconds);
}

/* ---- Reflection ---- */

static void append_binding(struct text *text, const gcnc_binding *binding)
{
    text_printf(text, "{\"set\": %u, \"binding\": %u, \"type\": \"%s\", \"count\": %u",
                binding->set, binding->binding, descriptor_type_name(binding->type),
                binding->count);
    text_printf(text, ", \"offset\": %u, \"stride\": %u, \"sampler_offset\": %u, \"used\": %s}",
                binding->offset_bytes, binding->stride_bytes, binding->sampler_offset_bytes,
                binding->flags & GCNC_BINDING_UNUSED ? "false" : "true");
}

static void append_kernel(struct text *text, const gcnc_shader *shader)
{
    const gcnc_argument *argument;
    const char *format;

    text_printf(text, ", \"max_workgroup_lanes\": %" PRIu64 ", \"arguments\": [",
                gcnc_shader_property(shader, GCNC_PROPERTY_MAX_WORKGROUP_LANES));
    for (size_t i = 0; (argument = gcnc_shader_argument_at(shader, i)); i++) {
        text_printf(text, "%s{\"name\": ", i ? ", " : "");
        json_put_string(text, argument->name);
        text_printf(text, ", \"kind\": \"%s\", \"offset\": %u, \"size\": %u, \"hidden\": %s}",
                    argument_kind_name(argument->kind), argument->offset_bytes,
                    argument->size_bytes,
                    argument->flags & GCNC_ARGUMENT_HIDDEN ? "true" : "false");
    }
    text_puts(text, "], \"printf_formats\": [");
    for (size_t i = 0; (format = gcnc_shader_printf_format_at(shader, i)); i++) {
        text_puts(text, i ? ", " : "");
        json_put_string(text, format);
    }
    text_putc(text, ']');
}

static void append_register(struct text *text, const char *separator, const gcnc_register *reg)
{
    text_printf(text, "%s{\"name\": \"%s\", \"offset\": %u, \"value\": %u}", separator, reg->name,
                reg->offset_bytes, reg->value);
}

void stats_append_reflection(struct text *text, const char *path, const gcnc_shader *shader,
                             const gcnc_shader *vertex)
{
    const gcnc_binding *binding;
    const gcnc_user_sgpr *user;
    const gcnc_register *reg;

    open_json(text, path, shader, reflected_figures, COUNT_OF(reflected_figures));
    if (strstr(gcnc_shader_triple(shader), "amdhsa"))
        append_kernel(text, shader);
    for (unsigned axis = 0; axis < 3; axis++)
        text_printf(text, "%s%" PRIu64, axis ? ", " : ", \"workgroup_size\": [",
                    gcnc_shader_property(shader, GCNC_PROPERTY_WORKGROUP_SIZE_X + axis));
    text_puts(text, "], \"bindings\": [");
    for (size_t i = 0; (binding = gcnc_shader_binding_at(shader, i)); i++) {
        text_puts(text, i ? ", " : "");
        append_binding(text, binding);
    }
    text_puts(text, "], \"user_sgprs\": [");
    for (size_t i = 0; (user = gcnc_shader_user_sgpr_at(shader, i)); i++)
        text_printf(text, "%s{\"sgpr\": %u, \"count\": %u, \"kind\": \"%s\", \"index\": %u}",
                    i ? ", " : "", user->sgpr, user->count, user_sgpr_name(user->kind),
                    user->index);
    text_puts(text, "], \"registers\": [");
    for (size_t i = 0; (reg = gcnc_shader_register_at(shader, i)); i++)
        append_register(text, i ? ", " : "", reg);
    gcnc_register of_pair;
    for (size_t i = 0; vertex && gcnc_pair_register(vertex, shader, i, &of_pair); i++)
        append_register(text, ", ", &of_pair);
    text_puts(text, "]}\n");
}
