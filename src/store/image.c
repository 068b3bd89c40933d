#include "store/image.h"

#include "base/survey.h"

static Status load_whole(Image *image, Store *store, unsigned columns, Pool *pool, Error *error) {
    TRY(store_load(store, columns | READ_TIMES, pool, &image->set, &image->state, error));
    TRY(survey_tracks(&image->set, pool, error));
    if (!(columns & READ_TIMES))
        ARRAY_FREE(image->set.point_time);
    image->places = image->set.places.lat.count;
    image->columns = columns;
    return vocabulary_count(&image->vocabulary, &image->set, NULL, 1, error);
}

Status image_refresh(Image *image, Store *store, unsigned extra_columns, Pool *pool, Error *error) {
    const unsigned columns = READ_TRACKS | READ_POINTS | READ_TERMS | extra_columns;
    if ((image->columns & columns) == columns) {
        StoreState state = 0;
        TRY(store_state(store, &state, error));
        if (state == image->state)
            return TRAJDB_OK;
    }
    image_free(image);
    const Status status = load_whole(image, store, columns, pool, error);
    if (status != TRAJDB_OK)
        image_free(image);
    return status;
}

Status image_load(Image *image, Store *store, const U32s *tracks, Pool *pool, Error *error) {
    (void)image, (void)store, (void)tracks, (void)pool, (void)error;
    return TRAJDB_OK;
}

void image_let_go(Store *store) {
    (void)store;
}

void image_free(Image *image) {
    tracks_free(&image->set);
    vocabulary_free(&image->vocabulary);
    *image =
        (Image){.summary_edition = image->summary_edition + 1, .point_edition = image->point_edition + 1};
}
