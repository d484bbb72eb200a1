/* vectorize_memory.c: merge loads, and stores, of neighbouring bytes.
 *
 * Assumes:    IR_FORM_STRUCTURED, IR_FORM_INLINED and IR_FORM_DIVERGENCE.
 * Guarantees: within a block, accesses whose addresses differ by a constant, with nothing between
 *             them that may touch the same memory, are as few as their alignment allows. A merged
 *             load stands where its first part stood, and a merged store where its last did.
 * Cost:       one walk with a bounded number of open groups, and a rewrite if anything merges.
 *             In the pipeline that rewrite also does the work of legalize.
 *
 * All accesses of a group happen, so the lowest of their offsets is a valid one. The others are
 * reached from it by their immediates, and need no addition of their own. Under robust buffer
 * access that does not hold: see checked_address.
 */
#include "ir/rewrite.h"
#include "passes/alias.h"
#include "passes/legalize.h"
#include "passes/passes.h"

enum {
    MAX_GROUPS = 16,
    MAX_MEMBERS = 64,
    MAX_VECTOR_BYTES = 16,
    MAX_SCALAR_BYTES = 64,
    MAX_IMM = 4095,
};

struct member {
    ir_ref access;
    uint32_t bytes;
    int64_t constant;
};

struct group {
    struct address address;
    VEC(struct member) members; /* by ascending constant; the first to come is `leader` */
    const struct ir_inst *leader;
    VEC(struct member) passed; /* stores that a load would have to pass to join */
};

/* One access that stands for some members. */
struct chunk {
    const struct member *members;
    uint32_t count, bytes;
    uint8_t align_log2;
    ir_ref variable;    /* as in struct address */
    int64_t origin;     /* the part of the constant that is added to the variable */
    uint32_t unvisited; /* members */
    ir_ref loaded;
};

struct vectorizer {
    struct ir_module *module;
    const struct ir_function *function;
    const struct ir_bounds *bounds;
    struct group groups[MAX_GROUPS];
    uint32_t group_count;
    VEC(struct chunk) chunks;
    bool *is_merged;    /* by instruction */
    uint32_t *chunk_of; /* of each that is */
};

/* ---- Robust access ---- */

static gcnc_robustness robustness_of(const struct ir_module *module, const struct ir_inst *access)
{
    return access->space == IR_SPACE_BUFFER ? module->info->robust_buffer_access
                                            : GCNC_ROBUSTNESS_NONE;
}

/* Where accesses may be out of range, i - 1 may wrap and i not, and an immediate cannot lead from
 * one to the other. So they share an address only if they differ in their immediates alone.
 *
 * The first level lets an access within 16 bytes of a stray one count as stray too (Vulkan,
 * robustBufferAccess). That is used for i + 1, but not for i - 1, which strays at every edge. */
static struct address checked_address(const struct vectorizer *v, const struct ir_inst *access)
{
    struct address address = address_of(v->function, access);
    gcnc_robustness level = robustness_of(v->module, access);

    if (address.variable && (level == GCNC_ROBUSTNESS_BUFFERS_2 ||
                             (level == GCNC_ROBUSTNESS_BUFFERS && address.constant < access->imm)))
        return (struct address){
            .base = address.base, .variable = access->arg[1], .constant = access->imm};
    return address;
}

static bool may_wrap(const struct vectorizer *v, const struct group *group)
{
    return group->address.variable &&
           robustness_of(v->module, group->leader) == GCNC_ROBUSTNESS_BUFFERS;
}

static uint32_t max_bytes(const struct vectorizer *v, const struct group *group)
{
    return may_wrap(v, group) ? MAX_VECTOR_BYTES : MAX_SCALAR_BYTES;
}

/* ---- Cutting a group into chunks ---- */

static unsigned alignment_log2(struct vectorizer *v, const struct group *group,
                               const struct member *member)
{
    const struct ir_inst *access = ir_at(v->function, member->access);
    uint64_t may_have = (uint64_t)member->constant | MAX_VECTOR_BYTES;

    if (access->space == IR_SPACE_GLOBAL)
        return access->align_log2;
    if (!v->bounds)
        v->bounds = ir_find_bounds(v->module, v->function);
    if (group->address.variable)
        may_have |= v->bounds[group->address.variable].may_have;
    may_have |= access->space == IR_SPACE_BUFFER ? 4 : v->bounds[access->arg[0]].may_have;
    return max_u32(access->align_log2, lowest_bit(may_have));
}

