/* usage.h: how many registers a program takes, once its operands have them. */
#ifndef GCNC_MACHINE_USAGE_H
#define GCNC_MACHINE_USAGE_H

#include "machine/mir.h"

/* Counts are of numbered registers, up to the highest that the code names or the hardware fills. */
struct mir_usage {
    uint32_t sgprs;
    uint32_t vgprs;
    bool vcc;
};

/* Of one function. */
struct mir_usage mir_usage_of(const struct mir_program *program);

uint32_t mir_preloaded_sgprs(const struct shader_info *info);

/* The lowest SGPRs above those that any function uses, aligned to their number, which is 1 or 2. */
struct mir_operand mir_spare_sgprs(const struct mir_program *program, struct mir_usage usage,
                                   unsigned dwords);

#endif
