#include "tools/common/spirv.h"

#include "tools/common/filter.h"
#include "tools/common/validator_cost.h"

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>

enum { VERSION_WORD = 1, NEWEST_VERSION = 0x10600 };

static const struct {
    const char *name;
    struct spirv_environment environment;
} environments[] = {
    {"vulkan", {0, 0}},          {"vulkan1.0", {0, 0}}, {"vulkan1.1", {1, 3}},
    {"vulkan1.1spv1.4", {1, 4}}, {"vulkan1.2", {2, 5}}, {"vulkan1.3", {3, 6}},
    {"spv1.0", {0, 0}},          {"spv1.1", {1, 1}},    {"spv1.2", {1, 2}},
    {"spv1.3", {1, 3}},          {"spv1.4", {2, 4}},    {"spv1.5", {2, 5}},
    {"spv1.6", {3, 6}},
};

/* By SPIR-V minor version. */
static const spv_target_env assembler_environments[] = {
    SPV_ENV_UNIVERSAL_1_0, SPV_ENV_UNIVERSAL_1_1, SPV_ENV_UNIVERSAL_1_2, SPV_ENV_UNIVERSAL_1_3,
    SPV_ENV_UNIVERSAL_1_4, SPV_ENV_UNIVERSAL_1_5, SPV_ENV_UNIVERSAL_1_6,
};

bool spirv_environment_parse(const char *name, struct spirv_environment *environment)
{
    for (size_t i = 0; i < COUNT_OF(environments); i++) {
        if (strcmp(name, environments[i].name) == 0) {
            *environment = environments[i].environment;
            return true;
        }
    }
    return false;
}

bool spirv_has_magic(struct bytes file)
{
    uint32_t word = 0;

    if (file.size >= sizeof word)
        memcpy(&word, file.data, sizeof word);
    return word == SpvMagicNumber || __builtin_bswap32(word) == SpvMagicNumber;
}

struct spirv_module spirv_from_bytes(struct arena *arena, struct bytes file)
{
    size_t word_count = file.size / sizeof(uint32_t);

    if (!spirv_has_magic(file))
        diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT, "not SPIR-V: %s",
                  file.size ? "it does not start with the magic number" : "the file is empty");
    if (file.size % sizeof(uint32_t) || word_count < SPIRV_MODULE_HEADER_WORDS)
        diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT,
                  "word %zu: truncated SPIR-V: the file ends after %zu bytes", word_count,
                  file.size);

    uint32_t *words = arena_copy(arena, file.data, file.size);
    if (words[0] != SpvMagicNumber)
        for (size_t i = 0; i < word_count; i++)
            words[i] = __builtin_bswap32(words[i]);
    return (struct spirv_module){words, word_count};
}

/* A diagnostic of SPIRV-Tools, copied so that failing leaks nothing. */
struct complaint {
    spv_position_t position;
    char text[DIAG_MESSAGE_BYTES];
};

static struct complaint take_complaint(spv_diagnostic diagnostic)
{
    struct complaint complaint = {.text = "no reason given"};

    if (diagnostic) {
        complaint.position = diagnostic->position;
        snprintf(complaint.text, sizeof complaint.text, "%s", diagnostic->error);
        spvDiagnosticDestroy(diagnostic);
    }
    for (size_t end = strlen(complaint.text); end && complaint.text[end - 1] == '\n'; end--)
        complaint.text[end - 1] = '\0';
    return complaint;
}

struct spirv_environment spirv_environment_of(struct bytes assembly)
{
    static const char label[] = "; Version: 1.";
    struct spirv_environment environment = SPIRV_ENVIRONMENT_DEFAULT;
    const char *found = strstr(assembly.data, label), *code = strstr(assembly.data, "OpCapability");
    uint32_t minor =
        found && code && found < code ? (uint32_t)(found[strlen(label)] - '0') : UINT32_MAX;

    environment.spirv_minor = min_u32(environment.spirv_minor, minor);
    return environment;
}

struct spirv_module spirv_assemble(struct arena *arena, struct bytes text, uint32_t first_line,
                                   struct spirv_environment environment)
{
    spv_context context = spvContextCreate(assembler_environments[environment.spirv_minor]);
    spv_binary binary = NULL;
    spv_diagnostic diagnostic = NULL;
    spv_result_t result = spvTextToBinary(context, text.data, text.size, &binary, &diagnostic);
    struct complaint complaint = take_complaint(diagnostic);

    spvContextDestroy(context);
    if (result != SPV_SUCCESS)
        diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT, "%zu:%zu: %s",
                  complaint.position.line + first_line, complaint.position.column + 1,
                  complaint.text);

    struct spirv_module module = {
        arena_copy(arena, binary->code, binary->wordCount * sizeof(uint32_t)), binary->wordCount};
    spvBinaryDestroy(binary);
    return module;
}

/* Older SPIRV-Tools have no C interface to the optimizer, so this runs the program. */
struct spirv_module spirv_optimize(struct arena *arena, struct spirv_module module,
                                   const char *const *flags, size_t flag_count)
{
    static const char *const start[] = {"spirv-opt", "--skip-validation", "-", "-o", "-"};
    const char **command = ARENA_ZEROED(arena, const char *, COUNT_OF(start) + flag_count + 1);

    memcpy(command, start, sizeof start);
    for (size_t i = 0; i < flag_count; i++) {
        /* Other arguments would let a script name files. */
        if (strncmp(flags[i], "--", 2) != 0 && strcmp(flags[i], "-O") != 0 &&
            strcmp(flags[i], "-Os") != 0)
            diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT, "spirv-opt: '%s' is not a pass",
                      flags[i]);
        command[COUNT_OF(start) + i] = flags[i];
    }
    struct bytes input = {(const char *)module.words, module.word_count * sizeof *module.words};
    return spirv_from_bytes(arena, filter_through(arena, command, input));
}

