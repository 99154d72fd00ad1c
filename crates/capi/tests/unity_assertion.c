/* One test passes and two fail. `run` reads what Unity prints of them. */

#include <ulpcmp_assert.h>
#include <unity.h>

static const float expected[] = {1, 2}, actual[] = {1, 3};

void setUp(void) {}
void tearDown(void) {}

static void passes(void) {
  size_t count = 0;
  ULPCMP_TEST_ASSERT(ulpcmp_report_f32, expected, actual, ++count, ulpcmp_ulps(0));
  TEST_ASSERT_EQUAL(1, count);
}

static void fails(void) {
  ULPCMP_TEST_ASSERT(ulpcmp_report_f32, expected, actual, 2, ulpcmp_ulps(0));
  exit(99);
}

static void is_refused(void) { ULPCMP_TEST_ASSERT(ulpcmp_report_f32, expected, NULL, 2, ulpcmp_ulps(0)); }

int main(void) {
  UNITY_BEGIN();
  RUN_TEST(passes);
  RUN_TEST(fails);
  RUN_TEST(is_refused);
  return UNITY_END();
}
