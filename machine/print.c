/* print.c: machine IR to text.
 *
 * The verifier's messages come through here, so nothing is trusted: whatever is out of range is
 * shown as a number.
 */
#include "machine/syntax.h"
#include "machine/text.h"
#include "support/shader_info_text.h"

enum { COMMENT_COLUMN = 32 };

static void print_name(struct text *out, struct mir_names names, unsigned index)
{
    if (index < names.count)
        text_puts(out, names.items[index]);
    else
        text_printf(out, "?%u", index);
}

static void print_flags(struct text *out, struct mir_names names, unsigned flags)
{
    for (; flags; flags &= flags - 1) {
        text_putc(out, ' ');
        print_name(out, names, lowest_bit(flags));
    }
}

/* ---- Operands ---- */

static void print_reg(struct text *out, unsigned reg, unsigned dwords)
{
    for (const struct mir_named_reg *named = mir_named_regs; named->name; named++) {
        if (named->reg == reg && named->dwords == dwords) {
            text_puts(out, named->name);
            return;
        }
    }
    char bank = reg >= ISA_REG_VGPR0 ? 'v' : 's';
    unsigned number = reg >= ISA_REG_VGPR0 ? reg - ISA_REG_VGPR0 : reg;
    if (dwords == 1)
        text_printf(out, "%c%u", bank, number);
    else
        text_printf(out, "%c[%u:%d]", bank, number, (int)(number + dwords) - 1);
}

static void print_class(struct text *out, struct mir_class class_)
{
    if (class_.accumulates)
        text_puts(out, ":accumulator");
    else if (class_.is_mask)
        text_puts(out, ":mask");
    else
        text_printf(out, ":%c%u", class_.bank == MIR_VGPR ? 'v' : 's', class_.dwords);
}

static void print_value(struct text *out, const struct mir_program *program,
                        const struct mir_operand *operand, bool is_def)
{
    text_printf(out, "%%%u", operand->value);
    if (is_def && operand->value < program->values.count)
        print_class(out, mir_class_of(program, operand->value));
    if (operand->reg != ISA_REG_NONE) {
        text_putc(out, '@');
        print_reg(out, operand->reg, operand->dwords);
    }
}

static void print_inline_constant(struct text *out, const struct mir_operand *operand)
{
    uint32_t usual_bits = mir_usual_bits(operand->reg, operand->dwords);

    if (operand->reg < ISA_REG_HALF) {
        text_printf(out, "%d", (int32_t)usual_bits);
    } else {
        unsigned index = operand->reg - ISA_REG_HALF;
        text_printf(out, "%s%s", index % 2 ? "-" : "", mir_float_names.items[index & ~1u]);
    }
    if (operand->value != usual_bits)
        text_printf(out, "(0x%x)", operand->value);
}

static void print_constant(struct text *out, const struct mir_operand *operand)
{
    if (isa_is_inline_constant(operand->reg))
        print_inline_constant(out, operand);
    else
        text_printf(out, "%s0x%x", operand->reg == ISA_REG_LITERAL ? "" : "?", operand->value);
}

static void print_operand(struct text *out, const struct mir_program *program,
                          const struct mir_inst *inst, uint32_t index)
{
    const struct mir_operand *operand = &inst->operands[index];
    bool is_def = index < inst->def_count;

    if (operand->fixed)
        text_puts(out, "fixed ");
    if (operand->tied)
        text_puts(out, "tied ");
    switch (operand->kind) {
    case MIR_NONE: text_puts(out, "off"); return;
    case MIR_VALUE: print_value(out, program, operand, is_def); return;
    case MIR_REG: print_reg(out, operand->reg, operand->dwords); return;
    case MIR_CONSTANT: print_constant(out, operand); break;
    case MIR_UNDEF: text_puts(out, "undef"); break;
    case MIR_WAVE_VGPR: text_puts(out, operand->value ? "second_wave_vgpr" : "wave_vgpr"); return;
    case MIR_SCRATCH: text_puts(out, "scratch"); break;
    default: text_printf(out, "?%u", operand->kind);
    }
    if (operand->dwords != mir_usual_dwords(inst, index - inst->def_count))
        text_printf(out, ":%u", operand->dwords);
}

/* ---- Instructions ---- */

/* Whether the counts say all that the immediate holds. */
static bool print_wait(struct text *out, const struct target *target, int32_t immediate)
{
    struct isa_wait none = isa_wait_none(target);
    struct isa_wait wait = isa_wait_unpack(target, (uint16_t)immediate);

    if (isa_wait_pack(target, wait) != immediate)
        return false;
    if (wait.vm != none.vm)
        text_printf(out, " vmcnt(%u)", wait.vm);
    if (wait.exp != none.exp)
        text_printf(out, " expcnt(%u)", wait.exp);
    if (wait.lgkm != none.lgkm)
        text_printf(out, " lgkmcnt(%u)", wait.lgkm);
    return true;
}

static void print_offset(struct text *out, const struct mir_program *program,
                         const struct mir_inst *inst)
{
    int32_t offset = inst->mods.offset;

    if (mir_is_branch(inst)) {
        text_printf(out, " b%u", (uint32_t)offset);
    } else if (inst->op == S_WAITCNT) {
        if (!print_wait(out, program->target, offset))
            text_printf(out, " imm:%d", offset);
    } else if (offset || inst->op == P_SPILL || inst->op == P_RELOAD) {
        text_printf(out, " %s:%d", mir_offset_name(inst), offset);
    }
}

