# Code for Turing, Ampere, Ada and Hopper, and PTX that the driver compiles for anything later.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
endif()
set(CMAKE_CUDA_STANDARD 17)
enable_language(CUDA)
find_package(CUDAToolkit ${oldest_cuda} REQUIRED)

file(GLOB_RECURSE gpu_sources CONFIGURE_DEPENDS *.cu)
add_library(trajdb_gpu MODULE ${gpu_sources} $<TARGET_OBJECTS:support>)
set_target_properties(trajdb_gpu PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                            CUDA_VISIBILITY_PRESET hidden)
set(cuda_flags --fmad=false -lineinfo -Xcompiler=-Wall,-Wextra,-Wshadow)
if(TRAJDB_WERROR)
  list(APPEND cuda_flags --Werror=all-warnings)
endif()
target_compile_options(trajdb_gpu PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
# cuRAND's device functions are all in its headers.
target_link_libraries(trajdb_gpu PRIVATE CUDA::cusparse)
target_link_options(trajdb_gpu PRIVATE LINKER:--no-undefined)

target_compile_definitions(engine_objects PRIVATE TRAJDB_GPU_MODULE="libtrajdb_gpu.so")
add_dependencies(trajdb trajdb_gpu)
link_as_installed(trajdb_gpu)
install(TARGETS trajdb_gpu DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT runtime)
