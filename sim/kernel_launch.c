/* kernel_launch.c: launch an AMDHSA kernel, as a runtime and the command processor do together. */
#include "sim/program.h"
#include "sim/wave.h"
#include "target/descriptors.h"

/* What the user SGPRs point to. */
struct launch_memory {
    struct dispatch_packet packet;
    struct queue_block queue;
    uint8_t arguments[];
};

#define ADDRESS_OF(member) (ARGUMENTS_ADDRESS + offsetof(struct launch_memory, member))

enum {
    MAX_ARGUMENT_BYTES = 1 << 20,
    ARGUMENT_PADDING = 64, /* scalar loads are wider than the arguments that they want */
    MAX_USER_SGPRS = 32,
};

struct kernel_launch {
    gcnc_sim *sim;
    const gcnc_sim_kernel_call *call;
    const struct kernel *kernel;
    struct arena arena;
    struct launch launch;
    struct launch_memory *memory;
    uint32_t user_sgprs[MAX_USER_SGPRS];
};

static void require(const struct kernel_launch *job, bool condition, const char *fault)
{
    if (!condition)
        diag_fail(&job->sim->diag, GCNC_ERROR_INVALID_ARGUMENT, "%s", fault);
}

static void shape_grid(struct kernel_launch *job)
{
    const gcnc_sim_kernel_call *call = job->call;
    gcnc_sim_grid *grid = &job->launch.grid;
    uint64_t room = job->kernel->max_workgroup_lanes;
    require(job, call->dimensions >= 1 && call->dimensions <= 3, "a grid has 1 to 3 dimensions");
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t size = axis < call->dimensions ? call->workgroup_size[axis] : 1;
        uint32_t total = axis < call->dimensions ? call->global_size[axis] : 1;
        launch_require(&job->launch, size, "the workgroup is empty");
        launch_require(&job->launch, size <= room,
                       "the workgroup is larger than the kernel allows");
        launch_require(&job->launch,
                       !job->kernel->required_size[axis] ||
                           size == job->kernel->required_size[axis],
                       "the workgroup has another size than the kernel requires");
        room /= size;
        grid->workgroup_size[axis] = size;
        grid->workgroup_count[axis] = div_round_up(total, size);
        job->launch.last_workgroup_size[axis] = total % size;
        job->memory->packet.workgroup_size[axis] = (uint16_t)size;
        job->memory->packet.grid_size[axis] = total;
    }
}

static void set_argument(const struct kernel_launch *job, const gcnc_sim_parameter *parameter,
                         const void *value, size_t bytes)
{
    require(job, value && parameter->size_bytes == bytes, "an argument has the wrong size");
    require(job, (uint64_t)parameter->offset_bytes + bytes <= job->kernel->argument_bytes,
            "an argument lies outside the kernel's argument segment");
    memcpy(job->memory->arguments + parameter->offset_bytes, value, bytes);
}

static void set_own_arguments(struct kernel_launch *job)
{
    const gcnc_sim_argument *argument = job->call->arguments;
    require(job, job->call->argument_count == job->kernel->parameters.count,
            "the kernel takes another number of arguments");
    VEC_EACH(const struct parameter, parameter, &job->kernel->parameters) {
        if (!strcmp(parameter->facts.value_kind, "dynamic_shared_pointer")) {
            uint32_t offset = align_up(job->launch.lds_bytes, parameter->pointee_alignment);
            launch_require(&job->launch, argument->bytes <= UINT32_MAX - offset,
                           "it asks for too much LDS");
            job->launch.lds_bytes = offset + (uint32_t)argument->bytes;
            set_argument(job, &parameter->facts, &offset, sizeof offset);
        } else {
            set_argument(job, &parameter->facts, argument->value, argument->bytes);
        }
        argument++;
    }
}

/* Those that name other services of a runtime than printf are null. */
static uint64_t hidden_value(const struct kernel_launch *job, const char *kind)
{
    const struct launch *launch = &job->launch;
    unsigned axis = (unsigned)(kind[strlen(kind) - 1] - 'x');
    if (axis < 3 && strstr(kind, "_global_offset_"))
        return axis < job->call->dimensions ? job->call->global_offset[axis] : 0;
    if (axis < 3 && strstr(kind, "_block_count_"))
        return job->memory->packet.grid_size[axis] / launch->grid.workgroup_size[axis];
    if (axis < 3 && strstr(kind, "_group_size_"))
        return launch->grid.workgroup_size[axis];
    if (axis < 3 && strstr(kind, "_remainder_"))
        return launch->last_workgroup_size[axis];
    if (!strcmp(kind, "hidden_printf_buffer"))
        return job->call->printf_buffer;
    return !strcmp(kind, "hidden_grid_dims") ? job->call->dimensions : 0;
}

