# How sources become compiler runs. Parsing headers and instantiating their templates takes most of
# a run, so a module's sources compile as one unit, with the common headers precompiled. So a name
# in an anonymous namespace must be unique in its module. scripts/lint compiles each source alone.

set(CUBEPROBE_APART "" CACHE STRING "Sources to compile by themselves, so that editing one is quick")

set(standard_headers
  <algorithm> <array> <bit> <chrono> <cmath> <filesystem> <functional> <map> <memory> <numeric>
  <optional> <random> <set> <span> <string> <variant> <vector> <fmt/format.h> <fmt/ranges.h>)
set(common_headers ${standard_headers} <nlohmann/json.hpp> <spdlog/spdlog.h>)

# Sets `module` for a source, given its path from the project's root.
function(find_module path)
  # Highway includes such a source once for each SIMD target, so it can only join others like it.
  file(STRINGS ${PROJECT_SOURCE_DIR}/${path} simd REGEX HWY_TARGET_INCLUDE)
  if(simd AND path MATCHES "^kernels/(compute|reduce)/")
    set(module simd/${CMAKE_MATCH_1} PARENT_SCOPE)
  elseif(simd)
    set(module simd/stream PARENT_SCOPE)
  elseif(path MATCHES "^lib/(runtime|measure|base/stats)/")
    set(module lib/timed PARENT_SCOPE)
  elseif(path MATCHES "^lib/(base|machine|report)/")
    set(module lib/base PARENT_SCOPE)
  elseif(path MATCHES "^lib/(analysis|cluster)/")
    set(module lib/analysis PARENT_SCOPE)
  elseif(path MATCHES "^(lib/[a-z]+|probes/support|probes|kernels|app|tests/.+)/")
    set(module ${CMAKE_MATCH_1} PARENT_SCOPE)
  else()
    message(FATAL_ERROR "cmake/units.cmake has no module for ${path}")
  endif()
endfunction()

# Adds sources to a target, as one generated file for each module that includes them all.
function(add_units target)
  # Sorts each folder's files before its subfolders, so that none sees the private names in those.
  list(TRANSFORM ARGN REPLACE "/([^/]*)$" "/ \\1" OUTPUT_VARIABLE sources)
  list(SORT sources)
  list(TRANSFORM sources REPLACE "/ ([^/]*)$" "/\\1")
  foreach(source ${sources})
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE path)
    find_module(${path})
    if(path IN_LIST CUBEPROBE_APART)
      target_sources(${target} PRIVATE ${source})
      optimize_unit(${source} ${module})
    else()
      list(APPEND modules ${module})
      string(APPEND includes_${module}
             "#include \"${source}\"  // NOLINT(bugprone-suspicious-include)\n")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES modules)
  foreach(module ${modules})
    # Clang's analyzer looks into included sources only if the unit has UnifiedSource in its name.
    set(unit ${PROJECT_BINARY_DIR}/units/${module}/UnifiedSource.cpp)
    if(module MATCHES "^simd/")
      string(PREPEND includes_${module} "#define HWY_TARGET_INCLUDE \"${unit}\"\n")
    endif()
    file(CONFIGURE OUTPUT ${unit} CONTENT "@includes_${module}@" @ONLY)
    target_sources(${target} PRIVATE ${unit})
    optimize_unit(${unit} ${module})
  endforeach()
endfunction()
