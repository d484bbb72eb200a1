/* draw_cover.c: the quads that a triangle or a point touches, and the weights at their pixels.
 *
 * Corners snap to 1/256 of a pixel, and coverage is then exact. A centre that lies on an edge
 * belongs to the primitive of which that is a top or a left edge.
 */
#include "sim/draw.h"

#include <math.h>

enum { X, Y, Z, W };
enum { SUBPIXELS = 256, HALF_PIXEL = SUBPIXELS / 2, MAX_POINT_SIZE = 8191 };

struct screen_corner {
    int64_t x, y; /* in subpixels */
    double z, w;
    const double *weights;
};

/* The pixels from `low` up to just before `high`. */
struct box {
    int64_t low[2], high[2];
};

static int64_t snap(double pixels)
{
    return llrint(pixels * SUBPIXELS);
}

static struct screen_corner project(const gcnc_sim_viewport *viewport, const double *at,
                                    const double *weights)
{
    return (struct screen_corner){snap(viewport->x + (at[X] / at[W] + 1) * viewport->width / 2),
                                  snap(viewport->y + (at[Y] / at[W] + 1) * viewport->height / 2),
                                  viewport->min_depth +
                                      at[Z] / at[W] * (viewport->max_depth - viewport->min_depth),
                                  at[W], weights};
}

static int64_t centre_of(int64_t pixel)
{
    return pixel * SUBPIXELS + HALF_PIXEL;
}

/* Keeps the pixels whose centres are from the lesser of `a` and `b` to just before the greater. */
static void narrow_box(struct box *box, unsigned axis, int64_t a, int64_t b)
{
    int64_t low = (int64_t)ceil((double)((a < b ? a : b) - HALF_PIXEL) / SUBPIXELS);
    int64_t high = (int64_t)ceil((double)((a < b ? b : a) - HALF_PIXEL) / SUBPIXELS);
    box->low[axis] = low > box->low[axis] ? low : box->low[axis];
    box->high[axis] = high < box->high[axis] ? high : box->high[axis];
}

static struct box viewport_box(const struct draw *draw, const gcnc_sim_viewport *viewport)
{
    struct box box = {.high = {draw->call.width, draw->call.height}};
    narrow_box(&box, X, snap(viewport->x), snap((double)viewport->x + viewport->width));
    narrow_box(&box, Y, snap(viewport->y), snap((double)viewport->y + viewport->height));
    return box;
}

static bool box_has(const struct box *box, int64_t x, int64_t y)
{
    return x >= box->low[X] && x < box->high[X] && y >= box->low[Y] && y < box->high[Y];
}

/* ---- Shapes ---- */

/* Twice the area of a, b and a place: positive where they go clockwise on the screen. */
static int64_t double_area(const struct screen_corner *a, const struct screen_corner *b, int64_t x,
                           int64_t y)
{
    return (b->x - a->x) * (y - a->y) - (b->y - a->y) * (x - a->x);
}

/* A triangle that goes clockwise. As in the hardware, a point is three corners of its square, and
 * covers all of its box. */
struct shape {
    const struct primitive *primitive;
    struct screen_corner corners[CORNERS];
    struct box box;
};

/* Fills in the area that lies opposite each corner. */
static bool shape_covers(const struct shape *shape, int64_t x, int64_t y, int64_t areas[CORNERS])
{
    bool is_inside = true;
    for (unsigned i = 0; i < CORNERS; i++) {
        const struct screen_corner *from = &shape->corners[(i + 1) % CORNERS];
        const struct screen_corner *to = &shape->corners[(i + 2) % CORNERS];
        bool is_top_or_left = to->y < from->y || (to->y == from->y && to->x > from->x);
        areas[i] = double_area(from, to, centre_of(x), centre_of(y));
        is_inside &= areas[i] + is_top_or_left > 0;
    }
    return (is_inside || shape->primitive->is_point) && box_has(&shape->box, x, y);
}

/* I and J are the weights of the last and of the first corner: see draw_pixels.c. */
static struct fragment fragment_at(const struct shape *shape, const int64_t areas[CORNERS])
{
    const struct primitive *primitive = shape->primitive;
    const gcnc_sim_viewport *viewport = primitive->viewport;
    double whole = (double)(areas[0] + areas[1] + areas[2]);
    double z = 0, inverse_w = 0, over_w[CORNERS] = {0};

