# What `cmake --install` puts where. The tarball and the .deb hold the same tree.
include(GNUInstallDirs)
set(data ${CMAKE_INSTALL_DATADIR})

install(TARGETS cubeprobe RUNTIME_DEPENDENCY_SET libraries)
install(FILES README.md LICENSE DESTINATION ${data}/cubeprobe)
install(DIRECTORY docs configs DESTINATION ${data}/cubeprobe PATTERN completions EXCLUDE)
install(FILES configs/completions/cubeprobe.bash DESTINATION ${data}/bash-completion/completions
        RENAME cubeprobe)
install(FILES configs/completions/_cubeprobe DESTINATION ${data}/zsh/site-functions)
install(FILES configs/completions/cubeprobe.fish DESTINATION ${data}/fish/vendor_completions.d)

# The program writes its own manual page, so a cross-build has one only if it has an emulator.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_custom_command(TARGET cubeprobe POST_BUILD BYPRODUCTS cubeprobe.1
    COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:cubeprobe> man-page > cubeprobe.1
    VERBATIM)
  install(FILES ${PROJECT_BINARY_DIR}/cubeprobe.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

# Every library but glibc's, in a folder of the program's own. Without the option, only
# `--component libraries` installs them.
option(CUBEPROBE_BUNDLE "Install the libraries too, for a program that runs wherever it is moved" OFF)
if(NOT CUBEPROBE_BUNDLE)
  set(only_if_asked EXCLUDE_FROM_ALL)
endif()
set(all_but_glibc PRE_EXCLUDE_REGEXES "^lib(c|m|dl|pthread|rt)\\.so" "^ld-linux")
if(NOT CMAKE_CROSSCOMPILING)
  install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/cubeprobe COMPONENT libraries ${only_if_asked}
          ${all_but_glibc})
endif()
# CMake would pad the search path of a program in the build folder with empty entries, which make it
# load libraries from the working directory.
set_target_properties(cubeprobe PROPERTIES
  INSTALL_RPATH $ORIGIN/../lib/cubeprobe INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
# An RPATH, unlike a RUNPATH, wins over the LD_LIBRARY_PATH that a cluster's modules set.
target_link_options(cubeprobe PRIVATE LINKER:--disable-new-dtags)

# `--component gpu-kit` adds the GPU tests and benchmarks, with the libraries that they need.
if(CUBEPROBE_TESTS AND NOT CMAKE_CROSSCOMPILING)
  set(kit COMPONENT gpu-kit EXCLUDE_FROM_ALL)
  install(TARGETS gpu_tests gpu_bench RUNTIME_DEPENDENCY_SET kit_libraries RUNTIME ${kit})
  if(has_cuda)
    install(TARGETS cuda_peer RUNTIME_DEPENDENCY_SET kit_libraries RUNTIME ${kit})
  endif()
  install(RUNTIME_DEPENDENCY_SET kit_libraries DESTINATION lib/cubeprobe ${kit} ${all_but_glibc})
endif()
