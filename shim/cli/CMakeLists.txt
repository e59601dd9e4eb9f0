set(modules libdw libelf capstone jansson libxml-2.0 glib-2.0)
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(HIPERR_CLI QUIET IMPORTED_TARGET ${modules})
endif()
if(NOT HIPERR_CLI_FOUND)
  list(JOIN modules ", " names)
  message(STATUS "hiperr: building the library without the hiperr command, which needs pkg-config and the "
    "development files of ${names}")
  return()
endif()

add_subdirectory(report)

add_library(hiperr_interface STATIC interface.c)
hiperr_target(hiperr_interface)
target_link_libraries(hiperr_interface PUBLIC hiperr_core PkgConfig::HIPERR_CLI)
target_compile_definitions(hiperr_interface PUBLIC HIPERR_VERSION="${PROJECT_VERSION}"
  HIPERR_DESCRIPTION="${PROJECT_DESCRIPTION}" HIPERR_SOFTGPU_SUBDIR="${HIPERR_SOFTGPU_SUBDIR}")

add_executable(hiperr_cli
  arguments.c compare.c deepbind.c dependencies.c doctor.c elf_file.c environment.c explore.c folders.c
  foreground.c help.c installation.c main.c message.c outcomes.c process.c program.c reporting.c run.c trials.c)
hiperr_target(hiperr_cli)
target_link_libraries(hiperr_cli PRIVATE hiperr_interface hiperr_report)
add_dependencies(hiperr_cli hiperr_preload hiperr_preload_nvidia)
set_target_properties(hiperr_cli PROPERTIES OUTPUT_NAME hiperr RUNTIME_OUTPUT_DIRECTORY ${HIPERR_BIN_DIR})

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(manual)
endif()
