#include "store/catalog.h"

#include "store/load.h"

typedef struct Update {
    U64s chunks;
    PartList new_chunks;
    TrackSet news;    // their tracks
    Homes news_homes; // by summary

    TrackSet merged; // only ids and tracks
    Homes homes;
} Update;

static int compare_checksums(const void *left, const void *right) {
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static bool is_among(const U64s *checksums, uint64_t checksum) {
    return checksums->count > 0 &&
           bsearch(&checksum, checksums->items, checksums->count, sizeof checksum, compare_checksums);
}

// Lists the manifest's chunks, and those of them that the catalog does not know.
static Status list_chunks(Update *update, const Catalog *catalog, const Manifest *manifest, Error *error) {
    for (PartKind kind = PART_CHUNK; kind <= PART_TAIL; kind++) {
        for (size_t i = 0; i < manifest->parts[kind].count; i++) {
            const Part *chunk = &manifest->parts[kind].items[i];
            TRY(ARRAY_PUSH(update->chunks, chunk->checksum, error));
            if (!is_among(&catalog->chunks, chunk->checksum))
                TRY(ARRAY_PUSH(update->new_chunks, (PartChoice){chunk}, error));
        }
    }
    if (update->chunks.count > 0)
        qsort(update->chunks.items, update->chunks.count, sizeof *update->chunks.items, compare_checksums);
    return TRAJDB_OK;
}

// After the new chunks have been read, which bears out their counts.
static Status list_homes(Update *update, Error *error) {
    Homes *homes = &update->news_homes;
    size_t tracks = 0;
    for (size_t i = 0; i < update->new_chunks.count; i++)
        tracks += update->new_chunks.items[i].part->count.of[TRACKS];
    TRY(ARRAY_RESERVE(*homes, tracks, error));
    for (size_t i = 0; i < update->new_chunks.count; i++) {
        const Part *chunk = update->new_chunks.items[i].part;
        for (size_t left = chunk->count.of[TRACKS]; left > 0; left--)
            homes->items[homes->count++] = (Home){chunk->checksum, chunk->kind == PART_TAIL};
    }
    return TRAJDB_OK;
}

static Status read_news(Update *update, const Catalog *catalog, Store *store, const Manifest *manifest,
                        Pool *pool, Error *error) {
    TRY(list_chunks(update, catalog, manifest, error));
    TrackSet *news = &update->news;
    TRY(load_parts(store, &update->new_chunks, READ_TRACKS | READ_SUMMARIES, false, pool, news, error));
    TRY(list_homes(update, error));
    for (size_t i = 0; i < news->tracks.count; i++) {
        news->tracks.items[i].first_point = NOT_LOADED;
        news->tracks.items[i].point_count = news->summaries.items[i].point_count;
    }
    // Sorting keeps the last track of each id, which is its tail if it has one.
    const Status sorted = tracks_sort_ids(news, error);
    return sorted == TRAJDB_BAD_DATABASE ? TRAJDB_OK : sorted;
}

static Status keep(Update *update, Text id, Track track, Home home, Error *error) {
    TRY(strings_add(&update->merged.ids, id, error));
    TRY(ARRAY_PUSH(update->merged.tracks, track, error));
    return ARRAY_PUSH(update->homes, home, error);
}

// Takes the set's tracks from `first` to `end` whose chunks are still there.
static Status keep_old(Update *update, const Catalog *catalog, const TrackSet *set, size_t first, size_t end,
                       Error *error) {
    bool is_there = false;
    for (size_t track = first; track < end; track++) {
        const Home *home = &catalog->homes.items[track];
        if (track == first || home->checksum != home[-1].checksum)
            is_there = is_among(&update->chunks, home->checksum);
        if (is_there)
            TRY(keep(update, strings_at(&set->ids, track), set->tracks.items[track], *home, error));
    }
    return TRAJDB_OK;
}

// `old` is the set's track with the same id, or NO_NUMBER.
static Status keep_new(Update *update, const Catalog *catalog, TrackSet *set, size_t number, uint32_t old,
                       Error *error) {
    const Text id = strings_at(&update->news.ids, number);
    Track track = update->news.tracks.items[number];
    const Home home = update->news_homes.items[track.summary];
    if (old != NO_NUMBER) {
        // A chunk that is written again for another track's sake leaves the tails as they are.
        const Home old_home = catalog->homes.items[old];
        if (old_home.is_tail && !home.is_tail && is_among(&update->chunks, old_home.checksum))
            return keep(update, id, set->tracks.items[old], old_home, error);
        if (set->tracks.items[old].stamp == track.stamp &&
            set->tracks.items[old].point_count == track.point_count)
            return keep(update, id, set->tracks.items[old], home, error);
    }
    track.summary = (uint32_t)set->summaries.count;
    TRY(ARRAY_PUSH(set->summaries, *track_summary(&update->news, number), error));
    return keep(update, id, track, home, error);
}

static Status merge(Update *update, const Catalog *catalog, TrackSet *set, Error *error) {
    const size_t most = set->tracks.count + update->news.tracks.count;
    TRY(ARRAY_RESERVE(update->merged.tracks, most, error));
    TRY(ARRAY_RESERVE(update->merged.ids.ends, most, error));
    TRY(ARRAY_RESERVE(update->merged.ids.bytes, set->ids.bytes.count + update->news.ids.bytes.count, error));
    TRY(ARRAY_RESERVE(update->homes, most, error));
    size_t done = 0;
    for (size_t number = 0; number < update->news.tracks.count; number++) {
        const Text id = strings_at(&update->news.ids, number);
        const size_t next = strings_lower_bound(&set->ids, id.bytes);
        const bool is_known = next < set->tracks.count && text_equal(strings_at(&set->ids, next), id);
        TRY(keep_old(update, catalog, set, done, next, error));
        TRY(keep_new(update, catalog, set, number, is_known ? (uint32_t)next : NO_NUMBER, error));
        done = next + is_known;
    }
    return keep_old(update, catalog, set, done, set->tracks.count, error);
}

// For tracks that are all from the new chunks.
static Status sort_homes(Update *update, const TrackSet *set, Error *error) {
    bool is_in_order = set->tracks.count == update->news_homes.count;
    for (size_t track = 0; track < set->tracks.count; track++)
        is_in_order &= set->tracks.items[track].summary == track;
    if (is_in_order)
        SWAP(update->homes, update->news_homes);
    TRY(ARRAY_RESIZE(update->homes, set->tracks.count, error));
    for (size_t track = 0; !is_in_order && track < set->tracks.count; track++)
        update->homes.items[track] = update->news_homes.items[set->tracks.items[track].summary];
    return TRAJDB_OK;
}

// For a set that has no summaries yet, the news are everything, and need no copying.
static Status take_all(Update *update, TrackSet *set, Error *error) {
    TrackSet *news = &update->news;
    TRY(sort_homes(update, news, error));
    SWAP(set->summaries, news->summaries);
    SWAP(update->merged.ids, news->ids);
    SWAP(update->merged.tracks, news->tracks);
    return TRAJDB_OK;
}

static void finish_update(Update *update, Catalog *catalog) {
    SWAP(catalog->homes, update->homes);
    SWAP(catalog->chunks, update->chunks);
    ARRAY_FREE(update->chunks);
    ARRAY_FREE(update->new_chunks);
    tracks_free(&update->news);
    ARRAY_FREE(update->news_homes);
    tracks_free(&update->merged);
    ARRAY_FREE(update->homes);
}

Status catalog_update(Catalog *catalog, Store *store, const Manifest *manifest, Pool *pool, TrackSet *set,
                      bool *is_in_step, Error *error) {
    Update update = {0};
    Status status = read_news(&update, catalog, store, manifest, pool, error);
    if (status == TRAJDB_OK)
        status =
            set->summaries.count == 0 ? take_all(&update, set, error) : merge(&update, catalog, set, error);
    SWAP(set->ids, update.merged.ids);
    SWAP(set->tracks, update.merged.tracks);
    finish_update(&update, catalog);
    uint64_t points = 0;
    for (size_t track = 0; track < set->tracks.count; track++)
        points += set->tracks.items[track].point_count;
    *is_in_step = set->tracks.count == stored_tracks(manifest) && points == stored_points(manifest);
    return status;
}

static Status adopt(Update *update, const Catalog *catalog, const Manifest *manifest, TrackSet *set,
                    Error *error) {
    TRY(list_chunks(update, catalog, manifest, error));
    TRY(list_homes(update, error));
    TRY(ARRAY_RESIZE(set->summaries, update->news_homes.count, error));
    return sort_homes(update, set, error);
}

Status catalog_adopt(Catalog *catalog, const Manifest *manifest, TrackSet *set, Error *error) {
    Update update = {0};
    const Status status = adopt(&update, catalog, manifest, set, error);
    finish_update(&update, catalog);
    return status;
}

static Status copy_summaries(TrackSet *set, const TrackSet *from, Error *error) {
    if (from->tracks.count != set->tracks.count)
        return DAMAGED(error, "its trajectories do not agree with its manifest");
    // The index reads the summaries of tracks that are gone too, so any of them may stand in for those.
    for (size_t i = 0; set->summaries.count > set->tracks.count && i < set->summaries.count; i++)
        set->summaries.items[i] =
            from->summaries.count > 0 ? from->summaries.items[0] : (Summary){.point_count = 1};
    for (size_t track = 0; track < set->tracks.count; track++) {
        if (from->tracks.items[track].point_count != set->tracks.items[track].point_count)
            return DAMAGED(error, "its summaries do not agree with its points");
        set->summaries.items[set->tracks.items[track].summary] = *track_summary(from, track);
    }
    return TRAJDB_OK;
}

Status catalog_fill_summaries(Store *store, const Manifest *manifest, Pool *pool, TrackSet *set,
                              Error *error) {
    Update update = {0};
    Catalog empty = {0};
    Status status = read_news(&update, &empty, store, manifest, pool, error);
    if (status == TRAJDB_OK)
        status = copy_summaries(set, &update.news, error);
    finish_update(&update, &empty);
    catalog_free(&empty);
    return status;
}

void catalog_free(Catalog *catalog) {
    ARRAY_FREE(catalog->homes);
    ARRAY_FREE(catalog->chunks);
}
