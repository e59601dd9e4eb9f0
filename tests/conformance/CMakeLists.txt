hiperr_hip_program(sequences SOURCES sequences.hip steps.hip)
hiperr_host_program(sweep sweep.c)
hiperr_python_tests()
