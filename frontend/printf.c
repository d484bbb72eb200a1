/* printf.c: OpenCL's printf and Vulkan's debugPrintfEXT, as a format and a record of dwords.
 *
 * The format goes into shader_info as a code object lists it, under a number made from the id of
 * the call, which no other kernel of the module can give to another format. docs/opencl.md has the
 * layout of a record.
 *
 * Strings must be known here. LLVM's optimiser merges calls that differ only in one, so a string
 * may also be a choice among literals, which its address then tells apart.
 */
#include "frontend/handlers.h"
#include "frontend/kernel.h"
#include "frontend/maths.h"
#include "support/printf_format.h"

enum { FORMAT_OPERAND = 2, MAX_RECORD_BYTES = 16 << 10, MAX_CHOICES = 256 };

struct literal {
    const char *text;
    ir_ref address;
};

/* What a string operand may be. */
struct choices {
    ir_ref address; /* 0 in a shader */
    VEC(struct literal) literals;
};

struct call {
    struct reader *r;
    u32_vec record;
    struct text sizes, format;
    uint32_t argument_count;
};

static void add_dword(struct call *call, ir_ref dword)
{
    CHECK_LIMIT(call->r, call->record.count < MAX_RECORD_BYTES / DWORD_BYTES,
                "the arguments of printf take over %d bytes", MAX_RECORD_BYTES);
    VEC_PUSH(call->r->arena, &call->record, dword);
}

static void end_argument(struct call *call, uint32_t first_dword)
{
    text_printf(&call->sizes, "%u:", (call->record.count - first_dword) * DWORD_BYTES);
    call->argument_count++;
}

/* ---- Strings ---- */

static void add_once(struct reader *r, u32_vec *values, ir_ref value)
{
    spend(r, values->count);
    VEC_EACH(const ir_ref, known, values)
        if (*known == value)
            return;
    CHECK_LIMIT(r, values->count < MAX_CHOICES, "a string of printf is one of over %d values",
                MAX_CHOICES);
    VEC_PUSH(r->arena, values, value);
}

/* Follows selects and phis. A loop's phi has no operands yet. */
static void find_literals(struct reader *r, struct choices *choices)
{
    u32_vec values = {0};

    add_once(r, &values, choices->address);
    for (uint32_t i = 0; i < values.count; i++) {
        struct ir_inst *inst = ir_at(&r->b->function, values.items[i]);
        struct ir_args args = ir_args(&r->b->function, inst);
        if (args.count && (inst->op == IR_PHI || inst->op == IR_SELECT)) {
            for (uint32_t arg = inst->op == IR_SELECT; arg < args.count; arg++)
                add_once(r, &values, args.items[arg]);
            continue;
        }
        struct literal found = {0};
        if (!(found.text = spv_string_at(r, values.items[i], &found.address)))
            UNSUPPORTED(r, "unsupported: a string of printf that is not a known literal");
        VEC_PUSH(r->arena, &choices->literals, found);
    }
}

static struct choices string_operand(struct reader *r, uint32_t index)
{
    struct choices choices = {0};

    if (!r->is_kernel) {
        const char *text = spv_named_string(r, index);
        spend(r, (uint32_t)strlen(text));
        VEC_PUSH(r->arena, &choices.literals, (struct literal){text, 0});
        return choices;
    }
    struct value pointer = operand(r, index);
    CHECK(r, pointer.type->is_address, "%%%u is not a pointer to a string", literal(r, index));
    choices.address = *pointer.refs;
    find_literals(r, &choices);
    return choices;
}

/* With zeros after its end. */
static uint32_t dword_of(const char *string, size_t length, size_t at)
{
    uint32_t dword = 0;

    for (size_t i = 0; i < DWORD_BYTES && at + i < length; i++)
        dword |= (uint32_t)(uint8_t)string[at + i] << 8 * i;
    return dword;
}

/* It takes the room of the longest choice. */
static void add_string(struct call *call, struct choices choices)
{
    struct ir_builder *b = call->r->b;
    uint32_t first = call->record.count;

    VEC_EACH(const struct literal, choice, &choices.literals) {
        size_t length = strlen(choice->text);
        bool is_first = choice == choices.literals.items;
        ir_ref taken = is_first ? 0 : ir_op2(b, IR_IEQ, choices.address, choice->address);
        while (call->record.count - first <= length / DWORD_BYTES)
            add_dword(call, ir_i32(b, 0));
        spend(call->r, call->record.count - first);
        for (uint32_t i = first; i < call->record.count; i++) {
            ir_ref dword =
                ir_i32(b, dword_of(choice->text, length, (size_t)(i - first) * DWORD_BYTES));
            ir_ref *place = &call->record.items[i];
            *place = taken ? ir_op3(b, IR_SELECT, taken, dword, *place) : dword;
        }
    }
}

/* ---- Records ---- */