static bool is_scalar_load(const struct ir_inst *access)
{
    return (access->flags & IR_INVARIANT) && !access->divergent;
}

static bool has_instruction(const struct ir_inst *access, uint32_t bytes, unsigned align_log2)
{
    if (bytes < 4 || align_log2 < 2)
        return bytes == 2 && align_log2 >= 1;
    if (is_scalar_load(access))
        return is_power_of_two(bytes) && bytes <= MAX_SCALAR_BYTES;
    if (access->space == IR_SPACE_PRIVATE)
        return bytes == 4;
    /* LDS reads two dwords, or two pairs, from separate places where one access is misaligned. */
    if (access->space == IR_SPACE_SHARED && bytes > 8 && align_log2 < (bytes == 16 ? 3 : 4))
        return false;
    return bytes % 4 == 0 && bytes <= MAX_VECTOR_BYTES;
}

/* A scalar load from a buffer may read on past its last member, since each dword is checked. That
 * member must end a dword: a buffer may end with it, and the dword would then be out of range. */
static uint32_t padded(const struct ir_inst *access, uint32_t bytes)
{
    return is_scalar_load(access) && access->space == IR_SPACE_BUFFER && bytes > 8 && bytes % 4 == 0
               ? UINT32_C(2) << highest_bit(bytes - 1)
               : bytes;
}

/* The longest chunk that starts at a member. A scalar load may read over gaps, up to half of it. */
static struct chunk cut_chunk(struct vectorizer *v, const struct group *group, uint32_t first)
{
    const struct member *members = &group->members.items[first];
    struct chunk chunk = {members, 1, members[0].bytes, (uint8_t)alignment_log2(v, group, members),
                          .variable = group->address.variable};
    uint32_t end = chunk.bytes, used = end;

    for (uint32_t i = 1; first + i < group->members.count; i++) {
        int64_t start = members[i].constant - members[0].constant;
        if (start + members[i].bytes > max_bytes(v, group) ||
            start % min_u32(members[i].bytes, 4) || (start > end && !is_scalar_load(group->leader)))
            break;
        end = max_u32(end, (uint32_t)start + members[i].bytes);
        used += members[i].bytes;
        uint32_t bytes = padded(group->leader, end);
        if (has_instruction(group->leader, bytes, chunk.align_log2) && 2 * used >= bytes) {
            chunk.count = i + 1;
            chunk.bytes = bytes;
        }
    }
    return chunk;
}

static void close_group(struct vectorizer *v, uint32_t index)
{
    const struct group *group = &v->groups[index];
    int64_t origin = INT64_MIN;

    for (uint32_t first = 0; group->members.count > 1 && first < group->members.count;) {
        struct chunk chunk = cut_chunk(v, group, first);
        const struct ir_inst *lowest = ir_at(v->function, chunk.members[0].access);
        int64_t own_origin = chunk.members[0].constant - lowest->imm;

        if (origin == INT64_MIN || may_wrap(v, group) ||
            chunk.members[0].constant > origin + MAX_IMM)
            origin = own_origin;
        chunk.origin = origin;
        chunk.unvisited = chunk.count;
        first += chunk.count;
        if (chunk.count == 1 && origin == own_origin)
            continue;
        VEC_PUSH(v->module->scratch, &v->chunks, chunk);
        for (uint32_t i = 0; i < chunk.count; i++) {
            v->is_merged[chunk.members[i].access] = true;
            v->chunk_of[chunk.members[i].access] = v->chunks.count - 1;
        }
    }
    v->group_count--;
    memmove(&v->groups[index], &v->groups[index + 1], (v->group_count - index) * sizeof *group);
}

/* ---- Gathering groups ---- */

static bool overlaps_any(struct member one, const struct member *others, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if ((uint32_t)(others[i].constant - one.constant) < one.bytes ||
            (uint32_t)(one.constant - others[i].constant) < others[i].bytes)
            return true;
    return false;
}

