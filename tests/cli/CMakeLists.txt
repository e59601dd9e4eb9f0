hiperr_host_program(allocations allocations.c)

add_executable(count_signals count_signals.c)
hiperr_target(count_signals)

find_library(HIPERR_OPEN_MPI libmpi.so.40)
if(HIPERR_OPEN_MPI)
  hiperr_host_program(mpi_ranks mpi_ranks.c)
  target_link_libraries(mpi_ranks PRIVATE ${HIPERR_OPEN_MPI})
endif()

hiperr_python_tests(NEEDS hiperr_manual hip-out_of_memory hip-small_card)
