# The wrappers are x86-64 assembly, and the hooks rely on how glibc's loader looks symbols up.
include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ "features.h" HIPERR_HAVE_GLIBC)

if(NOT (CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$"
        AND CMAKE_SIZEOF_VOID_P EQUAL 8 AND HIPERR_HAVE_GLIBC))
  message(FATAL_ERROR "hiperr supports only 64-bit Linux on x86-64 with glibc; this toolchain builds for "
    "${CMAKE_SYSTEM_NAME} on ${CMAKE_SYSTEM_PROCESSOR}, or for another C library.")
endif()
