/* frontend_test.c: what the front end reports of a module, and how it refuses a bad one. */
#include "frontend/frontend.h"
#include "tests/unit/harness.h"
#include "tests/unit/ir_fixture.h"
#include "tools/common/spirv.h"

/* A compute shader, as what it adds to a small valid one. */
struct sample {
    const char *header, *modes, *decorations, *globals, *body, *functions;
    const char *entry_point;
    const char *specialization; /* the text for constant 7 */
    uint32_t damaged_word, damage;
    uint32_t dropped_words;
};

struct translation {
    struct ir_fixture fixture;
    const struct sample *sample;
};

static const char *or_else(const char *text, const char *otherwise)
{
    return text ? text : otherwise;
}

static struct spirv_module assemble(struct arena *arena, const struct sample *sample)
{
    struct text text = {.arena = arena};
    text_printf(&text,
                "OpCapability Shader\n%s\n%%glsl = OpExtInstImport \"GLSL.std.450\"\n"
                "OpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %%main \"main\"\n%s\n%s\n"
                "%%void = OpTypeVoid\n%%action = OpTypeFunction %%void\n%%bool = OpTypeBool\n"
                "%%uint = OpTypeInt 32 0\n%%float = OpTypeFloat 32\n%%one = OpConstant %%uint 1\n"
                "%%zero = OpConstant %%uint 0\n%%half = OpConstant %%float 0.5\n"
                "%%true = OpConstantTrue %%bool\n%s\n"
                "%%main = OpFunction %%void None %%action\n%%first = OpLabel\n%s\nOpReturn\n"
                "OpFunctionEnd\n%s\n",
                or_else(sample->header, ""),
                or_else(sample->modes, "OpExecutionMode %main LocalSize 1 1 1"),
                or_else(sample->decorations, ""), or_else(sample->globals, ""),
                or_else(sample->body, ""), or_else(sample->functions, ""));
    struct bytes bytes = {text_string(&text), text.chars.count};
    return spirv_assemble(arena, bytes, 1, SPIRV_ENVIRONMENT_DEFAULT);
}

static void translate_and_verify(void *data)
{
    struct translation *translation = data;
    const struct sample *sample = translation->sample;
    struct ir_fixture *f = &translation->fixture;
    struct spirv_module module = assemble(&f->arena, sample);
    size_t count = module.word_count - sample->dropped_words;
    uint32_t *words = arena_copy(&f->arena, module.words, count * sizeof *words);

    words[sample->damaged_word] ^= sample->damage;
    struct specialization given = {.id = 7, .text = sample->specialization};
    struct frontend_input input = {words, count, sample->entry_point, &given,
                                   .specialization_count = given.text != NULL};
    frontend_translate(&f->module, &input);
    ir_verify(&f->module);
}

/* Without folding, so that no branch is dropped. Close the fixture afterwards. */
static gcnc_status translate(struct translation *translation, const struct sample *sample)
{
    translation->sample = sample;
    ir_fixture_init(&translation->fixture);
    return diag_try(&translation->fixture.diag, translate_and_verify, translation);
}

/* `text` is part of the message, or for GCNC_OK of the IR. */
static void expect_outcome(gcnc_status status, const char *text, const struct sample *sample)
{
    struct translation translation;
    struct ir_fixture *f = &translation.fixture;
    gcnc_status actual = translate(&translation, sample);

    EXPECT_CONTAINS(actual == GCNC_OK ? ir_fixture_print(f) : f->diag.message, text);
    EXPECT_EQ(actual, status);
    ir_fixture_close(f);
}

#define OUTCOME(status, text, ...) expect_outcome(status, text, &(struct sample){__VA_ARGS__})
#define GIVES(text, ...) OUTCOME(GCNC_OK, text, __VA_ARGS__)
#define INVALID(text, ...) OUTCOME(GCNC_ERROR_INVALID_INPUT, text, __VA_ARGS__)
#define UNSUPPORTED(text, ...) OUTCOME(GCNC_ERROR_UNSUPPORTED, text, __VA_ARGS__)
#define PAST_LIMIT(text, ...) OUTCOME(GCNC_ERROR_LIMIT, text, __VA_ARGS__)

