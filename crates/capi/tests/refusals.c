/* Each slip that C can make gives a status that names it, and never a pass. */

#include "check.h"

static ulpcmp_result result;
static const float ones[] = {1, 1, 1, 1};

/* Four pairs that pass, but for the `change`. The result must say why, and not keep its earlier pass. */
#define REFUSED(status, change, text)                                                                  \
  do {                                                                                                 \
    ulpcmp_array expected = ARRAY(ULPCMP_F32, ones), actual = expected;                                \
    ulpcmp_pairs pairs = ulpcmp_pairs_of(&expected, &actual);                                          \
    ulpcmp_options options = ulpcmp_default_options();                                                 \
    GIVES(ULPCMP_PASSED, compared(&pairs, &options, &result));                                         \
    change;                                                                                            \
    GIVES(status, compared(&pairs, &options, &result));                                                \
    CHECK(says(&result, "REFUSED") && says(&result, text));                                            \
  } while (0)

static void descriptors(void) {
  const size_t five[] = {5}, three[] = {3}, huge[] = {SIZE_MAX / 2, 4};
  const ptrdiff_t far[] = {2};
  const uint8_t mask[] = {1, 1, 2, 1, 0, 0, 0, 0};
  ulpcmp_scales scales = ulpcmp_scales_of(1);
  ulpcmp_gate gates[] = {ulpcmp_gate_of(ULPCMP_MIN_SNR_DB, 1), ulpcmp_gate_of(99, 1)};
  REFUSED(ULPCMP_NULL_POINTER, pairs.actual = NULL, "null");
  REFUSED(ULPCMP_NULL_POINTER, actual.data = NULL, "null");
  REFUSED(ULPCMP_NULL_POINTER, actual.rank = 1, "no shape");
  REFUSED(ULPCMP_NULL_POINTER, pairs.mask_bytes = 4, "null");
  REFUSED(ULPCMP_NULL_POINTER, options.gate_count = 1, "null");
  REFUSED(ULPCMP_UNINITIALISED, memset(&actual, 0, sizeof actual), "never set up");
  REFUSED(ULPCMP_UNINITIALISED, memset(&pairs, 0xa5, sizeof pairs), "never set up");
  REFUSED(ULPCMP_UNINITIALISED, options.struct_size += 8, "newer");
  REFUSED(ULPCMP_UNINITIALISED, memset(&options.tolerance, 0xa5, sizeof options.tolerance), "never set up");
  REFUSED(ULPCMP_UNKNOWN_TYPE, actual.dtype = 0, "type");
  REFUSED(ULPCMP_UNKNOWN_TYPE, actual.dtype = ULPCMP_C128 + 1, "type");
  REFUSED(ULPCMP_INCOMPARABLE_TYPES, (actual.dtype = ULPCMP_BOOL, actual.bytes = 4), "bool");
  REFUSED(ULPCMP_SHORT_BUFFER, actual.bytes--, "spans 4");
  REFUSED(ULPCMP_SHORT_BUFFER, (actual.rank = 1, actual.shape = five), "spans 5");
  REFUSED(ULPCMP_SHORT_BUFFER, (expected.rank = 1, expected.shape = three, expected.strides = far), "spans 5");
  REFUSED(ULPCMP_SHORT_BUFFER, (pairs.mask = mask, pairs.mask_bytes = 2), "mask");
  REFUSED(ULPCMP_SHORT_BUFFER, expected.offset = actual.offset = 4, "offset");
  REFUSED(ULPCMP_SHAPE_MISMATCH, (actual.shape = three, actual.strides = far, expected = actual), "rank is 0");
  REFUSED(ULPCMP_SHAPE_MISMATCH, (actual.shape = three, actual.offset = 1, expected = actual), "rank is 0");
  REFUSED(ULPCMP_INVALID_OPTION, pairs.ignore_below = -1e3, "flag");
  REFUSED(ULPCMP_WRONG_LENGTH, (actual.rank = 1, actual.shape = three), "12 bytes");
  REFUSED(ULPCMP_SHAPE_MISMATCH, actual.bytes = 12, "differ");
  REFUSED(ULPCMP_SHAPE_OVERFLOW, (actual.rank = 2, actual.shape = huge), "overflows");
  REFUSED(ULPCMP_SHAPE_OVERFLOW, (actual.rank = SIZE_MAX, actual.shape = huge), "8 axes");
  REFUSED(ULPCMP_SHAPE_OVERFLOW, actual.bytes = SIZE_MAX, "overflows");
  REFUSED(ULPCMP_INVALID_SCALES, actual.scales = &scales, "not f32");
  REFUSED(ULPCMP_INVALID_SCALES, (actual.dtype = ULPCMP_U32, actual.scales = &scales, scales.zero_point = -1), "zero point");
  REFUSED(ULPCMP_INVALID_OPTION, actual.flags = ULPCMP_BIG_ENDIAN | ULPCMP_LITTLE_ENDIAN, "flags");
  REFUSED(ULPCMP_INVALID_OPTION, options.flags = 4, "flags");
  REFUSED(ULPCMP_INVALID_OPTION, (pairs.mask = mask, pairs.mask_bytes = 4), "not 0 or 1");
  REFUSED(ULPCMP_INVALID_OPTION, options.tolerance = ulpcmp_nan_equal(ulpcmp_abs(-1)), "negative");
  REFUSED(ULPCMP_INVALID_OPTION, options.tolerance = ulpcmp_nan_equal(ulpcmp_parse_tolerance("ulp=2")), "\"ulp=2\"");
  REFUSED(ULPCMP_NULL_POINTER, options.tolerance = ulpcmp_parse_tolerance(NULL), "null");
  REFUSED(ULPCMP_INVALID_OPTION, options.outliers = 1, "limit");
  REFUSED(ULPCMP_INVALID_OPTION, options.max_zero_fraction = NAN, "max_zero_fraction");
  REFUSED(ULPCMP_INVALID_OPTION, options.gates = gates, "count");
  REFUSED(ULPCMP_INVALID_OPTION, (options.gates = gates, options.gate_count = 2), "gate");
  REFUSED(ULPCMP_NO_FINITE_PAIRS, (options.gates = gates, options.gate_count = 1, pairs.mask = mask + 4, pairs.mask_bytes = 4), "finite");
  GIVES(ULPCMP_NULL_POINTER, ulpcmp_compare(NULL, NULL, NULL));
}

