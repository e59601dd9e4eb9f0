# The functions that the suites build and register their tests with.
option(HIPERR_ALL_TESTS "Also the slow checks of a release" OFF)
set(HIPERR_GPU_ARCH gfx90a CACHE STRING "What hipcc compiles the kernels for; the software GPU is a gfx90a")

# hiperr_host_program(NAME SOURCE...): a C program that calls HIP and has no kernel of its own.
function(hiperr_host_program name)
  add_executable(${name} ${ARGN})
  hiperr_use_hip(${name})
  target_link_libraries(${name} PRIVATE ${HIPERR_HIP_LIBRARY})
endfunction()

# hiperr_use_hip(TARGET): HIP's headers without its library.
function(hiperr_use_hip name)
  hiperr_target(${name})
  target_include_directories(${name} SYSTEM PRIVATE ${HIPERR_HIP_INCLUDE})
  target_compile_definitions(${name} PRIVATE __HIP_PLATFORM_AMD__)
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS} pthread)
endfunction()

# hiperr_hip_program(NAME SOURCES FILE... [OPTIONS FLAG...] [DEPENDS TARGET...]): built by hipcc.
# The file is NAME in the current binary folder; the target is hip-NAME.
function(hiperr_hip_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;OPTIONS;DEPENDS")
  set(objects)
  set(compile_options ${arg_OPTIONS})
  list(FILTER compile_options EXCLUDE REGEX "^(-l|-L|-Wl,|-shared$|/)")
  # Without a target named, hipcc asks the machine's GPU, also when it only links.
  set(hipcc ${HIPERR_HIPCC} --offload-arch=${HIPERR_GPU_ARCH})
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source STEM stem)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.${stem}.o)
    add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d VERBATIM
      COMMAND ${hipcc} -std=c++17 -O2 -Xarch_host -g -fPIC -Wall -Wextra $<$<BOOL:${HIPERR_WERROR}>:-Werror>
              -I${PROJECT_SOURCE_DIR}/include ${compile_options} -MD -MF ${object}.d -c ${source} -o ${object}
      COMMAND_EXPAND_LISTS)
    list(APPEND objects ${object})
  endforeach()
  add_custom_command(OUTPUT ${name} DEPENDS ${objects} ${arg_DEPENDS} VERBATIM
    COMMAND ${hipcc} ${objects} ${arg_OPTIONS} -ldl -lpthread -o ${name})
  add_custom_target(hip-${name} ALL DEPENDS ${name})
endfunction()

# hiperr_unit_test(NAME SOURCE...): a cmocka program.
function(hiperr_unit_test name)
  add_executable(${name} ${ARGN})
  hiperr_target(${name})
  target_link_libraries(${name} PRIVATE hiperr_common ${HIPERR_CMOCKA})
  add_test(NAME unit.${name} COMMAND ${name})
endfunction()

# hiperr_python_tests([NEEDS TARGET...]): each test_*.py of the current folder becomes the CTest test SUITE.NAME.
# The targets are those of other folders that the tests run.
function(hiperr_python_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" NEEDS)
  add_dependencies(suite-${suite} hiperr_cli hiperr_softgpu ${arg_NEEDS})
  file(GLOB files CONFIGURE_DEPENDS test_*.py)
  foreach(file IN LISTS files)
    string(REGEX REPLACE ".*/test_(.*)\\.py$" "${suite}.\\1" name ${file})
    add_test(NAME ${name} COMMAND ${HIPERR_PYTEST} ${file})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600
      ENVIRONMENT "BUILD_DIR=${PROJECT_BINARY_DIR};HIPERR_ALL_TESTS=${HIPERR_ALL_TESTS};PYTHONDONTWRITEBYTECODE=1"
      SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
  endforeach()
endfunction()

# hiperr_depend_on_folder(TARGET FOLDER): the target builds all that the folder defines.
function(hiperr_depend_on_folder target folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(needed IN LISTS targets)
    add_dependencies(${target} ${needed})
  endforeach()
endfunction()
