/* addressing.c: the addresses of SMEM, MUBUF, MTBUF, FLAT and DS instructions. */
#include "sim/descriptors.h"
#include "sim/trace.h"

#include <inttypes.h>

/* ---- Descriptors ---- */

const uint32_t *descriptor_words(const struct wave *wave, const struct operand *operand,
                                 const char *role)
{
    for (unsigned i = 0; i < operand->dwords; i += 2)
        sgprs_defined(wave, operand->reg + i, 2, role);
    return wave->planes[VALUES].sgpr + operand->reg;
}

void descriptor_check(const struct wave *wave, const char *role, const char *fault)
{
    if (fault)
        complain(wave, strstr(fault, NOT_SIMULATED) ? GCNC_SIM_UNSUPPORTED : GCNC_SIM_BAD_ADDRESS,
                 NO_LANE, "%s %s", role, fault);
}

static struct buffer read_buffer(const struct wave *wave, const struct operand *operand)
{
    enum { STRIDE_BITS = 14 };
    struct buffer buffer =
        buffer_from_words(wave_generation(wave), descriptor_words(wave, operand, "the descriptor"));
    descriptor_check(wave, "the descriptor", buffer_fault(&buffer));
    if (buffer.adds_lane && !(wave->step->form.flags & FORM_FORMATTED) &&
        !target_has(wave_target(wave), FEATURE_UNIFIED_FORMATS))
        buffer.stride |= buffer.format.data << STRIDE_BITS;
    return buffer;
}

static uint64_t buffer_base(const struct buffer *buffer)
{
    return join_dwords(buffer->address_low, buffer->address_high);
}

/* The offset of a byte in memory that interleaves `count` records by dwords. */
static inline uint64_t swizzle(uint32_t offset, uint32_t record, uint32_t count)
{
    uint64_t dword = offset / DWORD_BYTES;
    return (dword * count + record) * DWORD_BYTES + offset % DWORD_BYTES;
}

static const uint32_t *address_row(const struct wave *wave, bool is_present, unsigned reg)
{
    static const uint32_t zeros[LANES];
    return is_present ? vgpr_defined(wave, reg, "the address") : zeros;
}

static uint64_t scalar_address(const struct wave *wave, const struct operand *operand)
{
    return scalar_defined(wave, operand, "the address");
}

/* ---- SMEM ---- */

/* The scalar cache does not see vector stores: what this dispatch has stored may be stale. */
static struct bits load_scalar(struct wave *wave, uint64_t address)
{
    const struct region *region = memory_locate(wave, false, address, DWORD_BYTES, NO_LANE);
    uint64_t offset = address - region->address;
    struct bits bits = {0};
    memcpy(&bits.value, region->data + offset, DWORD_BYTES);
    if (region->poison)
        memcpy(&bits.poison, region->poison + offset, DWORD_BYTES);
    for (unsigned i = 0; region->stored_in && i < DWORD_BYTES; i++) {
        if (region->stored_in[offset + i] == wave->worker->launch->sim->epoch)
            bits.poison |= UINT64_C(0xff) << 8 * i;
    }
    return bits;
}

static void store_scalar(struct wave *wave, uint64_t address, unsigned reg)
{
    const struct region *region = memory_locate(wave, false, address, DWORD_BYTES, NO_LANE);
    uint64_t offset = address - region->address;
    memcpy(region->data + offset, &wave->planes[VALUES].sgpr[reg], DWORD_BYTES);
    if (region->poison)
        memcpy(region->poison + offset, &wave->planes[POISON].sgpr[reg], DWORD_BYTES);
}

void execute_smem(struct wave *wave, const struct step *step)
{
    struct form form = step->form;
    if (!step->src[0].dwords) {
        /* The cache controls have nothing to do, and the clocks count wait states. */
        scalar_write(wave, step->dst[0].reg, step->dst[0].dwords,
                     (struct bits){wave->hazards.now, 0});
        return;
    }
    if (form.action != ACTION_LOAD && form.action != ACTION_STORE)
        complain_unsupported(wave);

    uint64_t offset = scalar_address(wave, &step->src[1]) + (uint64_t)step->inst.mods.offset;
    uint64_t base, size = UINT64_MAX;
    if (form.flags & FORM_BUFFER) {
        struct buffer buffer = read_buffer(wave, &step->src[0]);
        base = buffer_base(&buffer);
        if (UNLIKELY(wave->worker->trace))
            trace_scalar_buffer_load(wave, base + offset);
        size = (uint64_t)buffer.records *
               (step->quirks & QUIRK_TYPED_RANGE_IN_BYTES ? 1 : max_u32(buffer.stride, 1));
    } else {
        base = scalar_address(wave, &step->src[0]) + offset;
        offset = 0;
    }
    for (unsigned i = 0; i < form.bytes / DWORD_BYTES; i++, offset += DWORD_BYTES) {
        uint64_t address = (base + offset) & ADDRESS_MASK & ~UINT64_C(3);
        bool in_range = (offset | 3) < size;
        if (form.action == ACTION_LOAD)
            scalar_write(wave, step->dst[0].reg + i, 1,
                         in_range ? load_scalar(wave, address) : (struct bits){0});
        else if (in_range)
            store_scalar(wave, address, step->src[2].reg + i);
    }
}

