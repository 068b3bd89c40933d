// The reader for Google's Timeline, as Android and iOS export it, and for the earlier Location History of
// Google Takeout. A file is one trajectory.
#include "base/calendar.h"
#include "ingest/cells/position.h"
#include "ingest/readers/json_kinds.h"

// A place and a time in the records of a list. Both are given by the start of their members' names.
typedef struct Sighting {
    const char *path, *place, *time;
    const char *text; // or NULL
} Sighting;

#define VISIT "visit.topCandidate.placeLocation"
#define OF_SEGMENTS(path)                                                                                    \
    {path, VISIT, "startTime", NULL}, {path, VISIT, "endTime", NULL},                                        \
        {path, "activity.start", "startTime", NULL}, {                                                       \
        path, "activity.end", "endTime", NULL                                                                \
    }

// clang-format off
static const Sighting SIGHTINGS[] = {
    // Android, and iOS, whose segments are at the top.
    {"semanticSegments.timelinePath", "point", "time", NULL},
    OF_SEGMENTS("semanticSegments"),
    {"rawSignals", "position", "position.timestamp", NULL},
    {"timelinePath", "point", "time", NULL},
    OF_SEGMENTS(""),

    // Takeout's Records.json, Timeline Edits.json and Semantic Location History.
    {"locations", "", "timestamp", NULL},
    {"timelineEdits", "rawSignal.signal.position.point", "rawSignal.signal.position.timestamp", NULL},
    {"timelineObjects", "placeVisit.location", "placeVisit.duration.startTimestamp", "placeVisit.location.name"},
    {"timelineObjects", "placeVisit.location", "placeVisit.duration.endTimestamp", "placeVisit.location.name"},
    {"timelineObjects", "activitySegment.startLocation", "activitySegment.duration.startTimestamp", NULL},
    {"timelineObjects", "activitySegment.endLocation", "activitySegment.duration.endTimestamp", NULL},
    {"timelineObjects.activitySegment.simplifiedRawPath.points", "", "timestamp", NULL},
};
// clang-format on

typedef struct Timeline {
    Intake *intake;
    bool has_segments;
} Timeline;

// The value of the member whose name is `start` with one of the lower-case endings, or else empty text. The
// ending "-" is none, and a dot before an ending does not matter.
static Text value_of(Members members, const char *start, const char *endings) {
    for (size_t i = 0; i < members.count; i++) {
        Member member = member_at(members, i);
        if (!text_take_prefix(&member.name, start))
            continue;
        text_take_prefix(&member.name, ".");
        if (text_is_among(member.name.length > 0 ? member.name : text_of("-"), endings))
            return member.value;
    }
    return text_of("");
}

// Either "47.1°, 9.5°" or "geo:47.1,9.5" in one member, or ten-millionths of a degree in two.
typedef struct Place {
    Text both, lat_e7, lon_e7;
} Place;

static Place place_of(const Record *record, const Sighting *sighting) {
    if (!text_equal(record->path, text_of(sighting->path)))
        return (Place){0};
    return (Place){sighting->place[0] ? value_of(record->members, sighting->place, "- latlng") : text_of(""),
                   value_of(record->members, sighting->place, "latitudee7 late7"),
                   value_of(record->members, sighting->place, "longitudee7 lnge7")};
}

bool is_in_a_timeline(const Record *record) {
    for (size_t i = 0; i < COUNT_OF(SIGHTINGS); i++) {
        Place place = place_of(record, &SIGHTINGS[i]);
        if (place.lat_e7.length > 0 ||
            (place.both.length > 0 && (record->path.length > 0 || text_take_prefix(&place.both, "geo:"))))
            return true;
    }
    return false;
}

// For some years, Google wrote negative numbers as if they had no sign.
static Status read_ten_millionths(Text text, double *degrees, Error *error) {
    TRY(degrees_parse(text, "  ", degrees, error));
    *degrees = (*degrees >= 0x1p31 && *degrees < 0x1p32 ? *degrees - 0x1p32 : *degrees) / 1e7;
    return TRAJDB_OK;
}

