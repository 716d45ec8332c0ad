cmake_minimum_required(VERSION 3.22)
project(cubeprobe VERSION 0.3.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(cmake/optimization.cmake)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # ccache needs this setting to cache a unit that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CCACHE})
endif()

# build/env may be a link to a plainer path, since conda's pkg-config can't run from one with a blank.
foreach(prefix ${CMAKE_PREFIX_PATH})
  get_filename_component(prefix ${prefix} REALPATH)
  list(APPEND real_prefixes ${prefix})
endforeach()
set(CMAKE_PREFIX_PATH ${real_prefixes})

find_package(CLI11 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.5)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy>=1.0.3)

include(cmake/gpus.cmake)

set(warnings -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Werror
             -Wno-missing-field-initializers -Wno-psabi)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")

include(cmake/units.cmake)

# Adds the sources in a top-level folder as a library. Its include path is a folder that holds
# nothing but a link to it, so a header of a layer that it doesn't link to is not found.
function(add_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  foreach(backend cuda opencl)
    if(NOT has_${backend})
      list(FILTER sources EXCLUDE REGEX "/lib/runtime/devices/${backend}/")
    endif()
  endforeach()
  add_library(cubeprobe_${folder} STATIC)
  add_units(cubeprobe_${folder} ${sources})
  set(view ${PROJECT_BINARY_DIR}/include/${folder})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${view}/${folder} SYMBOLIC)
  target_include_directories(cubeprobe_${folder} PUBLIC ${view})
  target_link_libraries(cubeprobe_${folder} ${ARGN})
endfunction()

# Builds files into a target, as a function that gives their texts by name.
function(embed target scope function name_part)
  foreach(file ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    cmake_path(GET file ${name_part} name)
    file(READ ${file} text)
    string(APPEND entries "\n      {\"${name}\", R\"text(${text})text\"},")
  endforeach()
  configure_file(cmake/texts.cpp.in ${function}.cpp @ONLY)
  target_sources(${target} PRIVATE ${PROJECT_BINARY_DIR}/${function}.cpp)
  # It needs so few headers that the precompiled ones would only slow it.
  set_source_files_properties(${PROJECT_BINARY_DIR}/${function}.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
endfunction()

add_layer(lib PUBLIC fmt::fmt nlohmann_json::nlohmann_json spdlog::spdlog Threads::Threads
          PRIVATE PkgConfig::hwloc ZLIB::ZLIB)
add_layer(kernels PUBLIC cubeprobe_lib PRIVATE PkgConfig::highway)
add_layer(probes PUBLIC cubeprobe_kernels)
add_layer(app PUBLIC cubeprobe_probes)
target_precompile_headers(cubeprobe_lib PRIVATE ${common_headers})
# GCC 12 crashes in arm_sve.h if a precompiled header came before it. Without optimization, the
# pragmas in a precompiled fmt break the intrinsics that take an immediate.
if(CUBEPROBE_OPTIMIZE AND NOT CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  target_precompile_headers(cubeprobe_kernels PRIVATE ${standard_headers})
endif()
target_precompile_headers(cubeprobe_probes REUSE_FROM cubeprobe_lib)
target_precompile_headers(cubeprobe_app REUSE_FROM cubeprobe_lib)

# -fno-builtin keeps a loop of ordinary stores from being turned into a call of memcpy or memset.
target_compile_options(cubeprobe_kernels PRIVATE -fno-builtin ${kernel_level})
# With this pass, GCC keeps each integer vector that a loop carries in two registers, and copies
# between them at every step. That costs the int8 peak a fifth.
target_compile_options(cubeprobe_kernels PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-pre>)
target_compile_definitions(cubeprobe_app PUBLIC CUBEPROBE_VERSION="${PROJECT_VERSION}"
  CUBEPROBE_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")

embed(cubeprobe_app cubeprobe::app presets STEM
      configs/quick.json configs/default.json configs/full.json configs/stream.json configs/fleet.json)

embed(cubeprobe_lib cubeprobe data_files STEM data/cpu-families.csv data/usual-read.csv)

file(GLOB gpu_sources CONFIGURE_DEPENDS kernels/gpu/*.cl)
embed(cubeprobe_kernels cubeprobe gpu_sources FILENAME
      lib/runtime/launch/table.h ${gpu_sources})
foreach(backend cuda opencl)
  if(has_${backend})
    string(TOUPPER ${backend} name)
    target_compile_definitions(cubeprobe_lib PUBLIC CUBEPROBE_${name})
  endif()
endforeach()
if(has_opencl)
  target_include_directories(cubeprobe_lib SYSTEM PRIVATE ${OPENCL_HEADERS})
  target_link_libraries(cubeprobe_lib PRIVATE ${CMAKE_DL_LIBS})
endif()
if(has_cuda)
  target_link_libraries(cubeprobe_lib PRIVATE CUDA::cudart_static)
  add_library(cubeprobe_cuda STATIC kernels/gpu/compiled.cu)
  target_include_directories(cubeprobe_cuda PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(cubeprobe_cuda PRIVATE ${cuda_kernel_options})
  target_link_libraries(cubeprobe_cuda PRIVATE CUDA::cudart_static)
  target_link_libraries(cubeprobe_kernels PRIVATE cubeprobe_cuda)
endif()

# The tests link it a second time, to a stand-in for CUDA.
add_library(cubeprobe_main OBJECT app/main.cpp)
optimize_unit(app/main.cpp app)
target_link_libraries(cubeprobe_main PUBLIC cubeprobe_app PRIVATE CLI11::CLI11)
target_precompile_headers(cubeprobe_main REUSE_FROM cubeprobe_lib)
add_executable(cubeprobe)
target_link_libraries(cubeprobe PRIVATE cubeprobe_main)

option(CUBEPROBE_PEERS "Add the benchmarks' peers, which need OpenMP, oneTBB and Eigen" OFF)
if(CUBEPROBE_PEERS)
  add_subdirectory(scripts/benchmarks/peers)
endif()

add_executable(exhaustive EXCLUDE_FROM_ALL scripts/benchmarks/exhaustive.cpp)
target_link_libraries(exhaustive PRIVATE cubeprobe_probes)
add_executable(placement EXCLUDE_FROM_ALL scripts/benchmarks/placement.cpp)
target_link_libraries(placement PRIVATE cubeprobe_probes)
add_executable(gpu_bench EXCLUDE_FROM_ALL scripts/benchmarks/gpu_bench.cpp)
target_link_libraries(gpu_bench PRIVATE cubeprobe_lib)
if(has_cuda)
  add_executable(cuda_peer EXCLUDE_FROM_ALL scripts/benchmarks/peers/cuda.cu)
  target_link_libraries(cuda_peer PRIVATE CUDA::cudart_static)
  # CUB tunes itself to the architecture that it is compiled for.
  set_target_properties(cuda_peer PROPERTIES CUDA_ARCHITECTURES all-major LINKER_LANGUAGE CXX)
  if(CUBEPROBE_CUDA_PTX_ONLY)
    set_target_properties(cuda_peer PROPERTIES CUDA_ARCHITECTURES 75-virtual)
  endif()
  add_dependencies(gpu_bench cuda_peer)
endif()

option(CUBEPROBE_TESTS "Add the tests, which need Catch2" OFF)
if(CUBEPROBE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/install.cmake)
