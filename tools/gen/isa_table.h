/* isa_table.h: the files of target/tables, as the generator holds them. */
#ifndef GCNC_TOOLS_GEN_ISA_TABLE_H
#define GCNC_TOOLS_GEN_ISA_TABLE_H

#include "tools/gen/source.h"

enum { TABLE_MAX_GENERATIONS = 8, TABLE_MAX_SETS = 16, TABLE_ABSENT = -1 };
enum { TABLE_AS_VOP3 = 1, TABLE_ENCODINGS = 6 }; /* as in enum isa_encoding */

typedef const char *table_name;
typedef VEC(table_name) name_vec;

/* What a field holds; target/tables/layouts.isa describes each. */
enum field_role {
    FIELD_CONSTANT,
    FIELD_ONES,
    FIELD_OPCODE,
    FIELD_OPERAND,
    FIELD_VGPR,
    FIELD_OPTIONAL,
    FIELD_NULLABLE,
    FIELD_PRESENT,
    FIELD_NOT,
    FIELD_FLAG,
    FIELD_MODIFIER,
    FIELD_SIGNED,
    FIELD_UNIFIED,
};

struct bit_range {
    unsigned low;
    unsigned width; /* 0 where a generation lacks the field */
    unsigned bias;  /* of an opcode */
};

struct table_field {
    enum field_role role;
    struct bit_range bits[TABLE_MAX_GENERATIONS];
    const char *member; /* of struct isa_inst, or the name of a flag */
    unsigned from_bit;  /* of the member */
    uint64_t constant;
};

struct table_layout {
    const char *name;
    unsigned words;               /* 0 for a part */
    uint32_t generations;         /* a bit for each that has the layout */
    uint32_t literal_generations; /* and for each in which a literal may follow it */
    VEC(struct table_field) fields;
};

struct table_operand {
    const char *kind; /* "vgpr" for ISA_KIND_VGPR */
    const char *type;
    unsigned dwords;
};

/* An instruction in one set. */
struct table_form {
    int opcode; /* or TABLE_ABSENT */
    bool only_vop3;
    uint32_t attributes;                                 /* bit i for table_attributes[i] */
    const char *name;                                    /* NULL for the row's */
    const struct table_layout *layouts[TABLE_ENCODINGS]; /* by enum isa_encoding; or NULL */
};

struct table_op {
    struct source place;
    const char *name;
    const char *format;
    const char *cost;
    const char *immediate;
    const char *layout;
    VEC(struct table_operand) operands;
    unsigned dst_count;
    const char *swapped; /* or NULL */
    struct table_form forms[TABLE_MAX_SETS];
};

struct table_set {
    const char *name;
    unsigned generation;
};

struct isa_table {
    struct arena *arena;
    name_vec generations;
    VEC(struct table_set) sets;
    VEC(struct table_layout) parts;
    VEC(struct table_layout) layouts;
    VEC(struct table_op) ops;
};

/* The names of enum isa_implicit, then of enum isa_flag, in lower case; then those that only
 * the generator reads. */
enum { TABLE_IMPLICITS = 7, TABLE_FLAGS = 11 };
extern const char *const table_attributes[];

/* What follows a layout's name in each enum isa_encoding. */
extern const char *const table_encoding_suffixes[TABLE_ENCODINGS];

/* Reads the file of layouts, then the files of instructions. */
struct isa_table isa_table_read(struct arena *arena, char **paths, unsigned path_count);

/* NULL if there is none. */
const struct table_op *isa_table_find_op(const struct isa_table *table, const char *name);
const struct table_layout *isa_table_find_layout(const struct isa_table *table, const char *name);

/* The attributes that an instruction has in every set that has it. */
uint32_t isa_table_common_attributes(const struct isa_table *table, const struct table_op *op);

/* The steps of isa_table_read that both kinds of file share, and that reads the first kind. */
struct source isa_table_open(struct isa_table *table, const char *path);
void isa_table_read_layouts(struct isa_table *table, const char *path);

#endif
