# This gives the source the project's warnings and lint.
add_library(package_tolerant OBJECT tolerant.c)
hiperr_target(package_tolerant)

if(HIPERR_ALL_TESTS)
  hiperr_python_tests(NEEDS allocations hip-out_of_memory hip-mistakes-O2)
  # These fetch a compiler the first time, and build all of hiperr with it.
  set_tests_properties(package.portable package.old_toolchain PROPERTIES TIMEOUT 1500)
  set_tests_properties(package.portable package.old_toolchain package.cmake PROPERTIES COST 1) # so they start early
endif()
