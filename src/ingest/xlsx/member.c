#include "ingest/xlsx/member.h"

static const char *without_prefix(const char *name) {
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *attribute_named(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2)
        if (strcmp(without_prefix(attributes[0]), name) == 0)
            return attributes[1];
    return "";
}

static void after_event(BookMember *member, Status status) {
    member->stalled_bytes = 0;
    member->status = status;
    if (status != TRAJDB_OK)
        (void)XML_StopParser(member->parser, XML_FALSE); // it fails only if it has stopped already
}

static Status refuse(const BookMember *member, const char *cause) {
    return FAIL(member->error, TRAJDB_BAD_INPUT, "%s: the workbook %s", member->source.name, cause);
}

static void on_start(void *context, const XML_Char *name, const XML_Char **attributes) {
    BookMember *member = context;
    member->text.count = 0;
    if (member->status == TRAJDB_OK)
        after_event(member,
                    ++member->depth > MAX_NESTING
                        ? refuse(member, "is past the limit of 100 levels of nesting")
                        : member->open(member->context, without_prefix(name), attributes, member->error));
}

static void on_end(void *context, const XML_Char *name) {
    BookMember *member = context;
    member->depth--;
    if (member->status == TRAJDB_OK && member->close)
        after_event(member, member->close(member->context, without_prefix(name),
                                          (Text){member->text.items, member->text.count}, member->error));
}

static void on_text(void *context, const XML_Char *text, int length) {
    BookMember *member = context;
    if (member->status == TRAJDB_OK)
        after_event(member, member->text.count > MAX_VALUE_BYTES
                                ? refuse(member, "has a value past the limit of 32 MiB")
                                : bytes_append(&member->text, text, (size_t)length, member->error));
}

Status member_open(BookMember *member, Zip *zip, const char *name, Error *error) {
    const Status status = zip_open_named(zip, name, &member->source, error);
    if (status == TRAJDB_NOT_FOUND)
        return FAIL(error, TRAJDB_BAD_INPUT, "%s: the workbook is damaged, and lacks %s", zip_name(zip),
                    excerpt(text_of(name)).string);
    TRY(status);
    TRY(ARRAY_RESERVE(member->text, 1, error));
    member->parser = XML_ParserCreate(NULL);
    if (!member->parser)
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory for %s", member->source.name);
    XML_SetUserData(member->parser, member);
    XML_SetElementHandler(member->parser, on_start, on_end);
    XML_SetCharacterDataHandler(member->parser, on_text);
    return TRAJDB_OK;
}

Status member_parse_more(BookMember *member, Error *error) {
    Source *source = &member->source;
    member->error = error;
    TRY(source_fill_for_parser(source, member->stalled_bytes, 1, error));
    const Text piece = source_unread(source);
    member->stalled_bytes += piece.length;
    member->has_ended = source_ended(source);
    const bool is_parsed =
        XML_Parse(member->parser, piece.bytes, (int)piece.length, member->has_ended) == XML_STATUS_OK;
    source_consume_to(source, text_end(piece));
    TRY(member->status);
    const enum XML_Error code = XML_GetErrorCode(member->parser);
    if (code == XML_ERROR_NO_MEMORY)
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory for %s", source->name);
    return is_parsed ? TRAJDB_OK
                     : FAIL(error, TRAJDB_BAD_INPUT, "%s: the workbook is damaged: %s", source->name,
                            XML_ErrorString(code));
}

void member_close(BookMember *member) {
    source_close(&member->source);
    if (member->parser)
        XML_ParserFree(member->parser);
    ARRAY_FREE(member->text);
}

Status member_read(BookMember member, Zip *zip, const char *name, Error *error) {
    Status status = member_open(&member, zip, name, error);
    while (status == TRAJDB_OK && !member.has_ended)
        status = member_parse_more(&member, error);
    member_close(&member);
    return status;
}