    for (unsigned i = 0; i < CORNERS; i++) {
        const struct screen_corner *corner = &shape->corners[i];
        double part = (double)areas[i] / whole;
        z += part * corner->z;
        inverse_w += part / corner->w;
        for (unsigned j = 0; j < CORNERS; j++)
            over_w[j] += part / corner->w * corner->weights[j];
    }
    z = fmax(z, fminf(viewport->min_depth, viewport->max_depth));
    z = fmin(z, fmaxf(viewport->min_depth, viewport->max_depth));
    double last_w = primitive->corners[primitive->is_point ? 0 : 2].position[W];
    return (struct fragment){
        .perspective = {(float)(over_w[2] / inverse_w), (float)(over_w[0] / inverse_w)},
        .linear = {(float)(over_w[2] * last_w),
                   (float)(over_w[0] * primitive->corners[0].position[W])},
        .z = (float)z,
        .w = (float)(1 / inverse_w),
    };
}

static void cover_quad(struct draw *draw, const struct shape *shape, int64_t x, int64_t y)
{
    struct quad quad = {.x = (uint32_t)x, .y = (uint32_t)y};
    int64_t areas[QUAD_LANES][CORNERS];

    for (unsigned i = 0; i < QUAD_LANES; i++)
        quad.covered |= (unsigned)shape_covers(shape, x + i % 2, y + i / 2, areas[i]) << i;
    if (!quad.covered)
        return;
    for (unsigned i = 0; i < QUAD_LANES; i++)
        quad.fragments[i] = fragment_at(shape, areas[i]);
    draw_quad(draw, shape->primitive, &quad);
}

static void cover_shape(struct draw *draw, struct shape *shape)
{
    const struct screen_corner *corners = shape->corners;
    int64_t least[2] = {corners[0].x, corners[0].y}, most[2] = {corners[0].x, corners[0].y};

    shape->box = viewport_box(draw, shape->primitive->viewport);
    for (unsigned axis = X; axis <= Y; axis++) {
        for (unsigned i = 1; i < CORNERS; i++) {
            int64_t at = axis == X ? corners[i].x : corners[i].y;
            least[axis] = at < least[axis] ? at : least[axis];
            most[axis] = at > most[axis] ? at : most[axis];
        }
        narrow_box(&shape->box, axis, least[axis], most[axis]);
    }
    for (int64_t y = shape->box.low[Y] & ~1; y < shape->box.high[Y]; y += 2) {
        for (int64_t x = shape->box.low[X] & ~1; x < shape->box.high[X]; x += 2)
            cover_quad(draw, shape, x, y);
    }
}

/* ---- Primitives ---- */

void draw_polygon(struct draw *draw, struct primitive *primitive,
                  const struct polygon_corner *corners, unsigned count)
{
    uint32_t flags = draw->call.flags;
    for (unsigned last = 2; last < count; last++) {
        const unsigned fan[CORNERS] = {0, last - 1, last};
        struct screen_corner at[CORNERS];
        for (unsigned i = 0; i < CORNERS; i++)
            at[i] = project(primitive->viewport, corners[fan[i]].position, corners[fan[i]].weights);

        int64_t area = double_area(&at[0], &at[1], at[2].x, at[2].y);
        primitive->is_front = (area > 0) == !!(flags & GCNC_SIM_FRONT_IS_CLOCKWISE);
        if (area && !(flags & (primitive->is_front ? GCNC_SIM_CULL_FRONT : GCNC_SIM_CULL_BACK)))
            cover_shape(draw, &(struct shape){primitive, .corners = {at[0], at[area > 0 ? 1 : 2],
                                                                     at[area > 0 ? 2 : 1]}});
    }
}

/* I goes from 0 to 1 across the square, and J down it. */
void draw_point(struct draw *draw, const struct primitive *primitive)
{
    static const double weights[CORNERS][CORNERS] = {{0, 1, 0}, {0, 0, 1}, {1, 0, 0}};
    int64_t radius = snap(fmin(fmax(primitive->point_size, 0), MAX_POINT_SIZE) / 2);
    struct shape shape = {.primitive = primitive};

    for (unsigned i = 0; i < CORNERS; i++) {
        shape.corners[i] = project(primitive->viewport, primitive->corners[0].position, weights[i]);
        shape.corners[i].x += i == 1 ? radius : -radius;
        shape.corners[i].y += i == 2 ? radius : -radius;
    }
    cover_shape(draw, &shape);
}
