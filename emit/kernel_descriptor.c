/* kernel_descriptor.c: a kernel's descriptor, as bytes and as the directives that llvm-mc takes. */
#include "emit/asm_parser.h"
#include "emit/kernel.h"

#define DIRECTIVE_PREFIX ".amdhsa_"
#define END_DIRECTIVE ".end_amdhsa_kernel"

enum { USER_SGPR_COUNT_FIELD = 3, RSRC1_REGISTER_BITS = 10, WAVE32_BIT = 10, MODE_FIELDS = 4 };

/* The descriptor, with what its register fields are computed from. */
struct settings {
    struct kernel_descriptor descriptor;
    uint32_t next_free_vgpr, next_free_sgpr;
};

static const struct field {
    const char *name;
    uint8_t offset, shift, bits, preset;
} fields[] = {
#define AT(member) offsetof(struct settings, descriptor.member)
    {"group_segment_fixed_size", AT(lds_bytes), 0, 32, 0},
    {"private_segment_fixed_size", AT(scratch_bytes), 0, 32, 0},
    {"kernarg_size", AT(argument_bytes), 0, 32, 0},
    {"user_sgpr_count", AT(rsrc2), 1, 5, 0},
    {"user_sgpr_private_segment_buffer", AT(user_sgprs), 0, 1, 0},
    {"user_sgpr_dispatch_ptr", AT(user_sgprs), 1, 1, 0},
    {"user_sgpr_queue_ptr", AT(user_sgprs), 2, 1, 0},
    {"user_sgpr_kernarg_segment_ptr", AT(user_sgprs), 3, 1, 0},
    {"user_sgpr_dispatch_id", AT(user_sgprs), 4, 1, 0},
    {"user_sgpr_flat_scratch_init", AT(user_sgprs), 5, 1, 0},
    {"user_sgpr_private_segment_size", AT(user_sgprs), 6, 1, 0},
    {"system_sgpr_private_segment_wavefront_offset", AT(rsrc2), 0, 1, 0},
    {"system_sgpr_workgroup_id_x", AT(rsrc2), 7, 1, 1},
    {"system_sgpr_workgroup_id_y", AT(rsrc2), 8, 1, 0},
    {"system_sgpr_workgroup_id_z", AT(rsrc2), 9, 1, 0},
    {"system_sgpr_workgroup_info", AT(rsrc2), 10, 1, 0},
    {"system_vgpr_workitem_id", AT(rsrc2), 11, 2, 0},
    {"next_free_vgpr", offsetof(struct settings, next_free_vgpr), 0, 9, 0},
    {"next_free_sgpr", offsetof(struct settings, next_free_sgpr), 0, 7, 0},
    {"float_round_mode_32", AT(rsrc1), 12, 2, 0},
    {"float_round_mode_16_64", AT(rsrc1), 14, 2, 0},
    {"float_denorm_mode_32", AT(rsrc1), 16, 2, 0},
    {"float_denorm_mode_16_64", AT(rsrc1), 18, 2, 3},
    {"dx10_clamp", AT(rsrc1), 21, 1, 1},
    {"ieee_mode", AT(rsrc1), 23, 1, 1},
    /* These only for processors with a choice of modes. Assemblers differ in their presets. */
    {"wavefront_size32", AT(user_sgprs), WAVE32_BIT, 1, 0},
    {"workgroup_processor_mode", AT(rsrc1), 29, 1, 0},
    {"memory_ordered", AT(rsrc1), 30, 1, 0},
    {"forward_progress", AT(rsrc1), 31, 1, 0},
#undef AT
};

static uint32_t dword_of(const struct settings *settings, const struct field *field)
{
    uint32_t dword;
    memcpy(&dword, (const char *)settings + field->offset, sizeof dword);
    return dword;
}

static void set_field(struct settings *settings, const struct field *field, uint32_t value)
{
    uint32_t mask = (uint32_t)low_mask(field->bits) << field->shift;
    uint32_t dword = (dword_of(settings, field) & ~mask) | value << field->shift;
    memcpy((char *)settings + field->offset, &dword, sizeof dword);
}

/* ---- The target ---- */

const char *kernel_target_id(struct arena *arena, const struct target *target)
{
    uint32_t off = target->processor->optional_features & ~target->features;
    struct text id = {.arena = arena};

    text_printf(&id, KERNEL_TRIPLE "--%s%s%s", target->processor->id.name,
                off & FEATURE_SRAMECC ? ":sramecc-" : "", off & FEATURE_XNACK ? ":xnack-" : "");
    return text_string(&id);
}

struct target kernel_target_parse(struct arena *arena, const char *id)
{
    static const char prefix[] = KERNEL_TRIPLE "--";
    struct text features = {.arena = arena};

    if (strncmp(id, prefix, strlen(prefix)) != 0)
        diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT, "the target must start with %s", prefix);
    id += strlen(prefix);
    const char *processor = arena_string(arena, id, strcspn(id, ":"));
    for (id += strlen(processor); *id++; id += strcspn(id, ":")) {
        size_t length = strcspn(id, "+-:");
        text_printf(&features, "%c%.*s,", id[length] == '-' ? '-' : '+', (int)length, id);
    }
    return target_lookup(arena->diag, NULL, KERNEL_TRIPLE, processor, text_string(&features));
}

