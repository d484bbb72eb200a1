/* cross_lane.c: moves between lanes: DPP, the DS permutes, and reading or writing one lane. */
#include "sim/cross_lane.h"

/* ---- DPP ---- */

enum { ROW_LANES = 16 };

enum dpp_control {
    DPP_ROW_SHL = 0x100, /* below this, a permutation of each quad */
    DPP_ROW_SHR = 0x110,
    DPP_ROW_ROR = 0x120,
    DPP_WAVE_SHL = 0x130,
    DPP_WAVE_ROL = 0x134,
    DPP_WAVE_SHR = 0x138,
    DPP_WAVE_ROR = 0x13c,
    DPP_ROW_MIRROR = 0x140,
    DPP_ROW_HALF_MIRROR = 0x141,
    DPP_ROW_BCAST15 = 0x142,
    DPP_ROW_BCAST31 = 0x143,
    DPP_ROW_SHARE = 0x150,
    DPP_ROW_XMASK = 0x160,
};

static int within_quad(unsigned selectors, int lane)
{
    return (lane & ~3) | (int)(selectors >> 2 * (lane & 3) & 3);
}

static int dpp_source(unsigned control, int lane)
{
    int column = lane % ROW_LANES, row_start = lane - column, count = control % ROW_LANES;
    if (control < DPP_ROW_SHL)
        return within_quad(control, lane);
    if (control < DPP_ROW_SHR)
        return column + count < ROW_LANES ? lane + count : NO_LANE;
    if (control < DPP_ROW_ROR)
        return column >= count ? lane - count : NO_LANE;
    if (control < DPP_WAVE_SHL)
        return row_start + (column + ROW_LANES - count) % ROW_LANES;
    if (control >= DPP_ROW_SHARE)
        return control >= DPP_ROW_XMASK ? lane ^ count : row_start + count;
    switch (control) {
    case DPP_WAVE_SHL: return lane + 1 < LANES ? lane + 1 : NO_LANE;
    case DPP_WAVE_ROL: return (lane + 1) % LANES;
    case DPP_WAVE_SHR: return lane ? lane - 1 : NO_LANE;
    case DPP_WAVE_ROR: return (lane + LANES - 1) % LANES;
    case DPP_ROW_MIRROR: return lane ^ (ROW_LANES - 1);
    case DPP_ROW_HALF_MIRROR: return lane ^ (ROW_LANES / 2 - 1);
    case DPP_ROW_BCAST15: return row_start ? row_start - 1 : NO_LANE;
    case DPP_ROW_BCAST31: return lane > 31 ? 31 : NO_LANE;
    default: return NO_LANE;
    }
}

static void map_lane(struct lane_map *map, uint64_t lane, int source, uint64_t exec)
{
    map->from[lane] = (int8_t)(source != NO_LANE && exec >> source & 1 ? source : NO_LANE);
}

uint64_t dpp_map(const struct isa_mods *mods, uint64_t exec, struct lane_map *map)
{
    uint64_t written = 0;
    EACH_LANE(lane) {
        map_lane(map, lane, dpp_source(mods->dpp.ctrl, (int)lane),
                 mods->dpp.fetch_inactive ? ALL_LANES : exec);
        unsigned row = lane / ROW_LANES, bank = lane / 4 % 4;
        if (mods->dpp.row_mask >> row & mods->dpp.bank_mask >> bank & 1 &&
            (map->from[lane] != NO_LANE || mods->dpp.bound_ctrl))
            written |= lane_bit(lane);
    }
    return written & exec;
}

uint64_t dpp8_map(const struct isa_mods *mods, uint64_t exec, struct lane_map *map)
{
    const uint8_t *bytes = mods->dpp8.lanes;
    uint32_t selectors = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16;
    EACH_LANE(lane)
        map_lane(map, lane, (int)((lane & ~7u) | (selectors >> 3 * (lane & 7) & 7)),
                 mods->dpp8.fetch_inactive ? ALL_LANES : exec);
    return exec;
}

void lane_map_apply(const struct lane_map *map, const uint32_t *row, uint32_t *restrict moved)
{
    EACH_LANE(lane)
        moved[lane] = map->from[lane] == NO_LANE ? 0 : row[map->from[lane]];
}

/* v_permlane16_b32 reads within a lane's row, and v_permlanex16_b32 from the row paired with it. */
void execute_row_permute(struct wave *wave, const struct step *step)
{
    enum { FETCH_INACTIVE = 1, BOUND_CTRL = 2 };
    unsigned options = step->inst.mods.vop3.op_sel;
    unsigned other_row = step->inst.op == V_PERMLANEX16_B32 ? ROW_LANES : 0;
    uint64_t exec = wave_exec(wave), written = 0;
    uint64_t selectors =
        join_dwords((uint32_t)scalar_defined(wave, &step->src[1], "the choice of lanes"),
                    (uint32_t)scalar_defined(wave, &step->src[2], "the choice of lanes"));
    struct lane_map map;
    EACH_LANE(lane) {
        unsigned column = lane % ROW_LANES, row_start = (lane - column) ^ other_row;
        map_lane(&map, lane, (int)(row_start + (selectors >> 4 * column & 15)),
                 options & FETCH_INACTIVE ? ALL_LANES : exec);
        written |= map.from[lane] != NO_LANE || options & BOUND_CTRL ? lane_bit(lane) : 0;
    }

    uint32_t moved[2][LANES];
    for (enum plane plane = VALUES; plane <= POISON; plane++)
        lane_map_apply(&map, wave_row(wave, plane, step->src[0].reg), moved[plane]);
    vgpr_write(wave, step->dst[0].reg, moved[VALUES], moved[POISON], written & exec, UINT32_MAX);
}

