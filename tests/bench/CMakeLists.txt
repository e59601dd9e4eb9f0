if(HIPERR_ALL_TESTS)
  hiperr_python_tests(NEEDS benchmark)
endif()
