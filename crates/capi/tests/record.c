/* A run of tests: its statuses, and that each refusal reaches its lines. */

#include "check.h"

typedef struct {
  int count;
  char last[512];
} lines;

static void keep(void *context, const char *line) {
  lines *kept = context;
  CHECK(strncmp(line, "ULPCMP:", 7) == 0 && strchr(line, '\n') == line + strlen(line) - 1);
  kept->count++;
  strcpy(kept->last, line);
}

/* Whether the last line holds this text. */
static int holds(const lines *kept, const char *text) {
  char digits[256] = "";
  for (size_t at = 0; text[at]; at++) sprintf(digits + 2 * at, "%02x", text[at]);
  return strstr(kept->last, digits) != NULL;
}

static const int16_t expected[] = {10, -10}, actual[] = {11, -9}; /* 20 dB */

static void verdicts(void) {
  lines kept = {0};
  ulpcmp_log log;
  const float reference[] = {0.5f, -0.25f};
  const int16_t q15[] = {16384, -8191};
  GIVES(ULPCMP_OK, ulpcmp_log_open(&log, keep, &kept, SIZE_MAX));
  GIVES(ULPCMP_PASSED, ulpcmp_test_i16(&log, "whole", expected, actual, 2, ulpcmp_abs(1), 19.9));
  CHECK(holds(&kept, "whole"));
  GIVES(ULPCMP_PASSED, ulpcmp_test_f32_q15(&log, NULL, reference, q15, 2, ulpcmp_ulps(1), ULPCMP_NO_SNR));
  ulpcmp_test_begin_i16(&log, "stream", 2, ulpcmp_abs(1), 19.9);
  for (int at = 0; at < 2; at++) ulpcmp_test_update_i16(&log, expected + at, actual + at, 1);
  GIVES(ULPCMP_PASSED, ulpcmp_test_end(&log));
  GIVES(ULPCMP_PASSED, ulpcmp_log_close(&log));
  CHECK(kept.count == 5);

  GIVES(ULPCMP_OK, ulpcmp_log_open(&log, keep, &kept, SIZE_MAX));
  GIVES(ULPCMP_FAILED, ulpcmp_test_i16(&log, "gate", expected, actual, 2, ulpcmp_abs(1), 20.1));
  GIVES(ULPCMP_FAILED, ulpcmp_test_i16(&log, "bound", expected, actual, 2, ulpcmp_abs(0), ULPCMP_NO_SNR));
  GIVES(ULPCMP_FAILED, ulpcmp_log_close(&log));
  CHECK(kept.count == 5 + 6); /* Each failure has a line of pairs. */

  /* The longest line. */
  const ulpcmp_tolerance all = ulpcmp_parse_tolerance("abs_rel=0:0,ulps=0,ulp_error=0,rel=0,abs=0,both_below=0");
  GIVES(ULPCMP_OK, ulpcmp_log_open(&log, keep, &kept, 0));
  GIVES(ULPCMP_FAILED, ulpcmp_test_i16(&log, "all", expected, actual, 2, all, 20));
  CHECK(strlen(kept.last) == 466);

  GIVES(ULPCMP_OK, ulpcmp_log_open(&log, keep, &kept, 0));
  GIVES(ULPCMP_FAILED, ulpcmp_log_close(&log));
}

/* Makes one mistake, and gives a part of the cause that its line must have. */
static const char *misuse(ulpcmp_log *log, int number) {
  const ulpcmp_tolerance rule = ulpcmp_abs(1), none = {0};
  const int8_t bytes[] = {1, 1};
  switch (number) {
  case 0:
    GIVES(ULPCMP_NULL_POINTER, ulpcmp_test_i16(log, "t", expected, NULL, 2, rule, 0));
    return "null";
  case 1:
    GIVES(ULPCMP_UNINITIALISED, ulpcmp_test_i16(log, "t", expected, expected, 2, none, 0));
    return "never set up";
  case 2:
    GIVES(ULPCMP_INVALID_OPTION, ulpcmp_test_i16(log, "t", expected, actual, 2, rule, NAN));
    return "invalid_parameter";
  case 3:
    GIVES(ULPCMP_INVALID_OPTION, ulpcmp_test_i16(log, "t", NULL, NULL, 0, rule, ULPCMP_NO_SNR));
    return "must have pairs";
  }
  ulpcmp_test_begin_i16(log, "t", 2, number == 4 ? ulpcmp_parse_tolerance("abs") : rule, 0);
  if (number == 5) ulpcmp_test_update_i16(log, NULL, actual, 2);
  if (number == 6) ulpcmp_test_update_i8(log, bytes, bytes, 2);
  ulpcmp_test_update_i16(log, expected, expected, number == 7 ? 1 : 2);
  CHECK(ulpcmp_test_end(log) > ULPCMP_FAILED);
  return (const char *[]){"tolerance", "null", "settings_differ", "stream_length"}[number - 4];
}

int main(void) {
  lines kept = {0};
  ulpcmp_log log = {0};
  verdicts();
  GIVES(ULPCMP_UNINITIALISED, ulpcmp_test_i16(&log, "t", expected, actual, 2, ulpcmp_abs(1), 0));
  GIVES(ULPCMP_NULL_POINTER, ulpcmp_log_close(NULL));
  for (int number = 0; number < 8; number++) {
    kept.count = 0;
    GIVES(ULPCMP_OK, ulpcmp_log_open(&log, keep, &kept, 0));
    const char *cause = misuse(&log, number);
    CHECK(holds(&kept, cause) && kept.count == 2);
    GIVES(ULPCMP_PASSED, ulpcmp_test_i16(&log, "good", expected, actual, 2, ulpcmp_abs(1), 0));
    GIVES(ULPCMP_FAILED, ulpcmp_log_close(&log));
  }
  GIVES(ULPCMP_NULL_POINTER, ulpcmp_log_open(&log, NULL, NULL, 0));
  GIVES(ULPCMP_UNINITIALISED, ulpcmp_log_close(&log));
  return 0;
}
