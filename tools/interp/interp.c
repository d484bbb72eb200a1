/* interp.c: lays out a module's values and memory, and runs the workgroups one after another. */
#include "ir/text.h"
#include "tools/interp/wave.h"

#include <stdarg.h>
#include <stdio.h>

enum { DEFAULT_STEP_LIMIT = 1 << 26, MOST_PRIVATE_BYTES = 1 << 24 };

typedef struct wave *wave_pointer;

struct grid {
    struct workgroup group;
    VEC(wave_pointer) running, spare; /* a wave that has ended leaves its memory to the next */
};

void wave_fail(const struct wave *wave, uint64_t lane, const char *format, ...)
{
    const struct workgroup *group = wave->group;
    const struct ir_module *module = group->module;
    const struct ir_function *function = wave->frame->function;
    struct text inst = {.arena = module->scratch};
    char what[DIAG_MESSAGE_BYTES];
    va_list args;

    va_start(args, format);
    vsnprintf(what, sizeof what, format, args);
    va_end(args);
    ir_print_inst(&inst, module, function, ir_number_values(inst.arena, function), wave->frame->at);
    diag_fail(module->diag, group->steps_left ? GCNC_ERROR_INVALID_INPUT : GCNC_ERROR_LIMIT,
              "@%td b%u: %s: %s (workgroup %u,%u,%u, wave %u, lane %u)",
              function - module->functions.items, current_inst(wave)->block, text_string(&inst),
              what, group->id[0], group->id[1], group->id[2], wave->index, (unsigned)lane);
}

/* ---- Layout ---- */

static struct layout lay_out_values(struct arena *arena, const struct ir_function *function,
                                    uint32_t lanes)
{
    struct layout layout = {.first_word = ARENA_NEW(arena, size_t, function->insts.count),
                            .next_result = ARENA_ZEROED(arena, ir_ref, function->insts.count)};

    for (ir_ref ref = 0; ref < function->insts.count; ref++) {
        const struct ir_inst *inst = ir_at(function, ref);

        layout.first_word[ref] = layout.word_count;
        if (inst->op != IR_NOP)
            layout.word_count += type_words(inst->type) * lanes;
        if (inst->op == IR_RESULT) {
            layout.next_result[ref] = layout.next_result[inst->arg[0]];
            layout.next_result[inst->arg[0]] = ref;
        }
    }
    return layout;
}

static void lay_out_private_memory(struct workgroup *group)
{
    const struct ir_module *module = group->module;
    uint64_t end = 0;

    group->slot_addresses = ARENA_NEW(module->scratch, uint32_t, module->slots.count);
    for (uint32_t i = 0; i < module->slots.count; i++) {
        const struct ir_slot *slot = &module->slots.items[i];

        group->slot_addresses[i] = align_up((uint32_t)end, slot->align_bytes);
        end = (uint64_t)group->slot_addresses[i] + slot->bytes;
        if (end > MOST_PRIVATE_BYTES)
            diag_fail(module->diag, GCNC_ERROR_LIMIT, "a lane has over %d bytes of private memory",
                      MOST_PRIVATE_BYTES);
    }
    group->private_bytes = module->form & IR_FORM_ABI ? module->info->scratch_bytes : (uint32_t)end;
}

static void lay_out(struct workgroup *group)
{
    const struct ir_module *module = group->module;
    struct layout *layouts = ARENA_NEW(module->scratch, struct layout, module->functions.count);

    group->stride_lanes = min_u32(module->wave_size, shader_workgroup_lanes(module->info));
    for (uint32_t i = 0; i < module->functions.count; i++)
        layouts[i] =
            lay_out_values(module->scratch, &module->functions.items[i], group->stride_lanes);
    group->layouts = layouts;
    group->shared_bytes = module->info->lds_bytes + group->dispatch->added_lds_bytes;
    group->shared = ARENA_NEW(module->scratch, uint8_t, group->shared_bytes);
    lay_out_private_memory(group);
}

/* ---- Workgroups ---- */

static struct wave *launch_wave(struct grid *grid, uint32_t index, uint32_t lane_count)
{
    struct workgroup *group = &grid->group;
    const struct ir_module *module = group->module;
    size_t private_bytes = (size_t)group->private_bytes * group->stride_lanes;
    struct wave *wave;

    if (grid->spare.count) {
        wave = VEC_POP(&grid->spare);
    } else {
        wave = ARENA_ZEROED(module->scratch, struct wave, 1);
        wave->group = group;
        wave->frames = ARENA_ZEROED(module->scratch, struct frame *, module->functions.count);
        wave->private_memory = ARENA_NEW(module->scratch, uint8_t, private_bytes);
    }
    wave->index = index;
    fill_with_garbage(wave->private_memory, private_bytes);
    wave_start(wave, low_mask(lane_count));
    return wave;
}

static void take_turn(struct grid *grid, struct wave *wave)
{
    wave_run(wave);
    if (wave->frame)
        VEC_PUSH(grid->group.module->scratch, &grid->running, wave);
    else
        VEC_PUSH(grid->group.module->scratch, &grid->spare, wave);
}

/* As on the hardware, a barrier does not wait for waves that have ended. */
static void open_barrier_if_complete(struct grid *grid)
{
    VEC_EACH(wave_pointer, wave, &grid->running)
        if (!(*wave)->at_barrier)
            return;
    VEC_EACH(wave_pointer, wave, &grid->running)
        (*wave)->at_barrier = false;
}

/* Returns its number of lanes. */
static uint32_t shape_workgroup(struct workgroup *group)
{
    const struct interp_dispatch *dispatch = group->dispatch;

    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t whole = dispatch->workgroup_size[axis];
        group->size[axis] =
            whole ? min_u32(whole, dispatch->global_size[axis] - group->id[axis] * whole)
                  : group->module->info->workgroup_size[axis];
    }
    return group->size[0] * group->size[1] * group->size[2];
}

static void run_workgroup(struct grid *grid)
{
    struct workgroup *group = &grid->group;
    uint32_t lanes = shape_workgroup(group), size = group->module->wave_size;

    group->steps_left =
        group->dispatch->step_limit ? group->dispatch->step_limit : DEFAULT_STEP_LIMIT;
    fill_with_garbage(group->shared, group->shared_bytes);
    for (uint32_t first = 0; first < lanes; first += size)
        take_turn(grid, launch_wave(grid, first / size, min_u32(size, lanes - first)));
    while (grid->running.count) {
        uint32_t count = grid->running.count;

        open_barrier_if_complete(grid);
        grid->running.count = 0; /* those that go on are put back, each no later than it was */
        for (uint32_t i = 0; i < count; i++)
            take_turn(grid, grid->running.items[i]);
    }
}

void interp_run(const struct ir_module *module, const struct interp_dispatch *dispatch)
{
    struct grid grid = {.group = {.module = module, .dispatch = dispatch}};
    uint32_t *id = grid.group.id;

    lay_out(&grid.group);
    for (id[2] = 0; id[2] < dispatch->workgroup_count[2]; id[2]++)
        for (id[1] = 0; id[1] < dispatch->workgroup_count[1]; id[1]++)
            for (id[0] = 0; id[0] < dispatch->workgroup_count[0]; id[0]++)
                run_workgroup(&grid);
}
