# Writes runtimes/NAME/run, which starts a program on one real HIP release over the software GPU.
set(HIPERR_RUNTIMES "" CACHE PATH "The folder that scripts/fetch-runtimes prints")

file(REAL_PATH ${HIPERR_HIP_LIBRARY} installed_library)
cmake_path(GET installed_library FILENAME linked_name)
string(REGEX MATCH "^libamdhip64\\.so\\.[0-9]+" linked_name ${linked_name})

function(add_runtime name library loader search_path)
  set(folder ${PROJECT_BINARY_DIR}/runtimes/${name})
  file(MAKE_DIRECTORY ${folder})
  # Our programs ask for the installed release by name, and hipGetProcAddress opens the unversioned one.
  file(CREATE_LINK ${library} ${folder}/${linked_name} SYMBOLIC)
  file(CREATE_LINK ${library} ${folder}/libamdhip64.so SYMBOLIC)
  file(GENERATE OUTPUT ${folder}/run CONTENT "#!/bin/sh
exec '${loader}' --library-path '${folder}:${HIPERR_LIB_DIR}/${HIPERR_SOFTGPU_SUBDIR}:${search_path}' \"$@\"
" FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endfunction()

cmake_path(GET installed_library PARENT_PATH installed_folder)
if(linked_name MATCHES "\\.5$")
  add_runtime(5 ${installed_library} /lib64/ld-linux-x86-64.so.2 ${installed_folder})
endif()
if(HIPERR_RUNTIMES)
  set(fetched ${HIPERR_RUNTIMES}/usr/lib/x86_64-linux-gnu)
  foreach(major 6 7)
    add_runtime(${major} ${fetched}/libamdhip64.so.${major} ${fetched}/ld-linux-x86-64.so.2 ${fetched})
  endforeach()
endif()
