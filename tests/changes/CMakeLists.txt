hiperr_unit_test(stream_table stream_table.c ${PROJECT_SOURCE_DIR}/shim/changes/streams.c)
hiperr_hip_program(shapes SOURCES shapes.hip)
hiperr_hip_program(libsweep_kernel.so SOURCES kernel.hip OPTIONS -shared)
add_custom_command(OUTPUT kernel.hsaco DEPENDS kernel.hip VERBATIM
  COMMAND ${HIPERR_HIPCC} --offload-arch=${HIPERR_GPU_ARCH} --genco ${CMAKE_CURRENT_SOURCE_DIR}/kernel.hip
          -o kernel.hsaco)

file(TOUCH ${CMAKE_CURRENT_BINARY_DIR}/empty)

# These call functions that only the newest headers declare.
if(HIPERR_RUNTIMES)
  set(HIPERR_HIP_INCLUDE ${CMAKE_CURRENT_BINARY_DIR}/include)
  file(MAKE_DIRECTORY ${HIPERR_HIP_INCLUDE})
  file(CREATE_LINK ${HIPERR_RUNTIMES}/usr/include/hip ${HIPERR_HIP_INCLUDE}/hip SYMBOLIC)
  add_compile_definitions(FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
  add_compile_options(-O0 -Wno-deprecated-declarations)
  add_library(valid_objects OBJECT objects.c kernel.hsaco)
  hiperr_use_hip(valid_objects)
  add_dependencies(valid_objects hip-libsweep_kernel.so)
  hiperr_host_program(state_sweep sweep.c valid_calls.c $<TARGET_OBJECTS:valid_objects>)
  hiperr_host_program(capture_sequences sequences.c $<TARGET_OBJECTS:valid_objects>)
endif()
hiperr_python_tests()
