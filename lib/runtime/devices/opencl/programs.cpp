#include "lib/runtime/devices/opencl/programs.hpp"

#include <array>

#include "lib/base/error.hpp"
#include "lib/base/text.hpp"

namespace cubeprobe {
namespace {

// f16 and bf16 are only stored, never computed in, so they are passed as raw bits.
const char* opencl_type(ElementType type) {
  constexpr std::array<const char*, element_type_count> names{
      "uchar", "ushort", "uint",   "ulong",  "char",  "short",
      "int",   "long",   "ushort", "ushort", "float", "double"};
  return names.at(static_cast<std::size_t>(type));
}

}  // namespace

Programs::Programs(cl_context context, cl_device_id device, const std::optional<Planes>& planes)
    : context_(context), device_(device) {
  if (!planes) return;
  // Sub-groups need OpenCL C 2.0 or later, but a 3.0 device need not accept -cl-std=CL2.0.
  const bool third = device_text(device, CL_DEVICE_VERSION).starts_with("OpenCL 3");
  plane_options_ = fmt::format("-cl-std=CL{}.0 -DPLANE_SIZE={}", third ? 3 : 2, planes->most_size);
}

Programs::Made Programs::make(const GpuKernel& kernel) {
  // Some compilers print their warnings to the process's standard error.
  std::string options = "-w " + (kernel.uses_planes ? plane_options_ : "");
  if (kernel.uses_barriers) options += " -DHAS_BARRIERS";
  for (const auto& [name, type] : kernel.types)
    options += fmt::format(" -D{}={}", name, opencl_type(type));
  for (const auto& [name, value] : kernel.constants)
    options += fmt::format(" -D{}={}", name, value);
  Owned<cl_program>& program = built_[{kernel.sources.back().data(), options}];
  if (!program) program = build(kernel, options);
  return {
      opencl_make("finding a kernel", OPENCL(clCreateKernel), program.get(), kernel.entry.c_str()),
      entries_.emplace(program.get(), kernel.entry).second};
}

Owned<cl_program> Programs::build(const GpuKernel& kernel, const std::string& options) const {
  std::string source;
  for (const std::string_view part : kernel.sources) source += part;
  const char* text = source.c_str();
  auto program =
      opencl_make("compiling", OPENCL(clCreateProgramWithSource), context_, 1U, &text, nullptr);
  const cl_int status =
      OPENCL(clBuildProgram)(program.get(), 1, &device_, options.c_str(), nullptr, nullptr);
  if (status != CL_SUCCESS) {
    const auto log = opencl_info<char>(OPENCL(clGetProgramBuildInfo), program.get(), device_,
                                       cl_program_build_info{CL_PROGRAM_BUILD_LOG});
    opencl_call(status, fmt::format("compiling {}: {:.600}", kernel.entry, trim(log.data())));
  }
  return program;
}

}  // namespace cubeprobe
