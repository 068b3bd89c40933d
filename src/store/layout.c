#include "store/layout.h"

#include <xxhash.h>

#include "base/chores.h"
#include "base/random.h"
#include "base/shared.h"
#include "store/dictionary_order.h"
#include "store/part_codec.h"
#include "store/stat_info.h"

// A small database has small chunks too, so that a change rewrites, and damage loses, only a share of it.
enum { LEAST_CHUNKS = 16, LIGHTEST_CHUNK = 1 << 8, HEAVIEST_CHUNK = 1 << 16, LABEL_BYTES_A_POINT = 64 };

uint64_t chunk_weight(const Counts *count) {
    return count->of[POINTS] + count->of[LABEL_BYTES] / LABEL_BYTES_A_POINT;
}

uint64_t full_chunk_weight(uint64_t points) {
    return MIN(MAX(points / LEAST_CHUNKS, LIGHTEST_CHUNK), HEAVIEST_CHUNK);
}

// An entry's use is its number in the dictionary, or one of these until its chunk numbers it.
#define UNUSED NO_NUMBER
#define BY_SEVERAL_CHUNKS (NO_NUMBER - 1)
#define BY_FIRST_CHUNK (UINT32_C(1) << 31) // and so on, for the chunk that used it last

// A part to be: a run of the tracks, or of the entries of its kind that go to the dictionary.
typedef struct Draft {
    Part part;
    size_t first, end;
    Frames frames;
    atomic_bool is_made;
} Draft;

// What one thread needs for the part that it is making.
typedef struct Scribe {
    const struct Layout *layout;
    const Part *part;
    TrackSet content;
    U32s own[ENTRY_KINDS]; // the set's entries that the content has
    PartCodec codec;
    Census census; // of the entries in all parts that it has made
} Scribe;

typedef struct Layout {
    Transaction *transaction;
    const Shipment *shipment;
    const TrackSet *set;
    U32s tracks;
    U32s *uses;                 // for each kind of entry
    U32s promoted[ENTRY_KINDS]; // to the dictionary
    ARRAY(Draft) drafts;        // the chunks, and then the parts of the dictionary
    size_t chunk_count, written_count;
    Scribe *scribes;
} Layout;

// ---- Which chunks use what ----

// `user` is a chunk, or BY_SEVERAL_CHUNKS. It is written so that nothing need branch.
static inline void add_use(const Layout *layout, uint32_t *use, uint32_t user) {
    const bool is_alone = (*use == UNUSED) | (*use == user) | (layout->shipment->kind != PART_CHUNK);
    const uint32_t users = is_alone ? user : BY_SEVERAL_CHUNKS;
    *use = *use < BY_FIRST_CHUNK ? *use : users;
}

static bool is_new_entry(const Layout *layout, Counted kind, size_t entry) {
    const uint32_t use = layout->uses[kind].items[entry];
    return use >= BY_FIRST_CHUNK && use != UNUSED;
}

// A label weighs on the first chunk that uses it.
static void use_places(const Layout *layout, const Track *track, uint32_t chunk, Counts *count) {
    const TrackSet *set = layout->set;
    const uint32_t *places = set->point_place.items + track->first_point;
    uint32_t *uses = layout->uses[PLACES].items;
    count->of[POINTS] += track->point_count;
    for (size_t i = 0; i < track->point_count; i++) {
        if (uses[places[i]] == UNUSED) {
            const uint32_t label = set->places.label.items[places[i]];
            if (layout->uses[LABELS].items[label] == UNUSED) {
                layout->uses[LABELS].items[label] = chunk;
                count->of[LABEL_BYTES] += strings_at(&set->labels, label).length;
            }
        }
        add_use(layout, &uses[places[i]], chunk);
    }
}

static void use_labels_and_words(const Layout *layout) {
    const TrackSet *set = layout->set;
    const U32s *uses = layout->uses;
    for (size_t place = 0; place < uses[PLACES].count; place++)
        if (is_new_entry(layout, PLACES, place))
            add_use(layout, &uses[LABELS].items[set->places.label.items[place]], uses[PLACES].items[place]);
    for (size_t label = 0; label < uses[LABELS].count; label++)
        if (is_new_entry(layout, LABELS, label))
            for (size_t term = terms_start(&set->terms, label); term < terms_end(&set->terms, label); term++)
                add_use(layout, &uses[WORDS].items[set->terms.word.items[term]], uses[LABELS].items[label]);
}

