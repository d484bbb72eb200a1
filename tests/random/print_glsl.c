/* print_glsl.c: a program's tree as GLSL. */
#include "tests/random/program.h"

#include <inttypes.h>
#include <math.h>

/* The functions that operations.def calls. A shader gets those that it mentions. */
static const struct {
    const char *name, *definition;
} helpers[] = {
    {"umul_high",
     "uint umul_high(uint a, uint b) { uint h, l; umulExtended(a, b, h, l); return h; }"},
    {"smul_high", "int smul_high(int a, int b) { int h, l; imulExtended(a, b, h, l); return h; }"},
    {"add_with_carry",
     "uint add_with_carry(uint a, uint b) { uint c, s = uaddCarry(a, b, c); return s + c; }"},
    {"sub_with_borrow",
     "uint sub_with_borrow(uint a, uint b) { uint c, d = usubBorrow(a, b, c); return d - c; }"},
    {"rounded_twice", "uint rounded_twice(uint a, uint b, uint c) {\n"
                      "  vec3 f = uintBitsToFloat(uvec3(a, b, c) & 0x83ffffffu | 0x3c000000u);\n"
                      "  precise float result = f.x * f.y + f.z;\n"
                      "  return floatBitsToUint(result);\n"
                      "}"},
    {"fold_ballot", "uint fold_ballot(uvec4 ballot) { return ballot.x + ballot.y * 3u; }"},
    {"is_active", "bool is_active(uint lane) {\n"
                  "  uvec4 ballot = subgroupBallot(true);\n"
                  "  return lane < gl_SubgroupSize && subgroupBallotBitExtract(ballot, lane);\n"
                  "}"},
};

static const char *const combine_names[OP_COUNT] = {
    [OP_ADD] = "Add", [OP_MUL] = "Mul", [OP_MIN] = "Min",           [OP_MAX] = "Max",
    [OP_AND] = "And", [OP_OR] = "Or",   [OP_EXCHANGE] = "Exchange", [OP_COMP_SWAP] = "CompSwap",
    [OP_XOR] = "Xor",
};

static void print_type(struct text *out, struct type type)
{
    static const char *const names[] = {
        [BOOL] = "bool", [UINT] = "uint", [SINT] = "int", [FLOAT] = "float"};
    const char *name = names[type.kind];
    bool sized = type.kind != BOOL && type.bits != 32;
    if (type.components == 1 && sized)
        text_printf(out, "%s%d_t", name, type.bits);
    else if (type.components == 1)
        text_puts(out, name);
    else if (sized)
        text_printf(out, "%c%dvec%d", name[0], type.bits, type.components);
    else
        text_printf(out, "%.*svec%d", type.kind != FLOAT, name, type.components);
}

static void print_literal(struct text *out, struct type type, uint64_t bits)
{
    enum { LARGEST_DECIMAL = 9999 };
    const char *suffix = type.bits == 64 ? "l" : "";
    int64_t value = sign_extend(bits, type.bits);

    if (type.kind == BOOL) {
        text_puts(out, bits ? "true" : "false");
    } else if (type.kind == FLOAT) {
        double number = double_from_bits(bits);
        text_printf(out, number == trunc(number) ? "%.1f" : "%.17g", number);
        text_puts(out, type.bits == 16 ? "hf" : type.bits == 64 ? "lf" : "");
    } else if (type.kind == SINT && value >= -LARGEST_DECIMAL && value <= LARGEST_DECIMAL) {
        text_printf(out, "%" PRId64 "%s", value, suffix);
    } else {
        text_printf(out, bits <= LARGEST_DECIMAL ? "%" PRIu64 "%s%s" : "0x%" PRIx64 "%s%s", bits,
                    type.kind == UINT ? "u" : "", suffix);
    }
}

static void print_constant(struct text *out, const struct expr *expr)
{
    struct type type = expr->type;
    if (type.components == 1 && (type.bits >= 32 || !(type.kind & INTEGERS))) {
        print_literal(out, type, expr->constant[0]);
        return;
    }
    bool is_splat = !memcmp(expr->constant, expr->constant + 1,
                            (type.components - 1U) * sizeof *expr->constant);
    print_type(out, type);
    for (int i = 0; i < (is_splat ? 1 : type.components); i++) {
        text_puts(out, i ? ", " : "(");
        print_literal(out, type, expr->constant[i]);
    }
    text_putc(out, ')');
}

static const char *text_of(const struct expr *expr)
{
    const struct operation *operation = &operations[expr->op];

    /* SPIRV-Tools 2023.1 turns -(x / c) into x / -c, though the division is unsigned. */
    if (expr->op == OP_NEGATE && expr->type.kind == UINT)
        return "$T(0) - $0";
    return expr->type.components > 1 && operation->vector_text ? operation->vector_text
                                                               : operation->text;
}

static bool is_operator(const struct expr *expr)
{
    const char *text = text_of(expr);
    return text && text[strlen(text) - 1] != ')';
}

