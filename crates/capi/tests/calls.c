/* Each call, on answers that are worked out on paper. */

#include "check.h"

static ulpcmp_result result;

/* Both sides hold the `one` of their type, and then the second actual element is zero. */
#define SHORT_CALLS(P, E, A, one_e, one_a, parts)                                                       \
  do {                                                                                                  \
    E e[] = {one_e, one_e, one_e, one_e};                                                               \
    A a[] = {one_a, one_a, one_a, one_a};                                                               \
    ulpcmp_accumulator stream;                                                                               \
    ulpcmp_pair first;                                                                                  \
    for (ulpcmp_status verdict = ULPCMP_PASSED; verdict <= ULPCMP_FAILED; verdict++, a[parts] = 0) {    \
      GIVES(verdict, ulpcmp_check_##P(e, a, 2, ulpcmp_ulps(0)));                                        \
      GIVES(verdict, ulpcmp_report_##P(e, a, 2, ulpcmp_ulps(0), &result));                              \
      GIVES(verdict, ulpcmp_gate_##P(e, a, 2, ULPCMP_MIN_SNR_DB, 20));                                  \
      GIVES(ULPCMP_OK, ulpcmp_accumulator_init_##P(&stream, ulpcmp_ulps(0), 2));                             \
      ulpcmp_accumulator_update_##P(&stream, e, a, 1);                                                       \
      GIVES(ULPCMP_STREAM_LENGTH, ulpcmp_accumulator_check_##P(&stream, NULL));                              \
      ulpcmp_accumulator_update_##P(&stream, e + parts, a + parts, 1);                                       \
      GIVES(verdict, ulpcmp_accumulator_check_##P(&stream, &result));                                        \
    }                                                                                                   \
    GIVES(ULPCMP_OK, ulpcmp_result_pair(&result, ULPCMP_FIRST_FAILURE, &first, sizeof first));          \
    CHECK(first.index == 1 && first.actual == 0 && fabs(first.expected) == ((E)0.5 ? 0.5 : first.error)); \
  } while (0)

static void short_calls(void) {
  SHORT_CALLS(f64, double, double, 0.5, 0.5, 1);
  SHORT_CALLS(f32, float, float, 0.5f, 0.5f, 1);
  SHORT_CALLS(f16, uint16_t, uint16_t, 0x3800, 0x3800, 1);
  SHORT_CALLS(bf16, uint16_t, uint16_t, 0x3f00, 0x3f00, 1);
  SHORT_CALLS(i8, int8_t, int8_t, -9, -9, 1);
  SHORT_CALLS(u8, uint8_t, uint8_t, 200, 200, 1);
  SHORT_CALLS(i16, int16_t, int16_t, -900, -900, 1);
  SHORT_CALLS(i32, int32_t, int32_t, -90000, -90000, 1);
  SHORT_CALLS(c64, float, float, 0.5f, 0.5f, 2);
  SHORT_CALLS(f64_f32, double, float, 0.5, 0.5f, 1);
  SHORT_CALLS(f32_f16, float, uint16_t, 0.5f, 0x3800, 1);
  SHORT_CALLS(f32_bf16, float, uint16_t, 0.5f, 0x3f00, 1);
  SHORT_CALLS(f32_q15, float, int16_t, 0.5f, 1 << 14, 1);
  SHORT_CALLS(f32_q31, float, int32_t, 0.5f, 1 << 30, 1);
}

static int is_rule(ulpcmp_tolerance tolerance, const char *text) {
  const float one = 1;
  GIVES(ULPCMP_PASSED, ulpcmp_report_f32(&one, &one, 1, tolerance, &result));
  return says(&result, text);
}

static void tolerances(void) {
  ulpcmp_tolerance rule = ulpcmp_or_rel(ulpcmp_or_ulp_error(ulpcmp_or_ulps(ulpcmp_abs_rel(1, 2), 3), 4), 5);
  rule = ulpcmp_symmetric(ulpcmp_flush_subnormals(ulpcmp_or_both_below(ulpcmp_or_abs(rule, 6), 7)));
  rule = ulpcmp_overflow_to_nan(ulpcmp_saturating(ulpcmp_signed_zeros(ulpcmp_nan_equal(rule))));
  CHECK(is_rule(rule, "abs_rel=1.0:2.0,ulps=3,ulp_error=4.0,rel=5.0,abs=6.0,both_below=7.0,"
                      "flush_subnormals,symmetric,nan_equal,signed_zeros,saturating,overflow_to_nan"));
  CHECK(is_rule(ulpcmp_abs(1), " abs=1.0\n") && is_rule(ulpcmp_rel(1), " rel=1.0\n"));
  CHECK(is_rule(ulpcmp_ulp_error(1), " ulp_error=1.0\n") && is_rule(ulpcmp_bitwise(), " bitwise\n"));
  CHECK(is_rule(ulpcmp_any_finite(), " any_finite\n"));
}

static const size_t shape[] = {2, 3};
static const float golden[] = {1, 2, 3, 4, 5, 6};

static void layouts_and_options(void) {
  /* Big-endian i16, column-major, after one element. [1, 2] holds 9. */
  const uint8_t bytes[] = {99, 99, 0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 0, 9};
  const ptrdiff_t strides[] = {1, 2};
  ulpcmp_array expected = ARRAY(ULPCMP_F32, golden), actual = ARRAY(ULPCMP_I16, bytes);
  actual.rank = 2, actual.shape = shape, actual.strides = strides, actual.offset = 1, actual.flags = ULPCMP_BIG_ENDIAN;
  const ulpcmp_pairs plain = ulpcmp_pairs_of(&expected, &actual);
  GIVES(ULPCMP_FAILED, compared(&plain, NULL, &result));

  ulpcmp_pair pair;
  ulpcmp_counts counts;
  GIVES(ULPCMP_OK, ulpcmp_result_pair(&result, ULPCMP_MAX_REL, &pair, sizeof pair));
  CHECK(pair.rank == 2 && pair.coordinates[0] == 1 && pair.coordinates[1] == 2 && pair.actual_bits == 9 && pair.error == 0.5);
  GIVES(ULPCMP_NO_SUCH_ITEM, ulpcmp_result_pair(&result, ULPCMP_FIRST_FAILURE + 1, &pair, sizeof pair));
  GIVES(ULPCMP_OK, ulpcmp_result_counts(&result, &counts, sizeof counts));
  CHECK(counts.compared == 6 && counts.failures == 1 && counts.failure_box.start[1] == 2 && counts.failure_box.end[1] == 3);

  const uint8_t mask[] = {1, 1, 1, 1, 1, 0}, bits = 0x1f;
  const double slack[] = {0, 0, 0, 0, 0, 3};
  const ulpcmp_array bounds = ARRAY(ULPCMP_F64, slack);
  ulpcmp_pairs passing[] = {plain, plain, plain};
  passing[0].mask = mask, passing[0].mask_bytes = sizeof mask;
  passing[1].mask = &bits, passing[1].mask_bytes = 1, passing[1].flags = ULPCMP_MASK_BITS;
  passing[2].bounds = &bounds;
  for (size_t i = 0; i < COUNT(passing); i++) GIVES(ULPCMP_PASSED, compared(&passing[i], NULL, &result));

  ulpcmp_options options = ulpcmp_default_options();
  options.outlier_limit = ulpcmp_abs(3), options.outlier_fraction = 0.1;
  GIVES(ULPCMP_FAILED, compared(&plain, &options, &result));
  options.outlier_fraction = 0, options.outliers = 1;
  GIVES(ULPCMP_PASSED, compared(&plain, &options, &result));
  options.min_compared = 7;
  GIVES(ULPCMP_FAILED, compared(&plain, &options, &result));
}

static void scales(void) {
  /* Packed u4 codes 9 to 14, with a scale and a zero point for each row. */
  const uint8_t codes[] = {0xa9, 0xcb, 0xed}, points[] = {0x48};
  const float factors[] = {0.5f, 0.25f}, values[] = {1, 2, 3, 4, 4.5f, 5};
  const size_t block[] = {1, SIZE_MAX};
  ulpcmp_array expected = ARRAY(ULPCMP_F32, values), actual = ARRAY(ULPCMP_U4, codes);
  const ulpcmp_array each = ARRAY(ULPCMP_F32, factors), zero_points = ARRAY(ULPCMP_U4, points);
  ulpcmp_scales scales = ulpcmp_scales_of(1);
  scales.scales = &each, scales.tensor_scale = 2, scales.block = block, scales.zero_points = &zero_points;
  expected.rank = 2, expected.shape = shape, actual.scales = &scales;
  const ulpcmp_pairs pairs = ulpcmp_pairs_of(&expected, &actual);
  const ulpcmp_options options = under(ulpcmp_abs(0));
  GIVES(ULPCMP_PASSED, compared(&pairs, &options, &result));
  scales.scale = 2;
  GIVES(ULPCMP_INVALID_SCALES, compared(&pairs, &options, &result));
  scales = ulpcmp_scales_of(1), scales.zero_point = 8;
  GIVES(ULPCMP_FAILED, compared(&pairs, &options, &result));
  CHECK(says(&result, "6.0 (code 14, zero point 8, scale 1.0)"));
}

static void logits(void) {
  float shifted[] = {11, 12, 13, -6, -5, -4};
  ulpcmp_array expected = ARRAY(ULPCMP_F32, golden), actual = ARRAY(ULPCMP_F32, shifted);
  expected.rank = 2, expected.shape = shape;
  const ulpcmp_pairs pairs = ulpcmp_pairs_of(&expected, &actual);
  const ulpcmp_gate gate = ulpcmp_gate_of(ULPCMP_MAX_KL, 1e-9);
  ulpcmp_options options = ulpcmp_default_options();
  options.gates = &gate, options.gate_count = 1;
  GIVES(ULPCMP_PASSED, compared(&pairs, &options, &result));
  options.tolerance = ulpcmp_abs(1);
  GIVES(ULPCMP_FAILED, compared(&pairs, &options, &result));
  options.tolerance = ulpcmp_any_finite(), shifted[3] = 0;
  GIVES(ULPCMP_FAILED, compared(&pairs, &options, &result));
  CHECK(says(&result, "FAILED  1 of 2 rows of logits fail the gate"));
}

static void gates_norms_and_findings(void) {
  const float doubled[] = {2, 4, 6, 8, 10, 12}, near[] = {1, 2, 3, 4, 5, 8};
  ulpcmp_array expected = ARRAY(ULPCMP_F32, golden), actual = ARRAY(ULPCMP_F32, doubled), trusted = ARRAY(ULPCMP_F32, near);
  expected.rank = 2, expected.shape = shape;
  const ulpcmp_pairs pairs = ulpcmp_pairs_of(&expected, &actual);
  double ratio = 0;
  ulpcmp_gate gates[] = {ulpcmp_gate_of(ULPCMP_MIN_PEARSON, 0.99), ulpcmp_gate_of(ULPCMP_MAX_LINF_RATIO, 3)};
  gates[1].baseline = &trusted, gates[1].figure = &ratio;
  ulpcmp_options options = under(ulpcmp_any_finite());
  options.gates = gates, options.gate_count = 2, options.flags = ULPCMP_WANT_NORMS | ULPCMP_WANT_DIAGNOSIS;
  GIVES(ULPCMP_PASSED, compared(&pairs, &options, &result));
  CHECK(ratio == 3);
  gates[1].each_slice = 0;
  GIVES(ULPCMP_FAILED, compared(&pairs, &options, &result));
  CHECK(isinf(ratio) && says(&result, "FAILED  1 of 2 slices along axis 0 fail the gate"));
  uint8_t bytes[ULPCMP_MAX_BYTES];
  GIVES(ULPCMP_NO_VERDICT, ulpcmp_encode_report(&result, bytes, sizeof bytes, NULL));
  GIVES(ULPCMP_NULL_POINTER, ulpcmp_compare(NULL, &options, NULL));
  CHECK(isnan(ratio));

  gates[1].each_slice = -1;
  GIVES(ULPCMP_FAILED, compared(&pairs, &options, &result));
  CHECK(says(&result, "2 of 3 slices along axis 1"));
  gates[1].each_slice = -3;
  GIVES(ULPCMP_INVALID_OPTION, compared(&pairs, &options, &result));
  gates[1] = ulpcmp_gate_of(ULPCMP_MAX_REL_LINF, 0.9), gates[1].figure = &ratio;
  GIVES(ULPCMP_FAILED, compared(&pairs, &options, &result));
  CHECK(ratio == 1);
  GIVES(ULPCMP_PASSED, ulpcmp_gate_f32(golden, doubled, 6, ULPCMP_MAX_REL_LINF, 1));

  ulpcmp_norms norms;
  ulpcmp_finding finding;
  options.tolerance = ulpcmp_ulps(2);
  GIVES(ULPCMP_FAILED, compared(&pairs, &options, &result));
  GIVES(ULPCMP_OK, ulpcmp_result_norms(&result, &norms, sizeof norms));
  CHECK(norms.rel_l2 == 1 && norms.diff_l1 == 21 && norms.actual_linf == 12 && norms.bias == 3.5 && norms.finite_pairs == 6);
  GIVES(ULPCMP_OK, ulpcmp_result_finding(&result, 0, &finding, sizeof finding));
  CHECK(!strcmp(finding.kind, "scale") && finding.factor == 2 && finding.explains == 6 && says(&result, finding.text));
  GIVES(ULPCMP_NO_SUCH_ITEM, ulpcmp_result_finding(&result, 9, &finding, sizeof finding));
}

static void threads(void) {
#ifndef __linux__
  puts("SKIPPED: threads, which a board does not have.");
  return;
#endif
  const size_t count = (size_t)1 << 23;
  uint8_t *zeros = calloc(count + 1, 1);
  CHECK(zeros != NULL);
  zeros[count] = 1;
  const ulpcmp_array expected = ulpcmp_array_of(ULPCMP_U8, zeros, count), actual = ulpcmp_array_of(ULPCMP_U8, zeros + 1, count);
  const ulpcmp_pairs pairs = ulpcmp_pairs_of(&expected, &actual);
  ulpcmp_options options = ulpcmp_default_options();
  options.threads = 2;
  GIVES(ULPCMP_FAILED, compared(&pairs, &options, &result));
  CHECK(says(&result, "first  [8388607]"));
  free(zeros);
}

/* Each row goes to a stream of its own. The second is saved and restored, and then merged into the first. */
static void stream_rows(ulpcmp_accumulator parts[2], uint32_t kind, int is_tiled) {
  const float rows[2][3] = {{1, 2, 3}, {4, 5, 0}};
  const size_t row_shape[] = {1, 3};
  uint8_t bytes[ULPCMP_MAX_BYTES];
  size_t length;
  for (size_t row = 0; row < 2; row++) {
    ulpcmp_array expected = ulpcmp_array_of(ULPCMP_F32, golden + 3 * row, sizeof rows[row]), actual = ARRAY(ULPCMP_F32, rows[row]);
    const ulpcmp_pairs pairs = ulpcmp_pairs_of(&expected, &actual);
    const size_t origin[] = {row, 0};
    actual.rank = 2, actual.shape = row_shape;
    GIVES(ULPCMP_OK, ulpcmp_accumulator_init(&parts[row], kind, ULPCMP_F32, ULPCMP_F32, 6, NULL));
    if (is_tiled) GIVES(ULPCMP_OK, ulpcmp_accumulator_tiled(&parts[row], 2, shape));
    ulpcmp_accumulator_update(&parts[row], &pairs, is_tiled ? origin : NULL);
    GIVES(ULPCMP_STREAM_LENGTH, ulpcmp_accumulator_check(&parts[row], NULL, 0, NULL));
  }
  GIVES(ULPCMP_OK, ulpcmp_accumulator_encode(&parts[1], bytes, sizeof bytes, &length));
  GIVES(ULPCMP_OK, ulpcmp_accumulator_decode(&parts[1], bytes, length));
  GIVES(ULPCMP_OK, ulpcmp_accumulator_merge(&parts[0], &parts[1]));
}

static void streams_and_lines(void) {
  ulpcmp_accumulator parts[2];
  uint8_t bytes[ULPCMP_MAX_BYTES];
  char line[3 + ULPCMP_MAX_LINE] = "\xff> ";
  size_t length;
  for (int is_tiled = 0; is_tiled < 2; is_tiled++) {
    stream_rows(parts, ULPCMP_ACCUMULATE_REPORT, is_tiled);
    GIVES(ULPCMP_FAILED, ulpcmp_accumulator_check(parts, NULL, 0, &result));
    GIVES(ULPCMP_OK, ulpcmp_encode_report(&result, bytes, sizeof bytes, &length));
    GIVES(ULPCMP_OK, ulpcmp_line(bytes, length, line + 3, ULPCMP_MAX_LINE));
    GIVES(ULPCMP_OK, ulpcmp_from_line(line, bytes, sizeof bytes, &length));
    GIVES(ULPCMP_FAILED, ulpcmp_decode(bytes, length, &result));
    CHECK(says(&result, is_tiled ? "first  [1, 2]" : "first  [5]"));

    const ulpcmp_gate gates[] = {ulpcmp_gate_of(ULPCMP_MAX_NMSE, 0.4), ulpcmp_gate_of(ULPCMP_MIN_COSINE, 0.9)};
    stream_rows(parts, ULPCMP_ACCUMULATE_NORMS, is_tiled);
    GIVES(ULPCMP_PASSED, ulpcmp_accumulator_check(parts, gates, 1, NULL));
    GIVES(ULPCMP_FAILED, ulpcmp_accumulator_check(parts, gates, 2, NULL));
    GIVES(ULPCMP_NO_VERDICT, ulpcmp_accumulator_check(parts, NULL, 0, &result));
    GIVES(ULPCMP_OK, ulpcmp_encode_norms(&result, bytes, sizeof bytes, &length));
    GIVES(ULPCMP_NO_VERDICT, ulpcmp_decode(bytes, length, &result));
    CHECK(says(&result, "bias -1.0000e0"));
  }
}

/* The verdict of two f32 arrays under `options`, on which a stream agrees. */
static ulpcmp_status streamed(const float *e, const float *a, double below, const ulpcmp_options *options) {
  const ulpcmp_array expected = ulpcmp_array_of(ULPCMP_F32, e, 2 * sizeof *e), actual = ulpcmp_array_of(ULPCMP_F32, a, 2 * sizeof *a);
  ulpcmp_pairs pairs = ulpcmp_pairs_of(&expected, &actual);
  pairs.ignore_below = below, pairs.flags = ULPCMP_IGNORE_BELOW;
  ulpcmp_accumulator stream;
  GIVES(ULPCMP_OK, ulpcmp_accumulator_init(&stream, ULPCMP_ACCUMULATE_REPORT, ULPCMP_F32, ULPCMP_F32, 2, options));
  ulpcmp_accumulator_update(&stream, &pairs, NULL);
  const ulpcmp_status status = compared(&pairs, options, &result);
  GIVES(status, ulpcmp_accumulator_check(&stream, NULL, 0, NULL));
  return status;
}

static void safe_defaults(void) {
  const float small[] = {2e-6f, -1e-6f}, near[] = {2.01e-6f, -1e-6f}, zeros[] = {0, 0}, low[] = {-300, -5};
  ulpcmp_options options = ulpcmp_default_options();
  GIVES(ULPCMP_PASSED, streamed(small, near, -1, &options));
  GIVES(ULPCMP_FAILED, streamed(small, zeros, -1, &options));
  GIVES(ULPCMP_FAILED, streamed(small, zeros, -1, NULL));
  CHECK(says(&result, "give a tolerance"));
  GIVES(ULPCMP_INVALID_OPTION, streamed(low, low, 1e-6, NULL));
  GIVES(ULPCMP_PASSED, streamed(low, low, -100, NULL));
  GIVES(ULPCMP_FAILED, streamed(low, low, -1, NULL));
  GIVES(ULPCMP_FAILED, streamed(low, low, -1, &options));
  options.min_compared = 0;
  GIVES(ULPCMP_PASSED, streamed(low, low, -1, &options));

  ulpcmp_accumulator unfed;
  GIVES(ULPCMP_OK, ulpcmp_accumulator_init_f32(&unfed, ulpcmp_ulps(0), ULPCMP_UNKNOWN_LENGTH));
  GIVES(ULPCMP_FAILED, ulpcmp_accumulator_check_f32(&unfed, NULL));
}

static void padding(void) {
  /* Two rows of 3 at a pitch of 4, between guards. */
  const int16_t fill = 0x5aa5;
  const ptrdiff_t strides[] = {4, 1};
  int16_t buffer[10] = {0};
  ulpcmp_array rows = ulpcmp_array_of(ULPCMP_I16, buffer + 1, 7 * sizeof *buffer);
  rows.rank = 2, rows.shape = shape, rows.strides = strides;
  for (size_t written = 0; written < COUNT(buffer); written++) {
    for (size_t i = 0; i < COUNT(buffer); i++) buffer[i] = i == written ? 0 : fill;
    const int is_padding = written % 4 == 0 || written == 9;
    GIVES(is_padding ? ULPCMP_FAILED : ULPCMP_PASSED, ulpcmp_check_padding(buffer, sizeof buffer, &rows, &fill, sizeof fill, &result));
  }
  CHECK(says(&result, "FAILED") && says(&result, "18"));
  GIVES(ULPCMP_PASSED, ulpcmp_check_padding(buffer, sizeof buffer - sizeof fill, &rows, &fill, sizeof fill, NULL));
  GIVES(ULPCMP_INVALID_OPTION, ulpcmp_check_padding(buffer, COUNT(buffer), &rows, &fill, sizeof fill, &result));
  CHECK(says(&result, "within the buffer"));
  GIVES(ULPCMP_INVALID_OPTION, ulpcmp_check_padding(buffer, sizeof buffer, &rows, &fill, 0, NULL));
  GIVES(ULPCMP_NULL_POINTER, ulpcmp_check_padding(buffer, sizeof buffer, NULL, &fill, sizeof fill, NULL));
  GIVES(ULPCMP_NULL_POINTER, ulpcmp_check_padding(NULL, sizeof buffer, &rows, &fill, sizeof fill, NULL));
}

static void tightest(void) {
  const float e[] = {1, 8, NAN}, a[] = {1.25f, 8.5f, NAN};
  const ulpcmp_array expected = ARRAY(ULPCMP_F32, e), actual = ARRAY(ULPCMP_F32, a);
  const ulpcmp_pairs pairs = ulpcmp_pairs_of(&expected, &actual);
  const ulpcmp_gate gate = ulpcmp_gate_of(ULPCMP_MIN_SNR_DB, 20);
  const struct { uint32_t form; double rel; const char *text; } cases[] = {
      {ULPCMP_MAX_ABS, 0, "abs=0.5,nan_equal"},
      {ULPCMP_MAX_ABS, 0.125, "abs_rel=0.13:0.125,nan_equal"},
      {ULPCMP_MAX_REL, 0, "rel=0.25,nan_equal"},
      {ULPCMP_MAX_ULPS, 0, "ulps=2100000,nan_equal"},
      {ULPCMP_MAX_ULP_ERROR, 0, "ulp_error=4200000.0,nan_equal"},
  };
  ulpcmp_options options = under(ulpcmp_nan_equal(ulpcmp_abs(99)));
  char text[256];
  for (size_t i = 0; i < COUNT(cases); i++) {
    GIVES(ULPCMP_OK, ulpcmp_tightest(&pairs, &options, cases[i].form, cases[i].rel, text, sizeof text));
    CHECK(!strcmp(text, cases[i].text));
    GIVES(ULPCMP_PASSED, ulpcmp_check_f32(e, a, 3, ulpcmp_parse_tolerance(text)));
  }
  GIVES(ULPCMP_FAILED, ulpcmp_tightest(&pairs, NULL, ULPCMP_MAX_ABS, 0, text, sizeof text));
  CHECK(strstr(text, "no tolerance") != NULL);
  GIVES(ULPCMP_INVALID_OPTION, ulpcmp_check_f32(e, e, 2, ulpcmp_parse_tolerance(text)));
  GIVES(ULPCMP_SHORT_BUFFER, ulpcmp_tightest(&pairs, &options, ULPCMP_MAX_ABS, 0, text, sizeof "abs=0.5"));
  GIVES(ULPCMP_INVALID_OPTION, ulpcmp_check_f32(e, e, 2, ulpcmp_parse_tolerance(text)));
  GIVES(ULPCMP_INVALID_OPTION, ulpcmp_tightest(&pairs, &options, ULPCMP_MAX_REL_L2, 0, text, sizeof text));
  GIVES(ULPCMP_INVALID_OPTION, ulpcmp_tightest(&pairs, &options, ULPCMP_MAX_ULPS, 0.1, text, sizeof text));
  GIVES(ULPCMP_INVALID_OPTION, ulpcmp_tightest(&pairs, &options, ULPCMP_MAX_ABS, -1, text, sizeof text));
  GIVES(ULPCMP_NULL_POINTER, ulpcmp_tightest(NULL, &options, ULPCMP_MAX_ABS, 0, text, sizeof text));
  options.outliers = 1, options.outlier_limit = ulpcmp_abs(1);
  GIVES(ULPCMP_OK, ulpcmp_tightest(&pairs, &options, ULPCMP_MAX_ABS, 0, text, sizeof text));
  CHECK(!strcmp(text, "abs=0.25,nan_equal"));
  options.gates = &gate, options.gate_count = 1;
  GIVES(ULPCMP_INVALID_OPTION, ulpcmp_tightest(&pairs, &options, ULPCMP_MAX_ABS, 0, text, sizeof text));
  CHECK(strstr(text, "no gates") != NULL);
}

int main(void) {
  padding();
  tightest();
  safe_defaults();
  short_calls();
  tolerances();
  layouts_and_options();
  scales();
  logits();
  gates_norms_and_findings();
  threads();
  streams_and_lines();
  return 0;
}
