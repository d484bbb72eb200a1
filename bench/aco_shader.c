/* aco_shader.c: works out what ACO's code expects at its start, which RADV tells nobody.
 *
 * On gfx9 the SGPRs are, with unused ones left out: the scratch base (2), a pointer to each set, a
 * pointer to the push constants unless all are inline, the inline ones, a pointer to the grid's
 * size (2), the workgroup's ids, its info, and the scratch offset. The listing of NIR shows which
 * are used, and the first line of ACO's IR how many there are. A wrong guess fails the count, or
 * else draws a complaint from the simulator or gives another result.
 */
#include "bench/aco_shader.h"

#include "bench/interface.h"
#include "compiler/shader.h"

#include <ctype.h>
#include <stdlib.h>

enum { BUFFER_DESCRIPTOR_BYTES = 16, MAX_INLINE_BESIDE_POINTER = 8, INLINE_DWORD_LIMIT = 64 };

/* ACO widens a load of push constants to a power of two. */
enum { OVERREAD_BYTES = 32 };

struct needs {
    uint64_t push_dwords;
    bool push_pointer, grid_size;
    uint32_t system_sgprs;
};

/* ---- NIR. A line is "vec2 32 con ssa_5 = intrinsic load_push_constant (ssa_4) ..." ---- */

static const char *line_start(const char *text, const char *at)
{
    while (at > text && at[-1] != '\n')
        at--;
    return at;
}

static uint32_t number_after(const char *text, const char *prefix)
{
    const char *found = strstr(text, prefix);
    return found ? (uint32_t)strtoul(found + strlen(prefix), NULL, 0) : 0;
}

static void note_push_load(const char *nir, const char *load, struct needs *needs)
{
    char *rest, definition[sizeof " ssa_4294967295 = load_const ("];
    unsigned long components =
        strtoul(strstr(line_start(nir, load), "vec") + strlen("vec"), &rest, 10);
    unsigned long bits = strtoul(rest, NULL, 10);

    snprintf(definition, sizeof definition, " ssa_%u = load_const (", number_after(load, "(ssa_"));
    uint64_t first = (number_after(nir, definition) + number_after(load, "base=")) / 4;
    uint64_t dwords = components * bits / 32;
    if (!strstr(nir, definition) || bits < 32 || first + dwords > INLINE_DWORD_LIMIT)
        needs->push_pointer = true;
    else
        needs->push_dwords |= low_mask((unsigned)dwords) << first;
}

/* A bit for each component that is read of the vector which a line defines. */
static uint32_t components_read(const char *nir, const char *line)
{
    char name[sizeof "ssa_4294967295"];
    size_t length =
        (size_t)snprintf(name, sizeof name, "ssa_%u", number_after(line_start(nir, line), "ssa_"));
    uint32_t read = 0;

    for (const char *use = line; (use = strstr(use, name));) {
        use += length;
        if (*use != '.' && !isdigit((unsigned char)*use))
            read |= low_mask(3);
        for (const char *axis = use + 1; *use == '.' && *axis >= 'x' && *axis <= 'z'; axis++)
            read |= 1U << (*axis - 'x');
    }
    return read;
}

static struct needs read_needs(const char *nir)
{
    struct needs needs = {.grid_size = strstr(nir, "intrinsic load_num_workgroups") != NULL};

    for (const char *at = nir; (at = strstr(at + 1, "intrinsic load_push_constant"));)
        note_push_load(nir, at, &needs);
    for (const char *at = nir; (at = strstr(at + 1, "intrinsic load_workgroup_id"));)
        needs.system_sgprs |= components_read(nir, at) * SYSTEM_SGPR_WORKGROUP_X;
    if (strstr(nir, "intrinsic load_subgroup_id") || strstr(nir, "intrinsic load_num_subgroups") ||
        strstr(nir, "intrinsic load_local_invocation_index"))
        needs.system_sgprs |= SYSTEM_SGPR_WORKGROUP_INFO;
    return needs;
}

/* ---- Registers ---- */

/* From "s2: %37:s[0-1],  s1: %38:s[2],  v3: %46:v[0-2] = p_startpgm". */
static uint32_t count_argument_sgprs(const char *aco_ir)
{
    const char *end = strstr(aco_ir, "= p_startpgm");
    uint32_t count = 0;

    for (const char *at = end ? line_start(aco_ir, end) : end; at < end; at++)
        if (at[0] == ' ' && at[1] == 's' && isdigit((unsigned char)at[2]))
            count += (uint32_t)(at[2] - '0');
    return count;
}

static void add_sgprs(struct arena *arena, struct shader_info *info, gcnc_user_sgpr_kind kind,
                      uint32_t index, uint32_t count)
{
    gcnc_user_sgpr user = {kind, index, shader_user_sgpr_count(info), count};
    VEC_PUSH(arena, &info->user_sgprs, user);
}

static void lay_out_sgprs(struct arena *arena, const struct aco_result *result, uint32_t sets,
                          struct shader_info *info)
{
    struct needs needs = read_needs(result->nir);
    uint32_t total = count_argument_sgprs(result->aco_ir),
             inline_count = count_bits(needs.push_dwords);

    add_sgprs(arena, info, GCNC_USER_SGPR_SCRATCH, 0, 2);
    for (; sets; sets &= sets - 1)
        add_sgprs(arena, info, GCNC_USER_SGPR_DESCRIPTOR_SET, lowest_bit(sets), 1);

