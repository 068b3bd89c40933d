// Brings a file of an earlier format version to the present one, inside the transaction of a change.
#pragma once

#include "store/transaction.h"

// Call it before the transaction first writes.
Status upgrade_if_old(Transaction *transaction, Error *error);
