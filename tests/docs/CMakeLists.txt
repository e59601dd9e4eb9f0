hiperr_python_tests()
