/* print.c: writes the IR as text.
 *
 * Broken IR is when a dump is needed most, so an operand or a field that makes no sense is written
 * as `?`, not followed.
 */
#include "ir/syntax.h"
#include "ir/text.h"
#include "support/shader_info_text.h"
#include "support/soft_float.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    UNNUMBERED = INT32_MAX,
    INDENT = 4,
    DEEPEST_INDENTED_LOOP = 8,
    COMMENT_COLUMN = 48,
    LARGEST_DECIMAL = 9999, /* larger integers are likelier to be bit patterns */
    MOST_DECIMAL_PLACES = 12,
};

struct printer {
    struct text *out;
    const struct ir_module *module;
    const struct ir_function *function;
    const uint32_t *numbers;
};

#define NAME_IN(names, index) ((index) < COUNT_OF(names) && (names)[index] ? (names)[index] : "?")

static void print_flags(struct text *out, const char *const *names, size_t count, uint32_t flags)
{
    for (; flags; flags &= flags - 1)
        text_printf(out, " %s", lowest_bit(flags) < count ? names[lowest_bit(flags)] : "?");
}

/* ---- Operands ---- */

static enum ir_type type_of(const struct printer *p, ir_ref ref)
{
    return ref < p->function->insts.count ? ir_at(p->function, ref)->type : IR_VOID;
}

static enum ir_type suffix_of(const struct printer *p, const struct ir_inst *inst)
{
    return ir_ops[inst->op].result == 'b' ? type_of(p, inst->arg[0]) : inst->type;
}

/* Writes a float with the fewest places that read back as the same bits, if any do. Soft floats
 * keep the host program's locale and float mode out of it. */
static bool print_decimal(struct text *out, struct soft_format format, uint64_t bits)
{
    const struct soft_format wide = {.bits = 64};
    uint64_t magnitude = bits & ~soft_sign_bit(format), scale = 10, read_back;
    char digits[48];

    for (int places = 1; places <= MOST_DECIMAL_PLACES; places++, scale *= 10) {
        uint64_t scaled = soft_multiply(wide, soft_convert(wide, format, magnitude),
                                        soft_make(wide, false, scale, 0));
        uint64_t number =
            soft_to_integer(wide, soft_round(wide, scaled, SOFT_NEAREST_EVEN), 64, false);

        if (number == UINT64_MAX)
            break;
        snprintf(digits, sizeof digits, "%s%" PRIu64 ".%0*" PRIu64, magnitude == bits ? "" : "-",
                 number / scale, places, number % scale);
        if (soft_parse(format, digits, &read_back) && read_back == bits) {
            text_puts(out, digits);
            return true;
        }
    }
    return false;
}

static void print_constant(struct text *out, const struct ir_inst *constant, bool as_float)
{
    unsigned width = constant->type < IR_I64 ? ir_type_bits(constant->type) : 64;
    uint64_t bits = ir_const_bits(constant);
    int64_t number = width ? sign_extend(bits, width) : 0;

    if (constant->type == IR_I1)
        text_puts(out, bits ? "true" : "false");
    else if (!as_float && number >= -LARGEST_DECIMAL && number <= LARGEST_DECIMAL)
        text_printf(out, "%" PRId64, number);
    else if (!as_float || width < 16 ||
             !print_decimal(out, (struct soft_format){.bits = width}, bits))
        text_printf(out, "0x%" PRIx64, bits);
}

static void print_operand(const struct printer *p, const struct ir_inst *inst, uint32_t index)
{
    ir_ref ref = ir_args(p->function, (struct ir_inst *)inst).items[index];
    const struct ir_inst *operand = ir_at(p->function, ref < p->function->insts.count ? ref : 0);
    char letter = ir_operand_letter(inst, index);

    if (!ir_is_literal(operand)) {
        if (operand->op == IR_NOP || p->numbers[ref] == UNNUMBERED)
            text_puts(p->out, "%?");
        else
            text_printf(p->out, "%%%u", p->numbers[ref]);
        return;
    }
    if (operand->type != ir_letter_type(letter, suffix_of(p, inst)))
        text_printf(p->out, "%s ", NAME_IN(ir_type_names, operand->type));
    if (operand->op == IR_UNDEF)
        text_puts(p->out, "undef");
    else
        print_constant(p->out, operand, ir_letter_is_float(letter));
}

static void print_address(const struct printer *p, const struct ir_inst *inst)
{
    text_printf(p->out, " %s[", NAME_IN(ir_space_names, inst->space));
    print_operand(p, inst, 0);
    text_puts(p->out, ", ");
    print_operand(p, inst, 1);
    if (inst->imm)
        text_printf(p->out, " + %u", inst->imm);
    text_putc(p->out, ']');
}

static void print_incoming(const struct printer *p, const struct ir_inst *phi)
{
    const u32_vec *preds = &ir_block_at(p->function, phi->block)->preds;

    for (uint32_t i = 0; i < phi->list.count; i++) {
        text_puts(p->out, i ? ", [" : " [");
        if (i < preds->count)
            text_printf(p->out, "b%u: ", preds->items[i]);
        print_operand(p, phi, i);
        text_putc(p->out, ']');
    }
}

