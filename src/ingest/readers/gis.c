// The reader for the formats that GDAL reads, and for Parquet, which the caller may have a better way to
// read.
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "ingest/gdal_module.h"
#include "ingest/readers/formats.h"
#include "ingest/readers/typed_table.h"
#include "ingest/source/zip.h"

enum { MOST_COMPANIONS = 4, NEEDED_COMPANIONS = 2 };

// No other driver is ever allowed, since some drivers follow references to other files or to the network.
typedef struct GisFormat {
    const char *driver, *extension, *title;
    const char *remedy; // where GDAL is missing
    // The extensions of the files beside it. It cannot do without the first two.
    const char *companions[MOST_COMPANIONS];
    bool is_a_workbook;
} GisFormat;

#define BY_OGR2OGR "convert it with ogr2ogr -t_srs EPSG:4326 out.geojson FILE"

static const GisFormat GEOPACKAGE = {"GPKG", "gpkg", "a GeoPackage", BY_OGR2OGR, {NULL}, false};
static const GisFormat SHAPEFILE = {
    "ESRI Shapefile", "shp", "a Shapefile", BY_OGR2OGR, {"shx", "dbf", "prj", "cpg"}, false};
static const GisFormat FLATGEOBUF = {"FlatGeobuf", "fgb", "a FlatGeobuf file", BY_OGR2OGR, {NULL}, false};
static const GisFormat WORKBOOK = {"XLSX", "xlsx", "a workbook", "save the sheet as CSV", {NULL}, true};
static const GisFormat PARQUET = {"Parquet", "parquet", "a Parquet file", NULL, {NULL}, false};

typedef struct Gis {
    Intake *intake;
    Source *source;
    const GisFormat *format;
    char path[PATH_MAX]; // empty if the file is held
    HeldFile held[1 + MOST_COMPANIONS];
    size_t held_count;
    Source companions[MOST_COMPANIONS];
    size_t companion_count; // that need closing

    const GdalModule *gdal;
    Dataset *dataset;
    size_t layer_count;
    StringList layer_names;
} Gis;

static Status in_file(const Gis *gis, Status status, Error *error) {
    if (status == TRAJDB_BAD_INPUT)
        error_prefix(error, "%s cannot be read as %s: ", gis->source->name, gis->format->title);
    return status;
}

// ---- Finding the files ----

static bool lies_beside(const char *path, const char *extension) {
    const Text stem = split_name(path).stem;
    char other[PATH_MAX];
    const int length = snprintf(other, sizeof other, "%.*s.%s", (int)stem.length, stem.bytes, extension);
    if (length >= (int)sizeof other || access(other, F_OK) == 0)
        return length < (int)sizeof other;
    for (char *at = other + stem.length + 1; *at; at++)
        *at = (char)(*at - 'a' + 'A');
    return access(other, F_OK) == 0;
}

static Status hold(Gis *gis, Source *source, const char *extension, Error *error) {
    TRY(source_hold_all(source, gis->format->title, error));
    gis->held[gis->held_count++] =
        (HeldFile){extension, source_unread(source).bytes, source_unread(source).length};
    return TRAJDB_OK;
}

static Status find_companion(Gis *gis, const char *extension, bool *is_there, Error *error) {
    *is_there = gis->path[0] && lies_beside(gis->path, extension);
    if (gis->path[0] || !gis->source->zip)
        return TRAJDB_OK;
    Source *companion = &gis->companions[gis->companion_count];
    const Status status = zip_open_companion(gis->source->zip, extension, companion, is_there, error);
    gis->companion_count += *is_there;
    TRY(status);
    return *is_there ? hold(gis, companion, extension, error) : TRAJDB_OK;
}

