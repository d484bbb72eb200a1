/* print_script.c: the AmberScript around a program: its buffers, and what they must come to hold.
 */
#include "tests/random/program.h"

#include <inttypes.h>

static void print_device_features(struct text *out, const struct program *program)
{
    static const struct {
        enum feature feature;
        const char *name;
    } needs[] = {
        {FEATURE_INT8, "Float16Int8Features.shaderInt8"},
        {FEATURE_INT8, "Storage8BitFeatures.storageBuffer8BitAccess"},
        {FEATURE_INT16, "shaderInt16"},
        {FEATURE_INT16, "Storage16BitFeatures.storageBuffer16BitAccess"},
        {FEATURE_INT64, "shaderInt64"},
        {FEATURE_FLOAT16, "Float16Int8Features.shaderFloat16"},
        {FEATURE_FLOAT16, "Storage16BitFeatures.storageBuffer16BitAccess"},
        {FEATURE_FLOAT64, "shaderFloat64"},
        {FEATURE_SUBGROUPS, "ShaderSubgroupExtendedTypesFeatures.shaderSubgroupExtendedTypes"},
    };
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (program_has(program, needs[i].feature))
            text_printf(out, "DEVICE_FEATURE %s\n", needs[i].name);
}

static void print_cells(struct text *out, struct type type, const uint64_t *cells, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (type.kind == FLOAT)
            text_printf(out, " %.4f", double_from_bits(cells[i]));
        else
            text_printf(out, " %" PRIu64, cells[i]);
    }
}

static void print_buffer(struct text *out, const struct variable *variable)
{
    struct type type = variable->type;
    uint32_t count = variable_cell_count(variable);
    text_printf(out, "BUFFER %s DATA_TYPE ", variable->name);
    if (type.kind != FLOAT)
        text_printf(out, "uint%d", type.bits);
    else
        text_puts(out, type.bits == 16 ? "float16" : type.bits == 32 ? "float" : "double");

    if (variable->access == ACCESS_OWNED) {
        text_printf(out, " SIZE %u FILL %" PRIu64 "\n", count, variable->initial[0]);
    } else {
        text_puts(out, " DATA");
        print_cells(out, type, variable->initial, count);
        text_puts(out, " END\n");
    }
}

static void print_push_constants(struct text *out, const struct program *program)
{
    text_puts(out, "BUFFER push DATA_TYPE uint32 DATA");
    VEC_EACH(variable_ref, each, &program->variables) {
        const struct variable *variable = *each;
        if (variable->storage != STORAGE_PUSH)
            continue;
        for (uint32_t i = 0; i < variable_cell_count(variable); i++) {
            uint64_t word = variable->initial[i];
            if (variable->type.kind == FLOAT)
                word = float_to_bits((float)double_from_bits(word));
            text_printf(out, " %" PRIu64, word);
        }
    }
    text_puts(out, " END\n");
}

static void print_optimization(struct text *out, const char *flags)
{
    text_puts(out, "  SHADER_OPTIMIZATION shader\n    ");
    for (; *flags; flags++) {
        if (*flags == ' ')
            text_puts(out, "\n   ");
        text_putc(out, *flags);
    }
    text_puts(out, "\n  END\n");
}

static void print_pipeline(struct text *out, const struct program *program)
{
    text_puts(out, "PIPELINE compute pipeline\n  ATTACH shader\n");
    if (program->optimizer_flags)
        print_optimization(out, program->optimizer_flags);
    text_puts(out, "  BIND BUFFER push AS push_constant\n");
    uint32_t binding = 0;
    VEC_EACH(variable_ref, variable, &program->variables)
        if (variable_has_binding(*variable))
            text_printf(out, "  BIND BUFFER %s AS %s DESCRIPTOR_SET 0 BINDING %u\n",
                        (*variable)->name,
                        (*variable)->storage == STORAGE_UNIFORM ? "uniform" : "storage", binding++);
    text_printf(out, "END\nRUN pipeline %u %u %u\n", program->group_count[0],
                program->group_count[1], program->group_count[2]);
}

void program_print_script(struct text *out, const struct program *program)
{
    text_printf(out, "#!amber\n# Random program %u.\n", program->seed);
    print_device_features(out, program);
    text_printf(out, "SHADER compute shader GLSL TARGET_ENV vulkan1.%u\n", program->vulkan_minor);
    program_print_glsl(out, program);
    text_puts(out, "END\n");

    print_push_constants(out, program);
    VEC_EACH(variable_ref, variable, &program->variables)
        if (variable_has_binding(*variable))
            print_buffer(out, *variable);
    print_pipeline(out, program);

    VEC_EACH(variable_ref, each, &program->variables) {
        const struct variable *variable = *each;
        if (variable->storage == STORAGE_BUFFER && variable->access != ACCESS_READ) {
            text_printf(out, "EXPECT %s IDX 0 EQ", variable->name);
            print_cells(out, variable->type, variable->cells, variable_cell_count(variable));
            text_putc(out, '\n');
        }
    }
}
