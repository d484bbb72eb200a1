/* vector.c: take a vector instruction's sources to the ALU, and its results to their registers.
 *
 * Values and their poison go the same way, through DPP, SDWA and op_sel, as two planes. The poison
 * plane is looked at only where a source register has some.
 */
#include "sim/alu.h"
#include "sim/cross_lane.h"
#include "sim/poison.h"

static const uint32_t zeros[LANES];

/* One instruction, or one half of a packed one. */
struct pass {
    struct wave *wave;
    const struct step *step;
    unsigned half;
    uint64_t lanes; /* that it writes */
    const struct lane_map *dpp;
};

/* The rows of all sources, and room for those that are not simply registers. */
struct sources {
    struct alu_in in;
    struct wide_row room[ISA_MAX_SRCS];
};

struct field {
    unsigned shift, bits;
};

static struct field field_of(enum isa_sdwa_sel part)
{
    if (part == ISA_DWORD)
        return (struct field){0, 32};
    return part < ISA_WORD_0 ? (struct field){8 * part, 8}
                             : (struct field){16 * (part - ISA_WORD_0), 16};
}

/* ---- Sources ---- */

static inline void fill(uint32_t *row, uint32_t value)
{
    EACH_LANE(lane)
        row[lane] = value;
}

static inline const uint32_t *extract(const uint32_t *row, struct field field, bool is_signed,
                                      uint32_t *room)
{
    unsigned above = 32 - field.shift - field.bits, below = 32 - field.bits;
    uint32_t kept = is_signed ? UINT32_MAX : UINT32_MAX >> below, copy[LANES];
    memcpy(copy, row, sizeof copy);
    EACH_LANE(lane)
        room[lane] = (uint32_t)((int32_t)(copy[lane] << above) >> below) & kept;
    return room;
}

static inline const uint32_t *change_sign(const uint32_t *row, const struct operand *operand,
                                          unsigned half, uint32_t *room)
{
    uint32_t sign = operand->type == ISA_TYPE_F16 ? 1u << 15 : 1u << 31;
    uint32_t kept = operand->absolute ? ~sign : UINT32_MAX;
    uint32_t flipped = operand->negate[half] ? sign : 0, copy[LANES];
    memcpy(copy, row, sizeof copy);
    EACH_LANE(lane)
        room[lane] = (copy[lane] & kept) ^ flipped;
    return room;
}

static const uint32_t *join_parts(const uint32_t *row, const struct operand *operand,
                                  enum plane plane, uint32_t *room)
{
    unsigned low = field_of(operand->part[0]).shift, high = field_of(operand->part[1]).shift;
    uint32_t signs = plane == VALUES
                         ? (uint32_t)operand->negate[0] << 15 | (uint32_t)operand->negate[1] << 31
                         : 0;
    EACH_LANE(lane)
        room[lane] = ((row[lane] >> low & UINT16_MAX) | row[lane] >> high << 16) ^ signs;
    return room;
}

VECTORIZED static void gather_source(const struct pass *pass, enum plane plane, unsigned index,
                                     struct sources *sources)
{
    const struct operand *operand = &pass->step->src[index];
    struct wide_row *room = &sources->room[index];
    bool is_wide = operand->dwords > 1 && !operand->is_mask;
    const uint32_t *low = room->low, *high = is_wide ? room->high : zeros;

    if (operand_is_vgpr(operand)) {
        low = wave_row(pass->wave, plane, operand->reg);
        high = is_wide ? low + LANES : zeros;
    } else {
        struct bits both = scalar_read(pass->wave, operand);
        uint64_t bits = plane == VALUES ? both.value : both.poison;
        if (operand->is_mask)
            row_from_mask(room->low, bits, 1);
        else
            fill(room->low, (uint32_t)bits);
        if (is_wide)
            fill(room->high, (uint32_t)(bits >> 32));
    }

