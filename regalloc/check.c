/* check.c: proves an allocation right, knowing nothing of how it was made.
 *
 * Each dword of each value has a name. A copy, collect or split within a bank gives its definitions
 * the names of its uses: in SSA they are equal wherever both can be used, so one register may stand
 * for both. A dataflow then finds which name each register and spill slot holds on every path to a
 * block, for SGPRs along wave edges and for VGPRs along lane edges, and every use is looked up.
 *
 * A reload defines a new value, so what a slot holds goes by the tag of the spill that filled it.
 * Before there are registers only slots are checked, so that their faults are laid to `spill`.
 *
 * Assumes:    MIR_FORM_EXEC or MIR_FORM_ALLOCATED, before frame-lowering; mir_verify accepts it.
 * Cost:       blocks times registers and slots in use. Only -verify-each and tests run it.
 */
#include "machine/verify.h"
#include "regalloc/passes.h"

/* What a place holds: a name, or NOTHING where it has no value or paths disagree. */
enum {
    NOTHING,
    FIRST_NAME,
};

enum { BANK_REGS = ISA_REG_COUNT / MIR_BANK_COUNT };

/* The check of one bank. Its places are the registers, then the slots. */
struct checker {
    struct mir_place at;
    enum mir_bank bank;
    bool has_registers;
    bool reports;          /* not until the dataflow has settled */
    uint32_t *first_dword; /* by value: where its dwords are in `names` */
    uint32_t *names;       /* each leads to another that is equal, or to itself */
    uint32_t place_count;
    uint32_t *holds;  /* by place, at the current instruction */
    uint32_t **entry; /* by block: `holds` at its start, or NULL if nothing has come there */
};

static bool is_value_of(const struct checker *checker, const struct mir_operand *operand)
{
    return operand->kind == MIR_VALUE &&
           mir_class_of(checker->at.program, operand->value).bank == checker->bank;
}

static bool is_register_of(const struct checker *checker, const struct mir_operand *operand)
{
    return (operand->kind == MIR_VALUE || operand->kind == MIR_REG) &&
           mir_bank_of_reg(operand->reg) == checker->bank;
}

static uint32_t *register_at(const struct checker *checker, unsigned reg)
{
    return &checker->holds[reg % BANK_REGS];
}

static uint32_t *slots_of(const struct checker *checker, const struct mir_inst *inst)
{
    return &checker->holds[BANK_REGS + inst->mods.offset];
}

/* ---- Names ---- */

static uint32_t name_of(const struct checker *checker, mir_value value, unsigned dword)
{
    uint32_t *names = checker->names;
    uint32_t name = checker->first_dword[value] + dword;

    while (names[name] != name)
        name = names[name] = names[names[name]];
    return name;
}

static bool accesses_slots(const struct checker *checker, const struct mir_inst *inst)
{
    return (inst->op == P_SPILL || inst->op == P_RELOAD) &&
           (is_value_of(checker, inst->operands) ||
            (checker->has_registers && is_register_of(checker, inst->operands)));
}

/* Slots and registers never meet, so their names need not differ. */
static uint32_t name_in_slot(const struct mir_inst *inst, unsigned dword)
{
    return FIRST_NAME + inst->operands[1].value * ISA_MAX_TUPLE_DWORDS + dword;
}

/* An accumulator changes, so its copies are values of their own. */
static bool shares_names(const struct checker *checker, const struct mir_operand *operand)
{
    return is_value_of(checker, operand) &&
           !mir_class_of(checker->at.program, operand->value).accumulates;
}

static void name_copy(const struct checker *checker, const struct mir_inst *inst)
{
    const struct mir_operand *use = mir_uses(inst);
    unsigned taken = 0;

    for (const struct mir_operand *def = mir_defs(inst); def != mir_uses(inst); def++) {
        for (unsigned dword = 0; dword < def->dwords; dword++, taken++) {
            if (taken == use->dwords) {
                use++;
                taken = 0;
            }
            if (shares_names(checker, def) && shares_names(checker, use)) {
                uint32_t name = name_of(checker, use->value, taken);
                checker->names[name_of(checker, def->value, dword)] = name;
            }
        }
    }
}

static void name_values(struct checker *checker)
{
    const struct mir_program *program = checker->at.program;
    uint32_t name_count = FIRST_NAME;

    checker->first_dword = ARENA_NEW(program->scratch, uint32_t, program->values.count);
    for (mir_value value = 0; value < program->values.count; value++) {
        checker->first_dword[value] = name_count;
        name_count += mir_class_of(program, value).dwords;
    }
    checker->names = ARENA_NEW(program->scratch, uint32_t, name_count);
    for (uint32_t name = 0; name < name_count; name++)
        checker->names[name] = name;

    checker->place_count = BANK_REGS;
    VEC_EACH(const struct mir_block, block, &program->blocks) {
        VEC_EACH(const struct mir_inst, inst, &block->insts) {
            if (inst->op == P_COPY || inst->op == P_COLLECT || inst->op == P_SPLIT)
                name_copy(checker, inst);
            if (accesses_slots(checker, inst))
                checker->place_count =
                    max_u32(checker->place_count,
                            BANK_REGS + (uint32_t)inst->mods.offset + inst->operands->dwords);
        }
    }
}

