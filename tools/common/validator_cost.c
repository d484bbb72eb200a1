/* validator_cost.c: a model of the validator's time, from one walk of the module.
 *
 * That time is cubic in the nesting of constructs, quadratic in a function's blocks and in the
 * number of functions and entry points, and exponential in the nesting of types, which it walks as
 * trees. A clock would bound it too, but would make a module's fate depend on the machine.
 */
#include "tools/common/validator_cost.h"

#include "support/map.h"

#include <spirv/unified1/spirv.h>

/* A step is a climb of one block in a dominator tree: about 40 ns, to which the rest are fitted. */
enum {
    MAX_STEPS = 1 << 26,
    STEPS_PER_INSTRUCTION = 128,
    STEPS_PER_WORD = 8,
    STEPS_PER_TYPE_NODE = 8,
    STEPS_PER_FUNCTION_PAIR = 4,
    ELEMENTS_VISITED = 4, /* of an array, as layouts are checked */
};

struct walk {
    struct arena *arena;
    struct map type_nodes; /* by id: the size of the type as a tree */
    u32_vec merges;        /* the labels at which the open constructs end */
    uint64_t blocks;       /* so far in this function */
    uint64_t functions;    /* so far, with the entry points */
};

static uint64_t nodes_of(const struct walk *walk, uint32_t id)
{
    return map_get(&walk->type_nodes, id);
}

static uint64_t declare_type(struct walk *walk, uint32_t id, const uint32_t *parts, uint32_t count,
                             uint32_t repeats)
{
    uint64_t nodes = 1;

    for (uint32_t i = 0; i < count; i++)
        nodes += nodes_of(walk, parts[i]) * repeats;
    map_set(walk->arena, &walk->type_nodes, id, nodes < MAX_STEPS ? (uint32_t)nodes : MAX_STEPS);
    return nodes * STEPS_PER_TYPE_NODE;
}

static uint64_t begin_block(struct walk *walk, uint32_t label)
{
    if (walk->merges.count && VEC_LAST(&walk->merges) == label)
        walk->merges.count--;
    return ++walk->blocks * (1 + walk->merges.count);
}

/* Beyond those that every instruction takes. There is at least one operand. */
static uint64_t steps_of(struct walk *walk, SpvOp opcode, const uint32_t *operands, uint32_t count)
{
    switch (opcode) {
    case SpvOpTypeStruct: return declare_type(walk, operands[0], operands + 1, count - 1, 1);
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        return declare_type(walk, operands[0], operands + 1, count > 1, ELEMENTS_VISITED);
    case SpvOpTypePointer:
        return declare_type(walk, operands[0], operands + count - 1, count > 1, 1);
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
    case SpvOpTypeVector:
    case SpvOpTypeMatrix: return declare_type(walk, operands[0], NULL, 0, 0);
    case SpvOpLabel: return begin_block(walk, operands[0]);
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge: VEC_PUSH(walk->arena, &walk->merges, operands[0]); return 0;
    case SpvOpFunction:
    case SpvOpEntryPoint:
        walk->blocks = walk->merges.count = 0;
        return ++walk->functions * STEPS_PER_FUNCTION_PAIR;
    case SpvOpFunctionCall: return walk->functions;
    default: return nodes_of(walk, operands[0]) * STEPS_PER_TYPE_NODE; /* if it is a result type */
    }
}

bool validator_is_affordable(struct arena *arena, struct spirv_module module)
{
    struct walk walk = {.arena = arena};
    uint64_t steps = (uint64_t)module.word_count * STEPS_PER_WORD;

    for (size_t at = SPIRV_MODULE_HEADER_WORDS; at < module.word_count && steps <= MAX_STEPS;) {
        const uint32_t *words = module.words + at;
        uint32_t length = words[0] >> SpvWordCountShift;

        steps += STEPS_PER_INSTRUCTION;
        if (length > 1)
            steps += steps_of(&walk, words[0] & SpvOpCodeMask, words + 1, length - 1);
        at += length;
    }
    return steps <= MAX_STEPS;
}
