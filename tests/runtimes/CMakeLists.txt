hiperr_python_tests(NEEDS allocations)

# The tests build these for each release; this gives them the project's warnings and lint.
if(HIPERR_RUNTIMES)
  set(HIPERR_HIP_INCLUDE ${HIPERR_RUNTIMES}/headers-6/usr/include)
  add_library(runtimes_sources OBJECT graph_nodes.c old_program.c)
  hiperr_use_hip(runtimes_sources)
endif()