static void set_hidden_arguments(const struct kernel_launch *job)
{
    VEC_EACH(const struct parameter, parameter, &job->kernel->hidden_parameters) {
        uint64_t value = hidden_value(job, parameter->facts.value_kind);
        if (value && parameter->facts.size_bytes <= sizeof value)
            set_argument(job, &parameter->facts, &value, parameter->facts.size_bytes);
    }
}

static void set_user_sgprs(struct kernel_launch *job)
{
    const struct target *target = &job->launch.target;
    uint32_t scratch_bytes = align_up(job->launch.grid.scratch_bytes, 4);
    bool has_size = target->processor->flat_scratch == FLAT_SCRATCH_SIZE_AND_OFFSET;
    const struct {
        unsigned dwords;
        uint64_t value[2];
    } kinds[] = {
        {4,
         {join_dwords(GCNC_SIM_SCRATCH_WORD0, GCNC_SIM_SCRATCH_WORD1),
          join_dwords(UINT32_MAX, scratch_word3(target))}},
        {2, {ADDRESS_OF(packet)}},
        {2, {ADDRESS_OF(queue)}},
        {2, {ADDRESS_OF(arguments)}},
        {2, {0}}, /* the dispatch's number */
        {2, {has_size ? join_dwords(0, scratch_bytes) : SCRATCH_ADDRESS}}, /* for flat_scratch */
        {1, {scratch_bytes}},
    };
    unsigned count = 0;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (job->kernel->descriptor.user_sgprs >> i & 1) {
            memcpy(job->user_sgprs + count, kinds[i].value, kinds[i].dwords * sizeof(uint32_t));
            count += kinds[i].dwords;
        }
    }
    launch_require(&job->launch, count <= rsrc2_user_sgprs(job->launch.grid.rsrc2),
                   "the descriptor enables more user SGPRs than RSRC2 counts");
}

static void fill_packet(const struct kernel_launch *job)
{
    struct dispatch_packet *packet = &job->memory->packet;
    packet->dimensions = (uint16_t)job->call->dimensions;
    packet->scratch_bytes = job->launch.grid.scratch_bytes;
    packet->lds_bytes = job->launch.lds_bytes;
    packet->descriptor_address = job->kernel->descriptor_address;
    packet->arguments_address = ADDRESS_OF(arguments);
    job->memory->queue.shared_aperture_high = (uint32_t)(SHARED_APERTURE >> 32);
    job->memory->queue.private_aperture_high = (uint32_t)(PRIVATE_APERTURE >> 32);
}

static void launch_kernel(void *data)
{
    struct kernel_launch *job = data;
    require(job, job->call->struct_bytes >= sizeof *job->call,
            "the call's struct_bytes is too small");
    const struct kernel *kernel = job->kernel =
        program_kernel(job->call->program, job->call->kernel);
    require(job, kernel, "the code object has no such kernel");
    require(job, kernel->argument_bytes <= MAX_ARGUMENT_BYTES, "the kernel has too many arguments");

    const struct kernel_descriptor *descriptor = &kernel->descriptor;
    job->launch = (struct launch){
        .sim = job->sim,
        .target = job->sim->target,
        .grid = {.code_address = kernel->descriptor_address + (uint64_t)descriptor->entry_offset,
                 .rsrc1 = descriptor->rsrc1,
                 .rsrc2 = descriptor->rsrc2,
                 .user_sgprs = job->user_sgprs,
                 .scratch_bytes = descriptor->scratch_bytes},
        .lds_bytes = descriptor->lds_bytes,
        .xnack = job->call->program->xnack,
        .unaligned_lds = true,
    };
    target_turn(&job->launch.target, FEATURE_SRAMECC, job->call->program->allows_sram_ecc);
    launch_require(
        &job->launch,
        target_set_wave_size(&job->launch.target, descriptor->user_sgprs & KERNEL_WAVE32 ? 32 : 64),
        "the processor has no waves of that size");
    size_t bytes = sizeof *job->memory + kernel->argument_bytes + ARGUMENT_PADDING;
    job->memory = arena_alloc_zeroed(&job->arena, bytes);
    shape_grid(job);
    set_own_arguments(job);
    set_hidden_arguments(job);
    set_user_sgprs(job);
    fill_packet(job);
    device_map(job->sim, ARGUMENTS_ADDRESS, job->memory, bytes, GCNC_SIM_MAP_READ_ONLY);
    launch_run(&job->launch);
}

gcnc_status gcnc_sim_launch(gcnc_sim *sim, const gcnc_sim_kernel_call *call)
{
    struct kernel_launch job = {.sim = sim, .call = call, .arena.diag = &sim->diag};
    gcnc_status status = device_try(sim, launch_kernel, &job);
    if (device_find(sim, ARGUMENTS_ADDRESS))
        device_unmap(sim, ARGUMENTS_ADDRESS);
    arena_free(&job.arena);
    return status;
}
