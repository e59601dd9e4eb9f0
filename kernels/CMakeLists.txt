# Each case is the program of its name: broken by default, and fixed when given --fixed.
hiperr_hip_program(check_macros SOURCES check_macros.hip support/workload.hip)

# hipcc is slow, so the other cases link the object that was compiled for that one.
set(workload ${CMAKE_CURRENT_BINARY_DIR}/check_macros.workload.o)
function(add_case name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "HAS_KERNELS" "" "OPTIONS;DEPENDS")
  if(NOT arg_HAS_KERNELS)
    list(APPEND arg_OPTIONS --cuda-host-only) # the same object, in half the time
  endif()
  hiperr_hip_program(${name} SOURCES ${name}.hip OPTIONS ${workload} ${arg_OPTIONS}
    DEPENDS hip-check_macros ${workload} ${arg_DEPENDS})
endfunction()

foreach(name which_error_wins too_large nobody_reads ignored_result pointer_probe ext_after_launch)
  add_case(${name})
endforeach()
foreach(name peek_never_clears multi_device_launch small_card)
  add_case(${name} OPTIONS -lgtest)
endforeach()
add_case(full_memory HAS_KERNELS)
add_case(not_ready HAS_KERNELS)
add_case(out_of_memory HAS_KERNELS OPTIONS -lgtest)
add_case(use_after_free HAS_KERNELS OPTIONS -g)

foreach(name solver transport startup)
  hiperr_hip_program(lib${name}.so SOURCES libraries/${name}.hip OPTIONS -shared --cuda-host-only)
endforeach()
set(libraries -L${CMAKE_CURRENT_BINARY_DIR} -Wl,-rpath,${CMAKE_CURRENT_BINARY_DIR})
add_case(peer_access OPTIONS ${libraries} -lsolver -ltransport DEPENDS hip-libsolver.so hip-libtransport.so)
add_case(read_before_launch OPTIONS ${libraries} DEPENDS hip-libstartup.so)

set(module ${CMAKE_CURRENT_SOURCE_DIR}/libraries/module.hip)
foreach(name other wanted)
  add_custom_command(OUTPUT ${name}.hsaco DEPENDS ${module} VERBATIM
    COMMAND ${HIPERR_HIPCC} --offload-arch=${HIPERR_GPU_ARCH} --genco -DKERNEL=${name} ${module} -o ${name}.hsaco)
endforeach()
add_case(search_by_failing DEPENDS other.hsaco wanted.hsaco)
