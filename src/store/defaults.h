// The stored defaults, as the end of the manifest.
#pragma once

#include "store/codec.h"
#include "store/store.h"

// Appends nothing if no default is stored.
Status defaults_encode(const StoredDefaults *defaults, Bytes *data, Error *error);

// Sets the reader's `overrun` if the bytes are malformed.
StoredDefaults defaults_decode(ByteReader *reader);
