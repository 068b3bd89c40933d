// trajdb_cluster and trajdb_cluster_summary, which differ only in what they hand over.
#include "api/grouping.h"
#include "api/query_run.h"
#include "groups/dbscan.h"
#include "groups/hdbscan.h"
#include "groups/medoids.h"
#include "groups/telling_words.h"
#include "query/search/matrix.h"

// By default a track has as many neighbours as a cluster must have tracks, or else the second number.
enum { DEFAULT_MIN_SIZE = 10, FEWEST_DEFAULT_NEIGHBOURS = 20 };

typedef struct ClusterCall {
    Grouping grouping;
    trajdb_member_callback callback;
    void *context;
    uint64_t min_size;
    U32s tracks; // that pass the filter
    Graph graph;
    Dbscan dbscan;
    U32s hubs, marks;
    Clusters clusters;
    MedoidSearch medoids;
    TellingWords words;
} ClusterCall;

// ---- The clusters ----

static Status take_neighbours(void *graph, uint32_t track, Match *matches, size_t count, Error *error) {
    return graph_add_neighbours(graph, track, matches, count, error);
}

static Status take_bridges(void *graph, uint32_t hub, Match *matches, size_t count, Error *error) {
    return graph_add_bridges(graph, hub, matches, count, error);
}

static Status take_pairs(void *dbscan, uint32_t track, Match *matches, size_t count, Error *error) {
    return dbscan_add(dbscan, track, matches, count, error);
}

static Status mark_by_hdbscan(ClusterCall *own, Error *error) {
    QueryCall *call = &own->grouping.call;
    QuerySide *side = &own->grouping.side;
    const uint64_t usual = MAX(own->min_size, FEWEST_DEFAULT_NEIGHBOURS);
    const uint64_t wanted = call->options.neighbours > 0 ? call->options.neighbours : usual;
    own->graph = (Graph){.measure = call->params.measure,
                         .min_size = own->min_size,
                         .neighbours = MIN(wanted, MAX(own->tracks.count, 2) - 1)};
    NeighbourRequest request = {.k = own->graph.neighbours, .sink = take_neighbours, .context = &own->graph};
    TRY(graph_open(&own->graph, side->set->tracks.count, own->tracks.count, error));
    TRY(neighbours_find(call, side, request, error));
    TRY(graph_find_hubs(&own->graph, &own->hubs, error));
    if (own->hubs.count > 1) {
        request.sink = take_bridges;
        TRY(neighbours_restrict(call, side, &own->hubs, error));
        TRY(neighbours_find(call, side, request, error));
    }
    return hdbscan(&own->graph, &call->db->monitor, &own->marks, error);
}

static Status mark_by_dbscan(ClusterCall *own, Error *error) {
    QuerySide *side = &own->grouping.side;
    side->partners = PARTNERS_LATER;
    own->dbscan.min_size = own->min_size;
    TRY(dbscan_open(&own->dbscan, side->set->tracks.count, error));
    const NeighbourRequest request = {.k = UINT64_MAX, .sink = take_pairs, .context = &own->dbscan};
    TRY(neighbours_find(&own->grouping.call, side, request, error));
    return dbscan_finish(&own->dbscan, &own->marks, error);
}

// ---- The medoids ----

static Status take_scores(void *context, size_t row, const float *scores, Error *error) {
    (void)error;
    ClusterCall *own = context;
    if (!query_repeats_result(&own->grouping.call))
        medoids_add(&own->medoids, row, scores);
    return TRAJDB_OK;
}

static Status score_samples(void *context, Error *error) {
    ClusterCall *own = context;
    QueryCall *call = &own->grouping.call;
    Engine *engine = &call->db->engine;
    const MatrixRequest request = {.tracks = &own->medoids.tracks,
                                   .params = call->params,
                                   .sink = take_scores,
                                   .context = own,
                                   .giant_points =
                                       engine_giant_rule(engine, call->params.measure).query_points,
                                   .row_ends = own->medoids.ends.items};
    return matrix_run(&engine->corpus.packed, call->device->backend, &request, &call->report, error);
}

static Status find_medoids(ClusterCall *own, Error *error) {
    QueryCall *call = &own->grouping.call;
    MedoidSearch *medoids = &own->medoids;
    medoids->measure = call->params.measure;
    TRY(medoids_sample(medoids, &own->clusters, own->grouping.side.set, own->tracks.count, error));
    if (medoids->point_pairs == 0)
        return TRAJDB_OK;
    TRY(engine_restrict(&call->db->engine, &own->tracks, error));
    call->point_pairs += medoids->point_pairs;
    call->demand = (Demand){.queries = (double)medoids->tracks.count,
                            .query_points = (double)medoids->points,
                            .partner_points = (double)medoids->point_pairs / (double)medoids->points,
                            .has_words = call->demand.has_words,
                            .refines_all = true};
    TRY(query_run(call, NULL, score_samples, own, error));
    medoids_choose(medoids, &own->clusters);
    return TRAJDB_OK;
}

// ---- The results ----

