#include "store/defaults.h"

#include <float.h>

#include "base/geodesy.h"
#include "store/cache.h"
#include "store/tidy.h"
#include "store/upgrade.h"

enum { NUMBERS = 3 };

static bool are_same(const StoredDefaults *a, const StoredDefaults *b) {
    return strcmp(a->measure, b->measure) == 0 && a->alpha == b->alpha && a->max_dist_m == b->max_dist_m &&
           a->eps_m == b->eps_m;
}

Status defaults_encode(const StoredDefaults *defaults, Bytes *data, Error *error) {
    if (are_same(defaults, &NO_STORED_DEFAULTS))
        return TRAJDB_OK;
    const double numbers[NUMBERS] = {defaults->alpha, defaults->max_dist_m, defaults->eps_m};
    uint64_t codes[NUMBERS];
    memcpy(codes, numbers, sizeof codes);
    for (size_t i = 0; i < NUMBERS; i++)
        codes[i] = numbers[i] == TRAJDB_AUTO ? 0 : codes[i] + 1;
    TRY(varints_append(data, codes, NUMBERS, error));
    return bytes_append(data, defaults->measure, strlen(defaults->measure), error);
}

static double take_number(ByteReader *reader, double least, double most) {
    const uint64_t code = varint_get(reader);
    const uint64_t bits = code - 1;
    double number = 0;
    memcpy(&number, &bits, sizeof number);
    reader->overrun |= code != 0 && !(number >= least && number <= most);
    return code == 0 ? TRAJDB_AUTO : number;
}

StoredDefaults defaults_decode(ByteReader *reader) {
    StoredDefaults defaults = NO_STORED_DEFAULTS;
    defaults.alpha = take_number(reader, 0, 1);
    defaults.max_dist_m = take_number(reader, MIN_LENGTH_M, DBL_MAX);
    defaults.eps_m = take_number(reader, MIN_LENGTH_M, DBL_MAX);
    const size_t length = MIN((size_t)(reader->end - reader->at), sizeof defaults.measure - 1);
    memcpy(defaults.measure, reader->at, length);
    reader->at += length;
    return defaults;
}

Status store_defaults(Store *store, StoredDefaults *defaults, Error *error) {
    const Manifest *manifest = NULL;
    TRY(store_end(store, cache_begin_reading(store, &manifest, error), error));
    *defaults = manifest->defaults;
    return TRAJDB_OK;
}

static Status change(Transaction *transaction, StoredDefaults given, bool resets, Error *error) {
    TRY(transaction_begin(transaction, ACCESS_WRITE, error));
    StoredDefaults *stored = &transaction->manifest.defaults;
    const StoredDefaults kept = resets ? NO_STORED_DEFAULTS : *stored;
    if (given.measure[0] == '\0')
        memcpy(given.measure, kept.measure, sizeof given.measure);
    given.alpha = given.alpha == TRAJDB_AUTO ? kept.alpha : given.alpha;
    given.max_dist_m = given.max_dist_m == TRAJDB_AUTO ? kept.max_dist_m : given.max_dist_m;
    given.eps_m = given.eps_m == TRAJDB_AUTO ? kept.eps_m : given.eps_m;
    if (are_same(&given, stored))
        return TRAJDB_OK;
    *stored = given;
    transaction->has_changes = true;
    return upgrade_if_old(transaction, error);
}

Status store_set_defaults(Store *store, StoredDefaults defaults, bool resets, Pool *pool, Error *error) {
    Transaction transaction = {.store = store, .pool = pool};
    return transaction_end_and_tidy(&transaction, change(&transaction, defaults, resets, error), error);
}
