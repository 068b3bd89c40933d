find_library(library_cmocka cmocka)
find_program(program_pytest NAMES pytest-3 pytest)
if(TRAJDB_TESTS STREQUAL "AUTO" AND NOT (library_cmocka AND program_pytest))
  message(STATUS "trajdb: building without the tests, which need cmocka and pytest")
  return()
endif()
require(library_cmocka)
require(program_pytest)

# abidw reads the types of the library's interface from its debugging information.
file(GLOB_RECURSE api_sources ${PROJECT_SOURCE_DIR}/src/api/*.c ${PROJECT_SOURCE_DIR}/src/query/measures/*.c)
set_source_files_properties(${api_sources} DIRECTORY ${PROJECT_SOURCE_DIR} PROPERTIES COMPILE_OPTIONS -g)

# The programs of tests/release are compiled when they are tested. This target tells the linter how to read them.
file(GLOB release_clients release/*/*.c)
add_library(release_clients OBJECT EXCLUDE_FROM_ALL ${release_clients})

add_library(test_support STATIC support.c lines.c properties.c steps.c scene.c faulty_vfs.c)
target_link_libraries(test_support PUBLIC trajdb_core ${library_cmocka})

foreach(name api assertions attributes backends calendar codec costs cpu_count crashes damage explain flush gpu_failures handle launch
        memory options orders rank reference regions selftest strategy strings tree words)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE test_support)
  # Beside the GPU module.
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  if(NOT name STREQUAL "backends")
    add_test(NAME ${name} COMMAND test_${name})
  endif()
endforeach()

target_compile_definitions(test_crashes PRIVATE FORMAT_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/format")
target_compile_definitions(test_memory PRIVATE SEEDS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/seeds")
target_sources(test_memory PRIVATE faulty_heap.c)
# For the command line's tests to preload.
add_library(faulty_heap MODULE faulty_heap.c)
set_target_properties(faulty_heap PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

foreach(backend baseline avx2 avx512 gpu)
  add_test(NAME backend_${backend} COMMAND test_backends ${backend})
  # Their threads wait for each other often, which is slow on a shared core.
  set_tests_properties(backend_${backend} PROPERTIES SKIP_RETURN_CODE 77 PROCESSORS 2)
endforeach()

foreach(name attributes handle)
  add_test(NAME ${name}_gpu COMMAND test_${name} gpu)
  set_tests_properties(${name}_gpu PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

file(GLOB command_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(path ${command_tests})
  get_filename_component(name ${path} NAME_WE)
  string(REPLACE "test_" "cli_" name ${name})
  add_test(NAME ${name} COMMAND ${program_pytest} -q -p no:cacheprovider ${path})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "TRAJDB_PROGRAM=$<TARGET_FILE:trajdb>;PYTHONDONTWRITEBYTECODE=1"
                                          SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
endforeach()

# `make quick` leaves out the tests that take over ten seconds or so.
set_property(TEST memory crashes gpu_failures backend_baseline backend_avx512 cli_all_pairs cli_distances cli_giants cli_model
                  cli_pruning cli_resources cli_shards cli_sources cli_usage APPEND PROPERTY LABELS slow)
# Between them, these run every task that is shared among threads. They are run under ThreadSanitizer.
set(threaded api explain flush handle selftest tree)
set_property(TEST ${threaded} backend_avx2 cli_changes cli_compare cli_concurrency cli_direction cli_giants cli_meet cli_part cli_passes cli_sample cli_search cli_topk cli_waves
             APPEND PROPERTY LABELS threaded)
list(TRANSFORM threaded PREPEND test_)
add_custom_target(threaded_tests DEPENDS trajdb test_backends ${threaded})

# Always compiled, so that it keeps up; linked only where libFuzzer is wanted.
add_library(fuzz_targets OBJECT fuzz/fuzz.c)
if(TRAJDB_FUZZ)
  add_executable(fuzz $<TARGET_OBJECTS:fuzz_targets>)
  target_link_libraries(fuzz PRIVATE trajdb_core)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()

# The benchmarks are built with the tests, so that they keep up.
add_dependencies(test_backends bench_programs)