static bool fills_a_chunk(const Layout *layout, const Track *track, uint64_t full) {
    const TrackSet *set = layout->set;
    Counts count = {{[POINTS] = track->point_count, [LABEL_BYTES] = set->labels.bytes.count}};
    if (chunk_weight(&count) < full)
        return false;
    count.of[LABEL_BYTES] = 0;
    uint32_t label = NO_NUMBER;
    for (size_t point = track->first_point; point < track->first_point + track->point_count; point++) {
        const uint32_t place = set->point_place.items[point];
        if (layout->uses[PLACES].items[place] != UNUSED || set->places.label.items[place] == label)
            continue;
        label = set->places.label.items[place];
        if (layout->uses[LABELS].items[label] == UNUSED)
            count.of[LABEL_BYTES] += strings_at(&set->labels, label).length;
    }
    return chunk_weight(&count) >= full;
}

// A track that fills a chunk has it alone, so that changing a neighbour does not rewrite it.
static Status cut_chunks(Layout *layout, Error *error) {
    const Track *tracks = layout->set->tracks.items;
    const U32s *order = &layout->tracks;
    uint64_t points = stored_points(&layout->transaction->manifest);
    for (size_t i = 0; i < order->count; i++)
        points += tracks[order->items[i]].point_count;
    const uint64_t full = full_chunk_weight(points);
    for (size_t end = 0; end < order->count;) {
        Draft draft = {.part.kind = layout->shipment->kind, .first = end};
        Counts count = {{0}};
        do {
            use_places(layout, &tracks[order->items[end++]], BY_FIRST_CHUNK + (uint32_t)layout->drafts.count,
                       &count);
        } while (end < order->count && chunk_weight(&count) < full &&
                 !fills_a_chunk(layout, &tracks[order->items[end]], full));
        draft.end = end;
        TRY(ARRAY_PUSH(layout->drafts, draft, error));
    }
    return TRAJDB_OK;
}

static Status list_promoted(Layout *layout, Error *error) {
    for (Counted kind = 0; layout->shipment->kind == PART_CHUNK && kind < (Counted)ENTRY_KINDS; kind++)
        for (uint32_t entry = 0; entry < layout->uses[kind].count; entry++)
            if (layout->uses[kind].items[entry] == BY_SEVERAL_CHUNKS)
                TRY(ARRAY_PUSH(layout->promoted[kind], entry, error));
    return order_for_dictionary(layout->set, &layout->promoted[LABELS], &layout->promoted[PLACES], error);
}

// Numbers what several chunks use, drafts its parts, and gives every draft its bases.
static Status extend_dictionary(Layout *layout, Error *error) {
    const Manifest *manifest = &layout->transaction->manifest;
    layout->chunk_count = layout->drafts.count;
    Part model = {.dictionary_id = manifest->dictionary_id};
    for (Counted kind = 0; layout->shipment->kind == PART_CHUNK && kind < (Counted)ENTRY_KINDS; kind++) {
        U32s *promoted = &layout->promoted[kind];
        model.kind = (PartKind)kind;
        model.base[kind] = (uint32_t)manifest_count(manifest, model.kind, model.kind).of[kind];
        if (promoted->count > MAX_NUMBERED - model.base[kind])
            return FAIL(error, TRAJDB_NO_MEMORY, "past the limit of 2 billion places, labels or words");
        for (size_t i = 0; i < promoted->count; i++) {
            if (i % MAX_DICTIONARY_PART_ENTRIES == 0)
                TRY(ARRAY_PUSH(layout->drafts, ((Draft){.part = model, .first = i}), error));
            layout->drafts.items[layout->drafts.count - 1].end = i + 1;
            layout->uses[kind].items[promoted->items[i]] = model.base[kind]++;
        }
    }
    model.kind = layout->shipment->kind;
    for (size_t i = 0; i < layout->chunk_count; i++)
        layout->drafts.items[i].part = model;
    return TRAJDB_OK;
}

// ---- Making a part ----

// Appends one of the set's entries to the scribe's content.
typedef Status (*AddEntry)(Scribe *scribe, uint32_t entry, Error *error);

