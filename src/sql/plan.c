// Tells SQLite which of a statement's conditions a table function takes.
#include <string.h>

#include "sql/table.h"

// A call is so dear that SQLite runs it as seldom as it can, and not once for each row of another table. A
// call for every trajectory is dearer than a call for each row of any table.
#define CALL_COST 1e12
#define EVERY_ID_COST 1e19

typedef struct Planning {
    Table *table;
    sqlite3_index_info *info;
    char text[MOST_PLAN_VALUES + 1];
    sqlite3_value *constants[MOST_ARGUMENTS];
    uint64_t lacking; // a bit for each argument that the statement mentions, but that the plan is not given
    bool is_misused;  // one of those has a condition, so it has not been withheld
} Planning;

// SQLite would take such an argument for NULL, or check it against the rows, and quietly drop every row.
int table_refuse_argument(Table *table, size_t argument) {
    sqlite3_free(table->base.zErrMsg);
    table->base.zErrMsg = sqlite3_mprintf("%s: %s is an argument; give it once, in the call or with = or IN, "
                                          "and qualify a column of another table "
                                          "that has one of this function's names. After RIGHT JOIN it must "
                                          "be a constant; or swap the sides, and "
                                          "write LEFT JOIN",
                                          table->function->name, table->arguments[argument]);
    return SQLITE_ERROR;
}

static bool is_an_in_list(sqlite3_index_info *info, int constraint, int takes_it_whole) {
#if SQLITE_VERSION_NUMBER >= 3038000
    return sqlite3_libversion_number() >= 3038000 && sqlite3_vtab_in(info, constraint, takes_it_whole);
#else
    return (void)info, (void)constraint, (void)takes_it_whole, false;
#endif
}

static sqlite3_value *constant_of(sqlite3_index_info *info, int constraint) {
    sqlite3_value *value = NULL;
#if SQLITE_VERSION_NUMBER >= 3038000
    if (sqlite3_libversion_number() >= 3038000 &&
        sqlite3_vtab_rhs_value(info, constraint, &value) != SQLITE_OK)
        return NULL;
#endif
    return (void)info, (void)constraint, value;
}

// Unless the value is an argument, SQLite still checks the condition.
static void take(Planning *planning, int constraint, int code) {
    const size_t count = strlen(planning->text);
    planning->text[count] = (char)code;
    planning->info->aConstraintUsage[constraint] =
        (struct sqlite3_index_constraint_usage){(int)count + 1, code < FIRST_ARGUMENT + MOST_ARGUMENTS};
}

// Takes the first usable `=` constraint on an argument as its value.
static int take_argument(Planning *planning, size_t argument) {
    sqlite3_index_info *info = planning->info;
    const size_t column = planning->table->argument_columns[argument];
    const bool is_in_result = column < planning->table->column_count;
    bool is_wanted = false;
    bool is_taken = false;
    int constraints = 0;
    for (int i = 0; i < info->nConstraint; i++) {
        const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
        // The constraints for LIMIT and OFFSET have no column, and are numbered above the others.
        if (constraint->iColumn != (int)column || constraint->op > SQLITE_INDEX_CONSTRAINT_IS ||
            (is_in_result && constraint->op != SQLITE_INDEX_CONSTRAINT_EQ))
            continue;
        constraints++;
        is_wanted |= constraint->op == SQLITE_INDEX_CONSTRAINT_EQ;
        if (constraint->op == SQLITE_INDEX_CONSTRAINT_EQ && constraint->usable && !is_taken) {
            is_taken = true;
            take(planning, i, FIRST_ARGUMENT + (int)argument);
            planning->constants[argument] = constant_of(info, i);
        }
    }
    // SQLite reduces `keyword = 'a' AND keyword = 'b'` to false, so this is the only chance to object. The
    // positional arguments have always allowed a second condition.
    if (constraints > 1 && argument >= planning->table->positional_count)
        return table_refuse_argument(planning->table, argument);
    if (!is_taken && !is_in_result && (info->colUsed >> column & 1)) {
        planning->lacking |= UINT64_C(1) << argument;
        planning->is_misused |= constraints > 0;
    }
    // The value may come from a table that this plan would read later.
    return is_wanted && !is_taken ? SQLITE_CONSTRAINT : SQLITE_OK;
}

static bool is_exact_equality(sqlite3_index_info *info, int constraint, int column) {
    return info->aConstraint[constraint].iColumn == column &&
           info->aConstraint[constraint].op == SQLITE_INDEX_CONSTRAINT_EQ &&
           sqlite3_stricmp(sqlite3_vtab_collation(info, constraint), "BINARY") == 0;
}

static bool limits_the_rank(const struct sqlite3_index_constraint *constraint) {
    return constraint->iColumn == RANK_COLUMN &&
           (constraint->op == SQLITE_INDEX_CONSTRAINT_EQ || constraint->op == SQLITE_INDEX_CONSTRAINT_LE ||
            constraint->op == SQLITE_INDEX_CONSTRAINT_LT);
}

// Takes the conditions on the result's columns that spare work, and returns the plan's cost.
static double take_conditions(Planning *planning) {
    sqlite3_index_info *info = planning->info;
    const Table *table = planning->table;
    const TableFunction *function = table->function;
    bool lacks_an_id = table->positional_count > 0 && !trajdb_option_named(table->arguments[0]) &&
                       !(info->colUsed >> table->column_count & 1);
    double share = 1;
    for (int i = 0; i < info->nConstraint && strlen(planning->text) < MOST_PLAN_VALUES; i++) {
        const bool is_usable = info->aConstraint[i].usable;
        if (lacks_an_id && is_usable && is_exact_equality(info, i, 0)) {
            lacks_an_id = false;
            take(planning, i, FIRST_COLUMN);
        } else if (function->takes_id_lists && is_exact_equality(info, i, ID_COLUMN) &&
                   is_an_in_list(info, i, is_usable)) {
            if (is_usable)
                take(planning, i, ID_LIST);
            share *= is_usable ? 1 : 1e7; // so that the plan does not decide whether the list comes before k
        } else if (function->is_lazy && is_usable && limits_the_rank(&info->aConstraint[i]) &&
                   !strchr(planning->text, LAST_RANK)) {
            take(planning, i, LAST_RANK);
        }
    }
    return share * (lacks_an_id ? EVERY_ID_COST : CALL_COST);
}

int table_plan(sqlite3_vtab *base, sqlite3_index_info *info) {
    Table *table = (Table *)base;
    Planning planning = {.table = table, .info = info};
    for (size_t argument = 0; argument < table->argument_count; argument++) {
        const int code = take_argument(&planning, argument);
        if (code != SQLITE_OK)
            return code;
    }
    if (planning.lacking == 0 && loans_offer(&table->loans, info->colUsed, planning.constants) != SQLITE_OK)
        return SQLITE_NOMEM;
    if (planning.lacking != 0)
        info->idxNum =
            __builtin_ctzll(planning.lacking) + 1 +
            LOAN_STEP * (planning.is_misused ? 0 : loans_ask(&table->loans, info->colUsed, planning.lacking));
    info->estimatedCost = take_conditions(&planning);
    info->estimatedRows = 100;
    info->orderByConsumed = table->function->is_lazy && info->nOrderBy == 1 &&
                            info->aOrderBy[0].iColumn == RANK_COLUMN && !info->aOrderBy[0].desc;
    info->idxStr = sqlite3_mprintf("%s", planning.text);
    info->needToFreeIdxStr = true;
    return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}
