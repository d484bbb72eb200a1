/* processors.c: the chips that the device can be, and the choice among them. */
#include "vulkan/physical_device.h"

#include <stdlib.h>

static const struct compute_unit polaris = {
    .simds = 4,
    .waves_per_simd = 8,
    .least_wave_size = 64,
    .sgprs_per_simd = 800,
    .max_sgprs = 102,
    .sgpr_granule = 16,
    .vgprs_per_simd = 256,
    .vgpr_granule = 4,
};
static const struct compute_unit vega = {
    .simds = 4,
    .waves_per_simd = 10,
    .least_wave_size = 64,
    .sgprs_per_simd = 800,
    .max_sgprs = 102,
    .sgpr_granule = 16,
    .vgprs_per_simd = 256,
    .vgpr_granule = 4,
};
static const struct compute_unit navi = {
    .simds = 2,
    .waves_per_simd = 16,
    .least_wave_size = 32,
    .sgprs_per_simd = 2048,
    .max_sgprs = 106,
    .sgpr_granule = 128,
    .vgprs_per_simd = 512,
    .vgpr_granule = 8,
};

/* The first is the default. Each is the largest product of its kind. */
/* clang-format off */
static const struct chip chips[] = {
    /* name     unit      PCI id  engines, and units in each */
    {"gfx900",  &vega,    0x687f, 4, 16},
    {"gfx803",  &polaris, 0x67df, 4,  9},
    {"gfx902",  &vega,    0x15dd, 1, 11},
    {"gfx906",  &vega,    0x66af, 4, 15},
    {"gfx909",  &vega,    0x15d8, 1,  3},
    {"gfx90c",  &vega,    0x1636, 1,  8},
    {"gfx1030", &navi,    0x73bf, 4, 20},
    {"gfx1031", &navi,    0x73df, 2, 20},
    {"gfx1032", &navi,    0x73ff, 2, 16},
    {"gfx1033", &navi,    0x163f, 1,  8},
    {"gfx1034", &navi,    0x743f, 1, 16},
    {"gfx1035", &navi,    0x1681, 1, 12},
    {"gfx1036", &navi,    0x164e, 1,  2},
};
/* clang-format on */

static const char *variable_or(const char *variable, const char *usual)
{
    const char *text = getenv(variable);
    return text && *text ? text : usual;
}

bool choose_processor(struct processor *processor)
{
    const char *name = variable_or("GCNC_PROCESSOR", chips[0].name);
    const char *lanes = variable_or("GCNC_WAVE_SIZE", "64");
    const struct chip *chip = chips;

    while (chip < chips + COUNT_OF(chips) && strcmp(chip->name, name) != 0)
        chip++;
    if (chip == chips + COUNT_OF(chips)) {
        report("GCNC_PROCESSOR is '%s', which is none of the gfx names that gcnc --version lists",
               name);
        return false;
    }
    *processor = (struct processor){chip->name, chip,
                                    !strcmp(lanes, "64")   ? 64
                                    : !strcmp(lanes, "32") ? 32
                                                           : 0};
    if (processor->wave_size >= chip->unit->least_wave_size)
        return true;
    report("GCNC_WAVE_SIZE is '%s', and %s has no waves of that size", lanes, name);
    return false;
}
