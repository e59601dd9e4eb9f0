# shellcheck shell=bash
# What the scripts share: the packages and the build folder.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=${BUILD_DIR:-$root/build}
quiet_build=(-DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF)
# shellcheck source=scripts/lib/conda.sh
source "$root/scripts/lib/conda.sh"

# install_build_packages [PACKAGE...]: all that configuring the whole project needs, and those.
install_build_packages() {
  local rocm=(hipcc libamdhip64-dev libhsa-runtime-dev librocprim-dev)
  [[ ! -x ${ROCM_PATH:-/opt/rocm}/bin/hipcc ]] || rocm=() # AMD's own release stays the only one
  install_packages gcc g++ cmake make ninja-build pkg-config libcapstone-dev libdw-dev libelf-dev libglib2.0-dev \
    libjansson-dev libcmocka-dev libgtest-dev python3-pytest "${rocm[@]}" "$@"
}

# configure [OPTION...]
configure() {
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$build" -DBUILD_TESTING=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@"
  [[ -d $build/kernels ]] || die "hipcc, HIP's library, cmocka or pytest is missing"
}

# build_with COMPILER LIBRARIES BUILD_TYPE: all of hiperr but its tests, from these two conda environments.
build_with() {
  local compiler=$1 libraries=$2
  mkdir -p "$build/include"
  ln -sfn /usr/include/hsa "$build/include/hsa" # the rest of that folder belongs to this machine's glibc
  PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$libraries/lib/pkgconfig cmake -S "$root" -B "$build" "${quiet_build[@]}" \
    -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE="$3" -DHIPERR_WERROR=ON -DHIPERR_HSA_INCLUDE="$build/include" \
    -DCMAKE_C_COMPILER="$compiler/bin/x86_64-conda-linux-gnu-gcc" -DCMAKE_PREFIX_PATH="$libraries" \
    -DCMAKE_EXE_LINKER_FLAGS="-L$libraries/lib -Wl,-rpath,$libraries/lib"
  cmake --build "$build" --parallel "$(nproc)" --target hiperr_cli hiperr_softgpu all
}
