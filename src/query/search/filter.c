#include "query/search/filter.h"

#include "base/calendar.h"
#include "base/words.h"
#include "query/search/geo_box.h"

enum { TASK_TRACKS = 1024 };

// ---- Place and time ----

// One of the filter's two boxes.
typedef struct Zone {
    bool is_set;
    bool takes_lines; // and not only points
    GeoBox box;
    Box hull;
} Zone;

enum { ZONES = 2 };

static Zone zone_of(const trajdb_filter *filter, size_t number) {
    Zone zone = number == 0 ? (Zone){.is_set = filter->has_box,
                                     .box = {filter->west, filter->south, filter->east, filter->north}}
                            : (Zone){.is_set = filter->has_crossed_box,
                                     .takes_lines = true,
                                     .box = {filter->crossed_west, filter->crossed_south,
                                             filter->crossed_east, filter->crossed_north}};
    if (zone.is_set)
        zone.hull = geo_box_hull(&zone.box);
    return zone;
}

static bool meets_zone(const Zone *zone, const TrackSet *set, Track track) {
    const uint32_t *places = set->point_place.items + track.first_point;
    for (size_t i = 0; i < track.point_count; i++)
        if (geo_box_holds(&zone->box, set->places.lat.items[places[i]], set->places.lon.items[places[i]]))
            return true;
    Vector3 from = {0};
    for (size_t i = 0; zone->takes_lines && i < track.point_count; i++) {
        const Vector3 to = unit_vector(set->places.lat.items[places[i]], set->places.lon.items[places[i]]);
        if (i > 0 && arc_meets_edge(&zone->box, &zone->hull, from, to))
            return true;
        from = to;
    }
    return false;
}

static bool overlaps_period(const trajdb_filter *period, TimeSpan span) {
    return span.first_us != TRAJDB_NO_TIME && (!period->has_since || span.last_us >= period->since_us) &&
           (!period->has_until || span.first_us <= period->until_us);
}

// ---- Words ----

// A keyword is looked for as a cell of keywords would be split, and as a cell of text would.
enum { AS_KEYWORDS, AS_TEXT, READINGS };

// The tracks that are still in the running, and what the tasks that test them need.
typedef struct Sieve {
    const trajdb_filter *filter;
    Zone zone; // in hand
    const TrackSet *set;
    U32s *tracks;
    Pool *pool;
    Bytes passes; // for each of the tracks; for a keyword, a bit for each reading that the track may yet have

    char readings; // that the word in hand belongs to
    Bytes is_word, label_has_word, place_has_word;
} Sieve;

typedef struct Keyword {
    StringList words[READINGS];
} Keyword;

static void keep_passing(Sieve *sieve) {
    size_t kept = 0;
    for (size_t i = 0; i < sieve->tracks->count; i++)
        if (sieve->passes.items[i] != 0)
            sieve->tracks->items[kept++] = sieve->tracks->items[i];
    sieve->tracks->count = kept;
}

static Status take_word(void *words, Text word, double weight, Error *error) {
    (void)weight;
    return strings_add(words, word, error);
}

static Status read_keyword(Text given, Keyword *keyword, Error *error) {
    if (text_valid_length(given) != given.length)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "the keyword '%s' is not UTF-8", excerpt(given).string);
    WordSplitter splitter = {.sink = take_word, .context = &keyword->words[AS_KEYWORDS]};
    Status status = words_split(&splitter, given, text_of(""), error);
    splitter.context = &keyword->words[AS_TEXT];
    if (status == TRAJDB_OK)
        status = words_split(&splitter, text_of(""), given, error);
    words_free(&splitter);
    if (status == TRAJDB_BAD_INPUT ||
        (status == TRAJDB_OK && strings_count(&keyword->words[AS_KEYWORDS]) == 0))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "the keyword '%s' is not a word", excerpt(given).string);
    // "#sunset" and "St." are their words with punctuation, but "c++" and "c#" are not "c".
    if (status == TRAJDB_OK && strchr("+#", text_end(given)[-1]))
        strings_clear(&keyword->words[AS_TEXT]);
    return status;
}

static void mark_labels(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const Sieve *sieve = context;
    const Terms *terms = &sieve->set->terms;
    memset(sieve->label_has_word.items + first, 0, end - first);
    // Few terms are the word, so one pass over the terms of all these labels is quicker than a pass for each.
    size_t label = first;
    for (size_t term = terms_start(terms, first), end_term = terms_end(terms, end - 1); term < end_term;
         term++) {
        if (!sieve->is_word.items[terms->word.items[term]])
            continue;
        while (terms_end(terms, label) <= term)
            label++;
        sieve->label_has_word.items[label] = 1;
    }
}

static void mark_places(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const Sieve *sieve = context;
    for (size_t place = first; place < end; place++)
        sieve->place_has_word.items[place] =
            sieve->label_has_word.items[sieve->set->places.label.items[place]];
}

static void look_for_word(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const Sieve *sieve = context;
    for (size_t i = first; i < end; i++) {
        if (!(sieve->passes.items[i] & sieve->readings))
            continue;
        const Track *track = &sieve->set->tracks.items[sieve->tracks->items[i]];
        const uint32_t *places = sieve->set->point_place.items + track->first_point;
        int has_word = 0;
        for (size_t point = 0; point < track->point_count; point++)
            has_word |= sieve->place_has_word.items[places[point]];
        if (!has_word)
            sieve->passes.items[i] = (char)(sieve->passes.items[i] & ~sieve->readings);
    }
}

