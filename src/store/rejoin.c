#include "store/rejoin.h"

#include "base/survey.h"
#include "ingest/prepare/trips.h"
#include "store/attributes/view.h"
#include "store/attributes/write.h"
#include "store/gather.h"
#include "store/remove.h"
#include "store/settle.h"
#include "store/upgrade.h"

// A new trip or a stored trip.
typedef struct Piece {
    Text source;
    TimeSpan span;
    uint32_t track; // of its own set
    bool is_stored;
} Piece;

// The tracks that take the place of a set's tracks.
typedef struct Regrouping {
    TrackSet joined;             // only its ids and tracks
    U32s old_tracks, new_tracks; // pairs of numbers, in the order of time
} Regrouping;

typedef struct Rejoining {
    Transaction *transaction;
    TripRule rule;
    const trajdb_ingest_options *options;
    TrackSet *set;
    trajdb_ingest_report *report;
    ARRAY(Piece) pieces;
    StringList nearby_ids, moved_ids;
    Gatherer nearby;
    Regrouping arriving, moving;
} Rejoining;

static int by_source_and_time(const void *left, const void *right) {
    const Piece *a = left;
    const Piece *b = right;
    const int order = memcmp(a->source.bytes, b->source.bytes, MIN(a->source.length, b->source.length));
    if (order != 0 || a->source.length != b->source.length)
        return order != 0 ? order : a->source.length < b->source.length ? -1 : 1;
    if (a->span.first_us != b->span.first_us)
        return a->span.first_us < b->span.first_us ? -1 : 1;
    return b->is_stored - a->is_stored;
}

// A stored track is no trip if it has since got another start than its id says, or a point with no time.
static Status add_pieces(Rejoining *rejoining, const TrackSet *set, bool are_stored, Error *error) {
    for (uint32_t number = 0; number < set->tracks.count; number++) {
        const Track *track = &set->tracks.items[number];
        const int64_t *times_us = set->point_time.items + track->first_point;
        size_t timed = 0;
        while (timed < track->point_count && times_us[timed] != TRAJDB_NO_TIME)
            timed++;
        const Text id = strings_at(&set->ids, number);
        int64_t start_us = 0;
        if (timed == track->point_count && trip_start(id, source_of(id, true), &start_us) &&
            start_us == times_us[0])
            TRY(ARRAY_PUSH(rejoining->pieces,
                           ((Piece){source_of(id, true), time_span(times_us, timed), number, are_stored}),
                           error));
    }
    qsort(rejoining->pieces.items, rejoining->pieces.count, sizeof(Piece), by_source_and_time);
    return TRAJDB_OK;
}

// ---- Finding the stored trips ----

// Going back, it takes the last trip that starts before the span. Going on, it takes the trips up to the
// first that the rule cuts off. Ids are in the order of their times, except within one second.
static Status scan_ids(Rejoining *rejoining, sqlite3_stmt *select, bool goes_back, Text source, TimeSpan span,
                       Error *error) {
    Store *store = rejoining->transaction->store;
    TripName from;
    TRY(trip_name(source, divide_down(span.first_us, SECOND_US) * SECOND_US, &from, error));
    SQL_TRY(sqlite3_bind_text(select, 1, from.text, (int)strlen(from.text) - 1, SQLITE_STATIC));
    int64_t found_second = INT64_MIN;
    int code = SQLITE_OK;
    while ((code = sqlite3_step(select)) == SQLITE_ROW) {
        const char *id = NULL;
        int64_t start_us = 0;
        TRY(view_text(store, select, 0, &id, error));
        if (strncmp(id, from.text, source.length + 1) != 0)
            break;
        if (!trip_start(text_of(id), source, &start_us))
            continue;
        const int64_t second = divide_down(start_us, SECOND_US);
        if (goes_back ? second < found_second
                      : second * SECOND_US > span.last_us &&
                            trip_rule_cuts(&rejoining->rule, span.last_us, second * SECOND_US))
            break;
        found_second = second;
        TRY(strings_add(&rejoining->nearby_ids, text_of(id), error));
    }
    SQL_TRY(code);
    return sql_check(store, sqlite3_reset(select), error);
}

