/* memory.c: loads, stores and atomics.
 *
 * Past the range of a buffer's descriptor, as on the hardware, each dword loads as zero and is not
 * stored. Any other access out of bounds is a fault.
 */
#include "target/hsa.h"
#include "tools/interp/wave.h"

#include <inttypes.h>

enum { ADDRESS_BITS = 48, DWORD_BYTES = 4 };

/* The bytes of one lane's access that are in range: the first `count` of them. */
struct place {
    uint8_t *bytes;
    uint32_t count;
};

void fill_with_garbage(void *memory, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        ((uint8_t *)memory)[i] = (uint8_t)(GARBAGE >> i % sizeof GARBAGE * 8);
}

static bool holds(const struct interp_region *region, uint64_t offset, uint32_t bytes)
{
    return offset <= region->size_bytes && bytes <= region->size_bytes - offset;
}

static void check_alignment(const struct wave *wave, uint64_t lane, uint64_t address)
{
    if (address & low_mask(current_inst(wave)->align_log2))
        wave_fail(wave, lane, "address 0x%" PRIx64 " is not so aligned", address);
}

static struct place find_in(const struct wave *wave, uint64_t lane,
                            const struct interp_region *region, uint64_t offset, uint32_t bytes)
{
    if (!holds(region, offset, bytes))
        wave_fail(wave, lane, "%u bytes at %" PRIu64 " lie outside the %zu that there are", bytes,
                  offset, region->size_bytes);
    if (region->read_only && ir_has_trait(current_inst(wave), IR_TRAIT_EFFECT) &&
        current_inst(wave)->op != IR_COPY)
        wave_fail(wave, lane, "the memory is read-only");
    return (struct place){region->bytes + offset, bytes};
}

static struct place find_global(const struct wave *wave, uint64_t lane, uint64_t address,
                                uint32_t bytes)
{
    const struct ir_module *module = wave->group->module;
    struct interp_region data = {DATA_ADDRESS, module->data.items, module->data.count, true};

    VEC_EACH(const struct interp_region, region, &wave->group->dispatch->regions) {
        uint64_t offset = (address - region->address) & low_mask(ADDRESS_BITS);
        if (offset < region->size_bytes)
            return find_in(wave, lane, region, offset, bytes);
    }
    if (address - data.address >= data.size_bytes)
        wave_fail(wave, lane, "there is no memory at 0x%" PRIx64, address);
    return find_in(wave, lane, &data, address - data.address, bytes);
}

uint8_t *wave_global_bytes(const struct wave *wave, uint64_t lane, uint64_t address, uint32_t bytes)
{
    return find_global(wave, lane, address, bytes).bytes;
}

static struct place find_in_buffer(const struct wave *wave, uint64_t lane, uint64_t offset,
                                   uint32_t bytes)
{
    const uint64_t *descriptor = operand_of(wave, 0, lane);
    uint32_t range = (uint32_t)descriptor[1];
    uint32_t unit = current_inst(wave)->op == IR_ATOMIC ? bytes : min_u32(bytes, DWORD_BYTES);
    uint32_t count = offset < range ? min_u32(bytes, (uint32_t)(range - offset) / unit * unit) : 0;

    if (!count)
        return (struct place){0};
    check_alignment(wave, lane, offset);
    return find_global(wave, lane, descriptor[0] + offset, count);
}

/* The memory of a space that 32-bit addresses reach. */
static struct interp_region small_space(const struct wave *wave, uint64_t lane, enum ir_space space)
{
    const struct workgroup *group = wave->group;

    if (space == IR_SPACE_PUSH)
        return group->dispatch->push_constants;
    if (space == IR_SPACE_SHARED)
        return (struct interp_region){.bytes = group->shared, .size_bytes = group->shared_bytes};
    return (struct interp_region){.bytes = wave->private_memory + lane * group->private_bytes,
                                  .size_bytes = group->private_bytes};
}

static struct place find_flat(const struct wave *wave, uint64_t lane, uint64_t address,
                              uint32_t bytes)
{
    uint32_t high = (uint32_t)(address >> 32);

    if (high != INTERP_SHARED_APERTURE && high != INTERP_PRIVATE_APERTURE)
        return find_global(wave, lane, address, bytes);
    struct interp_region region = small_space(
        wave, lane, high == INTERP_SHARED_APERTURE ? IR_SPACE_SHARED : IR_SPACE_PRIVATE);
    return find_in(wave, lane, &region, (uint32_t)address, bytes);
}