/* ---- Checks ---- */

static void check_value_at(const struct checker *checker, const struct mir_operand *use,
                           unsigned reg, const char *when)
{
    for (unsigned dword = 0; dword < use->dwords; dword++)
        MIR_REQUIRE(&checker->at,
                    *register_at(checker, reg + dword) == name_of(checker, use->value, dword),
                    "dword %u of %%%u is not in %c%u%s", dword, use->value,
                    checker->bank == MIR_VGPR ? 'v' : 's', (reg + dword) % BANK_REGS, when);
}

static bool overlap(const struct mir_operand *a, const struct mir_operand *b)
{
    return a->reg < b->reg + b->dwords && b->reg < a->reg + a->dwords;
}

/* mir_verify has seen to the definitions of pseudo-instructions, which can be many. */
static void check_overlaps(const struct checker *checker, const struct mir_inst *inst)
{
    bool clobbers_early = isa_ops[inst->op].flags & ISA_EARLY_CLOBBER;
    uint32_t count = inst->def_count + (clobbers_early ? inst->use_count : 0);

    for (uint32_t i = 0; i < inst->def_count; i++)
        for (uint32_t other = i + 1; other < count; other++)
            if (is_register_of(checker, &inst->operands[other]))
                MIR_REQUIRE(&checker->at, !overlap(&inst->operands[i], &inst->operands[other]),
                            "a definition overlaps %s",
                            other < inst->def_count ? "another" : "a source that is read after it");
}

static void check_inst(const struct checker *checker, const struct mir_inst *inst)
{
    if (!mir_is_pseudo(inst))
        check_overlaps(checker, inst);
    for (uint32_t i = 0; inst->op != P_PHI && i < inst->use_count; i++)
        if (is_value_of(checker, &mir_uses(inst)[i]))
            check_value_at(checker, &mir_uses(inst)[i], mir_uses(inst)[i].reg, "");
}

/* At the end of a block, for the phis of one of its successors. */
static void check_phis(struct checker *checker, uint32_t pred, uint32_t succ)
{
    const struct mir_block *block = mir_block_at(checker->at.program, succ);
    uint32_t index = sorted_lower_bound(&block->lane.preds, pred);
    bool taken[BANK_REGS] = {false};

    checker->at.block = succ;
    VEC_EACH(const struct mir_inst, phi, &block->insts) {
        if (phi->op != P_PHI)
            break;
        const struct mir_operand *def = mir_defs(phi);
        if (!is_value_of(checker, def))
            continue;
        checker->at.inst = phi;
        if (mir_uses(phi)[index].kind == MIR_VALUE)
            check_value_at(checker, &mir_uses(phi)[index], def->reg,
                           " at the end of its predecessor");
        for (unsigned dword = 0; dword < def->dwords; dword++) {
            unsigned reg = (def->reg + dword) % BANK_REGS;
            MIR_REQUIRE(&checker->at, !taken[reg], "two phis share a register");
            taken[reg] = true;
        }
    }
}

/* Where exec is not the block's own lanes, a write would hit those that are live elsewhere. */
static void check_lane_writes(struct checker *checker, uint32_t index)
{
    const struct mir_block *block = mir_block_at(checker->at.program, index);
    bool has_lanes = checker->entry[index] || block->lane.preds.count || block->lane.succ_count;

    checker->at.block = index;
    VEC_EACH(const struct mir_inst, inst, &block->insts) {
        checker->at.inst = inst;
        for (uint32_t i = 0; i < inst->def_count; i++)
            if (is_register_of(checker, &mir_defs(inst)[i]))
                MIR_REQUIRE(&checker->at, has_lanes && !(inst->flags & MIR_TAIL),
                            "a VGPR is written in %s",
                            has_lanes ? "a tail" : "a block without lane edges");
        for (uint32_t i = 0; i < inst->use_count; i++)
            MIR_REQUIRE(&checker->at, has_lanes || !is_value_of(checker, &mir_uses(inst)[i]),
                        "a VGPR is read in a block without lane edges");
    }
}

/* ---- Dataflow ---- */

/* What other registers hold of an accumulator is out of date once it has changed. */
static void forget_value(const struct checker *checker, const struct mir_operand *def)
{
    uint32_t first = checker->first_dword[def->value];

    for (uint32_t reg = 0; reg < BANK_REGS; reg++)
        if (checker->holds[reg] - first < def->dwords)
            checker->holds[reg] = NOTHING;
}

/* A call may change every register but those of its fixed uses. */
static void run_call(const struct checker *checker, const struct mir_inst *call)
{
    uint32_t kept[BANK_REGS] = {NOTHING};

    for (const struct mir_operand *use = mir_uses(call); use < mir_uses(call) + call->use_count;
         use++)
        for (unsigned i = 0; use->fixed && is_register_of(checker, use) && i < use->dwords; i++)
            kept[(use->reg + i) % BANK_REGS] = *register_at(checker, use->reg + i);
    memcpy(checker->holds, kept, sizeof kept);
}

