/* draw_clip.c: cull primitives by their distances, and clip them, after "Primitive Clipping" in the
 * Vulkan specification.
 *
 * A corner that clipping makes has no attributes of its own, only weights of the primitive's
 * corners. The sides are clipped at a guard band, so that nearly every triangle stays whole, and
 * the viewport cuts off the rest pixel by pixel.
 */
#include "sim/draw.h"

#include <math.h>

enum { X, Y, Z, W };

enum plane_name {
    PLANE_LEFT,
    PLANE_RIGHT,
    PLANE_TOP,
    PLANE_BOTTOM,
    PLANE_NEAR,
    PLANE_FAR,
    PLANE_DISTANCE_0,
    PLANE_COUNT = PLANE_DISTANCE_0 + MAX_DISTANCES
};

/* In viewports. With those of the largest size, products of coordinates still fit 63 bits. */
enum { GUARD_BAND = 32 };

/* Each plane adds at most one corner to a convex polygon. */
struct polygon {
    unsigned count;
    struct polygon_corner corners[CORNERS + PLANE_COUNT];
};

static bool plane_is_on(const struct draw *draw, enum plane_name plane)
{
    if (plane >= PLANE_DISTANCE_0)
        return draw->registers.vs_out_cntl >> (plane - PLANE_DISTANCE_0) & 1;
    return plane < PLANE_NEAR || !(draw->call.flags & GCNC_SIM_DEPTH_CLAMP);
}

/* Negative outside. */
static double distance_from(const struct primitive *primitive, enum plane_name plane,
                            const struct polygon_corner *corner)
{
    const double *at = corner->position;
    double side = at[W] * (primitive->is_point ? 1 : GUARD_BAND), distance = 0;
    switch (plane) {
    case PLANE_LEFT: return side + at[X];
    case PLANE_RIGHT: return side - at[X];
    case PLANE_TOP: return side + at[Y];
    case PLANE_BOTTOM: return side - at[Y];
    case PLANE_NEAR: return at[Z];
    case PLANE_FAR: return at[W] - at[Z];
    default:
        for (unsigned i = 0; i < CORNERS; i++)
            distance +=
                corner->weights[i] * primitive->corners[i].distances[plane - PLANE_DISTANCE_0];
        return distance;
    }
}

/* Always from the inside out, so that two triangles cut the edge that they share at one place. */
static struct polygon_corner crossing(const struct polygon_corner *inside, double within,
                                      const struct polygon_corner *outside, double beyond)
{
    struct polygon_corner corner = *inside;
    double part = within / (within - beyond);
    for (unsigned i = 0; i < CHANNELS; i++)
        corner.position[i] += part * (outside->position[i] - inside->position[i]);
    for (unsigned i = 0; i < CORNERS; i++)
        corner.weights[i] += part * (outside->weights[i] - inside->weights[i]);
    return corner;
}

/* Rounding can leave a sliver not quite convex, with more crossings than there is room for. */
static void add_corner(struct polygon *polygon, struct polygon_corner corner)
{
    if (polygon->count < COUNT_OF(polygon->corners))
        polygon->corners[polygon->count++] = corner;
}

static void clip(const struct primitive *primitive, enum plane_name plane, struct polygon *polygon)
{
    double distances[COUNT_OF(polygon->corners)];
    bool is_cut = false;
    for (unsigned i = 0; i < polygon->count; i++) {
        distances[i] = distance_from(primitive, plane, &polygon->corners[i]);
        is_cut |= distances[i] < 0;
    }
    if (!is_cut)
        return;

    struct polygon whole = *polygon;
    polygon->count = 0;
    for (unsigned i = 0; i < whole.count; i++) {
        unsigned next = (i + 1) % whole.count;
        unsigned inside = distances[i] < 0 ? next : i, outside = i + next - inside;
        if (distances[i] >= 0)
            add_corner(polygon, whole.corners[i]);
        if (distances[inside] > 0 && distances[outside] < 0)
            add_corner(polygon, crossing(&whole.corners[inside], distances[inside],
                                         &whole.corners[outside], distances[outside]));
    }
}

/* The hardware also drops a primitive that has a NaN or an infinity. */
static bool is_culled(const struct draw *draw, const struct primitive *primitive, unsigned corners)
{
    uint32_t all_outside = draw->registers.vs_out_cntl >> MAX_DISTANCES & UINT8_MAX;
    for (const struct vertex *corner = primitive->corners; corner != primitive->corners + corners;
         corner++) {
        double sum = 0;
        for (unsigned i = 0; i < CHANNELS; i++)
            sum += corner->position[i];
        for (unsigned i = 0; i < MAX_DISTANCES; i++) {
            sum += corner->distances[i];
            if (corner->distances[i] >= 0)
                all_outside &= ~(1u << i);
        }
        if (!isfinite(sum))
            return true;
    }
    return all_outside != 0;
}

void draw_primitive(struct draw *draw, struct primitive *primitive)
{
    struct polygon polygon = {.count = primitive->is_point ? 1 : CORNERS};
    if (is_culled(draw, primitive, polygon.count))
        return;
    for (unsigned i = 0; i < polygon.count; i++) {
        memcpy(polygon.corners[i].position, primitive->corners[i].position,
               sizeof polygon.corners[i].position);
        polygon.corners[i].weights[i] = 1;
    }
    for (enum plane_name plane = 0; plane < PLANE_COUNT; plane++) {
        if (plane_is_on(draw, plane))
            clip(primitive, plane, &polygon);
    }

    /* Only the eye is within all four sides with a w of 0. Next to it, rounding may stray. */
    for (unsigned i = 0; i < polygon.count; i++) {
        const double *at = polygon.corners[i].position;
        if (!(fmax(fabs(at[X]), fabs(at[Y])) < (GUARD_BAND + 1) * at[W]))
            return;
    }
    if (primitive->is_point && polygon.count)
        draw_point(draw, primitive);
    else if (polygon.count >= CORNERS)
        draw_polygon(draw, primitive, polygon.corners, polygon.count);
}
