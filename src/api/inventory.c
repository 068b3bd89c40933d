// The functions that answer from a handle's ids and words alone.
#include "api/handle.h"

static Status refresh(trajdb *db, Error *error) {
    Pool *pool = NULL;
    TRY(pool_open(1, &db->monitor, &pool, error));
    Status status = engine_begin(&db->engine, error);
    if (status == TRAJDB_OK)
        status = engine_refresh(&db->engine, (ImageNeeds){.use = USE_SOME_POINTS}, pool, error);
    engine_let_go(&db->engine);
    pool_close(pool);
    return status;
}

trajdb_status trajdb_count(trajdb *db, uint64_t *count, trajdb_error *error) {
    TRY(refresh(db, error));
    *count = db->engine.image.set.tracks.count;
    return TRAJDB_OK;
}

trajdb_status trajdb_has(trajdb *db, const char *id, bool *is_stored, trajdb_error *error) {
    TRY(refresh(db, error));
    *is_stored = id && strings_find(&db->engine.image.set.ids, id) != NO_NUMBER;
    return TRAJDB_OK;
}

trajdb_status trajdb_words(trajdb *db, trajdb_word_callback callback, void *context, trajdb_error *error) {
    TRY(refresh(db, error));
    const Vocabulary *vocabulary = &db->engine.image.vocabulary;
    for (size_t i = 0; i < strings_count(&vocabulary->words); i++) {
        const uint64_t points = (uint64_t)vocabulary->word_points.items[i];
        const trajdb_word word = {strings_at(&vocabulary->words, i).bytes, points,
                                  idf_of((double)vocabulary->points, (double)points)};
        TRY(callback_status(callback(context, &word), error));
    }
    return TRAJDB_OK;
}
