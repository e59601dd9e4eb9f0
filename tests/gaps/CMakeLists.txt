add_executable(starter starter.c)
hiperr_target(starter)
target_link_libraries(starter PRIVATE pthread)

hiperr_python_tests(NEEDS allocations hip-out_of_memory hip-small_card plugin)
