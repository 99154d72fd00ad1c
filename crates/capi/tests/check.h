/* What the C tests share. */

#pragma once

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ulpcmp.h>

#define COUNT(values) (sizeof(values) / sizeof *(values))
#define ARRAY(dtype, values) ulpcmp_array_of(dtype, values, sizeof(values))

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define GIVES(wanted, call) check_status(wanted, call, #call, __FILE__, __LINE__)

static inline void check(int holds, const char *what, const char *file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: %s\n", file, line, what);
  exit(1);
}

static inline void check_status(ulpcmp_status wanted, ulpcmp_status found, const char *call, const char *file, int line) {
  if (found != wanted) fprintf(stderr, "%s, not %s, from\n", ulpcmp_status_name(found), ulpcmp_status_name(wanted));
  check(found == wanted, call, file, line);
}

/* Whether the text of a result has this part. */
static inline int says(const ulpcmp_result *result, const char *part) {
  static char text[4096];
  GIVES(ULPCMP_OK, ulpcmp_result_text(result, text, sizeof text, NULL));
  if (!strstr(text, part)) fprintf(stderr, "%s\n", text);
  return strstr(text, part) != NULL;
}

/* The verdict, which must not depend on whether a result is asked for. */
static inline ulpcmp_status compared(const ulpcmp_pairs *pairs, const ulpcmp_options *options, ulpcmp_result *result) {
  ulpcmp_status status = ulpcmp_compare(pairs, options, NULL);
  GIVES(status, ulpcmp_compare(pairs, options, result));
  GIVES(status, ulpcmp_result_status(result));
  return status;
}

static inline ulpcmp_options under(ulpcmp_tolerance tolerance) {
  ulpcmp_options options = ulpcmp_default_options();
  options.tolerance = tolerance;
  return options;
}
