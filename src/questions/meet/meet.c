#include "questions/meet/meet.h"

#include "base/chores.h"
#include "questions/meet/meeter.h"

enum {
    // The index picks the partners of up to so many queries. More queries tend to need every track of their
    // period.
    MOST_QUERIES_BY_INDEX = 256,
    TASK_POINTS = 1 << 16, // that are cut into pieces at once
    // A batch of queries ends at either limit, for each thread.
    BATCH_QUERIES = 256,
    BATCH_POINTS = 1 << 18,
};

// Some partners, and their pieces.
typedef struct Cutting {
    size_t first, end;
    Pieces pieces;
} Cutting;

typedef struct Matching {
    Inquiry *inquiry;
    const MeetRequest *request;
    TimeSpan period; // of the queries, and then of the partners too
    Grid grid;
    U32s partners; // that may meet a query; ascending
    ARRAY(Cutting) cuttings;
    PieceTree tree;
    Meeter *meeters; // one for each thread
    size_t first_query;
    ARRAY(Meetings) found; // for each query of the batch in hand
} Matching;

// ---- The partners ----

static TimeSpan with_lag(TimeSpan span, const MeetRules *rules) {
    const int64_t lag_us = rules->has_lag && span.first_us != TRAJDB_NO_TIME ? rules->lag_us : 0;
    return (TimeSpan){span.first_us - lag_us, span.last_us + lag_us};
}

static Status find_partners_by_index(Matching *matching, Error *error) {
    const Inquiry *inquiry = matching->inquiry;
    const MeetRules *rules = &matching->request->rules;
    U32s *partners = &matching->partners;
    for (size_t i = 0, distinct = 0; i < inquiry->queries->count; i++) {
        const Summary *summary = track_summary(inquiry->query_set, inquiry->queries->items[i]);
        const Vicinity vicinity = {{box_with_arcs(summary_whole_box(summary))},
                                   1,
                                   chord_of_metres(rules->within_m),
                                   with_lag(summary->span, rules)};
        if (summary->span.first_us != TRAJDB_NO_TIME)
            TRY(inquiry_find_candidates(inquiry, inquiry->queries->items[i], &vicinity, (IndexShare){0, 1},
                                        partners, error));
        if (partners->count > 2 * distinct || i + 1 == inquiry->queries->count) {
            u32s_sort_unique(partners);
            distinct = partners->count;
        }
    }
    return TRAJDB_OK;
}

static Status find_partners(Matching *matching, Error *error) {
    const Inquiry *inquiry = matching->inquiry;
    const Corpus *corpus = inquiry->corpus;
    const U32s *queries = inquiry->queries;
    matching->period = no_time_span();
    for (size_t i = 0; i < queries->count; i++)
        matching->period =
            join_spans(matching->period, track_summary(inquiry->query_set, queries->items[i])->span);
    const TimeSpan period = with_lag(matching->period, &matching->request->rules);
    if (queries->count <= MOST_QUERIES_BY_INDEX)
        TRY(find_partners_by_index(matching, error));
    for (size_t i = 0; queries->count > MOST_QUERIES_BY_INDEX && i < corpus->partners.count; i++) {
        const uint32_t track = corpus->partners.items[i];
        if ((inquiry->partners != PARTNERS_LATER || track > queries->items[0]) &&
            (inquiry->no_prune || spans_overlap(period, track_summary(corpus->set, track)->span)))
            TRY(ARRAY_PUSH(matching->partners, track, error));
    }
    for (size_t i = 0; i < matching->partners.count; i++)
        matching->period =
            join_spans(matching->period, track_summary(corpus->set, matching->partners.items[i])->span);
    return TRAJDB_OK;
}

// ---- The tree ----

static Status cut_partners(void *context, size_t number, unsigned worker, Error *error) {
    Matching *matching = context;
    const TrackSet *set = matching->inquiry->corpus->set;
    Cutting *cutting = &matching->cuttings.items[number];
    Located *points = &matching->meeters[worker].points;
    for (size_t i = cutting->first; i < cutting->end; i++) {
        const uint32_t track = matching->partners.items[i];
        if (!has_all_times(set, track))
            continue;
        TRY(locate_track(points, matching->inquiry->kernels, set, track, error));
        TRY(pieces_cut(set, track, points, &matching->request->rules, &matching->grid, &cutting->pieces,
                       error));
    }
    return TRAJDB_OK;
}

static Status build_tree(Matching *matching, Error *error) {
    const Inquiry *inquiry = matching->inquiry;
    TRY(monitor_progress(inquiry->monitor, "partitioning", 0, 0, error));
    for (size_t first = 0, end = 0; first < matching->partners.count; first = end) {
        for (size_t points = 0; end < matching->partners.count && points < TASK_POINTS;)
            points += inquiry->corpus->set->tracks.items[matching->partners.items[end++]].point_count;
        TRY(ARRAY_PUSH(matching->cuttings, ((Cutting){.first = first, .end = end}), error));
    }
    TRY(chores_run(inquiry->pool, matching->cuttings.count, cut_partners, matching, error));
    size_t pieces = 0;
    for (size_t i = 0; i < matching->cuttings.count; i++)
        pieces += matching->cuttings.items[i].pieces.count;
    TRY(ARRAY_RESERVE(matching->tree.pieces, pieces, error));
    for (size_t i = 0; i < matching->cuttings.count; i++) {
        TRY(ARRAY_APPEND(matching->tree.pieces, matching->cuttings.items[i].pieces, error));
        ARRAY_FREE(matching->cuttings.items[i].pieces);
    }
    return piece_tree_build(&matching->tree, &matching->grid, inquiry->pool, error);
}

