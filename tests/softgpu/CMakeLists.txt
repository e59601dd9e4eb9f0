hiperr_hip_program(softgpu-exercise SOURCES exercise.hip)
hiperr_python_tests()
