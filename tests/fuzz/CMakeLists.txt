# libFuzzer targets for the parsers. `scripts/test --all` runs each for seconds, and scripts/fuzz for as long as asked.
find_program(HIPERR_CLANG clang)
if(NOT (HIPERR_CLANG AND TARGET hiperr_launcher))
  message(STATUS "hiperr: no fuzz tests, as they need clang and the hiperr command's libraries")
  return()
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(HIPERR_GLIB QUIET IMPORTED_TARGET glib-2.0)

# The target is compiled apart from the project, which need not be built by clang.
function(add_fuzzer name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE sources)
  file(GLOB base ${PROJECT_SOURCE_DIR}/cli/*.c)
  list(APPEND sources ${base} ${PROJECT_SOURCE_DIR}/common/text.c ${CMAKE_CURRENT_SOURCE_DIR}/${name}.c)
  add_custom_command(OUTPUT fuzz_${name} DEPENDS ${sources} hiperr_launcher VERBATIM
    COMMAND ${HIPERR_CLANG} -std=gnu11 -D_GNU_SOURCE -DGLIB_DISABLE_DEPRECATION_WARNINGS -O1 -g -fsanitize=fuzzer,address,undefined
            -fno-sanitize-recover=all -I${PROJECT_SOURCE_DIR} ${HIPERR_GLIB_CFLAGS} ${sources} ${HIPERR_GLIB_LDFLAGS} -o fuzz_${name})
  add_custom_target(fuzz-${name} ALL DEPENDS fuzz_${name})

  # This gives the source the project's warnings and lint.
  add_library(fuzz_${name}_source OBJECT ${name}.c)
  hiperr_target(fuzz_${name}_source)
  target_link_libraries(fuzz_${name}_source PRIVATE PkgConfig::HIPERR_GLIB)

  if(HIPERR_ALL_TESTS)
    add_test(NAME fuzz.${name} COMMAND ${PROJECT_SOURCE_DIR}/scripts/fuzz 5 ${name})
    set_tests_properties(fuzz.${name} PROPERTIES ENVIRONMENT BUILD_DIR=${PROJECT_BINARY_DIR})
  endif()
endfunction()

file(GLOB judges RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cli/analysis/judge/*.c)
add_fuzzer(records cli/analysis/records/record_file.c cli/analysis/records/old_formats.c ${judges} common/names.c common/record.c)
add_fuzzer(suppressions cli/analysis/findings/suppressions.c cli/analysis/judge/incident.c)