/* ---- MUBUF and MTBUF ---- */

/* The lanes whose offset, plus `end`, is past the end of a buffer. */
static inline uint64_t lanes_beyond(const uint32_t *offset, uint64_t end, uint32_t size)
{
    uint32_t is_beyond[LANES], most = (uint32_t)(size - end);
    if (end > size)
        return ALL_LANES;
    EACH_LANE(lane)
        is_beyond[lane] = offset[lane] > most;
    return mask_from_row(is_beyond);
}

static enum range_check range_check_of(const struct step *step, const struct buffer *buffer)
{
    if (buffer->range_check != RANGE_BY_STRIDE)
        return buffer->range_check;
    if (!buffer->stride || !(step->inst.mods.flags & ISA_MOD_IDXEN))
        return RANGE_OF_BYTES;
    return step->quirks & QUIRK_TYPED_RANGE_IN_BYTES ? RANGE_OF_INDEXED_BYTES : RANGE_OF_RECORDS;
}

static uint64_t lanes_beyond_records(enum range_check check, const struct buffer *buffer,
                                     const uint32_t *index, const uint32_t *offset, uint64_t end)
{
    uint64_t lanes = 0;
    switch (check) {
    case RANGE_OF_RECORDS: return lanes_beyond(index, 1, buffer->records);
    case RANGE_OF_FIELDS:
        return lanes_beyond(index, 1, buffer->records) | lanes_beyond(offset, end, buffer->stride);
    case RANGE_UNCHECKED: return buffer->records ? 0 : ALL_LANES;
    default:
        EACH_LANE(lane)
            lanes |= (uint64_t)((uint64_t)index[lane] * buffer->stride + offset[lane] + end >
                                buffer->records)
                     << lane;
        return lanes;
    }
}

/* A buffer with a stride counts records, and one without counts bytes: each dword by itself, but
 * an atomic or a texel as a whole. Sources disagree on whether soffset counts, so code may not rely
 * on it. */
static inline void check_range(const struct step *step, const struct buffer *buffer,
                               const uint32_t *index, const uint32_t *offset, uint64_t soffset,
                               struct request *request)
{
    bool is_formatted = step->form.flags & FORM_FORMATTED;
    bool is_whole = is_formatted || isa_is_atomic(step->info);
    unsigned bytes = is_formatted ? format_bytes(&buffer->format) : step->form.bytes;
    enum range_check check = range_check_of(step, buffer);
    for (unsigned dword = 0; dword * DWORD_BYTES < bytes; dword++) {
        unsigned checked = is_whole ? bytes : min_u32(bytes, DWORD_BYTES * (dword + 1));
        uint64_t end = (uint64_t)step->inst.mods.offset + checked;
        if (check != RANGE_OF_BYTES) {
            request->out_of_range[dword] = lanes_beyond_records(check, buffer, index, offset, end);
            continue;
        }
        uint64_t surely = request->out_of_range[dword] = lanes_beyond(offset, end, buffer->records);
        if (soffset) {
            request->out_of_range[dword] = lanes_beyond(offset, end + soffset, buffer->records);
            request->doubtful[dword] = request->out_of_range[dword] & ~surely & request->lanes;
        }
    }
}

VECTORIZED static void address_buffer(const struct wave *wave, const struct step *step,
                                      struct buffer buffer, struct request *request)
{
    bool has_index = step->inst.mods.flags & ISA_MOD_IDXEN;
    const uint32_t *index = address_row(wave, has_index, step->src[0].reg);
    const uint32_t *offset =
        address_row(wave, step->inst.mods.flags & ISA_MOD_OFFEN, step->src[0].reg + has_index);
    uint64_t soffset = scalar_address(wave, &step->src[2]), base = buffer_base(&buffer) + soffset;
    uint32_t immediate = (uint32_t)step->inst.mods.offset;
    uint32_t count = buffer.is_swizzled ? 8u << buffer.index_stride : 0;
    if (!buffer.format.data && !buffer.adds_lane && buffer.records)
        complain(wave, GCNC_SIM_BAD_ADDRESS, NO_LANE, "the descriptor has no data format");