static void short_calls(void) {
  ulpcmp_tolerance never;
  memset(&never, 0, sizeof never);
  GIVES(ULPCMP_UNINITIALISED, ulpcmp_check_f32(ones, ones, 4, never));
  GIVES(ULPCMP_NULL_POINTER, ulpcmp_check_f32(ones, NULL, 4, ulpcmp_ulps(0)));
  GIVES(ULPCMP_PASSED, ulpcmp_check_f32(NULL, NULL, 0, ulpcmp_ulps(0)));
  GIVES(ULPCMP_MISALIGNED, ulpcmp_check_f32((const float *)((uintptr_t)ones + 1), ones, 1, ulpcmp_ulps(0)));
  GIVES(ULPCMP_SHAPE_OVERFLOW, ulpcmp_check_f32(ones, ones, SIZE_MAX / 4, ulpcmp_ulps(0)));
  GIVES(ULPCMP_INVALID_OPTION, ulpcmp_gate_f32(ones, ones, 4, ULPCMP_MIN_COSINE, 0));
  CHECK(!strcmp(ulpcmp_status_name(ULPCMP_INTERNAL), "internal") && !strcmp(ulpcmp_status_name(999), "unknown"));
}

static void results(void) {
  ulpcmp_counts counts;
  uint8_t bytes[ULPCMP_MAX_BYTES];
  char text[4096];
  size_t length, needed;
  memset(&result, 0, sizeof result);
  GIVES(ULPCMP_UNINITIALISED, ulpcmp_result_status(&result));
  GIVES(ULPCMP_UNINITIALISED, ulpcmp_result_text(&result, text, sizeof text, NULL));
  CHECK(!strncmp(text, "REFUSED", 7));
  GIVES(ULPCMP_NULL_POINTER, ulpcmp_result_counts(NULL, &counts, sizeof counts));

  GIVES(ULPCMP_PASSED, ulpcmp_report_f32(ones, ones, 4, ulpcmp_ulps(0), &result));
  GIVES(ULPCMP_NULL_POINTER, ulpcmp_result_counts(&result, NULL, sizeof counts));
  GIVES(ULPCMP_UNINITIALISED, ulpcmp_result_counts(&result, &counts, sizeof &counts));
  GIVES(ULPCMP_NULL_POINTER, ulpcmp_result_text(&result, NULL, 9, NULL));
  GIVES(ULPCMP_OK, ulpcmp_result_text(&result, text, sizeof text, &needed));
  for (size_t size = 0; size <= needed + 1; size++) {
    char *exact = malloc(size);
    GIVES(size > needed ? ULPCMP_OK : ULPCMP_SHORT_BUFFER, ulpcmp_result_text(&result, exact, size, &length));
    CHECK(length == needed && (size == 0 || (strlen(exact) == size - 1 && !strncmp(exact, text, size - 1))));
    free(exact);
  }

  GIVES(ULPCMP_NO_SUCH_ITEM, ulpcmp_encode_norms(&result, bytes, sizeof bytes, &length));
  GIVES(ULPCMP_SHORT_BUFFER, ulpcmp_encode_report(&result, bytes, 20, &length));
  CHECK(length == 0);
  GIVES(ULPCMP_OK, ulpcmp_encode_report(&result, bytes, sizeof bytes, &length));
  GIVES(ULPCMP_SHORT_BUFFER, ulpcmp_line(bytes, length, text, 2 * length));
  GIVES(ULPCMP_OK, ulpcmp_line(bytes, length, text, sizeof text));
  GIVES(ULPCMP_NULL_POINTER, ulpcmp_line(NULL, length, text, sizeof text));
  CHECK(text[0] == 0);
  GIVES(ULPCMP_UNDECODABLE, ulpcmp_decode(bytes, length - 1, &result));
  CHECK(says(&result, "cut short"));
  GIVES(ULPCMP_UNDECODABLE, ulpcmp_from_line("boot ok", bytes, sizeof bytes, &length));
}

