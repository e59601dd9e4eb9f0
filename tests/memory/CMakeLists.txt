hiperr_host_program(churn churn.c)
hiperr_python_tests()