static void run_inst(const struct checker *checker, const struct mir_inst *inst)
{
    const struct mir_program *program = checker->at.program;

    if (checker->bank == MIR_SGPR && (mir_implicit(inst) & ISA_DEFS_M0))
        *register_at(checker, ISA_REG_M0) = NOTHING;
    if (inst->op == P_CALL)
        run_call(checker, inst);

    for (uint32_t i = 0; i < inst->def_count; i++) {
        const struct mir_operand *def = &mir_defs(inst)[i];
        bool is_value = def->kind == MIR_VALUE;

        if (!is_register_of(checker, def))
            continue;
        if (is_value && mir_class_of(program, def->value).accumulates && inst->op != P_COPY)
            forget_value(checker, def);
        for (unsigned dword = 0; dword < def->dwords; dword++)
            *register_at(checker, def->reg + dword) =
                is_value ? name_of(checker, def->value, dword) : NOTHING;
    }
}

static void run_slot_access(const struct checker *checker, const struct mir_inst *inst)
{
    uint32_t *slots = slots_of(checker, inst);

    for (unsigned dword = 0; dword < inst->operands->dwords; dword++) {
        if (inst->op == P_SPILL)
            slots[dword] = name_in_slot(inst, dword);
        else if (checker->reports)
            MIR_REQUIRE(&checker->at, slots[dword] == name_in_slot(inst, dword),
                        "slot %d does not hold dword %u of tag %u on every path",
                        inst->mods.offset + (int)dword, dword, inst->operands[1].value);
    }
}

static void run_block(struct checker *checker, uint32_t index)
{
    const struct mir_block *block = mir_block_at(checker->at.program, index);
    const struct mir_edges *edges = mir_edges_of(block, checker->bank);

    memcpy(checker->holds, checker->entry[index], checker->place_count * sizeof *checker->holds);
    checker->at.block = index;
    VEC_EACH(const struct mir_inst, inst, &block->insts) {
        checker->at.inst = inst;
        if (accesses_slots(checker, inst))
            run_slot_access(checker, inst);
        if (!checker->has_registers)
            continue;
        if (checker->reports)
            check_inst(checker, inst);
        run_inst(checker, inst);
    }
    for (uint32_t i = 0; checker->reports && checker->has_registers && i < edges->succ_count; i++)
        check_phis(checker, index, edges->succ[i]);
}

/* Meets what a block starts with and what is held now. Returns whether that changed anything. */
static bool flow_into(const struct checker *checker, uint32_t block)
{
    uint32_t *entry = checker->entry[block];
    bool changed = false;

    if (!entry) {
        checker->entry[block] = arena_copy(checker->at.program->scratch, checker->holds,
                                           checker->place_count * sizeof *entry);
        return true;
    }
    for (uint32_t place = 0; place < checker->place_count; place++) {
        if (entry[place] != checker->holds[place] && entry[place] != NOTHING) {
            entry[place] = NOTHING;
            changed = true;
        }
    }
    return changed;
}

static void settle(struct checker *checker)
{
    const struct mir_program *program = checker->at.program;
    uint32_t count = program->blocks.count;
    bool *is_due = ARENA_ZEROED(program->scratch, bool, count);

    is_due[0] = flow_into(checker, 0);
    for (uint32_t index = 0, next; index < count; index = next) {
        const struct mir_edges *edges = mir_edges_of(mir_block_at(program, index), checker->bank);

        next = index + 1;
        if (!is_due[index])
            continue;
        is_due[index] = false;
        run_block(checker, index);
        for (uint32_t i = 0; i < edges->succ_count; i++) {
            if (flow_into(checker, edges->succ[i])) {
                is_due[edges->succ[i]] = true;
                next = min_u32(next, edges->succ[i]);
            }
        }
    }
}

static void check_bank(const struct mir_program *program, enum mir_bank bank)
{
    struct arena_mark mark = arena_mark(program->scratch);
    struct checker checker = {
        .at.program = program, .bank = bank, .has_registers = program->form == MIR_FORM_ALLOCATED};

    name_values(&checker);
    checker.holds = ARENA_ZEROED(program->scratch, uint32_t, checker.place_count);
    checker.entry = ARENA_ZEROED(program->scratch, uint32_t *, program->blocks.count);
    settle(&checker);

    checker.reports = true;
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        if (bank == MIR_VGPR && checker.has_registers)
            check_lane_writes(&checker, index);
        if (checker.entry[index])
            run_block(&checker, index);
    }
    arena_release(program->scratch, mark);
}

void regalloc_check(const struct mir_program *program)
{
    DIAG_ASSERT(program->diag,
                program->form == MIR_FORM_EXEC || program->form == MIR_FORM_ALLOCATED);
    for (uint32_t index = 0; index < mir_function_count(program); index++) {
        check_bank(mir_function_at(program, index), MIR_SGPR);
        check_bank(mir_function_at(program, index), MIR_VGPR);
    }
}
