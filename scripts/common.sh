# shellcheck shell=bash
# What every script shares: the project's root, the dependency stack, and building a preset.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# conda's compilers don't work from a path with a blank or the like, so such a checkout keeps them
# in the user's cache, and has links to them in build/.
plain_path='^[A-Za-z0-9_./+-]*$'
tools=$root/build
[[ $root =~ $plain_path ]] || tools=${XDG_CACHE_HOME:-${HOME:-}/.cache}/cubeprobe-tools
conda_env=$tools/env
export pocl_env=$tools/pocl
export unpacked=$root/build/debian
conda_tool=$(command -v micromamba || command -v mamba || command -v conda || true)

fail() {
  echo "$(basename "$0"): $*" >&2
  exit 5
}

[[ $root != *[$'\n"#$,:;[]\\`|']* ]] ||
  fail "CMake can't build in a path with any of \"#\$,:;[]\\\`| or a line end; move the folder $root"

stack=${CUBEPROBE_DEPS:-$([[ -n $conda_tool ]] && echo conda || echo system)}
[[ $stack == conda || $stack == system ]] || fail "CUBEPROBE_DEPS is '$stack'; use conda or system"

# Runs a command with the stack's programs first on PATH.
in_stack() {
  if [[ $stack == conda ]]; then
    PATH=$conda_env/bin:$PATH "$@"
  else
    PATH=/usr/lib/llvm-22/bin:/usr/bin:$PATH "$@"
  fi
}

# Runs a command while no other script installs or builds in this checkout.
exclusively() {
  mkdir -p "$root/build"
  (
    flock 9
    "$@" 9>&-
  ) 9>"$root/build/.lock"
}

# Shows a command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    echo "$output" >&2
    return 1
  }
}

# configure PRESET [CMAKE-ARGUMENT]...
configure() {
  local first=()
  # With no NVIDIA driver here, a new build skips the machine code for each generation of GPU.
  [[ -e $root/build/$1/build.ninja || -e /dev/nvidiactl ]] || first=(-DCUBEPROBE_CUDA_PTX_ONLY=ON)
  exclusively quietly in_stack cmake -S "$root" "${first[@]}" --preset "$@"
}

# build PRESET TARGET...
build() {
  local preset=$1 folder=$root/build/$1
  shift
  [[ $folder/build.ninja -nt $root/CMakePresets.json ]] || configure "$preset"
  if [[ -t 2 && ! -e $folder/cubeprobe ]]; then
    exclusively in_stack ninja -C "$folder" -j "$(nproc)" "$@" >&2
  else
    [[ -e $folder/.ninja_log ]] || echo "Building in build/$preset; this takes a few minutes." >&2
    exclusively quietly in_stack ninja -C "$folder" -j "$(nproc)" "$@"
  fi
}