/* %data is a storage buffer of one uint, and %word points to that. */
#define BLOCK "OpDecorate %block Block\nOpMemberDecorate %block 0 Offset 0\n"
#define BOUND(variable, set, binding) \
    "OpDecorate " variable " DescriptorSet " #set "\nOpDecorate " variable " Binding " #binding "\n"
#define BUFFER                                                                      \
    "%block = OpTypeStruct %uint\n%to_block = OpTypePointer StorageBuffer %block\n" \
    "%to_word = OpTypePointer StorageBuffer %uint\n%data = OpVariable %to_block StorageBuffer\n"
#define WORD "%word = OpAccessChain %to_word %data %zero\n"

/* %variable is an array of uints. */
#define ARRAY(storage, length)                                                          \
    "%length = OpConstant %uint " #length "\n%array = OpTypeArray %uint %length\n"      \
    "%to_array = OpTypePointer " #storage " %array\n%to_item = OpTypePointer " #storage \
    " %uint\n%variable = OpVariable %to_array " #storage "\n"
#define STORE_ITEM "%item = OpAccessChain %to_item %variable %one\nOpStore %item %one\n"

TEST(frontend, refuses_damaged_modules)
{
    INVALID("word 0: not a SPIR-V module", .damaged_word = 0, .damage = 1);
    UNSUPPORTED("word 1: unsupported SPIR-V version 1.7", .damaged_word = 1, .damage = 0x100);
    PAST_LIMIT("word 3: the id bound is", .damaged_word = 3, .damage = 1u << 30);
    INVALID("word 5: OpCapability: a word count of 0", .damaged_word = 5, .damage = 2 << 16);
    INVALID("word 5: OpCapability: the module is truncated", .damaged_word = 5, .damage = 1u << 31);
    UNSUPPORTED("word 5: opcode 32785: unsupported instruction", .damaged_word = 5,
                .damage = 1 << 15);
    INVALID("OpReturn: the module is truncated after this", .dropped_words = 1);
    INVALID("OpLabel: the block before this has no terminator", .body = "%second = OpLabel");
}

/* %picture is an image of the given type, and %both has it with a sampler. */
#define PICTURE(operands)                                                                     \
    "%image = OpTypeImage %float " operands "\n%sampled = OpTypeSampledImage %image\n"        \
    "%to_sampled = OpTypePointer UniformConstant %sampled\n%float4 = OpTypeVector %float 4\n" \
    "%texture = OpVariable %to_sampled UniformConstant\n%at = OpConstantNull %float4\n"
#define IMAGE_OUTCOME(outcome, text, operands, use)                                     \
    outcome(text, .decorations = BOUND("%texture", 0, 0), .globals = PICTURE(operands), \
            .body = "%both = OpLoad %sampled %texture\n%picture = OpImage %image %both\n" use)
#define SAMPLE "%x = OpImageSampleExplicitLod %float4 %both %at "

TEST(frontend, checks_what_is_done_to_an_image)
{
    IMAGE_OUTCOME(GIVES, "image_read.i128 sample 3d xyzw", "3D 0 0 0 1 Unknown",
                  SAMPLE "Lod %half");
    IMAGE_OUTCOME(UNSUPPORTED, "unsupported Dim", "Rect 0 0 0 1 Unknown", SAMPLE "Lod %half");
    IMAGE_OUTCOME(UNSUPPORTED, "OpImageSampleImplicitLod: not supported in a compute shader",
                  "2D 0 0 0 1 Unknown", "%x = OpImageSampleImplicitLod %float4 %both %at");
    IMAGE_OUTCOME(INVALID, "cannot be sampled", "2D 0 0 1 1 Unknown", SAMPLE "Lod %half");
    IMAGE_OUTCOME(INVALID, "needs either Lod or Grad", "2D 0 0 0 1 Unknown", SAMPLE "None");
    IMAGE_OUTCOME(INVALID, "image operands 0x8 do not suit it", "Cube 0 0 0 1 Unknown",
                  SAMPLE "Lod|ConstOffset %half %one");
    IMAGE_OUTCOME(INVALID, "has too few components", "2D 0 0 0 1 Unknown",
                  "%x = OpImageFetch %float4 %picture %one");
    IMAGE_OUTCOME(INVALID, "is not a storage image", "1D 0 0 0 1 Unknown",
                  "OpImageWrite %picture %one %at");
    IMAGE_OUTCOME(INVALID, "only 2D images and cubes", "3D 0 0 0 1 Unknown",
                  "%x = OpImageGather %float4 %both %at %one");
    UNSUPPORTED("binding 0 of set 0 is used as two types of descriptor",
                .decorations = BLOCK BOUND("%data", 0, 0) BOUND("%texture", 0, 0),
                .globals = BUFFER PICTURE("2D 0 0 0 1 Unknown"),
                .body = WORD "%both = OpLoad %sampled %texture");
}