static void print_expr(struct text *out, const struct expr *expr);

static void print_operand(struct text *out, const struct expr *expr, bool parenthesize)
{
    text_puts(out, parenthesize ? "(" : "");
    print_expr(out, expr);
    text_puts(out, parenthesize ? ")" : "");
}

static void print_list(struct text *out, const struct expr *const *items, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        text_puts(out, i ? ", " : "");
        print_expr(out, items[i]);
    }
}

static void print_operation(struct text *out, const struct expr *expr)
{
    for (const char *text = text_of(expr); *text; text++) {
        if (*text != '$') {
            text_putc(out, *text);
        } else if (*++text == 'T') {
            print_type(out, expr->type);
        } else if (*text == 'B') {
            print_type(out, with_components(TYPE_BOOL, expr->type.components));
        } else if (*text == 'C') {
            text_puts(out, combine_names[expr->combine]);
        } else {
            const struct expr *operand = expr->arg[*text - '0'];
            print_operand(out, operand, is_operator(expr) && is_operator(operand));
        }
    }
}

static void print_place(struct text *out, const struct expr *place)
{
    text_puts(out, place->variable->name);
    for (int i = 0; i < 2; i++) {
        if (place->arg[i]) {
            text_putc(out, '[');
            print_expr(out, place->arg[i]);
            text_putc(out, ']');
        }
    }
}

static void print_expr(struct text *out, const struct expr *expr)
{
    switch (expr->op) {
    case OP_CONSTANT: print_constant(out, expr); break;
    case OP_LOAD: print_place(out, expr); break;
    case OP_SWIZZLE:
        print_operand(out, expr->arg[0], is_operator(expr->arg[0]));
        text_putc(out, '.');
        for (int i = 0; i < expr->type.components; i++)
            text_putc(out, "xyzw"[expr->constant[i]]);
        break;
    case OP_CONSTRUCT:
        print_type(out, expr->type);
        text_putc(out, '(');
        print_list(out, expr->arg, expr->type.components);
        text_putc(out, ')');
        break;
    default: print_operation(out, expr);
    }
}

static void print_variable(struct text *out, const struct variable *variable)
{
    print_type(out, variable->type);
    text_printf(out, " %s", variable->name);
    if (variable->storage == STORAGE_BUFFER)
        text_puts(out, "[]");
    else if (variable->length)
        text_printf(out, "[%u]", variable->length);
}

/* A statement that holds no others, without its semicolon. */
static void print_simple(struct text *out, const struct stmt *stmt)
{
    if (stmt->variable) {
        print_variable(out, stmt->variable);
        text_puts(out, " = ");
    }
    const char *closing = "";
    switch (stmt->kind) {
    case STMT_DECLARE:
        text_puts(out, stmt->variable->length ? "{" : "");
        closing = stmt->variable->length ? "}" : "";
        break;
    case STMT_ASSIGN:
        print_expr(out, stmt->target);
        text_puts(out, " = ");
        break;
    case STMT_ATOMIC:
        text_printf(out, "atomic%s(", combine_names[stmt->combine]);
        print_expr(out, stmt->target);
        text_puts(out, ", ");
        closing = ")";
        break;
    case STMT_CALL:
        text_printf(out, "%s(", stmt->function->name);
        closing = ")";
        break;
    case STMT_BREAK: text_puts(out, "break"); break;
    case STMT_CONTINUE: text_puts(out, "continue"); break;
    case STMT_RETURN: text_puts(out, stmt->value ? "return " : "return"); break;
    default: text_puts(out, "SYNCHRONIZE");
    }
    print_list(out, &stmt->value, stmt->value != NULL);
    print_list(out, stmt->args.items, stmt->args.count);
    text_puts(out, closing);
}

static void print_statements(struct text *out, const stmt_vec *block, int depth);

static void print_block(struct text *out, const stmt_vec *block, int depth)
{
    text_puts(out, " {\n");
    print_statements(out, block, depth + 1);
    text_printf(out, "%*s}", 2 * depth, "");
}

static void print_head(struct text *out, const char *keyword, const struct expr *condition)
{
    text_printf(out, "%s ", keyword);
    print_operand(out, condition, true);
}

static void print_statement(struct text *out, const struct stmt *stmt, int depth)
{
    switch (stmt->kind) {
    case STMT_IF: print_head(out, "if", stmt->value); break;
    case STMT_WHILE: print_head(out, "while", stmt->value); break;
    case STMT_SWITCH: print_head(out, "switch", stmt->value); break;
    case STMT_DO: text_puts(out, "do"); break;
    case STMT_FOR:
        text_puts(out, "for (; ");
        print_expr(out, stmt->value);
        text_puts(out, "; ");
        print_simple(out, stmt->other.items);
        text_putc(out, ')');
        break;
    case STMT_CASE:
        text_puts(out, stmt->value ? "case " : "default");
        print_list(out, &stmt->value, stmt->value != NULL);
        text_putc(out, ':');
        if (!stmt->body.count)
            return;
        break;
    default:
        print_simple(out, stmt);
        text_putc(out, ';');
        return;
    }

    print_block(out, &stmt->body, depth);
    if (stmt->kind == STMT_DO) {
        print_head(out, " while", stmt->value);
        text_putc(out, ';');
    } else if (stmt->kind == STMT_IF && stmt->other.count) {
        text_puts(out, " else");
        print_block(out, &stmt->other, depth);
    }
}

