#include "ingest/files.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ingest/entry.h"
#include "ingest/readers/formats.h"
#include "ingest/source/walk.h"
#include "ingest/waves.h"

// A fork holds a copy of its points until its wave ends. A larger table is better read in pieces.
enum { MOST_WAVE_BYTES = 256 << 20, LARGE_TABLE_BYTES = 4 << 20 };

typedef struct Waiting {
    size_t name_start; // in its path
    Standing standing;
} Waiting;

// The files that wait for the next wave.
typedef struct Queue {
    Intake *intake;
    Wave wave;
    StringList paths;
    Waiting files[MOST_FORKS];
    uint64_t bytes;
    size_t files_read;
    Bytes fruitful_stem;  // of the latest file that has given points
    size_t folder_length; // of the path that is being walked
} Queue;

static Status read_waiting(void *context, size_t number, Intake *intake, unsigned worker, Error *error) {
    (void)worker;
    const Queue *queue = context;
    const char *path = strings_at(&queue->paths, number).bytes;
    const Waiting file = queue->files[number];
    return entry_read_file(intake, path, path + file.name_start, file.standing, error);
}

static Status take_waiting(Queue *queue, size_t number, bool has_a_fork, Error *error) {
    Intake *intake = queue->intake;
    bool may_join = false;
    if (has_a_fork)
        TRY(wave_may_join(&queue->wave, number, &may_join, error));
    if (!may_join && has_a_fork)
        TRY(wave_settle(&queue->wave, error));
    const Builder *builder = may_join ? &queue->wave.forks[number].intake.builder : &intake->builder;
    const size_t points_before = may_join ? 0 : builder_point_count(builder);
    TRY(may_join ? wave_join(&queue->wave, number, error) : read_waiting(queue, number, intake, 0, error));
    queue->files_read++;
    if (builder_point_count(builder) == points_before)
        return TRAJDB_OK;
    const char *path = strings_at(&queue->paths, number).bytes;
    queue->fruitful_stem.count = 0;
    TRY(bytes_append(&queue->fruitful_stem, path, split_name(path).stem.length, error));
    return monitor_input(intake->monitor, path, error);
}

static Status read_wave(Queue *queue, Error *error) {
    const size_t count = strings_count(&queue->paths);
    if (count <= 1)
        return count == 0 ? TRAJDB_OK : take_waiting(queue, 0, false, error);
    TRY(monitor_progress(queue->intake->monitor, "reading files", queue->files_read, 0, error));
    TRY(wave_start(&queue->wave, count, error));
    TRY(wave_wait(&queue->wave, error));
    for (size_t number = 0; number < count; number++)
        TRY(take_waiting(queue, number, true, error));
    return wave_finish(&queue->wave, error);
}

static Status read_all_waiting(Queue *queue, Error *error) {
    const Status status = read_wave(queue, error);
    strings_clear(&queue->paths);
    queue->bytes = 0;
    return status;
}

// A fork may be declined, so its file must be one that can be read again.
static bool suits_a_fork(const char *path, uint64_t *bytes) {
    struct stat file;
    if (strcmp(path, "-") == 0 || stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    *bytes = (uint64_t)file.st_size;
    const Sharing sharing = sharing_of(path);
    return sharing == SHARED_BY_FILE || (sharing == SHARED_IN_PIECES && *bytes < LARGE_TABLE_BYTES);
}

static Status add_file(Queue *queue, const char *path, Waiting file, Error *error) {
    uint64_t bytes = 0;
    const bool can_wait = waves_are_possible(queue->intake) && suits_a_fork(path, &bytes);
    if (!can_wait)
        TRY(read_all_waiting(queue, error));
    queue->files[strings_count(&queue->paths)] = file;
    TRY(strings_add(&queue->paths, text_of(path), error));
    queue->bytes += bytes;
    // The first file is read alone, since it has notes to give that the others will only repeat.
    const bool is_full = strings_count(&queue->paths) == MOST_FORKS || queue->bytes >= MOST_WAVE_BYTES ||
                         queue->files_read == 0;
    return can_wait && !is_full ? TRAJDB_OK : read_all_waiting(queue, error);
}

// People keep what they have converted to GPX or GeoJSON beside its original, and the points must not come
// twice.
static bool lies_converted(const char *path) {
    static const char *const COPIES[] = {"gpx", "geojson"};
    const SplitName split = split_name(path);
    char copy[PATH_MAX];
    for (size_t i = 0; text_is_among(split.extension, "fit tcx kml kmz gpkg shp fgb") && i < COUNT_OF(COPIES);
         i++)
        if (snprintf(copy, sizeof copy, "%.*s.%s", (int)split.stem.length, split.stem.bytes, COPIES[i]) <
                (int)sizeof copy &&
            access(copy, F_OK) == 0)
            return true;
    return false;
}

static Status add_from_folder(Queue *queue, const char *path, size_t name_start, Error *error) {
    const Text stem = split_name(path).stem;
    const size_t waiting = strings_count(&queue->paths);
    if (waiting > 0 && text_equal(split_name(strings_at(&queue->paths, waiting - 1).bytes).stem, stem))
        TRY(read_all_waiting(queue, error));
    const bool has_a_namesake =
        text_equal((Text){queue->fruitful_stem.items, queue->fruitful_stem.count}, stem);
    return add_file(queue, path, (Waiting){name_start, has_a_namesake ? BESIDE_A_NAMESAKE : IN_A_FOLDER},
                    error);
}

static Status visit_in_folder(void *context, const char *path, const char *why_not, Error *error) {
    Queue *queue = context;
    const size_t name_start = queue->folder_length + strspn(path + queue->folder_length, "/");
    if (is_a_companion(path))
        return TRAJDB_OK;
    why_not = entry_why_not(path + name_start, why_not);
    if (!why_not && lies_converted(path))
        why_not = "it lies converted in the folder too";
    if (!why_not)
        return add_from_folder(queue, path, name_start, error);
    TRY(read_all_waiting(queue, error));
    entry_pass_over(queue->intake, path, why_not);
    return TRAJDB_OK;
}

static Status add_path(Queue *queue, const char *path, Error *error) {
    struct stat file;
    const char *slash = strrchr(path, '/');
    queue->folder_length = strlen(path);
    if (strcmp(path, "-") != 0 && stat(path, &file) == 0 && S_ISDIR(file.st_mode))
        return walk_folder(path, visit_in_folder, queue, error);
    return add_file(queue, path, (Waiting){slash ? (size_t)(slash + 1 - path) : 0, NAMED}, error);
}

Status files_read(Intake *intake, const char *const *paths, size_t count, Error *error) {
    Queue queue = {.intake = intake, .wave = {.intake = intake, .read = read_waiting, .context = &queue}};
    Status status = TRAJDB_OK;
    for (size_t i = 0; status == TRAJDB_OK && i < count; i++)
        status = add_path(&queue, paths[i], error);
    // A folder that cannot be read comes after the files before it, which may have a fault of their own.
    if (status != TRAJDB_INTERRUPTED) {
        Error earlier;
        if (read_all_waiting(&queue, &earlier) != TRAJDB_OK)
            status = error_pass_on(&earlier, error);
    }
    wave_free(&queue.wave);
    strings_free(&queue.paths);
    ARRAY_FREE(queue.fruitful_stem);
    return status;
}
