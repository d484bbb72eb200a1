/* hlsl_registers.h: registers that Direct3D keeps apart, such as t0 and u0, are one binding in
 * SPIR-V unless flags shift them, and glslang does not say so. */
#ifndef GCNC_TOOLS_GCNC_HLSL_REGISTERS_H
#define GCNC_TOOLS_GCNC_HLSL_REGISTERS_H

#include "tools/common/glsl.h"

/* Prints a message of that severity for each binding that several resources share. `module` is
 * what glslang made of the source. Returns whether there was any. */
bool hlsl_report_collisions(struct arena *arena, const struct glsl_source *source,
                            struct spirv_module module, const char *severity);

#endif
