/* Replays the files of tests/vectors, from that folder. Their headers define the columns. */

#include "check.h"

#define MOST 1024

static const char *file_name;
static int line_number;

#undef CHECK
#undef GIVES
#define CHECK(condition) check(condition, #condition, file_name, line_number)
#define GIVES(wanted, call) check_status(wanted, call, #call, file_name, line_number)

static int is(const char *text, const char *word) { return strcmp(text, word) == 0; }
static uint64_t hex(const char *text) { return strtoull(text, NULL, 16); }
static ulpcmp_status verdict(const char *text) { return is(text, "pass") || is(text, "true") ? ULPCMP_PASSED : ULPCMP_FAILED; }

static float f32(const char *text) {
  union { uint32_t bits; float value; } both = {(uint32_t)hex(text)};
  return both.value;
}

static double f64(const char *text) {
  union { uint64_t bits; double value; } both = {hex(text)};
  return both.value;
}

static int identical(double recorded, double ours) {
  return isnan(recorded) ? isnan(ours) : recorded == ours && !signbit(recorded) == !signbit(ours);
}

static int near(double recorded, double ours) {
  return identical(recorded, ours) || (isfinite(recorded) && fabs(recorded - ours) <= 1e-5 * fabs(recorded));
}

typedef struct {
  const char *name, *onednn_name;
  ulpcmp_type dtype;
  size_t bytes;
} Type;

static const Type *type(const char *name) {
  static const Type types[] = {
      {"f64", "", ULPCMP_F64, 8},           {"f32", "", ULPCMP_F32, 4},           {"f16", "", ULPCMP_F16, 2},
      {"bf16", "", ULPCMP_BF16, 2},         {"e5m2", "f8_e5m2", ULPCMP_E5M2, 1},  {"e4m3", "f8_e4m3", ULPCMP_E4M3, 1},
      {"e5m2fnuz", "", ULPCMP_E5M2FNUZ, 1}, {"e4m3fnuz", "", ULPCMP_E4M3FNUZ, 1}, {"e2m1", "f4_e2m1", ULPCMP_E2M1, 1},
      {"e8m0", "", ULPCMP_E8M0, 1},         {"i4", "s4", ULPCMP_I4, 1},           {"u4", "", ULPCMP_U4, 1},
      {"i8", "s8", ULPCMP_I8, 1},           {"u8", "", ULPCMP_U8, 1},             {"i16", "", ULPCMP_I16, 2},
      {"u16", "", ULPCMP_U16, 2},           {"i32", "s32", ULPCMP_I32, 4},        {"u32", "", ULPCMP_U32, 4},
      {"i64", "", ULPCMP_I64, 8},           {"u64", "", ULPCMP_U64, 8},
  };
  for (size_t i = 0; i < COUNT(types); i++)
    if (is(name, types[i].name) || is(name, types[i].onednn_name)) return &types[i];
  CHECK(!"a known type");
  return NULL;
}

/* An array, and the memory that it describes. */
typedef struct {
  ulpcmp_array array;
  const Type *type;
  uint64_t memory[MOST];
} Side;

static void start(Side *side, const char *type_name) {
  side->type = type(type_name);
  side->array = ulpcmp_array_of(side->type->dtype, side->memory, 0);
  const ulpcmp_type dtype = side->type->dtype;
  if (dtype == ULPCMP_I4 || dtype == ULPCMP_U4 || dtype == ULPCMP_E2M1) side->array.flags = ULPCMP_UNPACKED;
}

static void push(Side *side, uint64_t code) {
  const union { uint64_t whole; uint8_t bytes[8]; } order = {1};
  CHECK(side->array.bytes + 8 <= sizeof side->memory);
  memcpy((char *)side->memory + side->array.bytes, (char *)&code + (order.bytes[0] ? 0 : 8 - side->type->bytes), side->type->bytes);
  side->array.bytes += side->type->bytes;
}

/* From hex codes between commas, or "-" for none. */
static ulpcmp_array *read_side(Side *side, const char *type_name, char *list) {
  start(side, type_name);
  for (char *item = strtok(list, ",-"); item; item = strtok(NULL, ",-")) push(side, hex(item));
  return &side->array;
}

static void make_complex(Side *side) { side->array.dtype = side->type->bytes == 4 ? ULPCMP_C64 : ULPCMP_C128; }

static Side expected, actual, third;