    if (count) {
        request->pitch = count * DWORD_BYTES;
        EACH_LANE(lane) {
            uint32_t record = index[lane] + buffer.adds_lane * lane, within = record & (count - 1);
            request->address[lane] = base + (uint64_t)(record - within) * buffer.stride +
                                     swizzle(offset[lane] + immediate, within, count);
        }
    } else {
        EACH_LANE(lane) {
            uint32_t record = index[lane] + buffer.adds_lane * lane;
            request->address[lane] =
                base + (uint64_t)record * buffer.stride + offset[lane] + immediate;
        }
    }
    /* Scratch has no range check, and its offsets wrap. */
    if (!buffer.adds_lane)
        check_range(step, &buffer, index, offset, soffset, request);
}

/* MTBUF has its own format. Channels that this lacks are 0. */
static struct texel_format typed_format(const struct isa_mods *mods)
{
    struct texel_format format = {.data = mods->tbuffer.dfmt, .number = mods->tbuffer.nfmt};
    for (unsigned i = 0; !format_fault(&format) && i < format_channels(&format); i++)
        format.selects[i] = SELECT_X + i;
    return format;
}

static void access_formatted(struct wave *wave, const struct step *step, struct buffer buffer,
                             struct request *request)
{
    bool is_typed = step->info->format == ISA_MTBUF;
    if (!buffer.format.data) {
        descriptor_check(wave, "the descriptor", buffer.records ? "has no data format" : NULL);
        memory_load_zeros(wave);
        return;
    }
    if (is_typed)
        buffer.format = typed_format(&step->inst.mods);
    descriptor_check(wave, is_typed ? "the instruction" : "the descriptor",
                     format_fault(&buffer.format));
    descriptor_check(wave, "the descriptor",
                     buffer.is_swizzled ? "swizzles texels" NOT_SIMULATED : NULL);
    address_buffer(wave, step, buffer, request);
    texels_access(wave, request, &buffer.format,
                  (unsigned)low_mask(step->form.bytes / DWORD_BYTES));
}

void execute_buffer(struct wave *wave, const struct step *step)
{
    if (!step->info->src_count) { /* a cache control */
        wave->cache_may_be_stale &= step->inst.op != BUFFER_GL0_INV;
        return;
    }
    if (!step->form.action)
        complain_unsupported(wave);
    if (!wave_exec(wave))
        return;
    struct request request;
    request_start(wave, &request, 3);
    struct buffer buffer = read_buffer(wave, &step->src[1]);
    if (step->form.flags & FORM_FORMATTED) {
        access_formatted(wave, step, buffer, &request);
        return;
    }
    address_buffer(wave, step, buffer, &request);
    memory_access(wave, &request);
}

/* ---- FLAT, GLOBAL and SCRATCH ---- */

static uint64_t flat_scratch_address(const struct wave *wave)
{
    enum { OFFSET_UNIT_BYTES = 256 };
    enum flat_scratch_setup setup = wave_target(wave)->processor->flat_scratch;
    uint64_t value = sgprs_defined(
        wave, setup == FLAT_SCRATCH_BY_SETREG ? HIDDEN_FLAT_SCRATCH : ISA_REG_FLAT_SCRATCH, 2,
        "flat_scratch");
    if (setup != FLAT_SCRATCH_SIZE_AND_OFFSET)
        return value;
    if ((uint32_t)value != wave->scratch.bytes / wave_target(wave)->wave_size)
        complain(wave, GCNC_SIM_BAD_ADDRESS, NO_LANE,
                 "flat_scratch_lo is not the size of a lane's scratch");
    return SCRATCH_ADDRESS + (value >> 32) * OFFSET_UNIT_BYTES;
}

/* Turns the low halves of the addresses into places in each lane's own scratch. */
static void access_private(struct wave *wave, struct request *request)
{
    if (!request->lanes)
        return;
    uint64_t base = flat_scratch_address(wave);
    uint32_t lanes = wave_target(wave)->wave_size;
    EACH_LANE(lane)
        request->address[lane] = base + swizzle((uint32_t)request->address[lane], lane, lanes);
    request->pitch = DWORD_BYTES * lanes;
    memory_access(wave, request);
}

static struct request take_aperture(struct request *request, uint64_t aperture)
{
    struct request taken = *request;
    taken.lanes = 0;
    EACH_LANE_OF(lane, request->lanes) {
        taken.lanes |= (uint64_t)(request->address[lane] >> 32 == aperture >> 32) << lane;
        taken.address[lane] &= UINT32_MAX;
    }
    request->lanes &= ~taken.lanes;
    return taken;
}

bool flat_reaches_lds(const struct wave *wave, const struct step *step)
{
    const uint32_t *high = wave_row(wave, VALUES, step->src[0].reg + 1u);
    EACH_LANE_OF(lane, wave_exec(wave))
        if (high[lane] == SHARED_APERTURE >> 32)
            return true;
    return false;
}

