/* cross_lane.h: permutations of a row's lanes. */
#ifndef GCNC_SIM_CROSS_LANE_H
#define GCNC_SIM_CROSS_LANE_H

#include "sim/wave.h"

/* The lane that each lane reads. NO_LANE, for one that does not exist or is inactive, reads 0. */
struct lane_map {
    int8_t from[LANES];
};

/* Fills in the map of a DPP instruction, and returns the lanes that it writes. */
uint64_t dpp_map(const struct isa_mods *mods, uint64_t exec, struct lane_map *map);
uint64_t dpp8_map(const struct isa_mods *mods, uint64_t exec, struct lane_map *map);

void lane_map_apply(const struct lane_map *map, const uint32_t *row, uint32_t *restrict moved);

#endif
