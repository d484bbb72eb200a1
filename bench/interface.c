#include "bench/interface.h"

#include <spirv/unified1/spirv.h>

enum { BOUND_WORD = 3, RUNTIME_ARRAY_LENGTH = 1024 };

struct id_facts {
    const uint32_t *definition; /* of a type, a plain constant or a variable */
    uint32_t set, binding, location;
    bool has_binding, has_location, is_buffer_block;
};

static SpvOp opcode_of(const uint32_t *inst)
{
    return inst ? inst[0] & SpvOpCodeMask : SpvOpNop;
}

static void note_decoration(struct id_facts *id, const uint32_t *operands)
{
    if (operands[0] == SpvDecorationDescriptorSet)
        id->set = operands[1];
    if (operands[0] == SpvDecorationBinding)
        id->binding = operands[1];
    if (operands[0] == SpvDecorationLocation)
        id->location = operands[1];
    id->has_location |= operands[0] == SpvDecorationLocation;
    id->has_binding |= operands[0] == SpvDecorationBinding;
    id->is_buffer_block |= operands[0] == SpvDecorationBufferBlock;
}

static struct id_facts *index_ids(struct arena *arena, struct spirv_module module)
{
    struct id_facts *ids = ARENA_ZEROED(arena, struct id_facts, module.words[BOUND_WORD]);

    for (const uint32_t *inst = module.words + SPIRV_MODULE_HEADER_WORDS;
         inst < module.words + module.word_count; inst += *inst >> SpvWordCountShift) {
        SpvOp opcode = opcode_of(inst);
        if (opcode == SpvOpDecorate)
            note_decoration(&ids[inst[1]], inst + 2);
        else if (opcode >= SpvOpTypeVoid && opcode <= SpvOpTypePointer)
            ids[inst[1]].definition = inst;
        else if (opcode == SpvOpConstant || opcode == SpvOpSpecConstant || opcode == SpvOpVariable)
            ids[inst[2]].definition = inst;
    }
    return ids;
}

/* ---- Bindings ---- */

static gcnc_descriptor_type type_of_image(const uint32_t *image)
{
    enum { DIM_WORD = 3, SAMPLED_WORD = 7, STORAGE = 2 };
    bool storage = image[SAMPLED_WORD] == STORAGE;

    if (image[DIM_WORD] == SpvDimSubpassData)
        return GCNC_DESCRIPTOR_INPUT_ATTACHMENT;
    if (image[DIM_WORD] == SpvDimBuffer)
        return storage ? GCNC_DESCRIPTOR_STORAGE_TEXEL_BUFFER
                       : GCNC_DESCRIPTOR_UNIFORM_TEXEL_BUFFER;
    return storage ? GCNC_DESCRIPTOR_STORAGE_IMAGE : GCNC_DESCRIPTOR_SAMPLED_IMAGE;
}

static gcnc_descriptor_type descriptor_type(const struct id_facts *ids, const struct id_facts *type,
                                            SpvStorageClass storage)
{
    switch (opcode_of(type->definition)) {
    case SpvOpTypeSampler: return GCNC_DESCRIPTOR_SAMPLER;
    case SpvOpTypeImage: return type_of_image(type->definition);
    case SpvOpTypeSampledImage:
        return type_of_image(ids[type->definition[2]].definition) == GCNC_DESCRIPTOR_SAMPLED_IMAGE
                   ? GCNC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER
                   : GCNC_DESCRIPTOR_UNIFORM_TEXEL_BUFFER;
    default:
        return storage == SpvStorageClassStorageBuffer || type->is_buffer_block
                   ? GCNC_DESCRIPTOR_STORAGE_BUFFER
                   : GCNC_DESCRIPTOR_UNIFORM_BUFFER;
    }
}

static gcnc_binding describe(const struct id_facts *ids, const struct id_facts *variable)
{
    const uint32_t *pointer = ids[variable->definition[1]].definition;
    const struct id_facts *type = &ids[pointer[3]];
    gcnc_binding binding = {variable->set, variable->binding, .count = 1};
    SpvOp shape = opcode_of(type->definition);

    if (shape == SpvOpTypeArray || shape == SpvOpTypeRuntimeArray) {
        const uint32_t *length =
            shape == SpvOpTypeArray ? ids[type->definition[3]].definition : NULL;
        binding.count = length ? length[3] : RUNTIME_ARRAY_LENGTH;
        type = &ids[type->definition[2]];
    }
    binding.type = descriptor_type(ids, type, pointer[2]);
    return binding;
}

