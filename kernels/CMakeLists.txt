# Each case is the program of its name: broken by default, and fixed when given --fixed.
hiperr_hip_program(check_macros SOURCES check_macros.hip support/workload.hip)

# hipcc is slow, so the other cases link the object that was compiled for that one.
set(workload ${CMAKE_CURRENT_BINARY_DIR}/check_macros.workload.o)
function(add_case name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "OPTIONS;DEPENDS")
  hiperr_hip_program(${name} SOURCES ${name}.hip OPTIONS ${workload} ${arg_OPTIONS}
    DEPENDS hip-check_macros ${workload} ${arg_DEPENDS})
endfunction()

add_case(out_of_memory OPTIONS -lgtest)
