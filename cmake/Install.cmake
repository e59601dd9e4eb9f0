# The rest of the installed tree, and the packages that hold it.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(hiperrConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT hiperr NAMESPACE hiperr:: FILE hiperrTargets.cmake DESTINATION lib/cmake/hiperr)
install(FILES cmake/hiperrConfig.cmake cmake/CompatTest.cmake ${PROJECT_BINARY_DIR}/hiperrConfigVersion.cmake
  DESTINATION lib/cmake/hiperr)

install(DIRECTORY include/hiperr DESTINATION include)
install(DIRECTORY docs examples DESTINATION share/doc/hiperr PATTERN build EXCLUDE)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/hiperr)
if(TARGET hiperr_manual)
  get_target_property(manual hiperr_manual BINARY_DIR)
  install(FILES ${manual}/hiperr.1 DESTINATION share/man/man1)
  install(FILES ${manual}/hiperr.bash DESTINATION share/bash-completion/completions RENAME hiperr)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_VENDOR "The hiperr project")
set(CPACK_PACKAGE_CONTACT "The hiperr project" CACHE STRING "The Maintainer field of the .deb")
# Unlike the archive of scripts/package, this one needs the libraries of the system that built it.
set(CPACK_PACKAGE_FILE_NAME hiperr-${PROJECT_VERSION}-system-libraries-x86_64)
set(CPACK_PACKAGE_DESCRIPTION
  "A preloaded library and its launcher. They show which error checks of an
unmodified program give another answer from HIP 7.0 on, and why.")
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/" "/build[^/]*/")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
