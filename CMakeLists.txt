cmake_minimum_required(VERSION 3.18)
file(STRINGS include/trajdb.h version REGEX "^#define TRAJDB_VERSION ")
string(REGEX MATCH "[0-9.]+" version ${version})
project(trajdb VERSION ${version} DESCRIPTION "Exact trajectory similarity search, by place and by keywords"
        LANGUAGES C CXX)

include(GNUInstallDirs)

set(TRAJDB_CUDA AUTO CACHE STRING "Build the GPU module: ON, OFF, or AUTO for wherever a recent nvcc is found")
set(TRAJDB_GDAL AUTO CACHE STRING "Build the GDAL module: ON, OFF, or AUTO for wherever a recent GDAL is found")
set(TRAJDB_TESTS AUTO CACHE STRING "Build the tests: ON, OFF, or AUTO for wherever cmocka and pytest are found")
option(TRAJDB_PYTHON "Compile the Python module too, for the linters; pip is what installs it" OFF)
option(TRAJDB_WERROR "Treat warnings as errors" OFF)
set(TRAJDB_SANITIZE OFF CACHE STRING "ON for AddressSanitizer with UndefinedBehaviorSanitizer, or THREAD for ThreadSanitizer")
option(TRAJDB_CCACHE "Compile through ccache, if it is installed" OFF)
option(TRAJDB_FUZZ "Build the fuzzer, which needs Clang" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# With paths relative to the source folder, a copy of it elsewhere, as for a wheel, gets the same objects.
find_program(program_ccache ccache)
if(TRAJDB_CCACHE AND program_ccache)
  foreach(language C CXX CUDA)
    set(CMAKE_${language}_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${program_ccache})
  endforeach()
endif()

# Fusing a multiply and an add would break the bit-for-bit agreement of the back ends.
set(host_flags -ffp-contract=off -fno-math-errno -fno-semantic-interposition
               -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat-security -Werror=switch)
if(TRAJDB_WERROR)
  list(APPEND host_flags -Werror)
endif()
if(TRAJDB_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  if(TRAJDB_SANITIZE STREQUAL "THREAD")
    set(sanitizers -fsanitize=thread)
  endif()
  list(APPEND host_flags ${sanitizers} -O1 -g -fno-omit-frame-pointer)
  add_link_options(${sanitizers})
endif()
if(TRAJDB_FUZZ)
  list(APPEND host_flags -fsanitize=fuzzer-no-link)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${host_flags}>")
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
include_directories(include src)

# ---- Dependencies ----

function(require variable)
  if(NOT ${variable})
    message(FATAL_ERROR "${variable} was not found. On Debian or Ubuntu, run scripts/install-deps.sh")
  endif()
endfunction()

find_package(Threads REQUIRED)
foreach(pair sqlite3:sqlite3 zstd:zstd z:zlib expat:expat xxhash:xxhash utf8proc:utf8proc
             cctz:cctz/time_zone minizip:minizip/unzip popt:popt)
  string(REGEX MATCH "(.*):(.*)" pair ${pair})
  set(name ${CMAKE_MATCH_1})
  set(header ${CMAKE_MATCH_2}.h)
  find_library(library_${name} ${name})
  find_path(header_${name} ${header})
  require(library_${name})
  require(header_${name})
  include_directories(SYSTEM ${header_${name}})
endforeach()
file(STRINGS ${header_sqlite3}/sqlite3.h sqlite_version REGEX "^#define SQLITE_VERSION ")
string(REGEX MATCH "[0-9.]+" sqlite_version "${sqlite_version}")
if(sqlite_version VERSION_LESS 3.34)
  message(FATAL_ERROR "trajdb needs SQLite 3.34 or later, but ${header_sqlite3}/sqlite3.h is from ${sqlite_version}")
endif()
find_path(header_fast_float fast_float/fast_float.h)
find_path(header_json nlohmann/json.hpp)
require(header_fast_float)
require(header_json)
include_directories(SYSTEM ${header_fast_float} ${header_json})

# ---- The library ----

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS schema/v2.sql)
file(READ schema/v2.sql schema)
string(REPLACE "\n" "\\n" schema "${schema}")
file(CONFIGURE OUTPUT generated/schema_v2.h CONTENT "#define SCHEMA_V2 \"@schema@\"\n" @ONLY)

include_directories(${CMAKE_CURRENT_BINARY_DIR}/generated)

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS
     src/api/*.c src/base/*.c src/base/*.cpp src/cpu/*.c src/explain/*.c src/groups/*.c
     src/ingest/*.c src/ingest/*.cpp src/pack/*.c src/query/*.c src/questions/*.c src/selftest/*.c)
file(GLOB kernel_sources CONFIGURE_DEPENDS src/cpu/kernels/*.c)
# Each module carries its own copy of these.
file(GLOB support_sources src/base/array.c src/base/error.c src/base/monitor.c src/pack/block.c)
add_library(support OBJECT ${support_sources})
set_target_properties(support PROPERTIES C_VISIBILITY_PRESET hidden)
list(REMOVE_ITEM engine_sources ${support_sources} ${kernel_sources})
add_library(engine_objects OBJECT ${engine_sources})
set_source_files_properties(src/base/assertion.c PROPERTIES COMPILE_DEFINITIONS TRAJDB_ASSERTS=$<BOOL:${TRAJDB_SANITIZE}>)

# All of the library but the store, which the SQL extension compiles in its own way.
add_library(engine INTERFACE)
target_sources(engine INTERFACE $<TARGET_OBJECTS:engine_objects> $<TARGET_OBJECTS:support>)
set(engine_libraries ${library_zstd} ${library_xxhash} ${library_utf8proc} ${library_z} ${library_expat}
                     ${library_cctz} ${library_minizip} Threads::Threads ${CMAKE_DL_LIBS} m)
target_link_libraries(engine INTERFACE ${engine_libraries})

# The vector kernels, once for each instruction set. The best one is picked at run time.
function(add_kernels instructions)
  add_library(kernels_${instructions} OBJECT ${kernel_sources})
  target_compile_definitions(kernels_${instructions} PRIVATE INSTRUCTIONS=${instructions})
  # With less unrolling, their small arrays would stay in memory, where a sanitizer checks every access.
  target_compile_options(kernels_${instructions} PRIVATE ${ARGN} $<$<BOOL:${TRAJDB_SANITIZE}>:-O3>)
  target_sources(engine INTERFACE $<TARGET_OBJECTS:kernels_${instructions}>)
endfunction()
add_kernels(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_kernels(avx2 -mavx2 -mfma)
  add_kernels(avx512 -mavx512f -mavx512bw -mavx512vl -mfma)
endif()

function(export_only target pattern)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/generated/${target}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${pattern}; local: *; };\n")
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
endfunction()

# For a target that gets installed. If its search path for libraries had to change then, CMake would make room
# by adding empty entries, and the loader takes an empty entry for the current folder.
function(link_as_installed)
  set_target_properties(${ARGN} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

file(GLOB_RECURSE store_sources CONFIGURE_DEPENDS src/store/*.c)
add_library(store OBJECT ${store_sources})

add_library(library SHARED)
target_link_libraries(library PRIVATE engine store ${library_sqlite3})
export_only(library "trajdb_*")
# SQLite keeps a pointer to the library's VFS, so the library must not be unloaded.
target_link_options(library PRIVATE LINKER:-z,nodelete)
set_target_properties(library PROPERTIES OUTPUT_NAME trajdb EXPORT_NAME trajdb)
# The interface only grows, so the name that programs link by stays. A wheel cannot hold the links to it.
if(NOT SKBUILD)
  set_target_properties(library PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
endif()

# The library with its insides visible, for the tests and for the program that measures a device's costs.
add_library(trajdb_core STATIC EXCLUDE_FROM_ALL)
target_link_libraries(trajdb_core PRIVATE engine store ${library_sqlite3})
add_executable(measure_costs EXCLUDE_FROM_ALL bench/costs.c)
target_link_libraries(measure_costs PRIVATE trajdb_core)
add_executable(ends_and_box EXCLUDE_FROM_ALL bench/ends_and_box.c)
target_link_libraries(ends_and_box PRIVATE m)
add_executable(warm_handle EXCLUDE_FROM_ALL bench/warm_handle.c)
target_link_libraries(warm_handle PRIVATE library)
add_executable(conditions EXCLUDE_FROM_ALL bench/conditions.c)
target_link_libraries(conditions PRIVATE library ${library_sqlite3})
add_custom_target(bench_programs DEPENDS measure_costs ends_and_box warm_handle conditions)

# ---- The program ----

add_subdirectory(src/map)
file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX "/main.c$")
add_library(cli STATIC ${cli_sources} $<TARGET_OBJECTS:map_page>)
target_link_libraries(cli PUBLIC library ${library_popt} ${library_utf8proc} m)
add_library(cli_main OBJECT src/cli/main.c)
# The first runs in the build folder, and the second is what gets installed: see link_as_installed.
foreach(program trajdb trajdb_to_install)
  add_executable(${program} $<TARGET_OBJECTS:cli_main>)
  target_link_libraries(${program} PRIVATE cli)
endforeach()
set_target_properties(trajdb_to_install PROPERTIES OUTPUT_NAME trajdb RUNTIME_OUTPUT_DIRECTORY to_install)
add_dependencies(trajdb trajdb_to_install)

add_executable(write_manual src/cli/manual/write_manual.c)
target_link_libraries(write_manual PRIVATE cli)
add_custom_command(OUTPUT trajdb.1 COMMAND write_manual > trajdb.1 DEPENDS write_manual)
add_custom_target(manual ALL DEPENDS trajdb.1)

# ---- SQL and Python ----

add_library(collect OBJECT src/collect/collection.c)

add_library(store_on_host OBJECT ${store_sources})
target_compile_definitions(store_on_host PRIVATE TRAJDB_SQL_EXTENSION)
set_target_properties(store_on_host PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # the linter need not read it twice

file(GLOB sql_sources CONFIGURE_DEPENDS src/sql/*.c)
add_library(trajdb_sqlite MODULE ${sql_sources})
target_link_libraries(trajdb_sqlite PRIVATE engine store_on_host collect)
export_only(trajdb_sqlite sqlite3_trajdbsqlite_init)
set_target_properties(trajdb_sqlite PROPERTIES PREFIX "")

if(SKBUILD OR TRAJDB_PYTHON)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
  file(GLOB python_sources CONFIGURE_DEPENDS src/python/*.c)
  function(add_python_module target name)
    add_library(${target} MODULE ${ARGN})
    target_compile_definitions(${target} PRIVATE Py_LIMITED_API=0x030A0000 PY_SSIZE_T_CLEAN)
    target_link_libraries(${target} PRIVATE library Python::Module)
    export_only(${target} PyInit_${name})
    set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name} SUFFIX .abi3.so)
  endfunction()
  add_python_module(python_module _native ${python_sources} $<TARGET_OBJECTS:collect> $<TARGET_OBJECTS:map_page>)
  target_link_libraries(python_module PRIVATE m)
  add_python_module(python_command _trajdb_program src/python/command/module.c src/python/hooks.c)
  target_link_libraries(python_command PRIVATE cli)

  add_executable(write_option_types src/python/stub/write_option_types.c)
  target_link_libraries(write_option_types PRIVATE library)
  add_custom_command(OUTPUT _option_types.pyi COMMAND write_option_types > _option_types.pyi DEPENDS write_option_types)
  add_custom_target(option_types ALL DEPENDS _option_types.pyi)
endif()

# ---- The GDAL module ----

set(gdal_version 0)
if(TRAJDB_GDAL)
  find_library(library_gdal gdal)
  find_path(header_gdal gdal_version.h PATH_SUFFIXES gdal)
  if(library_gdal AND header_gdal)
    file(STRINGS ${header_gdal}/gdal_version.h gdal_version REGEX "define GDAL_RELEASE_NAME")
    string(REGEX MATCH "[0-9][0-9.]+" gdal_version "${gdal_version}")
  endif()
endif()
# Version 3.6 is the first with a stream of Arrow's batches.
if(gdal_version VERSION_GREATER_EQUAL 3.6)
  add_subdirectory(src/gdal)
elseif(TRAJDB_GDAL AND NOT TRAJDB_GDAL STREQUAL "AUTO")
  message(FATAL_ERROR "TRAJDB_GDAL is on, but GDAL 3.6 or later was not found. Run scripts/install-deps.sh gdal")
else()
  message(STATUS "trajdb: building without GDAL, so with no GeoPackage, Shapefile, FlatGeobuf or --crs")
endif()

# ---- The GPU module ----

set(with_cuda ${TRAJDB_CUDA})
if(with_cuda)
  include(CheckLanguage)
  check_language(CUDA)
  set(oldest_cuda 11.8)
  set(why_no_cuda "no working nvcc was found")
  if(CMAKE_CUDA_COMPILER)
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_version)
    set(why_no_cuda "")
    if(nvcc_version MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_LESS oldest_cuda)
      set(why_no_cuda "${CMAKE_CUDA_COMPILER} is CUDA ${CMAKE_MATCH_1}, and the GPU module needs ${oldest_cuda} or later")
    endif()
  endif()
  if(why_no_cuda AND NOT TRAJDB_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "TRAJDB_CUDA is on, but ${why_no_cuda}")
  elseif(why_no_cuda)
    message(STATUS "trajdb: ${why_no_cuda}")
    set(with_cuda OFF)
  endif()
endif()
# Only this file differs between builds with and without CUDA, so a compiler cache can share the others.
set_source_files_properties(src/query/device/module.c PROPERTIES COMPILE_DEFINITIONS TRAJDB_HAS_CUDA=$<BOOL:${with_cuda}>)
if(with_cuda)
  add_subdirectory(src/gpu)
else()
  message(STATUS "trajdb: building without CUDA, so for the CPU only")
endif()

include(cmake/install.cmake)

if(TRAJDB_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
