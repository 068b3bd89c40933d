#include "questions/search/stop_bounds.h"

#include "base/chores.h"
#include "query/arithmetic/window.h"

enum { PLACES_AT_ONCE = 256, TASK_TRACKS = 1 << 12 };

typedef struct Bounding {
    const Inquiry *inquiry;
    const Itinerary *itinerary;
    const Lexicon *lexicon;
    double loss_per_chord; // a chord is never longer than its arc, so it gives a bound
    RankKey floor;
    uint32_t *bounds[MOST_STOPS]; // of each track, for a stop with some word that a place has
    RankKey *keys;                // of each partner
} Bounding;

static double nearness_at(const Bounding *bounding, double square) {
    return 1 / (1 + sqrt(square) * bounding->loss_per_chord);
}

// ---- Stops with words ----

static Status raise_bounds(const Bounding *bounding, size_t number, const uint32_t *places, size_t count,
                           Located *located, Error *error) {
    const Stop *stop = &bounding->itinerary->stops[number];
    const Lists *visits = &bounding->lexicon->tracks_of_place;
    uint32_t *bounds = bounding->bounds[number];
    if (stop->place != NO_NUMBER)
        TRY(locate_places(located, bounding->inquiry->kernels, &bounding->inquiry->corpus->set->places,
                          places, count, error));
    uint32_t matches[PLACES_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        double match = coverage_at(bounding->itinerary, stop, places[i]);
        if (stop->place != NO_NUMBER)
            match *=
                nearness_at(bounding, vector_square(vector_difference(located_at(located, i), stop->unit)));
        matches[i] = (uint32_t)(match * (1 << BOUND_FRACTION_BITS)) + 1;
        __builtin_prefetch(list_begin(visits, places[i]));
    }
    for (size_t i = 0; i < count; i++)
        for (const uint32_t *track = list_begin(visits, places[i]), *end = list_begin(visits, places[i] + 1);
             track < end; track++)
            bounds[*track] = MAX(bounds[*track], matches[i]);
    return TRAJDB_OK;
}

// A place with several of the stop's words is taken only for the first of them.
static Status bound_by_word(const Bounding *bounding, size_t number, unsigned word, Located *located,
                            Error *error) {
    const Itinerary *itinerary = bounding->itinerary;
    const Lists *places_of_word = &bounding->lexicon->places_of_word;
    const WordBits earlier = itinerary->stops[number].words & (((WordBits)1 << word) - 1);
    const uint32_t *end = list_begin(places_of_word, itinerary->in_lexicon[word] + 1);
    for (const uint32_t *place = list_begin(places_of_word, itinerary->in_lexicon[word]); place < end;) {
        uint32_t places[PLACES_AT_ONCE];
        size_t count = 0;
        for (; place < end && count < PLACES_AT_ONCE; place++) {
            places[count] = *place;
            count += (itinerary->words_of_place[*place] & earlier) == 0;
        }
        TRY(raise_bounds(bounding, number, places, count, located, error));
    }
    return TRAJDB_OK;
}

static Status bound_by_words(void *context, size_t number, unsigned worker, Error *error) {
    (void)worker;
    Bounding *bounding = context;
    Located located = {0};
    Status status = TRAJDB_OK;
    for (WordBits words = bounding->itinerary->stops[number].words; words != 0 && status == TRAJDB_OK;
         words &= words - 1) {
        const unsigned word = (unsigned)__builtin_ctzll(words);
        if (bounding->itinerary->in_lexicon[word] == NO_NUMBER)
            continue;
        if (!bounding->bounds[number])
            status = ALLOCATE(bounding->bounds[number], bounding->inquiry->corpus->set->tracks.count, error);
        if (status == TRAJDB_OK)
            status = bound_by_word(bounding, number, word, &located, error);
    }
    located_free(&located);
    return status;
}

// ---- Whole tracks ----

static double bound_by_boxes(const Bounding *bounding, const Box *boxes, size_t count, Vector3 place) {
    double least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        const double square = box_gap_square(boxes[i], (Box){place, place});
        least = MIN(least, square);
    }
    return nearness_at(bounding, least);
}

static uint32_t grade_of_track(const Bounding *bounding, uint32_t track) {
    const Itinerary *itinerary = bounding->itinerary;
    Box boxes[MOST_BOXES];
    size_t box_count = 0;
    double sum = 0;
    for (size_t i = 0; i < itinerary->stop_count; i++) {
        if (bounding->bounds[i])
            sum += bounding->bounds[i][track] * (1.0 / (1 << BOUND_FRACTION_BITS));
        if (itinerary->stops[i].words != 0)
            continue;
        if (box_count == 0)
            box_count = summary_boxes(track_summary(bounding->inquiry->corpus->set, track), boxes);
        sum += bound_by_boxes(bounding, boxes, box_count, itinerary->stops[i].unit);
    }
    // The grade is the bound as it would be printed, so that a key can decide a tie.
    return (uint32_t)(sum * (1e6 / (double)itinerary->stop_count) + 0.501);
}

static void make_keys(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const Bounding *bounding = context;
    for (size_t i = first; i < end; i++) {
        const uint32_t track = bounding->inquiry->corpus->partners.items[i];
        bounding->keys[i] =
            rank_key(bounding->inquiry->no_prune ? TOP_GRADE : grade_of_track(bounding, track), track);
    }
}

static Status bound(Bounding *bounding, U64s *keys, Error *error) {
    const Inquiry *inquiry = bounding->inquiry;
    TRY(chores_run(inquiry->pool, bounding->itinerary->stop_count, bound_by_words, bounding, error));
    TRY(ARRAY_RESIZE(*keys, inquiry->corpus->partners.count, error));
    bounding->keys = keys->items;
    TRY(pool_run(inquiry->pool, keys->count, TASK_TRACKS, make_keys, bounding, error));
    KeySpan all = {keys->items, keys->count};
    keys_drop_at_or_below(&all, bounding->floor);
    keys->count = all.count;
    return TRAJDB_OK;
}

Status bound_partners(const Inquiry *inquiry, const Itinerary *itinerary, const Lexicon *lexicon,
                      double max_dist_m, RankKey floor, U64s *keys, Error *error) {
    Bounding bounding = {inquiry, itinerary, lexicon, EARTH_RADIUS_M / max_dist_m, floor, {NULL}, NULL};
    const Status status = bound(&bounding, keys, error);
    for (size_t i = 0; i < itinerary->stop_count; i++)
        free(bounding.bounds[i]);
    return status;
}
