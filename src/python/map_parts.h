// The parts of map/page.h, from which python/trajdb/_maps.py makes a page.
#pragma once

#include "python/arguments.h"

// page_halves() gives the page's start and its end.
PyObject *map_page_halves(PyObject *module, PyObject *nothing);

// pack_degrees(bytes of float64) and pack_times(bytes of int64 microseconds) give a str.
PyObject *map_pack_degrees(PyObject *module, PyObject *bytes);
PyObject *map_pack_times(PyObject *module, PyObject *bytes);

// measure_json(name, alpha, max_dist_m, eps_m) gives a str, and names_tiles(url) a bool.
PyObject *map_measure_json(PyObject *module, PyObject *arguments);
PyObject *map_names_tiles(PyObject *module, PyObject *arguments);