void execute_flat(struct wave *wave, const struct step *step)
{
    const struct operand *vaddr = &step->src[0];
    if (!wave_exec(wave))
        return;
    struct request request;
    request_start(wave, &request, 2);
    const uint32_t *low = address_row(wave, vaddr->dwords > 0, vaddr->reg);
    const uint32_t *high = address_row(wave, vaddr->dwords > 1, vaddr->reg + 1u);
    uint64_t base = scalar_address(wave, &step->src[1]) + (uint64_t)step->inst.mods.offset;
    EACH_LANE(lane)
        request.address[lane] = base + join_dwords(low[lane], high[lane]);

    if (step->info->format == ISA_SCRATCH) {
        access_private(wave, &request);
        return;
    }
    if (step->info->format == ISA_FLAT) {
        struct request shared = take_aperture(&request, SHARED_APERTURE);
        struct request private = take_aperture(&request, PRIVATE_APERTURE);
        if (private.lanes && step->form.bytes > DWORD_BYTES &&
            target_has_quirk(wave_target(wave), QUIRK_NARROW_FLAT_SCRATCH))
            complain(wave, GCNC_SIM_UNSUPPORTED, (int)lowest_bit(private.lanes),
                     "on this processor a flat access to scratch moves one dword at most");
        shared.in_lds = true;
        memory_access(wave, &shared);
        access_private(wave, &private);
    }
    memory_access(wave, &request);
}

/* ---- DS ---- */

static void check_lds_limit(const struct wave *wave, const struct request *request)
{
    uint64_t limit =
        request->lanes ? sgprs_defined(wave, ISA_REG_M0, 1, "the limit of LDS in m0") : 0;
    EACH_LANE_OF(lane, request->lanes)
        if (request->address[lane] + wave->step->form.bytes > limit)
            complain(wave, GCNC_SIM_OUT_OF_BOUNDS, (int)lane,
                     "LDS address %" PRIu64 " is beyond the limit of %" PRIu64 " in m0",
                     request->address[lane], limit);
}

VECTORIZED static void address_lds(const struct wave *wave, const uint32_t *restrict base,
                                   uint32_t offset, struct request *restrict request)
{
    unsigned bytes = wave->step->form.bytes, alignment = bytes == 12 ? 16 : bytes;
    uint32_t remainder[LANES];
    EACH_LANE(lane) {
        request->address[lane] = base[lane] + offset;
        remainder[lane] = (base[lane] + offset) & (alignment - 1);
    }
    if (UNLIKELY(wave->step->quirks & QUIRK_LDS_NEEDS_M0))
        check_lds_limit(wave, request);
    uint64_t misaligned = mask_from_row(remainder) & request->lanes;
    if (misaligned && !wave->worker->launch->unaligned_lds)
        complain(wave, GCNC_SIM_BAD_ADDRESS, (int)lowest_bit(misaligned),
                 "LDS address %" PRIu64 " is not a multiple of %u",
                 request->address[lowest_bit(misaligned)], alignment);
}

/* A copy, since a load from two addresses may overwrite it half way. */
static void read_lds_base(const struct wave *wave, const struct step *step, uint32_t base[LANES])
{
    if (step->src[0].dwords) {
        memcpy(base, address_row(wave, true, step->src[0].reg), LANES * sizeof *base);
        return;
    }
    uint32_t m0 = (uint16_t)sgprs_defined(wave, ISA_REG_M0, 1, "the address in m0");
    EACH_LANE(lane)
        base[lane] = m0 + lane * DWORD_BYTES;
}

void execute_lds(struct wave *wave, const struct step *step)
{
    struct form form = step->form;
    if (!form.action)
        complain_unsupported(wave);
    uint32_t base[LANES], offset = (uint16_t)step->inst.mods.offset;
    read_lds_base(wave, step, base);
    struct request request;
    request_start(wave, &request, 1);
    request.in_lds = true;

    if (!(form.flags & FORM_TWO_ADDRESSES)) {
        /* Unlike every other compare-and-swap, that of DS has the comparand first. */
        bool is_reversed = form.action == ATOMIC_COMPARE_SWAP;
        request.data[is_reversed] = step->inst.src[1];
        request.data[!is_reversed] = step->inst.src[2];
        address_lds(wave, base, offset, &request);
        memory_access(wave, &request);
        return;
    }
    uint32_t unit = form.bytes * (form.flags & FORM_STRIDE_64 ? 64u : 1u);
    for (unsigned i = 0; i < 2; i++, offset >>= 8) {
        request.data[0] = step->inst.src[1 + i];
        address_lds(wave, base, (offset & UINT8_MAX) * unit, &request);
        memory_access(wave, &request);
        if (request.result != ISA_REG_NONE)
            request.result += form.bytes / DWORD_BYTES;
    }
}
