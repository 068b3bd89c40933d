#include "ingest/entry.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "ingest/readers/formats.h"
#include "ingest/source/zip.h"
#include "ingest/xlsx/book.h"

// An export may be a zip of zips of KMZ files.
enum { MOST_NESTED_ARCHIVES = 3 };

// One file, wherever it lies.
typedef struct Entry {
    Intake *intake;
    Source *source;
    const char *name;  // its path below what the user has named, which names its trajectories that have no id
    bool is_in_folder; // or in an archive; so it is passed over if it is not of its kind
    bool may_be_a_copy;
    unsigned archives; // that it lies in
} Entry;

static Status read_and_close(Entry *entry, Status opened, Error *error);

void entry_pass_over(Intake *intake, const char *path, const char *why) {
    monitor_note(intake->monitor, "skipped %s: %s", path, why);
    intake->report->files_skipped++;
}

const char *entry_why_not(const char *name, const char *why_not) {
    return why_not || is_known_extension(split_name(name).extension) ? why_not : "its kind is not known";
}

// ---- Archives ----

static bool exists_in(Text folder, const char *name) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%.*s/%s", (int)folder.length, folder.bytes, name) <
               (int)sizeof path &&
           access(path, F_OK) == 0;
}

// People unpack an archive beside itself, or into a folder of its name, and its points must not come twice.
static bool lies_unpacked(const Entry *archive, const char *name) {
    const char *path = archive->source->name;
    return archive->is_in_folder && archive->archives == 0 &&
           (exists_in(text_between(path, strrchr(path, '/')), name) ||
            exists_in(split_name(path).stem, name));
}

// A KMZ is one document with its pictures, and its doc.kml goes by the archive's name. Any other archive
// stands for a folder of its name.
static char *name_in_archive(const Entry *archive, const char *name) {
    const SplitName own = split_name(archive->name);
    const bool is_kmz = text_is(own.extension, "kmz");
    char *joined = NULL;
    const int length = is_kmz && text_is(text_of(name), "doc.kml")
                           ? asprintf(&joined, "%.*s.kml", (int)own.stem.length, own.stem.bytes)
                       : is_kmz || archive->is_in_folder
                           ? asprintf(&joined, "%.*s/%s", (int)own.stem.length, own.stem.bytes, name)
                           : asprintf(&joined, "%s", name);
    return length < 0 ? NULL : joined;
}

// NOLINTNEXTLINE(misc-no-recursion): archives nest only a few times
static Status read_archived(const Entry *archive, Zip *zip, const char *shown_name, const char *name,
                            Error *error) {
    Source source;
    Entry entry = {.intake = archive->intake,
                   .source = &source,
                   .name = name,
                   .is_in_folder = true,
                   .archives = archive->archives + 1};
    const Status status = read_and_close(&entry, zip_open_file(zip, &source, shown_name, error), error);
    // A file that was passed over may only have seemed foreign because it is corrupt.
    return status == TRAJDB_OK ? zip_verify_file(zip, error) : status;
}

static Status visit_archived(void *context, Zip *zip, const char *name, const char *why_not, Error *error) {
    const Entry *archive = context;
    if (is_a_companion(name) ||
        (text_is(split_name(archive->name).extension, "kmz") && !text_is(split_name(name).extension, "kml")))
        return TRAJDB_OK;
    why_not = entry_why_not(name, why_not);
    if (!why_not && lies_unpacked(archive, name))
        why_not = "it lies unpacked in the folder too";
    char *shown_name = NULL;
    char *own_name = name_in_archive(archive, name);
    if (!own_name || asprintf(&shown_name, "%s/%s", archive->source->name, name) < 0) {
        free(own_name);
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory");
    }
    if (why_not)
        entry_pass_over(archive->intake, shown_name, why_not);
    const Status status = why_not ? TRAJDB_OK : read_archived(archive, zip, shown_name, own_name, error);
    free(shown_name);
    free(own_name);
    return status;
}

