#include "tools/common/glsl_flags.h"

#include "support/text.h"
#include "tools/common/glsl.h"
#include "tools/common/glsl_limits.h"

#include <shaderc/shaderc.h>

const char glsl_flags_help[] =
    "Bindings and HLSL, as in glslc (a STAGE confines a flag to that stage):\n"
    "  -fauto-bind-uniforms  -fauto-map-locations\n"
    "                        number what has no binding, or no location\n"
    "  -fubo-binding-base [STAGE] N\n"
    "                        add N to the bindings of uniform buffers; the same for their kinds:\n"
    "                        -fcbuffer-binding-base  -ftexture-binding-base\n"
    "                        -fsampler-binding-base  -fimage-binding-base\n"
    "                        -fssbo-binding-base  -fuav-binding-base\n"
    "  -fhlsl-iomap          choose the base by register: b, t, s and u take those of cbuffer,\n"
    "                        texture, sampler and uav\n"
    "  -fresource-set-binding [STAGE] REGISTER SET BINDING...\n"
    "                        place HLSL registers one by one, as in t0 1 4\n"
    "  -fauto-combined-image-sampler\n"
    "                        make each texture a combined image sampler, and drop the samplers\n"
    "  -fhlsl-offsets        pack GLSL's blocks by HLSL's rules\n"
    "  -fhlsl-16bit-types    give half, float16_t and the min16 types 16 bits\n"
    "  -fhlsl-functionality1 keep semantics and counter buffers in the SPIR-V\n"
    "  -finvert-y            negate the y of an HLSL vertex shader's position\n"
    "  -fnan-clamp           min, max and clamp prefer the operand that is not NaN\n"
    "  -flimit='NAME N...'  -flimit-file FILE\n"
    "                        glslang's limits, such as MaxComputeWorkGroupSizeZ\n"
    "\n";

typedef void shaderc_switch(shaderc_compile_options_t options, bool on);

static const struct switch_flag {
    const char *name;
    shaderc_switch *set;
    const char *for_glslang; /* NULL if it means nothing to GLSL */
} switch_flags[] = {
    {"fauto-bind-uniforms", shaderc_compile_options_set_auto_bind_uniforms, "--auto-map-bindings"},
    {"fauto-map-locations", shaderc_compile_options_set_auto_map_locations, "--auto-map-locations"},
    {"fauto-combined-image-sampler", shaderc_compile_options_set_auto_combined_image_sampler,
     "--auto-sampled-textures"},
    {"fhlsl-iomap", shaderc_compile_options_set_hlsl_io_mapping, NULL},
    {"fhlsl-offsets", shaderc_compile_options_set_hlsl_offsets, "--hlsl-offsets"},
    {"fhlsl-16bit-types", shaderc_compile_options_set_hlsl_16bit_types, NULL},
    {"fhlsl-functionality1", shaderc_compile_options_set_hlsl_functionality1, NULL},
    {"fhlsl_functionality1", shaderc_compile_options_set_hlsl_functionality1, NULL},
    {"finvert-y", shaderc_compile_options_set_invert_y, "--invert-y"},
    {"fnan-clamp", shaderc_compile_options_set_nan_clamp, "--nan-clamp"},
};

static const struct base_flag {
    const char *name;
    shaderc_uniform_kind kind;
    const char *for_glslang;
} base_flags[] = {
    {"fimage-binding-base", shaderc_uniform_kind_image, "--shift-image-binding"},
    {"ftexture-binding-base", shaderc_uniform_kind_texture, "--shift-texture-binding"},
    {"fsampler-binding-base", shaderc_uniform_kind_sampler, "--shift-sampler-binding"},
    {"fubo-binding-base", shaderc_uniform_kind_buffer, "--shift-ubo-binding"},
    {"fcbuffer-binding-base", shaderc_uniform_kind_buffer, "--shift-ubo-binding"},
    {"fssbo-binding-base", shaderc_uniform_kind_storage_buffer, "--shift-ssbo-binding"},
    {"fuav-binding-base", shaderc_uniform_kind_unordered_access_view, "--shift-uav-binding"},
};