static bool is_near(const struct group *group, const struct ir_inst *access, struct address address)
{
    return group->leader->space == access->space && group->address.base == address.base &&
           group->address.variable == address.variable;
}

static bool belongs_to(const struct group *group, const struct ir_inst *access,
                       struct member member)
{
    if (group->leader->op != access->op || group->leader->flags != access->flags ||
        group->members.count == MAX_MEMBERS)
        return false;
    return access->op == IR_STORE
               ? !overlaps_any(member, group->members.items, group->members.count)
               : !overlaps_any(member, group->passed.items, group->passed.count);
}

/* An access at a known distance, which is no member. Returns whether the group may go on past it.
 */
static bool passes(struct vectorizer *v, struct group *group, const struct ir_inst *access,
                   struct member member)
{
    if (group->leader->op == IR_STORE)
        return !overlaps_any(member, group->members.items, group->members.count);
    if (access->op == IR_LOAD || group->passed.count >= MAX_MEMBERS)
        return false;
    VEC_PUSH(v->module->scratch, &group->passed, member);
    return true;
}

static void add_member(struct vectorizer *v, struct group *group, struct member member)
{
    uint32_t at = group->members.count;

    VEC_PUSH(v->module->scratch, &group->members, member);
    for (; at && group->members.items[at - 1].constant > member.constant; at--)
        group->members.items[at] = group->members.items[at - 1];
    group->members.items[at] = member;
}

/* Members move past what lies between them, so a group ends at anything that it conflicts with. */
static bool ends_group(const struct vectorizer *v, const struct ir_inst *inst,
                       const struct group *group)
{
    if (!ir_has_trait(inst, IR_TRAIT_MEMORY) || (inst->flags & IR_VOLATILE))
        return !(group->leader->flags & IR_INVARIANT);
    return (inst->op != IR_LOAD || group->leader->op != IR_LOAD) &&
           may_share_object(v->function, inst, group->leader);
}

/* The hardware checks each dword as a whole, so narrower accesses would share their fate. */
static bool may_merge(const struct vectorizer *v, const struct ir_inst *inst)
{
    if ((inst->op != IR_LOAD && inst->op != IR_STORE) || (inst->flags & IR_VOLATILE) ||
        inst->space == IR_SPACE_FLAT)
        return false;
    return ir_access_type(v->function, inst) >= IR_I32 ||
           robustness_of(v->module, inst) != GCNC_ROBUSTNESS_BUFFERS_2;
}

/* The stores of an open group may yet move down past a load that comes after them. */
static void expect_open_stores(struct vectorizer *v, struct group *loads)
{
    for (const struct group *group = v->groups; group < loads; group++)
        if (group->leader->op == IR_STORE && is_near(group, loads->leader, loads->address))
            VEC_EACH(const struct member, store, &group->members)
                VEC_PUSH(v->module->scratch, &loads->passed, *store);
}

static void gather(struct vectorizer *v, ir_ref ref)
{
    const struct ir_inst *inst = ir_at(v->function, ref);
    bool merges = may_merge(v, inst);
    struct address address = merges ? checked_address(v, inst) : (struct address){0};
    struct member member = {ref, ir_type_bytes(ir_access_type(v->function, inst)),
                            address.constant};
    bool placed = !merges;

    for (uint32_t i = v->group_count; i--;) {
        struct group *group = &v->groups[i];
        bool near = merges && is_near(group, inst, address);
        if (near && !placed && belongs_to(group, inst, member)) {
            add_member(v, group, member);
            placed = true;
        } else if (ends_group(v, inst, group) && !(near && passes(v, group, inst, member))) {
            close_group(v, i);
        }
    }
    if (placed)
        return;
    if (v->group_count == MAX_GROUPS)
        close_group(v, 0);
    v->groups[v->group_count] = (struct group){.address = address, .leader = inst};
    if (inst->op == IR_LOAD)
        expect_open_stores(v, &v->groups[v->group_count]);
    add_member(v, &v->groups[v->group_count++], member);
}

/* ---- Rewriting ---- */

