// The kernels for a list of pairs: in float32 to tighten their bounds, and in float64 for their scores.
//
// A task is one warp's work: a strip of one trajectory of a pair against all of the other. So a long pair
// spreads over the whole device, and needs no scratch.
#include <cub/device/device_scan.cuh>

#include "gpu/gpu.cuh"
#include "gpu/level.cuh"

using Real = double;
#define REAL_FUNCTION __device__ inline
#define real_sqrt sqrt
#define real_max fmax
#include "query/sts_exact.h"

namespace {

constexpr unsigned WARPS = 4;
// Between launches the search can be interrupted.
constexpr uint64_t TASKS_PER_LAUNCH = 1 << 21;
// Taken pair by pair, a short query and a member can be one task, which makes both sums in one go. That
// halves the work, but makes the task long: so the more pairs there are, the more pairs of strips it may
// have.
constexpr unsigned WHOLE_ROWS = 8;
constexpr size_t MOST_WHOLE_TILES = 64;
constexpr size_t PAIRS_PER_WHOLE_TILE = 8192;

// ---- The two precisions ----

struct Bounding {
    using Number = float;
    using Point = float4;
    StsBound bound;

    __device__ static Point point(const Side &side, uint32_t place) {
        return __ldg(side.offsets + place);
    }
    __device__ static Number apart(Point a, Point b) {
        return chord_squared(a, b);
    }
    __device__ Number closeness(Number square) const {
        return raw_level(bound, square, 0);
    }
    __device__ Number similarity(Point a, Point b, Number dot) const {
        return raw_level(bound, chord_squared(a, b), dot);
    }
    __device__ uint64_t fixed(Number best, uint32_t /*point_count*/) const {
        return rounded_level(bound, best);
    }
};

struct Exact {
    using Number = double;
    using Point = Vector3;
    StsExact model;

    __device__ static Point point(const Side &side, uint32_t place) {
        return {side.block.x[place], side.block.y[place], side.block.z[place]};
    }
    __device__ static Number apart(Point a, Point b) {
        return exact_chord_squared({a.x, a.y, a.z}, b);
    }
    __device__ Number closeness(Number square) const {
        return exact_closeness(&model, square);
    }
    __device__ Number similarity(Point a, Point b, Number dot) const {
        return exact_similarity(&model, {a.x, a.y, a.z}, b, dot);
    }
    __device__ static uint64_t fixed(Number best, uint32_t point_count) {
        return exact_fixed(best, exact_unit(point_count));
    }
};

// ---- Tasks ----

// One trajectory of a pair.
struct Party {
    uint32_t first_slot, points;

    __device__ Party(const Block &block, uint32_t index)
        : first_slot(block.stat.first_slot[index]), points(block.stat.point_count[index]) {
    }

    __device__ uint32_t strips() const {
        return (points + STRIP_POINTS - 1) / STRIP_POINTS;
    }
    __device__ uint32_t points_in(uint32_t strip) const {
        return min(points - strip * STRIP_POINTS, STRIP_POINTS);
    }
    // The thread's place in a strip. Past the last point it is the last point's, which changes no maximum.
    __device__ uint32_t place_in(const Side &side, uint32_t strip) const {
        return __ldg(side.block.slot_place + first_slot +
                     min(strip * STRIP_POINTS + threadIdx.x % WARP, points - 1));
    }
};

// Tasks are numbered through all pairs; a pair has those of its query's strips first, then its member's.
struct Tasks {
    Side queries, members;
    const Pair *pairs;
    size_t pair_count;
    uint64_t whole_tiles;
    uint64_t *ends; // of each pair's tasks
    PairSums *sums;

    __device__ bool is_whole(Party query, Party member) const {
        return query.strips() <= WHOLE_ROWS && query.strips() * member.strips() <= whole_tiles;
    }