static Status require_word(Sieve *sieve, Text word, int readings, Error *error) {
    const TrackSet *set = sieve->set;
    sieve->readings = (char)readings;
    TRY(ARRAY_RESIZE(sieve->is_word, strings_count(&set->words), error));
    TRY(ARRAY_RESIZE(sieve->label_has_word, set->terms.label_ends.count, error));
    TRY(ARRAY_RESIZE(sieve->place_has_word, set->places.label.count, error));
    for (size_t number = 0; number < sieve->is_word.count; number++)
        sieve->is_word.items[number] = (char)text_equal(strings_at(&set->words, number), word);
    TRY(pool_run(sieve->pool, sieve->label_has_word.count, 1 << 13, mark_labels, sieve, error));
    TRY(pool_run(sieve->pool, sieve->place_has_word.count, 1 << 16, mark_places, sieve, error));
    return pool_run(sieve->pool, sieve->tracks->count, TASK_TRACKS, look_for_word, sieve, error);
}

static Status keep_having(Sieve *sieve, const Keyword *keyword, Error *error) {
    const StringList *words = keyword->words;
    const bool readings_agree = text_equal((Text){words[0].bytes.items, words[0].bytes.count},
                                           (Text){words[1].bytes.items, words[1].bytes.count});
    const int readings = readings_agree || strings_count(&words[AS_TEXT]) == 0 ? 1 : READINGS;
    memset(sieve->passes.items, (1 << readings) - 1, sieve->tracks->count);
    for (int reading = 0; reading < readings; reading++)
        for (size_t word = 0; word < strings_count(&words[reading]); word++)
            TRY(require_word(sieve, strings_at(&words[reading], word), 1 << reading, error));
    keep_passing(sieve);
    return TRAJDB_OK;
}

// With no sieve, it only checks them.
static Status apply_keywords(const trajdb_filter *filter, Sieve *sieve, Error *error) {
    for (size_t i = 0; i < filter->keyword_count; i++) {
        Keyword keyword = {0};
        Status status = read_keyword(text_of(filter->keywords[i]), &keyword, error);
        if (status == TRAJDB_OK && sieve)
            status = keep_having(sieve, &keyword, error);
        for (size_t reading = 0; reading < READINGS; reading++)
            strings_free(&keyword.words[reading]);
        TRY(status);
    }
    return TRAJDB_OK;
}

// ---- All three ----

static Status check_box(GeoBox box, Error *error) {
    if (!(box.south >= -90 && box.south <= box.north && box.north <= 90))
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "a box is west,south,east,north, with -90 <= south <= north <= 90; this has south %g and "
                    "north %g",
                    box.south, box.north);
    if (!(fabs(box.west) <= 360 && fabs(box.east) <= 360))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "a box's west and east must be longitudes, not %g and %g",
                    box.west, box.east);
    return TRAJDB_OK;
}

Status filter_check(const trajdb_filter *filter, Error *error) {
    for (size_t number = 0; number < ZONES; number++) {
        const Zone zone = zone_of(filter, number);
        if (zone.is_set)
            TRY(check_box(zone.box, error));
    }
    if (filter->has_since && filter->has_until && filter->since_us > filter->until_us)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦since⟧ is later than ⟦until⟧");
    return apply_keywords(filter, NULL, error);
}

void filter_by_summaries(const trajdb_filter *filter, const TrackSet *set, U32s *tracks) {
    const Zone zones[ZONES] = {zone_of(filter, 0), zone_of(filter, 1)};
    size_t kept = 0;
    for (size_t i = 0; i < tracks->count; i++) {
        const uint32_t track = tracks->items[i];
        bool passes = !filter_needs_times(filter) || overlaps_period(filter, track_time_span(set, track));
        for (const Zone *zone = zones; zone < zones + ZONES; zone++)
            passes &= !zone->is_set || set->summaries.count == 0 ||
                      summary_may_meet(track_summary(set, track), &zone->hull, zone->takes_lines);
        if (passes)
            tracks->items[kept++] = track;
    }
    tracks->count = kept;
}

static void look_in_zone(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const Sieve *sieve = context;
    for (size_t i = first; i < end; i++)
        sieve->passes.items[i] =
            (char)meets_zone(&sieve->zone, sieve->set, sieve->set->tracks.items[sieve->tracks->items[i]]);
}

static Status sift(Sieve *sieve, Error *error) {
    TRY(ARRAY_RESIZE(sieve->passes, sieve->tracks->count, error));
    for (size_t number = 0; number < ZONES; number++) {
        sieve->zone = zone_of(sieve->filter, number);
        if (!sieve->zone.is_set)
            continue;
        TRY(pool_run(sieve->pool, sieve->tracks->count, TASK_TRACKS, look_in_zone, sieve, error));
        keep_passing(sieve);
    }
    return apply_keywords(sieve->filter, sieve, error);
}

Status filter_by_points(const trajdb_filter *filter, const TrackSet *set, U32s *tracks, Pool *pool,
                        Error *error) {
    Sieve sieve = {.filter = filter, .set = set, .tracks = tracks, .pool = pool};
    const Status status = sift(&sieve, error);
    ARRAY_FREE(sieve.passes);
    ARRAY_FREE(sieve.is_word);
    ARRAY_FREE(sieve.label_has_word);
    ARRAY_FREE(sieve.place_has_word);
    return status;
}