TEST(frontend, names_what_it_does_not_support)
{
    UNSUPPORTED("word 7: OpCapability: unsupported capability DeviceEnqueue",
                .header = "OpCapability DeviceEnqueue");
    UNSUPPORTED("unsupported capability CooperativeMatrixKHR", .header = "OpCapability !6022");
    UNSUPPORTED("unsupported capability 60000", .header = "OpCapability !60000");
    UNSUPPORTED("unsupported stage: geometry shader",
                .modes = "OpEntryPoint Geometry %main \"pixel\"", .entry_point = "pixel");
    UNSUPPORTED("unsupported capability SparseResidency", .header = "OpCapability SparseResidency");
    UNSUPPORTED("unsupported instruction set \"SPV_AMD_gcn_shader\"",
                .header = "%amd = OpExtInstImport \"SPV_AMD_gcn_shader\"",
                .body = "%x = OpExtInst %uint %amd TimeAMD");
    UNSUPPORTED("16- and 64-bit floats share one mode",
                .modes = "OpExecutionMode %main DenormPreserve 16\n"
                         "OpExecutionMode %main DenormFlushToZero 64");
    INVALID("no entry point is named \"a\\012b\"; the module has \"main\"", .entry_point = "a\nb");
}

TEST(frontend, checks_operands)
{
    INVALID("is not an integer", .body = "%x = OpIAdd %uint %one %half");
    INVALID("OpIAdd: the result has the wrong type", .body = "%x = OpIAdd %float %one %one");
    INVALID("is not defined", .body = "%x = OpIAdd %uint %one %nothing");
    INVALID("is not a value", .body = "%x = OpIAdd %uint %one %uint");
    INVALID("is not a value that this function has computed", .body = "%x = OpIAdd %uint %x %one");
    INVALID("index 2 is out of range",
            .globals = "%pair = OpTypeVector %uint 2\n%null = OpConstantNull %pair",
            .body = "%x = OpCompositeExtract %uint %null 2");
    INVALID("is not a type declared earlier", .globals = "%cycle = OpTypeStruct %cycle");
    INVALID("lacks its Offset", .decorations = BOUND("%data", 0, 0), .globals = BUFFER,
            .body = WORD);
    INVALID("lacks its DescriptorSet", .decorations = BLOCK, .globals = BUFFER, .body = WORD);
    INVALID("the pointer is to another type", .decorations = BLOCK BOUND("%data", 0, 0),
            .globals = BUFFER, .body = WORD "OpStore %word %half");
}

#define OTHER(body) \
    "%other = OpFunction %void None %action\n%start = OpLabel\n" body "\nOpReturn\nOpFunctionEnd"
#define CALL_OTHER "%called = OpFunctionCall %void %other\n"
#define IF(body)                                                     \
    "OpBranchConditional %true %then %after\n%then = OpLabel\n" body \
    "\nOpBranch %after\n%after = OpLabel\n"