    if (pass->dpp && index == 0) {
        lane_map_apply(pass->dpp, low, room->low);
        low = room->low;
    }
    if (UNLIKELY(operand->is_pair))
        low = join_parts(low, operand, plane, room->low);
    else if (operand->part[pass->half] != ISA_DWORD)
        low = extract(low, field_of(operand->part[pass->half]), operand->sign_extended, room->low);
    if (plane == VALUES && (operand->absolute || operand->negate[pass->half]) &&
        !operand->is_pair) {
        if (is_wide)
            high = change_sign(high, operand, pass->half, room->high);
        else
            low = change_sign(low, operand, pass->half, room->low);
    }
    sources->in.low[index] = low;
    sources->in.high[index] = high;
}

static void gather(const struct pass *pass, enum plane plane, struct sources *sources)
{
    sources->in.step = pass->step;
    sources->in.mode = pass->wave->mode;
    sources->in.seed = pass->wave->worker->launch->sim->seed;
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++) {
        if (pass->step->src[i].dwords)
            gather_source(pass, plane, i, sources);
        else
            sources->in.low[i] = sources->in.high[i] = zeros;
    }
}

static bool may_read_poison(const struct pass *pass)
{
    const struct wave *wave = pass->wave;
    uint64_t poisoned = 0;
    for (const struct operand *source = pass->step->src;
         source != pass->step->src + ISA_MAX_SRCS && source->dwords; source++) {
        if (operand_is_vgpr(source))
            poisoned |= wave_poisoned_lanes(wave, source->reg) |
                        wave_poisoned_lanes(wave, source->reg + source->dwords - 1u);
        else if (source->dwords) {
            uint64_t poison = scalar_read(wave, source).poison;
            poisoned |= source->is_mask || !poison ? poison : ALL_LANES;
        }
    }
    return poisoned & (pass->dpp ? wave->lanes : wave_exec(wave));
}

static void evaluate(const struct wave *wave, const struct alu_in *in, struct alu_out *out)
{
    if (!alu_integer(in, out) && !alu_float(in, out))
        complain_unsupported(wave);
}

/* ---- Poison: see poison.h ---- */

static bool has_flag(const struct step *step)
{
    return step->dst[0].is_mask || step->dst[1].is_mask;
}

/* Runs the instruction with the poison bits of the sources in `ones` set, and all others clear. */
static void run_trial(const struct pass *pass, const struct alu_in *values,
                      const struct alu_in *poison, unsigned ones, struct alu_out *out)
{
    struct sources trial = {.in = *values};
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++) {
        struct wide_row *row = &trial.room[i];
        uint32_t set = ones >> i & 1 ? UINT32_MAX : 0;
        EACH_LANE(lane) {
            row->low[lane] =
                (values->low[i][lane] & ~poison->low[i][lane]) | (set & poison->low[i][lane]);
            row->high[lane] =
                (values->high[i][lane] & ~poison->high[i][lane]) | (set & poison->high[i][lane]);
        }
        trial.in.low[i] = row->low;
        trial.in.high[i] = row->high;
    }
    evaluate(pass->wave, &trial.in, out);
}

/* Finds the bits of the result that depend on the poison of some sources. */
static void run_trials(const struct pass *pass, const struct alu_in *values,
                       const struct alu_in *poison, unsigned poisoned_sources,
                       uint64_t changed[LANES])
{
    struct alu_out first = {0}, other = {0};
    run_trial(pass, values, poison, 0, &first);
    for (unsigned ones = poisoned_sources; ones; ones = (ones - 1) & poisoned_sources) {
        run_trial(pass, values, poison, ones, &other);
        EACH_LANE(lane)
            changed[lane] |= join_dwords(first.result.low[lane] ^ other.result.low[lane],
                                         first.result.high[lane] ^ other.result.high[lane]);
    }
}

