/* The OpenCL preset on one pair at a time, as the conformance suite calls it, beside a plain copy of its formula.
 *
 * `.ci/run c` builds it as target/c/one_pair. The contenders take turns, and the fastest of many samples counts.
 * An argument sets the number of samples.
 */

#define _POSIX_C_SOURCE 199309L
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <ulpcmp.h>

enum { PAIRS = 1000, LIMIT_NS = 100 };
static const float bound = 4;

/* The preset's steps for f32 values with an f64 delta, given that the result is finite. */
static int plain(float expected, float actual) {
  if (fpclassify(expected) == FP_SUBNORMAL || fpclassify(actual) == FP_SUBNORMAL || expected == actual) return 1;
  if (isnan(expected) || isnan(actual)) return isnan(expected) && isnan(actual);
  if (fabsf(expected - actual) > fmax(fabs(0.001 * expected), DBL_EPSILON)) return 0;
  int exponent;
  const int is_power_of_two = fabsf(frexpf(actual, &exponent)) == 0.5f;
  return fabs(ldexp((double)expected - actual, FLT_MANT_DIG - exponent + is_power_of_two)) <= bound;
}

static inline int preset(float expected, float actual, const ulpcmp_array *deltas) {
  const ulpcmp_array e = ulpcmp_array_of(ULPCMP_F32, &expected, sizeof expected);
  const ulpcmp_array a = ulpcmp_array_of(ULPCMP_F32, &actual, sizeof actual);
  ulpcmp_opencl operation = ulpcmp_opencl_default();
  operation.ulp = bound, operation.deltas = deltas;
  return ulpcmp_opencl_compare(&e, &a, &operation, NULL) == ULPCMP_PASSED;
}

static int with_factor(float expected, float actual) { return preset(expected, actual, NULL); }

static int with_delta(float expected, float actual) {
  const double delta = 0.001 * expected;
  const ulpcmp_array deltas = ulpcmp_array_of(ULPCMP_F64, &delta, sizeof delta);
  return preset(expected, actual, &deltas);
}

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

int main(int count, char **arguments) {
  struct { const char *name; int (*volatile passes)(float, float); double best; } contenders[] = {
      {"the plain formula", plain, INFINITY},
      {"the preset, with a factor", with_factor, INFINITY},
      {"the preset, with a delta", with_delta, INFINITY},
  };
  /* No pair is equal, so each takes every step. */
  static float expected[PAIRS], actual[PAIRS];
  for (int i = 0; i < PAIRS; i++) expected[i] = sinf(i + 1.0f), actual[i] = nextafterf(expected[i], 2);

  for (int samples = count > 1 ? atoi(arguments[1]) : 5000; samples > 0; samples--) {
    for (int who = 0; who < 3; who++) {
      const double start = nanoseconds();
      for (int i = 0; i < PAIRS; i++)
        if (!contenders[who].passes(expected[i], actual[i])) abort();
      contenders[who].best = fmin(contenders[who].best, (nanoseconds() - start) / PAIRS);
    }
  }
  for (int who = 0; who < 3; who++) {
    if (contenders[who].passes(1, 1 + 8 * FLT_EPSILON)) abort();
    printf("%-26s %6.1f ns%s\n", contenders[who].name, contenders[who].best, contenders[who].best > LIMIT_NS ? ", missed" : "");
  }
  return 0;
}
