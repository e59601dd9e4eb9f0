# What every target of hiperr shares.
option(HIPERR_WERROR "Treat compiler warnings as errors" OFF)
set(HIPERR_SANITIZE "" CACHE STRING "Sanitizers for hiperr's own code, as for -fsanitize")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# The build tree has the installed tree's shape, so that the launcher finds the libraries in both.
set(HIPERR_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(HIPERR_LIB_DIR ${PROJECT_BINARY_DIR}/lib)
set(HIPERR_SOFTGPU_SUBDIR hiperr/softgpu)

function(hiperr_target name)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_compile_options(${name} PRIVATE -Wall -Wextra $<$<BOOL:${HIPERR_WERROR}>:-Werror>)
  if(HIPERR_SANITIZE)
    target_compile_options(${name} PRIVATE -fsanitize=${HIPERR_SANITIZE} -fno-sanitize-recover=all)
    target_link_options(${name} PRIVATE -fsanitize=${HIPERR_SANITIZE})
  endif()
endfunction()
