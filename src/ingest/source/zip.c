#include "ingest/source/zip.h"

#include <errno.h>
#include <minizip/unzip.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/string_list.h"

// An archive may unpack to so many times its size, or to the least allowance if that is more. Tables of
// tracks pack five to twenty times.
enum { MOST_RATIO = 200, LEAST_ALLOWANCE = 64 << 20 };
enum { MOST_NAME_BYTES = 4096, PIECE_BYTES = 64 << 10 };

struct Zip {
    Source *archive;
    bool is_held; // in the source's window, since only a plain file can be read at any place
    uint64_t size, position;
    int read_errno;
    unzFile handle;
    StringList names;
    ARRAY(unz64_file_pos) places;
    U32s order;
    uint64_t own_allowance, *allowance;

    size_t visited; // the place in `order` of the file in hand
    const char *shown_name;
    uint64_t bytes_left; // of the open file
    bool file_is_open;
};

static bool is_empty(const Source *archive) {
    Text start = source_unread(archive);
    return text_take_prefix(&start, "PK\x05\x06");
}

bool is_a_zip(const Source *source) {
    Text start = source_unread(source);
    return text_take_prefix(&start, "PK\x03\x04") || is_empty(source);
}

// ---- The archive's bytes, for minizip ----

static voidpf open_bytes(voidpf zip, const void *path, int mode) {
    (void)path, (void)mode;
    return zip;
}

static uLong read_bytes(voidpf context, voidpf stream, void *out, uLong wanted) {
    (void)stream;
    Zip *zip = context;
    const uint64_t position = MIN(zip->position, zip->size);
    const size_t length = MIN(wanted, zip->size - position);
    const ssize_t got =
        zip->is_held ? (ssize_t)length
                     : pread(zip->archive->descriptor, out, length, (off_t)(zip->archive->start + position));
    if (zip->is_held)
        memcpy(out, source_unread(zip->archive).bytes + position, length);
    zip->read_errno = got < 0 ? errno : zip->read_errno;
    zip->position += (uint64_t)MAX(got, 0);
    return (uLong)MAX(got, 0);
}

static ZPOS64_T tell_bytes(voidpf zip, voidpf stream) {
    (void)stream;
    return ((Zip *)zip)->position;
}

static long seek_bytes(voidpf context, voidpf stream, ZPOS64_T offset, int origin) {
    (void)stream;
    Zip *zip = context;
    zip->position = offset + (origin == ZLIB_FILEFUNC_SEEK_END   ? zip->size
                              : origin == ZLIB_FILEFUNC_SEEK_CUR ? zip->position
                                                                 : 0);
    return 0;
}

static int report_errno(voidpf zip, voidpf stream) {
    (void)stream;
    return ((Zip *)zip)->read_errno;
}

static Status check(const Zip *zip, int code, const char *name, Error *error) {
    if (zip->read_errno != 0)
        return FAIL(error, TRAJDB_IO_ERROR, "cannot read %s: %s", zip->archive->name,
                    strerror(zip->read_errno));
    if (code >= UNZ_OK)
        return TRAJDB_OK;
    if (code == UNZ_INTERNALERROR || code == Z_MEM_ERROR)
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory for unpacking");
    return FAIL(error, TRAJDB_BAD_INPUT, "%s: the zip data %s; get the archive again", name,
                code == UNZ_CRCERROR ? "does not match its checksum" : "is corrupt or cut short");
}

// ---- The list of files ----

static Status open_archive(Zip *zip, Error *error) {
    Source *archive = zip->archive;
    zip->is_held = !source_is_plain(archive);
    if (zip->is_held)
        TRY(source_hold_all(archive, "a zip archive", error));
    zip->size = zip->is_held ? source_unread(archive).length : archive->size;
    // An archive within another takes from the outer allowance.
    zip->own_allowance = MAX(MOST_RATIO * (zip->is_held ? archive->bytes_read : zip->size), LEAST_ALLOWANCE);
    zip->allowance = archive->allowance ? archive->allowance : &zip->own_allowance;
    zlib_filefunc64_def functions = {open_bytes, read_bytes,   NULL,         tell_bytes,
                                     seek_bytes, report_errno, report_errno, zip};
    errno = 0;
    zip->handle = unzOpen2_64("", &functions);
    return check(zip,
                 zip->handle       ? UNZ_OK
                 : errno == ENOMEM ? Z_MEM_ERROR
                                   : UNZ_BADZIPFILE,
                 archive->name, error);
}

