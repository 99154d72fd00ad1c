// Two checks pass and two fail. `run` reads what Catch2 or doctest prints of them.

#ifdef CATCH2
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
#else
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
#endif
#include <ulpcmp.hpp>

TEST_CASE("results and statuses") {
  const float expected[] = {1, 2}, actual[] = {1, 3};
  CHECK(ulpcmp::compare(expected, expected));
  CHECK(ulpcmp::compare(expected, actual));
  CHECK(ulpcmp_check_f32(expected, actual, 1, ulpcmp_ulps(0)) == ULPCMP_PASSED);
  CHECK(ulpcmp_check_f32(expected, actual, 2, ulpcmp_ulps(0)) == ULPCMP_PASSED);
}
