/* lower_intrinsics.c: turn each copy into flat loads and stores.
 *
 * Assumes:    IR_FORM_STRUCTURED and IR_FORM_INLINED.
 * Guarantees: no copy is left. A short one of known size is written out, so that sroa can follow
 *             the values through it; any other is a loop, and a second for its last few bytes.
 * Cost:       nothing without a copy; else a rewrite.
 */
#include "ir/rewrite.h"
#include "passes/passes.h"

enum { MAX_WRITTEN_OUT = 128, WIDEST_PIECE_BYTES = 4, PIECES_IN_FLIGHT = 16 };

/* All loads come before all stores, which might otherwise seem to overwrite them. */
static void move_pieces(struct ir_builder *b, const struct ir_inst *copy, uint32_t start,
                        uint32_t piece_bytes, uint32_t count)
{
    struct ir_inst access = {.flags = copy->flags, .space = IR_SPACE_FLAT, .arg[1] = ir_i32(b, 0)};
    ir_ref pieces[PIECES_IN_FLIGHT] = {0};

    for (uint32_t i = 0; i < 2 * count; i++) {
        bool loads = i < count;
        access.op = loads ? IR_LOAD : IR_STORE;
        access.type = loads ? ir_type_of_bits(8 * piece_bytes) : IR_VOID;
        access.imm = start + i % count * piece_bytes;
        access.align_log2 = (uint8_t)lowest_bit(copy->imm | access.imm);
        access.arg[0] = copy->arg[loads];
        access.arg[2] = pieces[i % count];
        pieces[i % count] = ir_emit(b, &access);
    }
}

static void write_out(struct ir_builder *b, const struct ir_inst *copy, uint32_t piece_bytes,
                      uint32_t bytes)
{
    for (uint32_t done = 0; done < bytes;) {
        while (piece_bytes > bytes - done)
            piece_bytes /= 2;
        uint32_t count = min_u32((bytes - done) / piece_bytes, PIECES_IN_FLIGHT);
        move_pieces(b, copy, done, piece_bytes, count);
        done += count * piece_bytes;
    }
}

static void loop_over(struct ir_builder *b, const struct ir_inst *copy, uint32_t piece_bytes,
                      ir_ref start, ir_ref end)
{
    struct ir_target test = {.label = ir_new_label(b)}, body = {.label = ir_new_label(b)};
    struct ir_target done = {.label = ir_new_label(b)};
    ir_variable next = ir_new_variable(b, IR_I64);

    ir_write_variable(b, next, start);
    ir_jump(b, test);
    ir_begin_loop(b, test.label, IR_LOOP_DONT_UNROLL);
    ir_ref offset = ir_read_variable(b, next);
    ir_branch(b, ir_op2(b, IR_INE, offset, end), body, done);
    ir_begin_block(b, body.label);

    struct ir_inst piece = {.flags = copy->flags, .imm = piece_bytes};
    piece.arg[0] = ir_op2(b, IR_IADD, copy->arg[0], offset);
    piece.arg[1] = ir_op2(b, IR_IADD, copy->arg[1], offset);
    move_pieces(b, &piece, 0, piece_bytes, 1);
    ir_write_variable(b, next, ir_op_imm(b, IR_IADD, offset, piece_bytes));
    ir_jump(b, test);
    ir_end_loop(b);
    ir_begin_block(b, done.label);
}

static ir_ref visit(struct ir_rewrite *r, ir_ref old, struct ir_inst *inst)
{
    (void)old;
    if (inst->op != IR_COPY)
        return ir_rewrite_keep(r, inst);

    struct ir_builder *b = r->b;
    uint32_t piece_bytes = min_u32(inst->imm, WIDEST_PIECE_BYTES);
    const struct ir_inst *size = ir_peek(b, inst->arg[2]);
    if (size->op == IR_CONST && ir_const_bits(size) / piece_bytes <= MAX_WRITTEN_OUT) {
        write_out(b, inst, piece_bytes, size->bits.low);
        return 0;
    }
    ir_ref whole = ir_op_imm(b, IR_AND, inst->arg[2], 0 - (uint64_t)piece_bytes);
    loop_over(b, inst, piece_bytes, ir_const(b, IR_I64, 0), whole);
    if (whole != inst->arg[2] && piece_bytes > 1)
        loop_over(b, inst, 1, whole, inst->arg[2]);
    return 0;
}

void pass_lower_intrinsics(struct ir_module *module, const struct target *target)
{
    (void)target;
    if (ir_may_have(ir_current(module), IR_COPY))
        ir_rewrite_current(module, visit, NULL);
}
