cmake_minimum_required(VERSION 3.21)
project(hiperr VERSION 0.3.0 LANGUAGES C ASM
  DESCRIPTION "Runs HIP programs under either hipGetLastError rule, and names who left and who read each error")

include(cmake/Platform.cmake)
include(cmake/Targets.cmake)
include(cmake/CommandLibraries.cmake)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

add_subdirectory(common)
add_subdirectory(shim)
add_subdirectory(softgpu)
add_subdirectory(cli)
include(cmake/Package.cmake)

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests, where hipcc is installed" ON)
  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