// GDAL picks some drivers by the extension, so a file of another name is held too.
static Status find_files(Gis *gis, Error *error) {
    Source *source = gis->source;
    const GisFormat *format = gis->format;
    char folder[PATH_MAX] = "";
    const bool has_a_path =
        source_is_plain(source) && !source->is_standard_input &&
        (format == &PARQUET || text_is(split_name(source->name).extension, format->extension));
    if (!has_a_path)
        TRY(hold(gis, source, format->extension, error));
    // GDAL gives a meaning to some starts of a path, such as "GPKG:".
    else if ((source->name[0] != '/' && !getcwd(folder, sizeof folder)) ||
             snprintf(gis->path, sizeof gis->path, "%s/./%s", folder, source->name) >= (int)sizeof gis->path)
        return FAIL(error, TRAJDB_IO_ERROR, "cannot read %s: its whole path is too long", source->name);
    for (size_t i = 0; i < MOST_COMPANIONS && format->companions[i]; i++) {
        bool is_there = false;
        TRY(find_companion(gis, format->companions[i], &is_there, error));
        if (!is_there && i < NEEDED_COMPANIONS)
            return FAIL(error, TRAJDB_BAD_INPUT, "%s is %s, and needs its .%s file beside it", source->name,
                        format->title, format->companions[i]);
    }
    return TRAJDB_OK;
}

// ---- Layers ----

// With `suits`, it only tells whether the layer has the columns that it would need.
static Status read_layer(Gis *gis, size_t layer, bool *suits, Error *error) {
    ArrowArrayStream stream;
    TypedTableFacts facts = {.has_header_in_rows = gis->format->is_a_workbook};
    TRY(in_file(gis, gis->gdal->stream(gis->dataset, layer, &stream, &facts.system, error), error));
    const Status status = suits ? typed_table_suits(gis->intake, &stream, facts, suits, error)
                                : typed_table_read(gis->intake, &stream, facts, error);
    stream.release(&stream);
    return status;
}

static Status list_layers(Gis *gis, bool with_geometry, size_t *last, Error *error) {
    for (size_t layer = 0; layer < gis->layer_count; layer++) {
        const LayerFacts facts = gis->gdal->describe(gis->dataset, layer);
        bool suits = with_geometry && facts.has_geometry && !facts.has_polygons;
        if (!with_geometry && (!facts.has_geometry || gis->intake->reads_attributes))
            TRY(read_layer(gis, layer, &suits, error));
        if (suits)
            TRY(strings_add(&gis->layer_names, text_of(facts.name), error));
        *last = suits ? layer : *last;
    }
    return TRAJDB_OK;
}

static Status refuse_among(const Gis *gis, const char *cause, Error *error) {
    Bytes list = {0};
    Status status = strings_list_some(&gis->layer_names, &list, error);
    if (status == TRAJDB_OK)
        status = FAIL(error, TRAJDB_BAD_INPUT, "%s: %s; choose with ⟦layer⟧ among %s", gis->source->name,
                      cause, list.items);
    ARRAY_FREE(list);
    return status;
}

static Status find_named_layer(Gis *gis, size_t *layer, Error *error) {
    gis->intake->option_uses |= USES_LAYER;
    for (*layer = 0; *layer < gis->layer_count; ++*layer) {
        const char *name = gis->gdal->describe(gis->dataset, *layer).name;
        if (strcmp(name, gis->intake->options->layer) == 0)
            return TRAJDB_OK;
        TRY(strings_add(&gis->layer_names, text_of(name), error));
    }
    return refuse_among(
        gis, gis->format->is_a_workbook ? "it has no sheet of that name" : "it has no layer of that name",
        error);
}

// If no layer suits, the first that has no geometry is read, so that the error lists its columns.
static Status choose_layer(Gis *gis, size_t *layer, Error *error) {
    Intake *intake = gis->intake;
    if (intake->options->layer)
        return find_named_layer(gis, layer, error);
    if (!intake->reads_attributes)
        TRY(list_layers(gis, true, layer, error));
    if (strings_count(&gis->layer_names) == 0)
        TRY(list_layers(gis, false, layer, error));
    if (strings_count(&gis->layer_names) > 1)
        return refuse_among(gis,
                            gis->format->is_a_workbook ? "several of its sheets could be meant"
                                                       : "several of its layers could be meant",
                            error);
    intake->file.is_foreign = strings_count(&gis->layer_names) == 0 &&
                              (gis->layer_count == 0 || gis->gdal->describe(gis->dataset, 0).has_geometry);
    return intake->file.is_foreign
               ? FAIL(error, TRAJDB_BAD_INPUT, "%s has no layer of points or lines", gis->source->name)
               : TRAJDB_OK;
}

