/* memory.c: loads, stores and atomics, with their poison and their bounds.
 *
 * A request is cut into pieces that are contiguous in each lane. The lanes of a piece nearly always
 * fall in one region, so regions are looked up for a piece, not for each lane.
 */
#include "sim/memory.h"
#include "sim/trace.h"

#include <inttypes.h>

/* Bytes that are contiguous in memory, and where they are in the registers. */
struct piece {
    unsigned first_byte; /* counted through the consecutive registers */
    unsigned bytes;      /* 1, 2 or whole dwords */
    uint64_t lanes;
};

/* What a load has fetched so far. */
struct loaded {
    _Alignas(32) uint32_t planes[2][MAX_LANE_DWORDS][LANES];
};

static unsigned dwords_in(unsigned bytes)
{
    return div_round_up(bytes, DWORD_BYTES);
}

void request_start(const struct wave *wave, struct request *request, unsigned data)
{
    const struct step *step = wave->step;
    request->lanes = wave_exec(wave);
    request->in_lds = false;
    request->pitch = DWORD_BYTES;
    request->result = step->inst.dst[0];
    request->data[0] = step->inst.src[data];
    request->data[1] = step->form.action == ATOMIC_COMPARE_SWAP
                           ? (uint16_t)(request->data[0] + dwords_in(step->form.bytes))
                           : ISA_REG_NONE;
    memset(request->out_of_range, 0, sizeof request->out_of_range);
    memset(request->doubtful, 0, sizeof request->doubtful);
}

void request_check_doubts(const struct wave *wave, uint64_t doubtful)
{
    if (doubtful)
        complain(wave, GCNC_SIM_BAD_ADDRESS, (int)lowest_bit(doubtful),
                 "only soffset takes the address out of its buffer, and it may not be checked");
}

/* ---- Finding regions ---- */

static const struct region *find_mapping(struct wave *wave, uint64_t address, unsigned bytes,
                                         int lane)
{
    struct worker *worker = wave->worker;
    const struct region *mapping = worker->last_mapping;
    if (!mapping || !region_holds(mapping, address, bytes))
        mapping = device_find(worker->launch->sim, address);
    if (!mapping || !region_holds(mapping, address, bytes))
        complain(wave, GCNC_SIM_BAD_ADDRESS, lane, "%u bytes at 0x%" PRIx64 " are not mapped",
                 bytes, address);
    if (mapping->read_only && wave->step->form.action != ACTION_LOAD)
        complain(wave, GCNC_SIM_BAD_ADDRESS, lane, "0x%" PRIx64 " is read-only", address);
    uint64_t helpers = wave->barred_from_stores & wave_exec(wave);
    if (UNLIKELY(helpers) && wave->step->form.action != ACTION_LOAD && lane != NO_LANE)
        complain(wave, GCNC_SIM_HELPER_STORE, (int)lowest_bit(helpers),
                 "a helper lane is active in a store or an atomic");
    return worker->last_mapping = mapping;
}

const struct region *memory_locate(struct wave *wave, bool in_lds, uint64_t address, unsigned bytes,
                                   int lane)
{
    const struct region *lds = &wave->worker->lds, *scratch = &wave->scratch;
    if (in_lds) {
        if (!region_holds(lds, address, bytes))
            complain(wave, GCNC_SIM_OUT_OF_BOUNDS, lane,
                     "%u bytes at %" PRIu64 " are beyond the %" PRIu64 " declared bytes of LDS",
                     bytes, address, lds->bytes);
        return lds;
    }
    if (address - SCRATCH_ADDRESS >= ARGUMENTS_ADDRESS - SCRATCH_ADDRESS)
        return find_mapping(wave, address, bytes, lane);
    uint32_t lanes = wave_target(wave)->wave_size;
    if (!region_holds(scratch, address, bytes))
        complain(wave, GCNC_SIM_OUT_OF_BOUNDS, lane,
                 "offset %" PRId64 " is outside the %" PRIu64 " declared bytes of scratch",
                 (int64_t)(address - scratch->address) / lanes / DWORD_BYTES * DWORD_BYTES,
                 scratch->bytes / lanes);
    return scratch;
}

/* ---- Moving bytes ---- */

