/* sample.c: prints seeded random instructions for every row of the table, in each of its encodings.
 *
 * A line is an instruction's bytes in hexadecimal, a tab, and its text. Operands and modifiers are
 * often illegal ones, and only isa_check keeps those out: what it lets through, llvm-mc must take.
 */
#include "emit/encode.h"
#include "target/isa_syntax.h"
#include "tests/common/prng.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_TRIES_PER_SAMPLE = 2000, EXTRA_FOR_IMMEDIATES = 20 };

struct sampler {
    struct arena arena;
    const char *processor, *features;
    struct target target;
    struct prng prng;
    unsigned samples_per_form;
};

/* Numbers of every magnitude, and now and then a negative one. */
static uint32_t random_number(struct prng *prng, unsigned bits)
{
    unsigned width = prng_one_in(prng, 2) ? prng_between(prng, 0, bits) : bits;
    uint32_t number = (uint32_t)(prng_next(prng) & low_mask(width));
    return prng_one_in(prng, 8) ? ~number : number;
}

static uint16_t random_operand(struct prng *prng, enum isa_operand_kind kind, unsigned dwords)
{
    uint16_t vgpr = (uint16_t)prng_between(prng, ISA_REG_VGPR0, ISA_REG_COUNT - 1);
    uint16_t sgpr = (uint16_t)prng_below(prng, ISA_REG_ZERO);
    uint16_t constant = (uint16_t)prng_between(prng, ISA_REG_ZERO, ISA_REG_LITERAL);
    uint16_t aligned = (uint16_t)(sgpr - sgpr % min_u32(max_u32(dwords, 1), 4));
    uint16_t named = (uint16_t)prng_between(prng, ISA_REG_HALF, ISA_REG_LITERAL);
    const uint16_t wild[] = {vgpr,         sgpr,        aligned,    constant,     named,
                             vgpr,         ISA_REG_VCC, ISA_REG_M0, ISA_REG_EXEC, ISA_REG_LITERAL,
                             ISA_REG_NULL, ISA_REG_NONE};
    if (prng_one_in(prng, 4))
        return PRNG_PICK(prng, wild);
    switch (dwords ? kind : ISA_KIND_NONE) {
    case ISA_KIND_NONE: return ISA_REG_NONE;
    case ISA_KIND_LITERAL: return ISA_REG_LITERAL;
    case ISA_KIND_VGPR: return vgpr;
    case ISA_KIND_SGPR: return aligned;
    case ISA_KIND_MASK:
        return prng_one_in(prng, 2) ? ISA_REG_VCC : prng_one_in(prng, 2) ? ISA_REG_EXEC : aligned;
    default: return PRNG_PICK(prng, wild);
    }
}

static void choose_modifiers(const struct target *target, struct prng *prng, struct isa_inst *inst)
{
    const struct isa_op_info *info = &isa_ops[inst->op];
    struct isa_mods *mods = &inst->mods;
    const struct isa_modifier *modifiers[ISA_MAX_MODIFIERS];
    unsigned count = isa_modifiers_of(target, inst, modifiers);
    for (unsigned i = 0; i < count; i++) {
        uint32_t value = random_number(prng, modifiers[i]->width == 32 ? 21 : modifiers[i]->width);
        isa_modifier_set(mods, modifiers[i],
                         prng_one_in(prng, 3) ? modifiers[i]->implied : (int32_t)value);
    }
    if (prng_one_in(prng, 8))
        mods->flags |= (uint16_t)(1U << prng_below(prng, 16));
    if (prng_one_in(prng, 8))
        mods->omod = (uint8_t)prng_below(prng, 4);
    mods->neg ^= prng_one_in(prng, 2) ? prng_below(prng, 1U << info->src_count) : 0;
    mods->abs ^= prng_one_in(prng, 2) ? prng_below(prng, 1U << info->src_count) : 0;
    if (inst->encoding == ISA_AS_SDWA)
        mods->sdwa.sext = (uint8_t)prng_below(prng, 4);
    if (info->format == ISA_MTBUF)
        mods->tbuffer.nfmt = (uint8_t)prng_below(prng, 8);
    if (info->format == ISA_MIMG && target_has(target, FEATURE_IMAGE_DIM))
        mods->image.address_dwords =
            (uint8_t)(isa_image_address_dwords(inst) + prng_one_in(prng, 8));
    for (unsigned i = 0; inst->encoding == ISA_AS_NSA && i < COUNT_OF(inst->addresses); i++)
        inst->addresses[i] = (uint8_t)prng_next(prng);
}

