# How sources become compiler runs. Parsing headers and instantiating their templates takes most of
# a run, so a module's sources compile as one unit, with the common headers precompiled. So a name
# in an anonymous namespace must be unique in its module.

# A source's module is the start of its path that this matches. All the probes are one module.
set(module_pattern "^(lib/analysis/[a-z]+|lib/io/[a-z]+|lib/base/stats|lib/[a-z]+|probes/engine|probes/support|probes|kernels|app|tests/.*)")
# The speed of these is part of some figure, so they get -O2. The kernels get -O3.
set(timed_modules lib/runtime lib/measure lib/base/stats probes/support)

set(standard_headers
  <algorithm> <array> <bit> <chrono> <cmath> <filesystem> <functional> <map> <memory> <numeric>
  <optional> <random> <set> <span> <string> <variant> <vector> <fmt/format.h> <fmt/ranges.h>)
set(common_headers ${standard_headers} <nlohmann/json.hpp> <spdlog/spdlog.h>)

# Adds sources to a target, as one generated file for each module that includes them all.
function(add_units target)
  # By folder, so that no source sees the private names of a folder below its own.
  list(TRANSFORM ARGN REPLACE "/([^/]*)$" "/ \\1" OUTPUT_VARIABLE sources)
  list(SORT sources)
  list(TRANSFORM sources REPLACE "/ ([^/]*)$" "/\\1")
  foreach(source ${sources})
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE path)
    cmake_path(GET path PARENT_PATH folder)
    string(REGEX MATCH "${module_pattern}" module ${folder})
    # A Highway source includes itself once per SIMD target, so it must be a unit of its own.
    file(STRINGS ${source} highway REGEX HWY_TARGET_INCLUDE)
    if(highway)
      target_sources(${target} PRIVATE ${source})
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
    file(CONFIGURE OUTPUT ${unit} CONTENT "${includes_${module}}")
    target_sources(${target} PRIVATE ${unit})
    if(module IN_LIST timed_modules)
      # GCC can't use a header that was precompiled at another level of optimization.
      set_source_files_properties(${unit} PROPERTIES
        COMPILE_OPTIONS $<$<CONFIG:Release>:-O2> SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endforeach()
endfunction()
