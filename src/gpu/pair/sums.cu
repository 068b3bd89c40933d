// Work on a list of pairs: in float32 to tighten their bounds, and in float64 for their scores.
#include <cub/device/device_scan.cuh>
#include <type_traits>

#include "gpu/gpu.cuh"
#include "gpu/pair/along_giant.cuh"
#include "gpu/pair/by_balls.cuh"
#include "gpu/pair/by_chords.cuh"

namespace {

// The most instructions that a pair of points takes: a chord alone, or a whole similarity with its angle.
constexpr uint32_t CHORD_OPERATIONS = 8;
constexpr uint32_t SIMILARITY_OPERATIONS = 128;
constexpr uint64_t FEWEST_TASKS = 1 << 12;
constexpr uint64_t MOST_TASKS = 1 << 26;
// Taking a pair whole halves its work, but makes a long task: so the more pairs, the larger they may be.
constexpr size_t MOST_WHOLE_TILES = 64;
constexpr size_t PAIRS_PER_WHOLE_TILE = 1024;

__global__ void count_tasks(Tasks tasks, bool along_giant) {
    const size_t index = thread_number();
    if (index >= tasks.pair_count)
        return;
    const Party query(tasks.queries.block, tasks.pairs[index].query);
    const Party member(tasks.members.block, tasks.pairs[index].member);
    if (tasks.is_given_up(index))
        tasks.ends[index] = 0;
    else if (along_giant)
        tasks.ends[index] = (tasks.members.block.is_giant ? member : query).strips();
    else
        tasks.ends[index] = tasks.is_whole(query, member) ? 1 : query.strips() + member.strips();
    tasks.sums[index] = {};
}

__global__ void count_point_pairs(Tasks tasks, unsigned long long *total) {
    const size_t index = thread_number();
    if (index < tasks.pair_count && !tasks.is_given_up(index))
        atomicAdd(total, 2ULL * Party(tasks.queries.block, tasks.pairs[index].query).points *
                             Party(tasks.members.block, tasks.pairs[index].member).points);
}

// The most pairs of points that one task can have.
uint64_t heaviest_task(const Tasks &tasks, bool along_giant) {
    const Block &queries = tasks.queries.block;
    const Block &members = tasks.members.block;
    const uint64_t longest =
        along_giant ? (members.is_giant ? queries : members).longest : MAX(queries.longest, members.longest);
    return STRIP_POINTS * MAX(round_up(longest, STRIP_POINTS), tasks.whole_tiles * STRIP_POINTS);
}

// Sets the number of tasks in a launch. A short trajectory and a very long one make a few long tasks among
// many short ones. Launches that allow for the longest take those one after the other, with the device all
// but idle. So unless a watchdog forbids a long launch, the tasks are taken to be of the average length.
Status choose_step(Gpu &gpu, const Tasks &tasks, bool along_giant, uint64_t task_count, uint64_t launch_pairs,
                   uint64_t *step, Error *error) {
    *step = MIN(MAX(launch_pairs / heaviest_task(tasks, along_giant), uint64_t{1}), MOST_TASKS);
    if (gpu.launch_limit.has_watchdog || *step >= MIN(task_count, MOST_TASKS))
        return TRAJDB_OK;
    unsigned long long point_pairs = 0;
    TRY(gpu.listed_point_pairs.fill_with_zeros(1, error));
    count_point_pairs<<<blocks_for(tasks.pair_count), THREADS>>>(tasks, gpu.listed_point_pairs.items());
    CHECK_LAUNCH();
    TRY(gpu.listed_point_pairs.download(&point_pairs, 1, error));
    *step = MIN(MAX(task_count / divide_up(point_pairs, launch_pairs), FEWEST_TASKS), MOST_TASKS);
    return TRAJDB_OK;
}

Status number_tasks(Gpu &gpu, const Tasks &tasks, bool along_giant, uint64_t *total, Error *error) {
    const int count = static_cast<int>(tasks.pair_count);
    count_tasks<<<blocks_for(tasks.pair_count), THREADS>>>(tasks, along_giant);
    CHECK_LAUNCH();
    size_t bytes = 0;
    CUDA_TRY(cub::DeviceScan::InclusiveSum(nullptr, bytes, tasks.ends, tasks.ends, count));
    TRY(gpu.cub_storage.reserve(bytes, error));
    CUDA_TRY(cub::DeviceScan::InclusiveSum(gpu.cub_storage.items(), bytes, tasks.ends, tasks.ends, count));
    return gpu.task_ends.download(total, 1, error, tasks.pair_count - 1);
}

__device__ uint32_t bound_of(const Bounding &precision, PairSums sums, uint32_t query_points,
                             uint32_t member_points) {
    return half_bound(&precision.bound, sums.query, query_points) +
           half_bound(&precision.bound, sums.member, member_points);
}

__device__ uint32_t bound_of(const Sifting &precision, PairSums sums, uint32_t query_points,
                             uint32_t member_points) {
    return bound_of_sides(&precision.model, {static_cast<float>(sums.query) / Sifting::UNIT, query_points},
                          {static_cast<float>(sums.member) / Sifting::UNIT, member_points});
}

// A pair that was given up keeps its first bound.
template <typename Precision> __global__ void bound_sums(Tasks tasks, Precision precision, uint32_t *bounds) {
    const size_t index = thread_number();
    if (index < tasks.pair_count && !tasks.is_given_up(index))
        bounds[index] = bound_of(precision, tasks.sums[index],
                                 tasks.queries.block.stat.point_count[tasks.pairs[index].query],
                                 tasks.members.block.stat.point_count[tasks.pairs[index].member]);
}

// Leaves the first bounds in `gpu.tightened`, and tells `tasks` of them.
template <typename Precision>
Status bound_by_balls(Gpu &gpu, const Job &job, Precision precision, Tasks &tasks, Error *error) {
    const Block &queries = tasks.queries.block;
    const Block &members = tasks.members.block;
    TRY(gpu.sums.fill_with_zeros(tasks.pair_count, error));
    TRY(gpu.tightened.reserve(tasks.pair_count, error));
    TRY(gpu.least_bounds.upload(job.least_bounds, queries.stat.count, error));
    const bool is_long = MAX(queries.longest, members.longest) >= LONG_SIDE_POINTS;
    const unsigned pair_threads = is_long ? LONG_PAIR_THREADS : WARP;
    const unsigned threads = is_long ? LONG_PAIR_THREADS : WARPS * WARP;
    const uint64_t heaviest = 2 * uint64_t{runs_for(queries.longest)} * runs_for(members.longest);
    const size_t step = MAX(point_pairs_per_launch(gpu.launch_limit, CHORD_OPERATIONS, false) / heaviest,
                            FEWEST_TASKS / pair_threads * WARP);
    for (size_t first = 0; first < tasks.pair_count; first += step) {
        const size_t end = MIN(first + step, tasks.pair_count);
        if (first > 0)
            TRY(wait_and_poll(gpu, error));
        run_by_balls<<<blocks_for((end - first) * pair_threads, threads), threads>>>(tasks, first, end,
                                                                                     precision, pair_threads);
        CHECK_LAUNCH();
    }
    bound_sums<<<blocks_for(tasks.pair_count), THREADS>>>(tasks, precision, gpu.tightened.items());
    CHECK_LAUNCH();
    tasks.first_bounds = gpu.tightened.items();
    tasks.least_bounds = gpu.least_bounds.items();
    return TRAJDB_OK;
}

// Pairs that have been tightened have nothing to gain from a first bound.
Status give_up_hopeless_pairs(Gpu &gpu, const Job &job, bool is_first_step, Tasks &tasks, Error *error) {
    if (!job.least_bounds || !is_first_step || job.strategy.tighten != TIGHTEN_BY_NEAR_RUNS ||
        !tasks.queries.block.runs.is_in_order || !tasks.members.block.runs.is_in_order)
        return TRAJDB_OK;
    TRY(gpu.queries.compute_offsets(tasks.members.block.centre, error));
    tasks.queries = gpu.queries.tally_side();
    return is_distance(job.measure) ? bound_by_balls(gpu, job, Sifting{{}, job.distance}, tasks, error)
                                    : bound_by_balls(gpu, job, Bounding{{}, job.model.fine}, tasks, error);
}

// The chord beyond which it does not matter how far a point's nearest is.
float range_of(const Job &job) {
    if (!is_distance(job.measure))
        return static_cast<float>(job.model.exact.range);
    return counts_matches(job.distance.recurrence) ? job.distance.eps_chord : 4;
}

// Leaves the sums of the first `count` of `gpu.pairs` in `gpu.sums`, and in float32 their bounds in
// `gpu.tightened`.
template <typename Precision>
Status sum_pairs(Gpu &gpu, const Job &job, size_t count, Precision precision, bool pair_by_pair,
                 Error *error) {
    constexpr bool has_similarities = !std::is_same_v<Precision, Sifting>;
    TRY(gpu.task_ends.reserve(count, error));
    TRY(gpu.sums.reserve(count, error));
    constexpr bool is_exact = std::is_same_v<Precision, Exact>;
    Tasks tasks = {gpu.queries.tally_side(),
                   gpu.block->tally_side(),
                   gpu.pairs.items(),
                   count,
                   pair_by_pair ? MIN(count / PAIRS_PER_WHOLE_TILE + 1, MOST_WHOLE_TILES) : 0,
                   gpu.task_ends.items(),
                   gpu.sums.items(),
                   nullptr,
                   nullptr};
    TRY(give_up_hopeless_pairs(gpu, job, !is_exact || job.strategy.skips_tightening, tasks, error));
    const Block &queries = tasks.queries.block;
    const Block &members = tasks.members.block;
    const Reach reach = {range_of(job), static_cast<float>(8 * offset_error(&queries, &members))};
    if (job.strategy.with_words)
        TRY(gpu.postings.compute(gpu.queries, error));
    const Postings::View words = job.strategy.with_words ? gpu.postings.view() : Postings::View{};
    const bool along_giant = pair_by_pair && (members.is_giant || queries.is_giant);
    if (along_giant)
        TRY(gpu.scratch.fill_with_zeros((members.is_giant ? queries : members).slot_count * sizeof(double),
                                        error));
    auto *best_by_slot = reinterpret_cast<double *>(gpu.scratch.items());

    uint64_t total = 0;
    uint64_t step = 0;
    TRY(number_tasks(gpu, tasks, along_giant, &total, error));
    const uint64_t launch_pairs = point_pairs_per_launch(
        gpu.launch_limit, pair_by_pair ? SIMILARITY_OPERATIONS : CHORD_OPERATIONS, is_exact);
    TRY(choose_step(gpu, tasks, along_giant, total, launch_pairs, &step, error));
    for (uint64_t first = 0; first < total; first += step) {
        const uint64_t end = MIN(first + step, total);
        const unsigned blocks = blocks_for(end - first, WARPS);
        if (first > 0)
            TRY(wait_and_poll(gpu, error));
        if (!pair_by_pair) {
            run_by_chords<<<blocks, WARPS * WARP>>>(tasks, first, end, precision, reach);
        } else if constexpr (has_similarities) {
            if (along_giant)
                run_along_giant<<<blocks, WARPS * WARP>>>(tasks, first, end, precision, words, best_by_slot);
            else
                run_by_pairs<<<blocks, WARPS * WARP>>>(tasks, first, end, precision, words);
        }
        CHECK_LAUNCH();
    }
    if (along_giant) {
        sum_other_side<<<blocks_for(count, WARPS), WARPS * WARP>>>(tasks, precision, best_by_slot);
        CHECK_LAUNCH();
    }
    if constexpr (!is_exact) {
        bound_sums<<<blocks_for(count), THREADS>>>(tasks, precision, gpu.tightened.items());
        CHECK_LAUNCH();
    }
    return TRAJDB_OK;
}

// Fills `gpu.tightened` for the first `count` of `gpu.pairs`.
Status tighten_pairs(Gpu &gpu, const Job &job, size_t count, Error *error) {
    TRY(gpu.tightened.reserve(count, error));
    switch (job.strategy.tighten) {
    case TIGHTEN_WITH_WORDS:
    case TIGHTEN_BY_PLACE:
    case TIGHTEN_BY_NEAR_RUNS:
        return is_distance(job.measure) ? sum_pairs(gpu, job, count, Sifting{{}, job.distance}, false, error)
                                        : sum_pairs(gpu, job, count, Bounding{{}, job.model.fine},
                                                    job.strategy.tighten == TIGHTEN_WITH_WORDS, error);
    case TIGHTEN_BY_CELLS:
        return tighten_distances(gpu, job, count, error);
    case TIGHTEN_BY_REFINING:
        break;
    }
    return FAIL(error, TRAJDB_BAD_ARGUMENT, "the GPU tightens long pairs, and never does so by refining");
}

__global__ void lower_bounds(const Pair *pairs, const uint32_t *tightened, size_t count, size_t members,
                             uint32_t *bounds) {
    const size_t index = thread_number();
    if (index >= count)
        return;
    uint32_t &kept = bounds[pairs[index].query * members + pairs[index].member];
    kept = min(kept, tightened[index]);
}

} // namespace