/* Narrow numbers take a dword. So does a float that C has promoted to double. */
static void add_scalar(struct call *call, const struct printf_conversion *conversion,
                       const struct type *type, ir_ref x)
{
    struct ir_builder *b = call->r->b;
    const struct ir_inst *inst = ir_peek(b, x);

    if (inst->type == IR_I1)
        x = bool_to_int(b, IR_I32, x);
    else if (type->kind == TYPE_FLOAT && inst->op == IR_FTOF && inst->type == IR_I64)
        x = inst->arg[0];
    if (ir_type_of(b, x) < IR_I32)
        x = type->component == TYPE_FLOAT
                ? ir_convert(b, IR_FTOF, IR_I32, x)
                : ir_resize(b, IR_I32, x, strchr("di", conversion->letter));
    for (uint32_t i = 0; i < ir_type_bytes(ir_type_of(b, x)) / DWORD_BYTES; i++)
        add_dword(call, ir_extract(b, IR_I32, x, i));
}

static void add_numbers(struct call *call, const struct printf_conversion *conversion,
                        struct value value)
{
    bool is_pointer = value.type->kind == TYPE_POINTER && !value.type->holds_descriptor;

    CHECK(call->r,
          is_pointer
              ? conversion->components == 1
              : value.type->component != TYPE_VOID && value.type->scalars == conversion->components,
          "argument %u of printf does not suit its conversion", call->argument_count + 1);
    for (uint32_t i = 0; i < value.type->scalars; i++)
        add_scalar(call, conversion, value.type, value.refs[i]);
    if (conversion->components == 3)
        add_scalar(call, conversion, value.type, ir_const(call->r->b, value.type->scalar, 0));
}

/* The host would take a backslash before such as `n` for an escape, so it becomes an argument. */
static void add_character(struct call *call, const char *at)
{
    if (!printf_is_escape(at)) {
        printf_escape(&call->format, *at);
        return;
    }
    text_puts(&call->format, "%c");
    add_dword(call, ir_i32(call->r->b, '\\'));
    end_argument(call, call->record.count - 1);
}

static void read_format(struct call *call, const char *format)
{
    struct reader *r = call->r;
    uint32_t next_operand = FORMAT_OPERAND + 1;

    for (const char *at = format; *at;) {
        struct printf_conversion conversion = printf_conversion_at(at);
        uint32_t first_dword = call->record.count;
        if (!conversion.letter) {
            if (at[0] == '%' && at[1] == '%')
                add_character(call, at++);
            add_character(call, at++);
            continue;
        }
        CHECK(r, next_operand < r->inst.count, "printf has fewer arguments than conversions");
        if (conversion.letter == 's')
            add_string(call, string_operand(r, next_operand++));
        else
            add_numbers(call, &conversion, operand(r, next_operand++));
        end_argument(call, first_dword);
        text_append(&call->format, at, conversion.length);
        at += conversion.length;
    }
    if (!r->is_kernel && (!*format || format[strlen(format) - 1] != '\n'))
        add_character(call, "\n"); /* each call is a message of its own */
}

/* `choice` counts the formats of one call. */
static ir_ref emit_printf(struct reader *r, const char *format, uint32_t choice)
{
    struct ir_module *module = r->module;
    struct call call = {r, .sizes.arena = r->arena, .format.arena = r->arena};
    struct text listed = {.arena = module->arena};
    uint64_t id =
        r->first_linked_id + r->words[r->inst.word + TYPED_RESULT] + choice * r->root->linked_ids;

    CHECK_LIMIT(r, id <= UINT32_MAX, "printf has too many formats to number");
    add_dword(&call, ir_i32(r->b, (uint32_t)id));
    read_format(&call, format);
    text_printf(&listed, "%u:%u:%s%s", (uint32_t)id, call.argument_count, text_string(&call.sizes),
                text_string(&call.format));
    VEC_PUSH(module->arena, &module->info->printf_formats,
             (struct printf_format){text_string(&listed)});
    return ir_emit_list(r->b, &(struct ir_inst){.op = IR_PRINTF, .type = IR_I32}, call.record.items,
                        call.record.count);
}

static ir_ref emit_chosen_printf(struct reader *r, const struct choices *formats)
{
    struct ir_builder *b = r->b;
    struct ir_target done = {.label = ir_new_label(b)};
    u32_vec statuses = {0};

    for (uint32_t i = 0; i < formats->literals.count; i++) {
        const struct literal *format = &formats->literals.items[i];
        struct ir_target taken = {.label = ir_new_label(b)}, other = {.label = ir_new_label(b)};
        if (i + 1 < formats->literals.count)
            ir_branch(b, ir_op2(b, IR_IEQ, formats->address, format->address), taken, other);
        else
            ir_jump(b, taken);
        if (ir_begin_block(b, taken.label)) {
            ir_ref status = emit_printf(r, format->text, i);
            VEC_PUSH(r->arena, &statuses, status);
            ir_jump(b, done);
        }
        if (!ir_begin_block(b, other.label))
            break;
    }
    ir_begin_block(b, done.label);
    return ir_phi(b, statuses.items, statuses.count);
}

void spv_printf(struct reader *r)
{
    struct choices formats = string_operand(r, FORMAT_OPERAND);
    ir_ref status = formats.literals.count == 1 ? emit_printf(r, formats.literals.items->text, 0)
                                                : emit_chosen_printf(r, &formats);

    if (!r->is_kernel)
        return;
    expect_result(r, r->inst.type->kind == TYPE_INT && r->inst.type->scalar == IR_I32);
    *new_result(r) = status;
}