static void set_address(struct ir_rewrite *r, const struct chunk *chunk, struct ir_inst *access)
{
    ir_ref offset = ir_i32(r->b, (uint32_t)chunk->origin);

    if (chunk->variable)
        offset = chunk->origin ? ir_op2(r->b, IR_IADD, ir_rewritten(r, chunk->variable), offset)
                               : ir_rewritten(r, chunk->variable);
    access->arg[1] = offset;
    access->imm = (uint32_t)(chunk->members[0].constant - chunk->origin);
    access->align_log2 = chunk->align_log2;
}

static ir_ref bytes_of(struct ir_builder *b, ir_ref whole, uint32_t start, enum ir_type type)
{
    ir_ref dwords[MAX_SCALAR_BYTES / 4];

    if (start % ir_type_bytes(type) == 0 &&
        ir_type_bits(ir_type_of(b, whole)) % ir_type_bits(type) == 0)
        return ir_extract(b, type, whole, start / ir_type_bytes(type));
    for (uint32_t i = 0; i < ir_type_bytes(type) / 4; i++)
        dwords[i] = ir_extract(b, IR_I32, whole, start / 4 + i);
    return ir_pack(b, dwords, ir_type_bytes(type) / 4);
}

static ir_ref stored_data(struct ir_rewrite *r, const struct chunk *chunk)
{
    ir_ref pieces[MAX_VECTOR_BYTES];
    uint32_t piece_bytes = 4, count = 0;

    for (uint32_t i = 0; i < chunk->count; i++)
        piece_bytes = min_u32(piece_bytes, chunk->members[i].bytes);
    for (uint32_t i = 0; i < chunk->count; i++) {
        ir_ref data = ir_rewritten(r, ir_at(r->from, chunk->members[i].access)->arg[2]);
        for (uint32_t piece = 0; piece < chunk->members[i].bytes / piece_bytes; piece++)
            pieces[count++] = ir_extract(r->b, ir_type_of_bits(8 * piece_bytes), data, piece);
    }
    return ir_pack(r->b, pieces, count);
}

static ir_ref visit(struct ir_rewrite *r, ir_ref old, struct ir_inst *inst)
{
    const struct vectorizer *v = r->pass;
    struct chunk *chunk = &v->chunks.items[v->chunk_of[old]];
    enum ir_type type = inst->type;

    if (inst->op == IR_STORE) {
        if (--chunk->unvisited)
            return 0;
        set_address(r, chunk, inst);
        inst->arg[2] = stored_data(r, chunk);
        return ir_emit(r->b, inst);
    }
    if (!chunk->loaded) {
        set_address(r, chunk, inst);
        inst->type = (uint8_t)ir_type_of_bits(8 * chunk->bytes);
        chunk->loaded = ir_emit(r->b, inst);
    }
    int64_t start = checked_address(v, ir_at(r->from, old)).constant - chunk->members[0].constant;
    return bytes_of(r->b, chunk->loaded, (uint32_t)start, type);
}

void pass_vectorize_memory(struct ir_module *module, const struct target *target)
{
    struct vectorizer v = {.module = module, .function = ir_current(module)};
    struct ir_builder b;
    struct ir_rewrite r;

    (void)target;
    v.is_merged = ARENA_ZEROED(module->scratch, bool, v.function->insts.count);
    v.chunk_of = ARENA_NEW(module->scratch, uint32_t, v.function->insts.count);
    VEC_EACH(struct ir_block, block, &v.function->blocks) {
        for (ir_ref ref = block->first; ref + 1 < block->end; ref++)
            if (ir_has_trait(ir_at(v.function, ref),
                             IR_TRAIT_MEMORY | IR_TRAIT_IMAGE | IR_TRAIT_EFFECT))
                gather(&v, ref);
        while (v.group_count)
            close_group(&v, v.group_count - 1);
    }
    if (!v.chunks.count)
        return;
    ir_rewrite_start(&r, &b, module, v.function);
    r.visit = visit;
    r.wanted = v.is_merged;
    r.pass = &v;
    b.expand = module->in_pipeline ? legalize_as_built : NULL;
    ir_rewrite_blocks(&r, 0, v.function->blocks.count);
    ir_rewrite_finish(&r, ir_current(module));
}