static Status deliver(ClusterCall *own, uint32_t track, const char *words, Error *error) {
    const Clusters *clusters = &own->clusters;
    const uint32_t number = clusters->number_of.items[track];
    Subject subject;
    TRY(grouping_describe(&own->grouping, track, &subject, error));
    trajdb_member member = {
        subject.id,        -1, own->tracks.count - clusters->members.count, "", words, subject.attributes,
        subject.trajectory};
    if (number != NO_NUMBER) {
        member.cluster = number;
        member.cluster_size = clusters->list.items[number].size;
        member.medoid = strings_at(&own->grouping.side.set->ids, clusters->list.items[number].medoid).bytes;
    }
    return grouping_called_back(&own->grouping, own->callback(own->context, &member), error);
}

static Status deliver_members(ClusterCall *own, Error *error) {
    for (size_t i = 0; i < own->tracks.count; i++)
        TRY(deliver(own, own->tracks.items[i], "", error));
    return TRAJDB_OK;
}

static Status deliver_medoids(ClusterCall *own, Error *error) {
    const Image *image = &own->grouping.call.db->engine.image;
    TRY(telling_words_open(&own->words, &image->set, &image->vocabulary, &own->tracks, error));
    for (size_t i = 0; i < own->clusters.list.count; i++) {
        const Cluster *cluster = &own->clusters.list.items[i];
        TRY(telling_words_find(&own->words, own->clusters.members.items + cluster->first, cluster->size,
                               error));
        TRY(deliver(own, cluster->medoid, own->words.text.items, error));
    }
    return TRAJDB_OK;
}

static void note_outcome(const ClusterCall *own) {
    const QueryCall *call = &own->grouping.call;
    const size_t count = own->clusters.list.count;
    if (count > 0)
        monitor_note(&call->db->monitor, "found %zu cluster%s; %zu of the %zu trajectories are noise", count,
                     count == 1 ? "" : "s", own->tracks.count - own->clusters.members.count,
                     own->tracks.count);
    else if (own->tracks.count > 0)
        monitor_note(&call->db->monitor, "found no cluster; try a smaller ⟦min_size⟧, or %s",
                     query_has_threshold(call) ? "a looser ⟦threshold⟧"
                                               : "a ⟦threshold⟧ if the trajectories may all be one cluster");
}

static Status find_clusters(ClusterCall *own, Error *error) {
    QueryCall *call = &own->grouping.call;
    const bool has_threshold = query_has_threshold(call);
    own->min_size = call->options.min_size > 0 ? call->options.min_size : DEFAULT_MIN_SIZE;
    if (has_threshold && call->options.neighbours > 0)
        return FAIL(
            error, TRAJDB_BAD_ARGUMENT,
            "with a ⟦threshold⟧, all trajectories within it are neighbours, so leave out ⟦neighbours⟧");
    if (!has_threshold && own->min_size < 2)
        return FAIL(error, TRAJDB_BAD_ARGUMENT, "without a ⟦threshold⟧, ⟦min_size⟧ must be at least 2");
    TRY(grouping_take_all(&own->grouping, error));
    TRY(ARRAY_APPEND(own->tracks, own->grouping.side.tracks, error));
    TRY((has_threshold ? mark_by_dbscan : mark_by_hdbscan)(own, error));
    graph_free(&own->graph);
    dbscan_free(&own->dbscan);
    TRY(clusters_gather(&own->clusters, &own->tracks, &own->marks, error));
    TRY(find_medoids(own, error));
    note_outcome(own);
    return TRAJDB_OK;
}

static trajdb_status cluster(ClusterCall *own, trajdb *db, const trajdb_query_options *options,
                             Status (*deliver_all)(ClusterCall *, Error *), trajdb_query_stats *stats,
                             Error *error) {
    TRY(sized_check_output(stats, "trajdb_query_stats", error));
    Status status = query_begin(&own->grouping.call, db, options, QUERY_CLUSTER, error);
    if (status == TRAJDB_OK)
        status = find_clusters(own, error);
    if (status == TRAJDB_OK)
        status = deliver_all(own, error);
    ARRAY_FREE(own->tracks);
    graph_free(&own->graph);
    dbscan_free(&own->dbscan);
    ARRAY_FREE(own->hubs);
    ARRAY_FREE(own->marks);
    clusters_free(&own->clusters);
    medoids_free(&own->medoids);
    telling_words_free(&own->words);
    return grouping_end(&own->grouping, status, stats, error);
}

trajdb_status trajdb_cluster(trajdb *db, const trajdb_query_options *options, trajdb_member_callback callback,
                             void *context, trajdb_query_stats *stats, trajdb_error *error) {
    return cluster(&(ClusterCall){.callback = callback, .context = context}, db, options, deliver_members,
                   stats, error);
}

trajdb_status trajdb_cluster_summary(trajdb *db, const trajdb_query_options *options,
                                     trajdb_member_callback callback, void *context,
                                     trajdb_query_stats *stats, trajdb_error *error) {
    return cluster(&(ClusterCall){.callback = callback, .context = context}, db, options, deliver_medoids,
                   stats, error);
}
