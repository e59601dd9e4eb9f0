find_path(HIPERR_HSA_INCLUDE hsa/hsa_ext_amd.h HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES include)
if(NOT HIPERR_HSA_INCLUDE)
  message(STATUS "hiperr: no software GPU, as the HSA headers are missing (Debian: libhsa-runtime-dev)")
  return()
endif()

add_subdirectory(interpreter)

file(GLOB sources CONFIGURE_DEPENDS base/*.c card/*.c memory/*.c signals/*.c work/*.c entry/*.c)
add_library(hiperr_softgpu SHARED ${sources})
hiperr_target(hiperr_softgpu)
target_include_directories(hiperr_softgpu SYSTEM PRIVATE ${HIPERR_HSA_INCLUDE})
# HSA fixes the signatures, and much of what they carry means nothing without hardware.
target_compile_options(hiperr_softgpu PRIVATE -Wno-unused-parameter)
target_link_libraries(hiperr_softgpu PRIVATE hiperr_interpreter pthread)
# Its threads outlive a dlclose.
target_link_options(hiperr_softgpu PRIVATE LINKER:-z,nodelete LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(hiperr_softgpu PROPERTIES
  PREFIX "" OUTPUT_NAME libhsa-runtime64 SUFFIX .so.1
  C_VISIBILITY_PRESET default
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LIBRARY_OUTPUT_DIRECTORY ${HIPERR_LIB_DIR}/${HIPERR_SOFTGPU_SUBDIR})