static const struct {
    const char *name, *advice;
} refused_flags[] = {
    {"mfmt", "-filetype=spv writes SPIR-V, and only as binary words"},
    {"show-limits", "glslc --show-limits lists the names that -flimit takes"},
    {"fpreserve-bindings", "a layout from --pipeline may hold bindings that are not used"},
};

/* glslang has no room for more, and would wrap around. */
enum { MAX_SET = 62, MAX_BINDING = 0xfffe };

struct glsl_setting {
    enum { SETTING_SWITCH, SETTING_BASE, SETTING_REGISTER, SETTING_LIMIT } kind;
    int row;           /* of switch_flags or base_flags, or a shaderc_limit */
    const char *stage; /* NULL for all */
    const char *register_name;
    int set, number;
};

/* ---- The command line ---- */

static const char *next_operand(struct args *args, const char *flag)
{
    if (!*args->next)
        args_usage_error(args, "-%s lacks an operand", flag);
    return *args->next++;
}

static int parse_operand(const struct args *args, const char *flag, const char *text, int max)
{
    uint64_t number;

    if (!parse_unsigned(text, &number) || number > (uint64_t)max)
        args_usage_error(args, "-%s takes a number from 0 to %d, not '%s'", flag, max, text);
    return (int)number;
}

/* `-flag [STAGE] OPERAND`. Sets the stage, and returns the operand, or NULL for another flag. */
static const char *take_staged(struct args *args, const char *flag, struct glsl_setting *setting)
{
    const char *operand;

    if (!args_take_value(args, flag, &operand))
        return NULL;
    if (!glsl_is_stage(operand))
        return operand;
    if (glsl_stage_kind(operand) > shaderc_tess_evaluation_shader)
        args_usage_error(args, "-%s cannot be confined to the stage '%s'", flag, operand);
    setting->stage = operand;
    return next_operand(args, flag);
}

static bool take_switch(struct glsl_flags *flags, struct args *args)
{
    for (size_t i = 0; i < COUNT_OF(switch_flags); i++) {
        if (args_take(args, switch_flags[i].name)) {
            VEC_PUSH(args->arena, &flags->settings,
                     (struct glsl_setting){SETTING_SWITCH, .row = (int)i});
            return true;
        }
    }
    return false;
}

static bool take_base(struct glsl_flags *flags, struct args *args)
{
    for (size_t i = 0; i < COUNT_OF(base_flags); i++) {
        struct glsl_setting setting = {SETTING_BASE, .row = (int)i};
        const char *base = take_staged(args, base_flags[i].name, &setting);
        if (base) {
            setting.number = parse_operand(args, base_flags[i].name, base, MAX_BINDING);
            VEC_PUSH(args->arena, &flags->settings, setting);
            return true;
        }
    }
    return false;
}

static bool is_register(const char *word)
{
    uint64_t number;
    return word && *word && strchr("bstuBSTU", *word) && parse_unsigned(word + 1, &number);
}

static bool take_registers(struct glsl_flags *flags, struct args *args)
{
    static const char flag[] = "fresource-set-binding";
    struct glsl_setting setting = {.kind = SETTING_REGISTER};
    const char *name = take_staged(args, flag, &setting);

    if (!name)
        return false;
    if (!is_register(name))
        args_usage_error(args, "-%s takes a register such as t0, not '%s'", flag, name);
    for (; name; name = is_register(*args->next) ? *args->next++ : NULL) {
        setting.register_name = name;
        setting.set = parse_operand(args, flag, next_operand(args, flag), MAX_SET);
        setting.number = parse_operand(args, flag, next_operand(args, flag), MAX_BINDING);
        VEC_PUSH(args->arena, &flags->settings, setting);
    }
    return true;
}

/* Empty at the end of the text. */
static const char *next_word(struct arena *arena, const char **text)
{
    const char *start = *text + strspn(*text, " \t\n");

    *text = start + strcspn(start, " \t\n");
    return arena_string(arena, start, (size_t)(*text - start));
}