static void print_image(const struct printer *p, const struct ir_inst *inst)
{
    struct ir_image image = ir_image_of(inst, NULL);

    if (inst->op == IR_IMAGE_READ)
        text_printf(p->out, " %s", NAME_IN(ir_image_action_names, image.action));
    text_printf(p->out, " %s %s", NAME_IN(ir_image_shape_names, image.shape),
                NAME_IN(ir_image_channel_names, image.channels));
    for (uint32_t i = 0; i < inst->list.count; i++) {
        enum ir_image_operand operand = ir_image_operand_at(inst, i);
        text_printf(p->out, "%s%s: ", i ? ", " : " [", NAME_IN(ir_image_operand_names, operand));
        print_operand(p, inst, i);
    }
    text_putc(p->out, ']');
}

static void print_fetch(const struct printer *p, uint32_t imm)
{
    text_printf(p->out, ", #%u", imm % (1 << IR_FETCH_DATA_SHIFT));
    if (imm >> IR_FETCH_DATA_SHIFT)
        text_printf(p->out, " format %u, %u",
                    imm % (1 << IR_FETCH_NUMBER_SHIFT) >> IR_FETCH_DATA_SHIFT,
                    imm >> IR_FETCH_NUMBER_SHIFT);
}

/* The operands, then the targets or the immediate, with commas between. */
static void print_operands(const struct printer *p, const struct ir_inst *inst)
{
    uint32_t count = ir_args(p->function, (struct ir_inst *)inst).count, done = 0;

    if (ir_has_trait(inst, IR_TRAIT_MEMORY)) {
        print_address(p, inst);
        done = 2;
    }
    for (; done < count; done++) {
        text_puts(p->out, done ? ", " : " ");
        print_operand(p, inst, done);
    }
    for (unsigned i = 0; i < ir_target_count(inst->op); i++, done++)
        text_printf(p->out, "%s b%u", done ? "," : "",
                    ir_block_at(p->function, inst->block)->succ[i]);
    if (inst->op == IR_FETCH)
        print_fetch(p, inst->imm);
    else if (ir_has_trait(inst, IR_TRAIT_HAS_IMM) && inst->op != IR_CALL && inst->op != IR_EXPORT)
        text_printf(p->out, "%s #%u", done ? "," : "", inst->imm);
}

/* ---- Instructions ---- */

static void print_operation(const struct printer *p, const struct ir_inst *inst)
{
    text_puts(p->out, ir_ops[inst->op].name);
    if (ir_has_suffix(inst->op))
        text_printf(p->out, ".%s", NAME_IN(ir_type_names, suffix_of(p, inst)));
    if (ir_has_combine(inst->op))
        text_printf(p->out, " %s", NAME_IN(ir_combine_names, inst->mode));
    if (inst->op == IR_CALL)
        text_printf(p->out, " @%u", inst->imm);
    if (inst->op == IR_EXPORT)
        text_printf(p->out, " %s %s%s",
                    NAME_IN(ir_export_target_names, inst->imm % EXPORT_TARGET_COUNT),
                    NAME_IN(ir_export_format_names, inst->imm >> IR_EXPORT_FORMAT_SHIFT),
                    inst->imm & IR_EXPORT_DONE ? " done" : "");

    switch (inst->op) {
    case IR_PHI: print_incoming(p, inst); break;
    case IR_IMAGE_READ:
    case IR_IMAGE_WRITE:
    case IR_IMAGE_ATOMIC: print_image(p, inst); break;
    case IR_BUILTIN: text_printf(p->out, " %s", NAME_IN(ir_builtin_names, inst->imm)); break;
    case IR_STAGE_VALUE:
        text_printf(p->out, " %s", NAME_IN(ir_stage_value_names, inst->imm));
        break;
    case IR_FENCE: print_flags(p->out, ir_fence_names, COUNT_OF(ir_fence_names), inst->imm); break;
    default: print_operands(p, inst);
    }
}

static void print_inst(const struct printer *p, ir_ref ref)
{
    const struct ir_inst *inst = ir_at(p->function, ref);

    if (p->numbers[ref] != UNNUMBERED) {
        text_printf(p->out, "%%%u", p->numbers[ref]);
        if (p->module->form & IR_FORM_BANKS && inst->bank != IR_BANK_NONE)
            text_printf(p->out, ":%s", NAME_IN(ir_bank_names, inst->bank));
        text_puts(p->out, " = ");
    }
    print_operation(p, inst);
    if (ir_has_trait(inst, IR_TRAIT_MEMORY))
        text_printf(p->out, " align %u", 1u << inst->align_log2 % 32);
    print_flags(p->out, ir_flag_names, COUNT_OF(ir_flag_names), inst->flags);
    if (p->module->form & IR_FORM_DIVERGENCE && inst->divergent)
        text_puts(p->out, " divergent");
    if (ir_is_ordered(inst))
        origin_print(p->out, inst->origin);
}

