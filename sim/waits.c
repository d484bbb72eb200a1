/* waits.c: catch results that are read or overwritten before an s_waitcnt covers them.
 *
 * Memory instructions take effect at once, but their destinations stay in flight until a wait
 * proves that they have landed, whatever the timing. A flight covers only the lanes that were
 * active: the other arm of a divergent branch may use the same register.
 *
 * An export reads its VGPRs, and exec, only when its turn on the bus comes. Until a wait proves
 * that it has, they may be read but not written.
 */
#include "sim/wave.h"

static bool is_in_order(enum queue queue)
{
    return queue <= QUEUE_LDS;
}

static bool counts_on_vmcnt(enum queue queue)
{
    return queue == QUEUE_VMEM || queue == QUEUE_SAMPLES || queue == QUEUE_ANY_VM;
}

static uint64_t lanes_used(const struct wave *wave, const struct step *step)
{
    return step->info->implicit & ISA_USES_EXEC ? wave_exec(wave) : ALL_LANES;
}

static void check_export(const struct wave *wave, const struct step *step,
                         const struct flight *flight)
{
    for (unsigned reg = flight->reg; reg < flight->reg + flight->count; reg++) {
        if (reg_set_has(&step->writes, reg))
            complain(wave, GCNC_SIM_MISSING_WAIT, NO_LANE,
                     "%s is written before the wait on expcnt for its export at %s",
                     register_name(wave, reg), place_name(wave, flight->pc));
    }
}

static void check_load(const struct wave *wave, const struct step *step,
                       const struct flight *flight)
{
    enum queue queue = flight->ticket.queue;
    bool is_vgpr = flight->reg >= ISA_REG_VGPR0;
    uint64_t lanes = is_vgpr ? flight->lanes & lanes_used(wave, step) : ALL_LANES;
    bool lands_later = is_in_order(queue) && step->queues == 1 << queue;

    for (unsigned reg = flight->reg; lanes && reg < flight->reg + flight->count; reg++) {
        bool is_read = reg_set_has(&step->reads, reg);
        if (is_read || (reg_set_has(&step->writes, reg) && !lands_later))
            complain(wave, GCNC_SIM_MISSING_WAIT, is_vgpr ? (int)lowest_bit(lanes) : NO_LANE,
                     "%s is %s before the wait on %s for its load at %s", register_name(wave, reg),
                     is_read ? "read" : "written", counts_on_vmcnt(queue) ? "vmcnt" : "lgkmcnt",
                     place_name(wave, flight->pc));
    }
}

void waits_check(const struct wave *wave, const struct step *step)
{
    if (LIKELY(!reg_sets_meet(&wave->waits.pending, &step->touches)))
        return;
    for (uint32_t i = 0; i < wave->waits.flight_count; i++) {
        const struct flight *flight = &wave->waits.flights[i];
        if (flight->ticket.queue >= QUEUE_POSITIONS)
            check_export(wave, step, flight);
        else
            check_load(wave, step, flight);
    }
}

static void add_flight(struct wave *wave, struct ticket ticket, uint16_t reg, uint16_t count)
{
    struct waits *waits = &wave->waits;
    if (!count)
        return;
    if (waits->flight_count == MAX_FLIGHTS)
        memmove(waits->flights, waits->flights + 1, --waits->flight_count * sizeof *waits->flights);
    waits->flights[waits->flight_count++] =
        (struct flight){ticket, wave->step->pc, wave_exec(wave), reg, count};
    reg_set_add(&waits->pending, reg, count);
}

/* With no global instructions, flat ones stand in for them: LLVM relies on their being in order
 * with other vector memory, so long as they do not reach LDS. */
static unsigned queues_joined(const struct wave *wave, const struct step *step)
{
    bool is_global = step->info->format == ISA_FLAT &&
                     !isa_has(wave_target(wave), GLOBAL_LOAD_DWORD) &&
                     !flat_reaches_lds(wave, step);
    return is_global ? 1 << QUEUE_VMEM : step->queues;
}

void waits_issue(struct wave *wave, const struct step *step)
{
    for (unsigned queues = queues_joined(wave, step); queues; queues &= queues - 1) {
        uint8_t queue = (uint8_t)lowest_bit(queues);
        struct ticket ticket = {++wave->waits.issued[queue], queue};
        if (queue < QUEUE_POSITIONS) {
            add_flight(wave, ticket, step->dst[0].reg, step->dst[0].dwords);
            continue;
        }
        add_flight(wave, ticket, ISA_REG_EXEC, 2);
        for (unsigned i = 0; i < step->info->src_count; i++)
            add_flight(wave, ticket, step->src[i].reg, step->src[i].dwords);
    }
}

/* A counter is down to `count`. An operation in an ordered queue is then complete if that many
 * follow it there; one in an unordered queue, only if the count is 0. */
static void count_down(struct waits *waits, enum queue queue, unsigned count)
{
    bool is_unordered = queue == QUEUE_ANY_VM || queue == QUEUE_ANY_LGKM;
    if (!(is_unordered && count) && waits->issued[queue] - waits->complete[queue] > count)
        waits->complete[queue] = waits->issued[queue] - count;
}

void waits_wait_for_stores(struct wave *wave, unsigned count)
{
    count_down(&wave->waits, QUEUE_STORES, count);
}

void waits_wait(struct wave *wave, struct isa_wait wait)
{
    struct waits *waits = &wave->waits;
    struct isa_wait none = isa_wait_none(wave_target(wave));
    if (wait.vm != none.vm) {
        count_down(waits, QUEUE_VMEM, wait.vm);
        count_down(waits, QUEUE_SAMPLES, wait.vm);
        count_down(waits, QUEUE_ANY_VM, wait.vm);
    }
    if (wait.lgkm != none.lgkm) {
        count_down(waits, QUEUE_LDS, wait.lgkm);
        count_down(waits, QUEUE_ANY_LGKM, wait.lgkm);
    }
    if (wait.exp != none.exp) {
        count_down(waits, QUEUE_POSITIONS, wait.exp);
        count_down(waits, QUEUE_OTHER_EXPORTS, wait.exp);
    }

    uint32_t kept = 0;
    waits->pending = (struct reg_set){{0}};
    for (uint32_t i = 0; i < waits->flight_count; i++) {
        struct flight flight = waits->flights[i];
        if (!ticket_is_complete(wave, flight.ticket)) {
            reg_set_add(&waits->pending, flight.reg, flight.count);
            waits->flights[kept++] = flight;
        }
    }
    waits->flight_count = kept;
}
