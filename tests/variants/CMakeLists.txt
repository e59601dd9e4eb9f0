# Further builds of hiperr itself, which other suites load in place of the main one.
if(NOT HIPERR_ALL_TESTS)
  return()
endif()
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
add_variant(asan Debug address,undefined hiperr_preload hiperr_softgpu hiperr_cli)
add_variant(tsan RelWithDebInfo thread hiperr_preload hiperr_softgpu)
add_dependencies(suite-loader variant-debug variant-release)
add_dependencies(suite-preload variant-asan variant-tsan)
add_dependencies(suite-variants variant-asan suite-report suite-cli)

# Beside the plain command, the sanitized one finds the plain libraries, which any program can preload.
ExternalProject_Add_Step(variant-asan copy-command DEPENDEES build
  COMMAND ${CMAKE_COMMAND} -E copy_if_different <BINARY_DIR>/bin/hiperr ${HIPERR_BIN_DIR}/hiperr-asan)
add_test(NAME variants.command_under_asan WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests
  COMMAND ${HIPERR_PYTEST} report cli/test_compare.py cli/test_doctor.py cli/test_explore.py -k "not only_used_reads")
set_tests_properties(variants.command_under_asan PROPERTIES TIMEOUT 600 COST 1 ENVIRONMENT
  "BUILD_DIR=${PROJECT_BINARY_DIR};COMMAND_UNDER_TEST=hiperr-asan;ASAN_OPTIONS=detect_leaks=1;G_SLICE=always-malloc;PYTHONDONTWRITEBYTECODE=1")
