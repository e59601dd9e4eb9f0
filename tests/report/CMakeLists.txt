if(TARGET hiperr_launcher)
  hiperr_unit_test(function_names function_names.c)
  target_link_libraries(function_names PRIVATE hiperr_launcher)
  # Records name no build id for it, and offsets from 0 on.
  add_custom_command(OUTPUT libapp.so DEPENDS libapp.S VERBATIM
    COMMAND ${CMAKE_C_COMPILER} -nostdlib -static -s -Wl,--build-id=none,--eh-frame-hdr,-Ttext=0,-e0
            ${CMAKE_CURRENT_SOURCE_DIR}/libapp.S -o libapp.so)
  add_custom_target(report-libapp ALL DEPENDS libapp.so)
  hiperr_python_tests(NEEDS hip-read_before_launch)
endif()
