#include "tools/run/kernel_ir.h"

#include "ir/text.h"
#include "ir/verify.h"
#include "target/hsa.h"
#include "tools/run/session.h"

enum { ARGUMENT_PADDING = 16, USER_SGPRS = 16, MOST_LDS_BYTES = 1 << 16 };

void read_ir_dump(struct ir_module *module, const gcnc_shader *shader)
{
    size_t length;
    const char *text = gcnc_shader_output(shader, &length);

    if (strncmp(text, IR_TEXT_MAGIC, strlen(IR_TEXT_MAGIC)) != 0)
        diag_fail(module->diag, GCNC_ERROR_INVALID_ARGUMENT,
                  "the interpreter needs IR: stop no later than after %s", LAST_IR_PASS);
    ir_parse(module, text, length);
    ir_verify(module);
}

static void require(const struct ir_module *module, bool holds, const char *otherwise)
{
    if (!holds)
        diag_fail(module->diag, GCNC_ERROR_INVALID_ARGUMENT, "%s", otherwise);
}

static void shape_grid(const struct ir_module *module, const gcnc_sim_kernel_call *call,
                       struct interp_dispatch *dispatch)
{
    const struct shader_info *info = module->info;
    uint32_t room = shader_workgroup_lanes(info);

    require(module, call->dimensions >= 1 && call->dimensions <= 3, "a grid has 1 to 3 dimensions");
    dispatch->dimensions = call->dimensions;
    for (unsigned axis = 0; axis < 3; axis++) {
        bool is_used = axis < call->dimensions;
        uint32_t size = dispatch->workgroup_size[axis] = is_used ? call->workgroup_size[axis] : 1;
        require(module,
                size && size <= room &&
                    (info->max_workgroup_lanes || size == info->workgroup_size[axis]),
                "the kernel does not allow a workgroup of this size");
        room /= size;
        dispatch->global_size[axis] = is_used ? call->global_size[axis] : 1;
        dispatch->global_offset[axis] = is_used ? call->global_offset[axis] : 0;
        dispatch->workgroup_count[axis] = div_round_up(dispatch->global_size[axis], size);
    }
}

/* Returns the address. */
static uint32_t set_aside_lds(const struct ir_module *module, struct interp_dispatch *dispatch,
                              const gcnc_argument *pointer, size_t bytes)
{
    uint32_t start = module->info->lds_bytes;
    uint32_t address =
        align_up(start + dispatch->added_lds_bytes, max_u32(pointer->pointee_align_bytes, 1));

    require(module, bytes <= MOST_LDS_BYTES && address <= MOST_LDS_BYTES - bytes,
            "it asks for too much LDS");
    dispatch->added_lds_bytes = address + (uint32_t)bytes - start;
    return address;
}

static struct interp_region gather_arguments(const struct ir_module *module,
                                             const gcnc_sim_kernel_call *call,
                                             struct interp_dispatch *dispatch)
{
    size_t bytes = shader_argument_bytes(module->info) + ARGUMENT_PADDING, index = 0;
    uint8_t *segment = arena_alloc_zeroed(module->arena, bytes);

    VEC_EACH(const gcnc_argument, argument, &module->info->arguments) {
        gcnc_sim_argument given = {&call->printf_buffer, sizeof(uint64_t)};
        uint32_t lds_address;
        if (!(argument->flags & GCNC_ARGUMENT_HIDDEN)) {
            require(module, index < call->argument_count, "the kernel takes more arguments");
            given = call->arguments[index++];
        } else if (argument->kind != GCNC_ARGUMENT_PRINTF_BUFFER) {
            given.value =
                &dispatch->global_offset[(argument->kind - GCNC_ARGUMENT_GLOBAL_OFFSET_X) % 3];
        }
        if (argument->kind == GCNC_ARGUMENT_LOCAL_POINTER) {
            lds_address = set_aside_lds(module, dispatch, argument, given.bytes);
            given = (gcnc_sim_argument){&lds_address, sizeof lds_address};
        }
        require(module, given.value && given.bytes == argument->size_bytes,
                "an argument has the wrong size");
        memcpy(segment + argument->offset_bytes, given.value, given.bytes);
    }
    require(module, index == call->argument_count, "the kernel takes fewer arguments");
    return (struct interp_region){.bytes = segment, .size_bytes = bytes, .read_only = true};
}

static struct interp_region pointee_of(const struct ir_module *module,
                                       const struct interp_dispatch *dispatch,
                                       gcnc_user_sgpr_kind kind, struct interp_region arguments)
{
    struct queue_block queue = {.shared_aperture_high = INTERP_SHARED_APERTURE,
                                .private_aperture_high = INTERP_PRIVATE_APERTURE};
    struct dispatch_packet packet = {.dimensions = (uint16_t)dispatch->dimensions};

    for (unsigned axis = 0; axis < 3; axis++) {
        packet.workgroup_size[axis] = (uint16_t)dispatch->workgroup_size[axis];
        packet.grid_size[axis] = dispatch->global_size[axis];
    }
    if (kind == GCNC_USER_SGPR_DISPATCH_PACKET)
        return (struct interp_region){0, arena_copy(module->arena, &packet, sizeof packet),
                                      sizeof packet, true};
    if (kind == GCNC_USER_SGPR_QUEUE)
        return (struct interp_region){0, arena_copy(module->arena, &queue, sizeof queue),
                                      sizeof queue, true};
    return kind == GCNC_USER_SGPR_ARGUMENTS ? arguments : (struct interp_region){0};
}

void prepare_kernel_dispatch(const struct ir_module *module, const gcnc_sim_kernel_call *call,
                             struct interp_dispatch *dispatch)
{
    uint32_t *user_sgprs = ARENA_ZEROED(module->arena, uint32_t, USER_SGPRS);

    shape_grid(module, call, dispatch);
    struct interp_region arguments = gather_arguments(module, call, dispatch);
    if (module->info->is_kernel)
        dispatch->push_constants = arguments;
    dispatch->printf_buffer = call->printf_buffer;
    dispatch->user_sgprs = user_sgprs;
    VEC_EACH(const gcnc_user_sgpr, user, &module->info->user_sgprs) {
        struct interp_region region = pointee_of(module, dispatch, user->kind, arguments);
        if (!region.size_bytes)
            continue;
        region.address = GCNC_SIM_RESERVED_ADDRESS + ((uint64_t)user->kind << 20);
        VEC_PUSH(module->arena, &dispatch->regions, region);
        memcpy(user_sgprs + user->sgpr, &region.address, sizeof region.address);
    }
}