/* ---- The DS instructions that use only its crossbar ---- */

static int swizzle_source(const struct wave *wave, unsigned pattern, int lane)
{
    enum { QUAD_MODE = 0x8000, ROTATE_MODE = 0xc000, FFT_MODE = 0xe000, ROTATE_RIGHT = 0x400 };
    int half = lane & 32, kept = pattern & 31, middle = pattern >> 5 & 31;
    if (pattern < QUAD_MODE)
        return half | (((lane & kept) | middle) ^ (int)(pattern >> 10));
    if (pattern < ROTATE_MODE)
        return within_quad(pattern, lane);
    if (pattern >= FFT_MODE)
        complain(wave, GCNC_SIM_UNSUPPORTED, NO_LANE,
                 "the simulator does not support the FFT mode of swizzles");
    int rotated = lane + (pattern & ROTATE_RIGHT ? 32 - middle : middle);
    return half | (lane & kept) | (rotated & ~kept & 31);
}

void execute_lds_permute(struct wave *wave, const struct step *step)
{
    bool is_swizzle = step->inst.op == DS_SWIZZLE_B32;
    unsigned offset = (uint16_t)step->inst.mods.offset;
    uint64_t exec = wave_exec(wave), unknown = 0;
    struct lane_map map;
    memset(map.from, NO_LANE, sizeof map.from);

    /* A lane that pulls from a poison address gets poison; one that pushes to it may hit any. */
    const uint32_t *address = wave_row(wave, VALUES, step->src[0].reg);
    if (step->inst.op == DS_PERMUTE_B32)
        vgpr_defined(wave, step->src[0].reg, "the lane address");
    else if (!is_swizzle)
        unknown = wave_poisoned_lanes(wave, step->src[0].reg);

    uint32_t reach = step->quirks & QUIRK_HALF_WAVE_PERMUTE ? LANES / 2 : LANES;
    EACH_LANE_OF(lane, exec) {
        uint32_t other = (uint32_t)(lane - lane % reach) + (address[lane] + offset) / 4 % reach;
        if (is_swizzle)
            map_lane(&map, lane, swizzle_source(wave, offset, (int)lane), exec);
        else if (step->inst.op == DS_BPERMUTE_B32)
            map_lane(&map, lane, (int)other, exec);
        else
            map_lane(&map, other, (int)lane, exec);
    }

    uint32_t moved[2][LANES];
    for (enum plane plane = VALUES; plane <= POISON; plane++)
        lane_map_apply(&map, wave_row(wave, plane, step->src[!is_swizzle].reg), moved[plane]);
    EACH_LANE_OF(lane, unknown)
        moved[POISON][lane] = UINT32_MAX;
    vgpr_write(wave, step->dst[0].reg, moved[VALUES], moved[POISON], exec, UINT32_MAX);
}

/* ---- Single lanes ---- */

static void read_lane(struct wave *wave, const struct step *step, uint64_t lane)
{
    unsigned reg = step->src[0].reg;
    struct bits bits = {wave_row(wave, VALUES, reg)[lane], wave_row(wave, POISON, reg)[lane]};
    scalar_write(wave, step->dst[0].reg, 1, bits);
}

static void write_lane(struct wave *wave, const struct step *step, uint64_t lane)
{
    struct bits bits = scalar_read(wave, &step->src[0]);
    uint32_t value[LANES] = {0}, poison[LANES] = {0};
    value[lane] = (uint32_t)bits.value;
    poison[lane] = (uint32_t)bits.poison;
    vgpr_write(wave, step->dst[0].reg, value, poison, lane_bit(lane), UINT32_MAX);
}

static void swap(struct wave *wave, const struct step *step)
{
    unsigned regs[2] = {step->dst[0].reg, step->src[0].reg};
    uint32_t old[2][2][LANES];
    for (unsigned i = 0; i < 2; i++) {
        for (enum plane plane = VALUES; plane <= POISON; plane++)
            memcpy(old[i][plane], wave_row(wave, plane, regs[i]), sizeof old[i][plane]);
    }
    for (unsigned i = 0; i < 2; i++)
        vgpr_write(wave, regs[i], old[!i][VALUES], old[!i][POISON], wave_exec(wave), UINT32_MAX);
}

void execute_lane_move(struct wave *wave, const struct step *step)
{
    uint64_t exec = wave_exec(wave);
    if (step->inst.op == V_SWAP_B32)
        swap(wave, step);
    else if (step->inst.op == V_READFIRSTLANE_B32)
        read_lane(wave, step, exec ? lowest_bit(exec) : 0);
    else if (step->inst.op == V_READLANE_B32)
        read_lane(wave, step,
                  scalar_defined(wave, &step->src[1], "the lane's number") %
                      wave_target(wave)->wave_size);
    else
        write_lane(wave, step,
                   scalar_defined(wave, &step->src[1], "the lane's number") %
                       wave_target(wave)->wave_size);
}
