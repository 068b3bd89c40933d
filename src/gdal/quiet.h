#pragma once

#include <cpl_error.h>

#include <exception>
#include <new>

#include "base/error.h"

// While it lives, GDAL's messages on this thread are not printed, and its first failure is kept.
class Quiet {
  public:
    Quiet() {
        CPLPushErrorHandlerEx(keep, this);
    }
    ~Quiet() {
        CPLPopErrorHandler();
    }
    Quiet(const Quiet &) = delete;
    Quiet &operator=(const Quiet &) = delete;

    bool has_failed() const {
        return failure.status != TRAJDB_OK;
    }

    // Its message is `otherwise` if GDAL has given none.
    Status fail(const char *otherwise, Error *error) const {
        return has_failed() ? error_pass_on(&failure, error) : FAIL(error, TRAJDB_BAD_INPUT, "%s", otherwise);
    }

  private:
    Error failure{};

    static void CPL_STDCALL keep(CPLErr level, CPLErrorNum number, const char *message) {
        auto *quiet = static_cast<Quiet *>(CPLGetErrorHandlerUserData());
        if (level >= CE_Failure && !quiet->has_failed())
            error_set(&quiet->failure, number == CPLE_OutOfMemory ? TRAJDB_NO_MEMORY : TRAJDB_BAD_INPUT,
                      "%.200s", message);
    }
};

// Runs the work under a Quiet, and lets no exception reach C.
template <typename Work> Status quietly(Error *error, Work work) {
    try {
        Quiet quiet;
        return work(quiet);
    } catch (const std::bad_alloc &) {
        return FAIL(error, TRAJDB_NO_MEMORY, "out of memory in GDAL");
    } catch (const std::exception &failure) {
        return FAIL(error, TRAJDB_BAD_INPUT, "%.200s", failure.what());
    }
}
