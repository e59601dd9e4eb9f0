hiperr_hip_program(softgpu-exercise SOURCES exercise.hip OPTIONS --offload-arch=gfx1030)
hiperr_hip_program(softgpu-execution SOURCES execution.hip)
hiperr_host_program(softgpu-bundled bundled.c)
add_custom_command(OUTPUT features.hsaco DEPENDS features.hip VERBATIM
  COMMAND ${HIPERR_HIPCC} --offload-arch=gfx90a --genco -std=c++17 -O2 -Wall -Wextra $<$<BOOL:${HIPERR_WERROR}>:-Werror>
          ${CMAKE_CURRENT_SOURCE_DIR}/features.hip -o features.hsaco
  COMMAND_EXPAND_LISTS)
add_custom_target(softgpu-features ALL DEPENDS features.hsaco)
hiperr_python_tests()
