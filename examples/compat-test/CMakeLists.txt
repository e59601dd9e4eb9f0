# A project with one test, run under both rules. Both tests fail on its stale error until the fix is switched on:
#
#   cmake -S . -B build -DCMAKE_CXX_COMPILER=hipcc [-DCMAKE_PREFIX_PATH=<where hiperr is installed>]
#   cmake --build build && ctest --test-dir build --output-on-failure
#   cmake build -DFIXED=ON && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.21)
project(saxpy LANGUAGES CXX)

option(FIXED "Clear the out-of-memory error that the test tolerates" OFF)
option(SOFT_GPU "Run on hiperr's software GPU, where there is no real one" OFF)
set(GIT_URL "" CACHE STRING "Build hiperr from this repository, and not from an installation")
set(GIT_TAG main CACHE STRING "The branch, tag or commit of GIT_URL")

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(hiperr GIT_REPOSITORY ${GIT_URL} GIT_TAG ${GIT_TAG})
  FetchContent_MakeAvailable(hiperr)
else()
  find_package(hiperr 0.1 REQUIRED)
endif()

add_executable(saxpy saxpy.cpp)
target_compile_definitions(saxpy PRIVATE FIXED=$<BOOL:${FIXED}>)
target_compile_options(saxpy PRIVATE -g)
target_link_libraries(saxpy PRIVATE hiperr::check)

if(SOFT_GPU)
  set(options --soft-gpu)
endif()
enable_testing()
hiperr_add_compat_test(NAME saxpy COMMAND saxpy OPTIONS ${options})