// The number by which the part refers to one of the set's entries, which becomes its own if need be.
static inline Status refer_to(Scribe *scribe, Counted kind, AddEntry add, uint32_t entry, uint32_t *number,
                              Error *error) {
    uint32_t *use = &scribe->layout->uses[kind].items[entry];
    if (*use >= BY_FIRST_CHUNK) {
        *use = scribe->part->base[kind] + (uint32_t)scribe->own[kind].count;
        TRY(ARRAY_PUSH(scribe->own[kind], entry, error));
        TRY(add(scribe, entry, error));
    }
    *number = *use;
    return TRAJDB_OK;
}

static Status add_word(Scribe *scribe, uint32_t word, Error *error) {
    return strings_add(&scribe->content.words, strings_at(&scribe->layout->set->words, word), error);
}

static Status add_label(Scribe *scribe, uint32_t label, Error *error) {
    const Terms *from = &scribe->layout->set->terms;
    Terms *terms = &scribe->content.terms;
    for (size_t term = terms_start(from, label); term < terms_end(from, label); term++) {
        uint32_t word = 0;
        TRY(refer_to(scribe, WORDS, add_word, from->word.items[term], &word, error));
        TRY(terms_add(terms, word, from->repeats.items[term], from->weight.items[term], error));
    }
    TRY(ARRAY_PUSH(terms->label_ends, terms->word.count, error));
    return strings_add(&scribe->content.labels, strings_at(&scribe->layout->set->labels, label), error);
}

static Status add_place(Scribe *scribe, uint32_t place, Error *error) {
    const Places *from = &scribe->layout->set->places;
    uint32_t label = 0;
    TRY(refer_to(scribe, LABELS, add_label, from->label.items[place], &label, error));
    return places_add(&scribe->content.places, from->lat.items[place], from->lon.items[place], label, error);
}

static Status add_track(Scribe *scribe, uint32_t number, Error *error) {
    const TrackSet *set = scribe->layout->set;
    const Track from = set->tracks.items[number];
    TrackSet *content = &scribe->content;
    const size_t first = content->point_time.count;
    TRY(strings_add(&content->ids, strings_at(&set->ids, number), error));
    const uint64_t stamp = scribe->layout->shipment->is_new ? scribe->layout->transaction->stamp : from.stamp;
    const Track own = {first, from.point_count, (uint32_t)content->summaries.count, from.radius_m, stamp, 0};
    TRY(ARRAY_PUSH(content->summaries, *track_summary(set, number), error));
    TRY(ARRAY_PUSH(content->tracks, own, error));
    TRY(ARRAY_RESIZE(content->point_time, first + from.point_count, error));
    TRY(ARRAY_RESIZE(content->point_place, first + from.point_count, error));
    for (size_t i = 0; i < from.point_count; i++) {
        content->point_time.items[first + i] = set->point_time.items[from.first_point + i];
        TRY(refer_to(scribe, PLACES, add_place, set->point_place.items[from.first_point + i],
                     &content->point_place.items[first + i], error));
    }
    return TRAJDB_OK;
}

// The dictionary's entries lie all over the set. So each step of the way to an entry's content is asked for
// some entries ahead.
SPECIALISED void fetch_ahead(const TrackSet *set, PartKind kind, const uint32_t *entries, size_t left) {
    enum { STEP = 6 };
    if (left <= (size_t)3 * STEP || (kind != PART_LABELS && kind != PART_PLACES))
        return;
    uint32_t later = entries[(size_t)2 * STEP];
    uint32_t next = entries[STEP];
    if (kind == PART_PLACES) {
        const uint32_t last = entries[(size_t)3 * STEP];
        __builtin_prefetch(set->places.lat.items + last);
        __builtin_prefetch(set->places.lon.items + last);
        __builtin_prefetch(set->places.label.items + last);
        later = set->places.label.items[later];
        next = set->places.label.items[next];
    }
    __builtin_prefetch(set->labels.ends.items + later);
    __builtin_prefetch(strings_at(&set->labels, next).bytes);
    if (kind == PART_LABELS && set->terms.word.count > 0) {
        __builtin_prefetch(set->terms.label_ends.items + later);
        __builtin_prefetch(set->terms.word.items + terms_start(&set->terms, next));
        __builtin_prefetch(set->terms.repeats.items + terms_start(&set->terms, next));
        __builtin_prefetch(set->terms.weight.items + terms_start(&set->terms, next));
    }
}

