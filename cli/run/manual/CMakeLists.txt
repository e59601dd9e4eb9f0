add_executable(hiperr_manual_writer completion.c main.c man_page.c reference_page.c)
hiperr_target(hiperr_manual_writer)
target_link_libraries(hiperr_manual_writer PRIVATE hiperr_launcher)

add_custom_command(OUTPUT hiperr.1 hiperr.bash tables.bash commands.md
  COMMAND hiperr_manual_writer
  COMMAND ${CMAKE_COMMAND} -E cat ${CMAKE_CURRENT_SOURCE_DIR}/completion.bash tables.bash > hiperr.bash
  DEPENDS hiperr_manual_writer completion.bash VERBATIM)
add_custom_target(hiperr_manual ALL DEPENDS hiperr.1 hiperr.bash commands.md)
