file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */*.[cS])
list(REMOVE_ITEM sources bridge/hiprtc.c bridge/redirect.c bridge/soname.c)

function(add_preload_library target file_name export_name left_out)
  list(FILTER sources EXCLUDE REGEX ${left_out})
  add_library(${target} SHARED ${sources})
  hiperr_target(${target})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${file_name} EXPORT_NAME ${export_name} LIBRARY_OUTPUT_DIRECTORY ${HIPERR_LIB_DIR})
  # Exceptions cross these frames. Binding at load keeps the loader out of our lock.
  target_compile_options(${target} PRIVATE -fasynchronous-unwind-tables)
  target_link_options(${target} PRIVATE -static-libgcc LINKER:-z,now,-z,nodelete,--exclude-libs,ALL
    LINKER:--wrap=dl_iterate_phdr)
  target_link_libraries(${target} PRIVATE hiperr_common ${CMAKE_DL_LIBS} -pthread)
endfunction()

add_preload_library(hiperr_preload hiperr hiperr "_nvidia\\.c$")
add_preload_library(hiperr_preload_nvidia hiperr-nvidia nvidia "_amd\\.c$|^changes/")
target_compile_definitions(hiperr_preload_nvidia PRIVATE HIPERR_NVIDIA)

# These run while a sanitizer is still starting.
set_source_files_properties(entry/dlsym_gate.c entry/sanitizer_options.c loader/elf_object.c loader/next.c
  PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)

# The two libraries that --runtime loads beside the preloaded one.
function(add_bridge_library name)
  add_library(hiperr_${name} SHARED ${ARGN})
  hiperr_target(hiperr_${name})
  set_target_properties(hiperr_${name} PROPERTIES
    OUTPUT_NAME hiperr-${name} LIBRARY_OUTPUT_DIRECTORY ${HIPERR_LIB_DIR}/hiperr)
endfunction()

add_bridge_library(hiprtc bridge/hiprtc.c)
target_link_libraries(hiperr_hiprtc PRIVATE ${CMAKE_DL_LIBS})

# With no C library, it can have no sanitizer or stack protector. Unoptimized, clang would call memset.
add_bridge_library(redirect bridge/redirect.c bridge/soname.c loader/elf_object.c)
target_compile_options(hiperr_redirect PRIVATE -O2 -ffreestanding -fno-stack-protector -fno-sanitize=all)
target_link_options(hiperr_redirect PRIVATE -nostdlib -fno-sanitize=all LINKER:--no-undefined)
