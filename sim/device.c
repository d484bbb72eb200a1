/* device.c: creating a device, its settings, and mapping memory into it. */
#include "sim/device.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_STEP_LIMIT = 1 << 28, MAX_THREADS = 256 };

gcnc_status device_try(gcnc_sim *sim, void (*work)(void *data), void *data)
{
    sim->complaint = GCNC_SIM_NO_COMPLAINT;
    sim->has_place = false;
    sim->diag.message[0] = '\0';
    return diag_try(&sim->diag, work, data);
}

static gcnc_status refuse(gcnc_sim *sim, const char *why)
{
    sim->complaint = GCNC_SIM_NO_COMPLAINT;
    sim->has_place = false;
    snprintf(sim->diag.message, sizeof sim->diag.message, "%s", why);
    return GCNC_ERROR_INVALID_ARGUMENT;
}

/* ---- Life and settings ---- */

struct creation {
    gcnc_sim *sim;
    const char *processor;
};

static void find_target(void *data)
{
    const struct creation *creation = data;
    creation->sim->target =
        target_lookup(&creation->sim->diag, NULL, NULL, creation->processor, NULL);
}

gcnc_status gcnc_sim_create(const char *processor, gcnc_sim **sim)
{
    *sim = calloc(1, sizeof **sim);
    if (!*sim)
        return GCNC_ERROR_OUT_OF_MEMORY;
    (*sim)->arena.diag = &(*sim)->diag;
    (*sim)->threads = 1;
    (*sim)->step_limit = DEFAULT_STEP_LIMIT;

    gcnc_status status = device_try(*sim, find_target, &(struct creation){*sim, processor});
    if (status != GCNC_OK) {
        gcnc_sim_destroy(*sim);
        *sim = NULL;
    }
    return status;
}

void gcnc_sim_destroy(gcnc_sim *sim)
{
    if (!sim)
        return;
    while (sim->programs)
        gcnc_sim_unload(sim, sim->programs);
    while (sim->mappings.count)
        device_unmap(sim, VEC_LAST(&sim->mappings).address);
    arena_free(&sim->arena);
    free(sim->profile);
    free(sim);
}

static gcnc_status chosen(gcnc_sim *sim, bool is_possible)
{
    return is_possible ? GCNC_OK : refuse(sim, "the processor cannot have that setting");
}

gcnc_status gcnc_sim_set(gcnc_sim *sim, gcnc_sim_setting setting, uint64_t value)
{
    switch (setting) {
    case GCNC_SIM_SEED: sim->seed = value; return GCNC_OK;
    case GCNC_SIM_STEP_LIMIT: sim->step_limit = value; return GCNC_OK;
    case GCNC_SIM_XNACK: return chosen(sim, target_turn(&sim->target, FEATURE_XNACK, value));
    case GCNC_SIM_SRAM_ECC: return chosen(sim, target_turn(&sim->target, FEATURE_SRAMECC, value));
    case GCNC_SIM_WAVE_SIZE:
        return chosen(sim,
                      value <= UINT32_MAX && target_set_wave_size(&sim->target, (uint32_t)value));
    case GCNC_SIM_ESTIMATE: sim->estimates = value != 0; return GCNC_OK;
    case GCNC_SIM_THREADS:
        sim->threads = value < MAX_THREADS ? (uint32_t)value : MAX_THREADS;
        return GCNC_OK;
    }
    return refuse(sim, "no such setting");
}

uint64_t gcnc_sim_count(const gcnc_sim *sim, gcnc_sim_counter counter)
{
    return (size_t)counter < COUNT_OF(sim->counters) ? sim->counters[counter] : 0;
}

const gcnc_sim_profile_row *gcnc_sim_profile_at(const gcnc_sim *sim, size_t index)
{
    return index < sim->profile_rows ? &sim->profile[index] : NULL;
}

const char *gcnc_sim_message(const gcnc_sim *sim)
{
    return sim->diag.message;
}

gcnc_sim_complaint gcnc_sim_last_complaint(const gcnc_sim *sim)
{
    return sim->complaint;
}

const gcnc_sim_place *gcnc_sim_last_place(const gcnc_sim *sim)
{
    return sim->has_place ? &sim->place : NULL;
}

/* ---- The address space ---- */