static void streams(void) {
  const ulpcmp_array array = ARRAY(ULPCMP_F32, ones);
  const ulpcmp_pairs pairs = ulpcmp_pairs_of(&array, &array);
  const ulpcmp_gate gate = ulpcmp_gate_of(ULPCMP_MAX_NMSE, 1);
  const size_t shape[] = {8}, origin[] = {1};
  ulpcmp_accumulator stream, other;
  uint8_t bytes[ULPCMP_MAX_BYTES] = {0};

/* A good chunk follows the `slip`, and must not make up for it. */
#define SPOILT(status, slip)                                                                                            \
  do {                                                                                                                  \
    GIVES(ULPCMP_OK, ulpcmp_accumulator_init(&stream, ULPCMP_ACCUMULATE_REPORT, ULPCMP_F32, ULPCMP_F32, ULPCMP_UNKNOWN_LENGTH, NULL)); \
    GIVES(ULPCMP_FAILED, ulpcmp_accumulator_check(&stream, NULL, 0, &result));                                               \
    slip;                                                                                                               \
    ulpcmp_accumulator_update(&stream, &pairs, NULL);                                                                        \
    GIVES(status, ulpcmp_accumulator_check(&stream, NULL, 0, &result));                                                      \
    GIVES(status, ulpcmp_result_status(&result));                                                                       \
    GIVES(status, ulpcmp_accumulator_encode(&stream, bytes, sizeof bytes, NULL));                                            \
  } while (0)

  GIVES(ULPCMP_OK, ulpcmp_accumulator_init(&other, ULPCMP_ACCUMULATE_NORMS, ULPCMP_F32, ULPCMP_F32, 4, NULL));
  SPOILT(ULPCMP_UNINITIALISED, memset(&stream, 0, sizeof stream));
  SPOILT(ULPCMP_UNINITIALISED, ulpcmp_accumulator_update_f32(&stream, ones, ones, 4));
  SPOILT(ULPCMP_NULL_POINTER, ulpcmp_accumulator_update(&stream, NULL, NULL));
  SPOILT(ULPCMP_NULL_POINTER, ulpcmp_accumulator_merge(&stream, NULL));
  SPOILT(ULPCMP_NULL_POINTER, ulpcmp_accumulator_tiled(&stream, 1, shape));
  SPOILT(ULPCMP_INVALID_TILES, ulpcmp_accumulator_update(&stream, &pairs, origin));
  SPOILT(ULPCMP_SETTINGS_DIFFER, ulpcmp_accumulator_merge(&stream, &other));
  SPOILT(ULPCMP_SETTINGS_DIFFER, ulpcmp_accumulator_init(&stream, ULPCMP_ACCUMULATE_REPORT, ULPCMP_F32, ULPCMP_I8 | ULPCMP_SCALED, 4, NULL));
  SPOILT(ULPCMP_INVALID_OPTION, ulpcmp_accumulator_merge(&stream, &stream));
  SPOILT(ULPCMP_UNINITIALISED, memset((char *)&stream + 512, 0xa5, sizeof stream - 512));
  SPOILT(ULPCMP_UNKNOWN_TYPE, ulpcmp_accumulator_init(&stream, ULPCMP_ACCUMULATE_REPORT, 99, ULPCMP_F32, 4, NULL));
  SPOILT(ULPCMP_INVALID_OPTION, ulpcmp_accumulator_init(&stream, 0, ULPCMP_F32, ULPCMP_F32, 4, NULL));
  SPOILT(ULPCMP_UNDECODABLE, ulpcmp_accumulator_decode(&stream, bytes, 9));

  ulpcmp_options gated = ulpcmp_default_options();
  gated.gates = &gate;
  for (; gated.gate_count < 2; gated.gate_count++)
    SPOILT(ULPCMP_INVALID_OPTION, ulpcmp_accumulator_init(&stream, ULPCMP_ACCUMULATE_REPORT, ULPCMP_F32, ULPCMP_F32, 4, &gated));

  GIVES(ULPCMP_OK, ulpcmp_accumulator_init(&stream, ULPCMP_ACCUMULATE_REPORT, ULPCMP_F32, ULPCMP_F32, 8, NULL));
  GIVES(ULPCMP_OK, ulpcmp_accumulator_tiled(&stream, 1, shape));
  GIVES(ULPCMP_INVALID_OPTION, ulpcmp_accumulator_check(&stream, &gate, 1, NULL));
  GIVES(ULPCMP_INVALID_OPTION, ulpcmp_accumulator_check(&stream, &gate, 0, NULL));
  ulpcmp_accumulator_update(&stream, &pairs, origin);
  other = stream;
  GIVES(ULPCMP_OK, ulpcmp_accumulator_merge(&stream, &other));
  GIVES(ULPCMP_INVALID_TILES, ulpcmp_accumulator_check(&stream, NULL, 0, NULL));

  GIVES(ULPCMP_OK, ulpcmp_accumulator_init_f32(&stream, ulpcmp_ulps(0), ULPCMP_UNKNOWN_LENGTH));
  ulpcmp_accumulator_update_f32(&stream, ones, NULL, 4);
  GIVES(ULPCMP_NULL_POINTER, ulpcmp_accumulator_check_f32(&stream, NULL));
  GIVES(ULPCMP_UNINITIALISED, ulpcmp_accumulator_check_i8(&stream, NULL));
  GIVES(ULPCMP_NULL_POINTER, ulpcmp_accumulator_check(NULL, NULL, 0, NULL));
}

int main(void) {
  descriptors();
  short_calls();
  results();
  streams();
  return 0;
}