Status gpu_tighten(Backend *backend, const Job *job, size_t count, Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter_job(backend, *job, &gpu, error));
    TRY(tighten_pairs(*gpu, *job, count, error));
    lower_bounds<<<blocks_for(count), THREADS>>>(gpu->pairs.items(), gpu->tightened.items(), count,
                                                 gpu->block->view.stat.count, gpu->bounds.items());
    CHECK_LAUNCH();
    return TRAJDB_OK;
}

Status gpu_tighten_listed(Backend *backend, const Job *job, const Pair *pairs, size_t count, uint32_t *bounds,
                          Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter_job(backend, *job, &gpu, error));
    TRY(gpu->pairs.upload(pairs, count, error));
    TRY(gpu->queries.compute_offsets(gpu->block->view.centre, error));
    TRY(tighten_pairs(*gpu, *job, count, error));
    return gpu->tightened.download(bounds, count, error);
}

Status gpu_refine(Backend *backend, const Job *job, const Pair *pairs, size_t count, PairSums *sums,
                  Error *error) {
    Gpu *gpu = nullptr;
    TRY(gpu_enter_job(backend, *job, &gpu, error));
    if (count == 0)
        return TRAJDB_OK;
    TRY(gpu->pairs.upload(pairs, count, error));
    switch (job->strategy.refine) {
    case REFINE_BY_PAIRS:
    case REFINE_BY_CHORDS:
        TRY(sum_pairs(*gpu, *job, count, Exact{job->model.exact}, job->strategy.refine == REFINE_BY_PAIRS,
                      error));
        break;
    case REFINE_BY_CELLS:
        TRY(refine_distances(*gpu, *job, count, error));
        break;
    }
    return gpu->sums.download(sums, count, error);
}