static void judge(const char *tolerance, const char *wanted) {
  const ulpcmp_pairs pairs = ulpcmp_pairs_of(&expected.array, &actual.array);
  const ulpcmp_options options = under(ulpcmp_parse_tolerance(tolerance));
  ulpcmp_result result;
  GIVES(verdict(wanted), compared(&pairs, &options, &result));
}

static void rule(char **column) {
  read_side(&expected, column[0], column[3]);
  read_side(&actual, column[1], column[4]);
  judge(column[2], column[5]);
}

static void scaled(char **column) {
  const size_t block = 1;
  ulpcmp_scales scales = ulpcmp_scales_of(1);
  scales.scales = read_side(&third, column[2], column[6]), scales.block = &block, scales.zero_point = atoll(column[7]);
  read_side(&expected, column[0], column[4]);
  read_side(&actual, column[1], column[5])->scales = &scales;
  judge(column[3], column[8]);
}

static void complex_pair(char **column) {
  Side *sides[] = {&expected, &actual};
  for (int i = 0; i < 2; i++) {
    read_side(sides[i], column[i], column[3 + 2 * i]);
    push(sides[i], hex(column[4 + 2 * i]));
    make_complex(sides[i]);
  }
  judge(column[2], column[7]);
}

static void ngraph(char **column) {
  const float a = f32(column[0]), b = f32(column[1]);
  GIVES(verdict(column[4]), ulpcmp_ngraph_compare(&a, &b, 1, atoi(column[2]), atoi(column[3]), NULL));
}

static void opencl_are_equal(char **column) {
  ulpcmp_opencl operation = ulpcmp_opencl_default();
  operation.deltas = read_side(&third, column[2], column[5]), operation.use_ulp = is(column[6], "1"), operation.ulp = f32(column[7]);
  read_side(&expected, column[0], column[3]);
  read_side(&actual, column[1], column[4]);
  GIVES(verdict(column[8]), ulpcmp_opencl_compare(&expected.array, &actual.array, &operation, NULL));
}

static void opencl_ulp_error(char **column) {
  CHECK(identical(f32(column[3]), is(column[0], "f32") ? ulpcmp_opencl_ulp_error(f64(column[2]), f32(column[1]))
                                                       : ulpcmp_opencl_ulp_error_half(f64(column[2]), (uint16_t)hex(column[1]))));
}

static void kokkos(char **column) {
  const int is_complex = column[0][0] == 'c', is_double = column[0][1] == '6';
  size_t shape[2];
  const size_t rank = (size_t)sscanf(column[2], "%zux%zu", &shape[0], &shape[1]);
  Side *sides[] = {&expected, &actual};
  for (int i = 0; i < 2; i++) {
    read_side(sides[i], is_double ? "f64" : "f32", column[3 + i]);
    sides[i]->array.rank = rank, sides[i]->array.shape = shape;
    if (is_complex) make_complex(sides[i]);
  }
  GIVES(verdict(column[5]), ulpcmp_kokkos_compare_exact(&expected.array, &actual.array));
  double found[2];
  const ulpcmp_status status = ulpcmp_kokkos_check(&expected.array, &actual.array, 0.01, &found[0], &found[1]);
  GIVES(found[1] <= 0.01 ? ULPCMP_PASSED : ULPCMP_FAILED, status);
  for (int i = 0; i < 2; i++) CHECK((is_complex ? near : identical)(is_double ? f64(column[6 + i]) : f32(column[6 + i]), found[i]));
}

/* The code of a value that a small float format holds exactly. */
static uint64_t small_float(float value, int exponent_bits, int fraction_bits) {
  const int bias = (1 << (exponent_bits - 1)) - 1, exponent = fabsf(value) < ldexp(1, 1 - bias) ? 1 - bias : ilogbf(value);
  const uint64_t sign = (uint64_t)1 << (exponent_bits + fraction_bits), bit = signbit(value) ? sign : 0;
  if (!isfinite(value)) return bit | (sign - (isnan(value) ? 1 : 1 << fraction_bits));
  return bit | (((uint64_t)(exponent + bias - 1) << fraction_bits) + (uint64_t)ldexp(fabsf(value), fraction_bits - exponent));
}