static inline uint32_t read_bytes(const uint8_t *memory, unsigned bytes)
{
    uint32_t dword;
    if (bytes < DWORD_BYTES)
        return bytes == 1 ? memory[0] : memory[0] | (uint32_t)memory[1] << 8;
    memcpy(&dword, memory, sizeof dword);
    return dword;
}

static inline void write_bytes(uint8_t *memory, unsigned bytes, uint32_t value)
{
    if (bytes >= DWORD_BYTES) {
        memcpy(memory, &value, sizeof value);
        return;
    }
    memory[0] = (uint8_t)value;
    if (bytes == 2)
        memory[1] = (uint8_t)(value >> 8);
}

static inline void load_row(uint32_t *restrict row, const uint8_t *memory,
                            const uint64_t *restrict offset, struct piece piece)
{
    unsigned shift = 8 * (piece.first_byte % DWORD_BYTES);
    EACH_LANE_OF(lane, piece.lanes)
        row[lane] |= read_bytes(memory + offset[lane], piece.bytes) << shift;
}

static inline void store_row(const uint32_t *restrict row, uint8_t *memory,
                             const uint64_t *restrict offset, struct piece piece, unsigned shift)
{
    EACH_LANE_OF(lane, piece.lanes)
        write_bytes(memory + offset[lane], piece.bytes, row[lane] >> shift);
}

/* The usual load: every lane takes whole dwords, and none is poison. Returns false if some is. With
 * a constant size, each lane's come in one move, and turning them into rows is vectorised. */
__attribute__((always_inline)) static inline bool load_clean(const struct region *region,
                                                             const uint64_t *restrict offset,
                                                             size_t dwords,
                                                             uint32_t (*restrict rows)[LANES])
{
    uint32_t by_lane[LANES * MAX_LANE_DWORDS];
    uint64_t any_poison = 0;
    const uint8_t *data = region->data, *poisons = region->poison;
#pragma GCC unroll 8
    EACH_LANE(lane) {
        uint64_t poison[2] = {0};
        memcpy(by_lane + lane * dwords, data + offset[lane], dwords * DWORD_BYTES);
        if (poisons)
            memcpy(poison, poisons + offset[lane], dwords * DWORD_BYTES);
        any_poison |= poison[0] | poison[1];
    }
    EACH_LANE(lane) {
#pragma GCC unroll 4
        for (size_t i = 0; i < dwords; i++)
            rows[i][lane] = by_lane[lane * dwords + i];
    }
    return !any_poison;
}

__attribute__((always_inline)) static inline void
load(const struct region *region, const uint64_t *offset, struct piece piece, struct loaded *loaded)
{
    uint32_t(*rows)[LANES] = loaded->planes[VALUES] + piece.first_byte / DWORD_BYTES;
    if (piece.lanes == ALL_LANES && ((piece.bytes == 4 && load_clean(region, offset, 1, rows)) ||
                                     (piece.bytes == 8 && load_clean(region, offset, 2, rows)) ||
                                     (piece.bytes == 16 && load_clean(region, offset, 4, rows))))
        return;
    for (unsigned at = 0; at < piece.bytes; at += DWORD_BYTES) {
        unsigned dword = (piece.first_byte + at) / DWORD_BYTES;
        load_row(loaded->planes[VALUES][dword], region->data + at, offset, piece);
        if (region->poison)
            load_row(loaded->planes[POISON][dword], region->poison + at, offset, piece);
    }
}

static inline void store(const struct wave *wave, unsigned first_reg, const struct region *region,
                         const uint64_t *offset, struct piece piece)
{
    unsigned shift = 8 * (piece.first_byte % DWORD_BYTES);
    uint32_t epoch = wave->worker->launch->sim->epoch * 0x01010101u;
    if (wave->step->form.flags & FORM_HIGH)
        shift += 16;
    for (unsigned at = 0; at < piece.bytes; at += DWORD_BYTES) {
        unsigned reg = first_reg + (piece.first_byte + at) / DWORD_BYTES;
        store_row(wave_row(wave, VALUES, reg), region->data + at, offset, piece, shift);
        if (region->poison)
            store_row(wave_row(wave, POISON, reg), region->poison + at, offset, piece, shift);
        EACH_LANE_OF(lane, region->stored_in ? piece.lanes : 0)
            write_bytes(region->stored_in + at + offset[lane], piece.bytes, epoch);
    }
}

