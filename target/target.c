/* target.c: the registry of targets, the look-up of their names, and the arithmetic of occupancy.
 */
#include "target/target.h"

#include <stdio.h>

static const gcnc_name targets[] = {
    {"amdgcn", "AMD GCN GPUs"},
};

/* In the order of enum target_feature, but for the last, which is the opposite of wavefrontsize64.
 */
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

/* ---- Occupancy ---- */

uint32_t target_extra_sgprs(const struct target *target, bool uses_vcc)
{
    if (target_has(target, FEATURE_FIXED_SGPRS))
        return 0;
    /* They sit above the numbered ones: vcc, the XNACK mask, flat_scratch. Each takes the places of
     * those before it as well. */
    if (target->abi == ABI_AMDHSA)
        return 6;
    if (target_has(target, FEATURE_XNACK))
        return 4;
    return uses_vcc ? 2 : 0;
}

static uint32_t workgroup_waves(const struct target *target, uint32_t workgroup_lanes)
{
    return max_u32(div_round_up(workgroup_lanes, target->wave_size), 1);
}

uint32_t target_min_waves(const struct target *target, uint32_t workgroup_lanes)
{
    return div_round_up(workgroup_waves(target, workgroup_lanes), target->simds_per_cu);
}

/* How many times an allocation, rounded up to its granule, fits into `capacity`. */
static uint32_t times_fitting(uint32_t capacity, uint32_t size, uint32_t granule)
{
    return capacity / granule / max_u32(div_round_up(size, granule), 1);
}

uint32_t target_resident_workgroups(const struct target *target, uint32_t sgprs, uint32_t vgprs,
                                    uint32_t lds_bytes, uint32_t workgroup_lanes)
{
    /* A workgroup of several waves needs a barrier. */
    uint32_t barriers = target_has(target, FEATURE_CU_MODE) ? 16 : 32;
    const struct processor *processor = target->processor;
    if (lds_bytes > processor->max_lds_bytes || workgroup_lanes > processor->max_workgroup_lanes)
        return 0;
    uint32_t waves = processor->max_waves_per_simd;
    waves =
        min_u32(waves, times_fitting(processor->sgprs_per_simd, sgprs, processor->sgpr_granule));
    waves = min_u32(waves, times_fitting(target->vgprs_per_simd, vgprs, target->vgpr_granule));

    /* Only whole workgroups are resident. */
    uint32_t group_waves = workgroup_waves(target, workgroup_lanes);
    uint32_t groups = waves * target->simds_per_cu / group_waves;
    groups = min_u32(
        groups, times_fitting(target->lds_bytes_per_cu, lds_bytes, processor->lds_granule_bytes));
    return group_waves > 1 ? min_u32(groups, barriers) : groups;
}

uint32_t target_occupancy(const struct target *target, uint32_t sgprs, uint32_t vgprs,
                          uint32_t lds_bytes, uint32_t workgroup_lanes)
{
    uint32_t groups = target_resident_workgroups(target, sgprs, vgprs, lds_bytes, workgroup_lanes);
    return div_round_up(groups * workgroup_waves(target, workgroup_lanes), target->simds_per_cu);
}

static uint32_t share_of(uint32_t capacity, uint32_t waves, uint32_t granule)
{
    return capacity / max_u32(waves, 1) / granule * granule;
}

uint32_t target_max_sgprs(const struct target *target, uint32_t waves)
{
    const struct processor *processor = target->processor;
    uint32_t share = share_of(processor->sgprs_per_simd, waves, processor->sgpr_granule);
    return min_u32(share - target_extra_sgprs(target, true), processor->addressable_sgprs);
}

uint32_t target_max_vgprs(const struct target *target, uint32_t waves)
{
    return min_u32(share_of(target->vgprs_per_simd, waves, target->vgpr_granule),
                   target->processor->addressable_vgprs);
}
