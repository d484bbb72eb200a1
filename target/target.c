/* target.c: the registry of targets, and the look-up of their names. */
#include "target/target.h"

#include <stdio.h>

static const gcnc_name targets[] = {
    {"amdgcn", "AMD GCN GPUs"},
};

/* In the order of enum target_feature. The last is the opposite of wavefrontsize64. */
static const gcnc_name feature_names[] = {
    {"xnack", "Keep loads safe to replay after a page fault"},
    {"sramecc", "Allow for error-correcting memory, where 16-bit loads write whole registers"},
    {"wavefrontsize64", "Run 64 lanes in a wave"},
    {"cumode", "Run a workgroup on one compute unit, and not on a pair"},
    {"wavefrontsize32", "Run 32 lanes in a wave"},
};

/* The last part of a triple, in the order of enum target_abi. */
static const gcnc_name systems[] = {
    {"mesa3d", "amdgcn-mesa-mesa3d"},
    {"amdhsa", KERNEL_TRIPLE},
};

const gcnc_name *target_at(size_t index)
{
    return index < COUNT_OF(targets) ? &targets[index] : NULL;
}

const gcnc_name *target_processor_at(size_t index)
{
    return processor_at(index) ? &processor_at(index)->id : NULL;
}

const gcnc_name *target_feature_at(size_t index)
{
    return index < COUNT_OF(feature_names) ? &feature_names[index] : NULL;
}

static const gcnc_name *system_at(size_t index)
{
    return index < COUNT_OF(systems) ? &systems[index] : NULL;
}

const char *target_triple(const struct target *target)
{
    return systems[target->abi].description;
}

/* ---- Look-up ---- */

enum { LONGEST_NAME = 24 };

/* The known name that is fewest edits from a wrong one. */
struct nearest {
    const char *wrong;
    size_t wrong_length;
    const char *name;
    size_t length, edits;
};

static void consider(struct nearest *nearest, const char *name, size_t length)
{
    size_t edits[LONGEST_NAME + 1]; /* from the name so far to each prefix of the wrong one */
    size_t columns = nearest->wrong_length;
    if (columns > LONGEST_NAME)
        return;
    for (size_t j = 0; j <= columns; j++)
        edits[j] = j;
    for (size_t i = 0; i < length; i++) {
        size_t diagonal = edits[0]++;
        for (size_t j = 1; j <= columns; j++) {
            size_t replaced = diagonal + ((name[i] | ' ') != (nearest->wrong[j - 1] | ' '));
            size_t gap = 1 + (edits[j] < edits[j - 1] ? edits[j] : edits[j - 1]);
            diagonal = edits[j];
            edits[j] = replaced < gap ? replaced : gap;
        }
    }
    if (edits[columns] < nearest->edits)
        *nearest = (struct nearest){nearest->wrong, columns, name, length, edits[columns]};
}

static struct nearest nearest_to(const char *wrong, size_t length)
{
    return (struct nearest){wrong, length, .edits = length / 2 + 1};
}

/* A prefix is never taken for a name: it would stop working when the registry grows. */
_Noreturn static void refuse_name(struct diag *diag, const char *what,
                                  const gcnc_name *(*at)(size_t), struct nearest nearest)
{
    char choices[DIAG_MESSAGE_BYTES / 2] = "", guess[DIAG_MESSAGE_BYTES / 8] = "";
    for (size_t i = 0, used = 0; at(i) && used < sizeof choices; i++) {
        used += (size_t)snprintf(choices + used, sizeof choices - used, "%s%s", used ? ", " : "",
                                 at(i)->name);
        consider(&nearest, at(i)->name, strlen(at(i)->name));
    }
    if (nearest.name)
        (void)snprintf(guess, sizeof guess, " (did you mean %.*s?)", (int)nearest.length,
                       nearest.name);
    diag_fail(diag, GCNC_ERROR_INVALID_ARGUMENT, "unknown %s '%.*s'%s; choose from %s", what,
              (int)(nearest.wrong_length < sizeof guess ? nearest.wrong_length : sizeof guess),
              nearest.wrong, guess, choices);
}

static size_t find_name(struct diag *diag, const char *what, const gcnc_name *(*at)(size_t),
                        const char *name, size_t length)
{
    for (size_t i = 0; at(i); i++)
        if (strlen(at(i)->name) == length && memcmp(at(i)->name, name, length) == 0)
            return i;
    refuse_name(diag, what, at, nearest_to(name, length));
}

