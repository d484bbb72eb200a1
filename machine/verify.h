/* verify.h: the rules of machine IR, as checks. docs/machine-ir.md lists them. */
#ifndef GCNC_MACHINE_VERIFY_H
#define GCNC_MACHINE_VERIFY_H

#include "machine/mir.h"

/* Fails with GCNC_ERROR_INTERNAL unless a program keeps the rules of its form. */
void mir_verify(const struct mir_program *program);

/* The same, and the further rules for a program that no pass has made. */
void mir_verify_text(const struct mir_program *program);

/* Where a checker is looking. */
struct mir_place {
    const struct mir_program *program;
    uint32_t block;
    const struct mir_inst *inst; /* NULL for the block as a whole */
};

/* The rules that an instruction must keep on its own. */
void mir_verify_inst(const struct mir_place *at);

/* Fails with GCNC_ERROR_INTERNAL: the block, the rule that is broken, and the instruction. */
_Noreturn void mir_fail(const struct mir_place *at, const char *format, ...) PRINTF_LIKE(2, 3);

#define MIR_REQUIRE(at, condition, ...) (LIKELY(condition) ? (void)0 : mir_fail(at, __VA_ARGS__))

/* For what a pass relies on and only it can tell. If that fails of text, the text is at fault. */
#define MIR_ASSUME(program, condition, rule) \
    (LIKELY(condition) ? (void)0 : mir_assumption_failed(program, rule))

_Noreturn void mir_assumption_failed(const struct mir_program *program, const char *rule);

/* The calling convention, in a function whose instructions and callees are sound. */
void mir_verify_calls(const struct mir_program *program);

#endif
