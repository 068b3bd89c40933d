#include "ingest/cells/reference_system.h"

#include <stdio.h>

#include "base/array.h"
#include "ingest/cells/name_words.h"

// From the EPSG Geodetic Parameter Dataset 11.022, by IOGP: the systems in degrees from Greenwich that PROJ
// moves by at most 3 m when it converts them to WGS 84. To these come a few that it cannot convert, but that
// follow the same international frame, such as China's CGCS2000.
static const uint16_t LIKE_WGS84[] = {
    3823,  3824,  3888,  3889,  4017,  4019,  4023,  4030,  4040,  4046,  4074,  4075,  4080,  4081,  4126,
    4130,  4133,  4140,  4148,  4151,  4152,  4163,  4166,  4167,  4170,  4171,  4172,  4173,  4176,  4180,
    4189,  4190,  4258,  4269,  4283,  4326,  4327,  4329,  4339,  4341,  4343,  4345,  4347,  4349,  4351,
    4353,  4355,  4357,  4359,  4361,  4363,  4365,  4367,  4369,  4371,  4373,  4375,  4377,  4379,  4383,
    4386,  4388,  4463,  4466,  4469,  4470,  4480,  4482,  4483,  4490,  4557,  4558,  4612,  4617,  4619,
    4624,  4627,  4640,  4659,  4661,  4667,  4669,  4670,  4674,  4686,  4687,  4693,  4694,  4702,  4737,
    4742,  4747,  4749,  4750,  4755,  4757,  4758,  4759,  4761,  4762,  4763,  4764,  4765,  4883,  4885,
    4887,  4889,  4893,  4895,  4898,  4907,  4909,  4921,  4925,  4927,  4929,  4931,  4933,  4935,  4937,
    4939,  4941,  4943,  4945,  4947,  4949,  4951,  4953,  4955,  4957,  4959,  4961,  4963,  4965,  4967,
    4971,  4973,  4975,  4977,  4979,  4981,  4983,  4989,  4997,  4999,  5012,  5013,  5245,  5246,  5251,
    5252,  5263,  5264,  5323,  5324,  5340,  5342,  5353,  5354,  5359,  5360,  5364,  5365,  5370,  5371,
    5372,  5373,  5380,  5381,  5392,  5393,  5488,  5489,  5545,  5546,  5592,  5593,  5885,  5886,  6134,
    6135,  6318,  6319,  6321,  6322,  6324,  6325,  6364,  6365,  6667,  6668,  6705,  6706,  6782,  6783,
    7034,  7035,  7036,  7037,  7038,  7039,  7040,  7041,  7042,  7072,  7073,  7084,  7085,  7086,  7087,
    7088,  7133,  7138,  7139,  7372,  7373,  7657,  7659,  7661,  7663,  7665,  7685,  7686,  7797,  7798,
    7816,  7843,  7844,  7880,  7881,  7885,  7886,  7902,  7904,  7906,  7907,  7908,  7909,  7910,  7911,
    7912,  7915,  7917,  7919,  7921,  7923,  7925,  7927,  7929,  7931,  8085,  8086,  8231,  8232,  8235,
    8237,  8239,  8240,  8244,  8246,  8248,  8249,  8251,  8252,  8254,  8255,  8399,  8403,  8426,  8427,
    8430,  8431,  8449,  8542,  8684,  8685,  8698,  8699,  8817,  8818,  8860,  8888,  8899,  8900,  8901,
    8902,  8906,  8907,  8948,  8949,  8990,  8992,  8994,  8995,  8996,  8997,  8998,  8999,  9000,  9013,
    9014,  9018,  9019,  9053,  9054,  9055,  9056,  9057,  9059,  9060,  9061,  9062,  9063,  9064,  9065,
    9066,  9067,  9068,  9069,  9139,  9140,  9147,  9148,  9152,  9153,  9293,  9294,  9308,  9309,  9332,
    9333,  9379,  9380,  9469,  9470,  9701,  9702,  9754,  9755,  9776,  9777,  9778,  9779,  9781,  9782,
    9783,  9784,  9989,  9990,  10177, 10178, 10283, 10284, 10298, 10299, 10300, 10307, 10309, 10310, 10311,
    10312, 10327, 10328, 10413, 10414, 10474, 10475, 10570, 10571, 10605, 10606, 10670, 10671, 10672, 10673,
    20040, 20041, 20045, 20046,
};

