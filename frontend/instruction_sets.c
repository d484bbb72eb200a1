/* instruction_sets.c: which extended instruction sets are known, and who translates each. */
#include "frontend/handlers.h"

void spv_import_set(struct reader *r)
{
    static const char non_semantic[] = "NonSemantic.", debug[] = "NonSemantic.Shader.DebugInfo.1";
    const char *name = spv_string(r, 0);

    if (!strcmp(name, "GLSL.std.450"))
        r->inst.result->instruction_set = SET_GLSL;
    else if (!strcmp(name, "OpenCL.std"))
        r->inst.result->instruction_set = SET_OPENCL;
    else if (!strcmp(name, "NonSemantic.DebugPrintf") && r->input->keeps_debug_printf)
        r->inst.result->instruction_set = SET_DEBUG_PRINTF;
    else if (!strncmp(name, debug, sizeof debug - 1)) /* later versions only add to 100 */
        r->inst.result->instruction_set = SET_SHADER_DEBUG;
    else if (!strncmp(name, non_semantic, sizeof non_semantic - 1) || !strcmp(name, "DebugInfo") ||
             !strcmp(name, "OpenCL.DebugInfo.100"))
        r->inst.result->instruction_set = SET_DEBUG;
}

void spv_extended_instruction(struct reader *r)
{
    const struct definition *set = definition_of(r, literal(r, 0));
    CHECK(r, set->opcode == SpvOpExtInstImport, "%%%u is not an instruction set", literal(r, 0));
    if (set->instruction_set == SET_GLSL && !r->is_kernel)
        spv_glsl_instruction(r);
    else if (set->instruction_set == SET_OPENCL && r->is_kernel)
        spv_opencl_instruction(r);
    else if (set->instruction_set == SET_DEBUG_PRINTF && !r->is_kernel)
        spv_printf(r);
    else if (set->instruction_set < SET_DEBUG)
        UNSUPPORTED(r, "unsupported instruction set %s",
                    spv_quote(r, (const char *)&r->words[set->word + 1 + RESULT_ID]));
}
