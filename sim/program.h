/* program.h: an AMDHSA code object in a device's memory. */
#ifndef GCNC_SIM_PROGRAM_H
#define GCNC_SIM_PROGRAM_H

#include "sim/device.h"
#include "target/hsa.h"

struct parameter {
    gcnc_sim_parameter facts;
    uint32_t pointee_alignment;
};

struct kernel {
    const char *name;
    const char *symbol;
    uint32_t argument_bytes;
    uint32_t max_workgroup_lanes;
    uint32_t required_size[3]; /* of a workgroup; 0 for any */
    VEC(struct parameter) parameters, hidden_parameters;
    uint64_t descriptor_address;
    struct kernel_descriptor descriptor;
};

struct gcnc_sim_program {
    gcnc_sim_program *next;
    struct arena arena;
    uint64_t address; /* 0 until it is mapped */
    enum xnack xnack;
    bool allows_sram_ecc;
    VEC(struct kernel) kernels;
    VEC(const char *) printf_formats;
};

/* NULL if there is none of that name. */
const struct kernel *program_kernel(const gcnc_sim_program *program, const char *name);

#endif
