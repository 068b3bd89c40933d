// Keeps a database that changes in small steps nearly as quick to load as one made at once.
#pragma once

#include "store/transaction.h"

// Ends a transaction as transaction_end does, and frees its manifest. If that leaves the database untidy, a
// second transaction tidies it. The second changes no content, so its failure is only a note.
Status transaction_end_and_tidy(Transaction *transaction, Status status, Error *error);
