/* read_code.c: the assembler, and the two readers of ELF: the disassembler and the simulator. */
#include "emit/assemble.h"
#include "gcnc/sim.h"
#include "target/elf.h"
#include "tests/fuzz/readers.h"
#include "tests/fuzz/settings.h"
#include "tools/mc/disassemble.h"

enum { MOST_STEPS = 32, MOST_ARGUMENTS = 32 };

/* As gcnc-mc does by default. */
void read_assembly(struct arena *arena, struct bytes input)
{
    struct target target = settings_target(settings_in_text(input.data), arena->diag);
    struct text object = assemble(arena, &target, GCNC_OUTPUT_OBJECT,
                                  arena_copy(arena, input.data, input.size), input.size);

    disassemble(arena, &target, (struct bytes){object.chars.items, object.chars.count}, false);
}

/* One lane takes a few steps, with arguments of zero. */
static gcnc_status launch(gcnc_sim *sim, const gcnc_sim_program *program, const char *kernel)
{
    static const char zeros[256];
    gcnc_sim_argument arguments[MOST_ARGUMENTS];
    gcnc_sim_kernel_call call = {sizeof call, program, kernel, arguments, .dimensions = 3};

    for (const gcnc_sim_parameter *parameter;
         call.argument_count < MOST_ARGUMENTS &&
         (parameter = gcnc_sim_parameter_at(program, kernel, call.argument_count));) {
        use_string(parameter->value_kind);
        arguments[call.argument_count++] =
            (gcnc_sim_argument){zeros, min_u32(parameter->size_bytes, sizeof zeros)};
    }
    for (uint32_t axis = 0; axis < 3; axis++)
        call.global_size[axis] = call.workgroup_size[axis] =
            max_u32(gcnc_sim_required_size(program, kernel, axis), 1);
    gcnc_sim_set(sim, GCNC_SIM_STEP_LIMIT, MOST_STEPS);
    return gcnc_sim_launch(sim, &call);
}

static const char *processor_of(const struct elf_file *file)
{
    for (size_t i = 0; target_processor_at(i); i++) {
        const char *name = target_processor_at(i)->name;
        if (target_lookup(file->arena->diag, NULL, NULL, name, NULL).processor->elf_machine ==
            (file->header.flags & ELF_FLAG_MACHINE))
            return name;
    }
    return NULL;
}

static void load_and_launch(const struct elf_file *file)
{
    struct diag *diag = file->arena->diag;
    gcnc_sim *sim;
    gcnc_sim_program *program;

    DIAG_ASSERT(diag, gcnc_sim_create(processor_of(file), &sim) == GCNC_OK);
    gcnc_status status = gcnc_sim_load(sim, file->data, file->bytes, &program);
    for (size_t i = 0; program && gcnc_sim_printf_format_at(program, i); i++)
        use_string(gcnc_sim_printf_format_at(program, i));
    if (program && gcnc_sim_kernel_at(program, 0))
        status = launch(sim, program, gcnc_sim_kernel_at(program, 0));
    snprintf(diag->message, sizeof diag->message, "%s", gcnc_sim_message(sim));
    gcnc_sim_destroy(sim);
    if (status == GCNC_ERROR_INTERNAL || status == GCNC_ERROR_OUT_OF_MEMORY)
        diag_fail(diag, status, "%s", diag->message);
}

void read_elf(struct arena *arena, struct bytes input)
{
    struct target target = settings_target(0, arena->diag);

    input.data = arena_copy(arena, input.data, input.size);
    struct elf_file file = elf_open(arena, input.data, input.size);
    load_and_launch(&file);
    disassemble(arena, &target, input, false);
}