TEST(frontend, checks_control_flow)
{
    INVALID("does not dominate this use",
            .body = IF("%x = OpNot %uint %one") "%y = OpNot %uint %x");
    INVALID("OpPhi: no value comes from block", .body = IF("") "%x = OpPhi %uint %one %then");
    INVALID("is not a value that this function has computed",
            .body = "%x = OpNot %uint %one\n" CALL_OTHER,
            .functions = OTHER("%y = OpNot %uint %x"));
    INVALID("is not a block of this function", .body = "OpBranch %start\n%end = OpLabel",
            .functions = OTHER(""));
    INVALID("the function's first block", .body = "OpBranch %first\n%end = OpLabel");
    INVALID("not the header of a loop",
            .body = "OpSelectionMerge %after None\n" IF("") "OpBranch %then\n%last = OpLabel");
    INVALID("does not dominate this use",
            .body = "OpBranchConditional %true %b %a\n%a = OpLabel\n%x = OpNot %uint %one\n"
                    "OpBranch %b\n%b = OpLabel\n%y = OpNot %uint %x\nOpBranch %a\n%end = OpLabel");
    INVALID("enters a loop here, and not at its header",
            .body =
                "OpBranchConditional %true %in %head\n%head = OpLabel\nOpLoopMerge %end %in None\n"
                "OpBranch %in\n%in = OpLabel\nOpBranch %end\n%end = OpLabel");
    INVALID("two cases are 3", .body = "OpSwitch %one %end 3 %end 3 %end\n%end = OpLabel");
    INVALID("recursive calls", .body = CALL_OTHER,
            .functions = OTHER("%again = OpFunctionCall %void %other"));
}

TEST(frontend, reads_only_what_the_entry_point_reaches)
{
    GIVES("return", .functions = OTHER("%x = OpDPdx %float %half"));
    UNSUPPORTED("OpDPdx", .body = CALL_OTHER, .functions = OTHER("%x = OpDPdx %float %half"));
}

TEST(frontend, keeps_to_its_limits)
{
    GIVES("workgroup_size 32, 32, 1", .modes = "OpExecutionMode %main LocalSize 32 32 1");
    PAST_LIMIT("32 x 32 x 2 has over 1024", .modes = "OpExecutionMode %main LocalSize 32 32 2");
    PAST_LIMIT("has over 1024", .modes = "OpExecutionMode %main LocalSize 65536 65536 1");
    INVALID("workgroup size is missing or zero", .modes = "");
    GIVES("lds_bytes 65536", .globals = ARRAY(Workgroup, 16384), .body = STORE_ITEM);
    PAST_LIMIT("shared variables take over", .globals = ARRAY(Workgroup, 16385),
               .body = STORE_ITEM);
    PAST_LIMIT("private variable takes over", .globals = ARRAY(Private, 0x40000001),
               .body = STORE_ITEM);
    PAST_LIMIT("a value has 65537 scalars", .globals = ARRAY(Private, 65537),
               .body = "%x = OpLoad %array %variable");
    PAST_LIMIT("descriptor set 32", .decorations = BLOCK BOUND("%data", 32, 0), .globals = BUFFER);
}

/* Repeats `format` for each level, with # as its number and @ as that of the level before. */
static const char *levels(struct arena *arena, const char *format, unsigned count)
{
    struct text text = {.arena = arena};
    for (unsigned level = 1; level <= count; level++)
        for (const char *at = format; *at; at++)
            if (*at == '#' || *at == '@')
                text_printf(&text, "%u", *at == '#' ? level : level - 1);
            else
                text_putc(&text, *at);
    return text_string(&text);
}

#define LEAF_FUNCTION \
    "OpReturn\nOpFunctionEnd\n%f0 = OpFunction %void None %action\n%leaf = OpLabel\n"

TEST(frontend, refuses_blow_ups_quickly)
{
    struct diag diag = {0};
    struct arena arena = {.diag = &diag};
    const char *doubling = "%f# = OpFunction %void None %action\n%l# = OpLabel\n"
                           "%a# = OpFunctionCall %void %f@\n%b# = OpFunctionCall %void %f@\n"
                           "OpReturn\nOpFunctionEnd\n";
    struct text types = {.arena = &arena};

    GIVES("call", .body = "%x = OpFunctionCall %void %f8\n" LEAF_FUNCTION,
          .functions = levels(&arena, doubling, 8));
    PAST_LIMIT("inlining would make over", .body = "%x = OpFunctionCall %void %f40\n" LEAF_FUNCTION,
               .functions = levels(&arena, doubling, 40));
    text_printf(&types, "%%t0 = OpTypeStruct\n%s", levels(&arena, "%t# = OpTypeStruct %t@\n", 65));
    PAST_LIMIT("types nest over 64 deep", .globals = text_string(&types));
    arena_free(&arena);
}