static uint64_t hash_of(const StringList *list, size_t number, Counted kind) {
    return XXH3_64bits_withSeed(strings_at(list, number).bytes, strings_at(list, number).length, kind);
}

// It counts as entry_weight does, so a label once more for each of its terms.
static void take_census(Scribe *scribe) {
    const TrackSet *set = scribe->layout->set;
    const U32s *own = scribe->own;
    for (size_t i = 0; i < own[WORDS].count; i++)
        census_add(&scribe->census, hash_of(&set->words, own[WORDS].items[i], WORDS));
    for (size_t i = 0; i < own[LABELS].count; i++) {
        Random hashes = {hash_of(&scribe->content.labels, i, LABELS)};
        for (size_t term = 0; term <= terms_count(&scribe->content.terms, i); term++)
            census_add(&scribe->census, random_bits(&hashes));
    }
    uint32_t label = NO_NUMBER;
    uint64_t label_hash = 0;
    for (size_t i = 0; i < own[PLACES].count; i++) {
        const uint32_t place = own[PLACES].items[i];
        fetch_ahead(set, scribe->part->kind, own[PLACES].items + i, own[PLACES].count - i);
        if (label != set->places.label.items[place])
            label_hash = hash_of(&set->labels, label = set->places.label.items[place], PLACES);
        const double position[] = {set->places.lat.items[place], set->places.lon.items[place]};
        census_add(&scribe->census, XXH3_64bits_withSeed(position, sizeof position, label_hash));
    }
}

static Status make_part(const Layout *layout, Draft *draft, unsigned worker, Error *error) {
    static const AddEntry ADD[PART_KINDS] = {add_word, add_label, add_place, add_track, add_track, add_track};
    Scribe *scribe = &layout->scribes[worker];
    scribe->layout = layout;
    scribe->part = &draft->part;
    tracks_clear(&scribe->content);
    for (size_t kind = 0; kind < ENTRY_KINDS; kind++)
        scribe->own[kind].count = 0;
    const PartKind kind = draft->part.kind;
    const U32s *members = kind < PART_CHUNK ? &layout->promoted[kind] : &layout->tracks;
    for (size_t i = draft->first; i < draft->end; i++) {
        fetch_ahead(layout->set, kind, members->items + i, draft->end - i);
        if (kind < PART_CHUNK)
            TRY(ARRAY_PUSH(scribe->own[kind], members->items[i], error));
        TRY(ADD[kind](scribe, members->items[i], error));
    }
    if (layout->shipment->is_arriving)
        take_census(scribe);
    TRY(part_encode(&scribe->codec, &scribe->content, &draft->part, &draft->frames, error));
    atomic_store(&draft->is_made, true);
    return TRAJDB_OK;
}

// Loose chunks may have entries in common, and each must number those for itself.
static Status make_parts_in_turn(void *context, size_t piece, unsigned worker, Error *error) {
    (void)piece;
    const Layout *layout = context;
    const U32s *own = layout->scribes[worker].own;
    for (size_t number = 0; number < layout->drafts.count; number++) {
        TRY(make_part(layout, &layout->drafts.items[number], worker, error));
        for (size_t kind = 0; kind < ENTRY_KINDS; kind++)
            for (size_t i = 0; i < own[kind].count; i++)
                layout->uses[kind].items[own[kind].items[i]] = UNUSED;
    }
    return TRAJDB_OK;
}

// ---- Writing ----

static Status list_tracks_and_uses(Layout *layout, Error *error) {
    const U32s *chosen = layout->shipment->tracks;
    const Counts count = counts_of(layout->set);
    TRY(ARRAY_RESIZE(layout->tracks, chosen ? chosen->count : count.of[TRACKS], error));
    for (uint32_t i = 0; i < layout->tracks.count; i++)
        layout->tracks.items[i] = chosen ? chosen->items[i] : i;
    for (size_t kind = 0; kind < ENTRY_KINDS; kind++)
        if (layout->uses[kind].count == 0)
            TRY(u32s_fill(&layout->uses[kind], count.of[kind], UNUSED, error));
    return TRAJDB_OK;
}

static Status plan_parts(void *layout, size_t piece, unsigned worker, Error *error) {
    (void)piece, (void)worker;
    TRY(list_tracks_and_uses(layout, error));
    TRY(cut_chunks(layout, error));
    use_labels_and_words(layout);
    TRY(list_promoted(layout, error));
    return extend_dictionary(layout, error);
}

