/* A self-test for a Cortex-M4: a Q15 filter's output is checked one DMA transfer at a time, and the verdict
 * goes to the host as a line of hex. The exit code is 0 for a pass, and else 1.
 * With -DBROKEN, the filter loses its history before one transfer. */

#include <ulpcmp.h>

#include "board.h"

enum { LENGTH = 1000, CHUNK = 64, TAPS = 5 };

/* A low-pass filter whose taps sum to 1. */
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

/* The reference, rounded down. Yours may be a table in flash. */
static int16_t golden(int index) {
  int32_t sum = 0;
  for (int tap = 0; tap < TAPS; tap++) sum += stimulus(index - tap) * taps[tap];
  return (int16_t)(sum >> 15);
}

static void test_filter(ulpcmp_log *log) {
  int16_t history[TAPS] = {0}, expected[CHUNK], actual[CHUNK];
  /* Within one code, and at least 80 dB. With the length declared, a lost or a repeated transfer cannot pass. */
  ulpcmp_test_begin_i16(log, "FIR in Q15", LENGTH, ulpcmp_abs(1), 80);
  for (int first = 0; first < LENGTH; first += CHUNK) {
    const int count = LENGTH - first < CHUNK ? LENGTH - first : CHUNK;
#ifdef BROKEN
    if (first == 9 * CHUNK) history[0] = 0;
#endif
    filter(history, first, actual, count);
    for (int i = 0; i < count; i++) expected[i] = golden(first + i);
    ulpcmp_test_update_i16(log, expected, actual, (size_t)count);
  }
  ulpcmp_test_end(log);
}

static void write_line(void *context, const char *line) {
  (void)context;
  board_print(line);
}

int main(void) {
  ulpcmp_log log;
  /* A test that fails sends 128 pairs, for the host to diagnose. */
  ulpcmp_log_open(&log, write_line, NULL, 128);
  test_filter(&log);
  return ulpcmp_log_close(&log) != ULPCMP_PASSED;
}
