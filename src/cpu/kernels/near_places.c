// Gives each near place a row of its own, and each far place the row of its word vector.
#include "cpu/kernels/tasks.h"
#include "pack/regions.h"

enum { AT_ONCE = 256 };

// Both return the length of the list that they leave.
static size_t list_in_regions(const NearPlaces *near, size_t first, size_t count, uint32_t *listed) {
    const uint8_t *of_place = near->block->regions.of_place;
    const RegionSet regions = near->regions;
    size_t found = 0;
    for (size_t place = first; place < first + count; place++) {
        listed[found] = (uint32_t)place;
        found += regions == ALL_REGIONS || (regions >> of_place[place] & 1);
    }
    return found;
}

static size_t keep_in_balls(const NearPlaces *near, uint32_t *listed, size_t count) {
    const Block block = *near->block;
    double x[AT_ONCE], y[AT_ONCE], z[AT_ONCE];
    int64_t is_near[AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        x[i] = block.x[listed[i]];
        y[i] = block.y[listed[i]];
        z[i] = block.z[listed[i]];
        is_near[i] = 0;
    }
    for (size_t ball = 0; ball < near->ball_count; ball++) {
        const Vector3 centre = near->centres[ball];
        const double square = near->squares[ball];
        for (size_t i = 0; i < count; i++)
            is_near[i] |= vector_square(vector_difference((Vector3){x[i], y[i], z[i]}, centre)) <= square;
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        listed[kept] = listed[i];
        kept += (size_t)is_near[i];
    }
    return kept;
}

void VARIANT(find_near_places)(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    NearPlaces *near = context;
    const Block block = *near->block;
    for (size_t count = 0; first < end; first += count) {
        count = MIN(end - first, AT_ONCE);
        uint32_t listed[AT_ONCE] = {0};
        const size_t near_count = keep_in_balls(near, listed, list_in_regions(near, first, count, listed));
        if (near->with_words)
            memcpy(near->row_of + first, block.place_vector + first, count * sizeof *near->row_of);
        else
            memset(near->row_of + first, 0, count * sizeof *near->row_of);
        const size_t first_row = atomic_fetch_add(&near->rows, near_count);
        for (size_t i = 0; i < near_count; i++) {
            near->place_of[first_row + i - near->far_rows] = listed[i];
            near->row_of[listed[i]] = (uint32_t)(first_row + i);
        }
    }
}