void wave_copy(const struct wave *wave)
{
    EACH_LANE(lane, wave->frame->active) {
        uint64_t target = *operand_of(wave, 0, lane), source = *operand_of(wave, 1, lane);
        uint64_t bytes = *operand_of(wave, 2, lane);
        if (!bytes)
            continue;
        if ((target | source) % current_inst(wave)->imm || bytes > UINT32_MAX)
            wave_fail(wave, lane, "the copy is too long, or not so aligned");
        struct place from = find_flat(wave, lane, source, (uint32_t)bytes);
        memmove(find_flat(wave, lane, target, (uint32_t)bytes).bytes, from.bytes, bytes);
    }
}

static struct place find(const struct wave *wave, uint64_t lane, uint32_t bytes)
{
    const struct ir_inst *inst = current_inst(wave);
    uint64_t offset = *operand_of(wave, 1, lane), address = *operand_of(wave, 0, lane) + offset;

    if (inst->space == IR_SPACE_BUFFER)
        return find_in_buffer(wave, lane, offset + inst->imm, bytes);
    address = (address & low_mask(operand_bits(wave, 0))) + inst->imm;
    if (inst->space == IR_SPACE_SHARED)
        address = (uint32_t)address;
    check_alignment(wave, lane, address);
    if (inst->space == IR_SPACE_FLAT)
        return find_flat(wave, lane, address, bytes);
    if (inst->space == IR_SPACE_GLOBAL)
        return find_global(wave, lane, address, bytes);

    struct interp_region region = small_space(wave, lane, inst->space);
    return find_in(wave, lane, &region, address, bytes);
}

uint64_t wave_atomic_update(const struct wave *wave, uint64_t old, const uint64_t *data,
                            uint32_t bytes)
{
    switch (current_inst(wave)->mode) {
    case IR_COMBINE_EXCHANGE: return *data;
    case IR_COMBINE_COMPARE_EXCHANGE:
        return memcmp(&old, (const char *)data + bytes, bytes) ? old : *data;
    default: return wave_combine(wave, old, *data);
    }
}

static void access_lane(const struct wave *wave, uint64_t lane, uint32_t bytes)
{
    enum ir_op op = current_inst(wave)->op;
    struct place place = find(wave, lane, bytes);

    if (op != IR_STORE)
        memset(result_of(wave, lane), 0, bytes);
    if (!place.count)
        return;
    if (op == IR_STORE)
        memcpy(place.bytes, operand_of(wave, 2, lane), place.count);
    else
        memcpy(result_of(wave, lane), place.bytes, place.count);
    if (op == IR_ATOMIC) {
        uint64_t updated =
            wave_atomic_update(wave, *result_of(wave, lane), operand_of(wave, 2, lane), bytes);
        memcpy(place.bytes, &updated, bytes);
    }
}

void wave_access(const struct wave *wave)
{
    const struct ir_inst *inst = current_inst(wave);
    uint32_t bytes = inst->op == IR_STORE ? operand_bits(wave, 2) / 8 : ir_type_bytes(inst->type);

    EACH_LANE(lane, wave->frame->active)
        access_lane(wave, lane, bytes);
}

void wave_printf(const struct wave *wave)
{
    struct ir_args record = ir_args(wave->frame->function, current_inst(wave));
    uint64_t buffer = wave->group->dispatch->printf_buffer;
    struct printf_header header;

    EACH_LANE(lane, wave->frame->active) {
        uint8_t *start = wave_global_bytes(wave, lane, buffer, sizeof header);
        memcpy(&header, start, sizeof header);
        bool fits = record.count * DWORD_BYTES <= header.room_bytes - header.used_bytes;
        for (uint32_t i = 0; fits && i < record.count; i++, header.used_bytes += DWORD_BYTES)
            memcpy(wave_global_bytes(wave, lane, buffer + sizeof header + header.used_bytes,
                                     DWORD_BYTES),
                   frame_value(wave->frame, record.items[i], lane), DWORD_BYTES);
        memcpy(start, &header, sizeof header);
        *result_of(wave, lane) = fits ? 0 : UINT32_MAX;
    }
}
