/* syntax.h: the words of machine IR text, which its printer and its parser share. */
#ifndef GCNC_MACHINE_SYNTAX_H
#define GCNC_MACHINE_SYNTAX_H

#include "machine/mir.h"

enum { MIR_TEXT_VERSION = 1 };

/* Names by the value of an enum, or by the index of a flag's bit. */
struct mir_names {
    const char *const *items;
    size_t count;
};

extern const struct mir_names mir_form_names;
extern const struct mir_names mir_abi_names;
extern const struct mir_names mir_pseudo_names; /* from P_START */
extern const struct mir_names mir_encoding_suffixes;
extern const struct mir_names mir_flag_names;
extern const struct mir_names mir_mod_names;
extern const struct mir_names mir_float_names; /* from ISA_REG_HALF; a negative one is a gap */

/* A register that goes by a name. The list ends with a NULL name. */
struct mir_named_reg {
    const char *name;
    uint16_t reg;
    uint8_t dwords;
};

extern const struct mir_named_reg mir_named_regs[];

/* A member of struct isa_mods that is written NAME:NUMBER. The list ends with a NULL name. */
struct mir_field {
    const char *name;
    uint8_t group; /* the member of the union that it is in */
    uint8_t offset_bytes;
    uint8_t size_bytes;
};

extern const struct mir_field mir_fields[];

bool mir_has_field(const struct mir_inst *inst, const struct mir_field *field);
unsigned mir_get_field(const struct mir_inst *inst, const struct mir_field *field);
void mir_set_field(struct mir_inst *inst, const struct mir_field *field, unsigned value);

/* What mods.offset is called in this instruction. */
const char *mir_offset_name(const struct mir_inst *inst);

/* The size of a constant in this place, where the text gives none. */
unsigned mir_usual_dwords(const struct mir_inst *inst, uint32_t use);

/* The `value` of an inline constant, where the text gives none. */
uint32_t mir_usual_bits(uint16_t reg, unsigned dwords);

#endif
