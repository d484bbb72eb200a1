/* interp.h: runs the IR as it is after any pass, in waves, to tell which pass changed its meaning.
 *
 * It shares no arithmetic with the constant folder. Undef, memory that was never written and every
 * result that ops.def leaves open are garbage, so that code which depends on them goes wrong.
 */
#ifndef GCNC_TOOLS_INTERP_INTERP_H
#define GCNC_TOOLS_INTERP_INTERP_H

#include "ir/ir.h"

/* Host memory at a device address, of which only the low 48 bits count. */
struct interp_region {
    uint64_t address;
    uint8_t *bytes;
    size_t size_bytes;
    bool read_only;
};

struct interp_descriptor {
    uint32_t words[12]; /* a combined image has its sampler in the last four */
};

typedef VEC(struct interp_descriptor) interp_descriptor_vec;

/* The high halves of flat addresses in LDS and in private memory. */
enum { INTERP_SHARED_APERTURE = 0x10000000, INTERP_PRIVATE_APERTURE = 0x20000000 };

struct interp_dispatch {
    const struct processor *processor; /* whose descriptors the module reads */
    uint32_t workgroup_count[3];
    uint64_t step_limit; /* instructions of one workgroup; 0 for 2^26 */
    VEC(struct interp_region) regions;

    /* Under amdhsa; else all 0. The last workgroup along an axis may be partial. */
    uint32_t dimensions, workgroup_size[3], global_size[3];
    uint64_t global_offset[3], printf_buffer;
    uint32_t added_lds_bytes;

    /* Before lower-abi. */
    const interp_descriptor_vec *descriptors; /* for each of the shader's bindings */
    struct interp_region push_constants;

    /* After it. */
    const uint32_t *user_sgprs;
};

/* Runs a module that has passed ir_verify, in memory from its scratch arena. Fails through its
 * diag, naming the instruction and lane, at an access that is out of bounds or less aligned than it
 * claims, at `unreachable`, at the step limit, and where a value marked uniform is not. */
void interp_run(const struct ir_module *module, const struct interp_dispatch *dispatch);

#endif
