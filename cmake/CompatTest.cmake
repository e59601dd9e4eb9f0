# hiperr_add_compat_test(NAME name COMMAND program [argument...]
#                        [OPTIONS option-of-hiperr-run...] [WORKING_DIRECTORY folder] [PROPERTIES name value...])
#
# Adds the tests name.legacy and name.sticky, labelled hiperr. The program may be an executable target.
# Both fail on an error finding or a gap, unless OPTIONS has --error-exitcode 0.
function(hiperr_add_compat_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;WORKING_DIRECTORY" "COMMAND;OPTIONS;PROPERTIES")
  if(NOT DEFINED arg_NAME OR NOT DEFINED arg_COMMAND OR DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: hiperr_add_compat_test(NAME name COMMAND program [argument...] "
      "[OPTIONS option...] [WORKING_DIRECTORY folder] [PROPERTIES name value...])")
  endif()
  if(NOT TARGET hiperr::cli)
    message(FATAL_ERROR "hiperr_add_compat_test needs the hiperr command, and hiperr was built without it; "
      "its configure step names the libraries that are missing")
  endif()
  if(NOT DEFINED arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()

  # The target may be defined after this call. $<TARGET_FILE> fails on any other name, so it is built as text
  # and evaluated only for a target. List commands would split an argument that holds a semicolon.
  list(GET arg_COMMAND 0 program)
  set(command "${arg_COMMAND}")
  if(program MATCHES "^[A-Za-z0-9_.:+-]+$")
    string(LENGTH "${program}" length)
    string(SUBSTRING "${arg_COMMAND}" ${length} -1 arguments)
    set(file "$<1:$><TARGET_FILE:${program}$<ANGLE-R>")
    set(command "$<GENEX_EVAL:$<IF:$<TARGET_EXISTS:${program}>,${file},${program}>>${arguments}")
  endif()

  if(NOT arg_OPTIONS MATCHES "(^|;)--error-exitcode")
    list(APPEND arg_OPTIONS --error-exitcode 1)
  endif()

  foreach(rule legacy sticky)
    add_test(NAME "${arg_NAME}.${rule}" WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}"
      COMMAND hiperr::cli run --mode ${rule} ${arg_OPTIONS} -- ${command})
    if(DEFINED arg_PROPERTIES)
      set_tests_properties("${arg_NAME}.${rule}" PROPERTIES ${arg_PROPERTIES})
    endif()
    set_property(TEST "${arg_NAME}.${rule}" APPEND PROPERTY LABELS hiperr)
    # A test that hiperr could not follow has not run under the rule in its name.
    set_property(TEST "${arg_NAME}.${rule}" APPEND PROPERTY FAIL_REGULAR_EXPRESSION "hiperr: [^\n]*no HIP call was seen")
  endforeach()
endfunction()