void mir_print_inst(struct text *out, const struct mir_program *program,
                    const struct mir_inst *inst)
{
    for (uint32_t i = 0; i < inst->def_count; i++) {
        print_operand(out, program, inst, i);
        text_puts(out, i + 1 < inst->def_count ? ", " : " = ");
    }
    if (mir_is_pseudo(inst))
        print_name(out, mir_pseudo_names, inst->op - P_START);
    else
        text_puts(out, isa_ops[inst->op].name);
    print_name(out, mir_encoding_suffixes, inst->encoding);
    for (uint32_t i = 0; i < inst->use_count; i++) {
        text_puts(out, i ? ", " : " ");
        print_operand(out, program, inst, inst->def_count + i);
    }

    print_offset(out, program, inst);
    for (const struct mir_field *field = mir_fields; field->name; field++)
        if (mir_has_field(inst, field) && mir_get_field(inst, field))
            text_printf(out, " %s:%u", field->name, mir_get_field(inst, field));
    print_flags(out, mir_mod_names, inst->mods.flags);
    print_flags(out, mir_flag_names, inst->flags);
    if (inst->mark && program->info->keeps_lines)
        text_printf(out, " %s", code_mark_names[inst->mark]);
    origin_print(out, inst->origin);
}

/* ---- Programs ---- */

static void print_blocks(struct text *out, const char *lead, const uint32_t *blocks, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        text_printf(out, "%sb%u", i ? ", " : lead, blocks[i]);
}

static uint32_t succ_count(const struct mir_edges *edges)
{
    return min_u32(edges->succ_count, COUNT_OF(edges->succ));
}

static void print_block(struct text *out, const struct mir_program *program, uint32_t index)
{
    const struct mir_block *block = mir_block_at(program, index);
    const u32_vec *lane_preds = &block->lane.preds;
    const u32_vec *wave_preds = &block->wave.preds;

    text_printf(out, "\nb%u:", index);
    if (block->loop_depth)
        text_printf(out, " depth %u", block->loop_depth);
    print_blocks(out, " -> ", block->lane.succ, succ_count(&block->lane));
    if (lane_preds->count || wave_preds->count) {
        text_pad_to(out, COMMENT_COLUMN);
        print_blocks(out, "; lanes from ", lane_preds->items, lane_preds->count);
        print_blocks(out, "; wave from ", wave_preds->items, wave_preds->count);
    }
    text_putc(out, '\n');

    VEC_EACH(const struct mir_inst, inst, &block->insts) {
        text_puts(out, "    ");
        mir_print_inst(out, program, inst);
        text_putc(out, '\n');
    }
}

static void print_target(struct text *out, const struct target *target)
{
    text_printf(out, "target %s ", target->processor->id.name);
    print_name(out, mir_abi_names, target->abi);
    for (uint32_t rest = target->features ^ target->processor->features; rest; rest &= rest - 1) {
        unsigned bit = lowest_bit(rest);
        text_printf(out, " %c%s", target->features >> bit & 1 ? '+' : '-',
                    target_feature_at(bit)->name);
    }
    text_putc(out, '\n');
}

static void print_next_value(struct text *out, const struct mir_program *program)
{
    if (program->values.count && program->form != MIR_FORM_HARDWARE)
        text_printf(out, "next_value %%%u\n", program->values.count);
}

static void print_count(struct text *out, const char *name, uint32_t count)
{
    if (count)
        text_printf(out, "%s %u\n", name, count);
}

static void print_callee(struct text *out, const struct mir_program *callee)
{
    text_printf(out, "\nfunction %u\n", mir_function_index(callee));
    print_next_value(out, callee);
    print_count(out, "spilled_sgprs", callee->info->spilled_sgprs);
    print_count(out, "spilled_vgprs", callee->info->spilled_vgprs);
    for (uint32_t index = 0; index < callee->blocks.count; index++)
        print_block(out, callee, index);
}

void mir_print(struct text *out, const struct mir_program *program)
{
    text_printf(out, MIR_TEXT_MAGIC " %d\n", MIR_TEXT_VERSION);
    print_target(out, program->target);
    text_puts(out, "form ");
    print_name(out, mir_form_names, program->form);
    text_putc(out, '\n');
    print_next_value(out, program);
    print_count(out, "spare_sgprs", program->spare_sgprs);
    shader_info_print(out, program->info);
    shader_data_print(out, program->data.items, program->data.count);
    for (uint32_t index = 0; index < program->blocks.count; index++)
        print_block(out, program, index);
    VEC_EACH(const struct mir_program, callee, &program->callees)
        print_callee(out, callee);
}

static void print_edges(struct text *out, uint32_t from, const struct mir_edges *edges,
                        const char *attributes)
{
    for (uint32_t i = 0; i < succ_count(edges); i++)
        text_printf(out, "    b%u -> b%u%s;\n", from, edges->succ[i], attributes);
}

static void print_function_graph(struct text *out, const struct mir_program *program)
{
    text_puts(out, "digraph mir {\n    node [shape=box, fontname=monospace];\n");
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const struct mir_block *block = mir_block_at(program, index);

        text_printf(out, "    b%u [label=\"b%u:\\l", index, index);
        VEC_EACH(const struct mir_inst, inst, &block->insts) {
            mir_print_inst(out, program, inst);
            text_puts(out, "\\l");
        }
        text_puts(out, "\"];\n");
        print_edges(out, index, &block->lane, "");
        print_edges(out, index, &block->wave, " [style=dashed, color=blue]");
    }
    text_puts(out, "}\n");
}

void mir_print_graph(struct text *out, const struct mir_program *program)
{
    for (uint32_t index = 0; index < mir_function_count(program); index++)
        print_function_graph(out, mir_function_at(program, index));
}
