/* expect.c: checking a buffer's contents. Whatever a check reads must not be poison. */
#include "support/text.h"
#include "tools/run/session.h"

#include <inttypes.h>
#include <math.h>

enum { HISTOGRAM_BINS = 256, COLOUR_MAX = 255 };

/* Amber's defaults. The first is below the precision of a 32-bit float. */
static const struct amber_tolerance float_tolerance = {0.000001, true};
static const struct amber_tolerance colour_tolerance = {0.002, false};

/* A buffer, with its present contents. */
struct view {
    const struct session *session;
    const struct amber_buffer *buffer;
    const struct amber_type *type;
    const struct memory *memory;
    size_t component_count;
};

static struct view view_of(const struct session *session, uint32_t index)
{
    const struct amber_buffer *buffer = &session->script->buffers.items[index];
    return (struct view){session, buffer, &buffer->type, &session->memory[index],
                         amber_component_count(&buffer->type, buffer->size_bytes)};
}

static const struct amber_type *type_at(const struct view *view, size_t index)
{
    return amber_component_type(view->type, index);
}

static union amber_number component(const struct view *view, size_t index)
{
    size_t offset = amber_component_offset(view->type, index);

    if (memory_has_poison(view->memory, offset, type_at(view, index)->component_bytes))
        diag_fail(view->session->diag, GCNC_ERROR_INVALID_INPUT,
                  "'%s' at byte %zu is poison: it comes from a register or memory that the shader "
                  "never wrote",
                  view->buffer->name, offset);
    return amber_number_load(type_at(view, index), view->memory->bytes + offset);
}

static double real_component(const struct view *view, size_t index)
{
    return amber_number_real(type_at(view, index), component(view, index));
}

static const char *format_number(const struct view *view, size_t index, union amber_number number)
{
    struct text text = {.arena = view->session->arena};

    amber_number_print(&text, type_at(view, index), number);
    text_printf(&text, " (0x%" PRIx64 ")", amber_number_bits(type_at(view, index), number));
    return text_string(&text);
}

/* Gathers the components that break a check, so that the message can count them. */
struct mismatches {
    size_t count, first;
    union amber_number expected;
};

static void add_mismatch(struct mismatches *mismatches, size_t index, union amber_number expected)
{
    if (!mismatches->count++)
        *mismatches = (struct mismatches){1, index, expected};
}

static void fail_on_mismatches(const struct view *view, const struct mismatches *mismatches,
                               enum amber_comparison comparison, size_t checked)
{
    if (mismatches->count)
        diag_fail(view->session->diag, GCNC_ERROR_INVALID_INPUT,
                  "'%s' at byte %zu is %s, expected %s %s; %zu of %zu values are wrong",
                  view->buffer->name, amber_component_offset(view->type, mismatches->first),
                  format_number(view, mismatches->first, component(view, mismatches->first)),
                  amber_comparison_names[comparison],
                  format_number(view, mismatches->first, mismatches->expected), mismatches->count,
                  checked);
}

static bool is_near(double actual, double expected, struct amber_tolerance tolerance)
{
    if (!isfinite(actual) || !isfinite(expected))
        return actual == expected || (isnan(actual) && isnan(expected));
    return fabs(actual - expected) <=
           (tolerance.percent ? tolerance.amount / 100 * fabs(expected) : tolerance.amount);
}

/* One tolerance serves every channel; several go one to each. */
static struct amber_tolerance tolerance_of(const struct amber_expectation *expect, size_t channel,
                                           struct amber_tolerance otherwise)
{
    if (expect->tolerance_count == 1)
        return expect->tolerances[0];
    return channel < expect->tolerance_count ? expect->tolerances[channel] : otherwise;
}

static bool holds(const struct amber_expectation *expect, const struct amber_type *type,
                  size_t index, union amber_number actual)
{
    union amber_number expected = expect->values.items[index];
    bool equal = type->kind == AMBER_FLOAT || expect->tolerance_count
                     ? is_near(amber_number_real(type, actual), amber_number_real(type, expected),
                               tolerance_of(expect, index % type->rows, float_tolerance))
                     : actual.integer == expected.integer;

    switch (expect->comparison) {
    case AMBER_NE: return !equal;
    case AMBER_LT: return amber_number_is_less(type, actual, expected);
    case AMBER_LE: return amber_number_is_less(type, actual, expected) || equal;
    case AMBER_GT: return amber_number_is_less(type, expected, actual);
    case AMBER_GE: return amber_number_is_less(type, expected, actual) || equal;
    default: return equal;
    }
}

static void expect_values(const struct view *view, const struct amber_expectation *expect)
{
    size_t first = amber_component_count(view->type, expect->offset_bytes);
    struct mismatches mismatches = {0};

    for (size_t i = 0; i < expect->values.count; i++)
        if (!holds(expect, type_at(view, i), i, component(view, first + i)))
            add_mismatch(&mismatches, first + i, expect->values.items[i]);
    fail_on_mismatches(view, &mismatches, expect->comparison, expect->values.count);
}

