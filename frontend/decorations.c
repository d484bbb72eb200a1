/* decorations.c: gathers the decorations that matter onto the ids that they decorate. */
#include "frontend/handlers.h"

static enum decoration classify_attribute(uint32_t attribute)
{
    switch (attribute) {
    case SpvFunctionParameterAttributeByVal: return DECOR_BY_VALUE;
    case SpvFunctionParameterAttributeNoAlias: return DECOR_NO_ALIAS;
    case SpvFunctionParameterAttributeNoWrite: return DECOR_NON_WRITABLE;
    default: return DECOR_IGNORED;
    }
}

/* For -cl-fast-relaxed-math, the translator sets not Fast, but the four bits below it. */
static bool is_fast_in_kernel(uint32_t mode)
{
    return (mode & SpvFPFastMathModeFastMask) || !(~mode & (SpvFPFastMathModeFastMask - 1));
}

static enum decoration classify(struct reader *r, uint32_t index)
{
    switch (literal(r, index)) {
    case SpvDecorationDescriptorSet: return DECOR_SET;
    case SpvDecorationBinding: return DECOR_BINDING;
    case SpvDecorationSpecId: return DECOR_SPEC_ID;
    case SpvDecorationBuiltIn: return DECOR_BUILTIN;
    case SpvDecorationOffset: return DECOR_OFFSET;
    case SpvDecorationArrayStride: return DECOR_ARRAY_STRIDE;
    case SpvDecorationMatrixStride: return DECOR_MATRIX_STRIDE;
    case SpvDecorationFPRoundingMode: return DECOR_ROUNDING;
    case SpvDecorationLocation: return DECOR_LOCATION;
    case SpvDecorationComponent: return DECOR_COMPONENT;
    case SpvDecorationIndex: return DECOR_INDEX;
    case SpvDecorationFlat: return DECOR_FLAT;
    case SpvDecorationNoPerspective: return DECOR_NO_PERSPECTIVE;
    case SpvDecorationCentroid: return DECOR_CENTROID;
    case SpvDecorationSample: return DECOR_SAMPLE;
    case SpvDecorationInvariant: r->has_invariant_outputs = true; return DECOR_IGNORED;
    case SpvDecorationBlock: return DECOR_BLOCK;
    case SpvDecorationBufferBlock: return DECOR_BUFFER_BLOCK;
    case SpvDecorationRowMajor: return DECOR_ROW_MAJOR;
    case SpvDecorationNoContraction: return DECOR_EXACT;
    case SpvDecorationNonWritable: return DECOR_NON_WRITABLE;
    case SpvDecorationAliased: return DECOR_ALIASED;
    case SpvDecorationRestrict: return DECOR_RESTRICT;
    case SpvDecorationCoherent: return DECOR_COHERENT;
    case SpvDecorationVolatile: return DECOR_VOLATILE;
    case SpvDecorationAlignment: return DECOR_ALIGNMENT;
    case SpvDecorationLinkageAttributes: return DECOR_LINKAGE;
    case SpvDecorationCPacked: return DECOR_PACKED;
    case SpvDecorationConstant: return DECOR_CONSTANT;
    case SpvDecorationSaturatedConversion: return DECOR_SATURATED;
    case SpvDecorationFuncParamAttr: return classify_attribute(literal(r, index + 1));
    case SpvDecorationFPFastMathMode:
        /* The IR has all of the liberties or none. */
        if (r->is_kernel)
            return is_fast_in_kernel(literal(r, index + 1)) ? DECOR_FAST : DECOR_IGNORED;
        return ~literal(r, index + 1) & NEWER_FAST_MATH_ALL ? DECOR_EXACT : DECOR_IGNORED;
    default: return DECOR_IGNORED;
    }
}

/* The decoration that starts at an operand. None is present if it is of no interest. */
static struct decorations read_decoration(struct reader *r, uint32_t index)
{
    struct decorations decorations = {0};
    enum decoration which = classify(r, index);
    if (which != DECOR_IGNORED)
        decorations.present = 1u << which;
    if (which < DECOR_VALUE_COUNT)
        decorations.value[which] = literal(r, index + 1);
    if (UNLIKELY(which == DECOR_LINKAGE)) {
        CHECK(r, r->inst.opcode == SpvOpDecorate, "a member has no linkage");
        spv_string(r, index + 1);
        decorations.value[which] = r->inst.word;
        VEC_PUSH(r->arena, &r->linkages, r->inst.word);
    }
    r->decorated_access_flags |= access_flags(&decorations);
    return decorations;
}

void spv_merge_decorations(struct decorations *into, const struct decorations *from)
{
    into->present |= from->present;
    for (uint32_t left = from->present & low_mask(DECOR_VALUE_COUNT); left; left &= left - 1)
        into->value[lowest_bit(left)] = from->value[lowest_bit(left)];
}

/* Undecorated ids share one record, so this gives the id a copy to change. */
static struct decorations *edit_decorations(struct reader *r, uint32_t id)
{
    struct definition *def = spv_mention(r, id);
    if (!def->decorations->present && !def->decorations->members)
        def->decorations = ARENA_ZEROED(r->arena, struct decorations, 1);
    return (struct decorations *)def->decorations;
}

static void decorate(struct reader *r, uint32_t id, const struct decorations *added)
{
    if (!added->present)
        return;
    spv_merge_decorations(edit_decorations(r, id), added);
    if (has_decoration(added, DECOR_BUILTIN) &&
        added->value[DECOR_BUILTIN] == SpvBuiltInWorkgroupSize)
        r->workgroup_size_id = id;
}

static void decorate_member(struct reader *r, uint32_t id, uint32_t member,
                            const struct decorations *added)
{
    if (!added->present)
        return;
    struct decorations *owner = edit_decorations(r, id);
    struct member_decorations *link = ARENA_NEW(r->arena, struct member_decorations, 1);
    *link = (struct member_decorations){member, *added};
    link->decorations.members = owner->members;
    owner->members = link;
}

void spv_decorate(struct reader *r)
{
    struct decorations added = read_decoration(r, 1);
    decorate(r, literal(r, 0), &added);
}

void spv_member_decorate(struct reader *r)
{
    struct decorations added = read_decoration(r, 2);
    decorate_member(r, literal(r, 0), literal(r, 1), &added);
}

static const struct decorations *group_decorations(struct reader *r)
{
    const struct definition *group = definition_of(r, literal(r, 0));
    CHECK(r, group->opcode == SpvOpDecorationGroup, "%%%u is not a group", literal(r, 0));
    return group->decorations;
}

void spv_group_decorate(struct reader *r)
{
    const struct decorations *added = group_decorations(r);
    for (uint32_t i = 1; i < r->inst.count; i++)
        decorate(r, literal(r, i), added);
}

void spv_group_member_decorate(struct reader *r)
{
    const struct decorations *added = group_decorations(r);
    for (uint32_t i = 1; i < r->inst.count; i += 2)
        decorate_member(r, literal(r, i), literal(r, i + 1), added);
}
