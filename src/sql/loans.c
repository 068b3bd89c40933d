#include "sql/loans.h"

#include <stdlib.h>

// It keeps a plan's number within an int.
enum { MOST_NUMBERS = 1 << 24 };

static void free_loan(Loan *loan) {
    for (size_t i = 0; loan && i < MOST_ARGUMENTS; i++)
        sqlite3_value_free(loan->values[i]);
    free(loan);
}

static Loan *open_loan(const Loans *loans, uint64_t columns_used) {
    Loan *last = loans->items[loans->last_number % MOST_LOANS];
    return loans->is_open && last && last->columns_used == columns_used ? last : NULL;
}

int loans_ask(Loans *loans, uint64_t columns_used, uint64_t wanted) {
    const Loan *asked = open_loan(loans, columns_used);
    if (asked && !asked->is_made && asked->wanted == wanted)
        return asked->number;
    loans->last_number = loans->last_number % MOST_NUMBERS + 1;
    Loan **slot = &loans->items[loans->last_number % MOST_LOANS];
    free_loan(*slot);
    *slot = calloc(1, sizeof **slot);
    if (!*slot)
        return 0;
    **slot = (Loan){.number = loans->last_number, .columns_used = columns_used, .wanted = wanted};
    loans->is_open = true;
    return loans->last_number;
}

// Two offers that differ come from two calls, and nothing tells which call has asked.
int loans_offer(Loans *loans, uint64_t columns_used, sqlite3_value *const *constants) {
    Loan *loan = open_loan(loans, columns_used);
    for (size_t i = 0; loan && i < MOST_ARGUMENTS; i++) {
        if (!(loan->wanted >> i & 1))
            continue;
        if (!constants[i] || (loan->values[i] && !is_same_value(loan->values[i], constants[i]))) {
            loan->is_in_doubt = true;
        } else if (!loan->values[i]) {
            loan->values[i] = sqlite3_value_dup(constants[i]);
            if (!loan->values[i])
                return SQLITE_NOMEM;
        }
    }
    if (loan)
        loan->is_made = true;
    return SQLITE_OK;
}

const Loan *loans_take(Loans *loans, int number) {
    loans->is_open = false;
    const Loan *loan = loans->items[number % MOST_LOANS];
    return loan && loan->number == number && loan->is_made && !loan->is_in_doubt ? loan : NULL;
}

void loans_free(Loans *loans) {
    for (size_t i = 0; i < MOST_LOANS; i++)
        free_loan(loans->items[i]);
}
