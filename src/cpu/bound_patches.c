// Sets up the bound by patches of a giant query, and spreads it over the threads.
#include "cpu/cpu.h"
#include "pack/sketch.h"

// Every member is bounded by a few large patches. The best share of the members is then bounded by smaller
// ones.
enum { LARGE_PATCHES = 2048, SMALL_PATCHES = 8 * LARGE_PATCHES, BEST_SHARE = 24 };
enum { LEAST_PATCH_POINTS = 16 };

// This covers the float32 roundings that the constants of the bound and the kernel's own margin do not.
#define PATCH_MARGIN (1 + 0x1p-12)

typedef struct Patching {
    PatchScan scan;
    size_t patch_points;
    U32s places; // of the query's points, patch by patch
    U32s row_words;
    ARRAY(PatchWord) words;
    U32s gain_of;
    ARRAY(struct PatchGain) gains;
} Patching;

// Rounds up, so that a sum of any length stays an upper limit.
static void add_upwards(float *sum, double more) {
    const double exact = *sum + more;
    *sum = (float)exact < exact ? nextafterf((float)exact, INFINITY) : (float)exact;
}

static Status add_point(Patching *patching, uint32_t *row_of, uint32_t place, size_t patch, Error *error) {
    PatchScan *scan = &patching->scan;
    const Block *queries = scan->scan.queries;
    float here[3];
    offsets_fill_one((Offsets){here, here + 1, here + 2}, queries, place, scan->scan.block->centre);
    for (size_t axis = 0; axis < 3; axis++) {
        scan->low[axis][patch] = MIN(scan->low[axis][patch], here[axis]);
        scan->high[axis][patch] = MAX(scan->high[axis][patch], here[axis]);
    }
    const double share = 1.0 / queries->point_count;
    add_upwards(&scan->share[patch], share);
    const TermRange terms = terms_at(queries, place);
    double weights = 0;
    for (size_t term = terms.first; term < terms.end; term++) {
        const uint32_t word = queries->term_word[term];
        if (row_of[word] == 0) {
            TRY(ARRAY_PUSH(patching->words, (PatchWord){0}, error));
            TRY(ARRAY_PUSH(patching->row_words, word, error));
            row_of[word] = (uint32_t)patching->row_words.count;
        }
        PatchWord *row = &patching->words.items[row_of[word]];
        row->most[patch] = MAX(row->most[patch], (float)queries->term_weight[term]);
        add_upwards(&row->mean[patch], queries->term_weight[term] * share);
        weights += queries->term_weight[term];
    }
    scan->heaviest = MAX(scan->heaviest, (float)weights);
    return TRAJDB_OK;
}

// A patch past the last has a box that is nowhere, and no share.
static Status meet_panel(Cpu *cpu, Patching *patching, size_t first_point, Error *error) {
    PatchScan *scan = &patching->scan;
    for (size_t patch = 0; patch < PANEL_PATCHES; patch++) {
        scan->share[patch] = 0;
        for (size_t axis = 0; axis < 3; axis++)
            scan->low[axis][patch] = 4, scan->high[axis][patch] = -4;
    }
    scan->heaviest = 1;
    TRY(ARRAY_RESIZE(patching->words, 1, error));
    const size_t count = MIN(patching->places.count - first_point, PANEL_PATCHES * patching->patch_points);
    for (size_t i = 0; i < count; i++)
        TRY(add_point(patching, cpu->word_numbers.items, patching->places.items[first_point + i],
                      i / patching->patch_points, error));
    scan->rows = patching->words.count;
    TRY(u32s_fill(&patching->gain_of, scan->rows * pool_threads(cpu->base.pool), 0, error));
    TRY(ARRAY_RESIZE(patching->gains, patching->gain_of.count, error));
    scan->row_of = cpu->word_numbers.items;
    scan->words = patching->words.items;
    scan->gain_of = patching->gain_of.items;
    scan->gains = patching->gains.items;
    return pool_run(cpu->base.pool, scan->scan.block->stat.count, 16, cpu->kernels->meet_patches, scan,
                    error);
}

static void write_bounds(const PatchScan *scan) {
    const Block *block = scan->scan.block;
    for (size_t member = 0; member < block->stat.count; member++) {
        if (scan->scan.bounds[member] < scan->least_bound)
            continue;
        double sum = 0;
        for (size_t slot = block->stat.first_slot[member], left = block->stat.length[member]; left > 0;
             slot++, left--)
            sum += (double)scan->slot_best[slot] * points_at_slot(block, slot);
        const double score =
            (scan->query_halves[member] + sum / block->stat.point_count[member]) * PATCH_MARGIN;
        scan->scan.bounds[member] =
            (uint32_t)fmin(ceil(ldexp(score, BOUND_FRACTION_BITS)), scan->scan.bounds[member]);
    }
}

static Status lower_bounds(Cpu *cpu, Patching *patching, size_t patches, Error *error) {
    PatchScan *scan = &patching->scan;
    const Block *queries = scan->scan.queries;
    memset(scan->slot_best, 0, scan->scan.block->slot_count * sizeof *scan->slot_best);
    memset(scan->query_halves, 0, scan->scan.block->stat.count * sizeof *scan->query_halves);
    patching->patch_points = MAX(divide_up(queries->point_count, patches), LEAST_PATCH_POINTS);
    TRY(sketch_patches(queries, patching->places.items, patching->places.count, patching->patch_points,
                       error));
    for (size_t first = 0; first < patching->places.count; first += PANEL_PATCHES * patching->patch_points) {
        const Status status = meet_panel(cpu, patching, first, error);
        while (patching->row_words.count > 0)
            cpu->word_numbers.items[patching->row_words.items[--patching->row_words.count]] = 0;
        TRY(status);
    }
    write_bounds(scan);
    return TRAJDB_OK;
}

static Status bound_all(Cpu *cpu, Patching *patching, Error *error) {
    PatchScan *scan = &patching->scan;
    const Block *queries = scan->scan.queries;
    const uint32_t members = scan->scan.block->stat.count;
    TRY(reserve_word_numbers(cpu, scan->scan.block->word_count, error));
    TRY(ALLOCATE(scan->slot_best, scan->scan.block->slot_count, error));
    TRY(ALLOCATE(scan->query_halves, members, error));
    TRY(ARRAY_APPEND(patching->places, ((U32s){queries->slot_place, queries->point_count, 0}), error));
    memset(scan->scan.bounds, UINT8_MAX, members * sizeof *scan->scan.bounds);
    TRY(lower_bounds(cpu, patching, LARGE_PATCHES, error));
    if (patching->patch_points == LEAST_PATCH_POINTS)
        return TRAJDB_OK;
    uint32_t histogram[BOUND_BINS] = {0};
    for (size_t member = 0; member < members; member++)
        histogram[bin_of(scan->scan.bounds[member])]++;
    sum_from_the_top(histogram);
    scan->least_bound = MAX(bin_with(histogram, members / BEST_SHARE + 1) << BIN_BITS, 1);
    return lower_bounds(cpu, patching, SMALL_PATCHES, error);
}

Status bound_by_patches(Cpu *cpu, Scan scan, Error *error) {
    const Block member_view = block_of_tally(scan.block);
    scan.block = &member_view;
    Patching patching = {.scan.scan = scan};
    const Status status = bound_all(cpu, &patching, error);
    free(patching.scan.slot_best);
    free(patching.scan.query_halves);
    ARRAY_FREE(patching.places);
    ARRAY_FREE(patching.row_words);
    ARRAY_FREE(patching.words);
    ARRAY_FREE(patching.gain_of);
    ARRAY_FREE(patching.gains);
    return status;
}
