#include "query/search/filter.h"

#include "base/calendar.h"
#include "base/geodesy.h"
#include "base/words.h"

// ---- Place and time ----

static bool spans(const trajdb_filter *box, double lon) {
    const double west = wrap_longitude(box->west);
    const double east = wrap_longitude(box->east);
    return box->east - box->west >= 360 ||
           (west <= east ? west <= lon && lon <= east : lon >= west || lon <= east);
}

// A pole has every longitude, and the 180th meridian two.
static bool box_holds(const trajdb_filter *box, double lat, double lon) {
    return lat >= box->south && lat <= box->north &&
           (spans(box, lon) || fabs(lat) == 90 || (fabs(lon) == 180 && spans(box, -lon)));
}

static bool enters_box(const trajdb_filter *box, const TrackSet *set, Track track) {
    for (size_t i = 0; i < track.point_count; i++) {
        const uint32_t place = set->point_place.items[track.first_point + i];
        if (box_holds(box, set->places.lat.items[place], set->places.lon.items[place]))
            return true;
    }
    return false;
}

static bool overlaps_period(const trajdb_filter *period, const TrackSet *set, Track track) {
    const TimeSpan span = time_span(set->point_time.items + track.first_point, track.point_count);
    return span.first_us != TRAJDB_NO_TIME && (!period->has_since || span.last_us >= period->since_us) &&
           (!period->has_until || span.first_us <= period->until_us);
}

// ---- Words ----

// A keyword is looked for as a cell of keywords would be split, and as a cell of text would.
enum { AS_KEYWORDS, AS_TEXT, READINGS };

typedef struct Keyword {
    StringList words[READINGS];
    Bytes is_word, label_has_word; // of the word being looked for
    Bytes readings_left;           // for each track, a bit for each reading that it may yet have
} Keyword;

static void keyword_free(Keyword *keyword) {
    for (size_t reading = 0; reading < READINGS; reading++)
        strings_free(&keyword->words[reading]);
    ARRAY_FREE(keyword->is_word);
    ARRAY_FREE(keyword->label_has_word);
    ARRAY_FREE(keyword->readings_left);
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

static void mark_labels(Keyword *keyword, const TrackSet *set, Text word) {
    for (size_t number = 0; number < keyword->is_word.count; number++)
        keyword->is_word.items[number] = (char)text_equal(strings_at(&set->words, number), word);
    for (size_t label = 0; label < keyword->label_has_word.count; label++) {
        bool has_word = false;
        for (size_t term = terms_start(&set->terms, label); term < terms_end(&set->terms, label); term++)
            has_word |= keyword->is_word.items[set->terms.word.items[term]] != 0;
        keyword->label_has_word.items[label] = (char)has_word;
    }
}

static bool has_marked_label(const Keyword *keyword, const TrackSet *set, Track track) {
    for (size_t i = 0; i < track.point_count; i++)
        if (keyword->label_has_word
                .items[set->places.label.items[set->point_place.items[track.first_point + i]]])
            return true;
    return false;
}

static Status keep_having(Keyword *keyword, const TrackSet *set, U32s *tracks, Error *error) {
    TRY(ARRAY_RESIZE(keyword->is_word, strings_count(&set->words), error));
    TRY(ARRAY_RESIZE(keyword->label_has_word, set->terms.label_ends.count, error));
    TRY(ARRAY_RESIZE(keyword->readings_left, tracks->count, error));
    char *left = keyword->readings_left.items;
    memset(left, 1 << AS_KEYWORDS | (strings_count(&keyword->words[AS_TEXT]) > 0) << AS_TEXT, tracks->count);
    for (int reading = 0; reading < READINGS; reading++) {
        for (size_t word = 0; word < strings_count(&keyword->words[reading]); word++) {
            mark_labels(keyword, set, strings_at(&keyword->words[reading], word));
            for (size_t i = 0; i < tracks->count; i++)
                if ((left[i] & 1 << reading) &&
                    !has_marked_label(keyword, set, set->tracks.items[tracks->items[i]]))
                    left[i] = (char)(left[i] & ~(1 << reading));
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < tracks->count; i++)
        if (left[i] != 0)
            tracks->items[kept++] = tracks->items[i];
    tracks->count = kept;
    return TRAJDB_OK;
}

// With no set, it only checks them.
static Status apply_keywords(const trajdb_filter *filter, const TrackSet *set, U32s *tracks, Error *error) {
    for (size_t i = 0; i < filter->keyword_count; i++) {
        Keyword keyword = {0};
        Status status = read_keyword(text_of(filter->keywords[i]), &keyword, error);
        if (status == TRAJDB_OK && set)
            status = keep_having(&keyword, set, tracks, error);
        keyword_free(&keyword);
        TRY(status);
    }
    return TRAJDB_OK;
}

// ---- All three ----

Status filter_check(const trajdb_filter *filter, Error *error) {
    if (filter->has_box && !(filter->south >= -90 && filter->south <= filter->north && filter->north <= 90))
        return FAIL(error, TRAJDB_BAD_ARGUMENT,
                    "a box is west,south,east,north, with -90 <= south <= north <= 90; this has south %g and "
                    "north %g",
                    filter->south, filter->north);
    if (filter->has_box && !(fabs(filter->west) <= 360 && fabs(filter->east) <= 360))
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "a box's west and east must be longitudes, not %g and %g",
                    filter->west, filter->east);
    if (filter->has_since && filter->has_until && filter->since_us > filter->until_us)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "⟦since⟧ is later than ⟦until⟧");
    return apply_keywords(filter, NULL, NULL, error);
}

Status filter_tracks(const trajdb_filter *filter, const TrackSet *set, U32s *tracks, Error *error) {
    size_t kept = 0;
    for (size_t i = 0; i < tracks->count; i++) {
        const Track track = set->tracks.items[tracks->items[i]];
        if ((!filter_needs_times(filter) || overlaps_period(filter, set, track)) &&
            (!filter->has_box || enters_box(filter, set, track)))
            tracks->items[kept++] = tracks->items[i];
    }
    tracks->count = kept;
    return apply_keywords(filter, set, tracks, error);
}