static Status list_nearby(Rejoining *rejoining, bool goes_back, Error *error) {
    sqlite3_stmt *select = NULL;
    Status status = view_prepare(rejoining->transaction->store, "",
                                 goes_back ? "WHERE id < ? ORDER BY id DESC" : "WHERE id >= ? ORDER BY id",
                                 "append", &select, error);
    const Piece *pieces = rejoining->pieces.items;
    for (size_t first = 0, end = 0; status == TRAJDB_OK && first < rejoining->pieces.count; first = end) {
        while (end < rejoining->pieces.count && text_equal(pieces[end].source, pieces[first].source))
            end++;
        status = scan_ids(rejoining, select, goes_back, pieces[first].source,
                          (TimeSpan){pieces[first].span.first_us, pieces[end - 1].span.last_us}, error);
    }
    sqlite3_finalize(select);
    return status;
}

static Status gather_nearby(Rejoining *rejoining, Error *error) {
    TRY(list_nearby(rejoining, true, error));
    TRY(list_nearby(rejoining, false, error));
    U32s order = {0};
    const Status status = strings_sort_unique(&rejoining->nearby_ids, &order, error);
    ARRAY_FREE(order);
    TRY(status);
    TRY(gather_stored(&rejoining->nearby, &rejoining->nearby_ids, error));
    gather_finish(&rejoining->nearby);
    return TRAJDB_OK;
}

// ---- Joining ----

// Makes one track, at the end of the set's points, of those pieces that are of this set.
static Status join(Regrouping *regrouping, TrackSet *set, const Piece *pieces, size_t count, bool are_stored,
                   const TripName *name, Error *error) {
    Track joined = {.first_point = set->point_place.count};
    size_t members = 0;
    for (const Piece *piece = pieces; piece < pieces + count; piece++)
        members += piece->is_stored == are_stored;
    for (const Piece *piece = pieces; piece < pieces + count; piece++) {
        if (piece->is_stored != are_stored)
            continue;
        const Track own = set->tracks.items[piece->track];
        TRY(ARRAY_PUSH(regrouping->old_tracks, piece->track, error));
        TRY(ARRAY_PUSH(regrouping->new_tracks, (uint32_t)regrouping->joined.tracks.count, error));
        if (members == 1) {
            joined = own;
            break;
        }
        const size_t end = joined.first_point + joined.point_count;
        if (own.point_count > MAX_TRACK_POINTS - joined.point_count)
            return FAIL(error, TRAJDB_BAD_INPUT,
                        "trajectory '%s' would be past the limit of 50 million points",
                        excerpt(text_of(name->text)).string);
        TRY(ARRAY_RESIZE(set->point_place, end + own.point_count, error));
        TRY(ARRAY_RESIZE(set->point_time, end + own.point_count, error));
        memcpy(set->point_place.items + end, set->point_place.items + own.first_point,
               own.point_count * sizeof(uint32_t));
        memcpy(set->point_time.items + end, set->point_time.items + own.first_point,
               own.point_count * sizeof(int64_t));
        joined.point_count += own.point_count;
    }
    TRY(points_put_in_order(set->point_time.items + joined.first_point,
                            set->point_place.items + joined.first_point, joined.point_count, error));
    TRY(strings_add(&regrouping->joined.ids, text_of(name->text), error));
    return ARRAY_PUSH(regrouping->joined.tracks, joined, error);
}

// The pieces belong to one trip. Stored pieces alone stay as they are.
static Status take_trip(Rejoining *rejoining, const Piece *pieces, size_t count, Error *error) {
    size_t stored = 0;
    for (size_t i = 0; i < count; i++)
        stored += pieces[i].is_stored;
    if (stored == count)
        return TRAJDB_OK;
    const Track *first = &rejoining->set->tracks.items[stored == 0 ? pieces->track : 0];
    if (stored == 0 && defers_short_trips(rejoining->options) &&
        trips_count_if_short(rejoining->options, first->point_count, first->length_m, rejoining->report))
        return TRAJDB_OK;
    TripName name;
    TRY(trip_name(pieces->source, pieces->span.first_us, &name, error));
    TRY(join(&rejoining->arriving, rejoining->set, pieces, count, false, &name, error));
    // A stored track that is no trip may have the name, and then takes only the new points.
    const uint32_t namesake = strings_find(&rejoining->nearby.set.ids, name.text);
    const bool is_named_so = pieces->is_stored && pieces->track == namesake;
    const bool must_move = is_named_so ? stored > 1 : stored > 0 && namesake == NO_NUMBER;
    return must_move ? join(&rejoining->moving, &rejoining->nearby.set, pieces, count, true, &name, error)
                     : TRAJDB_OK;
}

