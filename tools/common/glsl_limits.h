/* glsl_limits.h: the names of the limits that glslang holds a source to. */
#ifndef GCNC_TOOLS_COMMON_GLSL_LIMITS_H
#define GCNC_TOOLS_COMMON_GLSL_LIMITS_H

#include "support/base.h"

/* The shaderc_limit for a name such as "MaxDrawBuffers", or -1. */
int glsl_limit_named(const char *name);

#endif
