#include "pack/sketch.h"

#include <string.h>

#include "base/array.h"
#include "base/serial.h"
#include "pack/invariants.h"

// The slots that one task takes, roughly.
enum { TASK_SLOTS = 1024 };

static Status for_each_trajectory(Block *block, PoolTask task, Pool *pool, Error *error) {
    const size_t grain = (size_t)TASK_SLOTS * block->stat.count / block->slot_count + 1;
    return pool_run(pool, block->stat.count, grain, task, block, error);
}

static void pad(uint32_t *places, size_t length) {
    for (size_t slot = length; slot % BUNDLE_SLOTS != 0; slot++)
        places[slot] = places[length - 1];
}

// ---- Runs ----

static void fill_runs(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    Block *block = context;
    Runs *runs = &block->runs;
    for (size_t i = first; i < end; i++) {
        const uint32_t *places = block->slot_place + block->stat.first_slot[i];
        const size_t points = block->stat.point_count[i];
        size_t slot = runs->first_slot[i];
        runs->length[i] = runs_for(block->stat.point_count[i]);
        for (size_t start = 0; start < points; start += RUN_POINTS)
            fill_run(block, slot++, places + start, MIN(points - start, RUN_POINTS));
        for (; slot < runs->first_slot[i + 1]; slot++) {
            runs->centre[slot] = runs->centre[slot - 1];
            runs->radius[slot] = runs->radius[slot - 1];
        }
        for (slot = runs->first_slot[i]; slot < runs->first_slot[i + 1]; slot += BUNDLE_SLOTS)
            runs->bundle_owner[slot / BUNDLE_SLOTS] = (uint32_t)i;
    }
}

// Of a sample of the runs of the trajectory that has this slot, the share that refining would visit from it.
static double overlap_at(const Block *block, size_t slot) {
    enum { SAMPLED_RUNS = 128 };
    const Runs *runs = &block->runs;
    const uint32_t owner = runs->bundle_owner[slot / BUNDLE_SLOTS];
    const size_t count = runs->length[owner];
    const size_t sampled = MIN(count, SAMPLED_RUNS);
    double near = 0;
    for (size_t i = 0; i < sampled; i++) {
        const size_t other = runs->first_slot[owner] + i * count / sampled;
        const double reach = 2 * runs->radius[slot] + runs->radius[other];
        near += vector_square(vector_difference(place_at(block, runs->centre[slot]),
                                                place_at(block, runs->centre[other]))) <= reach * reach;
    }
    return near / (double)sampled;
}

void sketch_sample_runs(Block *block, const Block *sources, const Seat *seats) {
    enum { SAMPLES = 16 };
    Runs *runs = &block->runs;
    runs->usual_radius = runs->overlap = 0;
    for (size_t i = 0, member = 0; i < SAMPLES; i++) {
        size_t slot = (2 * i + 1) * runs->slot_count / (2 * (size_t)SAMPLES);
        while (runs->first_slot[member + 1] <= slot)
            member++;
        const Block *source = sources ? &sources[seats[member].block] : block;
        if (sources)
            slot = slot - runs->first_slot[member] + source->runs.first_slot[seats[member].member];
        runs->usual_radius += source->runs.radius[slot] / SAMPLES;
        runs->overlap += overlap_at(source, slot) / SAMPLES;
    }
}

Status sketch_runs(Block *block, Pool *pool, Error *error) {
    Runs *runs = &block->runs;
    memset(runs->centre + runs->slot_count, 0, SPARE_SLOTS * sizeof *runs->centre);
    memset(runs->radius + runs->slot_count, 0, SPARE_SLOTS * sizeof *runs->radius);
    TRY(for_each_trajectory(block, fill_runs, pool, error));
    sketch_sample_runs(block, NULL, NULL);
    runs->is_filled = runs->is_in_order = true;
    assert_block_is_sound(block);
    return TRAJDB_OK;
}

static void reverse_slots(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const Block *block = context;
    for (size_t i = first; i < end; i++) {
        uint32_t *places = block->slot_place + block->stat.first_slot[i];
        for (size_t front = 0, back = block->stat.length[i] - 1; front < back; front++, back--) {
            const uint32_t moved = places[front];
            places[front] = places[back];
            places[back] = moved;
        }
        pad(places, block->stat.length[i]);
    }
}

