find_package(Catch2 REQUIRED)
include(Catch)

# Most tests take far longer to optimize than to run, unless they run under an emulator.
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT CMAKE_CROSSCOMPILING)
  set(test_level -O0)
endif()

add_library(test_support STATIC support/fixtures.cpp support/reports.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC cubeprobe_lib Catch2::Catch2WithMain)
target_compile_definitions(test_support PUBLIC PROJECT_FOLDER="${PROJECT_SOURCE_DIR}")
target_compile_options(test_support PRIVATE ${test_level})
target_precompile_headers(test_support PRIVATE ${common_headers} support/catch.hpp)

function(compile_quickly target)
  target_compile_options(${target} PRIVATE ${test_level})
  target_precompile_headers(${target} REUSE_FROM test_support)
endfunction()

# These compute what the tests compare with, which takes long enough to be worth optimizing.
add_library(reference_support STATIC)
add_units(reference_support ${CMAKE_CURRENT_SOURCE_DIR}/support/plain_reduction.cpp
  ${CMAKE_CURRENT_SOURCE_DIR}/support/reductions.cpp
  ${CMAKE_CURRENT_SOURCE_DIR}/support/simulated_machine.cpp)
target_link_libraries(reference_support PUBLIC test_support cubeprobe_kernels)

function(add_tests name layer)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  # A source belongs to the first program that names it.
  get_directory_property(taken taken_sources)
  list(REMOVE_ITEM sources ${taken} "")
  set_property(DIRECTORY APPEND PROPERTY taken_sources ${sources})
  add_executable(${name})
  add_units(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${layer} test_support)
  # The linker keeps the first copy of an inline function, which should be the optimized one.
  target_link_options(${name} PRIVATE
    "SHELL:-Wl,--whole-archive \"$<TARGET_FILE:cubeprobe_lib>\" -Wl,--no-whole-archive")
  # Listing the tests runs the program, which a cross-build or a sanitizer's may be unable to do.
  if(CMAKE_CROSSCOMPILING OR NOT CMAKE_BUILD_TYPE STREQUAL "Release")
    return()
  endif()
  # CTest knows each test by its file and its name: "lib/analysis/gate/judge_test: a result that ...".
  list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
  foreach(source ${sources})
    cmake_path(REMOVE_EXTENSION source)
    cmake_path(GET source FILENAME tag)
    cmake_path(RELATIVE_PATH source)
    # Catch2 3.16 drops all but the first argument of TEST_SPEC, so the option and the filter are one
    # argument, which the test program splits at the blank.
    catch_discover_tests(${name} DISCOVERY_MODE PRE_TEST TEST_PREFIX "${source}: "
                         TEST_SPEC "--filenames-as-tags [#${tag}]~[.]")
  endforeach()
endfunction()

# All that shares memory between threads, apart, so that it builds quickly under ThreadSanitizer.
add_tests(thread_tests cubeprobe_lib lib/runtime/pool/*.cpp lib/runtime/launch/*.cpp)
compile_quickly(thread_tests)
add_tests(unit_tests cubeprobe_app lib/*.cpp kernels/*.cpp probes/*.cpp app/*.cpp fuzz/*_test.cpp)
target_link_libraries(unit_tests PRIVATE reference_support fuzz_targets)
compile_quickly(unit_tests)

add_library(fuzz_targets STATIC fuzz/targets.cpp)
target_link_libraries(fuzz_targets PUBLIC cubeprobe_app test_support)
compile_quickly(fuzz_targets)
# It links only with Clang, as the fuzz presets have it.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/libfuzzer.cpp)
target_link_libraries(fuzzer PRIVATE fuzz_targets -fsanitize=fuzzer)

# They run on every GPU and OpenCL device that is found.
add_tests(gpu_tests cubeprobe_probes gpu/*.cpp)
target_link_libraries(gpu_tests PRIVATE reference_support)
compile_quickly(gpu_tests)

# Whole sweeps of modelled machines, which run for longer than they take to optimize.
add_tests(model_tests cubeprobe_app model/*.cpp)
target_link_libraries(model_tests PRIVATE reference_support)

# The end-to-end tests preload this to make the machine misbehave.
add_library(faults MODULE end_to_end/faults.cpp)
target_compile_options(faults PRIVATE -fno-builtin -fno-sanitize=all)

if(has_opencl)
  add_library(stand_in_opencl MODULE stand_in/opencl.cpp)
  target_include_directories(stand_in_opencl SYSTEM PRIVATE ${OPENCL_HEADERS})
endif()

# cubeprobe on stand-ins for CUDA's runtime and NVML. Its objects come before the real libraries, of
# which the linker then needs nothing.
if(has_cuda)
  add_library(nvidia-ml SHARED stand_in/nvml.cpp)
  set_target_properties(nvidia-ml PROPERTIES SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY stand_in)
  add_executable(stand_in_cubeprobe stand_in/kernels.cxx stand_in/runtime.cpp stand_in/threads.cpp)
  target_include_directories(stand_in_cubeprobe PRIVATE stand_in)
  target_include_directories(stand_in_cubeprobe SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(stand_in_cubeprobe PRIVATE cubeprobe_main)
  # The kernels read one type's bytes as another's, as CUDA allows.
  set_source_files_properties(stand_in/kernels.cxx PROPERTIES COMPILE_OPTIONS "-w;-fno-strict-aliasing")
endif()

# The scripts put the Python that has pytest first on PATH.
file(GLOB scenarios CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} end_to_end/test_*.py)
foreach(file ${scenarios})
  add_test(NAME ${file} COMMAND python3 -B -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_tests_properties(${file} PROPERTIES ENVIRONMENT CUBEPROBE_BUILD=${PROJECT_BINARY_DIR} RUN_SERIAL ON)
endforeach()
