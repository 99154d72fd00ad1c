/* Prints what a test of a Q15 filter's output takes, as `name: number`. QEMU must be run with `-icount shift=0`.
 * PAIR names the types. Without it, the image has all but the library. */

#include <ulpcmp.h>

#include "board.h"

#define PAINT 0xa5c35a3c
#define JOIN(call, pair) call##pair
#define CALL(call, pair) JOIN(call, pair)

enum { LENGTH = 2048, CHUNK = 64, INSTRUCTIONS_PER_TICK = 40, PAINTED_WORDS = 4096 };

static void write_line(void *lines, const char *line) { *(int *)lines += *line == 'U'; }

static void print(const char *name, uint32_t number) {
  char digits[12], *first = digits + 10;
  digits[10] = '\n', digits[11] = 0;
  do *--first = (char)('0' + number % 10);
  while (number /= 10);
  board_print(name), board_print(": "), board_print(first);
}

static uint32_t stack_below(volatile uint32_t *top) {
  int depth = PAINTED_WORDS;
  while (depth > 0 && top[-depth] == PAINT) depth--;
  return (uint32_t)depth * 4;
}

/* A whole run, so that its stack takes in the log. */
__attribute__((noipa)) static int passes(const EXPECTED *expected, const ACTUAL *actual, int is_streamed) {
  int lines = 0;
#ifdef PAIR
  ulpcmp_log log;
  ulpcmp_log_open(&log, write_line, &lines, 64);
  if (is_streamed) {
    CALL(ulpcmp_test_begin_, PAIR)(&log, "fir", LENGTH, ulpcmp_abs(2 * STEP), 59);
    for (int at = 0; at < LENGTH; at += CHUNK) CALL(ulpcmp_test_update_, PAIR)(&log, expected + at, actual + at, CHUNK);
    ulpcmp_test_end(&log);
  } else {
    CALL(ulpcmp_test_, PAIR)(&log, "fir", expected, actual, LENGTH, ulpcmp_abs(2 * STEP), 59);
  }
  return ulpcmp_log_close(&log) == ULPCMP_PASSED && lines == 3;
#else
  write_line(&lines, "");
  return lines;
#endif
}

int main(void) {
  volatile uint32_t *const systick = (uint32_t *)0xe000e010, *top;
  EXPECTED expected[LENGTH];
  ACTUAL actual[LENGTH];
  /* Uniform over three quarters of full scale, and off by up to the bound of 2 steps. */
  for (uint32_t at = 0, noise = 1; at < LENGTH; at++) {
    noise = noise * 1664525 + 1013904223;
    const int code = (int)(noise >> 16) * 3 / 4 - 24576;
    expected[at] = (EXPECTED)code * STEP;
    actual[at] = (ACTUAL)(code + (int)(noise >> 8) % 5 - 2) * ACTUAL_STEP;
  }
  __asm__ volatile("mov %0, sp" : "=r"(top));
  for (int depth = 1; depth <= PAINTED_WORDS; depth++) top[-depth] = PAINT;
  for (int is_streamed = 0; is_streamed < 2; is_streamed++) {
    systick[1] = 0xffffff, systick[2] = 0, systick[0] = 5;
    const uint32_t before = systick[2];
    if (!passes(expected, actual, is_streamed)) return 1;
    print(is_streamed ? "streamed" : "whole", ((before - systick[2]) & 0xffffff) * INSTRUCTIONS_PER_TICK / LENGTH);
  }
  print("stack", stack_below(top));
  actual[100] = -actual[100];
  if (passes(expected, actual, 0) || passes(expected, actual, 1)) return 1;
  print("failing", stack_below(top));
  return 0;
}
