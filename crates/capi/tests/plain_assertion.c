/* The second assertion aborts. `run` reads what it prints. */

#include <ulpcmp_assert.h>

int main(void) {
  const float expected[] = {1, 2}, actual[] = {1, 3};
  ULPCMP_ASSERT(ulpcmp_report_f32, expected, actual, 1, ulpcmp_ulps(0));
  fputs("the first passed\n", stderr);
  ULPCMP_ASSERT(ulpcmp_report_f32, expected, actual, 2, ulpcmp_ulps(0));
  return 0;
}
