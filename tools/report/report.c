#include "tools/report/report.h"

#include "compiler/passes.h"
#include "ir/text.h"
#include "machine/liveness.h"
#include "machine/text.h"
#include "target/shader_info.h"
#include "tools/common/json.h"

extern const unsigned char report_page[]; /* see page/embed.cmake */

enum { MOST_DUMP_BYTES = 32 << 20, WORD_BYTES = 4 };

/* Begins an item of a JSON array. */
static void next_item(struct text *out)
{
    if (out->chars.count && VEC_LAST(&out->chars) != '[')
        text_puts(out, ",\n");
}

/* ---- Between passes ---- */

static void add_pass(struct report_entry *entry, const struct compile *c, struct pass_name pass)
{
    struct text *out = &entry->passes, dump = {.arena = c->module.scratch};

    next_item(out);
    text_printf(out, pass.run > 1 ? "{\"name\": \"%s:%u\"" : "{\"name\": \"%s\"", pass.name,
                pass.run);
    if (entry->report->dump_bytes > MOST_DUMP_BYTES) {
        text_puts(out, ", \"too_large\": true}");
        return;
    }
    if (c->stage == HOLDS_IR)
        ir_print(&dump, &c->module);
    else
        mir_print(&dump, &c->program);
    if (strcmp(text_string(&dump), text_string(&entry->last_dump)) != 0) {
        text_puts(out, ", \"dump\": ");
        json_put_string(out, text_string(&dump));
        entry->report->dump_bytes += dump.chars.count;
        entry->last_dump.chars.count = 0;
        text_puts(&entry->last_dump, text_string(&dump));
    }
    text_putc(out, '}');
}

/* Taken last before spilling, while values still say which lanes need them. */
static void add_pressure(struct text *out, struct mir_program *function)
{
    const struct mir_liveness *live = mir_liveness_of(function);

    for (uint32_t index = 0; index < function->blocks.count; index++) {
        const mir_inst_vec *insts = &mir_block_at(function, index)->insts;
        bool only_switches_lanes = index && !mir_block_at(function, index)->lane.preds.count;
        for (uint32_t i = 0; i < insts->count && !only_switches_lanes; i++) {
            struct pressure here = live->blocks[index].during[i];
            if (insts->items[i].op == P_PHI)
                continue;
            next_item(out);
            text_printf(out, "{\"vgprs\": %u, \"sgprs\": %u, \"place\": %u}", here.of[MIR_VGPR],
                        here.of[MIR_SGPR], insts->items[i].origin);
        }
    }
}

/* ---- At the end ---- */

static void add_instruction(struct text *out, const struct compile *c, const struct isa_inst *inst,
                            struct code_origin at)
{
    const char *mark = isa_class_of(inst->op) == CLASS_WAIT ? "wait" : code_mark_names[at.mark];

    next_item(out);
    text_printf(out, "{\"offset\": %u, \"place\": %u, \"text\": \"", at.offset_bytes, at.origin);
    isa_print(out, &c->target, inst, NULL);
    text_putc(out, '"');
    if (mark)
        text_printf(out, ", \"mark\": \"%s\"", mark);
    if (isa_ops[inst->op].flags & ISA_BRANCHES)
        text_printf(out, ", \"target\": %u",
                    at.offset_bytes + WORD_BYTES * (1 + (uint32_t)inst->mods.offset));
    if (inst->op == S_BRANCH || inst->op == S_ENDPGM || inst->op == S_SETPC_B64)
        text_puts(out, ", \"ends\": true");
    text_putc(out, '}');
}

/* From the bytes, so the page shows what would run. */
static void add_code(struct text *out, const struct compile *c)
{
    const struct shader_info *info = &c->info;
    struct code_origin at = {0};

    text_puts(out, ",\n\"code\": [");
    for (uint32_t next = 0; at.offset_bytes < info->code_bytes;) {
        uint32_t words[ISA_MAX_WORDS],
            room = min_u32(info->code_bytes - at.offset_bytes, sizeof words);
        struct isa_inst inst;

        if (next < info->code_origins.count &&
            info->code_origins.items[next].offset_bytes == at.offset_bytes)
            at = info->code_origins.items[next++];
        memcpy(words, c->output.chars.items + at.offset_bytes, room);
        unsigned count = isa_decode(&c->target, words, room / WORD_BYTES, &inst);
        DIAG_ASSERT(c->module.diag, count);
        add_instruction(out, c, &inst, at);
        at.offset_bytes += count * WORD_BYTES;
    }
    text_putc(out, ']');
}

static void add_input_lines(struct text *out, struct bytes source)
{
    for (const char *line = source.data; line && *line;) {
        size_t length = strcspn(line, "\n");
        next_item(out);
        json_put_string(out, arena_string(out->arena, line, length));
        line += length + (line[length] != '\0');
    }
}

