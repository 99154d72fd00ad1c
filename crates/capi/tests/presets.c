/* The parts of the presets that have no recorded answers. */

#include "check.h"

static int is_second(void *context, const ulpcmp_onednn_point *point) {
  (void)context;
  return point->index == 1 && point->raw_expected == 2.25f && point->expected == 2 && point->actual == 3 && point->rel_diff == 0.5f;
}

static void append(void *log, const char *text, size_t length) { strncat(log, text, length); }

static void onednn(void) {
  const float reference[] = {1, 2.25f};
  const int8_t codes[] = {1, 3};
  const ulpcmp_array expected = ARRAY(ULPCMP_F32, reference), actual = ARRAY(ULPCMP_I8, codes);
  const ulpcmp_onednn_post_op unknown = {"rellu", 0};
  char log[1024] = "";
  ulpcmp_onednn settings = ulpcmp_onednn_default();
  settings.log = append, settings.context = log, settings.kind = "DST";
  GIVES(ULPCMP_FAILED, ulpcmp_onednn_compare(&expected, &actual, &settings, NULL, 0));
  CHECK(strstr(log, "[   1][DST][1] exp_f32:        2.25") == log);
  settings.predicate = is_second;
  GIVES(ULPCMP_PASSED, ulpcmp_onednn_compare(&expected, &actual, &settings, NULL, 0));
  GIVES(ULPCMP_INCOMPARABLE_TYPES, ulpcmp_onednn_compare(&actual, &actual, &settings, NULL, 0));
  settings.post_ops = &unknown, settings.post_op_count = 1;
  ulpcmp_onednn_outcome outcome = {0};
  GIVES(ULPCMP_INVALID_OPTION, ulpcmp_onednn_compare(&expected, &actual, &settings, &outcome, sizeof outcome));
  CHECK(outcome.errors == 1);
}

static void integers(void) {
  const int32_t ones[] = {1, 0}, all_bits[] = {-1, 0};
  const ulpcmp_array expected = ARRAY(ULPCMP_I32, ones), actual = ARRAY(ULPCMP_I32, all_bits), other = ARRAY(ULPCMP_U32, ones);
  ulpcmp_opencl operation = ulpcmp_opencl_default();
  ulpcmp_result result;
  GIVES(ULPCMP_FAILED, ulpcmp_opencl_are_equal(&expected, &actual, &operation, &result));
  CHECK(says(&result, "FAILED  mismatch at [0]"));
  operation.boolean_output = 1, operation.vector_size = 2;
  GIVES(ULPCMP_PASSED, ulpcmp_opencl_are_equal(&expected, &actual, &operation, NULL));
  GIVES(ULPCMP_INCOMPARABLE_TYPES, ulpcmp_opencl_are_equal(&expected, &other, &operation, NULL));
  GIVES(ULPCMP_PASSED, ulpcmp_kokkos_is_same(&expected, &expected));
  GIVES(ULPCMP_FAILED, ulpcmp_kokkos_is_same(&expected, &actual));
  GIVES(ULPCMP_INCOMPARABLE_TYPES, ulpcmp_kokkos_check(&expected, &expected, 1, NULL, NULL));
}

static void niutrans(void) {
  const float five = 5, both[] = {5, 6};
  float values[] = {5, 6}, out[2];
  GIVES(ULPCMP_PASSED, ulpcmp_niutrans_equal(both, 2, values, out, 2));
  GIVES(ULPCMP_FAILED, ulpcmp_niutrans_not_equal(&five, 1, values, out, 2));
  CHECK(out[0] == 0 && out[1] == 1);
  GIVES(ULPCMP_INVALID_OPTION, ulpcmp_niutrans_equal(out, 2, values, out, 2));
  GIVES(ULPCMP_FAILED, ulpcmp_niutrans_equal(&five, 1, values, values, 2));
  CHECK(values[0] == 1 && values[1] == 0);
}

int main(void) {
  onednn();
  integers();
  niutrans();
  return 0;
}