/* ---- Writing ---- */

static struct kernel_descriptor describe(const struct target *target,
                                         const struct shader_info *info)
{
    static const uint8_t enables[] = {KERNEL_SCRATCH_DESCRIPTOR, KERNEL_DISPATCH_PACKET,
                                      KERNEL_QUEUE, KERNEL_ARGUMENTS, KERNEL_FLAT_SCRATCH};
    struct kernel_descriptor descriptor = {
        info->lds_bytes,
        info->scratch_bytes,
        shader_argument_bytes(info),
        .rsrc1 = shader_rsrc1(target, info),
        .rsrc2 = shader_rsrc2(target, info),
        .user_sgprs = (target->wave_size == 32) << WAVE32_BIT,
    };

    for (uint32_t i = 0; i < COUNT_OF(enables); i++)
        if (shader_find_user_sgpr(info, GCNC_USER_SGPR_SCRATCH_DESCRIPTOR + i))
            descriptor.user_sgprs |= enables[i];
    return descriptor;
}

void streamer_descriptor(struct streamer *out, const struct shader_info *info, uint32_t code_offset)
{
    uint32_t extra = target_extra_sgprs(&out->target, true);
    struct settings settings = {describe(&out->target, info), max_u32(info->vgprs, 1),
                                max_u32(info->sgprs, extra) - extra};
    const char *symbol = streamer_plain_name(out->arena, info->entry_point);

    VEC_PUSH(out->arena, &out->kernels,
             (struct streamed_kernel){symbol, code_offset, settings.descriptor});
    if (!streamer_is_text(out))
        return;
    text_printf(&out->assembly, "\n\t.section .rodata\n\t.p2align 6\n\t.amdhsa_kernel %s\n",
                symbol);
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++) {
        uint32_t value =
            dword_of(&settings, field) >> field->shift & (uint32_t)low_mask(field->bits);
        if (field >= fields + COUNT_OF(fields) - MODE_FIELDS
                ? out->target.processor->optional_features & FEATURE_CU_MODE
                : value != field->preset || field->offset >= sizeof settings.descriptor)
            text_printf(&out->assembly, "\t\t" DIRECTIVE_PREFIX "%s %u\n", field->name, value);
    }
    text_puts(&out->assembly, "\t" END_DIRECTIVE "\n");
}

/* ---- Reading ---- */

static const struct field *find_field(const struct lexer *lexer, const struct token *directive)
{
    size_t prefix = strlen(DIRECTIVE_PREFIX);

    if (directive->length > prefix && memcmp(directive->chars, DIRECTIVE_PREFIX, prefix) == 0) {
        struct token name = {.chars = directive->chars + prefix,
                             .length = directive->length - (uint32_t)prefix};
        for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++)
            if (token_is(&name, field->name))
                return field;
    }
    lexer_fail_at(lexer, directive, "unknown directive '%.*s' in a kernel descriptor",
                  TOKEN_TEXT(directive));
}

/* RSRC2 counts at least the user SGPRs that are enabled. */
static void count_user_sgprs(struct settings *settings)
{
    static const uint8_t dwords[] = {4, 2, 2, 2, 2, 2, 1};
    const struct field *count = &fields[USER_SGPR_COUNT_FIELD];
    uint32_t enabled = 0;

    for (unsigned i = 0; i < COUNT_OF(dwords); i++)
        enabled += settings->descriptor.user_sgprs >> i & 1 ? dwords[i] : 0;
    if (enabled > (dword_of(settings, count) >> count->shift & low_mask(count->bits)))
        set_field(settings, count, enabled);
}

struct kernel_descriptor kernel_descriptor_parse(struct lexer *lexer, const struct target *target)
{
    struct settings settings = {0};
    struct token name;

    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++)
        set_field(&settings, field, field->preset);
    for (;;) {
        lexer_end_line(lexer);
        name = asm_expect_name(lexer, END_DIRECTIVE);
        if (token_is(&name, END_DIRECTIVE))
            break;
        const struct field *field = find_field(lexer, &name);
        set_field(&settings, field, (uint32_t)lexer_unsigned(lexer, 0, low_mask(field->bits)));
    }
    if (!settings.next_free_vgpr ||
        settings.next_free_vgpr > target->processor->addressable_vgprs ||
        settings.next_free_sgpr > target->processor->addressable_sgprs)
        lexer_fail_at(lexer, &name, "the kernel's numbers of registers are missing or too large");

    struct shader_info counts = {.vgprs = settings.next_free_vgpr,
                                 .sgprs =
                                     settings.next_free_sgpr + target_extra_sgprs(target, true)};
    settings.descriptor.rsrc1 |=
        shader_rsrc1(target, &counts) & (uint32_t)low_mask(RSRC1_REGISTER_BITS);
    count_user_sgprs(&settings);
    return settings.descriptor;
}
