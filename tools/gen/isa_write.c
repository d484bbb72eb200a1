/* isa_write.c: writes the instruction tables as C.
 *
 * The header has the enumerations. The other file has what target/isa_layout.h declares, with each
 * layout as a pair of branch-free functions that pack and unpack its fields. Instruction sets share
 * the functions and arrays in which they do not differ.
 */
#include "tools/gen/commands.h"
#include "tools/gen/isa_table.h"

#include <inttypes.h>
#include <stdlib.h>

struct writer {
    const struct isa_table *table;
    struct text out;
    unsigned set, generation; /* that are being written */
    name_vec definitions;     /* of `shared_N`, by N, with $ for that name */
    name_vec shapes;
};

static const char *upper(const struct writer *writer, const char *name)
{
    return source_constant_name(writer->table->arena, name);
}

/* The index of a text in a list, to which it is added if it is new. */
static unsigned intern(struct text *text, name_vec *list)
{
    const char *string = text_string(text);
    for (unsigned i = 0; i < list->count; i++)
        if (strcmp(list->items[i], string) == 0)
            return i;
    VEC_PUSH(text->arena, list, string);
    return list->count - 1;
}

/* Writes a definition unless its like has been written, and returns the number in its name. */
static unsigned write_shared(struct writer *writer, struct text *definition)
{
    unsigned known = writer->definitions.count;
    unsigned index = intern(definition, &writer->definitions);
    const char *code = text_string(definition), *name = strchr(code, '$');
    if (index == known)
        text_printf(&writer->out, "%.*sshared_%u%s\n", (int)(name - code), code, index, name + 1);
    return index;
}

static void write_header(struct writer *writer)
{
    struct text *out = &writer->out;
    text_puts(out, "#ifndef GCNC_TARGET_ISA_OPS_H\n#define GCNC_TARGET_ISA_OPS_H\n\n");
    text_puts(out, "enum isa_op {\n");
    VEC_EACH(const struct table_op, op, &writer->table->ops)
        text_printf(out, "    %s,\n", upper(writer, op->name));
    text_puts(out, "    ISA_OP_COUNT\n};\n\nenum isa_layout {\n");
    VEC_EACH(const struct table_layout, layout, &writer->table->layouts)
        text_printf(out, "    ISA_LAYOUT_%s,\n", upper(writer, layout->name));
    text_puts(out, "    ISA_LAYOUT_COUNT\n};\n\n");
    VEC_EACH(const struct table_set, set, &writer->table->sets)
        text_printf(out, "extern const struct isa_set isa_%s;\n", set->name);
    text_puts(out, "\n#endif\n");
}

/* ---- Instructions ---- */

static void write_operands(struct writer *writer, const struct table_op *op, unsigned first,
                           unsigned end)
{
    text_puts(&writer->out, first == end ? "     {{0}" : "     {");
    for (unsigned i = first; i < end; i++) {
        const struct table_operand *operand = &op->operands.items[i];
        text_printf(&writer->out, "{ISA_KIND_%s, ISA_TYPE_%s, %u}, ", upper(writer, operand->kind),
                    upper(writer, operand->type), operand->dwords);
    }
    text_puts(&writer->out, "},\n");
}

static void write_attributes(struct text *out, uint32_t attributes, unsigned first, unsigned count)
{
    text_puts(out, "0");
    for (unsigned i = first; i < first + count; i++)
        if (attributes >> i & 1)
            text_printf(out, " | ISA_%s", source_constant_name(out->arena, table_attributes[i]));
    text_puts(out, ", ");
}

