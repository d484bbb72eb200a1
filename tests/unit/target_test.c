/* target_test.c: looking targets up, and occupancy. */
#include "target/target.h"
#include "tests/unit/harness.h"

struct lookup {
    const char *arch, *triple, *processor, *features;
    struct diag diag;
    struct target target;
};

static void look_up(void *data)
{
    struct lookup *lookup = data;
    lookup->target = target_lookup(&lookup->diag, lookup->arch, lookup->triple, lookup->processor,
                                   lookup->features);
}

static struct target found(struct lookup lookup)
{
    EXPECT_EQ(diag_try(&lookup.diag, look_up, &lookup), GCNC_OK);
    return lookup.target;
}

static void expect_refusal(struct lookup lookup, const char *message)
{
    EXPECT_EQ(diag_try(&lookup.diag, look_up, &lookup), GCNC_ERROR_INVALID_ARGUMENT);
    EXPECT_STREQ(lookup.diag.message, message);
}

TEST(target, xnack_follows_the_abi_unless_given)
{
    const char *hsa = "amdgcn-amd-amdhsa";
    EXPECT(!(found((struct lookup){0}).features & FEATURE_XNACK));
    EXPECT(found((struct lookup){.features = "+xnack,+wavefrontsize64"}).features & FEATURE_XNACK);
    EXPECT(found((struct lookup){.triple = hsa}).features & FEATURE_XNACK);
    EXPECT(!(found((struct lookup){.triple = hsa, .features = "-xnack"}).features & FEATURE_XNACK));
    EXPECT_EQ(found((struct lookup){.triple = "amdgcn--"}).abi, ABI_MESA3D);
}

TEST(target, aliases_and_defaults)
{
    EXPECT_STREQ(found((struct lookup){.processor = "polaris11"}).processor->id.name, "gfx803");
    EXPECT(found((struct lookup){.processor = "renoir"}).features & FEATURE_XNACK);
    EXPECT(found((struct lookup){.processor = "vega20"}).features & FEATURE_SRAMECC);
    EXPECT_EQ(found((struct lookup){.processor = "navi21"}).wave_size, 32);
    EXPECT_EQ(
        found((struct lookup){.processor = "navi21", .features = "-wavefrontsize32"}).wave_size,
        64);
}

TEST(target, occupancy_follows_the_wave_size_and_the_mode)
{
    struct target wave32 = found((struct lookup){.processor = "gfx1030"});
    struct target wave64 =
        found((struct lookup){.processor = "gfx1030", .features = "+wavefrontsize64"});
    struct target one_cu = found((struct lookup){.processor = "gfx1030", .features = "+cumode"});
    EXPECT_EQ(target_occupancy(&wave32, 106, 64, 0, 64), 16);
    EXPECT_EQ(target_occupancy(&wave32, 106, 65, 0, 64), 12);
    EXPECT_EQ(target_occupancy(&wave64, 106, 65, 0, 64), 7);
    EXPECT_EQ(target_occupancy(&wave32, 16, 128, 0, 1024), 8);
    EXPECT_EQ(target_occupancy(&one_cu, 16, 128, 0, 1024), 0);
    EXPECT_EQ(target_resident_workgroups(&wave32, 16, 8, 65536, 64), 2);
    EXPECT_EQ(target_max_sgprs(&wave32, 16), 106);
}

#define PROCESSORS                                                                         \
    "gfx900, gfx803, gfx902, gfx906, gfx909, gfx90c, gfx1030, gfx1031, gfx1032, gfx1033, " \
    "gfx1034, gfx1035, gfx1036"

TEST(target, refusals_list_the_choices)
{
    expect_refusal((struct lookup){.arch = "r600"}, "unknown target 'r600'; choose from amdgcn");
    expect_refusal((struct lookup){.processor = "gfx9"},
                   "unknown processor 'gfx9' (did you mean gfx900?); choose from " PROCESSORS);
    expect_refusal(
        (struct lookup){.processor = "Polaris1O"},
        "unknown processor 'Polaris1O' (did you mean polaris10?); choose from " PROCESSORS);
    expect_refusal((struct lookup){.processor = "z80"},
                   "unknown processor 'z80'; choose from " PROCESSORS);
    expect_refusal((struct lookup){.features = "+wavefrontsize32"},
                   "gfx900 cannot have wavefrontsize32 turned on");
    expect_refusal((struct lookup){.triple = "amdgcn-amd-amdpal"},
                   "unknown system 'amdpal' (did you mean amdhsa?); choose from mesa3d, amdhsa");
    expect_refusal(
        (struct lookup){.features = "+"},
        "unknown feature ''; choose from xnack, sramecc, wavefrontsize64, cumode, wavefrontsize32");
    expect_refusal((struct lookup){.features = "xnack"}, "feature 'xnack' needs + or - in front");
    expect_refusal((struct lookup){.features = "+sramecc"}, "gfx900 cannot have sramecc turned on");
}

TEST(target, occupancy_is_the_tightest_limit)
{
    struct target target = found((struct lookup){0});
    EXPECT_EQ(target_occupancy(&target, 80, 24, 0, 64), 10);
    EXPECT_EQ(target_occupancy(&target, 81, 24, 0, 64), 8);
    EXPECT_EQ(target_occupancy(&target, 16, 25, 0, 64), 9);
    EXPECT_EQ(target_occupancy(&target, 16, 4, 16385, 256), 3);
    EXPECT_EQ(target_occupancy(&target, 16, 64, 0, 1024), 4);
    EXPECT_EQ(target_occupancy(&target, 16, 65, 0, 1024), 0);
    EXPECT_EQ(target_occupancy(&target, 16, 4, 65537, 64), 0);
}

TEST(target, register_budgets_give_their_waves)
{
    struct target target = found((struct lookup){0});
    for (uint32_t waves = 1; waves <= 10; waves++) {
        uint32_t sgprs = target_max_sgprs(&target, waves) + target_extra_sgprs(&target, true);
        uint32_t vgprs = target_max_vgprs(&target, waves);
        EXPECT(target_occupancy(&target, sgprs, vgprs, 0, 64) >= waves);
        EXPECT(target_occupancy(&target, sgprs, vgprs + 1, 0, 64) < waves);
    }
}