static void expect_pixel(const struct view *view, const struct amber_expectation *expect,
                         uint32_t x, uint32_t y)
{
    const struct amber_type *type = view->type;
    unsigned value_bits = 8 * type->component_bytes - (type->kind == AMBER_SIGNED);
    double one = type->normalized ? (double)low_mask(value_bits) : 1;

    for (size_t i = 0; i < expect->values.count; i++) {
        const char *channel = strchr(type->channels, "RGBA"[i]);
        if (!channel)
            continue;
        size_t pixel = (size_t)y * view->buffer->image.size[0] + x;
        double actual =
            real_component(view, pixel * type->rows + (size_t)(channel - type->channels));
        double expected = (double)expect->values.items[i].integer;
        if (!is_near(actual / one, expected / COLOUR_MAX,
                     tolerance_of(expect, i, colour_tolerance)))
            diag_fail(view->session->diag, GCNC_ERROR_INVALID_INPUT,
                      "'%s' at %u, %u has %c = %g, expected %g", view->buffer->name, x, y, *channel,
                      actual / one * COLOUR_MAX, expected);
    }
}

static void expect_colour(const struct view *view, const struct amber_expectation *expect)
{
    for (uint32_t y = expect->y; y < expect->y + expect->height; y++)
        for (uint32_t x = expect->x; x < expect->x + expect->width; x++)
            expect_pixel(view, expect, x, y);
}

/* Bit for bit, padding aside. */
static void expect_same(const struct view *view, const struct view *other)
{
    struct mismatches mismatches = {0};

    for (size_t i = 0; i < view->component_count; i++) {
        size_t offset = amber_component_offset(view->type, i);
        union amber_number expected = component(other, i);

        component(view, i); /* for its check of poison */
        if (memcmp(view->memory->bytes + offset, other->memory->bytes + offset,
                   type_at(view, i)->component_bytes) != 0)
            add_mismatch(&mismatches, i, expected);
    }
    fail_on_mismatches(view, &mismatches, AMBER_EQ, view->component_count);
}

static double root_mean_square_error(const struct view *view, const struct view *other)
{
    double sum = 0;

    for (size_t i = 0; i < view->component_count; i++)
        sum += pow(real_component(view, i) - real_component(other, i), 2);
    return sqrt(sum / (double)view->component_count);
}

/* From 0 to 1, for the worst channel. In one dimension it is the area between the two cumulative
 * distributions. */
static double earth_movers_distance(const struct view *view, const struct view *other)
{
    double pixel_count = (double)view->component_count / view->type->rows;
    double worst = 0;

    for (uint32_t channel = 0; channel < view->type->rows; channel++) {
        double surplus[HISTOGRAM_BINS] = {0}, carried = 0, work = 0;
        for (size_t i = channel; i < view->component_count; i += view->type->rows) {
            surplus[component(view, i).integer % HISTOGRAM_BINS]++;
            surplus[component(other, i).integer % HISTOGRAM_BINS]--;
        }
        for (size_t bin = 0; bin < HISTOGRAM_BINS; bin++) {
            carried += surplus[bin];
            work += fabs(carried);
        }
        worst = fmax(worst, work / pixel_count / HISTOGRAM_BINS);
    }
    return worst;
}

static void expect_buffer(const struct view *view, const struct amber_expectation *expect)
{
    struct view other = view_of(view->session, expect->other_buffer);

    if (expect->comparison == AMBER_EQ_BUFFER) {
        expect_same(view, &other);
        return;
    }
    double distance = expect->comparison == AMBER_RMSE_BUFFER ? root_mean_square_error(view, &other)
                                                              : earth_movers_distance(view, &other);
    if (!(distance <= expect->tolerances[0].amount))
        diag_fail(view->session->diag, GCNC_ERROR_INVALID_INPUT,
                  "%s of '%s' and '%s' is %g, expected at most %g",
                  amber_comparison_names[expect->comparison], view->buffer->name,
                  other.buffer->name, distance, expect->tolerances[0].amount);
}

void session_expect(const struct session *session, const struct amber_expectation *expect)
{
    struct view view = view_of(session, expect->buffer);

    if (expect->comparison <= AMBER_GE)
        expect_values(&view, expect);
    else if (expect->comparison <= AMBER_EQ_RGBA)
        expect_colour(&view, expect);
    else
        expect_buffer(&view, expect);
}

void session_dump(const struct session *session, const char *name)
{
    const struct amber_script *script = session->script;
    struct text text = {.arena = session->arena};
    uint32_t index = 0;

    while (index < script->buffers.count && strcmp(script->buffers.items[index].name, name) != 0)
        index++;
    if (index == script->buffers.count)
        diag_fail(session->diag, GCNC_ERROR_INVALID_ARGUMENT, "--dump: there is no buffer '%s'",
                  name);
    struct view view = view_of(session, index);
    for (size_t i = 0; i < view.component_count; i++) {
        text_putc(&text, ' ');
        amber_number_print(&text, type_at(&view, i), component(&view, i));
    }
    fprintf(session->job->out, "DUMP %s:%s\n", script->path, text_string(&text));
}
