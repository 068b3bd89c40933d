#include "questions/search/stop_bounds.h"

#include "base/chores.h"
#include "query/arithmetic/window.h"

enum {
    PLACES_AT_ONCE = 256,
    PLACES_AHEAD = 16, // whose visits are fetched while earlier places are followed
    TASK_TRACKS = 1 << 12,
    // The places that match a stop are sorted into tiers by their bounds. The best tiers are followed to
    // their tracks, until there have been so many visits for each track. A track that none of them leads to
    // is bounded by the next tier.
    TIER_BITS = 10,
    TIER_SHIFT = BOUND_FRACTION_BITS - TIER_BITS,
    VISITS_PER_TRACK = 3,
};

// What is known of each track's best match for one stop.
typedef struct StopBounds {
    uint32_t *of_tracks; // NULL if no place can match, or if the stop goes by the summaries
    uint32_t least;      // which counts in place of any lower bound
} StopBounds;

typedef struct Bounding {
    const Inquiry *inquiry;
    const Itinerary *itinerary;
    const Lexicon *lexicon;
    bool uses_summaries;
    double loss_per_chord; // a chord is never longer than its arc, so it gives a bound
    RankKey floor;
    StopBounds stops[MOST_STOPS];
    RankKey *keys; // of each partner
} Bounding;

bool stops_need_the_lexicon(const Itinerary *itinerary, const Corpus *corpus, bool has_words) {
    return (has_words && strings_count(&itinerary->words) > 0) ||
           (itinerary->has_a_bare_place && bulk_repeats_places(corpus_bulk(corpus)));
}

// ---- Through the lexicon ----

// The places that can match one stop, with a bound for each.
typedef struct Prospects {
    U32s places, bounds;
    Located located;
    uint64_t visits[(1 << TIER_BITS) + 1]; // to the places of each tier
} Prospects;

// A place with several of the stop's words is taken only for the first of them.
static Status list_places(const Bounding *bounding, const Stop *stop, U32s *places, Error *error) {
    const Itinerary *itinerary = bounding->itinerary;
    const Lists *places_of_word = &bounding->lexicon->places_of_word;
    if (stop->words == 0 && !bounding->uses_summaries) {
        TRY(ARRAY_RESIZE(*places, bounding->inquiry->corpus->set->places.lat.count, error));
        for (uint32_t place = 0; place < places->count; place++)
            places->items[place] = place;
    }
    for (WordBits words = stop->words; words != 0; words &= words - 1) {
        const uint32_t word = itinerary->in_lexicon[__builtin_ctzll(words)];
        if (word == NO_NUMBER)
            continue;
        TRY(ARRAY_RESERVE(*places, places->count + list_length(places_of_word, word), error));
        size_t count = places->count;
        for (const uint32_t *place = list_begin(places_of_word, word),
                            *end = list_begin(places_of_word, word + 1);
             place < end; place++) {
            places->items[count] = *place;
            count += (itinerary->words_of_place[*place] & (stop->words ^ words)) == 0;
        }
        places->count = count;
    }
    return TRAJDB_OK;
}

static Status bound_places(const Bounding *bounding, const Stop *stop, Prospects *prospects, Error *error) {
    const Inquiry *inquiry = bounding->inquiry;
    const bool has_several_words = (stop->words & (stop->words - 1)) != 0;
    TRY(ARRAY_RESIZE(prospects->bounds, prospects->places.count, error));
    for (size_t first = 0; first < prospects->places.count; first += PLACES_AT_ONCE) {
        const uint32_t *places = prospects->places.items + first;
        const size_t count = MIN(prospects->places.count - first, PLACES_AT_ONCE);
        const double *nearness = NULL;
        if (stop->place != NO_NUMBER) {
            TRY(locate_places(&prospects->located, inquiry->kernels, &inquiry->corpus->set->places, places,
                              count, error));
            inquiry->kernels->find_nearness(prospects->located.units, count, stop->unit,
                                            bounding->loss_per_chord);
            nearness = prospects->located.units.x;
        }
        uint32_t *bounds = prospects->bounds.items + first;
        for (size_t i = 0; i < count; i++) {
            const double coverage = has_several_words ? coverage_at(bounding->itinerary, stop, places[i]) : 1;
            bounds[i] = (uint32_t)(coverage * (nearness ? nearness[i] : 1) * (1 << BOUND_FRACTION_BITS)) + 1;
        }
        for (size_t i = 0; i < count; i++)
            prospects->visits[bounds[i] >> TIER_SHIFT] +=
                list_length(&bounding->lexicon->tracks_of_place, places[i]);
    }
    return TRAJDB_OK;
}