/* Several variables may view one binding as different types. */
static void add_binding(struct arena *arena, binding_vec *bindings, gcnc_binding binding)
{
    VEC_EACH(gcnc_binding, known, bindings) {
        if (known->set == binding.set && known->binding == binding.binding) {
            known->count = max_u32(known->count, binding.count);
            if (known->type != binding.type && (!known->type || !binding.type))
                known->type =
                    GCNC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER; /* as HLSL's texture and sampler */
            return;
        }
    }
    VEC_PUSH(arena, bindings, binding);
}

void interface_add_bindings(struct arena *arena, struct spirv_module module, binding_vec *bindings)
{
    const struct id_facts *ids = index_ids(arena, module);

    for (uint32_t id = 0; id < module.words[BOUND_WORD]; id++)
        if (ids[id].has_binding && opcode_of(ids[id].definition) == SpvOpVariable)
            add_binding(arena, bindings, describe(ids, &ids[id]));
}

/* ---- Attributes and colours ---- */

enum { MAX_COMPONENTS = 4, ATTRIBUTE_BYTES = 16, ALL_COMPONENTS = 0xf };

/* A run of locations that hold the same. */
struct vectors {
    uint32_t count, components;
    const uint32_t *scalar;
};

static struct vectors vectors_of(const struct id_facts *ids, const uint32_t *variable)
{
    const uint32_t *type = ids[ids[variable[1]].definition[3]].definition;
    struct vectors vectors = {1, 1, NULL};

    for (;; type = ids[type[2]].definition) {
        if (opcode_of(type) == SpvOpTypeArray && ids[type[3]].definition)
            vectors.count *= ids[type[3]].definition[3];
        else if (opcode_of(type) == SpvOpTypeMatrix)
            vectors.count *= type[3];
        else if (opcode_of(type) == SpvOpTypeVector)
            vectors.components = type[3];
        else
            return (struct vectors){vectors.count, vectors.components, type};
    }
}

/* Vulkan lists R32 to R32G32B32A32, each as UINT, SINT and SFLOAT. */
static uint32_t format_of(struct diag *diag, const uint32_t *scalar, uint32_t components)
{
    bool is_float = opcode_of(scalar) == SpvOpTypeFloat;

    if ((!is_float && opcode_of(scalar) != SpvOpTypeInt) || scalar[2] > 32)
        diag_fail(diag, GCNC_ERROR_UNSUPPORTED, "an attribute or a colour has no 32-bit format");
    return VK_FORMAT_R32_UINT + 3 * (components - 1) + (is_float ? 2 : scalar[3]);
}

/* Fills in a format for each location of the variables in that storage class. */
static void find_formats(struct arena *arena, struct spirv_module module, SpvStorageClass storage,
                         uint32_t formats[GCNC_MAX_VERTEX_ATTRIBUTES])
{
    const struct id_facts *ids = index_ids(arena, module);

    for (const struct id_facts *id = ids; id < ids + module.words[BOUND_WORD]; id++) {
        if (!id->has_location || opcode_of(id->definition) != SpvOpVariable ||
            id->definition[3] != storage)
            continue;
        struct vectors vectors = vectors_of(ids, id->definition);
        uint32_t components = storage == SpvStorageClassInput ? vectors.components : MAX_COMPONENTS;
        for (uint32_t i = 0; i < vectors.count && id->location + i < GCNC_MAX_VERTEX_ATTRIBUTES;
             i++)
            formats[id->location + i] = format_of(arena->diag, vectors.scalar, components);
    }
}

gcnc_graphics interface_state(struct arena *arena, struct spirv_module vertex,
                              struct spirv_module fragment)
{
    uint32_t inputs[GCNC_MAX_VERTEX_ATTRIBUTES] = {0}, outputs[GCNC_MAX_VERTEX_ATTRIBUTES] = {0};
    gcnc_vertex_attribute *attributes = ARENA_NEW(arena, gcnc_vertex_attribute, COUNT_OF(inputs));
    gcnc_graphics state = {sizeof state,
                           attributes,
                           0,
                           sizeof *attributes,
                           .samples = 1,
                           .flags = GCNC_GRAPHICS_ATTRIBUTES | GCNC_GRAPHICS_TARGETS};

    find_formats(arena, vertex, SpvStorageClassInput, inputs);
    find_formats(arena, fragment, SpvStorageClassOutput, outputs);
    for (uint32_t i = 0; i < COUNT_OF(inputs); i++)
        if (inputs[i])
            attributes[state.attribute_count++] =
                (gcnc_vertex_attribute){.location = i,
                                        .format = inputs[i],
                                        .offset_bytes = ATTRIBUTE_BYTES * i,
                                        .stride_bytes = ATTRIBUTE_BYTES * COUNT_OF(inputs)};
    for (uint32_t i = 0; i < GCNC_MAX_COLOUR_TARGETS; i++)
        state.targets[i] = (gcnc_colour_target){outputs[i], outputs[i] ? ALL_COMPONENTS : 0, 0};
    return state;
}