static void add_limits(struct glsl_flags *flags, struct args *args, const char *origin,
                       const char *text)
{
    for (const char *name; *(name = next_word(args->arena, &text));) {
        struct glsl_setting setting = {SETTING_LIMIT, .row = glsl_limit_named(name)};
        const char *value = next_word(args->arena, &text);
        uint64_t magnitude;

        if (setting.row < 0)
            args_usage_error(args, "%s: unknown limit '%s'", origin, name);
        if (!parse_unsigned(value + (*value == '-'), &magnitude) || magnitude > INT32_MAX)
            args_usage_error(args, "%s: %s takes a number, not '%s'", origin, name, value);
        setting.number = *value == '-' ? -(int)magnitude : (int)magnitude;
        VEC_PUSH(args->arena, &flags->settings, setting);
    }
}

static bool take_limits(struct glsl_flags *flags, struct args *args)
{
    const char *value;

    if (args_take_value(args, "flimit", &value)) {
        add_limits(flags, args, "-flimit", value);
    } else if (args_take_value(args, "flimit-file", &value)) {
        add_limits(flags, args, value,
                   file_as_text(args->arena, file_read_referenced(args->arena, value)).data);
        VEC_PUSH(args->arena, &flags->files, value);
    } else {
        return false;
    }
    return true;
}

bool glsl_flags_take(struct glsl_flags *flags, struct args *args)
{
    for (size_t i = 0; i < COUNT_OF(refused_flags); i++) {
        const char *flag = *args->next, *name = refused_flags[i].name, *value;
        if (args_take(args, name) || args_take_value(args, name, &value))
            args_usage_error(args, "glslc's '%s' is not supported: %s", flag,
                             refused_flags[i].advice);
    }
    return take_switch(flags, args) || take_base(flags, args) || take_registers(flags, args) ||
           take_limits(flags, args);
}

/* ---- Carrying them out ---- */

enum { DECIMAL_BYTES = sizeof "-2147483648" };

static void apply_base(const struct glsl_setting *setting, shaderc_compile_options_t options)
{
    shaderc_uniform_kind kind = base_flags[setting->row].kind;

    if (setting->stage)
        shaderc_compile_options_set_binding_base_for_stage(options, glsl_stage_kind(setting->stage),
                                                           kind, setting->number);
    else
        shaderc_compile_options_set_binding_base(options, kind, setting->number);
}

static void apply_register(const struct glsl_setting *setting, shaderc_compile_options_t options)
{
    char set[DECIMAL_BYTES], binding[DECIMAL_BYTES];

    snprintf(set, sizeof set, "%d", setting->set);
    snprintf(binding, sizeof binding, "%d", setting->number);
    if (setting->stage)
        shaderc_compile_options_set_hlsl_register_set_and_binding_for_stage(
            options, glsl_stage_kind(setting->stage), setting->register_name, set, binding);
    else
        shaderc_compile_options_set_hlsl_register_set_and_binding(options, setting->register_name,
                                                                  set, binding);
}

void glsl_flags_apply(const struct glsl_flags *flags, struct shaderc_compile_options *options)
{
    VEC_EACH(const struct glsl_setting, setting, &flags->settings) {
        switch (setting->kind) {
        case SETTING_SWITCH: switch_flags[setting->row].set(options, true); break;
        case SETTING_BASE: apply_base(setting, options); break;
        case SETTING_REGISTER: apply_register(setting, options); break;
        case SETTING_LIMIT:
            shaderc_compile_options_set_limit(options, setting->row, setting->number);
            break;
        }
    }
}

void glsl_flags_for_glslang(const struct glsl_flags *flags, struct arena *arena,
                            string_vec *command)
{
    VEC_EACH(const struct glsl_setting, setting, &flags->settings) {
        if (setting->kind == SETTING_SWITCH && switch_flags[setting->row].for_glslang)
            VEC_PUSH(arena, command, switch_flags[setting->row].for_glslang);
        if (setting->kind != SETTING_BASE)
            continue;

        struct text base = {.arena = arena};
        text_printf(&base, "%d", setting->number);
        VEC_PUSH(arena, command, base_flags[setting->row].for_glslang);
        if (setting->stage)
            VEC_PUSH(arena, command, glsl_stage_extension(setting->stage));
        VEC_PUSH(arena, command, text_string(&base));
    }
}
