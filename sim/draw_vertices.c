/* draw_vertices.c: fill vertex waves, and make primitives of what they export.
 *
 * No vertex is reused: each corner of each primitive gets a lane. As in the hardware, a wave may
 * hold several instances.
 */
#include "sim/draw.h"

enum { VERTEX_ID, INSTANCE_ID, PRIMITIVE_ID, INSTANCE_ID_AGAIN, VERTEX_VGPRS };
enum { RSRC1_VGPR_COMP_CNT_SHIFT = 24 };

/* Both are in the third channel of the miscellaneous position, but for QUIRK_VIEWPORT_IN_W. */
enum { LAYER_BITS = 11, VIEWPORT_SHIFT = 16 };

struct vertex_batch {
    uint32_t lanes;
    uint32_t vgprs[VERTEX_VGPRS][LANES];
    uint64_t serial; /* of the last primitive that was drawn */
};

static unsigned corner_count(const struct draw *draw)
{
    return draw->call.topology == GCNC_SIM_POINTS ? 1 : CORNERS;
}

/* ---- After the wave ---- */

static uint32_t position_word(const struct draw *draw, unsigned position, unsigned channel,
                              unsigned lane, const char *role)
{
    struct texel texel = stage_exported(&draw->vertex, EXPORT_POS0 + position, lane);
    if (texel.poison >> channel & 1)
        complain(draw->vertex.worker.waves[0], GCNC_SIM_POISON, (int)lane,
                 "%s in pos%u.%c is poison", role, position, "xyzw"[channel]);
    return texel.channels[channel];
}

static struct vertex read_vertex(const struct draw *draw, unsigned lane)
{
    uint32_t control = draw->registers.vs_out_cntl;
    struct vertex vertex = {.lane = lane};

    for (unsigned i = 0; i < CHANNELS; i++)
        vertex.position[i] = float_from_bits(position_word(draw, 0, i, lane, "the position"));
    for (unsigned i = 0; i < MAX_DISTANCES; i++) {
        /* Positions are numbered without gaps. */
        uint32_t earlier = VS_OUT_MISC_VEC_ENA | (i < CHANNELS ? 0 : VS_OUT_CCDIST0_VEC_ENA);
        if ((control | control >> MAX_DISTANCES) >> i & 1)
            vertex.distances[i] = float_from_bits(position_word(
                draw, 1 + count_bits(control & earlier), i % CHANNELS, lane, "the distance"));
    }
    return vertex;
}

static void assemble_primitive(struct draw *draw, uint64_t serial, unsigned first_lane)
{
    uint32_t control = draw->registers.vs_out_cntl, viewport = 0;
    struct primitive primitive = {
        .serial = serial, .is_point = corner_count(draw) == 1, .is_front = true, .point_size = 1};

    for (unsigned i = 0; i < corner_count(draw); i++)
        primitive.corners[i] = read_vertex(draw, first_lane + i);
    if (primitive.is_point && control & USE_VTX_POINT_SIZE)
        primitive.point_size = float_from_bits(position_word(draw, 1, 0, first_lane, "the size"));
    if (control & USE_VTX_RENDER_TARGET_INDX)
        primitive.layer = position_word(draw, 1, 2, first_lane, "the layer") & low_mask(LAYER_BITS);
    bool is_in_w = target_has_quirk(&draw->sim->target, QUIRK_VIEWPORT_IN_W);
    if (control & USE_VTX_VIEWPORT_INDX)
        viewport = position_word(draw, 1, 2 + is_in_w, first_lane, "the viewport") >>
                       (is_in_w ? 0 : VIEWPORT_SHIFT) &
                   (GCNC_SIM_VIEWPORTS - 1);
    primitive.viewport = &draw->call.viewports[viewport < draw->call.viewport_count ? viewport : 0];
    if (primitive.layer < draw->layers)
        draw_primitive(draw, &primitive);
}

