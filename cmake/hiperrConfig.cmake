# What find_package(hiperr) reads. docs/ci.md describes the targets and the function.
include("${CMAKE_CURRENT_LIST_DIR}/hiperrTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/CompatTest.cmake")