static Status walk_archive(Entry *entry, Zip *zip, Error *error) {
    entry->source->is_binary = zip_has(zip, "[Content_Types].xml") || zip_has(zip, "mimetype");
    if (entry->source->is_binary)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "%s is a document that trajdb does not read; save a spreadsheet as CSV or as .xlsx",
                    entry->source->name);
    if (entry->archives == MOST_NESTED_ARCHIVES)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "%s is past the limit of %d archives within each other; unpack the outer archive",
                    entry->source->name, MOST_NESTED_ARCHIVES);
    return zip_walk(zip, visit_archived, entry, error);
}

// ---- Files ----

// Without a reader, it finds one.
static Status read_plain(Entry *entry, Reader read, Error *error) {
    Intake *intake = entry->intake;
    Source *source = entry->source;
    const SplitName split = split_name(entry->name);
    intake_begin_file(intake, source, split.stem);
    intake->file.may_be_a_copy = entry->may_be_a_copy;
    read = read ? read : binary_reader_for(split.extension, source);
    if (!read)
        TRY(source_start_text(source, error));
    const bool is_empty = source_ended(source) && text_skip_space(source_unread(source)).length == 0;
    if (!(is_empty && intake_may_be_empty(intake)))
        TRY((read ? read : text_reader_for(split.extension, source))(intake, source, error));
    TRY(intake_end_file(intake, error));
    if (builder_point_count(&intake->builder) == intake->file.first_point)
        entry_pass_over(intake, source->name, "it has no points");
    return TRAJDB_OK;
}

// Its source is open.
static Status read_entry(Entry *entry, Error *error) {
    Intake *intake = entry->intake;
    Zip *zip = NULL;
    Status status = is_a_zip(entry->source) ? zip_open(entry->source, &zip, error) : TRAJDB_OK;
    const bool is_a_workbook = zip && zip_has(zip, WORKBOOK_MEMBER);
    const bool is_an_archive = zip && !is_a_workbook;
    if (status == TRAJDB_OK)
        status = is_an_archive ? walk_archive(entry, zip, error)
                               : read_plain(entry, is_a_workbook ? workbook_read : NULL, error);
    zip_close(zip);
    const bool is_foreign = entry->source->is_binary || (!is_an_archive && intake->file.is_foreign);
    if (status == TRAJDB_BAD_INPUT && entry->is_in_folder && is_foreign) {
        monitor_note(intake->monitor, "skipped %s", error->message);
        intake->report->files_skipped++;
        return TRAJDB_OK;
    }
    // The builder's thread may be using the file's name.
    Error ignored;
    if (status != TRAJDB_OK)
        (void)relay_flush(&intake->relay, &ignored);
    return status;
}

static Status read_and_close(Entry *entry, Status opened, Error *error) {
    const Status status = opened == TRAJDB_OK ? read_entry(entry, error) : opened;
    source_close(entry->source);
    return status;
}

Status entry_read_file(Intake *intake, const char *path, const char *name, Standing standing, Error *error) {
    Source source;
    const char *encoding = intake->options->encoding;
    const bool is_hooked = strcmp(path, "-") == 0 && intake->hooks->read;
    const Status opened = is_hooked
                              ? source_open_hook(&source, intake->hooks, encoding, intake->monitor, error)
                              : source_open(&source, path, encoding, intake->monitor, error);
    Entry entry = {.intake = intake,
                   .source = &source,
                   .name = strcmp(path, "-") == 0 ? source.name : name,
                   .is_in_folder = standing != NAMED,
                   .may_be_a_copy = standing == BESIDE_A_NAMESAKE};
    return read_and_close(&entry, opened, error);
}

Status entry_read_source(Intake *intake, Source *source, const char *name, Error *error) {
    return read_entry(&(Entry){.intake = intake, .source = source, .name = name}, error);
}
