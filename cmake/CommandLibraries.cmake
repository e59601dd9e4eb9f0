# Finds what the hiperr command needs, as PkgConfig::HIPERR_CLI. If something is missing, too old or does not
# link, it says so, and the library is built alone.
include(CheckCSourceCompiles)

# Sets `problems` to a phrase for each library that will not do.
function(hiperr_check_versions)
  foreach(module IN LISTS ARGN)
    string(REGEX MATCH "(.+)>=(.+)" module ${module})
    set(name ${CMAKE_MATCH_1})
    set(least ${CMAKE_MATCH_2})
    execute_process(COMMAND ${PKG_CONFIG_EXECUTABLE} --modversion ${name}
      OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    if(NOT found)
      list(APPEND problems "the development files of ${name} ${least} or newer are missing")
    elseif(found VERSION_LESS least)
      list(APPEND problems "${name} ${found} is too old, as ${least} or newer is needed")
    endif()
  endforeach()
  set(problems ${problems} PARENT_SCOPE)
endfunction()

function(hiperr_check_linking)
  set(CMAKE_REQUIRED_QUIET ON)
  set(CMAKE_REQUIRED_LIBRARIES PkgConfig::HIPERR_CLI :libstdc++.so.6)
  check_c_source_compiles([[
    #include <capstone.h>
    #include <elfutils/libdwelf.h>
    #include <glib.h>
    #include <jansson.h>
    int main(void) {
      return cs_version(0, 0) && dwarf_errno() && elf_errno() && g_random_int() && json_null();
    }]] HIPERR_CLI_LINKS)
  if(NOT HIPERR_CLI_LINKS)
    unset(HIPERR_CLI_LINKS CACHE) # so that a mended system is tried again
    set(problems "a test program does not build with them and libstdc++; CMake's log has the error" PARENT_SCOPE)
  endif()
endfunction()

# hiperr_find_command_libraries(FOUND)
function(hiperr_find_command_libraries found)
  set(modules libdw>=0.176 libelf>=0.176 capstone>=4.0 jansson>=2.11 glib-2.0>=2.56)
  set(problems)
  find_package(PkgConfig QUIET)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(HIPERR_CLI QUIET IMPORTED_TARGET ${modules})
  endif()
  if(NOT PKG_CONFIG_FOUND)
    set(problems "pkg-config is missing")
  elseif(HIPERR_CLI_FOUND)
    hiperr_check_linking()
  else()
    hiperr_check_versions(${modules})
  endif()

  if(HIPERR_CLI_FOUND AND NOT problems)
    # GLib then warns of each function that the oldest supported release lacks.
    target_compile_definitions(PkgConfig::HIPERR_CLI INTERFACE
      GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56 GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_56)
    set(${found} TRUE PARENT_SCOPE)
  else()
    list(JOIN modules ", " names)
    list(JOIN problems "; " problems)
    message(STATUS "hiperr: building the library without the hiperr command, which needs ${names}: ${problems}")
    set(${found} FALSE PARENT_SCOPE)
  endif()
endfunction()