    // The pair that a task is of, and which of its tasks it is.
    __device__ size_t find(uint64_t number, uint32_t *task) const {
        size_t index = 0;
        for (size_t high = pair_count - 1; index < high;) {
            const size_t middle = (index + high) / 2;
            if (ends[middle] <= number)
                index = middle + 1;
            else
                high = middle;
        }
        *task = static_cast<uint32_t>(number - (index == 0 ? 0 : ends[index - 1]));
        return index;
    }
};

__global__ void count_tasks(Tasks tasks) {
    const size_t index = thread_number();
    if (index >= tasks.pair_count)
        return;
    const Party query(tasks.queries.block, tasks.pairs[index].query);
    const Party member(tasks.members.block, tasks.pairs[index].member);
    tasks.ends[index] = tasks.is_whole(query, member) ? 1 : query.strips() + member.strips();
    tasks.sums[index] = {};
}

// Adds the best similarities of a strip's points, one from each thread, to their side's sum.
template <typename Precision>
__device__ void add_strip(const Precision &precision, Party own, uint32_t strip,
                          typename Precision::Number best, uint64_t *sum) {
    unsigned long long fixed =
        threadIdx.x % WARP < own.points_in(strip) ? precision.fixed(best, own.points) : 0;
    for (unsigned distance = WARP / 2; distance > 0; distance /= 2)
        fixed += __shfl_down_sync(ALL_LANES, fixed, distance);
    if (threadIdx.x % WARP == 0)
        atomicAdd(reinterpret_cast<unsigned long long *>(sum), fixed);
}

// ---- By the shortest chord ----

template <typename Precision>
__device__ void add_nearest(const Precision &precision, const Side &own_side, Party own, uint32_t strip,
                            const Side &other_side, Party other, typename Precision::Point *staged,
                            uint64_t *sum) {
    const auto here = precision.point(own_side, own.place_in(own_side, strip));
    typename Precision::Number least = INFINITY;
    auto fetched = precision.point(other_side, other.place_in(other_side, 0));
    for (uint32_t passing = 0; passing < other.strips(); passing++) {
        __syncwarp();
        staged[threadIdx.x % WARP] = fetched;
        __syncwarp();
        fetched = precision.point(other_side, other.place_in(other_side, passing + 1));
#pragma unroll 16
        for (unsigned j = 0; j < STRIP_POINTS; j++)
            least = min(least, precision.apart(here, staged[j]));
    }
    add_strip(precision, own, strip, precision.closeness(least), sum);
}

template <typename Precision>
__global__ void __launch_bounds__(WARPS *WARP)
    run_by_chord(Tasks tasks, uint64_t first_task, uint64_t end_task, Precision precision) {
    __shared__ typename Precision::Point staged[WARPS][STRIP_POINTS];
    if (first_task + thread_number() / WARP >= end_task)
        return;
    uint32_t task = 0;
    const size_t index = tasks.find(first_task + thread_number() / WARP, &task);
    const Party query(tasks.queries.block, tasks.pairs[index].query);
    const Party member(tasks.members.block, tasks.pairs[index].member);
    if (task < query.strips())
        add_nearest(precision, tasks.queries, query, task, tasks.members, member, staged[threadIdx.x / WARP],
                    &tasks.sums[index].query);
    else
        add_nearest(precision, tasks.members, member, task - query.strips(), tasks.queries, query,
                    staged[threadIdx.x / WARP], &tasks.sums[index].member);
}

// ---- Pair by pair ----

// A strip of the query against a strip of the member.
template <typename Precision> struct Tile {
    using Number = typename Precision::Number;
    typename Precision::Point query_points[STRIP_POINTS];
    Number cells[STRIP_POINTS]
                [STRIP_POINTS + 1]; // [query's point][member's]: dot products, then similarities
    Number query_best[WHOLE_ROWS][STRIP_POINTS];

    // Terms ascend, so each sum is in the order of every other back end's.
    __device__ void add_products(const Block &block, TermRange terms, Postings::Table table,
                                 const double *weights) {
        constexpr unsigned AT_ONCE = 4; // so that their reads overlap
        for (; table.size > 0 && terms.first < terms.end; terms.first += AT_ONCE) {
            uint32_t words[AT_ONCE];
            Number own[AT_ONCE];
            Postings::Entry found[AT_ONCE];
#pragma unroll
            for (unsigned i = 0; i < AT_ONCE; i++) {
                const uint32_t term = min(terms.first + i, terms.end - 1);
                words[i] = __ldg(block.term_word + term);
                own[i] = static_cast<Number>(__ldg(block.term_weight + term));
                found[i] = table.entries[table.home(words[i])];
            }
#pragma unroll
            for (unsigned i = 0; i < AT_ONCE; i++) {
                const Postings::Entry entry = table.find(words[i], found[i]);
                const double *weight = weights + entry.first_weight;
                for (uint32_t points = terms.first + i < terms.end ? entry.points : 0; points != 0;
                     points &= points - 1)
                    cells[__ffs(static_cast<int>(points)) - 1][threadIdx.x % WARP] +=
                        static_cast<Number>(__ldg(weight++)) * own[i];
            }
        }
    }

    // Fills the cells, a thread to each of the member's points, and returns that point's best.
    __device__ Number fill(const Precision &precision, const Tasks &tasks, Postings::View words, Party query,
                           uint32_t strip, uint32_t member_place) {
        const unsigned thread = threadIdx.x % WARP;
        const uint32_t count = query.points_in(strip);
        const Block &block = tasks.members.block;
        const auto here = precision.point(tasks.members, member_place);
        __syncwarp();
        query_points[thread] = precision.point(tasks.queries, query.place_in(tasks.queries, strip));
#pragma unroll
        for (auto &row : cells)
            row[thread] = 0;
        if (words.tables)
            add_products(block, terms_at(&block, member_place),
                         words.tables[(query.first_slot + strip * STRIP_POINTS) / LANE_SLOTS], words.weights);
        __syncwarp();
        Number best = 0;
#pragma unroll 4
        for (uint32_t i = 0; i < count; i++) {
            cells[i][thread] = precision.similarity(query_points[i], here, cells[i][thread]);
            best = max(best, cells[i][thread]);
        }
        __syncwarp();
        return best;
    }

    // Raises the best of the query's points, a thread to each.
    __device__ void raise_query_best(uint32_t row) {
        const unsigned thread = threadIdx.x % WARP;
        Number best = query_best[row][thread];
#pragma unroll
        for (unsigned j = 0; j < STRIP_POINTS; j++)
            best = max(best, cells[thread][j]);
        query_best[row][thread] = best;
    }
};

// Without words, `words` is zeroed.
template <typename Precision>
__global__ void __launch_bounds__(WARPS *WARP)
    run_pair_by_pair(Tasks tasks, uint64_t first_task, uint64_t end_task, Precision precision,
                     Postings::View words) {
    __shared__ Tile<Precision> tiles[WARPS];
    Tile<Precision> &tile = tiles[threadIdx.x / WARP];
    if (first_task + thread_number() / WARP >= end_task)
        return;
    uint32_t task = 0;
    const size_t index = tasks.find(first_task + thread_number() / WARP, &task);
    const Party query(tasks.queries.block, tasks.pairs[index].query);
    const Party member(tasks.members.block, tasks.pairs[index].member);

    // A side's sum can be made if the task takes in all of the other side.
    const bool is_whole = tasks.is_whole(query, member);
    const bool sums_query = is_whole || task < query.strips();
    const bool sums_member = is_whole || !sums_query;
    const uint32_t first_row = sums_member ? 0 : task;
    const uint32_t rows = sums_member ? query.strips() : 1;
    const uint32_t first_column = sums_query ? 0 : task - query.strips();
    const uint32_t end_column = sums_query ? member.strips() : first_column + 1;

    for (auto &best : tile.query_best)
        best[threadIdx.x % WARP] = 0;
    for (uint32_t column = first_column; column < end_column; column++) {
        const uint32_t place = member.place_in(tasks.members, column);
        typename Precision::Number member_best = 0;
        for (uint32_t row = 0; row < rows; row++) {
            member_best = max(member_best, tile.fill(precision, tasks, words, query, first_row + row, place));
            if (sums_query)
                tile.raise_query_best(row);
        }
        if (sums_member)
            add_strip(precision, member, column, member_best, &tasks.sums[index].member);
    }
    for (uint32_t row = 0; sums_query && row < rows; row++)
        add_strip(precision, query, first_row + row, tile.query_best[row][threadIdx.x % WARP],
                  &tasks.sums[index].query);
}

// ---- Launching ----

// Leaves the sums of the first `count` of `gpu.pairs` in `gpu.sums`.
template <typename Precision>
Status sum_pairs(Gpu &gpu, const Job &job, size_t count, Precision precision, bool pair_by_pair,
                 Error *error) {
    TRY(gpu.task_ends.reserve(count, error));
    TRY(gpu.sums.reserve(count, error));
    const Tasks tasks = {gpu.queries.side(),
                         gpu.blocks[job.block].side(),
                         gpu.pairs.items(),
                         count,
                         pair_by_pair ? MIN(count / PAIRS_PER_WHOLE_TILE + 1, MOST_WHOLE_TILES) : 0,
                         gpu.task_ends.items(),
                         gpu.sums.items()};
    if (job.model.with_words)
        TRY(gpu.postings.compute(gpu.queries, error));
    count_tasks<<<blocks_for(count), THREADS>>>(tasks);
    CHECK_LAUNCH();
    size_t bytes = 0;
    CUDA_TRY(cub::DeviceScan::InclusiveSum(nullptr, bytes, tasks.ends, tasks.ends, static_cast<int>(count)));
    TRY(gpu.workspace.reserve(bytes, error));
    CUDA_TRY(cub::DeviceScan::InclusiveSum(gpu.workspace.items(), bytes, tasks.ends, tasks.ends,
                                           static_cast<int>(count)));
    uint64_t total = 0;
    TRY(gpu.task_ends.download(&total, 1, error, count - 1));

    for (uint64_t first = 0; first < total; first += TASKS_PER_LAUNCH) {
        const uint64_t end = MIN(first + TASKS_PER_LAUNCH, total);
        const unsigned blocks = blocks_for(end - first, WARPS);
        if (first > 0)
            TRY(wait_and_poll(gpu, error));
        if (pair_by_pair)
            run_pair_by_pair<<<blocks, WARPS * WARP>>>(
                tasks, first, end, precision, job.model.with_words ? gpu.postings.view() : Postings::View{});
        else
            run_by_chord<<<blocks, WARPS * WARP>>>(tasks, first, end, precision);
        CHECK_LAUNCH();
    }
    return TRAJDB_OK;
}

__global__ void lower_bounds(StatInfoTable queries, StatInfoTable members, const Pair *pairs,
                             const PairSums *sums, size_t count, StsBound bound, uint32_t *bounds) {
    const size_t index = thread_number();
    if (index >= count)
        return;
    const Pair pair = pairs[index];
    uint32_t &kept = bounds[size_t{pair.query} * members.count + pair.member];
    kept = min(kept, half_bound(&bound, sums[index].query, queries.point_count[pair.query]) +
                         half_bound(&bound, sums[index].member, members.point_count[pair.member]));
}

} // namespace

Status gpu_score(Backend *backend, const Job *job, size_t count, Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter(backend, &gpu, error));
    TRY(sum_pairs(*gpu, *job, count, Bounding{job->model.fine}, job->model.with_words, error));
    lower_bounds<<<blocks_for(count), THREADS>>>(gpu->queries.view.stat, gpu->blocks[job->block].view.stat,
                                                 gpu->pairs.items(), gpu->sums.items(), count,
                                                 job->model.fine, gpu->bounds.items());
    CHECK_LAUNCH();
    return TRAJDB_OK;
}

Status gpu_refine(Backend *backend, const Job *job, const Pair *pairs, size_t count, PairSums *sums,
                  Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter(backend, &gpu, error));
    if (count == 0)
        return TRAJDB_OK;
    TRY(gpu->pairs.upload(pairs, count, error));
    TRY(sum_pairs(*gpu, *job, count, Exact{job->model.exact}, job->model.exact.pair_by_pair, error));
    return gpu->sums.download(sums, count, error);
}
