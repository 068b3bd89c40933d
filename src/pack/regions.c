#include "pack/regions.h"

#include "base/array.h"

enum {
    CUBES_PER_RADIUS = 64,
    // A block must have a radius of so many cubes, and a reach may be so many cubes long.
    LEAST_BLOCK_CUBES = 2,
    MOST_REACHED_CUBES = 1,
};

// It never falls as the coordinate rises. Its values are positive, so truncating rounds down.
static uint32_t cube_along(double coordinate) {
    return (uint32_t)(int32_t)((coordinate + 2) * CUBES_PER_RADIUS);
}

static uint8_t region_of_cube(uint32_t x, uint32_t y, uint32_t z) {
    return (uint8_t)((x * 0x9E3779B1U + y * 0x85EBCA77U + z * 0xC2B2AE3DU) >> 26);
}

uint8_t region_of(Vector3 position) {
    return region_of_cube(cube_along(position.x), cube_along(position.y), cube_along(position.z));
}

static void number_places(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const Block block = *(const Block *)context;
    for (size_t place = first; place < end; place++)
        block.regions.of_place[place] = region_of(place_at(&block, (uint32_t)place));
}

static void collect_for_members(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const Block block = *(const Block *)context;
    for (size_t member = first; member < end; member++) {
        RegionSet visited = 0;
        for (size_t slot = block.stat.first_slot[member]; slot < block.stat.first_slot[member + 1];
             slot += BUNDLE_SLOTS)
            for (size_t i = 0; i < BUNDLE_SLOTS; i++)
                visited |= (RegionSet)1 << block.regions.of_place[block.slot_place[slot + i]];
        block.regions.of_member[member] = visited;
    }
}

Status regions_fill(Block *block, Pool *pool, Error *error) {
    if (block->term_count == 0 || block->radius * CUBES_PER_RADIUS < LEAST_BLOCK_CUBES)
        return TRAJDB_OK;
    TRY(pool_run(pool, block->place_count, 1 << 13, number_places, block, error));
    TRY(pool_run(pool, block->stat.count, 1 << 10, collect_for_members, block, error));
    block->regions.are_filled = true;
    return TRAJDB_OK;
}

RegionSet regions_within(Vector3 point, double reach) {
    if (reach * CUBES_PER_RADIUS > MOST_REACHED_CUBES)
        return ALL_REGIONS;
    reach = reach * (1 + 0x1p-16) + 1e-15; // as in run_is_in_reach
    RegionSet reached = 0;
    for (uint32_t x = cube_along(point.x - reach); x <= cube_along(point.x + reach); x++)
        for (uint32_t y = cube_along(point.y - reach); y <= cube_along(point.y + reach); y++)
            for (uint32_t z = cube_along(point.z - reach); z <= cube_along(point.z + reach); z++)
                reached |= (RegionSet)1 << region_of_cube(x, y, z);
    return reached;
}
