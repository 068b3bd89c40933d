// The reader for the formats that GDAL reads, and for Parquet, which the caller may have a better way to
// read.
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "ingest/gdal_module.h"
#include "ingest/readers/formats.h"
#include "ingest/readers/layers.h"
#include "ingest/readers/typed_table.h"
#include "ingest/source/zip.h"

enum { MOST_COMPANIONS = 4, NEEDED_COMPANIONS = 2 };

// No other driver is ever allowed, since some drivers follow references to other files or to the network.
typedef struct GisFormat {
    const char *driver, *extension, *title;
    const char *remedy; // where GDAL is missing
    // The extensions of the files beside it. It cannot do without the first two.
    const char *companions[MOST_COMPANIONS];
} GisFormat;

#define BY_OGR2OGR "convert it with ogr2ogr -t_srs EPSG:4326 out.geojson FILE"

static const GisFormat GEOPACKAGE = {"GPKG", "gpkg", "a GeoPackage", BY_OGR2OGR, {NULL}};
static const GisFormat SHAPEFILE = {
    "ESRI Shapefile", "shp", "a Shapefile", BY_OGR2OGR, {"shx", "dbf", "prj", "cpg"}};
static const GisFormat FLATGEOBUF = {"FlatGeobuf", "fgb", "a FlatGeobuf file", BY_OGR2OGR, {NULL}};
static const GisFormat PARQUET = {"Parquet", "parquet", "a Parquet file", NULL, {NULL}};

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
    Source *companion = &gis->companions[gis->companion_count++];
    const Status status = zip_open_companion(gis->source->zip, extension, companion, error);
    *is_there = status != TRAJDB_NOT_FOUND;
    return status == TRAJDB_OK ? hold(gis, companion, extension, error) : *is_there ? status : TRAJDB_OK;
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
    TypedTableFacts facts = {.is_in_spatial_order =
                                 gis->gdal->describe(gis->dataset, layer).is_in_spatial_order};
    TRY(in_file(gis, gis->gdal->stream(gis->dataset, layer, &stream, &facts.system, error), error));
    const Status status = suits ? typed_table_suits(gis->intake, &stream, suits, error)
                                : typed_table_read(gis->intake, &stream, facts, error);
    stream.release(&stream);
    return status;
}

static Status has_points_or_lines(void *context, size_t layer, bool *suits, Error *error) {
    (void)error;
    const Gis *gis = context;
    const LayerFacts facts = gis->gdal->describe(gis->dataset, layer);
    *suits = facts.has_geometry && !facts.has_polygons && !gis->intake->reads_attributes;
    return TRAJDB_OK;
}

static Status has_the_columns(void *context, size_t layer, bool *suits, Error *error) {
    Gis *gis = context;
    *suits = false;
    return gis->gdal->describe(gis->dataset, layer).has_geometry && !gis->intake->reads_attributes
               ? TRAJDB_OK
               : read_layer(gis, layer, suits, error);
}

static Status choose_layer(Gis *gis, size_t *layer, Error *error) {
    Intake *intake = gis->intake;
    for (size_t number = 0; number < gis->layer_count; number++)
        TRY(strings_add(&gis->layer_names, text_of(gis->gdal->describe(gis->dataset, number).name), error));
    TRY(layer_choose(intake, &gis->layer_names, "layer", has_points_or_lines, gis, layer, error));
    if (*layer == NO_NUMBER)
        TRY(layer_choose(intake, &gis->layer_names, "layer", has_the_columns, gis, layer, error));
    intake->file.is_foreign = *layer == NO_NUMBER;
    if (intake->file.is_foreign)
        return FAIL(error, TRAJDB_BAD_INPUT, "%s has no layer %s", gis->source->name,
                    intake->reads_attributes ? "with an id" : "of points or lines");
    return TRAJDB_OK;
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
    TRY(intake_refuse_a_copy(gis->intake, error));
    if (format == &PARQUET) {
        TRY(find_files(gis, error));
        const Status status = read_through_hook(gis, error);
        if (status != TRAJDB_NOT_FOUND)
            return status;
    }
    error_set(error, TRAJDB_BAD_INPUT, "a GDAL that has its driver");
    if (gdal_module_load(&gis->gdal, error) != TRAJDB_OK || !gis->gdal->has_driver(format->driver))
        return lacks_a_reader(gis, error);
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

Status parquet_read(Intake *intake, Source *source, Error *error) {
    return read_as(&PARQUET, intake, source, error);
}