static void choose_immediate(struct prng *prng, struct isa_inst *inst)
{
    const struct isa_op_info *info = &isa_ops[inst->op];
    struct isa_mods *mods = &inst->mods;
    if (info->immediate == ISA_IMMEDIATE_EXPORT_TARGET) {
        mods->export_.target = (uint8_t)prng_below(prng, 64);
    } else if (info->immediate == ISA_IMMEDIATE_ATTRIBUTE) {
        mods->interp.attribute = (uint8_t)prng_below(prng, 64);
        mods->interp.channel = (uint8_t)prng_below(prng, 4);
        mods->offset = info->src_count ? 0 : (int32_t)prng_below(prng, 4);
    } else if (info->immediate) {
        mods->offset = (int32_t)random_number(prng, 16);
    }
}

static struct isa_inst random_inst(const struct target *target, struct prng *prng, uint16_t op,
                                   uint8_t encoding)
{
    const struct isa_op_info *info = &isa_ops[op];
    struct isa_inst inst = {.op = op, .encoding = encoding, .literal = random_number(prng, 32)};
    choose_modifiers(target, prng, &inst);
    choose_immediate(prng, &inst);
    for (unsigned i = 0; i < info->dst_count; i++)
        inst.dst[i] = random_operand(prng, info->dst[i].kind, isa_dst_dwords(target, &inst, i));
    for (unsigned i = info->src_count; i--;)
        inst.src[i] = random_operand(prng, info->src[i].kind, isa_src_dwords(target, &inst, i));

    /* Chance alone would seldom make operands equal. */
    if (info->src_count > 1 && prng_one_in(prng, 8))
        inst.src[1] = inst.src[0];
    if (info->src_count == ISA_MAX_SRCS && inst.dst[0] != ISA_REG_NONE && isa_is_atomic(info))
        inst.dst[0] = inst.src[3];
    if (inst.mods.flags & ISA_MOD_COMPR)
        inst.src[3] = inst.src[2];
    return inst;
}

static const char *text_of(struct sampler *sampler, const struct isa_inst *inst)
{
    struct text text = {.arena = &sampler->arena};
    isa_print(&text, &sampler->target, inst, NULL);
    return text_string(&text);
}

static void print_sample(struct sampler *sampler, const struct isa_inst *inst)
{
    uint32_t words[ISA_MAX_WORDS];
    unsigned count = isa_encode(&sampler->target, inst, words);
    const char *text = text_of(sampler, inst);
    struct isa_inst decoded;
    if (count != isa_inst_words(&sampler->target, inst) ||
        isa_decode(&sampler->target, words, count, &decoded) != count ||
        isa_check(&sampler->target, &decoded) || strcmp(text_of(sampler, &decoded), text) != 0)
        diag_fail(sampler->arena.diag, GCNC_ERROR_INTERNAL, "does not decode to itself: %s", text);
    for (unsigned i = 0; i < count * sizeof *words; i++)
        printf("%02x", ((const unsigned char *)words)[i]);
    printf("\t%s\n", text);
    arena_reset(&sampler->arena);
}

static void sample_form(struct sampler *sampler, uint16_t op, uint8_t encoding)
{
    unsigned wanted = sampler->samples_per_form;
    if (isa_ops[op].immediate >= ISA_IMMEDIATE_WAITCNT)
        wanted *= EXTRA_FOR_IMMEDIATES;
    for (unsigned tries = wanted * MOST_TRIES_PER_SAMPLE; wanted; tries--) {
        if (!tries)
            diag_fail(sampler->arena.diag, GCNC_ERROR_INTERNAL, "too few of %s in encoding %u",
                      isa_ops[op].name, encoding);
        struct isa_inst inst = random_inst(&sampler->target, &sampler->prng, op, encoding);
        if (!isa_check(&sampler->target, &inst)) {
            print_sample(sampler, &inst);
            wanted--;
        }
    }
}

static void sample_all(void *data)
{
    struct sampler *sampler = data;
    sampler->target =
        target_lookup(sampler->arena.diag, NULL, NULL, sampler->processor, sampler->features);
    for (unsigned op = 0; op < ISA_OP_COUNT; op++)
        for (unsigned encoding = 0; encoding < ISA_ENCODING_COUNT; encoding++)
            if (isa_has_encoding(&sampler->target, op, encoding))
                sample_form(sampler, (uint16_t)op, (uint8_t)encoding);
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        fputs("usage: isa-sample SEED SAMPLES_PER_FORM PROCESSOR FEATURES\n", stderr);
        return 2;
    }
    struct diag diag = {0};
    struct sampler sampler = {.arena.diag = &diag,
                              .processor = argv[3],
                              .features = argv[4],
                              .prng.state = strtoull(argv[1], NULL, 0),
                              .samples_per_form = (unsigned)strtoul(argv[2], NULL, 0)};
    gcnc_status status = diag_try(&diag, sample_all, &sampler);
    arena_free(&sampler.arena);
    if (status != GCNC_OK)
        fprintf(stderr, "%s\n", diag.message);
    return status != GCNC_OK;
}