static struct bits lane_bits(const struct wave *wave, unsigned reg, uint64_t lane)
{
    struct bits bits = {0};
    for (unsigned i = 0; reg != ISA_REG_NONE && i < dwords_in(wave->step->form.bytes); i++) {
        bits.value |= (uint64_t)wave_row(wave, VALUES, reg + i)[lane] << 32 * i;
        bits.poison |= (uint64_t)wave_row(wave, POISON, reg + i)[lane] << 32 * i;
    }
    return bits;
}

/* Lanes take their turns in order, and other threads wait. */
static void modify(struct wave *wave, const struct request *request, const struct region *region,
                   const uint64_t *offset, struct piece piece, struct loaded *loaded)
{
    struct launch *launch = wave->worker->launch;
    if (region->stored_in)
        pthread_mutex_lock(&launch->lock);
    EACH_LANE_OF(lane, piece.lanes) {
        struct bits old = {0};
        memcpy(&old.value, region->data + offset[lane], piece.bytes);
        if (region->poison)
            memcpy(&old.poison, region->poison + offset[lane], piece.bytes);
        struct bits new = atomic_apply(wave, old, lane_bits(wave, request->data[0], lane),
                                       lane_bits(wave, request->data[1], lane));
        memcpy(region->data + offset[lane], &new.value, piece.bytes);
        if (region->poison)
            memcpy(region->poison + offset[lane], &new.poison, piece.bytes);
        if (region->stored_in)
            memset(region->stored_in + offset[lane], launch->sim->epoch, piece.bytes);
        for (unsigned i = 0; i < dwords_in(piece.bytes); i++) {
            loaded->planes[VALUES][i][lane] = (uint32_t)(old.value >> 32 * i);
            loaded->planes[POISON][i][lane] = (uint32_t)(old.poison >> 32 * i);
        }
    }
    if (region->stored_in)
        pthread_mutex_unlock(&launch->lock);
}

/* ---- Pieces ---- */

static inline uint64_t piece_address(const struct request *request, struct piece piece,
                                     uint64_t lane)
{
    uint64_t byte = request->address[lane] % DWORD_BYTES + piece.first_byte;
    uint64_t skipped = byte / DWORD_BYTES * (request->pitch - DWORD_BYTES);
    return (request->address[lane] + piece.first_byte + skipped) & ADDRESS_MASK;
}

VECTORIZED static void move_piece(struct wave *wave, const struct request *request,
                                  struct piece piece, struct loaded *loaded)
{
    for (uint64_t left = piece.lanes; left; left &= ~piece.lanes) {
        unsigned first = lowest_bit(left);
        const struct region *region = memory_locate(
            wave, request->in_lds, piece_address(request, piece, first), piece.bytes, (int)first);

        uint64_t offset[LANES], base = region->address, last = region->bytes - piece.bytes;
        uint32_t is_inside[LANES];
        if (request->pitch == DWORD_BYTES) { /* the same, without the multiplication */
            EACH_LANE(lane)
                offset[lane] = ((request->address[lane] + piece.first_byte) & ADDRESS_MASK) - base;
        } else {
            EACH_LANE(lane)
                offset[lane] = piece_address(request, piece, lane) - base;
        }
        EACH_LANE(lane)
            is_inside[lane] = offset[lane] <= last;
        piece.lanes = left & mask_from_row(is_inside);

        if (wave->step->form.action == ACTION_LOAD)
            load(region, offset, piece, loaded);
        else if (wave->step->form.action == ACTION_STORE)
            store(wave, request->data[0], region, offset, piece);
        else
            modify(wave, request, region, offset, piece, loaded);
    }
}

static uint64_t misaligned_lanes(const struct request *request, unsigned alignment)
{
    uint64_t lanes = 0;
    EACH_LANE_OF(lane, request->lanes)
        lanes |= (uint64_t)((request->address[lane] & (alignment - 1)) != 0) << lane;
    return lanes;
}