#define SPECIALIZED(type, text)                                                   \
    .decorations = "OpDecorate %k SpecId 7\n" BLOCK BOUND("%data", 0, 0),         \
    .globals = BUFFER "%k = OpSpecConstant " type " 1", .specialization = (text), \
    .body = WORD "%bits = OpBitcast %uint %k\nOpStore %word %bits"
#define BAD_TEXT(message, ...) OUTCOME(GCNC_ERROR_INVALID_ARGUMENT, message, __VA_ARGS__)

TEST(frontend, reads_specializations_by_type)
{
    GIVES("i32 10 align", SPECIALIZED("%uint", "010"));
    GIVES("i32 31 align", SPECIALIZED("%uint", "0x1F"));
    GIVES("i32 -2 align", SPECIALIZED("%uint", "-2"));
    GIVES("0xc1700000", SPECIALIZED("%float", "-1.5e1"));
    GIVES("0x3e800000", SPECIALIZED("%float", ".25"));
    GIVES("0x7f800000", SPECIALIZED("%float", "inf"));
    BAD_TEXT("constant 7: \"1.5\" is not an integer of 32 bits", SPECIALIZED("%uint", "1.5"));
    BAD_TEXT("is not an integer", SPECIALIZED("%uint", "4294967296"));
    BAD_TEXT("is not an integer", SPECIALIZED("%uint", ""));
    BAD_TEXT("is not a float", SPECIALIZED("%float", "1,5"));
    BAD_TEXT("is not a float", SPECIALIZED("%float", "."));
    GIVES("workgroup_size 10, 1, 1", .modes = "OpExecutionModeId %main LocalSizeId %sum %one %one",
          .decorations = "OpDecorate %k SpecId 7", .specialization = "9",
          .globals = "%k = OpSpecConstant %uint 1\n%sum = OpSpecConstantOp %uint IAdd %k %one");
}

#define ALIAS "%alias = OpVariable %to_block StorageBuffer\n"
#define LOAD_READ_ONLY(decorations_, globals_)                                               \
    .decorations = BLOCK BOUND("%data", 1, 2) "OpDecorate %data NonWritable\n" decorations_, \
    .globals = BUFFER globals_, .body = WORD "%x = OpLoad %uint %word"

TEST(frontend, marks_a_load_invariant_only_if_nothing_writes)
{
    GIVES("align 4 invariant\n", LOAD_READ_ONLY("", ""));
    GIVES("align 4 invariant\n", LOAD_READ_ONLY(BOUND("%alias", 1, 3), ALIAS));
    GIVES("align 4\n", LOAD_READ_ONLY(BOUND("%alias", 1, 2), ALIAS));
    GIVES("align 4\n", LOAD_READ_ONLY("OpDecorate %data Aliased", ""));
    GIVES("align 4 coherent\n", LOAD_READ_ONLY("OpMemberDecorate %block 0 Coherent", ""));
}

TEST(frontend, lists_each_binding_once_in_order)
{
    GIVES("\nbinding 0:9 storage_buffer unused\nbinding 1:2 storage_buffer unused\n\n",
          .decorations = BLOCK BOUND("%data", 1, 2) BOUND("%alias", 0, 9) BOUND("%third", 1, 2),
          .globals = BUFFER ALIAS "%third = OpVariable %to_block StorageBuffer");
}

/* The assembler may be too old to know these by name. */
TEST(frontend, takes_replicated_composites)
{
    GIVES("iadd.i32 1, 1", .header = "OpCapability !6024",
          .globals = "%pair = OpTypeVector %uint 2\n!0x0004116d %pair %ones %one",
          .body = "%x = OpCompositeExtract %uint %ones 1\nOpNop\n!0x0004116f %pair %both %x\n"
                  "%y = OpIAdd %pair %both %ones");
}
