// Flipped bytes and cut files. TRAJDB_TEST_STRIDE=1 tries every byte.
#include "faulty_vfs.h"
#include "scene.h"

enum { TRACKS = 60, PAGE_BYTES = 4096 };

typedef struct Sound {
    Bytes file, all, answers;
    Bytes tracks[TRACKS];
    char ids[TRACKS][8];
    size_t partly_saved; // cases in which some trajectories were lost and some exported
} Sound;

static Status export_ids(const char *const *ids, size_t count, Bytes *text) {
    return print_export(&(trajdb_selection){sizeof(trajdb_selection), ids, count, false, NULL, NULL}, text);
}

// It has a dictionary, chunks and a loose chunk.
static Sound *make_sound_database(void) {
    static Sound sound;
    ingest_visits((Visits){0, TRACKS - 1, 500, 1});
    ingest_visits((Visits){TRACKS - 1, 1, 5, 1});
    sound = (Sound){.file = read_file(DB_PATH)};
    assert_ok(print_export(NULL, &sound.all));
    assert_ok(print_answers(&sound.answers));
    for (unsigned track = 0; track < TRACKS; track++) {
        (void)snprintf(sound.ids[track], sizeof sound.ids[track], "t%u", track);
        assert_ok(export_ids((const char *[]){sound.ids[track]}, 1, &sound.tracks[track]));
    }
    write_visits((Visits){TRACKS, 1, 500, 1});
    return &sound;
}

static void sound_free(Sound *sound) {
    ARRAY_FREE(sound->file);
    ARRAY_FREE(sound->all);
    ARRAY_FREE(sound->answers);
    for (size_t track = 0; track < TRACKS; track++)
        ARRAY_FREE(sound->tracks[track]);
}

// Frees the text.
static bool is_right(Status status, Bytes *text, Bytes expected) {
    if (status != TRAJDB_BAD_DATABASE) {
        assert_ok(status);
        assert_true(text_equal(text_in(*text), text_in(expected)));
    }
    ARRAY_FREE(*text);
    return status == TRAJDB_OK;
}

typedef struct Findings {
    const Sound *sound;
    bool is_lost[TRACKS], is_saved[TRACKS];
} Findings;

static size_t track_named(const Sound *sound, const char *id) {
    size_t track = 0;
    while (track < TRACKS && strcmp(id, sound->ids[track]) != 0)
        track++;
    return track;
}

static int note_problem(void *context, const trajdb_problem *problem) {
    Findings *findings = context;
    if (problem->is_lost && track_named(findings->sound, problem->id) < TRACKS)
        findings->is_lost[track_named(findings->sound, problem->id)] = true;
    return 0;
}

static int note_saved(void *context, const trajdb_trajectory *trajectory) {
    Findings *findings = context;
    const size_t track = track_named(findings->sound, trajectory->id);
    Bytes text = {0};
    assert_true(track < TRACKS);
    print_trajectory(&text, trajectory);
    findings->is_saved[track] = is_right(TRAJDB_OK, &text, findings->sound->tracks[track]);
    return 0;
}

// Each trajectory is named as lost or can be exported, unless the names are damaged too. Returns check's
// status.
static Status account_for_all(Sound *sound, trajdb *db, bool may_lose_names) {
    Findings findings = {.sound = sound};
    trajdb_check_report report = {.size = sizeof report};
    const Status checked = trajdb_check(db, note_problem, &findings, &report, &test_error);
    if (checked != TRAJDB_BAD_DATABASE)
        assert_ok(checked);
    const trajdb_selection all = {.size = sizeof all, .skip_damaged = true};
    const Status saved = trajdb_export(db, &all, note_saved, &findings, &test_error);
    if (saved != TRAJDB_BAD_DATABASE || report.trajectories_sound > 0)
        assert_ok(saved);
    if (saved)
        puts(test_error.message);
    const char *not_lost[TRACKS];
    size_t count = 0;
    for (size_t track = 0; track < TRACKS; track++) {
        if (!findings.is_lost[track] && !findings.is_saved[track] && !may_lose_names)
            fail_msg("t%zu is neither exported nor named as lost", track);
        assert_false(findings.is_saved[track] && findings.is_lost[track]);
        if (findings.is_saved[track])
            not_lost[count++] = sound->ids[track];
    }
    assert_int_equal(count, report.trajectories_sound);

    if (count > 0) {
        Bytes text = {0};
        assert_ok(export_ids(not_lost, count, &text));
        ARRAY_FREE(text);
    }
    sound->partly_saved += count > 0 && count < TRACKS;
    return checked;
}

static void expect_error_or_right_answers(Sound *sound, Text damaged, bool may_lose_names) {
    write_file(DB_PATH, damaged);
    Bytes text = {0};
    const bool answers = is_right(print_answers(&text), &text, sound->answers);
    const bool exports = is_right(print_export(NULL, &text), &text, sound->all);
    trajdb *db = NULL;
    Status checked = trajdb_open(DB_PATH, 0, NULL, &db, &test_error);
    assert_true(checked == TRAJDB_OK || (checked == TRAJDB_BAD_DATABASE && may_lose_names));
    if (db)
        checked = account_for_all(sound, db, may_lose_names);
    trajdb_close(db);
    assert_true(checked != TRAJDB_OK || (answers && exports));

    // A write is refused, or loses nothing.
    const Status written = ingest_csv(TRAJDB_IF_STORED_FAIL);
    if (written == TRAJDB_OK) {
        assert_ok(delete_tracks(TRACKS, 1));
        assert_true(is_right(print_export(NULL, &text), &text, sound->all));
    } else {
        text = read_file(DB_PATH);
        assert_true(text_equal(text_in(text), damaged));
        ARRAY_FREE(text);
    }
}

static void flipped_bytes(void **state) {
    (void)state;
    Sound *sound = make_sound_database();
    const char *given = getenv("TRAJDB_TEST_STRIDE");
    const size_t stride = given ? strtoul(given, NULL, 10) : 151;
    for (size_t at = 0; at < sound->file.count; at++) {
        // Each page starts with SQLite's own bookkeeping, where every byte counts.
        if (at % PAGE_BYTES >= 12 && at % stride != 0)
            continue;
        unsigned char *byte = (unsigned char *)&sound->file.items[at];
        const unsigned char flip = (unsigned char)(1 << (at / stride + at / PAGE_BYTES) % 8);
        *byte ^= flip;
        expect_error_or_right_answers(sound, text_in(sound->file), at < PAGE_BYTES);
        *byte ^= flip;
    }
    assert_true(sound->partly_saved > 30);
    sound_free(sound);
}

static void cut_files(void **state) {
    (void)state;
    Sound *sound = make_sound_database();
    for (size_t lost = 1; lost < sound->file.count;
         lost = lost == 1 ? PAGE_BYTES / 4 : lost + PAGE_BYTES / 4) {
        expect_error_or_right_answers(sound, (Text){sound->file.items, sound->file.count - lost}, true);
        assert_int_equal(check_database(), TRAJDB_BAD_DATABASE);
    }
    assert_true(sound->partly_saved > 0);
    sound_free(sound);
}

int main(void) {
    faulty_vfs_install();
    const struct CMUnitTest tests[] = {IN_SCENE(flipped_bytes), IN_SCENE(cut_files)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