/* No file is read for this: a module could name any, and the page may be passed on. */
static void add_sources(struct report_entry *entry, const struct shader_info *info)
{
    struct text *out = &entry->members;

    text_puts(out, ",\n\"sources\": [");
    VEC_EACH(const struct source_file, file, &info->sources) {
        next_item(out);
        text_puts(out, "{\"name\": ");
        json_put_string(out, file->name);
        text_puts(out, ", \"lines\": [");
        for (uint32_t i = 0; i < file->lines.count; i++) {
            next_item(out);
            json_put_string(out, file->lines.items[i]);
        }
        if (!file->lines.count && path_same_file(file->name, entry->path))
            add_input_lines(out, entry->source);
        text_puts(out, "]}");
    }
    bool has_words = entry->module.words && info->code_origins.count &&
                     !origin_file(VEC_LAST(&info->code_origins).origin);
    text_puts(out, "],\n\"spirv\": ");
    json_put_string(out, has_words ? spirv_listing(out->arena, entry->module) : "");
}

static void add_remarks(struct text *out, remark_vec *remarks)
{
    remarks_tidy(remarks);
    text_puts(out, ",\n\"remarks\": [");
    VEC_EACH(const struct remark, remark, remarks) {
        next_item(out);
        text_printf(out, "{\"place\": %u, \"kind\": \"%s\", \"message\": ", remark->origin,
                    remark_kind_names[remark->kind]);
        json_put_string(out, remark->message);
        text_putc(out, '}');
    }
    text_putc(out, ']');
}

static void add_occupancy(struct text *out, const struct compile *c)
{
    uint32_t vgprs = shader_excess(&c->target, &c->info, RESOURCE_VGPRS);
    uint32_t sgprs = shader_excess(&c->target, &c->info, RESOURCE_SGPRS);
    uint32_t lds_bytes = shader_excess(&c->target, &c->info, RESOURCE_LDS);

    text_printf(out, ",\n\"excess\": {\"vgprs\": %u, \"sgprs\": %u, \"lds_bytes\": %u}", vgprs,
                sgprs, lds_bytes);
    text_printf(out, ", \"max_waves\": %u, \"next_waves\": %u",
                c->target.processor->max_waves_per_simd,
                target_occupancy(&c->target, c->info.sgprs - sgprs, c->info.vgprs - vgprs,
                                 c->info.lds_bytes - lds_bytes, shader_workgroup_lanes(&c->info)));
}

static void after_pass(void *watcher, struct compile *c, struct pass_name pass)
{
    struct report_entry *entry = watcher;

    if (c->stage == HOLDS_OUTPUT) {
        add_occupancy(&entry->members, c);
        add_remarks(&entry->members, &c->remarks);
        add_sources(entry, &c->info);
        add_code(&entry->members, c);
        return;
    }
    add_pass(entry, c, pass);
    if (c->stage == HOLDS_MIR && c->program.form == MIR_FORM_EXEC &&
        (strcmp(pass.name, "spill") != 0 || !entry->pressure.chars.count)) {
        entry->pressure.chars.count = 0;
        for (uint32_t index = 0; index < mir_function_count(&c->program); index++)
            add_pressure(&entry->pressure, mir_function_at(&c->program, index));
    }
    arena_reset(c->module.scratch);
}

/* ---- The page ---- */

static void start_entry(struct report_entry *entry)
{
    struct text empty = {.arena = entry->report->shaders.arena};

    entry->members = entry->passes = entry->pressure = entry->last_dump = empty;
}

void report_watch(struct report_entry *entry, gcnc_options *options)
{
    start_entry(entry);
    gcnc_options_set_log(options, NULL, NULL);
    gcnc_options_set_output(options, GCNC_OUTPUT_CODE);
    gcnc_options_set_debug(options, "remarks", NULL);
    options_watch(options, after_pass, entry);
}

void report_add(struct report_entry *entry, const char *statistics)
{
    struct text *out = &entry->report->shaders;

    next_item(out);
    text_puts(out, statistics);
    text_printf(out, ", \"version\": \"%s\"%s", gcnc_version(), text_string(&entry->members));
    text_printf(out, ",\n\"pressure\": [%s]", text_string(&entry->pressure));
    text_printf(out, ",\n\"passes\": [%s]}", text_string(&entry->passes));
    start_entry(entry);
}

struct bytes report_finish(struct report *report)
{
    static const char gap[] = "SHADERS";
    const char *start = (const char *)report_page, *middle = strstr(start, gap);
    struct text page = {.arena = report->shaders.arena};

    text_append(&page, start, (size_t)(middle - start));
    text_puts(&page, text_string(&report->shaders));
    text_puts(&page, middle + strlen(gap));
    return (struct bytes){page.chars.items, page.chars.count};
}