void ir_print_inst(struct text *out, const struct ir_module *module,
                   const struct ir_function *function, const uint32_t *numbers, ir_ref ref)
{
    print_inst(&(struct printer){out, module, function, numbers}, ref);
}

static void print_name(struct text *out, const struct ir_function *function)
{
    text_quote(out, function->name ? function->name : "");
}

/* Says what an index into one of the module's tables stands for. */
static void print_comment(const struct printer *p, const struct ir_inst *inst)
{
    if (inst->op == IR_DESCRIPTOR && inst->imm < p->module->info->bindings.count) {
        const gcnc_binding *binding = &p->module->info->bindings.items[inst->imm];
        text_pad_to(p->out, COMMENT_COLUMN);
        text_printf(p->out, "; binding %u:%u", binding->set, binding->binding);
    } else if (inst->op == IR_CALL && inst->imm < p->module->functions.count) {
        text_pad_to(p->out, COMMENT_COLUMN);
        text_puts(p->out, "; ");
        print_name(p->out, &p->module->functions.items[inst->imm]);
    }
}

static void print_line(const struct printer *p, int indent, ir_ref ref)
{
    text_printf(p->out, "%*s", indent, "");
    print_inst(p, ref);
    print_comment(p, ir_at(p->function, ref));
    text_putc(p->out, '\n');
}

/* ---- Blocks and functions ---- */

static void print_block(const struct printer *p, uint32_t index, uint32_t loop_depth)
{
    const struct ir_block *block = ir_block_at(p->function, index);
    int indent = INDENT * (int)min_u32(loop_depth, DEEPEST_INDENTED_LOOP);

    text_printf(p->out, "%*sb%u:", indent, "", index);
    if (block->loop_end)
        text_printf(p->out, " loop to b%u", block->loop_end - 1);
    if (block->loop_hint != IR_LOOP_PLAIN)
        text_printf(p->out, " %s", NAME_IN(ir_loop_hint_names, block->loop_hint));
    if (p->module->form & IR_FORM_DIVERGENCE && block->reconverges)
        text_puts(p->out, " reconverges");
    if (block->preds.count)
        text_pad_to(p->out, COMMENT_COLUMN);
    for (uint32_t i = 0; i < block->preds.count; i++)
        text_printf(p->out, "%s b%u", i ? "," : "; from", block->preds.items[i]);
    text_putc(p->out, '\n');

    VEC_EACH(const uint32_t, phi, &block->phis)
        print_line(p, indent + INDENT, *phi);
    IR_EACH_INST(p->function, block, ref)
        print_line(p, indent + INDENT, ref);
}

const uint32_t *ir_number_values(struct arena *arena, const struct ir_function *function)
{
    uint32_t *numbers = ARENA_NEW(arena, uint32_t, function->insts.count), next = 0;

    for (ir_ref ref = 0; ref < function->insts.count; ref++)
        numbers[ref] = UNNUMBERED;
    VEC_EACH(const struct ir_block, block, &function->blocks) {
        VEC_EACH(const uint32_t, phi, &block->phis)
            numbers[*phi] = next++;
        IR_EACH_INST(function, block, ref)
            if (ir_has_name(ir_at(function, ref)->op))
                numbers[ref] = next++;
    }
    return numbers;
}

static void print_function(struct text *out, const struct ir_module *module, uint32_t index)
{
    const struct ir_function *function = &module->functions.items[index];
    struct printer p = {out, module, function, ir_number_values(module->scratch, function)};
    u32_vec loop_ends = {0};

    text_printf(out, "\nfunction @%u ", index);
    print_name(out, function);
    text_puts(out, function->dont_inline ? " dont_inline\n" : "\n");
    for (uint32_t block = 0; block < function->blocks.count; block++) {
        ir_track_loops(module->scratch, &loop_ends, ir_block_at(function, block), block);
        print_block(&p, block, loop_ends.count);
    }
}

static void print_slot(struct text *out, const struct ir_slot *slot, uint32_t index)
{
    text_printf(out, "slot #%u bytes %u align %u%s", index, slot->bytes, slot->align_bytes,
                slot->is_global ? " global" : "");
    if (slot->name) {
        text_putc(out, ' ');
        text_quote(out, slot->name);
    }
    text_putc(out, '\n');
}

void ir_print(struct text *out, const struct ir_module *module)
{
    text_printf(out, "%s %d\n", IR_TEXT_MAGIC, IR_TEXT_VERSION);
    if (module->form) {
        text_puts(out, "form");
        print_flags(out, ir_form_names, COUNT_OF(ir_form_names), module->form);
        text_putc(out, '\n');
    }
    shader_info_print(out, module->info);
    for (uint32_t i = 0; i < module->slots.count; i++)
        print_slot(out, &module->slots.items[i], i);
    shader_data_print(out, module->data.items, module->data.count);
    for (uint32_t i = 0; i < module->functions.count; i++)
        print_function(out, module, i);
}
