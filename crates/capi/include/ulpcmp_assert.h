/* Assertions for C, which print the report of a failure or the cause of a refusal. Each takes a call whose last
 * parameter is a ulpcmp_result, and then its other arguments: ULPCMP_ASSERT(ulpcmp_compare, &pairs, &options); */

#pragma once

#include "ulpcmp.h"

#include <stdio.h>
#include <stdlib.h>

/** Prints to stderr and aborts, with or without NDEBUG. */
#define ULPCMP_ASSERT(...)                                                                                  \
  ULPCMP_UNLESS_PASSED_(fprintf(stderr, "%s:%d: %s\n%s\n", __FILE__, __LINE__, #__VA_ARGS__, ulpcmp_text_); \
                        abort(), __VA_ARGS__)

/** Fails a test of Unity, which you include yourself. Unity would escape the report's lines in a message. */
#define ULPCMP_TEST_ASSERT(...)                                                                             \
  ULPCMP_UNLESS_PASSED_(for (const char *ulpcmp_next_ = ulpcmp_text_; *ulpcmp_next_; ulpcmp_next_++)        \
                            UNITY_OUTPUT_CHAR(*ulpcmp_next_);                                               \
                        UNITY_PRINT_EOL();                                                                  \
                        TEST_FAIL_MESSAGE(#__VA_ARGS__), __VA_ARGS__)

#define ULPCMP_UNLESS_PASSED_(FAIL, CALL, ...)                                                              \
  do {                                                                                                      \
    ulpcmp_result ulpcmp_found_;                                                                            \
    if (CALL(__VA_ARGS__, &ulpcmp_found_) != ULPCMP_PASSED) {                                               \
      char ulpcmp_text_[4096];                                                                              \
      ulpcmp_result_text(&ulpcmp_found_, ulpcmp_text_, sizeof ulpcmp_text_, NULL);                          \
      FAIL;                                                                                                 \
    }                                                                                                       \
  } while (0)