/* The index of the first mapping that ends after an address. */
static uint32_t mapping_after(const gcnc_sim *sim, uint64_t address)
{
    uint32_t low = 0, high = sim->mappings.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const struct region *mapping = &sim->mappings.items[middle];
        if (mapping->address + mapping->bytes <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct region *device_find(const gcnc_sim *sim, uint64_t address)
{
    uint32_t index = mapping_after(sim, address);
    if (index == sim->mappings.count || sim->mappings.items[index].address > address)
        return NULL;
    return &sim->mappings.items[index];
}

void device_map(gcnc_sim *sim, uint64_t address, void *memory, size_t bytes, uint32_t flags)
{
    uint32_t index = mapping_after(sim, address);
    if (index < sim->mappings.count && sim->mappings.items[index].address < address + bytes)
        diag_fail(&sim->diag, GCNC_ERROR_INVALID_ARGUMENT,
                  "the mapping at 0x%" PRIx64 " overlaps another", address);
    VEC_RESERVE(&sim->arena, &sim->mappings, 1);

    /* The system backs calloc's pages only once they are written. */
    bool tracked = flags & GCNC_SIM_MAP_TRACK_POISON, read_only = flags & GCNC_SIM_MAP_READ_ONLY;
    uint8_t *poison = tracked ? calloc(bytes, 1) : NULL;
    uint8_t *stored_in = read_only ? NULL : calloc(bytes, 1);
    if ((tracked && !poison) || (!read_only && !stored_in)) {
        free(poison);
        free(stored_in);
        diag_fail(&sim->diag, GCNC_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    struct region *slot = &sim->mappings.items[index];
    memmove(slot + 1, slot, (sim->mappings.count++ - index) * sizeof *slot);
    *slot = (struct region){address, bytes, memory, poison, stored_in, read_only};
}

void device_unmap(gcnc_sim *sim, uint64_t address)
{
    uint32_t index = mapping_after(sim, address);
    struct region *slot = &sim->mappings.items[index];
    free(slot->poison);
    free(slot->stored_in);
    memmove(slot, slot + 1, (--sim->mappings.count - index) * sizeof *slot);
}

void device_next_epoch(gcnc_sim *sim)
{
    if (++sim->epoch)
        return;
    sim->epoch = 1;
    VEC_EACH(struct region, mapping, &sim->mappings) {
        if (!mapping->stored_in)
            continue;
        /* Fresh pages cost nothing until they are written, where clearing would touch them all. */
        uint8_t *fresh = calloc(mapping->bytes, 1);
        if (fresh) {
            free(mapping->stored_in);
            mapping->stored_in = fresh;
        } else {
            memset(mapping->stored_in, 0, mapping->bytes);
        }
    }
}

static bool touches_reserved_range(uint64_t address, uint64_t bytes)
{
    return address < GCNC_SIM_RESERVED_ADDRESS + GCNC_SIM_RESERVED_BYTES &&
           address + bytes > GCNC_SIM_RESERVED_ADDRESS;
}

struct map_call {
    gcnc_sim *sim;
    uint64_t address;
    void *memory;
    size_t bytes;
    uint32_t flags;
};

static void map(void *data)
{
    const struct map_call *call = data;
    device_map(call->sim, call->address, call->memory, call->bytes, call->flags);
}

gcnc_status gcnc_sim_map(gcnc_sim *sim, uint64_t address, void *memory, size_t bytes,
                         uint32_t flags)
{
    address &= ADDRESS_MASK;
    if (!memory || !bytes)
        return refuse(sim, "a mapping cannot be empty");
    if (bytes > ADDRESS_MASK + 1 - address || touches_reserved_range(address, bytes))
        return refuse(sim, "the mapping is outside the addresses that are free for use");
    return device_try(sim, map, &(struct map_call){sim, address, memory, bytes, flags});
}

gcnc_status gcnc_sim_unmap(gcnc_sim *sim, uint64_t address)
{
    address &= ADDRESS_MASK;
    const struct region *mapping = device_find(sim, address);
    if (!mapping || mapping->address != address || touches_reserved_range(address, 1))
        return refuse(sim, "no mapping starts at that address");
    device_unmap(sim, address);
    return GCNC_OK;
}

gcnc_status gcnc_sim_set_poison(gcnc_sim *sim, uint64_t address, size_t bytes, int poison)
{
    address &= ADDRESS_MASK;
    const struct region *mapping = device_find(sim, address);
    if (!mapping || !mapping->poison || !region_holds(mapping, address, bytes))
        return refuse(sim, "those bytes are not within one mapping that tracks poison");
    memset(mapping->poison + (address - mapping->address), poison ? UINT8_MAX : 0, bytes);
    return GCNC_OK;
}

uint8_t *gcnc_sim_poison_bits(gcnc_sim *sim, uint64_t address)
{
    address &= ADDRESS_MASK;
    const struct region *mapping = device_find(sim, address);
    return mapping && mapping->address == address ? mapping->poison : NULL;
}

size_t gcnc_sim_find_poison(const gcnc_sim *sim, uint64_t address, size_t bytes)
{
    address &= ADDRESS_MASK;
    for (uint32_t i = mapping_after(sim, address); i < sim->mappings.count; i++) {
        const struct region *mapping = &sim->mappings.items[i];
        uint64_t at = mapping->address > address ? mapping->address : address;
        for (; mapping->poison && region_holds(mapping, at, 1) && at - address < bytes; at++) {
            if (mapping->poison[at - mapping->address])
                return at - address;
        }
    }
    return bytes;
}
