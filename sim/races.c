/* races.c: catch a wave that relies on a barrier to order an access that another did not wait for.
 *
 * s_barrier does not order LDS. So each wave remembers its latest accesses to that, and those
 * that no s_waitcnt has covered when a barrier opens are unsettled until the next one: no other
 * wave may read what they store, or store to what they read. Vector memory needs no such wait
 * where a workgroup's waves share one cache, which keeps their accesses in order.
 *
 * In WGP mode they have two. A store must then be waited for, and a load of what another wave
 * stored must have glc, or follow buffer_gl0_inv.
 */
#include "sim/memory.h"

static void check_against(const struct wave *wave, const struct request *request, unsigned bytes,
                          const struct access_record *earlier)
{
    uint64_t lowest = UINT64_MAX, highest = 0;
    EACH_LANE_OF(other, earlier->lanes) {
        lowest = earlier->address[other] < lowest ? earlier->address[other] : lowest;
        highest = earlier->address[other] > highest ? earlier->address[other] : highest;
    }
    EACH_LANE_OF(lane, request->lanes) {
        uint64_t address = request->address[lane];
        if (address + bytes <= lowest || address >= highest + earlier->bytes)
            continue;
        EACH_LANE_OF(other, earlier->lanes) {
            if (address + bytes > earlier->address[other] &&
                address < earlier->address[other] + earlier->bytes)
                complain(wave, GCNC_SIM_RACE, (int)lane,
                         earlier->has_landed ? "may miss the store at %s by wave %u: it has no "
                                               "glc, and no buffer_gl0_inv since the barrier"
                                             : "races with the access at %s, which wave %u did not "
                                               "wait for before the barrier",
                         place_name(wave, earlier->pc), earlier->wave);
        }
    }
}

static void record(struct wave *wave, const struct request *request, unsigned bytes)
{
    const struct step *step = wave->step;
    /* A flat access is in two queues, of which the later is that of LDS. */
    uint8_t queue =
        (uint8_t)(request->in_lds ? highest_bit(step->queues) : lowest_bit(step->queues));
    struct access_record *access = &wave->accesses[wave->access_count++ % REMEMBERED_ACCESSES];
    access->ticket = (struct ticket){wave->waits.issued[queue], queue};
    access->pc = step->pc;
    access->lanes = request->lanes;
    memcpy(access->address, request->address, sizeof access->address);
    access->bytes = (uint8_t)bytes;
    access->wave = (uint8_t)wave->index;
    access->action = step->form.action;
    access->in_lds = request->in_lds;
    access->has_landed = false;
}

/* Loads go with loads and atomics with atomics. Stores to one place that come from several waves
 * are too often of the same value to complain of. */
static bool conflict(enum memory_action a, enum memory_action b)
{
    return a != b && (a <= ACTION_STORE || b <= ACTION_STORE);
}

void races_access(struct wave *wave, const struct request *request, unsigned bytes)
{
    enum memory_action action = wave->step->form.action;
    if (wave->worker->wave_count == 1 ||
        (!request->in_lds && target_has(wave_target(wave), FEATURE_CU_MODE)))
        return;
    bool may_be_stale = wave->cache_may_be_stale && action == ACTION_LOAD &&
                        !(wave->step->inst.mods.flags & ISA_MOD_GLC);
    VEC_EACH(struct access_record, earlier, &wave->worker->unsettled) {
        if (earlier->wave != wave->index && earlier->in_lds == request->in_lds &&
            conflict(earlier->action, action) && (!earlier->has_landed || may_be_stale))
            check_against(wave, request, bytes, earlier);
    }
    if (request->in_lds || action != ACTION_LOAD)
        record(wave, request, bytes);
}

void races_reset(struct wave *wave)
{
    wave->access_count = 0;
    wave->cache_may_be_stale = false;
}

void races_pass_barrier(struct worker *worker)
{
    worker->unsettled.count = 0;
    for (uint32_t i = 0; i < worker->wave_count; i++) {
        struct wave *wave = worker->waves[i];
        uint32_t count =
            wave->state == WAVE_ENDED ? 0 : min_u32(wave->access_count, REMEMBERED_ACCESSES);
        wave->cache_may_be_stale = true;
        for (struct access_record *access = wave->accesses; access != wave->accesses + count;
             access++) {
            bool is_new = !access->has_landed;
            access->has_landed = ticket_is_complete(wave, access->ticket);
            if (!access->has_landed || (is_new && !access->in_lds))
                VEC_PUSH(&worker->arena, &worker->unsettled, *access);
        }
    }
}
