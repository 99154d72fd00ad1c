/* A self-test for a Cortex-M4: a Q15 filter's output is checked one DMA transfer at a time, and the report
 * goes to the host as a line of hex. The exit code is ulpcmp's status: 0 for a pass, and 1 for a failure.
 * With -DBROKEN, the filter loses its history before one transfer. */

#include <ulpcmp.h>

#include "board.h"

enum { LENGTH = 1000, CHUNK = 64, TAPS = 5 };

/* A low-pass filter whose taps sum to 1. They and the samples are so short that a float holds each sum exactly. */
static const int16_t taps[TAPS] = {2048, 8192, 12288, 8192, 2048};

/* A triangle wave under noise. */
static int16_t stimulus(int index) {
  if (index < 0) return 0;
  const int phase = index % 100 - 50;
  return (int16_t)((phase < 0 ? -phase : phase) * 640 - 16000 + (int)((uint32_t)index * 2654435761u >> 20));
}

/* The kernel under test. */
static void filter(int16_t history[TAPS], int first, int16_t *output, int count) {
  for (int i = 0; i < count; i++) {
    int32_t sum = 1 << 14;
    for (int tap = TAPS - 1; tap >= 0; tap--) {
      history[tap] = tap ? history[tap - 1] : stimulus(first + i);
      sum += history[tap] * taps[tap];
    }
    output[i] = (int16_t)(sum >> 15);
  }
}

/* The reference, with full scale at 1. Yours may be a table in flash. */
static float golden(int index) {
  float sum = 0;
  for (int tap = 0; tap < TAPS; tap++) sum += stimulus(index - tap) / 32768.0f * (taps[tap] / 32768.0f);
  return sum;
}

static ulpcmp_status check_filter(ulpcmp_result *result) {
  int16_t history[TAPS] = {0}, actual[CHUNK];
  float expected[CHUNK];
  ulpcmp_accumulator stream;
  /* Rounding to the nearest code. With the length declared, a lost or a repeated transfer cannot pass. */
  ulpcmp_accumulator_init_f32_q15(&stream, ulpcmp_ulp_error(0.5), LENGTH);
  for (int first = 0; first < LENGTH; first += CHUNK) {
    const int count = LENGTH - first < CHUNK ? LENGTH - first : CHUNK;
#ifdef BROKEN
    if (first == 9 * CHUNK) history[0] = 0;
#endif
    filter(history, first, actual, count);
    for (int i = 0; i < count; i++) expected[i] = golden(first + i);
    ulpcmp_accumulator_update_f32_q15(&stream, expected, actual, (size_t)count);
  }
  return ulpcmp_accumulator_check_f32_q15(&stream, result);
}

int main(void) {
  ulpcmp_result result;
  uint8_t bytes[ULPCMP_MAX_BYTES];
  char line[ULPCMP_MAX_LINE];
  size_t length;
  const ulpcmp_status verdict = check_filter(&result);
  if (ulpcmp_encode_report(&result, bytes, sizeof bytes, &length) == ULPCMP_OK &&
      ulpcmp_line(bytes, length, line, sizeof line) == ULPCMP_OK)
    board_print(line);
  board_print(verdict == ULPCMP_PASSED ? "\nself-test passed\n" : "\nself-test FAILED\n");
  return (int)verdict;
}