/* Returns whether the results have any poison. */
static bool trace_poison(const struct pass *pass, const struct alu_in *values, struct alu_out *out)
{
    const struct poison_rule *rule = &poison_rules[pass->step->inst.op];
    bool saturates = pass->step->inst.mods.flags & ISA_MOD_CLAMP;
    struct sources poison;
    gather(pass, POISON, &poison);

    uint64_t changed[LANES] = {0}, touched = 0;
    unsigned poisoned_sources = 0;
    for (unsigned i = 0; i < ISA_MAX_SRCS; i++) {
        const uint32_t *low = poison.in.low[i], *high = poison.in.high[i];
        uint64_t lanes = (mask_from_row(low) | mask_from_row(high)) & pass->lanes;
        EACH_LANE_OF(lane, lanes) {
            if (saturates || poison_swamps(rule, i, join_dwords(low[lane], high[lane])))
                changed[lane] = UINT64_MAX;
        }
        touched |= lanes;
        poisoned_sources |= (unsigned)(lanes != 0) << i;
    }
    if (!touched)
        return false;

    if (rule->spread != SPREAD_ALWAYS)
        run_trials(pass, values, &poison.in, poisoned_sources, changed);
    EACH_LANE(lane) {
        uint64_t bits = poison_spread(rule, changed[lane]);
        out->result.low[lane] = (uint32_t)bits;
        out->result.high[lane] = (uint32_t)(bits >> 32);
    }
    row_from_mask(out->flag, touched, 1);
    return true;
}

/* ---- Results ---- */

struct results {
    struct alu_out planes[2];
    bool has_poison;
};

VECTORIZED static void deposit(uint32_t *row, struct field field, bool is_signed)
{
    extract(row, (struct field){0, field.bits}, is_signed, row);
    EACH_LANE(lane)
        row[lane] <<= field.shift;
}

static void write_vgprs(const struct pass *pass, struct results *results)
{
    const struct operand *target = &pass->step->dst[0];
    struct wide_row *value = &results->planes[VALUES].result;
    struct wide_row *poison = results->has_poison ? &results->planes[POISON].result : NULL;
    uint32_t written = UINT32_MAX;
    if (target->part[pass->half] != ISA_DWORD) {
        struct field field = field_of(target->part[pass->half]);
        deposit(value->low, field, target->unused == UNUSED_SIGN_EXTENDED);
        if (poison)
            deposit(poison->low, field, target->unused == UNUSED_SIGN_EXTENDED);
        if (target->unused == UNUSED_PRESERVED)
            written = (uint32_t)low_mask(field.bits) << field.shift;
    }
    vgpr_write(pass->wave, target->reg, value->low, poison ? poison->low : NULL, pass->lanes,
               written);
    if (target->dwords > 1)
        vgpr_write(pass->wave, target->reg + 1u, value->high, poison ? poison->high : NULL,
                   pass->lanes, written);
}

/* Inactive lanes get 0. */
VECTORIZED static void write_mask(const struct pass *pass, const struct results *results)
{
    const struct step *step = pass->step;
    struct bits mask = {mask_from_row(results->planes[VALUES].flag) & pass->lanes, 0};
    if (results->has_poison)
        mask.poison = mask_from_row(results->planes[POISON].flag);
    const struct operand *target = &step->dst[!step->dst[0].is_mask];
    scalar_write(pass->wave, target->reg, target->dwords, mask);
    if (step->info->implicit & ISA_DEFS_EXEC)
        scalar_write(pass->wave, ISA_REG_EXEC, target->dwords, mask);
}

void execute_vector(struct wave *wave, const struct step *step)
{
    struct pass pass = {wave, step, .lanes = wave_exec(wave)};
    struct lane_map dpp;
    if (step->inst.encoding >= ISA_AS_DPP) {
        pass.lanes = (step->inst.encoding == ISA_AS_DPP ? dpp_map : dpp8_map)(&step->inst.mods,
                                                                              pass.lanes, &dpp);
        pass.dpp = &dpp;
    }

    /* Both halves are computed before either is written: the destination may be a source. */
    struct results results[2];
    unsigned halves = step->is_packed ? 2 : 1;
    bool is_suspect = may_read_poison(&pass);
    for (pass.half = 0; pass.half < halves; pass.half++) {
        struct results *half = &results[pass.half];
        struct sources values;
        gather(&pass, VALUES, &values);
        evaluate(wave, &values.in, &half->planes[VALUES]);
        half->has_poison = is_suspect && trace_poison(&pass, &values.in, &half->planes[POISON]);
    }
    for (pass.half = 0; pass.half < halves && !step->dst[0].is_mask; pass.half++)
        write_vgprs(&pass, &results[pass.half]);
    if (has_flag(step))
        write_mask(&pass, &results[0]);
}
