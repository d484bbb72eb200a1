/* lower_printf.c: write each printf's record to ROCm's buffer (docs/opencl.md).
 *
 * Assumes:    IR_FORM_STRUCTURED.
 * Guarantees: no printf. When all waves have ended, the buffer's count covers whole records only.
 * Cost:       nothing if there is no printf; else a rewrite.
 *
 *     start = atomic_add(used, bytes)
 *     if start + bytes <= room: store the record at start
 *     else:                     atomic_min(used, start)
 *
 * That needs no loop. While one lane's failed addition stands, the count is past the room and all
 * later lanes fail too; the first to fail has the least start, and so takes all of theirs back.
 */
#include "ir/rewrite.h"
#include "passes/passes.h"
#include "target/hsa.h"

static ir_ref emit_access(struct ir_builder *b, struct ir_inst inst)
{
    inst.space = IR_SPACE_GLOBAL;
    inst.align_log2 = 2;
    return ir_emit(b, &inst);
}

static ir_ref update_count(struct ir_builder *b, ir_ref buffer, enum ir_combine how, ir_ref value)
{
    return emit_access(b, (struct ir_inst){IR_ATOMIC, IR_I32, IR_COHERENT, how,
                                           .arg = {buffer, ir_i32(b, 0), value}});
}

static ir_ref lower(struct ir_builder *b, const ir_ref *record, uint32_t dwords)
{
    struct ir_target has_room = {.label = ir_new_label(b)}, is_full = {.label = ir_new_label(b)};
    struct ir_target done = {.label = ir_new_label(b)};
    ir_ref low = ir_leaf(b, IR_BUILTIN, IR_I32, IR_PRINTF_BUFFER);
    ir_ref buffer = ir_pair(b, low, ir_leaf(b, IR_BUILTIN, IR_I32, IR_PRINTF_BUFFER_HIGH));
    ir_ref room = emit_access(
        b, (struct ir_inst){IR_LOAD, IR_I32, IR_INVARIANT, .arg = {buffer, ir_i32(b, 0)},
                            .imm = offsetof(struct printf_header, room_bytes)});
    ir_ref bytes = ir_i32(b, 4 * dwords), start = update_count(b, buffer, IR_COMBINE_IADD, bytes);
    ir_ref fits = ir_op2(b, IR_ULE, ir_op2(b, IR_IADD, start, bytes), room);

    ir_branch(b, fits, has_room, is_full);
    if (ir_begin_block(b, has_room.label)) {
        for (uint32_t i = 0; i < dwords; i++)
            emit_access(b, (struct ir_inst){IR_STORE, .arg = {buffer, start, record[i]},
                                            .imm = sizeof(struct printf_header) + 4 * i});
        ir_jump(b, done);
    }
    if (ir_begin_block(b, is_full.label)) {
        update_count(b, buffer, IR_COMBINE_UMIN, start);
        ir_jump(b, done);
    }
    ir_begin_block(b, done.label);
    ir_ref succeeded = ir_i32(b, 0);
    return ir_op3(b, IR_SELECT, fits, succeeded, ir_i32(b, UINT32_MAX));
}

static ir_ref visit(struct ir_rewrite *r, ir_ref old, struct ir_inst *inst)
{
    (void)old;
    return inst->op == IR_PRINTF ? lower(r->b, r->list.items, r->list.count)
                                 : ir_rewrite_keep(r, inst);
}

void pass_lower_printf(struct ir_module *module, const struct target *target)
{
    if (!ir_may_have(ir_current(module), IR_PRINTF))
        return;
    if (target->abi != ABI_AMDHSA)
        diag_fail(module->diag, GCNC_ERROR_UNSUPPORTED, "unsupported: printf needs the amdhsa ABI");
    ir_rewrite_current(module, visit, NULL);
}