Status sketch_reversed(Block *block, Pool *pool, Error *error) {
    block->serial = new_serial();
    TRY(for_each_trajectory(block, reverse_slots, pool, error));
    return sketch_runs(block, pool, error);
}

// ---- Groups ----

// Only so many consecutive points are grouped with each other, which keeps the work linear.
enum { STRETCH_POINTS = 256 };

typedef struct Spot {
    float along[3];
    uint32_t place;
} Spot;

static size_t widest_axis(const Spot *spots, size_t count) {
    float extent[3];
    for (size_t axis = 0; axis < 3; axis++) {
        float least = spots[0].along[axis];
        float most = least;
        for (size_t i = 1; i < count; i++) {
            least = MIN(least, spots[i].along[axis]);
            most = MAX(most, spots[i].along[axis]);
        }
        extent[axis] = most - least;
    }
    return extent[0] >= MAX(extent[1], extent[2]) ? 0 : extent[1] >= extent[2] ? 1 : 2;
}

// Quickselect: moves the `lower` spots that come first along the axis to the front.
static void split_at(Spot *spots, int count, int lower, size_t axis) {
    for (int first = 0, last = count - 1; first < last;) {
        const float pivot = spots[lower].along[axis];
        int left = first;
        int right = last;
        while (left <= right) {
            while (spots[left].along[axis] < pivot)
                left++;
            while (spots[right].along[axis] > pivot)
                right--;
            if (left <= right) {
                const Spot moved = spots[left];
                spots[left++] = spots[right];
                spots[right--] = moved;
            }
        }
        first = right < lower ? left : first;
        last = lower < left ? right : last;
    }
}

// Halves each part across its widest extent, as a k-d tree does, until no part is larger than `size`. Every
// part but the last then has just that size. The parts come in pairs, each of which was one part before.
static void split_spots(Spot *spots, size_t count, size_t size) {
    enum { DEEPEST = 32 };
    struct {
        size_t first, count;
    } parts[DEEPEST] = {{0, count}};
    for (size_t waiting = 1; waiting > 0;) {
        const size_t first = parts[waiting - 1].first;
        const size_t whole = parts[waiting - 1].count;
        if (whole <= size) {
            waiting--;
            continue;
        }
        const size_t unit = whole > 2 * size ? 2 * size : size;
        const size_t lower = divide_up(divide_up(whole, unit), 2) * unit;
        split_at(spots + first, (int)whole, (int)lower, widest_axis(spots + first, whole));
        parts[waiting - 1].count = lower;
        parts[waiting].first = first + lower;
        parts[waiting++].count = whole - lower;
    }
}

static void order_places(const Block *block, uint32_t *places, size_t count, size_t size, Spot *spots) {
    const Vector3 origin = place_at(block, places[0]);
    for (size_t i = 0; i < count; i++) {
        const Vector3 offset = vector_difference(place_at(block, places[i]), origin);
        spots[i] = (Spot){{(float)offset.x, (float)offset.y, (float)offset.z}, places[i]};
    }
    split_spots(spots, count, size);
    for (size_t i = 0; i < count; i++)
        places[i] = spots[i].place;
}

Status sketch_patches(const Block *block, uint32_t *places, size_t count, size_t size, Error *error) {
    Spot *spots = NULL;
    TRY(memory_allocate_aligned((void *)&spots, count * sizeof *spots, error));
    order_places(block, places, count, size, spots);
    free(spots);
    return TRAJDB_OK;
}

static void group_slots(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const Block *block = context;
    Spot spots[STRETCH_POINTS];
    for (size_t i = first; i < end; i++) {
        uint32_t *places = block->slot_place + block->stat.first_slot[i];
        const size_t length = block->stat.length[i];
        for (size_t start = 0; start < length; start += STRETCH_POINTS)
            order_places(block, places + start, MIN(length - start, STRETCH_POINTS), HALF_BUNDLE_SLOTS,
                         spots);
        pad(places, length);
    }
}

Status sketch_groups(Block *block, Pool *pool, Error *error) {
    block->serial = new_serial();
    Block view = block_of_tally(block);
    block->runs.is_in_order &= view.is_tally;
    TRY(for_each_trajectory(&view, group_slots, pool, error));
    assert_block_is_sound(block);
    return TRAJDB_OK;
}
