#include "ingest/time/zone.h"

#include <cctz/civil_time.h>
#include <cctz/time_zone.h>
#include <cstring>
#include <exception>
#include <map>
#include <mutex>
#include <string>

struct NamedZone {
    cctz::time_zone rules;
};

namespace {

constexpr int64_t SECOND_US = 1000000;

int64_t whole_seconds(int64_t time_us) {
    return time_us / SECOND_US - (time_us % SECOND_US < 0 ? 1 : 0);
}

// The library would also take a path, and names of its own such as "localtime" and "libc:UTC".
bool is_a_zones_name(const std::string &name) {
    static const char ALLOWED[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789/_-+";
    return name[0] >= 'A' && name[0] <= 'Z' && std::strspn(name.c_str(), ALLOWED) == name.size();
}

} // namespace

const NamedZone *zone_named(const char *name, size_t length) {
    try {
        static std::mutex lock;
        // It is never freed, since a thread may still run while the process exits.
        static auto *const zones = new std::map<std::string, NamedZone>;
        const std::string key(name, length);
        NamedZone zone;
        if (!is_a_zones_name(key) || !cctz::load_time_zone(key, &zone.rules))
            return nullptr;
        const std::lock_guard<std::mutex> held(lock);
        return &zones->emplace(key, zone).first->second;
    } catch (const std::exception &) {
        return nullptr;
    }
}

int64_t zone_offset_us(const NamedZone *zone, int64_t time_us) {
    const cctz::time_point<cctz::seconds> instant{cctz::seconds(whole_seconds(time_us))};
    return zone->rules.lookup(instant).offset * SECOND_US;
}

Readings zone_readings(const NamedZone *zone, int64_t clock_us) {
    const int64_t seconds = whole_seconds(clock_us);
    const int64_t fraction_us = clock_us - seconds * SECOND_US;
    const cctz::time_zone::civil_lookup found = zone->rules.lookup(cctz::civil_second(1970) + seconds);
    return {found.pre.time_since_epoch().count() * SECOND_US + fraction_us,
            found.post.time_since_epoch().count() * SECOND_US + fraction_us};
}