static Status list_file(Zip *zip, Error *error) {
    char name[MOST_NAME_BYTES + 1] = "";
    unz64_file_pos place;
    TRY(check(zip, unzGetCurrentFileInfo64(zip->handle, NULL, name, MOST_NAME_BYTES, NULL, 0, NULL, 0),
              zip->archive->name, error));
    TRY(check(zip, unzGetFilePos64(zip->handle, &place), zip->archive->name, error));
    // Some of Windows' programs write their own separator.
    for (char *at = name; (at = strchr(at, '\\')); at++)
        *at = '/';
    TRY(ARRAY_PUSH(zip->order, (uint32_t)zip->places.count, error));
    TRY(ARRAY_PUSH(zip->places, place, error));
    return strings_add(&zip->names, text_of(name), error);
}

static int by_name(const void *left, const void *right, void *names) {
    const uint32_t a = *(const uint32_t *)left;
    const uint32_t b = *(const uint32_t *)right;
    const int order = strcmp(strings_at(names, a).bytes, strings_at(names, b).bytes);
    return order != 0 ? order : (a > b) - (a < b);
}

static Status list_files(Zip *zip, Error *error) {
    unz_global_info64 whole;
    TRY(check(zip, unzGetGlobalInfo64(zip->handle, &whole), zip->archive->name, error));
    for (uint64_t number = 0; number < whole.number_entry; number++) {
        TRY(check(zip, (number == 0 ? unzGoToFirstFile : unzGoToNextFile)(zip->handle), zip->archive->name,
                  error));
        TRY(list_file(zip, error));
    }
    if (zip->order.count > 1)
        qsort_r(zip->order.items, zip->order.count, sizeof *zip->order.items, by_name, &zip->names);
    return TRAJDB_OK;
}

// ---- One file ----

static Status read_file(void *context, char *out, size_t room, size_t *got, Error *error) {
    Zip *zip = context;
    const int code =
        zip->file_is_open ? unzReadCurrentFile(zip->handle, out, (unsigned)MIN(room, 1U << 30)) : 0;
    TRY(check(zip, code, zip->shown_name, error));
    *got = (size_t)code;
    zip->bytes_left -= MIN(*got, zip->bytes_left);
    if (*got > 0 || !zip->file_is_open)
        return TRAJDB_OK;
    // Closing compares the checksum, but only if the file had its stated size.
    zip->file_is_open = false;
    const int closed = unzCloseCurrentFile(zip->handle);
    return check(zip, zip->bytes_left > 0 ? UNZ_BADZIPFILE : closed, zip->shown_name, error);
}

Status zip_verify_file(Zip *zip, Error *error) {
    char piece[PIECE_BYTES];
    for (size_t got = 1; got > 0;) {
        TRY(monitor_poll(zip->archive->monitor, error));
        TRY(read_file(zip, piece, sizeof piece, &got, error));
    }
    return TRAJDB_OK;
}

Status zip_open_file(Zip *zip, Source *source, const char *shown_name, Error *error) {
    enum { IS_ENCRYPTED = 1, STORED = 0 };
    *source = (Source){.name = shown_name,
                       .encoding = zip->archive->encoding,
                       .descriptor = -1,
                       .monitor = zip->archive->monitor,
                       .supply = read_file,
                       .supplier = zip,
                       .zip = zip,
                       .allowance = zip->allowance};
    source->text = source->streams;
    unz_file_info64 file;
    TRY(check(zip, unzGetCurrentFileInfo64(zip->handle, &file, NULL, 0, NULL, 0, NULL, 0), shown_name,
              error));
    if ((file.flag & IS_ENCRYPTED) ||
        (file.compression_method != STORED && file.compression_method != Z_DEFLATED))
        return FAIL(error, TRAJDB_BAD_INPUT, "%s is %s; unpack the archive, and ingest the folder",
                    shown_name,
                    file.flag & IS_ENCRYPTED ? "encrypted" : "packed by a method other than deflate");
    source->size = zip->bytes_left = file.uncompressed_size;
    zip->shown_name = shown_name;
    TRY(source_spend(source, file.uncompressed_size, error));
    TRY(check(zip, unzOpenCurrentFile(zip->handle), shown_name, error));
    zip->file_is_open = true;
    return source_start(source, error);
}

