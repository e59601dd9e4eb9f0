hiperr_host_program(stress stress.c)
hiperr_host_program(repeat repeat.c)
hiperr_hip_program(bad_launch SOURCES bad_launch.hip)
hiperr_python_tests()