// ---- The queries ----

static Status meet_query(void *context, size_t number, unsigned worker, Error *error) {
    Matching *matching = context;
    const uint32_t query = matching->inquiry->queries->items[matching->first_query + number];
    return has_all_times(matching->inquiry->query_set, query)
               ? meeter_find(&matching->meeters[worker], query, &matching->found.items[number], error)
               : TRAJDB_OK;
}

static void drop_found(Matching *matching) {
    for (size_t i = 0; i < matching->found.count; i++)
        ARRAY_FREE(matching->found.items[i]);
    matching->found.count = 0;
}

static Status answer_batch(Matching *matching, Error *error) {
    const Inquiry *inquiry = matching->inquiry;
    const U32s *queries = inquiry->queries;
    const size_t threads = pool_threads(inquiry->pool);
    TRY(monitor_progress(inquiry->monitor, "finding meetings", matching->first_query, queries->count, error));
    drop_found(matching);
    size_t points = 0;
    for (size_t i = matching->first_query;
         i < queries->count && matching->found.count < threads * BATCH_QUERIES &&
         (points < threads * BATCH_POINTS || matching->found.count < threads);
         i++) {
        points += inquiry->query_set->tracks.items[queries->items[i]].point_count;
        TRY(ARRAY_PUSH(matching->found, (Meetings){0}, error));
    }
    TRY(chores_run(inquiry->pool, matching->found.count, meet_query, matching, error));
    for (const Meetings *found = matching->found.items; found < matching->found.items + matching->found.count;
         found++)
        TRY(matching->request->sink(matching->request->context, matching->first_query++, found->items,
                                    found->count, error));
    return TRAJDB_OK;
}

// ---- The whole ----

// The queries may be the same tracks as the partners, though read through another handle.
static bool is_a_query_that_lacks_times(const Inquiry *inquiry, Text id) {
    const uint32_t query = strings_find(&inquiry->query_set->ids, id.bytes);
    return u32s_hold(inquiry->queries, query) && !has_all_times(inquiry->query_set, query);
}

// A track that is not loaded cannot meet a query, so only its summary is asked whether it has times.
static void note_lacking_times(const Matching *matching) {
    const Inquiry *inquiry = matching->inquiry;
    const Corpus *corpus = inquiry->corpus;
    size_t count = 0;
    Text example = {0};
    for (size_t i = 0; i < inquiry->queries->count; i++)
        if (!has_all_times(inquiry->query_set, inquiry->queries->items[i]) && count++ == 0)
            example = strings_at(&inquiry->query_set->ids, inquiry->queries->items[i]);
    for (size_t i = 0; i < corpus->partners.count; i++) {
        const uint32_t track = corpus->partners.items[i];
        if (inquiry->query_set == corpus->set && u32s_hold(inquiry->queries, track))
            continue; // its points were looked through above
        const bool lacks_a_time = u32s_hold(&matching->partners, track)
                                      ? !has_all_times(corpus->set, track)
                                      : track_summary(corpus->set, track)->span.first_us == TRAJDB_NO_TIME;
        const Text id = strings_at(&corpus->set->ids, track);
        if (lacks_a_time && !is_a_query_that_lacks_times(inquiry, id) && count++ == 0)
            example = id;
    }
    if (count > 0)
        monitor_note(inquiry->monitor,
                     "trajectories that are left out because a point has no time: %zu, such as '%s'", count,
                     excerpt(example).string);
}

static Status run(Matching *matching, Error *error) {
    Inquiry *inquiry = matching->inquiry;
    const unsigned threads = pool_threads(inquiry->pool);
    TRY(ALLOCATE(matching->meeters, threads, error));
    for (unsigned worker = 0; worker < threads; worker++)
        matching->meeters[worker] = (Meeter){.inquiry = inquiry,
                                             .rules = &matching->request->rules,
                                             .grid = &matching->grid,
                                             .tree = &matching->tree,
                                             .worker = worker};
    TRY(find_partners(matching, error));
    TRY(inquiry->loader.supply(inquiry->loader.context, &matching->partners, error));
    inquiry->loader.finish(inquiry->loader.context);
    note_lacking_times(matching);
    matching->grid = grid_for(matching->period, &matching->request->rules);
    TRY(build_tree(matching, error));
    while (matching->first_query < inquiry->queries->count)
        TRY(answer_batch(matching, error));
    for (unsigned worker = 0; worker < threads; worker++)
        inquiry->point_pairs_scored += matching->meeters[worker].point_pairs;
    return TRAJDB_OK;
}

Status meet_run(Inquiry *inquiry, const MeetRequest *request, Error *error) {
    const unsigned threads = pool_threads(inquiry->pool);
    Matching matching = {.inquiry = inquiry, .request = request};
    const Status status = run(&matching, error);
    for (unsigned worker = 0; matching.meeters && worker < threads; worker++)
        meeter_free(&matching.meeters[worker]);
    free(matching.meeters);
    for (size_t i = 0; i < matching.cuttings.count; i++)
        ARRAY_FREE(matching.cuttings.items[i].pieces);
    ARRAY_FREE(matching.cuttings);
    drop_found(&matching);
    ARRAY_FREE(matching.found);
    ARRAY_FREE(matching.partners);
    piece_tree_free(&matching.tree);
    return status;
}