static int compare_codes(const void *left, const void *right) {
    return *(const uint16_t *)left - *(const uint16_t *)right;
}

// EPSG numbers its systems from 2000 up, and most of the older datums from 4000 to 4999.
static SystemKind kind_of_code(unsigned long code) {
    const uint16_t key = (uint16_t)MIN(code, UINT16_MAX);
    if (bsearch(&key, LIKE_WGS84, COUNT_OF(LIKE_WGS84), sizeof key, compare_codes))
        return SYSTEM_LIKE_WGS84;
    return code < 2000                   ? SYSTEM_UNKNOWN
           : code >= 4000 && code < 5000 ? SYSTEM_OTHER_DATUM
                                         : SYSTEM_OTHER_CODE;
}

static bool mentions(const Excerpt *words, const char *names) {
    Excerpt joined = {{0}};
    char *end = joined.string;
    for (const char *at = words->string; *at; at++)
        if (*at != ' ')
            *end++ = *at;
    Text rest = text_of(names);
    for (Text name; text_take_field(&rest, ' ', &name);)
        if (memmem(joined.string, (size_t)(end - joined.string), name.bytes, name.length))
            return true;
    return false;
}

SystemKind reference_system_kind(Text name) {
    const Excerpt words = name_words(name);
    const Text code = last_word(&words);
    if (are_digits(code) && (code.bytes == words.string || words_include(&words, "epsg srid")))
        return kind_of_code(strtoul(code.bytes, NULL, 10));
    if (mentions(&words,
                 "nad27 nad1927 ed50 osgb tokyo gcj02 bd09 agd66 agd84 pulkovo sad69 dhdn potsdam ch1903 "
                 "nzgd49 beijing54 xian80 twd67"))
        return SYSTEM_OTHER_DATUM;
    if (mentions(&words, "utm mercator"))
        return SYSTEM_OTHER_CODE;
    return mentions(&words, "crs84 crs83 wgs84 wgs1984 nad83 etrs89 gda94 gda2020") ? SYSTEM_LIKE_WGS84
                                                                                    : SYSTEM_UNKNOWN;
}

bool reference_system_needs_no_conversion(Text system) {
    const bool is_a_code = strcspn(excerpt(system).string, " +[{") == system.length;
    return is_a_code && reference_system_kind(system) == SYSTEM_LIKE_WGS84;
}

Excerpt reference_system_title(Text system) {
    const char *key = memmem(system.bytes, system.length, "\"name\"", strlen("\"name\""));
    Text rest = key ? text_between(key + strlen("\"name\""), text_end(system)) : system;
    Text name = system;
    text_take_field(&rest, '"', &name);
    text_take_field(&rest, '"', &name);
    return excerpt(name);
}

Status reference_system_refuse(Text name, Error *error) {
    return FAIL(error, TRAJDB_BAD_INPUT,
                "the coordinates are in %s, not in WGS 84 degrees; to convert them, give its code as in "
                "⟦crs=EPSG:32633⟧",
                excerpt(name).string);
}

Status reference_system_check_srid(uint32_t srid, Error *error) {
    if (srid == 0 || kind_of_code(srid) == SYSTEM_LIKE_WGS84)
        return TRAJDB_OK;
    char name[32];
    (void)snprintf(name, sizeof name, "SRID %u", srid);
    return reference_system_refuse(text_of(name), error);
}
