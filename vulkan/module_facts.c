#include "vulkan/module_facts.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>

enum { VERSION_WORD = 1, BOUND_WORD = 3, HEADER_WORDS = 5 };

struct id_facts {
    enum element element; /* of a type's scalars, or a variable's */
    bool has_binding;
    uint32_t set, binding;
};

struct instruction {
    const uint32_t *words;
    uint32_t length;
};

static uint32_t operand(struct instruction instruction, uint32_t index)
{
    return index + 1 < instruction.length ? instruction.words[index + 1] : 0;
}

/* No module uses id 0, so it stands in for any that is out of bounds. */
static struct id_facts *id_at(const struct module_facts *facts, struct instruction instruction,
                              uint32_t index)
{
    uint32_t id = operand(instruction, index);
    return &facts->ids[id < facts->id_count ? id : 0];
}

static void read_decoration(struct id_facts *target, uint32_t decoration, uint32_t value)
{
    if (decoration == SpvDecorationDescriptorSet)
        target->set = value;
    if (decoration == SpvDecorationBinding) {
        target->binding = value;
        target->has_binding = true;
    }
}

static void read_instruction(struct module_facts *facts, struct instruction instruction)
{
    struct id_facts *first = id_at(facts, instruction, 0);
    uint32_t second = operand(instruction, 1);

    switch (instruction.words[0] & SpvOpCodeMask) {
    case SpvOpCapability:
        facts->has_half_arithmetic |= operand(instruction, 0) == SpvCapabilityFloat16;
        break;
    case SpvOpMemoryModel:
        facts->has_addresses = operand(instruction, 0) == SpvAddressingModelPhysicalStorageBuffer64;
        break;
    case SpvOpDecorate: read_decoration(first, second, operand(instruction, 2)); break;
    case SpvOpTypeInt:
    case SpvOpTypeForwardPointer: first->element = ELEMENT_BITS; break;
    case SpvOpTypeFloat:
        first->element = second == 16   ? ELEMENT_HALF
                         : second == 32 ? ELEMENT_FLOAT
                                        : ELEMENT_DOUBLE;
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray: first->element = id_at(facts, instruction, 1)->element; break;
    case SpvOpTypeStruct:
        for (uint32_t i = 1; i + 1 < instruction.length; i++)
            first->element = common_element(first->element, id_at(facts, instruction, i)->element);
        break;
    case SpvOpTypePointer:
        first->element = second == SpvStorageClassPhysicalStorageBuffer
                             ? ELEMENT_BITS
                             : id_at(facts, instruction, 2)->element;
        break;
    case SpvOpVariable: id_at(facts, instruction, 1)->element = first->element; break;
    default: break;
    }
}

struct module_facts read_module_facts(const uint32_t *words, size_t word_count)
{
    struct module_facts facts = {.minor_version = words[VERSION_WORD] >> 8 & UINT8_MAX,
                                 .id_count = words[BOUND_WORD]};

    facts.ids = calloc((size_t)facts.id_count + 1, sizeof *facts.ids);
    for (size_t at = HEADER_WORDS; facts.ids && at < word_count;) {
        struct instruction instruction = {words + at, words[at] >> SpvWordCountShift};

        if (!instruction.length || instruction.length > word_count - at)
            break;
        read_instruction(&facts, instruction);
        at += instruction.length;
    }
    return facts;
}

enum element element_of_binding(const struct module_facts *facts, uint32_t set, uint32_t binding)
{
    enum element element = ELEMENT_UNKNOWN;

    for (const struct id_facts *id = facts->ids; id < facts->ids + facts->id_count; id++)
        if (id->has_binding && id->set == set && id->binding == binding)
            element = common_element(element, id->element);
    return element;
}
