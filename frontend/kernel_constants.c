/* kernel_constants.c: a kernel's constants at program scope, and the addresses among them.
 *
 * A constant goes to the module's data when it is first used, so a library's tables cost nothing
 * until then. Code and data may be loaded anywhere, with no relocation. So an address in the data
 * is stored as an offset, under a high half that no address has, and in a module with such data
 * every pointer is looked at before it is used.
 */
#include "frontend/kernel.h"
#include "frontend/maths.h"
#include "ir/narrow.h"

enum { MAX_DATA_BYTES = 16 << 20, MAX_ADDRESS_DEPTH = 16 };

#define OFFSET_TAG UINT32_C(0xda7ada7a)

/* ---- The data ---- */

/* Returns where some new bytes of zero start. */
static uint32_t reserve_data(struct reader *r, uint32_t bytes)
{
    struct ir_module *module = r->module;
    uint32_t start = module->data.count;

    CHECK_LIMIT(r, (uint64_t)start + bytes <= MAX_DATA_BYTES, "the constants take over %d bytes",
                MAX_DATA_BYTES);
    bytes = align_up(max_u32(bytes, 1), WIDEST_ACCESS_BYTES);
    VEC_RESERVE(module->arena, &module->data, bytes);
    memset(module->data.items + start, 0, bytes);
    module->data.count += bytes;
    return start;
}

static ir_ref data_address(struct ir_builder *b)
{
    return ir_leaf(b, IR_DATA, IR_I64, 0);
}

ir_ref spv_constant_address(struct reader *r, const void *bytes, uint32_t count)
{
    uint32_t start = reserve_data(r, count);

    memcpy(r->module->data.items + start, bytes, count);
    return ir_op_imm(r->b, IR_IADD, data_address(r->b), start);
}

static void write_number(struct reader *r, uint32_t offset, uint64_t bits, uint32_t bytes)
{
    for (uint32_t byte = 0; byte < bytes; byte++)
        r->module->data.items[offset + byte] = (uint8_t)(bits >> 8 * byte);
}

/* Recurses no deeper than the type is. */
static void write_constant(struct reader *r, uint32_t id, const struct type *type, uint32_t offset)
{
    const struct definition *def = definition_of(r, id);

    spend(r, 1);
    CHECK(r, spv_same_type(spv_declared_type(r, id), type), "%%%u has the wrong type", id);
    if (def->opcode == SpvOpConstantNull || def->opcode == SpvOpUndef)
        return;
    if (type->kind == TYPE_INT || type->kind == TYPE_FLOAT || type->kind == TYPE_BOOL) {
        write_number(r, offset, *spv_constant_bits(r, id), type->bytes);
        return;
    }
    if (type->is_address) {
        VEC_PUSH(r->arena, &r->unwritten_addresses, (struct unwritten_address){id, offset});
        return;
    }
    CHECK(r,
          is_composite(type) &&
              (def->opcode == SpvOpConstantComposite || def->opcode == SpvOpSpecConstantComposite),
          "%%%u is not a composite constant", id);

    uint32_t first = def->word + 1 + TYPED_RESULT;
    CHECK(r, word_after(r, def->word) - first == type->length, "%%%u has the wrong length", id);
    for (uint32_t i = 0; i < type->length; i++) {
        const struct type *part = part_type(type, i);
        uint32_t start =
            type->kind == TYPE_STRUCT ? type->members[i].offset_bytes : i * part->bytes;
        write_constant(r, r->words[first + i], part, offset + start);
    }
}

/* The translator leaves the initial values of private arrays here too, in their own class. */
struct pointer spv_place_constant(struct reader *r, const struct type *type)
{
    const struct definition *variable = r->inst.result;
    struct pointer pointer = spv_kernel_pointer(r, r->inst.type->storage, type);
    uint32_t initializer = spv_initializer(r, variable);

    if (pointer.storage == SpvStorageClassCrossWorkgroup &&
        !has_decoration(variable->decorations, DECOR_CONSTANT))
        UNSUPPORTED(r, "unsupported variable: at program scope, only constants are possible");
    pointer.writable = false;
    pointer.space = IR_SPACE_GLOBAL;
    pointer.to.flags = IR_INVARIANT;
    pointer.align_log2 = lowest_bit(WIDEST_ACCESS_BYTES);
    pointer.whole = type;
    pointer.imm = pointer.home = reserve_data(r, type->bytes);
    if (initializer)
        write_constant(r, initializer, type, pointer.imm);
    return pointer;
}

struct pointer spv_private_copy(struct reader *r, const struct pointer *constant)
{
    struct ir_builder *b = r->b;
    struct pointer copy = spv_new_slot(r, constant->whole, WIDEST_ACCESS_BYTES), source = *constant;

