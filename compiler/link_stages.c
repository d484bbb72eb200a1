/* link_stages.c: lets a vertex and a fragment shader pass each other only what they must.
 *
 * Assumes:    IR_FORM_INLINED, before lower-abi.
 * Guarantees: no varying that is constant, unread or a copy of another is left. The rest are
 *             packed four to a location, the flat ones apart. Each shader's dump from here on
 *             holds all that linking did to it.
 * Cost:       a walk of each, and the deletion of what the vertex shader no longer needs.
 *
 * The vertex shader stops here to compile the fragment shader, whose front end then knows the
 * constants. That one's own `link` chooses the places, and the vertex shader goes on with them.
 */
#include "compiler/passes.h"

enum { GENERIC_PORTS = IO_COMPONENTS * IO_LOCATIONS, VARYING_PORTS = IO_COMPONENTS * IO_VARYINGS };

struct link {
    struct linked_varyings known;
    /* By whether it is read flat: where the fragment shader reads a port from, plus one. */
    uint8_t place[2][VARYING_PORTS];
};

static bool is_varying_output(const struct ir_inst *inst)
{
    return inst->op == IR_OUTPUT && inst->imm < VARYING_PORTS;
}

static bool is_varying_input(const struct ir_inst *inst)
{
    return inst->op == IR_INTERPOLATE || inst->op == IR_FLAT;
}

/* Built-ins keep their own ports, since the hardware's set-up depends on which they are. */
static void survey_outputs(const struct ir_module *module, struct link *link)
{
    const struct ir_function *function = ir_entry(module);
    uint8_t *first_port = ARENA_ZEROED(module->scratch, uint8_t, function->insts.count);

    VEC_EACH(const struct ir_inst, inst, &function->insts) {
        if (!is_varying_output(inst))
            continue;
        const struct ir_inst *value = ir_at(function, inst->arg[0]);
        uint8_t own = (uint8_t)(inst->imm + 1), *first = &first_port[inst->arg[0]];
        if (ir_is_literal(value))
            link->known.constant[inst->imm] = value->op == IR_CONST ? value->bits.low : 0;
        else if (inst->imm >= GENERIC_PORTS)
            link->known.source[inst->imm] = own;
        else
            link->known.source[inst->imm] = *first = *first ? *first : own;
    }
}

/* ---- The fragment shader ---- */

/* Both kinds must start a location of their own. If they came from such, they fit. */
static void choose_places(const struct compile *c, struct link *link)
{
    uint32_t next = 0;

    for (uint32_t flat = 0; flat < 2; flat++) {
        next = align_up(next, IO_COMPONENTS);
        for (uint32_t port = 0; port < VARYING_PORTS; port++)
            if (link->place[flat][port])
                link->place[flat][port] = (uint8_t)(1 + (port < GENERIC_PORTS ? next++ : port));
    }
    if (next > GENERIC_PORTS)
        diag_fail(c->module.diag, GCNC_ERROR_LIMIT, "the shader reads over %d varyings",
                  MAX_PARAMETERS);
}

static void move_inputs(const struct compile *c, struct link *link)
{
    const struct ir_function *function = ir_entry(&c->module);

    VEC_EACH(const struct ir_inst, inst, &function->insts)
        if (is_varying_input(inst))
            link->place[inst->op == IR_FLAT][inst->imm] = 1;
    choose_places(c, link);
    VEC_EACH(struct ir_inst, inst, &function->insts)
        if (is_varying_input(inst))
            inst->imm = link->place[inst->op == IR_FLAT][inst->imm] - 1U;
}

/* ---- The vertex shader ---- */

/* A value that is read both flat and interpolated was written twice, and goes to both places. */
static void move_outputs(const struct compile *c, struct link *link)
{
    VEC_EACH(struct ir_inst, inst, &ir_entry(&c->module)->insts) {
        if (!is_varying_output(inst))
            continue;
        uint32_t port =
            link->known.source[inst->imm] ? link->known.source[inst->imm] - 1U : inst->imm;
        uint8_t *place = &link->place[!link->place[0][port]][port];
        if (*place)
            inst->imm = *place - 1U;
        else
            *inst = (struct ir_inst){.op = IR_NOP};
        *place = 0;
    }
    for (uint32_t port = 0; port < GENERIC_PORTS; port++)
        if (link->place[1][port])
            diag_fail(c->module.diag, GCNC_ERROR_INVALID_INPUT,
                      "the output at location %u is read both flat and interpolated",
                      port / IO_COMPONENTS);
}

void link_stages(struct compile *c)
{
    if (c->link)
        move_inputs(c, c->link);
    if (!c->fragment)
        return;

    struct link *link = ARENA_ZEROED(c->module.arena, struct link, 1);
    survey_outputs(&c->module, link);
    c->fragment->link = link;
    c->fragment->input.varyings = &link->known;
    run_passes(c->fragment);
    move_outputs(c, link);
    ir_entry(&c->module)->is_swept = false;
    pass_dce(&c->module, &c->target);
}