static Status take_trips(Rejoining *rejoining, Error *error) {
    const Piece *pieces = rejoining->pieces.items;
    for (size_t first = 0, end = 0; first < rejoining->pieces.count; first = end) {
        int64_t last_us = pieces[end++].span.last_us;
        while (end < rejoining->pieces.count && text_equal(pieces[end].source, pieces[first].source) &&
               (pieces[end].span.first_us <= last_us ||
                !trip_rule_cuts(&rejoining->rule, last_us, pieces[end].span.first_us))) {
            last_us = MAX(last_us, pieces[end].span.last_us);
            end++;
        }
        TRY(take_trip(rejoining, pieces + first, end - first, error));
    }
    return TRAJDB_OK;
}

// ---- Writing ----

// Afterwards the regrouping has the old ids and tracks.
static Status adopt(Regrouping *regrouping, TrackSet *set, Pool *pool, Error *error) {
    SWAP(set->ids, regrouping->joined.ids);
    SWAP(set->tracks, regrouping->joined.tracks);
    TRY(survey_tracks(set, pool, error));
    return tracks_sort_ids(set, error);
}

static Status move_stored(Rejoining *rejoining, Error *error) {
    Transaction *transaction = rejoining->transaction;
    Regrouping *moving = &rejoining->moving;
    TrackSet *set = &rejoining->nearby.set;
    TRY(upgrade_if_old(transaction, error));
    for (size_t i = 0; i < moving->old_tracks.count; i++) {
        const Text id = strings_at(&set->ids, moving->old_tracks.items[i]);
        const Text name = strings_at(&moving->joined.ids, moving->new_tracks.items[i]);
        TRY(strings_add(&rejoining->moved_ids, id, error));
        if (!text_equal(id, name)) {
            TRY(attributes_move(transaction->store, id.bytes, name.bytes, error));
            rejoining->report->trajectories_renamed++;
        }
    }
    TRY(strings_sort_unique(&rejoining->moved_ids, &moving->old_tracks, error));
    TRY(remove_wholly(transaction, &rejoining->moved_ids, &(Counts){{0}}, error));
    TRY(adopt(moving, set, transaction->pool, error));
    TRY(vocabulary_count(&transaction->word_changes, set, NULL, 1, error));
    moving->new_tracks.count = set->tracks.count;
    for (uint32_t track = 0; track < set->tracks.count; track++)
        moving->new_tracks.items[track] = track;
    return settle_if_worth_it(transaction, set, &moving->new_tracks, error);
}

static Status rejoin(Rejoining *rejoining, AttributeTable *kept, Error *error) {
    Regrouping *arriving = &rejoining->arriving;
    TRY(trip_rule_from_options(rejoining->options, &rejoining->rule, error));
    TRY(add_pieces(rejoining, rejoining->set, false, error));
    TRY(gather_nearby(rejoining, error));
    TRY(add_pieces(rejoining, &rejoining->nearby.set, true, error));
    TRY(take_trips(rejoining, error));
    if (rejoining->moving.joined.tracks.count > 0)
        TRY(move_stored(rejoining, error));
    if (kept->columns.count > 0)
        TRY(attribute_table_regroup(kept, &arriving->joined.ids, &arriving->old_tracks, &arriving->new_tracks,
                                    error));
    return adopt(arriving, rejoining->set, rejoining->transaction->pool, error);
}

Status rejoin_trips(Transaction *transaction, const trajdb_ingest_options *options, TrackSet *set,
                    AttributeTable *kept, trajdb_ingest_report *report, Error *error) {
    Rejoining rejoining = {.transaction = transaction,
                           .options = options,
                           .set = set,
                           .report = report,
                           .nearby = {.store = transaction->store,
                                      .manifest = &transaction->manifest,
                                      .columns = READ_CONTENT,
                                      .merges = true}};
    const Status status = rejoin(&rejoining, kept, error);
    ARRAY_FREE(rejoining.pieces);
    strings_free(&rejoining.nearby_ids);
    strings_free(&rejoining.moved_ids);
    gather_free(&rejoining.nearby);
    Regrouping *both[] = {&rejoining.arriving, &rejoining.moving};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        tracks_free(&both[i]->joined);
        ARRAY_FREE(both[i]->old_tracks);
        ARRAY_FREE(both[i]->new_tracks);
    }
    return status;
}