    source.base = data_address(b);
    source.imm = constant->home;
    spv_copy_bytes(r, &copy, &source, ir_const(b, IR_I64, constant->whole->bytes),
                   WIDEST_ACCESS_BYTES);
    copy.offset = ir_low_dword(b, ir_op2(b, IR_ISUB, constant->base, source.base));
    copy.imm = constant->imm - constant->home;
    return copy;
}

/* ---- Addresses ---- */

/* Where in the data an address is known to be; else at or past its end. */
static uint64_t offset_in_data(const struct ir_builder *b, ir_ref address)
{
    uint64_t offset = 0;

    for (unsigned depth = 0; depth < MAX_ADDRESS_DEPTH; depth++) {
        const struct ir_inst *inst = ir_peek(b, address);
        if (inst->op == IR_DATA)
            return offset;
        if (inst->op == IR_IADD && ir_peek(b, inst->arg[1])->op == IR_CONST)
            offset += ir_const_bits(ir_peek(b, inst->arg[1]));
        else if (inst->op != IR_GENERIC)
            break;
        address = inst->arg[0];
    }
    return UINT64_MAX;
}

const char *spv_string_at(struct reader *r, ir_ref address, ir_ref *here)
{
    uint64_t start = offset_in_data(r->b, address), end = r->module->data.count;

    if (start >= end)
        return NULL;
    const char *string = (const char *)r->module->data.items + start;
    const char *last = memchr(string, '\0', end - start);
    if (!last)
        return NULL;
    *here = ir_op_imm(r->b, IR_IADD, data_address(r->b), start);
    spend(r, (uint32_t)(last - string));
    return arena_string(r->arena, string, (size_t)(last - string));
}

/* Placing a target adds to the list. Only the outermost call works through it, since a chain of
 * constants may be of any length. */
void spv_write_addresses(struct reader *r)
{
    if (r->is_writing_addresses)
        return;
    r->is_writing_addresses = true;
    while (r->unwritten_addresses.count) {
        struct unwritten_address address = VEC_POP(&r->unwritten_addresses);
        uint64_t target = offset_in_data(r->b, *value_by_id(r, address.id).refs);
        if (target > r->module->data.count)
            UNSUPPORTED(r, "unsupported constant %%%u: it is no address of a constant", address.id);
        write_number(r, address.offset, (uint64_t)OFFSET_TAG << 32 | target, ADDRESS_BYTES);
    }
    r->is_writing_addresses = false;
}

bool spv_has_addresses_in_data(const struct reader *r)
{
    VEC_EACH(const uint32_t, id, &r->globals) {
        uint32_t type_id = r->words[find_definition(r, *id)->word + 1];
        const struct type *pointer = find_definition(r, type_id)->type;
        if (!pointer || !pointer->is_address || pointer->storage == SpvStorageClassWorkgroup)
            continue;
        const struct type *held = find_definition(r, pointer->pointee_id)->type;
        if (held && held->holds_address)
            return true;
    }
    return false;
}

ir_ref spv_real_address(struct reader *r, ir_ref address)
{
    struct ir_builder *b = r->b;

    if (LIKELY(!r->root->has_addresses_in_data) || ir_type_of(b, address) != IR_I64 ||
        offset_in_data(b, address) != UINT64_MAX)
        return address;
    if (!r->module->data.count)
        reserve_data(r, 0); /* so that there is data to have an address */
    ir_ref is_offset = ir_op_imm(b, IR_IEQ, ir_extract(b, IR_I32, address, 1), OFFSET_TAG);
    ir_ref offset = ir_resize(b, IR_I64, ir_extract(b, IR_I32, address, 0), false);
    return choose(b, is_offset, ir_op2(b, IR_IADD, data_address(b), offset), address);
}

static bool makes_address(uint32_t opcode)
{
    return (opcode >= SpvOpAccessChain && opcode <= SpvOpPtrAccessChain) ||
           opcode == SpvOpInBoundsPtrAccessChain || opcode == SpvOpBitcast ||
           (opcode >= SpvOpConvertUToPtr && opcode <= SpvOpGenericCastToPtr);
}

/* It takes instructions, so it is worked out anew for each use. */
struct value spv_computed_address(struct reader *r, struct definition *constant)
{
    struct instruction user = r->inst;

    seek(r, constant->word);
    resolve_result(r);
    spv_take_inner_operation(r);
    CHECK(r, r->root->queue.count && makes_address(r->inst.opcode), "it gives no constant address");
    CHECK_LIMIT(r, r->address_depth++ < MAX_ADDRESS_DEPTH, "constant addresses nest over %d deep",
                MAX_ADDRESS_DEPTH);
    r->inst.row->handle(r);
    r->address_depth--;
    if (!constant->refs)
        spv_address_of(r, constant->pointer, new_result(r));

    struct value value = {r->inst.type, constant->refs};
    constant->refs = NULL;
    r->inst = user;
    return value;
}
