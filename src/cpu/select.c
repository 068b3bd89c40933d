// Finds the bounds that lie in windows.
#include "cpu/cpu.h"
#include "query/arithmetic/rank.h"

// Bounds are tested so many at a time, in vectors, since nearly all fall short.
enum { SKIP_MEMBERS = 32 };

// The first member from `member` on whose bound is at least `least`, or `count`.
static size_t next_reaching(const uint32_t *bounds, size_t member, size_t count, uint32_t least) {
    for (; member < count; member++) {
        for (; member % SKIP_MEMBERS == 0 && member + SKIP_MEMBERS < count; member += SKIP_MEMBERS) {
            uint32_t reaching = 0;
            for (size_t i = 0; i < SKIP_MEMBERS; i++)
                reaching += bounds[member + i] >= least;
            if (reaching > 0)
                break;
        }
        if (bounds[member] >= least)
            break;
    }
    return member;
}

Status cpu_collect(Backend *backend, const Job *job, const KeyWindow *windows, size_t window_count,
                   Survivors *survivors, Error *error) {
    Cpu *cpu = (Cpu *)backend;
    const StatInfoTable *members = &cpu->blocks[job->block].stat;
    *survivors = (Survivors){0};
    cpu->survivors.count = 0;
    for (const KeyWindow *window = windows; window < windows + window_count; window++) {
        const uint32_t *bounds = cpu->bounds.items + (size_t)window->query * members->count;
        const uint32_t least = MAX(least_bound_above(window->floor), 1);
        for (size_t member = 0;
             (member = next_reaching(bounds, member, members->count, least)) < members->count; member++) {
            if (!window_holds(window, bound_key(bounds[member], members->trajectory[member])))
                continue;
            survivors->point_pairs +=
                (uint64_t)cpu->queries->stat.point_count[window->query] * members->point_count[member];
            if (++survivors->pairs <= backend->most_survivors)
                TRY(ARRAY_PUSH(cpu->survivors, ((Pair){window->query, (uint32_t)member}), error));
        }
    }
    return TRAJDB_OK;
}

typedef struct Selection {
    const StatInfoTable *members;
    const uint32_t *bounds;
    const KeyWindow *windows;
    uint32_t limit;
    RankKey *keys;
    uint32_t *counts;
    Match *heaps; // `limit` for each worker, with grades as their merits
} Selection;

static RankKey key_of(Match graded) {
    return rank_key((uint32_t)graded.merit, graded.track);
}

static void select_keys(void *context, size_t first, size_t end, unsigned worker) {
    const Selection *selection = context;
    const StatInfoTable *members = selection->members;
    for (size_t w = first; w < end; w++) {
        KeyWindow window = selection->windows[w];
        const uint32_t *bounds = selection->bounds + (size_t)window.query * members->count;
        Best best = {selection->heaps + (size_t)worker * selection->limit, 0, selection->limit};
        uint32_t least = least_bound_above(window.floor);
        for (size_t member = 0;
             (member = next_reaching(bounds, member, members->count, least)) < members->count; member++) {
            const RankKey key = bound_key(bounds[member], members->trajectory[member]);
            if (!window_holds(&window, key))
                continue;
            best_offer(&best, (Match){.merit = key_grade(key), .track = key_trajectory(key)});
            if (best.count == best.capacity)
                window.floor = key_of(best_floor(&best));
            least = least_bound_above(window.floor);
        }
        for (size_t i = 0; i < best.count; i++)
            selection->keys[w * selection->limit + i] = key_of(best.matches[i]);
        selection->counts[w] = (uint32_t)best.count;
    }
}

Status cpu_select(Backend *backend, const Job *job, const KeyWindow *windows, size_t window_count,
                  uint32_t limit, RankKey *keys, uint32_t *counts, Error *error) {
    Cpu *cpu = (Cpu *)backend;
    TRY(scratch_reserve(&cpu->heaps, (size_t)pool_threads(backend->pool) * limit * sizeof(Match), error));
    Selection selection = {
        &cpu->blocks[job->block].stat, cpu->bounds.items, windows, limit, keys, counts, cpu->heaps.memory};
    return pool_run(backend->pool, window_count, 1, select_keys, &selection, error);
}
