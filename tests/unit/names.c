#include "common/names.h"

#include "unit.h"

TEST(every_function_is_found_at_its_place) {
  const struct api_names *const apis[] = {&hip_names, &cuda_names};
  for (size_t api = 0; api < 2; api++)
    for (size_t i = 0; i < apis[api]->function_count; i++)
      assert_int_equal(function_index(apis[api], apis[api]->functions[i]), i);
}

TEST(an_error_has_its_current_name) {
  assert_string_equal(error_name(&hip_names, 2), "hipErrorOutOfMemory");
  assert_string_equal(error_name(&cuda_names, 2), "cudaErrorMemoryAllocation");
  assert_null(error_name(&hip_names, 12345));
}

TEST(a_written_name_covers_its_variants_only) {
  assert_true(function_is_written_as("hipMemcpy_spt", "hipMemcpy"));
  assert_true(function_is_written_as("hipGetDevicePropertiesR0600", "hipGetDeviceProperties"));
  assert_true(
      function_is_written_as("_Z24hipExtModuleLaunchKernelP18ihipModule", "hipExtModuleLaunchKernel"));
  assert_true(function_is_written_as("__cudaLaunchKernel", "hipLaunchKernel"));
  assert_false(function_is_written_as("hipMallocPitch", "hipMalloc"));
  assert_false(function_is_written_as("hipMemcpy", "hipMemcpy_spt"));
}

TEST(only_a_newer_function_is_unknown) {
  assert_true(function_is_unknown(&hip_names, "hipTeleport"));
  assert_false(function_is_unknown(&hip_names, "hipMalloc"));
  assert_false(function_is_unknown(&hip_names, "__hipRegisterFunction"));
  assert_false(function_is_unknown(&hip_names, "hipblasCreate"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_function_is_found_at_its_place),
      cmocka_unit_test(an_error_has_its_current_name),
      cmocka_unit_test(a_written_name_covers_its_variants_only),
      cmocka_unit_test(only_a_newer_function_is_unknown),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