// The dictionary goes first, so that a file that loses its end still has some whole trajectories.
static Draft *draft_in_turn(const Layout *layout, size_t turn) {
    return &layout->drafts.items[(layout->chunk_count + turn) % layout->drafts.count];
}

// Writes drafts in turn for as long as they have been made.
static Status write_drafts(Layout *layout, Error *error) {
    Transaction *transaction = layout->transaction;
    for (; layout->written_count < layout->drafts.count; layout->written_count++) {
        Draft *draft = draft_in_turn(layout, layout->written_count);
        if (!atomic_load(&draft->is_made))
            break;
        TRY(manifest_add(transaction->store, &transaction->manifest, &draft->part, &draft->frames, error));
        strings_free(&draft->frames);
    }
    return TRAJDB_OK;
}

// Worker 0 is the thread that has the connection.
static Status write_and_make(void *layout, size_t turn, unsigned worker, Error *error) {
    if (worker == 0)
        TRY(write_drafts(layout, error));
    return make_part(layout, draft_in_turn(layout, turn), worker, error);
}

// Only this thread may use the connection, so it writes the rows of stat_info while the others begin.
static Status make_parts(Layout *layout, Error *error) {
    Transaction *transaction = layout->transaction;
    TRY(ALLOCATE(layout->scribes, pool_threads(transaction->pool), error));
    Chores chores;
    if (layout->shipment->kind != PART_CHUNK)
        chores_start(&chores, transaction->pool, 1, make_parts_in_turn, layout);
    else
        chores_start(&chores, transaction->pool, layout->drafts.count, write_and_make, layout);
    const Status written =
        layout->shipment->is_new && layout->shipment->kind != PART_TAIL
            ? stat_info_write(transaction->store, layout->set, &layout->tracks, false, error)
            : TRAJDB_OK;
    return chores_finish(&chores, written, error);
}

static void gather_censuses(const Layout *layout) {
    Manifest *manifest = &layout->transaction->manifest;
    const uint64_t before = census_count(&manifest->census);
    for (size_t i = 0; i < pool_threads(layout->transaction->pool); i++)
        census_merge(&manifest->census, &layout->scribes[i].census);
    manifest->needed_weight += MAX(census_count(&manifest->census), before) - before;
}

static Status write_parts(Layout *layout, Error *error) {
    Transaction *transaction = layout->transaction;
    TRY(monitor_progress(transaction->store->monitor, "writing", 0, 0, error));
    Chores chores;
    chores_start(&chores, transaction->pool, 1, plan_parts, layout);
    TRY(chores_finish(&chores, transaction_run_errand(transaction, error), error));
    TRY(make_parts(layout, error));
    gather_censuses(layout);
    return write_drafts(layout, error);
}

Status layout_write(Transaction *transaction, const Shipment *shipment, Error *error) {
    Layout layout = {.transaction = transaction,
                     .shipment = shipment,
                     .set = shipment->set,
                     .uses = shipment->dictionary_numbers};
    transaction->has_changes = true;
    const Status status = write_parts(&layout, error);
    for (size_t i = 0; layout.scribes && i < pool_threads(transaction->pool); i++) {
        tracks_free(&layout.scribes[i].content);
        part_codec_free(&layout.scribes[i].codec);
        for (size_t kind = 0; kind < ENTRY_KINDS; kind++)
            ARRAY_FREE(layout.scribes[i].own[kind]);
    }
    for (size_t i = 0; i < layout.drafts.count; i++) {
        ARRAY_FREE(layout.drafts.items[i].part.header);
        strings_free(&layout.drafts.items[i].frames);
    }
    for (size_t kind = 0; kind < ENTRY_KINDS; kind++)
        ARRAY_FREE(layout.promoted[kind]);
    free(layout.scribes);
    ARRAY_FREE(layout.drafts);
    ARRAY_FREE(layout.tracks);
    return status;
}

Status layout_write_loose(Transaction *transaction, const TrackSet *set, const U32s *tracks, PartKind kind,
                          Error *error) {
    U32s none[ENTRY_KINDS] = {{0}};
    const Status status = layout_write(transaction, &(Shipment){set, tracks, kind, none, false, true}, error);
    for (size_t entry = 0; entry < ENTRY_KINDS; entry++)
        ARRAY_FREE(none[entry]);
    return status;
}
