#!/usr/bin/env bash
# ./x RECIPE: installs whatever is missing, then runs that recipe of the justfile.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

readonly tools=$PWD/.tools
readonly packages=(
  flang-22 libflang-22-dev libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools clang-22
  libclang-22-dev clang-tools-22 lld-22 libpolly-22-dev libomp-22-dev libzstd-dev libxml2-dev
  zlib1g-dev libz3-dev g++ python3 libopenblas0-pthread
)

fail() {
  echo "x: $*" >&2
  exit 1
}

have() {
  command -v "$1" >/dev/null
}

apt_install() {
  local as_root=()
  have apt-get || fail "install the equivalent of these Debian packages, then run again: $*"
  if ((EUID != 0)); then
    if ! have sudo || ! { sudo -n true 2>/dev/null || [[ -t 0 ]]; }; then
      fail "run this as root, then run again: apt-get install $*"
    fi
    as_root=(sudo)
  fi
  echo "x: installing $*" >&2
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >&2 ||
    fail "could not install these packages (apt.llvm.org has LLVM 22 if your system lacks it): $*"
}

pip_install() {
  if [[ ! -x $tools/python/bin/pip ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
    python3 -m venv "$tools/python"
  fi
  echo "x: running pip install $*" >&2
  "$tools/python/bin/pip" install --quiet "$@" >&2 || fail "pip could not install $*"
}

llvm_prefix() {
  local config
  for config in "${MLIR_SYS_220_PREFIX:-/nonexistent}/bin/llvm-config" llvm-config-22 llvm-config; do
    if have "$config" && [[ $("$config" --version) == 22.* ]]; then
      "$config" --prefix
      return
    fi
  done
  return 1
}

# An LLVM that did not come from Debian's packages is fine if it has all the parts.
llvm_is_complete() {
  local prefix part
  prefix=$(llvm_prefix) || return 1
  if [[ $prefix == /usr/lib/llvm-22 ]] && have dpkg-query; then
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "${packages[@]}" 2>&1 | sort -u) == installed ]]
    return
  fi
  for part in bin/{flang,clang,FileCheck,ld.lld} lib/lib{FIRDialect,MLIRIR}.a include/flang/Optimizer; do
    [[ -e $prefix/$part ]] || return 1
  done
}

have cargo || fail "install Rust 1.95 or later, for example with rustup, then run again"
llvm_is_complete || apt_install "${packages[@]}"

prefix=$(llvm_prefix) || fail "LLVM 22 is installed, but its llvm-config is not on PATH"
export MLIR_SYS_220_PREFIX=$prefix TABLEGEN_220_PREFIX=$prefix LIBCLANG_PATH=$prefix/lib
export PATH=$tools/bin:$tools/python/bin:$prefix/bin:$PATH

if ! have just; then
  echo "x: installing just into $tools" >&2
  cargo install --quiet --locked --debug --root "$tools" just@1.43.0 >&2 || fail "install just, then run again"
fi

if [[ " $* " == *" lint "* ]]; then
  have shellcheck || apt_install shellcheck
  [[ -x $tools/python/bin/mypy ]] || pip_install ruff==0.14.0 mypy==1.18.2
fi

if [[ " $* " =~ \ (test|lit|generated|gpu-bundle|bench)\  ]]; then
  export CUDA_PATH=$tools/nvidia/nvidia/cu13
  # The wheels share a folder, so they go in together. cuSOLVER needs cuSPARSE and nvJitLink.
  [[ -x $CUDA_PATH/bin/ptxas && -e $CUDA_PATH/include/cusolverDn.h ]] ||
    pip_install --upgrade --no-deps --target "$tools/nvidia" \
      nvidia-{cuda-{nvcc,runtime,crt,cccl},nvvm,cublas,nvjitlink,nvtx}'==13.0.*' \
      nvidia-{cufft,cusolver}'==12.0.*' 'nvidia-cusparse==12.6.*' 'nvidia-curand==10.4.*'
  # The oldest that is supported. The tests hold the runtime to its headers too.
  export CUFKIT_CUDA_12=$tools/nvidia12/nvidia
  [[ -x $CUFKIT_CUDA_12/cuda_nvcc/bin/ptxas ]] ||
    pip_install --no-deps --target "$tools/nvidia12" nvidia-cuda-{nvcc,runtime}-cu12'==12.0.*'
fi

if [[ " $* " =~ \ (test|lit)\  && -z ${ROCM_PATH:-} && ! -d /opt/rocm ]]; then
  [[ -e /usr/lib/x86_64-linux-gnu/amdgcn/bitcode/ocml.bc && -e /usr/lib/x86_64-linux-gnu/libamdhip64.so ]] ||
    apt_install rocm-device-libs libamdhip64-dev
fi

if [[ " $* " =~ \ (test|lit)\  ]]; then
  { have make && have cmake && have ninja && have meson && have mpif90.openmpi && have mpif90.mpich && have gdb; } ||
    apt_install make cmake ninja-build meson gfortran openmpi-bin libopenmpi-dev mpich libmpich-dev gdb
  have fpm || pip_install fpm==0.12.0
fi

if [[ " $* " == *" bench "* ]]; then
  [[ -e /usr/include/fftw3.f03 ]] || apt_install libfftw3-dev
fi

if [[ " $* " =~ \ (test|lit|dist)\  ]]; then
  { have help2man && have pkg-config; } || apt_install help2man pkg-config
fi

exec just "$@"
