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
  GIVES(ULPCMP_FAILED, ulpcmp_opencl_compare(&expected, &actual, &operation, &result));
  CHECK(says(&result, "FAILED  mismatch at [0]"));
  operation.boolean_output = 1, operation.vector_size = 2;
  GIVES(ULPCMP_PASSED, ulpcmp_opencl_compare(&expected, &actual, &operation, NULL));
  GIVES(ULPCMP_INCOMPARABLE_TYPES, ulpcmp_opencl_compare(&expected, &other, &operation, NULL));
  GIVES(ULPCMP_PASSED, ulpcmp_kokkos_compare_exact(&expected, &expected));
  GIVES(ULPCMP_FAILED, ulpcmp_kokkos_compare_exact(&expected, &actual));
  GIVES(ULPCMP_INCOMPARABLE_TYPES, ulpcmp_kokkos_check(&expected, &expected, 1, NULL, NULL));
}

/* Plain arrays skip the making of a view, which must change no verdict. */
static void opencl_layouts(void) {
  const float values[] = {1, 2, 1, 3};
  const uint8_t one_and_two[] = {0x3f, 0x80, 0, 0, 0x40, 0, 0, 0};
  const size_t two[] = {2};
  const ptrdiff_t repeat[] = {0};
  const ulpcmp_opencl operation = ulpcmp_opencl_default();
  const ulpcmp_array expected = ulpcmp_array_of(ULPCMP_F32, values, 8);
  ulpcmp_array actual = expected;
  ulpcmp_result result;
  GIVES(ULPCMP_PASSED, ulpcmp_opencl_compare(&expected, &actual, &operation, NULL));
  actual.data = values + 2;
  GIVES(ULPCMP_FAILED, ulpcmp_opencl_compare(&expected, &actual, &operation, &result));
  CHECK(says(&result, "mismatch at [1]"));
  actual = expected, actual.bytes = 4;
  GIVES(ULPCMP_SHAPE_MISMATCH, ulpcmp_opencl_compare(&expected, &actual, &operation, NULL));
  actual.bytes = 9;
  GIVES(ULPCMP_SHORT_BUFFER, ulpcmp_opencl_compare(&expected, &actual, &operation, NULL));
  actual = expected, actual.rank = 1, actual.shape = two, actual.strides = repeat;
  GIVES(ULPCMP_FAILED, ulpcmp_opencl_compare(&expected, &actual, &operation, NULL));
  actual = ARRAY(ULPCMP_F32, one_and_two), actual.flags = ULPCMP_BIG_ENDIAN;
  GIVES(ULPCMP_PASSED, ulpcmp_opencl_compare(&expected, &actual, &operation, NULL));
}

static void niutrans(void) {
  const float five = 5, both[] = {5, 6};
  float values[] = {5, 6}, out[2];
  GIVES(ULPCMP_PASSED, ulpcmp_niutrans_mask(both, 2, values, out, 2));
  GIVES(ULPCMP_FAILED, ulpcmp_niutrans_inverse_mask(&five, 1, values, out, 2));
  CHECK(out[0] == 0 && out[1] == 1);
  GIVES(ULPCMP_INVALID_OPTION, ulpcmp_niutrans_mask(out, 2, values, out, 2));
  GIVES(ULPCMP_FAILED, ulpcmp_niutrans_mask(&five, 1, values, values, 2));
  CHECK(values[0] == 1 && values[1] == 0);
}

int main(void) {
  onednn();
  integers();
  opencl_layouts();
  niutrans();
  return 0;
}
