#include "selftest/awkward.h"

#include <stdio.h>

#include "base/geodesy.h"
#include "base/random.h"
#include "ingest/builder/builder.h"

enum { CLUSTERS = 6, SMALL_VOCABULARY = 40, MANY_WORDS = 1500 };

static const uint32_t LENGTHS[] = {1, 7, 8, 9, 31, 33, 255, 257, 2, 15, 16, 17, 32, 63, 64, 65};

typedef struct Maker {
    const AwkwardSpec *spec;
    Builder builder;
    Bytes keywords;
} Maker;

// The same `number` always gives the same sequence.
static Random random_for(const Maker *maker, uint64_t kind, uint64_t number) {
    Random random = {maker->spec->seed};
    random.state = random_bits(&random) + kind;
    random.state = random_bits(&random) + number;
    return (Random){random_bits(&random)};
}

static Vector3 jitter(Vector3 from, double metres, Random *random) {
    const double reach = metres / EARTH_RADIUS_M;
    from.x += random_between(random, -reach, reach);
    from.y += random_between(random, -reach, reach);
    from.z += random_between(random, -reach, reach);
    const double length = sqrt(vector_square(from));
    return (Vector3){from.x / length, from.y / length, from.z / length};
}

static Status make_keywords(Maker *maker, uint64_t place, Random *random, Error *error) {
    const AwkwardWords words = maker->spec->words;
    const bool many = words == WORDS_MANY && place % 20 == 0;
    const uint32_t count = words == WORDS_NONE ? 0 : many ? MANY_WORDS : random_below(random, 7);
    maker->keywords.count = 0;
    TRY(ARRAY_RESERVE(maker->keywords, 1, error));
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t word = many ? 2 * i + random_below(random, 2) : random_below(random, SMALL_VOCABULARY);
        const bool weighted = words == WORDS_WEIGHTED && random_below(random, 4) > 0;
        const uint32_t digits = random_below(random, 1000);
        const int exponent = (int)random_below(random, 10) - 6;
        char item[32];
        const int length = weighted ? snprintf(item, sizeof item, "w%u:%ue%d ", word, digits, exponent)
                                    : snprintf(item, sizeof item, "w%u ", word);
        TRY(bytes_append(&maker->keywords, item, (size_t)length, error));
    }
    return TRAJDB_OK;
}

static Status add_point(Maker *maker, const char *id, uint64_t place, Error *error) {
    const AwkwardSpec *spec = maker->spec;
    // Neighbouring pairs of places in a cluster coincide, with different words.
    Random of_cluster = random_for(maker, 'c', place % CLUSTERS);
    Random of_position = random_for(maker, 'p', place / CLUSTERS / 2 * CLUSTERS + place % CLUSTERS);
    Random of_words = random_for(maker, 'w', place);
    const Vector3 cluster = jitter(unit_vector(spec->lat, spec->lon), spec->spread_m, &of_cluster);
    const Vector3 position = jitter(cluster, spec->cluster_m, &of_position);
    TRY(make_keywords(maker, place, &of_words, error));
    const Point point = {.id = text_of(id),
                         .time_us = TRAJDB_NO_TIME,
                         .lat = atan2(position.z, hypot(position.x, position.y)) * (180 / M_PI),
                         .lon = atan2(position.y, position.x) * (180 / M_PI),
                         .keywords = {maker->keywords.items, maker->keywords.count},
                         .text = text_of("")};
    return builder_add(&maker->builder, &point, error);
}

static Status add_track(Maker *maker, size_t number, Error *error) {
    const AwkwardSpec *spec = maker->spec;
    const size_t original = number - (number + 1) / 5;
    uint32_t length = LENGTHS[(original + COUNT_OF(LENGTHS) - 2) % COUNT_OF(LENGTHS)];
    if (spec->long_length > 0 && number < 2)
        length = spec->long_length;
    else if (spec->most_points > 0)
        length = MIN(length, spec->most_points);
    const uint32_t per_cluster =
        spec->place_count > 0 ? (uint32_t)divide_up(spec->place_count, CLUSTERS) : UINT32_MAX;
    Random random = random_for(maker, 't', original);
    const uint32_t home = random_below(&random, CLUSTERS);
    char id[32];
    (void)snprintf(id, sizeof id, "t%zu", number);
    for (uint32_t i = 0; i < length; i++) {
        const uint32_t cluster = (home + (random_below(&random, 4) == 0)) % CLUSTERS;
        TRY(add_point(maker, id, (uint64_t)random_below(&random, per_cluster) * CLUSTERS + cluster, error));
    }
    return TRAJDB_OK;
}

Status awkward_tracks(const AwkwardSpec *spec, TrackSet *set, Error *error) {
    Maker maker = {.spec = spec};
    Status status = TRAJDB_OK;
    for (size_t number = 0; status == TRAJDB_OK && number < spec->track_count; number++)
        status = add_track(&maker, number, error);
    if (status == TRAJDB_OK)
        status = builder_take_set(&maker.builder, set, error);
    builder_free(&maker.builder);
    ARRAY_FREE(maker.keywords);
    return status;
}