// Returns a bound on the places of the tiers that are not followed, or 0 if all are.
static uint32_t bound_of_the_rest(const Prospects *prospects, size_t tracks) {
    uint64_t visits = 0;
    for (uint32_t tier = COUNT_OF(prospects->visits); tier-- > 0; visits += prospects->visits[tier])
        if (visits >= VISITS_PER_TRACK * tracks && prospects->visits[tier] > 0)
            return ((tier + 1) << TIER_SHIFT) - 1;
    return 0;
}

static Status bound_tracks(const Bounding *bounding, const Stop *stop, Prospects *prospects,
                           StopBounds *bounds, Error *error) {
    const size_t tracks = bounding->inquiry->corpus->set->tracks.count;
    const Lists *visits = &bounding->lexicon->tracks_of_place;
    TRY(list_places(bounding, stop, &prospects->places, error));
    if (prospects->places.count == 0)
        return TRAJDB_OK;
    TRY(bound_places(bounding, stop, prospects, error));
    TRY(ALLOCATE(bounds->of_tracks, tracks, error));
    bounds->least = bound_of_the_rest(prospects, tracks);
    uint32_t *of_tracks = bounds->of_tracks;
    size_t followed = 0;
    for (size_t i = 0; i < prospects->places.count; i++) {
        const uint32_t bound = prospects->bounds.items[followed] = prospects->bounds.items[i];
        prospects->places.items[followed] = prospects->places.items[i];
        followed += bound > bounds->least;
    }
    for (size_t i = 0; i < followed; i++) {
        __builtin_prefetch(list_begin(visits, prospects->places.items[MIN(i + PLACES_AHEAD, followed - 1)]));
        const uint32_t bound = prospects->bounds.items[i];
        const uint32_t place = prospects->places.items[i];
        for (const uint32_t *track = list_begin(visits, place), *end = list_begin(visits, place + 1);
             track < end; track++)
            of_tracks[*track] = MAX(of_tracks[*track], bound);
    }
    return TRAJDB_OK;
}

static Status bound_stop(void *context, size_t number, unsigned worker, Error *error) {
    (void)worker;
    Bounding *bounding = context;
    Prospects prospects = {0};
    const Status status = bound_tracks(bounding, &bounding->itinerary->stops[number], &prospects,
                                       &bounding->stops[number], error);
    ARRAY_FREE(prospects.places);
    ARRAY_FREE(prospects.bounds);
    located_free(&prospects.located);
    return status;
}

// ---- Whole tracks ----

static double bound_by_boxes(const Bounding *bounding, const Box *boxes, size_t count, Vector3 place) {
    double least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        const double square = box_gap_square(boxes[i], (Box){place, place});
        least = MIN(least, square);
    }
    return 1 / (1 + sqrt(least) * bounding->loss_per_chord);
}

static uint32_t grade_of_track(const Bounding *bounding, uint32_t track) {
    const Itinerary *itinerary = bounding->itinerary;
    Box boxes[MOST_BOXES];
    size_t box_count = 0;
    double sum = 0;
    for (size_t i = 0; i < itinerary->stop_count; i++) {
        const StopBounds *own = &bounding->stops[i];
        if (own->of_tracks)
            sum += MAX(own->of_tracks[track], own->least) * (1.0 / (1 << BOUND_FRACTION_BITS));
        if (itinerary->stops[i].words != 0 || !bounding->uses_summaries)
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
    TRY(chores_run(inquiry->pool, bounding->itinerary->stop_count, bound_stop, bounding, error));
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
    Bounding bounding = {.inquiry = inquiry,
                         .itinerary = itinerary,
                         .lexicon = lexicon,
                         .uses_summaries = !bulk_repeats_places(corpus_bulk(inquiry->corpus)),
                         .loss_per_chord = EARTH_RADIUS_M / max_dist_m,
                         .floor = floor};
    const Status status = bound(&bounding, keys, error);
    for (size_t i = 0; i < itinerary->stop_count; i++)
        free(bounding.stops[i].of_tracks);
    return status;
}
