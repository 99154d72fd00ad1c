/* The same calls as the flash_* images make, from C. Each macro selects one. The image is never run. */

#include <ulpcmp.h>

int main(void) {
  const float *volatile expected = 0;
  const void *volatile actual = 0;
  volatile size_t count = 0;
  volatile ulpcmp_status status = 0;
  ulpcmp_result result;
#if defined check
  status = ulpcmp_check_f32(expected, actual, count, ulpcmp_ulps(count));
#elif defined report_verdict
  status = ulpcmp_report_f32(expected, actual, count, ulpcmp_ulps(count), &result);
#elif defined q15_stream
  ulpcmp_accumulator stream;
  uint8_t bytes[ULPCMP_MAX_BYTES];
  char line[ULPCMP_MAX_LINE];
  size_t length;
  ulpcmp_accumulator_init_f32_q15(&stream, ulpcmp_ulps(count), count);
  ulpcmp_accumulator_update_f32_q15(&stream, expected, actual, count);
  status = ulpcmp_accumulator_check_f32_q15(&stream, &result);
  ulpcmp_encode_report(&result, bytes, sizeof bytes, &length);
  ulpcmp_line(bytes, length, line, sizeof line);
#endif
  return (int)status;
}
