# The program names HIP 7's loader itself, so that no starter script is timed or traced with it.
if(HIPERR_RUNTIMES)
  set(fetched ${HIPERR_RUNTIMES}/usr/lib/x86_64-linux-gnu)
  hiperr_hip_program(calls SOURCES calls.hip ${PROJECT_SOURCE_DIR}/kernels/support/workload.hip
    OPTIONS -Wl,--dynamic-linker=${fetched}/ld-linux-x86-64.so.2)
  file(GENERATE OUTPUT library-path
    CONTENT "${PROJECT_BINARY_DIR}/runtimes/7:${HIPERR_LIB_DIR}/${HIPERR_SOFTGPU_SUBDIR}:${fetched}")
  hiperr_hip_program(speed SOURCES speed.hip OPTIONS -O3 --offload-arch=gfx1030)
  add_custom_target(benchmark)
  add_dependencies(benchmark hip-calls hip-speed growth plugin hiperr_cli hiperr_softgpu)
endif()
