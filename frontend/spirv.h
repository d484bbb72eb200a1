/* spirv.h: SPIR-V's enumerants. Those newer than the oldest headers that we build with are
 * defined here, under names that no version of the headers has.
 */
#ifndef GCNC_FRONTEND_SPIRV_H
#define GCNC_FRONTEND_SPIRV_H

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

enum { SPIRV_HEADER_WORDS = 5, SPIRV_NEWEST_MINOR = 6 };

enum newer_opcode {
    NEWER_OP_EXT_INST_WITH_FORWARD_REFS = 4433,
    NEWER_OP_CONSTANT_REPLICATE = 4461,
    NEWER_OP_SPEC_CONSTANT_REPLICATE = 4462,
    NEWER_OP_CONSTRUCT_REPLICATE = 4463,
};

enum newer_execution_mode {
    NEWER_MODE_MAXIMAL_RECONVERGENCE = 6023,
    NEWER_MODE_FAST_MATH_DEFAULT = 6028,
};

/* NotNaN, NotInf, NSZ, AllowRecip, AllowContract and AllowReassoc. */
enum { NEWER_FAST_MATH_ALL = 0x3000f };

#endif
