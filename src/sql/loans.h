// SQLite runs the right side of a RIGHT JOIN twice: with the left side, and then for the rows that found no
// partner. It plans the first run without the arguments that are given in WHERE, and before version 3.41
// without any. But it plans the second run straight afterwards, with all of them. So the second plan lends
// its constants to the first. SQLite itself then checks each row's arguments against the statement.
#pragma once

#include "sql/host.h"

typedef struct Loan {
    int number;
    uint64_t columns_used; // by the statement, as SQLite's bits
    uint64_t wanted;       // a bit for each argument
    bool is_made, is_in_doubt;
    sqlite3_value *values[MOST_ARGUMENTS];
} Loan;

// A statement that is run again after so many others have asked for loans fails.
enum { MOST_LOANS = 256 };

// Zeroed, it is empty.
typedef struct Loans {
    Loan *items[MOST_LOANS];
    int last_number;
    bool is_open; // the last loan's statement may still be being planned
} Loans;

// For a plan that lacks some arguments. Returns the number of a loan, or 0 if memory is short.
int loans_ask(Loans *loans, uint64_t columns_used, uint64_t wanted);

// For a plan that lacks none. It has a constant for each argument, or NULL. Returns an SQLite code.
int loans_offer(Loans *loans, uint64_t columns_used, sqlite3_value *const *constants);

// Returns NULL unless the loan has been made. No statement is being planned by now.
const Loan *loans_take(Loans *loans, int number);

void loans_free(Loans *loans);
