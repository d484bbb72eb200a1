/* wave.h: the interpreter's state, and what its files share.
 *
 * Every lane has its own copy of every value, uniform or not, in one or more 64-bit words. So the
 * interpreter believes nothing that the passes have claimed, and can check it.
 */
#ifndef GCNC_TOOLS_INTERP_WAVE_H
#define GCNC_TOOLS_INTERP_WAVE_H

#include "tools/interp/arithmetic.h"
#include "tools/interp/interp.h"

enum { MAX_WAVE_LANES = 64, MAX_VALUE_WORDS = 8 };

/* Visits the lanes of a mask, lowest first. */
#define EACH_LANE(lane, mask)                     \
    for (uint64_t lane##_rest = (mask), lane = 0; \
         lane##_rest && (lane = lowest_bit(lane##_rest), true); lane##_rest &= lane##_rest - 1)

/* What is worked out once about a function. */
struct layout {
    size_t *first_word; /* of each value, in a frame */
    size_t word_count;
    ir_ref *next_result; /* from a call, a list of its results */
};

/* Lanes that will run a block together. */
struct waiting {
    uint64_t turn; /* the lowest goes first */
    uint64_t lanes;
    uint32_t block;
};

/* Nothing recurses, so a wave needs only one frame for each function. */
struct frame {
    const struct ir_function *function;
    const struct layout *layout;
    struct frame *caller; /* whose `at` is the call */
    uint64_t *words;
    uint64_t active; /* 0 between blocks */
    ir_ref at;
    struct waiting waiting[MAX_WAVE_LANES];
    uint32_t waiting_count;
};

/* What the waves of a workgroup share. */
struct workgroup {
    const struct ir_module *module;
    const struct interp_dispatch *dispatch;
    const struct layout *layouts;
    uint32_t stride_lanes; /* the most that any wave has */
    uint32_t *slot_addresses;
    uint32_t private_bytes; /* for each lane */
    uint8_t *shared;
    uint32_t shared_bytes;
    VEC(uint64_t) phi_words;

    uint32_t id[3], size[3];
    uint64_t steps_left;
};

struct wave {
    struct workgroup *group;
    uint32_t index;
    struct frame **frames; /* for each function, once it has been called */
    struct frame *frame;   /* the innermost, or NULL when the wave has ended */
    uint8_t *private_memory;
    bool at_barrier;
};

static inline unsigned type_words(enum ir_type type)
{
    return div_round_up(ir_type_bits(type), 64);
}

static inline unsigned value_bytes(const struct frame *frame, ir_ref ref)
{
    return type_words(ir_at(frame->function, ref)->type) * sizeof(uint64_t);
}

static inline uint64_t *frame_value(const struct frame *frame, ir_ref ref, uint64_t lane)
{
    return frame->words + frame->layout->first_word[ref] +
           lane * type_words(ir_at(frame->function, ref)->type);
}

static inline struct ir_inst *current_inst(const struct wave *wave)
{
    return ir_at(wave->frame->function, wave->frame->at);
}

static inline uint64_t *result_of(const struct wave *wave, uint64_t lane)
{
    return frame_value(wave->frame, wave->frame->at, lane);
}

static inline uint64_t *operand_of(const struct wave *wave, unsigned index, uint64_t lane)
{
    return frame_value(wave->frame, current_inst(wave)->arg[index], lane);
}

static inline unsigned operand_bits(const struct wave *wave, unsigned index)
{
    return ir_type_bits(ir_at(wave->frame->function, current_inst(wave)->arg[index])->type);
}

/* Fails at the current instruction. */
_Noreturn void wave_fail(const struct wave *wave, uint64_t lane, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* ---- control.c ---- */

void wave_start(struct wave *wave, uint64_t lanes);

/* Runs until the wave ends, reaches a barrier or has had a fair share of time. */
void wave_run(struct wave *wave);

/* ---- values.c ---- */

/* Executes an instruction that gives a value and touches no memory. */
void wave_compute(const struct wave *wave);

/* Puts two values of the current instruction's type together, as its `mode` says. */
uint64_t wave_combine(const struct wave *wave, uint64_t a, uint64_t b);

/* ---- memory.c ---- */

/* Where the module's data appears. Drivers keep clear of it. */
#define DATA_ADDRESS UINT64_C(0x7f0000000000)

void fill_with_garbage(void *memory, size_t bytes);

/* Executes a load, a store or an atomic. */
void wave_access(const struct wave *wave);
void wave_printf(const struct wave *wave);

void wave_copy(const struct wave *wave);

/* Device memory that the current instruction may reach, or a failure. */
uint8_t *wave_global_bytes(const struct wave *wave, uint64_t lane, uint64_t address,
                           uint32_t bytes);

/* What the current instruction, an atomic, leaves in memory. */
uint64_t wave_atomic_update(const struct wave *wave, uint64_t old, const uint64_t *data,
                            uint32_t bytes);

/* ---- images.c ---- */

void wave_access_image(const struct wave *wave);

/* Executes cube_face and its kin. */
void wave_meet_cube(const struct wave *wave);

#endif
