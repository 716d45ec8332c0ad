# Finds what the GPU back ends need. Each is left out where that is missing.

option(CUBEPROBE_OPENCL "Build the OpenCL back end, if its headers are found" ON)
if(CUBEPROBE_OPENCL)
  # Only the headers: the loader is opened at run time.
  find_path(OPENCL_HEADERS CL/cl.h)
  set(has_opencl ${OPENCL_HEADERS})
endif()

option(CUBEPROBE_CUDA "Build the CUDA back end, if nvcc is found" ON)
if(CUBEPROBE_CUDA)
  # What scripts/setup installs comes first: a build with CUDA 12 runs on more drivers than with 13.
  # It may be a link to a plainer path, since nvcc can't run from one with a blank.
  get_filename_component(own_cuda ${PROJECT_SOURCE_DIR}/build/cuda12/bin REALPATH)
  find_program(CUBEPROBE_NVCC nvcc HINTS ${own_cuda} PATHS /usr/local/cuda/bin)
endif()
if(CUBEPROBE_CUDA AND CUBEPROBE_NVCC)
  execute_process(COMMAND ${CUBEPROBE_NVCC} --list-gpu-code OUTPUT_VARIABLE known_code)
  # Version 12 is the first with C++20, and lists sm_90.
  if(known_code MATCHES "sm_90")
    set(has_cuda ON)
  else()
    message(WARNING "${CUBEPROBE_NVCC} is older than CUDA 12, so CUDA is left out")
  endif()
endif()
if(NOT has_cuda)
  return()
endif()

set(CMAKE_CUDA_COMPILER ${CUBEPROBE_NVCC})
if(CUBEPROBE_NVCC STREQUAL "${own_cuda}/nvcc" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 15)
  set(CMAKE_CUDA_HOST_COMPILER ${own_cuda}/g++)  # It takes no GCC newer than 14.
elseif(NOT CMAKE_CUDA_HOST_COMPILER)
  set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
endif()
set(CMAKE_CUDA_ARCHITECTURES OFF)
set(CMAKE_CUDA_RUNTIME_LIBRARY None)  # Only what needs it links to it.
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
# The C++ compiler links, and must not find the C library of nvcc's host compiler.
set(CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES "")

# Code for one generation runs on its later members, and newer ones compile the PTX. The kernels use
# nothing that Turing lacks, so one PTX serves for all, which makes the build three times as quick.
option(CUBEPROBE_CUDA_PTX_ONLY "Leave it to the driver to compile the kernels for its GPU" OFF)
set(code compute_75)
# sm_86 and sm_89 could run the code of sm_80, but only at half their f32 rate.
foreach(generation 75 80 86 89 90 100 120)
  if(NOT CUBEPROBE_CUDA_PTX_ONLY AND known_code MATCHES "sm_${generation}")
    string(APPEND code ",sm_${generation}")
  endif()
endforeach()
set(CMAKE_CUDA_STANDARD 20)
# CMake knows this flag only from 3.25.2 on.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
# A spill, or an array that doesn't fit in registers, is an error.
set(cuda_kernel_options -arch=compute_75 -code=${code} --threads=0 -Werror=all-warnings
    -Xptxas=-warn-spills,-warn-lmem-usage,-Werror -Xcompiler=-Wall,-Werror)
