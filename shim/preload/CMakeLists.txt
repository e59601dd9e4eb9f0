set(sources
  wrappers.S call.c dispatch.c process.c map.c notice.c
  dlsym.S dlsym_gate.c lookups.c elf_object.c loader.c modules.c runtime.c callers.c import_audit.c
  thread_errors.c runtime_slots.c kept_legacy.c
  log.c recorder.c record_file.c stacks.c
  injector.c allocations.c memory_limit.c ledger.c devices.c)

# These run while a sanitizer is still starting.
set_source_files_properties(dlsym_gate.c elf_object.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)

function(add_preload_library target file_name export_name platform_source)
  add_library(${target} SHARED ${sources} ${platform_source})
  hiperr_target(${target})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${file_name} EXPORT_NAME ${export_name} LIBRARY_OUTPUT_DIRECTORY ${HIPERR_LIB_DIR})
  # Exceptions cross these frames. Binding at load keeps the loader out of our locks.
  target_compile_options(${target} PRIVATE -fasynchronous-unwind-tables)
  target_link_options(${target} PRIVATE -static-libgcc LINKER:-z,now,-z,nodelete,--exclude-libs,ALL)
  target_link_libraries(${target} PRIVATE hiperr_core ${CMAKE_DL_LIBS} -pthread)
endfunction()

add_preload_library(hiperr_preload hiperr hiperr platform_amd.c)
add_preload_library(hiperr_preload_nvidia hiperr-nvidia nvidia platform_nvidia.c)
target_compile_definitions(hiperr_preload_nvidia PRIVATE HIPERR_NVIDIA)