/* The size of the pieces of a request. */
static unsigned piece_bytes(const struct wave *wave, const struct request *request)
{
    struct form form = wave->step->form;
    if (form.action != ACTION_LOAD && form.action != ACTION_STORE) {
        uint64_t misaligned = misaligned_lanes(request, form.bytes);
        if (misaligned)
            complain(wave, GCNC_SIM_BAD_ADDRESS, (int)lowest_bit(misaligned),
                     "the address of an atomic is not a multiple of %u", form.bytes);
        return form.bytes;
    }
    unsigned one_dword = min_u32(form.bytes, DWORD_BYTES);
    if (request->pitch != DWORD_BYTES)
        return misaligned_lanes(request, one_dword) ? 1 : one_dword;
    unsigned last = dwords_in(form.bytes) - 1;
    return request->out_of_range[last] == request->out_of_range[0] ? form.bytes : one_dword;
}

/* Extends a loaded byte or short, and moves it to the half that the instruction names. */
static void place_narrow(struct form form, uint32_t *row)
{
    unsigned spare = 32 - 8u * form.bytes, shift = form.flags & FORM_HIGH ? 16 : 0;
    uint32_t kept = form.flags & FORM_SIGNED ? UINT32_MAX : UINT32_MAX >> spare;
    EACH_LANE(lane)
        row[lane] = ((uint32_t)((int32_t)(row[lane] << spare) >> spare) & kept) << shift;
}

VECTORIZED static void deliver(struct wave *wave, const struct request *request,
                               struct loaded *loaded)
{
    struct form form = wave->step->form;
    uint32_t field = !(form.flags & FORM_D16) ? UINT32_MAX
                     : form.flags & FORM_HIGH ? 0xffff0000
                                              : 0xffff;
    for (unsigned i = 0; i < dwords_in(form.bytes); i++) {
        uint32_t *value = loaded->planes[VALUES][i], *poison = loaded->planes[POISON][i];
        EACH_LANE_OF(lane, request->doubtful[i])
            poison[lane] = UINT32_MAX;
        if (form.bytes < DWORD_BYTES) {
            place_narrow(form, value);
            place_narrow(form, poison);
        }
        uint32_t any_poison = 0;
        EACH_LANE(lane)
            any_poison |= poison[lane];
        vgpr_write(wave, request->result + i, value, any_poison ? poison : NULL, request->lanes,
                   field);
    }
    if (field != UINT32_MAX && target_has(wave_target(wave), FEATURE_SRAMECC))
        memory_spoil(wave, request->result, request->lanes, ~field);
}

void memory_spoil(struct wave *wave, unsigned reg, uint64_t lanes, uint32_t field)
{
    uint32_t ones[LANES];
    memset(ones, UINT8_MAX, sizeof ones);
    vgpr_write(wave, reg, ones, ones, lanes, field);
}

void memory_access(struct wave *wave, const struct request *request)
{
    struct form form = wave->step->form;
    unsigned dwords = dwords_in(form.bytes);
    if (!request->lanes)
        return;
    if (form.action != ACTION_LOAD)
        request_check_doubts(wave, request->doubtful[0] | request->doubtful[dwords - 1]);
    races_access(wave, request, form.bytes);
    if (UNLIKELY(wave->worker->trace))
        trace_request(wave, request);

    struct loaded loaded;
    for (enum plane plane = VALUES; plane <= POISON && form.action != ACTION_STORE; plane++)
        memset(loaded.planes[plane], 0, dwords * sizeof loaded.planes[plane][0]);
    struct piece piece = {.bytes = piece_bytes(wave, request)};
    for (; piece.first_byte < form.bytes; piece.first_byte += piece.bytes) {
        piece.lanes = request->lanes & ~request->out_of_range[piece.first_byte / DWORD_BYTES];
        move_piece(wave, request, piece, &loaded);
    }
    if (request->result != ISA_REG_NONE)
        deliver(wave, request, &loaded);
}

void memory_load_zeros(struct wave *wave)
{
    static const uint32_t zeros[LANES];
    const struct operand *result = &wave->step->dst[0];
    for (unsigned i = 0; i < result->dwords; i++)
        vgpr_write(wave, result->reg + i, zeros, NULL, wave_exec(wave), UINT32_MAX);
}
