// Gives each near place a row of its own, and each far place the row of its word vector.
#include "cpu/kernels/tasks.h"

void VARIANT(find_near_places)(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    enum { AT_ONCE = 256 };
    NearPlaces *near = context;
    const Block block = *near->block;
    for (size_t count = 0; first < end; first += count) {
        count = MIN(end - first, AT_ONCE);
        int64_t is_near[AT_ONCE] = {0};
        for (size_t ball = 0; ball < near->ball_count; ball++) {
            const Vector3 centre = near->centres[ball];
            const double square = near->squares[ball];
            for (size_t i = 0; i < count; i++)
                is_near[i] |= vector_square(vector_difference(place_at(&block, (uint32_t)(first + i)),
                                                              centre)) <= square;
        }
        uint32_t listed[AT_ONCE] = {0};
        size_t near_count = 0;
        for (size_t i = 0; i < count; i++) {
            listed[near_count] = (uint32_t)(first + i);
            near_count += (size_t)is_near[i];
        }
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
