#include "tests/fuzz/settings.h"

#include "tests/fuzz/readers.h"
#include "tests/mutate/states.h"

enum kind { PROCESSOR, FEATURES, TRIPLE, LEVEL, OUTPUT, ROBUSTNESS, CALLS, MATHS, LINES, SWITCH };

/* Kept findings depend on the order, so add only at the end. */
static const struct flag {
    const char *spelling;
    enum kind kind;
    uint32_t number;
    const char *name, *value;
} flags[] = {
    {"-mcpu=gfx803", PROCESSOR, .name = "gfx803"},
    {"-mcpu=gfx906", PROCESSOR, .name = "gfx906"},
    {"-mcpu=gfx90c", PROCESSOR, .name = "gfx90c"},
    {"-mcpu=gfx1030", PROCESSOR, .name = "gfx1030"},
    {"-mwavefrontsize64", FEATURES, .name = "+wavefrontsize64"},
    {"-mtriple=amdgcn-amd-amdhsa", TRIPLE, .name = "amdgcn-amd-amdhsa"},
    {"-O0", LEVEL, .number = GCNC_LEVEL_O0},
    {"-O1", LEVEL, .number = GCNC_LEVEL_O1},
    {"-Os", LEVEL, .number = GCNC_LEVEL_OS},
    {"-S", OUTPUT, .number = GCNC_OUTPUT_ASSEMBLY},
    {"-filetype=obj", OUTPUT, .number = GCNC_OUTPUT_OBJECT},
    {"--robust-buffer-access=2", ROBUSTNESS, .number = GCNC_ROBUSTNESS_BUFFERS_2},
    {"--keep-calls=all", CALLS, .number = GCNC_KEEP_ALL_CALLS},
    {"-cl-denorms-are-zero", MATHS, .number = GCNC_KERNEL_DENORMALS_ARE_ZERO},
    {"-max-sgprs=24", SWITCH, .name = "max-sgprs", "24"},
    {"-max-vgprs=12", SWITCH, .name = "max-vgprs", "12"},
    {"-verify-each", SWITCH, .name = "verify-each"},
    {"-no-fold", SWITCH, .name = "no-fold"},
    {"-g", LINES, .number = 1},
    {"--remarks", SWITCH, .name = "remarks"},
};

/* The top byte, unless it is 0, is the seed of a graphics pipeline's state. */
enum { STATE_SHIFT = 24 };
_Static_assert(COUNT_OF(flags) <= STATE_SHIFT, "each flag has a bit");

uint32_t settings_in_text(const char *text)
{
    const char *line_end = text + strcspn(text, "\n");
    uint32_t settings = 0;

    for (const char *word = text; word < line_end; word += strcspn(word, " \n") + 1)
        for (size_t i = 0; *word == '-' && i < COUNT_OF(flags); i++)
            if (strncmp(word, flags[i].spelling, strlen(flags[i].spelling)) == 0)
                settings |= 1U << i;
    return settings;
}

uint32_t settings_changed(uint32_t settings, struct prng *prng)
{
    if (prng_one_in(prng, 4))
        return settings ^ prng_below(prng, 256) << STATE_SHIFT;
    if (prng_one_in(prng, 2))
        settings &= (uint32_t)prng_next(prng);
    return settings ^ 1U << prng_below(prng, COUNT_OF(flags));
}

const char *settings_any_flag(struct prng *prng)
{
    return PRNG_PICK(prng, flags).spelling;
}

static const char *last_name_of(uint32_t settings, enum kind kind)
{
    for (size_t i = COUNT_OF(flags); i--;)
        if (settings >> i & 1 && flags[i].kind == kind)
            return flags[i].name;
    return NULL;
}

static void apply_flag(const struct flag *flag, gcnc_options *options)
{
    switch (flag->kind) {
    case LEVEL: gcnc_options_set_level(options, flag->number); break;
    case OUTPUT: gcnc_options_set_output(options, flag->number); break;
    case ROBUSTNESS: gcnc_options_set_robustness(options, flag->number); break;
    case CALLS: gcnc_options_set_keep_calls(options, flag->number); break;
    case MATHS: gcnc_options_set_kernel_maths(options, flag->number); break;
    case LINES: gcnc_options_set_lines(options, (int)flag->number); break;
    case SWITCH: gcnc_options_set_debug(options, flag->name, flag->value); break;
    default: break;
    }
}

static void use_log(void *user, const char *text, size_t length)
{
    (void)user;
    use_bytes(text, length);
}

void settings_apply(uint32_t settings, gcnc_options *options)
{
    gcnc_options_set_log(options, use_log, NULL);
    gcnc_options_set_target(options, NULL, last_name_of(settings, TRIPLE),
                            last_name_of(settings, PROCESSOR), last_name_of(settings, FEATURES));
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (settings >> i & 1)
            apply_flag(&flags[i], options);
    if (settings >> STATE_SHIFT)
        set_random_state(options, &(struct prng){settings >> STATE_SHIFT});
}

struct target settings_target(uint32_t settings, struct diag *diag)
{
    return target_lookup(diag, NULL, last_name_of(settings, TRIPLE),
                         last_name_of(settings, PROCESSOR), last_name_of(settings, FEATURES));
}
