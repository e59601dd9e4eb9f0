hiperr_python_tests(NEEDS hip-ignored_result hip-out_of_memory hip-small_card hip-use_after_free)
