/* device.h: a simulated GPU between dispatches: its settings and its address space. */
#ifndef GCNC_SIM_DEVICE_H
#define GCNC_SIM_DEVICE_H

#include "gcnc/sim.h"
#include "support/vec.h"
#include "target/target.h"

#define ADDRESS_MASK UINT64_C(0xffffffffffff)

/* The parts of the reserved range. */
#define SCRATCH_ADDRESS GCNC_SIM_RESERVED_ADDRESS
#define SCRATCH_WINDOW_BYTES (UINT64_C(1) << 32)
#define ARGUMENTS_ADDRESS (SCRATCH_ADDRESS + 2 * SCRATCH_WINDOW_BYTES)
#define PROGRAMS_ADDRESS (SCRATCH_ADDRESS + 4 * SCRATCH_WINDOW_BYTES)

/* Where a flat address reaches LDS, and a lane's own scratch. */
#define SHARED_APERTURE (UINT64_C(0x1000) << 48)
#define PRIVATE_APERTURE (UINT64_C(0x2000) << 48)

enum { COUNTER_COUNT = GCNC_SIM_ESTIMATED_CYCLES + 1 };

/* Whether loads may be replayed. Code for "any" must be right either way. */
enum xnack { XNACK_OFF, XNACK_ANY, XNACK_ON };

/* Memory that code can reach: a mapping, a workgroup's LDS or a wave's scratch. */
struct region {
    uint64_t address;
    uint64_t bytes;
    uint8_t *data;
    uint8_t *poison;    /* a set bit for each poison bit of `data`; NULL if not tracked */
    uint8_t *stored_in; /* for each byte of a writable mapping, the epoch of its last store */
    bool read_only;
};

struct gcnc_sim {
    struct target target;
    struct diag diag;
    struct arena arena;
    gcnc_sim_complaint complaint;
    gcnc_sim_place place; /* of that complaint, if a wave drew it */
    bool has_place;

    uint64_t seed;
    uint64_t step_limit;
    uint32_t threads;
    bool estimates;
    uint64_t counters[COUNTER_COUNT];
    gcnc_sim_profile_row *profile; /* from malloc */
    size_t profile_rows;

    VEC(struct region) mappings; /* by address */
    uint8_t epoch;               /* numbers the dispatches, from 1 */
    gcnc_sim_program *programs;
};

/* Runs one call of the API: forgets the last failure, and catches this one's. */
gcnc_status device_try(gcnc_sim *sim, void (*work)(void *data), void *data);

/* As gcnc_sim_map, but anywhere, and fails through the device's diag. */
void device_map(gcnc_sim *sim, uint64_t address, void *memory, size_t bytes, uint32_t flags);
void device_unmap(gcnc_sim *sim, uint64_t address);

/* The mapping that holds an address, or NULL. */
const struct region *device_find(const gcnc_sim *sim, uint64_t address);

void device_next_epoch(gcnc_sim *sim);

static inline bool region_holds(const struct region *region, uint64_t address, uint64_t bytes)
{
    return bytes <= region->bytes && address - region->address <= region->bytes - bytes;
}

#endif
