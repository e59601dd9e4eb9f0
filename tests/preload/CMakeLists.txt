foreach(program growth harm mixed repeat stress)
  hiperr_host_program(${program} ${program}.c)
endforeach()
target_link_options(growth PRIVATE LINKER:-z,now) # lazy binding would be counted
target_link_options(harm PRIVATE LINKER:-z,now) # lazy binding takes more stack than the library does
set_target_properties(harm PROPERTIES ENABLE_EXPORTS ON)
add_library(waiting_plugin MODULE waiting_plugin.c)
hiperr_target(waiting_plugin)
hiperr_hip_program(launches SOURCES launches.hip)

add_library(future_runtime SHARED future_runtime.c)
hiperr_target(future_runtime)
set_target_properties(future_runtime PROPERTIES C_VISIBILITY_PRESET default)
add_executable(future_client future_client.c)
hiperr_target(future_client)
target_link_libraries(future_client PRIVATE future_runtime)

hiperr_python_tests(NEEDS plugin linked-now-O0 linked-lazy-O2 churn hip-ext_after_launch)