static const struct processor *find_processor(struct diag *diag, const char *name)
{
    struct nearest nearest = nearest_to(name, strlen(name));
    for (size_t i = 0; processor_at(i); i++)
        if (strcmp(processor_at(i)->id.name, name) == 0)
            return processor_at(i);
    for (size_t i = 0; processor_at(i); i++) {
        for (const char *alias = processor_at(i)->aliases; *alias;) {
            size_t length = strcspn(alias, " ");
            if (length == nearest.wrong_length && memcmp(alias, name, length) == 0)
                return processor_at(i);
            consider(&nearest, alias, length);
            alias += length + (alias[length] == ' ');
        }
    }
    refuse_name(diag, "processor", target_processor_at, nearest);
}

/* A triple is ARCH[-VENDOR[-SYSTEM[-]]]. The vendor means nothing here. */
static enum target_abi look_up_triple(struct diag *diag, const char *triple)
{
    find_name(diag, "target", target_at, triple, strcspn(triple, "-"));
    const char *vendor = strchr(triple, '-');
    const char *system = vendor ? strchr(vendor + 1, '-') : NULL;
    size_t length = system ? strcspn(++system, "-") : 0;
    if (!length)
        return ABI_MESA3D;
    return (enum target_abi)find_name(diag, "system", system_at, system, length);
}

bool target_set_features(struct target *target, uint32_t features)
{
    const struct processor *processor = target->processor;
    if ((features ^ processor->features) & ~processor->optional_features)
        return false;
    unsigned halves = features & FEATURE_WAVE64 ? 1 : 2;
    unsigned units = features & FEATURE_CU_MODE ? 1 : 2;
    target->isa = processor->isa;
    target->features = features;
    target->wave_size = 64 / halves;
    target->vgprs_per_simd = (uint16_t)(processor->vgprs_per_simd * halves);
    target->vgpr_granule = (uint8_t)(processor->vgpr_granule * halves);
    target->simds_per_cu = (uint8_t)(processor->simds_per_cu * units);
    target->lds_bytes_per_cu = processor->lds_bytes_per_cu * units;
    return true;
}

bool target_turn(struct target *target, uint32_t feature, bool on)
{
    return target_set_features(target,
                               on ? target->features | feature : target->features & ~feature);
}

bool target_set_wave_size(struct target *target, uint32_t lanes)
{
    return (lanes == 32 || lanes == 64) && target_turn(target, FEATURE_WAVE64, lanes == 64);
}

static void apply_feature(struct diag *diag, struct target *target, const char *item, size_t length)
{
    if (item[0] != '+' && item[0] != '-')
        diag_fail(diag, GCNC_ERROR_INVALID_ARGUMENT, "feature '%.*s' needs + or - in front",
                  (int)length, item);
    size_t index = find_name(diag, "feature", target_feature_at, item + 1, length - 1);
    bool is_wave32 = index == COUNT_OF(feature_names) - 1;
    if (!target_turn(target, is_wave32 ? FEATURE_WAVE64 : 1U << index,
                     (item[0] == '+') != is_wave32))
        diag_fail(diag, GCNC_ERROR_INVALID_ARGUMENT, "%s cannot have %s turned %s",
                  target->processor->id.name, feature_names[index].name,
                  item[0] == '+' ? "on" : "off");
}

struct target target_lookup(struct diag *diag, const char *arch, const char *triple,
                            const char *processor, const char *features)
{
    struct target target = {.processor = processor_at(0), .abi = ABI_MESA3D};
    if (arch)
        find_name(diag, "target", target_at, arch, strlen(arch));
    if (triple)
        target.abi = look_up_triple(diag, triple);
    if (processor)
        target.processor = find_processor(diag, processor);

    /* ROCm may run any code with XNACK on, where the processor has it. Mesa decides for itself. */
    target_set_features(&target, target.processor->features);
    if (target.abi == ABI_AMDHSA)
        target_turn(&target, FEATURE_XNACK, true);
    for (const char *item = features; item && *item;) {
        size_t length = strcspn(item, ",");
        if (length)
            apply_feature(diag, &target, item, length);
        item += length + (item[length] == ',');
    }
    return target;
}
