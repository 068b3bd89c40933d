// The float32 kernel for pairs with words. Several members of one query are fetched together, and then meet
// the query a row of slots at a time.
#include "base/array.h"
#include "cpu/kernels/level.h"
#include "cpu/kernels/tasks.h"

enum { MOST_MEMBERS = 64 };

// The levels of a row should stay in registers.
enum { ROW_SLOTS = VECTOR_BYTES == 64 ? TIGHTENED_SLOTS : TIGHTENED_SLOTS / 2 };

// Pairs with the same query.
typedef struct Bunch {
    const WordTightening *tightening;
    const Pair *pairs;
    size_t count, point_count;
    WordRows words;
    MemberPoint *points; // of one member after another
    uint64_t query_levels[MOST_MEMBERS];
} Bunch;

// Places lie all over memory. Each loop here is one step of the way to their terms, so that its reads
// overlap.
static void fetch_members(Bunch *bunch, size_t most) {
    const Block *block = bunch->tightening->scan.block;
    MemberPoint *points = bunch->points;
    size_t total = 0;
    for (bunch->count = 0; bunch->count < most; bunch->count++) {
        const Pair pair = bunch->pairs[bunch->count];
        const size_t count = block->stat.point_count[pair.member];
        if (pair.query != bunch->pairs->query || total + count > bunch->tightening->point_room)
            break;
        bunch->query_levels[bunch->count] = 0;
        for (size_t j = 0; j < count; j++)
            points[total++].place = block->slot_place[block->stat.first_slot[pair.member] + j];
    }
    for (MemberPoint *point = points; point < points + total; point++) {
        offsets_fill_one((Offsets){.x = &point->x, .y = &point->y, .z = &point->z}, block, point->place,
                         block->centre);
        point->best = 0;
    }
    for (MemberPoint *point = points; point < points + total; point++)
        point->terms = terms_at(block, point->place);
    bunch->point_count = total;
}

// The squared chord from a row's middle slot beyond which a point is out of the range of the whole row.
static float square_out_of_range(const StsBound *bound, Offsets slots, size_t counted) {
    float farthest = 0;
    for (size_t i = 0; i < counted; i++) {
        const float apart[] = {slots.x[i] - slots.x[counted / 2], slots.y[i] - slots.y[counted / 2],
                               slots.z[i] - slots.z[counted / 2]};
        farthest = MAX(farthest, apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2]);
    }
    const float chord = (sqrtf(farthest) + bound->top / bound->arc1) * (1 + 0x1p-10F);
    return chord * chord;
}

// `counted` of the slots are real points.
SPECIALISED void meet_row(Bunch *bunch, Offsets slots, size_t counted, size_t width) {
    enum { AHEAD = 8 };
    const Block block = *bunch->tightening->scan.block;
    const StsBound bound = bunch->tightening->scan.bound;
    const WordRows words = bunch->words;
    MemberPoint *point = bunch->points;
    const MemberPoint *last = point + bunch->point_count - 1;
    const float middle[] = {slots.x[counted / 2], slots.y[counted / 2], slots.z[counted / 2]};
    const float far_square = square_out_of_range(&bound, slots, counted);
    for (size_t i = 0; i < bunch->count; i++) {
        Floats best[ROW_SLOTS / FLOATS] = {0};
        for (const MemberPoint *end = point + block.stat.point_count[bunch->pairs[i].member]; point < end;
             point++) {
            prefetch_terms(&block, point[MIN(AHEAD, last - point)].terms);
            Floats levels[ROW_SLOTS / FLOATS];
            multiply_words(&words, &block, point->terms, levels, width);
            const float apart[] = {point->x - middle[0], point->y - middle[1], point->z - middle[2]};
            if (apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2] <= far_square) {
                UNROLLED
                for (size_t v = 0; v < width / FLOATS; v++) {
                    const Floats square = chord_squared(point->x - ((const Floats *)slots.x)[v],
                                                        point->y - ((const Floats *)slots.y)[v],
                                                        point->z - ((const Floats *)slots.z)[v]);
                    levels[v] = raw_level(&bound, square, levels[v]);
                }
            }
            Floats largest = {0};
            UNROLLED
            for (size_t v = 0; v < width / FLOATS; v++) {
                best[v] = floats_max(best[v], levels[v]);
                largest = floats_max(largest, levels[v]);
            }
            point->best = MAX(point->best, largest_int(rounded_level(&bound, largest)));
        }
        uint32_t rounded[ROW_SLOTS] = {0};
        for (size_t v = 0; v < width / FLOATS; v++)
            ((Ints *)rounded)[v] = rounded_level(&bound, best[v]);
        for (size_t slot = 0; slot < counted; slot++)
            bunch->query_levels[i] += rounded[slot];
    }
}

static void meet_query(Bunch *bunch, unsigned worker) {
    const Scan *scan = &bunch->tightening->scan;
    const Block *queries = scan->queries;
    const size_t first = queries->stat.first_slot[bunch->pairs->query];
    const size_t end = first + queries->stat.point_count[bunch->pairs->query];
    for (size_t start = first; start < end && !pool_is_stopping(bunch->tightening->pool, worker);
         start += ROW_SLOTS) {
        const size_t counted = MIN(end - start, ROW_SLOTS);
        // The spare slots have the last point's position and no words, which changes no maximum.
        float x[ROW_SLOTS], y[ROW_SLOTS], z[ROW_SLOTS];
        size_t width = NARROWEST_ROW;
        while (width < counted)
            width *= 2;
        for (size_t i = 0; i < width; i++)
            offsets_fill_one((Offsets){.x = x + i, .y = y + i, .z = z + i}, queries,
                             queries->slot_place[start + MIN(i, counted - 1)], scan->block->centre);
        const Offsets slots = {.x = x, .y = y, .z = z};
        bunch->words.width = width;
        word_rows_fill(&bunch->words, queries, start, start + counted, scan->bound.text);
        UNROLLED
        for (size_t constant = NARROWEST_ROW; constant <= ROW_SLOTS; constant *= 2)
            if (constant == width)
                meet_row(bunch, slots, counted, constant);
        word_rows_clear(&bunch->words, queries, start, start + counted);
    }
}

static void lower_bounds(const Bunch *bunch) {
    const Scan *scan = &bunch->tightening->scan;
    const MemberPoint *point = bunch->points;
    for (size_t i = 0; i < bunch->count; i++) {
        const Pair pair = bunch->pairs[i];
        const uint32_t member_points = scan->block->stat.point_count[pair.member];
        uint64_t member_levels = 0;
        for (size_t j = 0; j < member_points; j++)
            member_levels += (uint32_t)point++->best;
        scan->bounds[bunch->pairs + i - bunch->tightening->pairs] =
            half_bound(&scan->bound, bunch->query_levels[i], scan->queries->stat.point_count[pair.query]) +
            half_bound(&scan->bound, member_levels, member_points);
    }
}

void VARIANT(tighten_words)(void *context, size_t first, size_t end, unsigned worker) {
    const WordTightening *tightening = context;
    Bunch bunch = {
        .tightening = tightening,
        .words = {.row_of = tightening->word_row + (size_t)tightening->scan.block->word_count * worker,
                  .weights = tightening->word_weights + tightening->weight_room * worker,
                  .column_slots = 1},
        .points = tightening->points + tightening->point_room * worker};
    for (; first < end; first += bunch.count) {
        bunch.pairs = tightening->pairs + first;
        fetch_members(&bunch, MIN(end - first, MOST_MEMBERS));
        meet_query(&bunch, worker);
        lower_bounds(&bunch);
    }
}