static uint64_t onednn_code(const char *item) {
  const float value = f32(item);
  switch (actual.type->dtype) {
    case ULPCMP_F32: return hex(item);
    case ULPCMP_E8M0: return hex(item) >> 23 & 0xff;
    case ULPCMP_BF16: return small_float(value, 8, 7);
    case ULPCMP_F16: return small_float(value, 5, 10);
    case ULPCMP_E5M2: return small_float(value, 5, 2);
    case ULPCMP_E4M3: return small_float(value, 4, 3);
    case ULPCMP_E2M1: return small_float(value, 2, 1);
    default: return (uint64_t)(int64_t)fmin(value, INT32_MAX);
  }
}

/* `column` has the type, the settings and the two sides. */
static ulpcmp_status onednn(ulpcmp_onednn settings, char *column[4], ulpcmp_onednn_outcome *outcome) {
  ulpcmp_onednn_post_op post_ops[32];
  settings.post_ops = post_ops, settings.engine = strtok(column[1], ",");
  for (char *item = strtok(NULL, ","); item; item = strtok(NULL, ",")) {
    char *colon = strchr(item, ':');
    if (is(item, "dst_scale")) settings.flags |= ULPCMP_ONEDNN_DST_SCALE;
    else if (is(item, "nan_hint")) settings.flags |= ULPCMP_ONEDNN_OUTPUT_HAS_NANS;
    else if (is(item, "eltwise_hint")) settings.flags |= ULPCMP_ONEDNN_HAS_ELTWISE_POST_OP;
    else if (is(item, "prim_ref")) settings.flags |= ULPCMP_ONEDNN_HAS_PRIM_REF;
    else if (!strncmp(item, "fpmath_", 7)) settings.math_mode = item + 7;
    else post_ops[settings.post_op_count++] = (ulpcmp_onednn_post_op){item, colon ? (*colon = 0, f32(colon + 1)) : 0};
  }
  read_side(&expected, "f32", column[2]);
  start(&actual, column[0]);
  for (char *item = strtok(column[3], ",-"); item; item = strtok(NULL, ",-")) push(&actual, onednn_code(item));
  return ulpcmp_onednn_compare(&expected.array, &actual.array, &settings, outcome, sizeof *outcome);
}

static void onednn_point(char **column) {
  ulpcmp_onednn settings = ulpcmp_onednn_default();
  settings.threshold = f32(column[1]);
  GIVES(verdict(column[6]), onednn(settings, (char *[]){column[0], column[2], column[3], column[4]}, NULL));
}

static void onednn_tensor(char **column) {
  ulpcmp_onednn settings = ulpcmp_onednn_default();
  ulpcmp_onednn_outcome outcome;
  settings.flags = is(column[0], "norm") ? ULPCMP_ONEDNN_NORM_MODE : 0;
  settings.threshold = f32(column[2]), settings.zero_trust_percent = f32(column[3]);
  GIVES(is(column[8], "failed") ? ULPCMP_FAILED : ULPCMP_PASSED,
        onednn(settings, (char *[]){column[1], column[4], column[6], column[7]}, &outcome));
  CHECK(outcome.mistrusted == (uint32_t)is(column[8], "mistrusted") && outcome.errors == strtoull(column[9], NULL, 10));
  /* L0 and L8 depend on the order of any NaNs upstream. */
  for (int i = 1; i < 3; i++) CHECK(near(is(column[10 + i], "-") ? NAN : f32(column[10 + i]), outcome.norms[i]));
}

static void replay(const char *name, void (*each)(char **), int cases) {
  static char line[1 << 16];
  FILE *file = fopen(file_name = name, "r");
  line_number = 0;
  CHECK(file != NULL);
  while (line_number++, fgets(line, sizeof line, file)) {
    char *column[16] = {0};
    if (line[0] == '#') continue;
    for (size_t i = 0; i < COUNT(column); i++) column[i] = strtok(i ? NULL : line, "\t\r\n");
    each(column);
    cases--;
  }
  CHECK(cases == 0);
  fclose(file);
}

int main(void) {
  replay("rule.tsv", rule, 5000);
  replay("scaled.tsv", scaled, 2000);
  replay("complex.tsv", complex_pair, 1001);
  replay("ngraph.tsv", ngraph, 976);
  replay("opencl_are_equal.tsv", opencl_are_equal, 891);
  replay("opencl_ulp_error.tsv", opencl_ulp_error, 800);
  replay("kokkos.tsv", kokkos, 377);
  replay("onednn_point.tsv", onednn_point, 2369);
  replay("onednn_tensor.tsv", onednn_tensor, 504);
  return 0;
}
