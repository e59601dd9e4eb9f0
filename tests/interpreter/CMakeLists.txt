set(HIPERR_PROGRAMS_SEED 1 CACHE STRING "The seed of the programs that the interpreter's tests generate")
set(HIPERR_PROGRAMS_COUNT 60 CACHE STRING "How many of them there are")

add_executable(interpreter-driver driver.c)
hiperr_target(interpreter-driver)
target_link_libraries(interpreter-driver PRIVATE hiperr_interpreter pthread)

if(HIPERR_RUNTIMES)
  file(CREATE_LINK ${HIPERR_RUNTIMES}/llvm/usr/lib/llvm-22/bin/llvm-mc ${CMAKE_CURRENT_BINARY_DIR}/llvm-mc SYMBOLIC)
endif()

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS generate.py)
execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${HIPERR_PROGRAMS_SEED} ${HIPERR_PROGRAMS_COUNT} ${generated}.new)
file(COPY_FILE ${generated}.new ${generated} ONLY_IF_DIFFERENT)
set(levels O3)
if(HIPERR_ALL_TESTS)
  list(APPEND levels O0)
endif()
foreach(level IN LISTS levels)
  hiperr_hip_program(programs-${level} SOURCES programs.hip
    OPTIONS -${level} -g0 -ffp-contract=off -fno-strict-aliasing -w -I${CMAKE_CURRENT_BINARY_DIR})
endforeach()

hiperr_hip_program(maths SOURCES maths.hip)

hiperr_python_tests()