static void write_op(struct writer *writer, const struct table_op *op)
{
    struct text *out = &writer->out;
    text_printf(out, "    {\"%s\", ISA_%s, ISA_COST_%s, %u, %u,\n", op->name,
                upper(writer, op->format), upper(writer, op->cost), op->dst_count,
                op->operands.count - op->dst_count);
    write_operands(writer, op, 0, op->dst_count);
    write_operands(writer, op, op->dst_count, op->operands.count);
    uint32_t attributes = isa_table_common_attributes(writer->table, op);
    text_puts(out, "     ");
    write_attributes(out, attributes, 0, TABLE_IMPLICITS);
    write_attributes(out, attributes, TABLE_IMPLICITS, TABLE_FLAGS);
    text_printf(out, "\n     %s, ISA_IMMEDIATE_%s},\n",
                op->swapped ? upper(writer, op->swapped) : "ISA_OP_COUNT",
                upper(writer, op->immediate));
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void write_ops(struct writer *writer)
{
    name_vec names = {0};
    text_puts(&writer->out, "const struct isa_op_info isa_ops[ISA_OP_COUNT] = {\n");
    VEC_EACH(const struct table_op, op, &writer->table->ops) {
        write_op(writer, op);
        VEC_PUSH(writer->table->arena, &names, op->name);
    }
    if (names.count)
        qsort((void *)names.items, names.count, sizeof *names.items, compare_names);
    text_puts(&writer->out, "};\n\nconst uint16_t isa_ops_by_name[ISA_OP_COUNT] = {\n");
    VEC_EACH(table_name, name, &names)
        text_printf(&writer->out, "    %s,\n", upper(writer, *name));
    text_puts(&writer->out, "};\n\n");
}

/* ---- Layouts ---- */

/* For each role, C for a field's value and C that stores it, with $ for the member, # for the
 * field's width and @ for its bits, in their place within the member. */
static const struct {
    const char *pack;
    const char *unpack;
} role_code[] = {
    [FIELD_ONES] = {"UINT32_MAX", NULL},
    [FIELD_OPERAND] = {"zero_if_absent(inst->$)", "inst->$ |= @"},
    [FIELD_VGPR] = {"zero_if_absent(inst->$)", "inst->$ |= ISA_REG_VGPR0 | @"},
    [FIELD_OPTIONAL] = {"inst->$", "inst->$ |= absent_if_ones(@, #)"},
    [FIELD_NULLABLE] = {"null_if_absent(inst->$)", "inst->$ |= absent_if_null(@)"},
    [FIELD_UNIFIED] = {"pack_unified(inst)", "unpack_unified(@, inst)"},
    [FIELD_PRESENT] = {"inst->$ != ISA_REG_NONE", "inst->$ |= @ ? 0 : ISA_REG_NONE"},
    [FIELD_NOT] = {"~(uint32_t)inst->$", "inst->$ |= @"},
    [FIELD_FLAG] = {"(inst->mods.flags & ISA_MOD_$) != 0", "inst->mods.flags |= @ * ISA_MOD_$"},
    [FIELD_MODIFIER] = {"inst->$", "inst->$ |= @"},
    [FIELD_SIGNED] = {"inst->$", "inst->$ = (int32_t)sign_extend(@, #)"},
};

static void write_code(struct text *out, const char *code, const struct table_field *field,
                       struct bit_range bits)
{
    for (; *code; code++) {
        if (*code == '$')
            text_puts(out, field->member);
        else if (*code == '#')
            text_printf(out, "%u", bits.width);
        else if (*code == '@')
            text_printf(out, "move_bits(%sbits, %u, %u, %u)", field->role == FIELD_NOT ? "~" : "",
                        bits.low, bits.width, field->from_bit);
        else
            text_putc(out, *code);
    }
}

static unsigned write_pack(struct writer *writer, const struct table_layout *layout)
{
    struct text out = {.arena = writer->table->arena};
    text_puts(&out, "static uint64_t $(const struct isa_inst *inst)\n{\n    return 0");
    VEC_EACH(const struct table_field, field, &layout->fields) {
        struct bit_range bits = field->bits[writer->generation];
        if (!bits.width || !role_code[field->role].pack)
            continue;
        text_puts(&out, "\n        | move_bits((uint32_t)(");
        write_code(&out, role_code[field->role].pack, field, bits);
        text_printf(&out, "), %u, %u, %u)", field->from_bit, bits.width, bits.low);
    }
    text_puts(&out, ";\n}\n");
    return write_shared(writer, &out);
}

static unsigned write_unpack(struct writer *writer, const struct table_layout *layout)
{
    struct text out = {.arena = writer->table->arena};
    text_puts(&out, "static void $(uint64_t bits, struct isa_inst *inst)\n{\n");
    VEC_EACH(const struct table_field, field, &layout->fields) {
        struct bit_range bits = field->bits[writer->generation];
        if (!bits.width || !role_code[field->role].unpack)
            continue;
        text_puts(&out, "    ");
        write_code(&out, role_code[field->role].unpack, field, bits);
        text_puts(&out, ";\n");
    }
    text_puts(&out, "}\n");
    return write_shared(writer, &out);
}

/* The encoding in which an instruction has this layout, or the one of which it is a variant. */
static int encoding_with_layout(const struct table_form *form, const struct table_layout *layout)
{
    size_t length = strcspn(layout->name, "/");
    for (int e = 0; e < TABLE_ENCODINGS; e++)
        if (form->layouts[e] && strncmp(form->layouts[e]->name, layout->name, length) == 0 &&
            !form->layouts[e]->name[length])
            return e;
    return TABLE_ABSENT;
}

static struct bit_range opcode_field(const struct writer *writer, const struct table_layout *layout)
{
    VEC_EACH(const struct table_field, field, &layout->fields)
        if (field->role == FIELD_OPCODE && field->bits[writer->generation].width)
            return field->bits[writer->generation];
    return (struct bit_range){0};
}

/* What the encoder adds a layout's bias to. A row gives the whole field where there is only VOP3.
 */
static unsigned base_opcode(const struct writer *writer, const struct table_form *form)
{
    unsigned bias = form->only_vop3 ? opcode_field(writer, form->layouts[TABLE_AS_VOP3]).bias : 0;
    return (unsigned)form->opcode - bias;
}

/* Writes the layout's instructions by opcode, and tells their encoding. */
static unsigned write_opcodes(struct writer *writer, const struct table_layout *layout,
                              int *encoding)
{
    struct bit_range field = opcode_field(writer, layout);
    const struct table_op **owners =
        ARENA_ZEROED(writer->table->arena, const struct table_op *, (size_t)1 << field.width);
    struct text out = {.arena = writer->table->arena};
    uint32_t end = 0;
    text_puts(&out, "static const uint16_t $[] = {\n");
    VEC_EACH(const struct table_op, op, &writer->table->ops) {
        const struct table_form *form = &op->forms[writer->set];
        if (encoding_with_layout(form, layout) == TABLE_ABSENT)
            continue;
        unsigned opcode = base_opcode(writer, form);
        if (((uint64_t)opcode + field.bias) >> field.width)
            source_fail(&op->place, "the opcode of %s does not fit in %s", op->name, layout->name);
        if (owners[opcode])
            source_fail(&op->place, "%s has the opcode of %s", op->name, owners[opcode]->name);
        owners[opcode] = op;
        end = max_u32(end, opcode + 1);
        *encoding = encoding_with_layout(form, layout);
        text_printf(&out, "    [%u] = %s + 1,\n", opcode, upper(writer, op->name));
    }
    text_printf(&out, "    [%u] = 0,\n};\n", end); /* C has no empty arrays */
    return write_shared(writer, &out);
}

/* Writes what a layout needs, and appends its row to `rows`. */
static void write_layout(struct writer *writer, const struct table_layout *layout,
                         struct text *rows)
{
    uint64_t mask = 0;
    uint64_t match = 0;
    VEC_EACH(const struct table_field, field, &layout->fields) {
        struct bit_range bits = field->bits[writer->generation];
        if (field->role == FIELD_CONSTANT && bits.width) {
            mask |= low_mask(bits.width) << bits.low;
            match |= field->constant << bits.low;
        }
    }
    struct bit_range opcode = opcode_field(writer, layout);
    int encoding = 0;
    unsigned ops = write_opcodes(writer, layout, &encoding);
    unsigned pack = write_pack(writer, layout);
    unsigned unpack = write_unpack(writer, layout);
    text_printf(rows,
                "    [ISA_LAYOUT_%s] = {%#" PRIx64 ", %#" PRIx64 ", %u, %u, %u, %u, %u, %d,\n",
                upper(writer, layout->name), mask, match, opcode.bias, opcode.low, opcode.width,
                layout->words, layout->literal_generations >> writer->generation & 1, encoding);
    text_printf(rows, "     COUNT_OF(shared_%u), shared_%u, shared_%u, shared_%u},\n", ops, ops,
                pack, unpack);
}

/* ---- Instruction sets ---- */

static unsigned write_layouts(struct writer *writer)
{
    struct text rows = {.arena = writer->table->arena};
    text_puts(&rows, "static const struct isa_layout_info $[] = {\n");
    VEC_EACH(const struct table_layout, layout, &writer->table->layouts)
        if (layout->generations >> writer->generation & 1)
            write_layout(writer, layout, &rows);
    text_puts(&rows, "};\n");
    return write_shared(writer, &rows);
}

static unsigned write_renames(struct writer *writer)
{
    struct text rows = {.arena = writer->table->arena};
    text_puts(&rows, "static const struct isa_rename $[] = {\n");
    VEC_EACH(const struct table_op, op, &writer->table->ops)
        if (op->forms[writer->set].name)
            text_printf(&rows, "    {\"%s\", %s},\n", op->forms[writer->set].name,
                        upper(writer, op->name));
    text_puts(&rows, "    {NULL, 0},\n};\n");
    return write_shared(writer, &rows);
}

static unsigned shape_of(struct writer *writer, const struct table_form *form)
{
    struct text shape = {.arena = writer->table->arena};
    write_attributes(&shape, form->attributes, TABLE_IMPLICITS, TABLE_FLAGS);
    text_putc(&shape, '{');
    for (unsigned e = 0; e < TABLE_ENCODINGS; e++)
        text_printf(&shape, "ISA_LAYOUT_%s, ",
                    form->layouts[e] ? upper(writer, form->layouts[e]->name) : "COUNT");
    text_putc(&shape, '}');
    return intern(&shape, &writer->shapes);
}

static void write_set(struct writer *writer, const char *name)
{
    struct text *out = &writer->out;
    unsigned layouts = write_layouts(writer);
    unsigned renames = write_renames(writer);
    text_printf(out,
                "const struct isa_set isa_%s = {\n    shared_%u, shared_%u, COUNT_OF(shared_%u),\n",
                name, renames, layouts, layouts);
    VEC_EACH(const struct table_op, op, &writer->table->ops) {
        const struct table_form *form = &op->forms[writer->set];
        const char *constant = upper(writer, op->name);
        if (form->opcode != TABLE_ABSENT)
            text_printf(out, "    .opcodes[%s] = %u, .shapes[%s] = %u,\n", constant,
                        base_opcode(writer, form), constant, shape_of(writer, form));
    }
    text_puts(out, "};\n\n");
}

static void write_tables(struct writer *writer)
{
    write_ops(writer);
    shape_of(writer, &(struct table_form){0}); /* number 0 is that of an absent instruction */
    for (; writer->set < writer->table->sets.count; writer->set++) {
        writer->generation = writer->table->sets.items[writer->set].generation;
        write_set(writer, writer->table->sets.items[writer->set].name);
    }
    text_puts(&writer->out, "const struct isa_shape isa_shapes[] = {\n");
    VEC_EACH(table_name, shape, &writer->shapes)
        text_printf(&writer->out, "    {%s},\n", *shape);
    text_puts(&writer->out,
              "};\n_Static_assert(COUNT_OF(isa_shapes) <= 256, \"a shape's number is a byte\");\n");
}

void generate_isa(struct arena *arena, char **paths, unsigned path_count)
{
    void (*const outputs[])(struct writer *) = {write_header, write_tables};
    struct isa_table table =
        isa_table_read(arena, paths + COUNT_OF(outputs), path_count - COUNT_OF(outputs));
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        struct writer writer = {.table = &table, .out = {.arena = arena}};
        text_puts(&writer.out, "/* Generated by gcnc-gen from target/tables. Do not edit. */\n");
        outputs[i](&writer);
        source_write(paths[i], &writer.out);
    }
}
