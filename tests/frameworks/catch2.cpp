// Each of Catch2's forms reads a stale error through one helper line. Builds with Catch2 2 and 3.
#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include "stale.hpp"

TEST_CASE("Unit_hipMalloc_Plain") {
  CHECK(read_is_clean());
}

TEST_CASE("passes everywhere") {
  CHECK(hipSetDevice(0) == hipSuccess);
}

TEST_CASE("sorts keys, in/out of place: a title that is too long to fit on one line of the console reporter",
          "[sort][large]") {
  SECTION("in a section") {
    CHECK(read_is_clean());
  }
}

__attribute__((noinline)) static void check_clean() {
  CHECK(read_is_clean());
}

TEST_CASE("ends in a jump", "[jump]") {
  check_clean();
}

SCENARIO("memory runs out") {
  GIVEN("a device") {
    CHECK(read_is_clean());
  }
}

struct Fixture {};
TEST_CASE_METHOD(Fixture, "Method", "[fixture]") {
  CHECK(read_is_clean());
}

TEMPLATE_TEST_CASE("each type", "[types]", int, float) {
  CHECK(read_is_clean());
}
