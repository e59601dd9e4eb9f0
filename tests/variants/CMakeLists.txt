# Further builds of hiperr itself, which other suites load in place of the main one.
include(ExternalProject)

function(add_variant name build_type sanitizers)
  ExternalProject_Add(variant-${name} SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${CMAKE_CURRENT_BINARY_DIR}/${name}
    CMAKE_ARGS -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=${build_type} -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}
               -DHIPERR_SANITIZE=${sanitizers} -DHIPERR_WERROR=${HIPERR_WERROR}
    BUILD_COMMAND ${CMAKE_COMMAND} --build . --target ${ARGN}
    BUILD_ALWAYS ON INSTALL_COMMAND "")
endfunction()

add_variant(debug Debug "" hiperr_preload)
add_variant(release Release "" hiperr_preload)
add_variant(asan Debug address,undefined hiperr_preload hiperr_softgpu)
add_variant(tsan RelWithDebInfo thread hiperr_preload hiperr_softgpu)