    uint32_t last_ones = 2 * needs.grid_size + count_bits(needs.system_sgprs) + 1;
    if (needs.push_pointer || shader_user_sgpr_count(info) + inline_count + last_ones > total) {
        add_sgprs(arena, info, GCNC_USER_SGPR_PUSH_CONSTANTS, 0, 1);
        inline_count = min_u32(inline_count, MAX_INLINE_BESIDE_POINTER);
    }
    for (uint64_t left = needs.push_dwords; inline_count--; left &= left - 1)
        add_sgprs(arena, info, GCNC_USER_SGPR_PUSH_DWORD, lowest_bit(left), 1);
    if (shader_user_sgpr_count(info) + last_ones != total)
        diag_fail(arena->diag, GCNC_ERROR_UNSUPPORTED,
                  "ACO's code takes %u SGPRs, but its NIR explains %u", total,
                  shader_user_sgpr_count(info) + last_ones);
    if (needs.grid_size)
        add_sgprs(arena, info, GCNC_USER_SGPR_GRID_SIZE, 0, 2);
    info->system_sgprs = needs.system_sgprs;
}

/* ---- Memory ---- */

static bool binds(const struct amber_pipeline *pipeline, const gcnc_binding *binding)
{
    VEC_EACH(const struct amber_descriptor, descriptor, &pipeline->descriptors)
        if (descriptor->set == binding->set && descriptor->binding == binding->binding)
            return true;
    return false;
}

/* RADV packs a set's buffers in the order of their bindings. Returns the sets, a bit each. */
static uint32_t lay_out_bindings(struct arena *arena, struct spirv_module module,
                                 const struct amber_pipeline *pipeline, struct shader_info *info)
{
    binding_vec declared = {0};
    interface_add_bindings(arena, module, &declared);
    uint32_t sets = 0;

    VEC_EACH(const gcnc_binding, binding, &declared) {
        if (binding->type < GCNC_DESCRIPTOR_UNIFORM_BUFFER)
            diag_fail(arena->diag, GCNC_ERROR_UNSUPPORTED,
                      "only buffers are laid out as RADV's are, and set %u, binding %u is none",
                      binding->set, binding->binding);
        gcnc_binding placed = {binding->set, binding->binding, binding->type,
                               .stride_bytes = BUFFER_DESCRIPTOR_BYTES};
        VEC_EACH(const gcnc_binding, other, &declared)
            if (other->set == binding->set && other->binding < binding->binding)
                placed.offset_bytes += other->count * BUFFER_DESCRIPTOR_BYTES;
        if (binds(pipeline, binding)) {
            VEC_PUSH(arena, &info->bindings, placed);
            sets |= 1U << binding->set;
        }
    }
    return sets;
}

/* The code, and the constants that follow it in the listing as "[000032] 00000001 00000002". */
static u32_vec code_and_data(struct arena *arena, const struct aco_result *result)
{
    u32_vec words = {0};

    for (size_t i = 0; i < result->code.word_count; i++)
        VEC_PUSH(arena, &words, result->code.words[i]);
    for (const char *at = strstr(result->assembly, "/* constant data */");
         at && (at = strchr(at, ']'));)
        for (at++; *at == ' '; at += strlen(" 00000001"))
            VEC_PUSH(arena, &words, (uint32_t)strtoul(at, NULL, 16));
    return words;
}

static VkSpecializationInfo specialization_of(struct arena *arena,
                                              const struct amber_pipeline *pipeline)
{
    uint32_t count = pipeline->stages[0].specializations.count;
    const struct amber_specialization *given = pipeline->stages[0].specializations.items;
    VkSpecializationMapEntry *entries = ARENA_NEW(arena, VkSpecializationMapEntry, count);

    for (uint32_t i = 0; i < count; i++)
        entries[i] = (VkSpecializationMapEntry){
            given[i].id,
            (uint32_t)(i * sizeof *given + offsetof(struct amber_specialization, bits)),
            given[i].size_bytes};
    return (VkSpecializationInfo){count, entries, count * sizeof *given, given};
}

gcnc_shader *aco_shader(const struct aco *aco, struct arena *arena, struct spirv_module module,
                        const struct amber_pipeline *pipeline, const gcnc_shader *ours)
{
    VkSpecializationInfo specialization = specialization_of(arena, pipeline);
    struct aco_result result = aco_compile(
        aco, arena, &(struct aco_input){module, pipeline->stages[0].entry_point, &specialization},
        0);
    u32_vec words = code_and_data(arena, &result);
    struct shader_info info = {
        .entry_point = pipeline->stages[0].entry_point,
        .float_mode = ours->info.float_mode,
        .lds_bytes = result.code.lds_bytes,
        .push_constant_bytes = ours->info.push_constant_bytes + OVERREAD_BYTES,
        .address_high = DEFAULT_ADDRESS_HIGH,
        .local_id_vgprs = 3,
        .scratch_bytes = result.wave_scratch_bytes / ours->target.wave_size,
        .sgprs = result.sgprs,
        .vgprs = result.vgprs,
        .code_bytes = (uint32_t)(result.code.word_count * sizeof *words.items),
    };

    memcpy(info.workgroup_size, ours->info.workgroup_size, sizeof info.workgroup_size);
    lay_out_sgprs(arena, &result, lay_out_bindings(arena, module, pipeline, &info), &info);
    return shader_new(arena, &ours->target, &info, GCNC_OUTPUT_CODE, words.items,
                      words.count * sizeof *words.items, (struct line_table){0});
}
