hiperr_python_tests()
# Some fill the device's memory.
get_property(tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${tests} PROPERTIES RESOURCE_LOCK gpu)

set(HIPERR_NVIDIA_TOOLS "" CACHE PATH "Where scripts/gpu-bundle keeps CUDA 12 and 13 and HIP's headers for them")
set(HIPERR_CUDA_ARCH sm_90 CACHE STRING "What nvcc compiles the kernels for")
if(NOT HIPERR_NVIDIA_TOOLS)
  return()
endif()

# nvidia_program(RELEASE NAME SOURCES FILE... [OPTIONS FLAG...]): nvidia/RELEASE/NAME, built by that CUDA.
# The programs of one release share their objects.
function(nvidia_program release name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;OPTIONS")
  set(nvcc ${HIPERR_NVIDIA_TOOLS}/cuda-${release}/bin/nvcc -arch=${HIPERR_CUDA_ARCH})
  get_property(compiled DIRECTORY PROPERTY NVIDIA_OBJECTS)
  set(objects)
  foreach(source IN LISTS arg_SOURCES)
    string(MAKE_C_IDENTIFIER ${source} stem)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${stem}.${release}.o)
    list(APPEND objects ${object})
    if(NOT object IN_LIST compiled)
      add_custom_command(OUTPUT ${object} DEPENDS ${PROJECT_SOURCE_DIR}/${source} DEPFILE ${object}.d VERBATIM
        COMMAND ${nvcc} -x cu -std=c++17 -O2 -g -Xcompiler -fPIC,-Wno-deprecated-declarations
                -D__HIP_PLATFORM_NVIDIA__ -include ${CMAKE_CURRENT_SOURCE_DIR}/cuda13.hpp
                -isystem ${HIPERR_NVIDIA_TOOLS}/hip-nvidia/usr/include -I${PROJECT_SOURCE_DIR}/include
                -MD -MF ${object}.d -c ${PROJECT_SOURCE_DIR}/${source} -o ${object})
    endif()
  endforeach()
  set(program ${PROJECT_BINARY_DIR}/nvidia/${release}/${name})
  if(NOT "--cudart=static" IN_LIST arg_OPTIONS)
    list(APPEND arg_OPTIONS --cudart=shared)
  endif()
  add_custom_command(OUTPUT ${program} DEPENDS ${objects} VERBATIM
    COMMAND ${nvcc} ${objects} ${arg_OPTIONS} -Xlinker -rpath,$ORIGIN -o ${program})
  set_property(DIRECTORY APPEND PROPERTY NVIDIA_OBJECTS ${objects})
  set_property(DIRECTORY APPEND PROPERTY NVIDIA_PROGRAMS ${program})
endfunction()

set(workload kernels/support/workload.hip)
foreach(release 12 13)
  set(folder ${PROJECT_BINARY_DIR}/nvidia/${release})
  file(MAKE_DIRECTORY ${folder})
  file(COPY_FILE ${HIPERR_NVIDIA_TOOLS}/cuda-${release}/lib/libcudart.so.${release} ${folder}/libcudart.so.${release}
    ONLY_IF_DIFFERENT)

  # The other cases need a second device, or functions that only AMD's runtime has.
  foreach(name which_error_wins check_macros read_before_launch nobody_reads ignored_result not_ready full_memory
               too_large)
    nvidia_program(${release} ${name} SOURCES kernels/${name}.hip ${workload})
  endforeach()
  foreach(name out_of_memory peek_never_clears small_card)
    nvidia_program(${release} ${name} SOURCES kernels/${name}.hip ${workload} OPTIONS -lgtest)
  endforeach()
  nvidia_program(${release} libstartup.so SOURCES kernels/libraries/startup.hip OPTIONS -shared)
  nvidia_program(${release} static_runtime SOURCES kernels/nobody_reads.hip ${workload} OPTIONS --cudart=static)
  nvidia_program(${release} kernel_fault SOURCES tests/gpu/kernel_fault.hip ${workload})
  nvidia_program(${release} launches SOURCES tests/preload/launches.hip)
  nvidia_program(${release} calls SOURCES bench/calls.hip ${workload})
  nvidia_program(${release} sequences SOURCES tests/conformance/sequences.hip tests/conformance/steps.hip)
endforeach()

get_property(programs DIRECTORY PROPERTY NVIDIA_PROGRAMS)
add_custom_target(nvidia_programs DEPENDS ${programs})
