hiperr_find_command_libraries(found)
if(NOT found)
  return()
endif()

# All of the launcher but its entry point, so that tests and the manual's writer can link it.
file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "main\\.c$|manual/")
add_library(hiperr_launcher STATIC ${sources})
hiperr_target(hiperr_launcher)
# libstdc++ is for __cxa_demangle. By its soname, it links without a C++ compiler.
target_link_libraries(hiperr_launcher PUBLIC hiperr_common PkgConfig::HIPERR_CLI PRIVATE :libstdc++.so.6 ${CMAKE_DL_LIBS})
target_compile_definitions(hiperr_launcher PUBLIC HIPERR_VERSION="${PROJECT_VERSION}"
  HIPERR_DESCRIPTION="${PROJECT_DESCRIPTION}" HIPERR_SOFTGPU_SUBDIR="${HIPERR_SOFTGPU_SUBDIR}")

add_executable(hiperr_cli run/commands/main.c)
hiperr_target(hiperr_cli)
target_link_libraries(hiperr_cli PRIVATE hiperr_launcher)
add_dependencies(hiperr_cli hiperr_preload hiperr_preload_nvidia hiperr_redirect hiperr_hiprtc)
set_target_properties(hiperr_cli PROPERTIES OUTPUT_NAME hiperr RUNTIME_OUTPUT_DIRECTORY ${HIPERR_BIN_DIR})

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(run/manual)
endif()