// The names are in order, so a companion lies among the neighbours that start as the file's name does.
static uint32_t find_companion(const Zip *zip, const char *extension) {
    const Text own = strings_at(&zip->names, zip->order.items[zip->visited]);
    const char *dot = memrchr(own.bytes, '.', own.length);
    const size_t stem = dot ? (size_t)(dot + 1 - own.bytes) : own.length;
    size_t next = zip->visited;
    while (next > 0 &&
           strncmp(strings_at(&zip->names, zip->order.items[next - 1]).bytes, own.bytes, stem) == 0)
        next--;
    for (; next < zip->order.count; next++) {
        const Text name = strings_at(&zip->names, zip->order.items[next]);
        if (strncmp(name.bytes, own.bytes, stem) != 0)
            break;
        if (text_is(text_of(name.bytes + stem), extension))
            return zip->order.items[next];
    }
    return NO_NUMBER;
}

static void close_file(Zip *zip) {
    if (zip->file_is_open)
        (void)unzCloseCurrentFile(zip->handle); // its reader has failed, or wants no more of it
    zip->file_is_open = false;
}

static Status open_numbered(Zip *zip, uint32_t number, const char *shown_name, Source *source, Error *error) {
    *source = (Source){.descriptor = -1};
    source->text = source->streams;
    if (number == NO_NUMBER)
        return TRAJDB_NOT_FOUND;
    close_file(zip);
    TRY(check(zip, unzGoToFilePos64(zip->handle, &zip->places.items[number]), zip->archive->name, error));
    return zip_open_file(zip, source, shown_name, error);
}

Status zip_open_companion(Zip *zip, const char *extension, Source *source, Error *error) {
    return open_numbered(zip, find_companion(zip, extension), zip->shown_name, source, error);
}

static uint32_t find_named(const Zip *zip, const char *name) {
    for (uint32_t number = 0; number < strings_count(&zip->names); number++)
        if (strcasecmp(strings_at(&zip->names, number).bytes, name) == 0)
            return number;
    return NO_NUMBER;
}

const char *zip_name(const Zip *zip) {
    return zip->archive->name;
}

bool zip_has(const Zip *zip, const char *name) {
    return find_named(zip, name) != NO_NUMBER;
}

Status zip_open_named(Zip *zip, const char *name, Source *source, Error *error) {
    return open_numbered(zip, find_named(zip, name), zip->archive->name, source, error);
}

static Status visit_file(Zip *zip, uint32_t number, ZipVisitor visit, void *context, Error *error) {
    enum { MADE_ON_UNIX = 3 };
    const Text name = strings_at(&zip->names, number);
    if (name.length == 0 || name.bytes[name.length - 1] == '/')
        return TRAJDB_OK;
    unz_file_info64 file;
    TRY(check(zip, unzGoToFilePos64(zip->handle, &zip->places.items[number]), zip->archive->name, error));
    TRY(check(zip, unzGetCurrentFileInfo64(zip->handle, &file, NULL, 0, NULL, 0, NULL, 0), zip->archive->name,
              error));
    Text path = name;
    text_take_prefix(&path, "./");
    const bool is_hidden = path.bytes[0] == '.' || strstr(path.bytes, "/.");
    const bool is_a_link = file.version >> 8 == MADE_ON_UNIX && S_ISLNK(file.external_fa >> 16);
    const Status status = visit(context, zip, path.bytes,
                                is_hidden   ? "it is hidden"
                                : is_a_link ? "it is not a plain file"
                                            : NULL,
                                error);
    close_file(zip);
    return status;
}

Status zip_open(Source *archive, Zip **zip, Error *error) {
    TRY(memory_allocate((void *)zip, 1, sizeof(Zip), error));
    (*zip)->archive = archive;
    if (is_empty(archive))
        return TRAJDB_OK;
    TRY(open_archive(*zip, error));
    return list_files(*zip, error);
}

Status zip_walk(Zip *zip, ZipVisitor visit, void *context, Error *error) {
    for (zip->visited = 0; zip->visited < zip->order.count; zip->visited++)
        TRY(visit_file(zip, zip->order.items[zip->visited], visit, context, error));
    return TRAJDB_OK;
}

void zip_close(Zip *zip) {
    if (!zip)
        return;
    if (zip->handle)
        (void)unzClose(zip->handle); // read only, so nothing can be lost
    strings_free(&zip->names);
    ARRAY_FREE(zip->places);
    ARRAY_FREE(zip->order);
    free(zip);
}
