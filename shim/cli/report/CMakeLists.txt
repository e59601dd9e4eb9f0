add_library(hiperr_report STATIC
  baseline.c explore_queries.c finding.c fingerprint.c folder.c history.c record_file.c report.c site.c
  suppressions.c support.c wording.c
  code/binary.c code/cxx_names.c code/gtest_names.c code/imports.c code/range_index.c code/result_use.c code/symbols.c
  writers/outputs.c writers/json.c writers/junit.c writers/sarif.c writers/text.c)
hiperr_target(hiperr_report)
target_compile_definitions(hiperr_report PRIVATE HIPERR_VERSION="${PROJECT_VERSION}")
# libstdc++ is for __cxa_demangle. By its soname, it links without a C++ compiler.
target_link_libraries(hiperr_report PUBLIC hiperr_core PkgConfig::HIPERR_CLI PRIVATE :libstdc++.so.6)
