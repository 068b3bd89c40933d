// The reader for GeoLife's .plt: six lines of preamble, and then a table with fixed columns.
#include "ingest/readers/formats.h"

enum { PREAMBLE_LINES = 6, DATUM_LINE = 2 };

Status plt_read(Intake *intake, Source *source, Error *error) {
    Text rest = source_unread(source);
    for (int line = 1; line <= PREAMBLE_LINES; line++) {
        const Text text = text_trim(text_take_line(&rest));
        if (line != DATUM_LINE || text_is(text, "wgs 84"))
            continue;
        TRY(source_require_text(source, text, DATUM_LINE, error));
        intake->file.is_foreign = true;
        return source_refuse(source, DATUM_LINE, "this is not GeoLife's .plt, whose second line is 'WGS 84'",
                             error);
    }
    source_consume_to(source, rest.bytes);
    const char *time = intake->options->time;
    const trajdb_ingest_options fixed = {
        .id = "none", .time = option_is_none(time) ? time : NULL, .columns = "lat,lon,-,-,-,date,time"};
    intake->file.is_recorded = true;
    return table_read_as(intake, source, &fixed, PREAMBLE_LINES + 1, error);
}
