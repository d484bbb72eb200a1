#include "tools/run/line_profile.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ADDRESS_BITS = 48 };

struct source_line {
    const char *file, *text; /* as gcnc_shader_line gives them */
    uint32_t number;
};

struct profile_row {
    struct source_line line;
    uint64_t executions; /* of the instruction of the line that ran most often, in each launch */
    uint64_t instructions, active_lanes, lane_slots;
    /* Not those spent waiting for a busy unit, which are the fault of whatever keeps it busy. */
    uint64_t cycles, stall_cycles;
};

static struct source_line line_at(const struct running_code *code, uint64_t code_address,
                                  int64_t offset_bytes)
{
    struct source_line line = {0};
    bool is_second = code->stages[1].shader &&
                     (code->stages[1].address & low_mask(ADDRESS_BITS)) == code_address;
    const gcnc_shader *shader = code->stages[is_second].shader;

    if (shader)
        line.number = gcnc_shader_line(shader, (uint64_t)offset_bytes, &line.file, &line.text);
    return line;
}

static void put_place(struct text *out, const struct source_line *line)
{
    if (line->file)
        text_put_line(out, line->file);
    text_printf(out, line->file ? ":%u" : line->number ? "word %u" : "no line", line->number);
}

const char *complaint_with_line(struct arena *arena, const gcnc_sim *sim,
                                const struct running_code *code)
{
    const gcnc_sim_place *place = gcnc_sim_last_place(sim);
    struct source_line line =
        place ? line_at(code, place->code_address, place->offset_bytes) : (struct source_line){0};
    struct text message = {.arena = arena};

    if (line.number) {
        put_place(&message, &line);
        text_puts(&message, ": ");
    }
    text_puts(&message, gcnc_sim_message(sim));
    return text_string(&message);
}

/* ---- Adding up ---- */

static int compare_rows(const void *left, const void *right)
{
    const struct source_line *a = &((const struct profile_row *)left)->line,
                             *b = &((const struct profile_row *)right)->line;
    int by_file = strcmp(a->file ? a->file : "", b->file ? b->file : "");

    return by_file ? by_file : (a->number > b->number) - (a->number < b->number);
}

/* Leaves one row for each line among those from `first` on. The instructions of one launch ran side
 * by side, and separate launches one after another. */
static void merge_rows(struct line_profile *profile, uint32_t first, bool are_one_launch)
{
    struct profile_row *rows = profile->rows.items;
    uint32_t kept = first;

    if (profile->rows.count > first)
        qsort(rows + first, profile->rows.count - first, sizeof *rows, compare_rows);
    for (uint32_t i = first; i < profile->rows.count; i++) {
        if (kept == first || compare_rows(&rows[kept - 1], &rows[i])) {
            rows[kept++] = rows[i];
            continue;
        }
        struct profile_row *sum = &rows[kept - 1];
        if (!are_one_launch)
            sum->executions += rows[i].executions;
        else if (rows[i].executions > sum->executions)
            sum->executions = rows[i].executions;
        sum->instructions += rows[i].instructions;
        sum->active_lanes += rows[i].active_lanes;
        sum->lane_slots += rows[i].lane_slots;
        sum->cycles += rows[i].cycles;
        sum->stall_cycles += rows[i].stall_cycles;
    }
    profile->rows.count = kept;
}

static const char *own_copy(struct line_profile *profile, const char *string)
{
    return string ? arena_string(&profile->arena, string, strlen(string)) : NULL;
}

void line_profile_add(struct line_profile *profile, const gcnc_sim *sim,
                      const struct running_code *code)
{
    uint32_t first = profile->rows.count;
    const gcnc_sim_profile_row *row;

    for (size_t i = 0; (row = gcnc_sim_profile_at(sim, i)); i++)
        VEC_PUSH(&profile->arena, &profile->rows,
                 (struct profile_row){line_at(code, row->code_address, row->offset_bytes),
                                      row->executions, row->executions, row->active_lanes,
                                      row->lane_slots, row->issue_cycles + row->stall_cycles,
                                      row->stall_cycles});
    merge_rows(profile, first, true);
    for (uint32_t i = first; i < profile->rows.count; i++) {
        struct source_line *line = &profile->rows.items[i].line;
        line->file = own_copy(profile, line->file);
        line->text = own_copy(profile, line->text);
    }
    merge_rows(profile, 0, false);
}

/* ---- Printing ---- */

static double percent(uint64_t part, uint64_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

static void print_row(FILE *out, const struct profile_row *row, uint64_t all_cycles)
{
    fprintf(out, "%12" PRIu64 " %12" PRIu64, row->executions, row->instructions);
    if (row->lane_slots)
        fprintf(out, " %5.0f%%", percent(row->active_lanes, row->lane_slots));
    else
        fprintf(out, " %6s", "-");
    fprintf(out, " %5.1f%% %5.1f%%", percent(row->cycles, all_cycles),
            percent(row->stall_cycles, all_cycles));
}

void line_profile_print(struct line_profile *profile, const char *path, FILE *out)
{
    struct text place = {.arena = &profile->arena};
    uint64_t all_cycles = 0;

    VEC_EACH(const struct profile_row, row, &profile->rows)
        all_cycles += row->cycles;
    fprintf(out, "PROFILE %s (time and stalls are estimates)\n%12s %12s %6s %6s %6s  source\n",
            path, "executions", "instructions", "lanes", "time", "stalls");
    VEC_EACH(const struct profile_row, row, &profile->rows) {
        place.chars.count = 0;
        put_place(&place, &row->line);
        text_puts(&place, row->line.text ? ": " : "");
        text_put_line(&place, row->line.text ? row->line.text : "");
        print_row(out, row, all_cycles);
        fprintf(out, "  %s\n", text_string(&place));
    }
}
