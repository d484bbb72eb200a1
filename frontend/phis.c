/* phis.c: OpPhi, in time linear in its operands.
 *
 * An operand is worked out at the end of the block that it comes from, since it may take
 * instructions: a pointer must be summed, and a variable's descriptor named.
 */
#include "frontend/blocks.h"

struct incoming {
    struct incoming *next; /* from the same block */
    struct block *from;
    uint32_t phi_word;
    uint32_t operand;
    const ir_ref *refs; /* NULL until `from` is translated */
};

typedef void phi_visitor(struct reader *r, const struct block *block);

static void visit_phis(struct reader *r, const struct block *block, phi_visitor *visit)
{
    for (uint32_t word = block->word; word <= block->last_phi_word; word = word_after(r, word)) {
        if (opcode_at(r, word) != SpvOpPhi)
            continue;
        seek(r, word);
        resolve_result(r);
        visit(r, block);
    }
}

static void link_phi(struct reader *r, const struct block *block)
{
    CHECK(r, block != &r->blocks.items[r->function->first_block], "in a function's first block");
    CHECK(r, r->inst.count % 2 == 0, "a value lacks its block");

    struct incoming *incoming = ARENA_NEW(r->arena, struct incoming, r->inst.count / 2);
    r->inst.result->incoming = incoming;
    for (uint32_t i = 0; i < r->inst.count; i += 2) {
        struct block *from = spv_block_by_id(r, literal(r, i + 1));
        *incoming = (struct incoming){from->outgoing, from, r->inst.word, i, NULL};
        from->outgoing = incoming++;
    }
}

void spv_link_phis(struct reader *r, const struct block *block)
{
    visit_phis(r, block, link_phi);
}

void spv_supply_phis(struct reader *r)
{
    for (struct incoming *incoming = r->block->outgoing; incoming; incoming = incoming->next) {
        seek(r, incoming->phi_word);
        const struct type *type = type_by_id(r, r->words[r->inst.word + 1]);
        incoming->refs = spv_operand_of(r, incoming->operand, type);
    }
}

/* The operands of the phi in hand, a scalar after another: for each, one for each edge. */
static const ir_ref *gather(struct reader *r, const struct ir_label_state *label)
{
    const struct incoming *incoming = r->inst.result->incoming;
    uint32_t edges = label->edges.count, scalars = r->inst.type->scalars;

    for (uint32_t i = 0; i < r->inst.count / 2; i++)
        incoming[i].from->supplied = &incoming[i];
    for (uint32_t edge = 0; edge < edges; edge++)
        spend(r, max_u32(scalars, 1));

    ir_ref *values = ARENA_NEW(r->arena, ir_ref, edges * scalars);
    for (uint32_t edge = 0; edge < edges; edge++) {
        const struct block *from = edge_source(r, &label->edges.items[edge]);
        CHECK(r, from->supplied && from->supplied->phi_word == r->inst.word,
              "no value comes from block %%%u", r->words[from->word + RESULT_ID]);
        for (uint32_t i = 0; i < scalars; i++)
            values[i * edges + edge] = from->supplied->refs[i];
    }
    return values;
}

static void merge_phi(struct reader *r, const struct block *block)
{
    const struct ir_label_state *label = ir_label_at(r->b, block->label);
    const ir_ref *values = gather(r, label);
    ir_ref *result = new_result(r);
    for (uint32_t i = 0; i < r->inst.type->scalars; i++, values += label->edges.count)
        result[i] = ir_phi(r->b, values, label->edges.count);
    publish_result(r);
}

static void open_phi(struct reader *r, const struct block *header)
{
    (void)header;
    const struct cell *cells = spv_value_cells(r, r->inst.type);
    ir_ref *result = new_result(r);
    for (uint32_t i = 0; i < r->inst.type->scalars; i++)
        result[i] = ir_open_phi(r->b, cells[i].type);
    publish_result(r);
}

static void close_phi(struct reader *r, const struct block *header)
{
    const struct ir_label_state *label = ir_label_at(r->b, header->label);
    const ir_ref *values = gather(r, label);
    for (uint32_t i = 0; i < r->inst.type->scalars; i++, values += label->edges.count)
        ir_close_phi(r->b, r->inst.result->refs[i], values);
}

void spv_begin_phis(struct reader *r, const struct block *block)
{
    bool is_open = block->loop_blocks || ir_label_at(r->b, block->label)->stays_open;

    visit_phis(r, block, is_open ? open_phi : merge_phi);
}

void spv_close_phis(struct reader *r, const struct block *header)
{
    visit_phis(r, header, close_phi);
}