static void print_statements(struct text *out, const stmt_vec *block, int depth)
{
    VEC_EACH(const struct stmt, stmt, block) {
        text_printf(out, "%*s", 2 * depth, "");
        if (stmt->attribute)
            text_printf(out, "[[%s]] ", stmt->attribute);
        print_statement(out, stmt, depth);
        text_putc(out, '\n');
    }
}

static void print_function(struct text *out, const struct function *function)
{
    static const char *const directions[] = {
        [PASS_IN] = "", [PASS_OUT] = "out ", [PASS_INOUT] = "inout "};
    text_putc(out, '\n');
    print_type(out, function->result);
    text_printf(out, " %s(", function->name);
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        const struct variable *parameter = function->parameters.items[i];
        text_printf(out, "%s%s", i ? ", " : "", directions[parameter->direction]);
        print_variable(out, parameter);
    }
    text_putc(out, ')');
    print_block(out, &function->body, 0);
    text_putc(out, '\n');
}

static void print_extensions(struct text *out, const struct program *program)
{
    static const char *const subgroup_parts[] = {
        "vote", "ballot", "arithmetic", "shuffle", "shuffle_relative", "clustered", "quad"};
    static const char *const subgroup_types[] = {"int8", "int16", "int64", "float16"};

    text_puts(out, "#extension GL_EXT_control_flow_attributes : require\n");
    if (program->features)
        text_puts(out, "#extension GL_EXT_shader_explicit_arithmetic_types : require\n");
    if (!program_has(program, FEATURE_SUBGROUPS))
        return;
    for (size_t i = 0; i < COUNT_OF(subgroup_parts); i++)
        text_printf(out, "#extension GL_KHR_shader_subgroup_%s : require\n", subgroup_parts[i]);
    for (size_t i = 0; i < COUNT_OF(subgroup_types); i++)
        text_printf(out, "#extension GL_EXT_shader_subgroup_extended_types_%s : require\n",
                    subgroup_types[i]);
}

static const char *block_qualifiers(const struct variable *variable)
{
    if (variable->storage == STORAGE_UNIFORM)
        return "uniform";
    if (variable->access == ACCESS_READ)
        return "readonly buffer";
    return variable->exchanged ? "coherent buffer" : "buffer";
}

static void print_memory(struct text *out, const struct program *program)
{
    text_puts(out, "layout(push_constant) uniform Push {");
    VEC_EACH(variable_ref, variable, &program->variables) {
        if ((*variable)->storage == STORAGE_PUSH) {
            text_putc(out, ' ');
            print_variable(out, *variable);
            text_putc(out, ';');
        }
    }
    text_puts(out, " };\n");

    uint32_t binding = 0;
    bool has_shared = false, exchanges_buffer = false;
    VEC_EACH(variable_ref, each, &program->variables) {
        const struct variable *variable = *each;
        if (variable_has_binding(variable)) {
            text_printf(out, "layout(binding = %u) %s Block%u { ", binding,
                        block_qualifiers(variable), binding);
            print_variable(out, variable);
            text_puts(out, "; };\n");
            exchanges_buffer |= variable->exchanged;
            binding++;
        } else if (variable->storage == STORAGE_SHARED) {
            text_puts(out, "shared ");
            print_variable(out, variable);
            text_puts(out, ";\n");
            has_shared = true;
        }
    }
    if (has_shared)
        text_printf(out, "#define SYNCHRONIZE %sbarrier()\n",
                    exchanges_buffer ? "groupMemoryBarrier(); " : "");
}

void program_print_glsl(struct text *out, const struct program *program)
{
    struct text code = {.arena = out->arena};
    print_statements(&code, &program->globals, 0);
    VEC_EACH(function_ref, function, &program->functions)
        print_function(&code, *function);
    text_puts(&code, "\nvoid main()");
    print_block(&code, &program->main, 0);

    text_puts(out, "#version 450\n");
    print_extensions(out, program);
    text_printf(out, "layout(local_size_x = %u, local_size_y = %u, local_size_z = %u) in;\n",
                program->local_size[0], program->local_size[1], program->local_size[2]);
    print_memory(out, program);
    for (size_t i = 0; i < COUNT_OF(helpers); i++)
        if (strstr(text_string(&code), helpers[i].name))
            text_printf(out, "%s\n", helpers[i].definition);
    text_printf(out, "%s\n", text_string(&code));
}