static void shade_batch(struct draw *draw, struct vertex_batch *batch)
{
    const struct draw_registers *registers = &draw->registers;
    uint64_t exec = low_mask(batch->lanes);
    struct wave *wave = stage_start_wave(&draw->vertex, exec, NULL, 0);

    for (unsigned i = 0; i <= (registers->rsrc1_vs >> RSRC1_VGPR_COMP_CNT_SHIFT & 3); i++) {
        bool is_given = i == PRIMITIVE_ID
                            ? registers->primitiveid_en & 1
                            : !i || i >= draw->sim->target.processor->instance_id_vgpr;
        if (is_given)
            vgpr_write(wave, ISA_REG_VGPR0 + i, batch->vgprs[i], NULL, exec, UINT32_MAX);
    }
    stage_run_wave(&draw->vertex);
    for (unsigned lane = 0; lane < batch->lanes; lane += corner_count(draw))
        assemble_primitive(draw, ++batch->serial, lane);
    batch->lanes = 0;
}

/* ---- Before it ---- */

static uint32_t primitive_count(const gcnc_sim_draw_call *call)
{
    switch (call->topology) {
    case GCNC_SIM_POINTS: return call->vertex_count;
    case GCNC_SIM_TRIANGLES: return call->vertex_count / CORNERS;
    default: return max_u32(call->vertex_count, CORNERS - 1) - (CORNERS - 1);
    }
}

/* In Vulkan's order, which keeps the winding and has the provoking vertex first. */
static uint32_t place_of_corner(uint32_t topology, uint32_t primitive, unsigned corner)
{
    switch (topology) {
    case GCNC_SIM_POINTS: return primitive;
    case GCNC_SIM_TRIANGLES: return CORNERS * primitive + corner;
    case GCNC_SIM_TRIANGLE_FAN: return corner == 2 ? 0 : primitive + 1 + corner;
    default: return primitive + (corner && primitive % 2 ? CORNERS - corner : corner);
    }
}

/* NULL for a draw without indices. */
static const uint8_t *find_indices(const struct draw *draw)
{
    const gcnc_sim_draw_call *call = &draw->call;
    uint64_t address = call->index_address & ADDRESS_MASK;
    uint64_t bytes = (uint64_t)call->vertex_count * call->index_bytes;
    if (!bytes)
        return NULL;

    const struct region *memory = device_find(draw->sim, address);
    draw_require(draw, memory && region_holds(memory, address, bytes),
                 "the indices are not within one mapping");
    draw_require(draw, address % call->index_bytes == 0, "the indices are misaligned");
    draw_require(draw, gcnc_sim_find_poison(draw->sim, address, bytes) == bytes,
                 "an index is poison");
    return memory->data + (address - memory->address);
}

static uint32_t vertex_id(const gcnc_sim_draw_call *call, const uint8_t *indices, uint32_t place)
{
    uint32_t index = 0;
    if (!indices)
        return place;
    memcpy(&index, indices + (size_t)place * call->index_bytes, call->index_bytes);
    return index;
}

void draw_vertices(struct draw *draw)
{
    const gcnc_sim_draw_call *call = &draw->call;
    const uint8_t *indices = find_indices(draw);
    uint32_t primitives = primitive_count(call);
    struct vertex_batch batch = {0};

    for (uint32_t instance = 0; primitives && instance < call->instance_count; instance++) {
        for (uint32_t primitive = 0; primitive < primitives; primitive++) {
            if (batch.lanes + corner_count(draw) > draw->sim->target.wave_size)
                shade_batch(draw, &batch);
            for (unsigned corner = 0; corner < corner_count(draw); corner++) {
                unsigned lane = batch.lanes++;
                batch.vgprs[VERTEX_ID][lane] =
                    vertex_id(call, indices, place_of_corner(call->topology, primitive, corner));
                batch.vgprs[INSTANCE_ID][lane] = batch.vgprs[INSTANCE_ID_AGAIN][lane] = instance;
                batch.vgprs[PRIMITIVE_ID][lane] = primitive;
            }
        }
    }
    if (batch.lanes)
        shade_batch(draw, &batch);
}
