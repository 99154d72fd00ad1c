/* The C part of test_interfaces.py. It reads that test's files, and prints a line for each case. */

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <ulpcmp.h>

static const size_t matrix[] = {16, 64}, column[] = {16, 1}, row[] = {1, 64};

static ulpcmp_array read(const char *path, ulpcmp_type dtype, const size_t *shape) {
  enum { MOST_BYTES = 16 * 64 * 16 };
  FILE *file = fopen(path, "rb");
  void *data = malloc(MOST_BYTES);
  assert(file && data);
  ulpcmp_array array = ulpcmp_array_of(dtype, data, fread(data, 1, MOST_BYTES, file));
  array.rank = 2, array.shape = shape;
  fclose(file);
  return array;
}

static ulpcmp_options under(ulpcmp_tolerance tolerance) {
  ulpcmp_options options = ulpcmp_default_options();
  options.tolerance = tolerance;
  return options;
}

static void print(const char *name, ulpcmp_pairs pairs, ulpcmp_options options, ulpcmp_gate gate) {
  double figure;
  ulpcmp_result result;
  gate.figure = &figure;
  options.gates = &gate, options.gate_count = 1, options.flags = ULPCMP_WANT_NORMS | ULPCMP_WANT_DIAGNOSIS;
  const ulpcmp_status status = ulpcmp_compare(&pairs, &options, &result);
  if (status > ULPCMP_FAILED) {
    printf("%s\trefused\n", name);
    return;
  }
  ulpcmp_counts counts;
  ulpcmp_pair first, peak;
  ulpcmp_norms norms;
  ulpcmp_finding finding;
  assert(ulpcmp_result_counts(&result, &counts, sizeof counts) == ULPCMP_OK);
  assert(ulpcmp_result_pair(&result, ULPCMP_MAX_ABS, &peak, sizeof peak) == ULPCMP_OK);
  assert(ulpcmp_result_norms(&result, &norms, sizeof norms) == ULPCMP_OK);
  const int has_failure = ulpcmp_result_pair(&result, ULPCMP_FIRST_FAILURE, &first, sizeof first) == ULPCMP_OK;
  printf("%s\t%s\t%d\t%d\t%d\t%.17g\t%.17g\t%.17g\t%.17g", name, ulpcmp_status_name(status), (int)counts.compared,
         (int)counts.failures, has_failure ? (int)first.index : -1, peak.error, norms.rel_l2, norms.cosine, figure);
  for (size_t number = 0; ulpcmp_result_finding(&result, number, &finding, sizeof finding) == ULPCMP_OK; number++)
    printf("\t%s", finding.text);
  puts("");
}

int main(void) {
  const ulpcmp_array expected = read("reference.bin", ULPCMP_F32, matrix), tile = read("tile.bin", ULPCMP_BF16, matrix);
  ulpcmp_gate gate = ulpcmp_gate_of(ULPCMP_MAX_REL_L2, 0.05);
  print("tile", ulpcmp_pairs_of(&expected, &tile), under(ulpcmp_ulps(1)), gate);
  print("refusal", ulpcmp_pairs_of(&expected, &tile), under(ulpcmp_bitwise()), gate);

  const ulpcmp_array each = read("scales.bin", ULPCMP_F32, column), points = read("zero_points.bin", ULPCMP_I8, column);
  ulpcmp_array codes = read("codes.bin", ULPCMP_I8, matrix);
  ulpcmp_scales scales = ulpcmp_scales_of(1);
  scales.scales = &each, scales.zero_points = &points, scales.block = row, codes.scales = &scales;
  gate = ulpcmp_gate_of(ULPCMP_MIN_SNR_DB, 30), gate.each_slice = 0;
  print("channels", ulpcmp_pairs_of(&expected, &codes), under(ulpcmp_saturating(ulpcmp_ulp_error(0.501))), gate);

  const ulpcmp_array spectrum = read("spectrum.bin", ULPCMP_C128, matrix), halved = read("halved.bin", ULPCMP_C64, matrix);
  gate = ulpcmp_gate_of(ULPCMP_MIN_COSINE, 0.99);
  print("spectrum", ulpcmp_pairs_of(&spectrum, &halved), under(ulpcmp_abs_rel(1e-5, 1e-3)), gate);

  const ulpcmp_array scores = read("scores.bin", ULPCMP_F64, matrix), outliers = read("outliers.bin", ULPCMP_F32, matrix);
  ulpcmp_pairs pairs = ulpcmp_pairs_of(&scores, &outliers);
  ulpcmp_options options = under(ulpcmp_nan_equal(ulpcmp_abs(1e-3)));
  pairs.flags = ULPCMP_IGNORE_BELOW, pairs.ignore_below = -1e3;
  options.outliers = 3, options.outlier_limit = ulpcmp_abs(0.1);
  print("budget", pairs, options, ulpcmp_gate_of(ULPCMP_MIN_PEARSON, 0.9));
  options.min_compared = 1024;
  print("guard", pairs, options, ulpcmp_gate_of(ULPCMP_MAX_NMSE, 0.1));

  const ulpcmp_array offset = read("offset.bin", ULPCMP_F16, matrix), trusted = read("trusted.bin", ULPCMP_F16, matrix);
  gate = ulpcmp_gate_of(ULPCMP_MAX_L2_RATIO, 2), gate.baseline = &trusted;
  print("baseline", ulpcmp_pairs_of(&expected, &offset), under(ulpcmp_any_finite()), gate);
  return 0;
}
