# How far each part is optimized. A slow kernel gives a plausible wrong figure, so code that is timed
# gets its level under any build type and any CXXFLAGS. The rest is tuned for a short build.

option(CUBEPROBE_OPTIMIZE "Optimize under any build type. Without this the figures are false" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")

if(CUBEPROBE_OPTIMIZE)
  # Timed code shares inline functions with the rest, and the linker may keep either's copy. This
  # level comes first, so that one in the user's flags replaces it.
  string(PREPEND CMAKE_CXX_FLAGS "-O1 ")
  set(kernel_level -O3)
endif()

# GCC collects its garbage less often, which saves a twentieth of its time.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=600000>)
# libstdc++'s <chrono> includes all of <format> to print durations, which fmt does here. Defining
# that part's include guard saves half a second in every unit.
add_compile_definitions(_GLIBCXX_CHRONO_IO_H)

# Sets the options of a file that holds all or part of a module (see units.cmake).
function(optimize_unit file module)
  if(NOT CUBEPROBE_OPTIMIZE OR module MATCHES "^(kernels|simd/)")
    return()
  elseif(module MATCHES "^(lib/timed|probes/support)$")
    # GCC can't use a header that was precompiled at another level.
    set_source_files_properties(${file} PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_BUILD_TYPE STREQUAL "Release")
    # These passes take a seventh of the time of -O1, and do little for code that plans and prints.
    # Without them GCC can't tell which paths are impossible, and would warn of faults on those.
    set_property(SOURCE ${file} PROPERTY COMPILE_OPTIONS -fno-inline-functions-called-once
                 -fno-ipa-modref -fno-thread-jumps -fno-tree-dominator-opts -fno-tree-pta
                 -Wno-array-bounds -Wno-maybe-uninitialized -Wno-stringop-overflow -Wno-stringop-overread)
    # Code that only judges and prints takes a fifth less again at this level.
    if(module MATCHES "^(app|lib/analysis|lib/io)$")
      set_property(SOURCE ${file} APPEND PROPERTY COMPILE_OPTIONS -Og)
    endif()
  endif()
endfunction()