// ---- Files ----

static Status lacks_a_reader(Gis *gis, Error *error) {
    const Error cause = *error;
    gis->source->is_binary = true;
    if (gis->format == &PARQUET)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "%s is a Parquet file, and reading it needs pyarrow, or a GDAL that has the Parquet "
                    "driver; use the trajdb that "
                    "pip install 'trajdb[parquet]' gives",
                    gis->source->name);
    return FAIL(error, TRAJDB_BAD_INPUT, "%s is %s, and reading it needs %s, or %s", gis->source->name,
                gis->format->title, cause.message, gis->format->remedy);
}

static Status read_through_hook(Gis *gis, Error *error) {
    const trajdb_input_hooks *hooks = gis->intake->hooks;
    if (!hooks->open_parquet)
        return TRAJDB_NOT_FOUND;
    ArrowArrayStream stream = {0};
    TRY(in_file(gis,
                hooks->open_parquet(hooks->context, gis->path[0] ? gis->path : NULL, gis->held[0].bytes,
                                    gis->held[0].length, &stream, error),
                error));
    const Status status =
        typed_table_read(gis->intake, &stream, (TypedTableFacts){.types_show_the_time = true}, error);
    if (stream.release)
        stream.release(&stream);
    return status;
}

static Status read_file(Gis *gis, Error *error) {
    const GisFormat *format = gis->format;
    // A fork has no hooks, and GDAL's drivers are kept to one thread.
    if (gis->intake->base)
        return FAIL(error, TRAJDB_INTERRUPTED, "this file is for the intake itself");
    if (format == &PARQUET) {
        TRY(find_files(gis, error));
        const Status status = read_through_hook(gis, error);
        if (status != TRAJDB_NOT_FOUND)
            return status;
    }
    error_set(error, TRAJDB_BAD_INPUT, "a GDAL that has its driver");
    if (gdal_module_load(&gis->gdal, error) != TRAJDB_OK || !gis->gdal->has_driver(format->driver))
        return lacks_a_reader(gis, error);
    if (format->is_a_workbook)
        TRY(zip_verify_all(gis->source, error));
    if (format != &PARQUET)
        TRY(find_files(gis, error));
    const DatasetSource source = {format->driver, gis->path[0] ? gis->path : NULL, gis->held, gis->held_count,
                                  format == &SHAPEFILE ? gis->source->encoding : NULL};
    TRY(in_file(gis, gis->gdal->open(&source, &gis->dataset, &gis->layer_count, error), error));
    size_t layer = 0;
    TRY(choose_layer(gis, &layer, error));
    return read_layer(gis, layer, NULL, error);
}

static Status read_as(const GisFormat *format, Intake *intake, Source *source, Error *error) {
    Gis gis = {.intake = intake, .source = source, .format = format};
    const Status status = read_file(&gis, error);
    if (gis.dataset)
        gis.gdal->close(gis.dataset);
    for (size_t i = 0; i < gis.companion_count; i++)
        source_close(&gis.companions[i]);
    strings_free(&gis.layer_names);
    return status;
}

Status geopackage_read(Intake *intake, Source *source, Error *error) {
    return read_as(&GEOPACKAGE, intake, source, error);
}

Status shapefile_read(Intake *intake, Source *source, Error *error) {
    return read_as(&SHAPEFILE, intake, source, error);
}

Status flatgeobuf_read(Intake *intake, Source *source, Error *error) {
    return read_as(&FLATGEOBUF, intake, source, error);
}

Status workbook_read(Intake *intake, Source *source, Error *error) {
    return read_as(&WORKBOOK, intake, source, error);
}

Status parquet_read(Intake *intake, Source *source, Error *error) {
    return read_as(&PARQUET, intake, source, error);
}
