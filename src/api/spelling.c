#include "api/spelling.h"

#include <stdio.h>
#include <string.h>

#include "api/sized.h"

static const char OPENING[] = "⟦";
static const char CLOSING[] = "⟧";

enum { LONGEST_MENTION = 96 };

static void spell_as_flag(void *context, const char *name, const char *value, char *text, size_t size) {
    (void)context;
    const size_t length = (size_t)snprintf(text, size, "%s%s", name[1] ? "--" : "-", name);
    for (char *underscore = text; (underscore = strchr(underscore, '_')) != NULL;)
        *underscore = '-';
    if (value && length < size)
        (void)snprintf(text + length, size - length, " %s", value);
}

// Spells the mention that starts at `start`, and returns its end. Returns NULL if it names no option.
static const char *spell_mention(const trajdb_observer *observer, const char *start, char *text,
                                 size_t size) {
    const char *inside = start + strlen(OPENING);
    const char *end = strstr(inside, CLOSING);
    if (!end || end - inside >= LONGEST_MENTION)
        return NULL;
    char name[LONGEST_MENTION];
    (void)snprintf(name, sizeof name, "%.*s", (int)(end - inside), inside);
    char *value = name;
    (void)strsep(&value, "=");
    if (!trajdb_option_named(name))
        return NULL;
    (observer->spell_option ? observer->spell_option : spell_as_flag)(observer->context, name, value, text,
                                                                      size);
    return end + strlen(CLOSING);
}

static void spell(const trajdb_observer *observer, const char *message, char *spelled, size_t size) {
    size_t length = 0;
    while (*message && length + 1 < size) {
        const bool opens = strncmp(message, OPENING, strlen(OPENING)) == 0;
        spelled[length] = '\0';
        const char *end = opens ? spell_mention(observer, message, spelled + length, size - length) : NULL;
        if (end) {
            length += strlen(spelled + length);
            message = end;
        } else {
            spelled[length++] = *message++;
        }
    }
    spelled[length] = '\0';
}

Status monitor_open(Monitor *monitor, const trajdb_observer *observer, Error *error) {
    *monitor = (Monitor){.spell = spell};
    return sized_read(&monitor->observer, sizeof *observer, observer, error);
}

Status spell_error(const Monitor *monitor, Status status, Error *error) {
    if (status != TRAJDB_OK) {
        const Error mentioning = *error;
        spell(&monitor->observer, mentioning.message, error->message, sizeof error->message);
    }
    return status;
}
