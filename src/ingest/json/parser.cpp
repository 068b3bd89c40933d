#include "ingest/json/parser.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <nlohmann/json.hpp>

namespace {

// The library refuses a number that its type cannot hold. With this type it takes 1e999, which is how some
// programs write infinity.
using Json = nlohmann::basic_json<std::map, std::vector, std::string, bool, int64_t, uint64_t, long double>;

struct Cursor {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char *;
    using reference = char;

    JsonParser *parser;

    char operator*() const {
        return *parser->at;
    }
    Cursor &operator++() {
        parser->at++;
        return *this;
    }
    // A cursor is compared only with the end.
    bool operator!=(const Cursor & /*end*/) const {
        return parser->at < parser->end || parser->refill(parser);
    }
    bool operator==(const Cursor &end) const {
        return !(*this != end);
    }
};

struct Events {
    JsonParser *parser;
    bool is_malformed = false;

    bool emit(JsonEvent event, std::string_view text = "") const {
        return parser->emit(parser, event, text.data(), text.size());
    }

    template <typename Integer> bool emit_integer(Integer value) const {
        char digits[24];
        return emit(JSON_NUMBER, {digits, static_cast<size_t>(
                                              std::to_chars(digits, std::end(digits), value).ptr - digits)});
    }

    bool null() const {
        return emit(JSON_NULL);
    }
    bool boolean(bool value) const {
        return emit(JSON_BOOLEAN, value ? "true" : "false");
    }
    bool number_integer(int64_t value) const {
        return emit_integer(value);
    }
    bool number_unsigned(uint64_t value) const {
        return emit_integer(value);
    }
    // Before version 3.12, the library puts the locale's decimal comma into the text.
    bool number_float(long double /*value*/, const std::string &text) const {
        if (text.find(',') == std::string::npos)
            return emit(JSON_NUMBER, text);
        std::string with_point = text;
        std::replace(with_point.begin(), with_point.end(), ',', '.');
        return emit(JSON_NUMBER, with_point);
    }
    bool string(const std::string &text) const {
        return emit(JSON_STRING, text);
    }
    static bool binary(const Json::binary_t & /*bytes*/) {
        return false;
    }
    bool key(const std::string &text) const {
        return emit(JSON_KEY, text);
    }
    bool start_object(size_t /*count*/) const {
        return emit(JSON_OBJECT);
    }
    bool start_array(size_t /*count*/) const {
        return emit(JSON_ARRAY);
    }
    bool end_object() const {
        return emit(JSON_END);
    }
    bool end_array() const {
        return emit(JSON_END);
    }

    // The message has the form "[id] parse error at PLACE: CONTEXT - CAUSE; last read: 'TEXT'; expected
    // TOKEN".
    bool parse_error(size_t /*position*/, const std::string & /*token*/, const Json::exception &failure) {
        std::string_view cause = failure.what();
        cause = cause.substr(0, cause.find("; last read"));
        const size_t dash = cause.find(" - ");
        cause.remove_prefix(dash != std::string_view::npos ? dash + 3 : cause.find(' ') + 1);
        (void)std::snprintf(parser->complaint, sizeof parser->complaint, "%.*s",
                            static_cast<int>(cause.size()), cause.data());
        is_malformed = true;
        return false;
    }
};

} // namespace

JsonOutcome json_parser_run(JsonParser *parser) {
    try {
        Events events{parser};
        if (Json::sax_parse(Cursor{parser}, Cursor{parser}, &events, Json::input_format_t::json, false))
            return JSON_PARSED;
        return events.is_malformed ? JSON_MALFORMED : JSON_STOPPED;
    } catch (const std::exception &) {
        return JSON_OUT_OF_MEMORY;
    }
}
