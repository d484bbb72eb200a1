/* frontend.c: the steps from SPIR-V words to IR. reader.h gives the plan.
 *
 * Assumes:    nothing about the words.
 * Guarantees: well-typed SSA, or an error that names the word at fault.
 * Cost:       one quick walk of the module, and one of the functions that the entry point reaches.
 */
#include "frontend/link.h"

struct reader spv_new_reader(struct ir_module *module, const struct frontend_input *input)
{
    return (struct reader){
        .module = module,
        .arena = module->scratch,
        .input = input,
        .words = input->words,
        .scalars_left = MAX_TOTAL_SCALARS,
    };
}

void frontend_translate(struct ir_module *module, const struct frontend_input *input)
{
    struct reader reader = spv_new_reader(module, input);

    reader.root = &reader;
    spv_index_module(&reader);
    if (input->keeps_lines)
        spv_read_lines(&reader);
    spv_select_entry_point(&reader);
    spv_read_declarations(&reader);
    spv_read_execution_modes(&reader);
    spv_read_interface(&reader);
    if (reader.is_kernel)
        spv_survey_libraries(&reader);
    spv_translate_functions(&reader);
}

const char *frontend_entry_point_at(const uint32_t *words, size_t word_count, size_t index)
{
    enum { NAME_WORD = 3 };

    if (word_count < SPIRV_HEADER_WORDS || words[0] != SpvMagicNumber)
        return NULL;
    for (size_t word = SPIRV_HEADER_WORDS, length; word < word_count; word += length) {
        uint32_t opcode = words[word] & SpvOpCodeMask;
        length = words[word] >> SpvWordCountShift;
        if (!length || length > word_count - word || opcode == SpvOpFunction)
            return NULL;
        if (opcode != SpvOpEntryPoint || index--)
            continue;
        if (length <= NAME_WORD)
            return NULL;
        const char *name = (const char *)&words[word + NAME_WORD];
        return memchr(name, '\0', (length - NAME_WORD) * sizeof *words) ? name : NULL;
    }
    return NULL;
}