/* The validator's own copy of a module, with what it needs to know of the instructions. */
struct candidate {
    uint32_t *words;
    size_t word_count;
    bool has_extension;
};

static struct candidate prepare_candidate(struct arena *arena, struct spirv_module module)
{
    uint32_t *words = arena_copy(arena, module.words, module.word_count * sizeof *words);
    struct candidate candidate = {words, module.word_count, false};

    for (size_t at = SPIRV_MODULE_HEADER_WORDS, length; at < module.word_count; at += length) {
        SpvOp opcode = words[at] & SpvOpCodeMask;
        length = words[at] >> SpvWordCountShift;
        if (!length)
            diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT,
                      "word %zu: invalid SPIR-V: an instruction of length 0", at);
        if (length > module.word_count - at)
            diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT,
                      "word %zu: truncated SPIR-V: the module ends inside an instruction", at);
        candidate.has_extension |= opcode == SpvOpExtension;
        /* New source languages come with no extension, and change no meaning. */
        if (opcode == SpvOpSource && length > 1)
            words[at + 1] = SpvSourceLanguageUnknown;
    }
    return candidate;
}

/* Whether the parser met a number that its grammar lacks, and the module has declared a reason
 * for there being one: a capability that is itself unknown, or an extension. */
static bool is_too_new(const struct candidate *candidate, const char *complaint)
{
    if (strncmp(complaint, "Invalid ", strlen("Invalid ")) != 0)
        return false;
    if (strstr(complaint, "Invalid capability operand"))
        return true;
    return candidate->has_extension &&
           (strstr(complaint, " operand: ") || strstr(complaint, "Invalid opcode") ||
            strstr(complaint, "Invalid extended instruction"));
}

/* Where instruction `number` starts, counting from 1. */
static size_t word_of_instruction(const struct candidate *candidate, size_t number)
{
    size_t at = SPIRV_MODULE_HEADER_WORDS;
    for (; number > 1 && at < candidate->word_count; number--)
        at += candidate->words[at] >> SpvWordCountShift;
    return at;
}

/* Whether one of the declarations that a module opens with is an `opcode` of exactly `operand`. */
static bool declares(struct spirv_module module, SpvOp opcode, const void *operand, size_t bytes)
{
    for (size_t at = SPIRV_MODULE_HEADER_WORDS, length; at < module.word_count; at += length) {
        SpvOp found = module.words[at] & SpvOpCodeMask;
        size_t first = found == SpvOpExtInstImport ? 2 : 1;
        length = module.words[at] >> SpvWordCountShift;
        if (length <= first || length > module.word_count - at || found == SpvOpMemoryModel)
            break;
        if (found == opcode && bytes <= (length - first) * sizeof(uint32_t) &&
            memcmp(module.words + at + first, operand, bytes) == 0)
            return true;
    }
    return false;
}

const char *spirv_listing(struct arena *arena, struct spirv_module module)
{
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_text text = NULL;
    spv_diagnostic diagnostic = NULL;

    spvBinaryToText(context, module.words, module.word_count,
                    SPV_BINARY_TO_TEXT_OPTION_NO_HEADER | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES |
                        SPV_BINARY_TO_TEXT_OPTION_SHOW_BYTE_OFFSET,
                    &text, &diagnostic);
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    const char *listing = text ? arena_string(arena, text->str, text->length) : "";
    spvTextDestroy(text);
    return listing;
}

bool spirv_is_kernel(struct spirv_module module)
{
    const uint32_t kernel = SpvCapabilityKernel;
    return declares(module, SpvOpCapability, &kernel, sizeof kernel);
}

bool spirv_has_debug_printf(struct spirv_module module)
{
    static const char name[] = "NonSemantic.DebugPrintf";
    return declares(module, SpvOpExtInstImport, name, sizeof name);
}

static bool run_validator(const struct candidate *candidate, bool names_ids,
                          struct complaint *complaint)
{
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_3);
    spv_validator_options options = spvValidatorOptionsCreate();
    spv_const_binary_t binary = {candidate->words, candidate->word_count};
    spv_diagnostic diagnostic = NULL;

    spvValidatorOptionsSetScalarBlockLayout(options, true);
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(options, true);
    spvValidatorOptionsSetAllowLocalSizeId(options, true);
    spvValidatorOptionsSetFriendlyNames(options, names_ids);
    spv_result_t result = spvValidateWithOptions(context, options, &binary, &diagnostic);
    *complaint = take_complaint(diagnostic);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    return result == SPV_SUCCESS;
}

void spirv_validate(struct arena *arena, struct spirv_module module)
{
    if (module.words[VERSION_WORD] > NEWEST_VERSION || spirv_is_kernel(module))
        return;

    struct candidate candidate = prepare_candidate(arena, module);
    struct complaint complaint;

    if (!validator_is_affordable(arena, module) || run_validator(&candidate, false, &complaint) ||
        is_too_new(&candidate, complaint.text))
        return;
    /* Only a message needs names, which take time quadratic in the ids that share one. */
    run_validator(&candidate, true, &complaint);
    if (!complaint.position.index)
        diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT, "invalid SPIR-V: %s", complaint.text);
    diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT, "word %zu: invalid SPIR-V: %s",
              word_of_instruction(&candidate, complaint.position.index), complaint.text);
}