static Status read_place(Place place, Point *point, Error *error) {
    if (place.both.length == 0) {
        TRY(read_ten_millionths(place.lat_e7, &point->lat, error));
        return read_ten_millionths(place.lon_e7, &point->lon, error);
    }
    Text lat = {0};
    Text lon = {0};
    text_take_prefix(&place.both, "geo:");
    TRY(position_split(place.both, &lat, &lon, error));
    TRY(degrees_parse(lat, "ns", &point->lat, error));
    return degrees_parse(lon, "ew", &point->lon, error);
}

// iOS counts the minutes from the start of the segment.
static Status read_time(Intake *intake, const Record *record, const Sighting *sighting, int64_t *time_us,
                        Error *error) {
    const Text offset = value_of(record->members, "durationMinutesOffsetFromStartTime", "-");
    if (offset.length == 0)
        return intake_time(intake, value_of(record->members, sighting->time, "- ms"), record->line, time_us,
                           error);
    double minutes = 0;
    if (number_scan(offset.bytes, text_end(offset), &minutes) != text_end(offset) ||
        !(minutes >= 0 && minutes < 1e6))
        return FAIL(error, TRAJDB_BAD_INPUT, "'%s' is not a number of minutes", excerpt(offset).string);
    TRY(intake_time(intake, value_of(record->parent.members, "startTime", "-"), record->line, time_us,
                    error));
    return *time_us == TRAJDB_NO_TIME
               ? TRAJDB_OK
               : time_column_step(&intake->file.times, *time_us, (uint32_t)lround(60 * minutes), SECOND_US,
                                  time_us, error);
}

static Status take_sighting(Intake *intake, const Record *record, const Sighting *sighting, Place place,
                            Error *error) {
    Point point = {.keywords = text_of(""),
                   .text = sighting->text ? value_of(record->members, sighting->text, "-") : text_of("")};
    point.text.length = text_valid_length(point.text);
    TRY(read_place(place, &point, error));
    TRY(read_time(intake, record, sighting, &point.time_us, error));
    // One point with no time would leave the segments and their paths unsorted.
    if (point.time_us == TRAJDB_NO_TIME && !option_is_none(intake->options->time))
        return FAIL(error, TRAJDB_BAD_INPUT, "the place has no time");
    return intake_point(intake, &point, record->line, error);
}

static Status take_record(void *context, const Record *record, Error *error) {
    Timeline *timeline = context;
    Intake *intake = timeline->intake;
    // A visit to a shop is also listed as a visit to its mall.
    const Text level = value_of(record->members, "visit.hierarchyLevel", "-");
    if (level.length > 0 && !text_is(level, "0"))
        return TRAJDB_OK;
    for (const Sighting *sighting = SIGHTINGS; sighting < SIGHTINGS + COUNT_OF(SIGHTINGS); sighting++) {
        const Place place = place_of(record, sighting);
        if (place.both.length + place.lat_e7.length + place.lon_e7.length == 0)
            continue;
        const bool is_raw = strcmp(sighting->path, "rawSignals") == 0;
        if (is_raw && timeline->has_segments)
            return intake_note(intake, "the raw signals were ignored, since the segments have the same days",
                               error);
        timeline->has_segments |= !is_raw;
        if (take_sighting(intake, record, sighting, place, error) != TRAJDB_OK)
            TRY(intake_bad_row(intake, record->line, error));
    }
    return TRAJDB_OK;
}

static bool has_sightings(void *context, Text path) {
    (void)context;
    for (size_t i = 0; i < COUNT_OF(SIGHTINGS); i++)
        if (text_equal(path, text_of(SIGHTINGS[i].path)))
            return true;
    return false;
}

Status timeline_read(Intake *intake, Source *source, Error *error) {
    RecordWalk walk = {.context = &(Timeline){.intake = intake}, .take = take_record, .wants = has_sightings};
    return records_read(intake, &walk, source, error);
}
