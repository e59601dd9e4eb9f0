hiperr_host_program(check_calls check_calls.c)
target_include_directories(check_calls PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(check_calls PRIVATE -Wpedantic)
hiperr_hip_program(check_launches SOURCES check_launches.hip)

hiperr_python_tests(NEEDS cases)
