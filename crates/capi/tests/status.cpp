// In C++ a status is a structure, which must still act as the number that the library returns and takes.
// This needs no C++ library, so that it runs on boards too.

extern "C" {
#include <ulpcmp.h>
}

#if defined CARGO_VERSION && CARGO_VERSION != ULPCMP_VERSION
#error "ULPCMP_VERSION in cbindgen.toml is not the version in Cargo.toml"
#endif

static int number_of(ulpcmp_status status) {
  switch (uint32_t(status)) {
    case ULPCMP_PASSED: return 0;
    case ULPCMP_FAILED: return 1;
    default: return static_cast<int>(status);
  }
}

int main() {
  const float expected[] = {1, 2}, actual[] = {1, 3};
  const ulpcmp_status passed = ulpcmp_check_f32(expected, actual, 1, ulpcmp_ulps(0));
  const ulpcmp_status failed = ulpcmp_check_f32(expected, actual, 2, ulpcmp_ulps(0));
  ulpcmp_status refused = ULPCMP_PASSED;
  refused = ulpcmp_check_f32(expected, nullptr, 2, ulpcmp_ulps(0));
  if (!(passed == ULPCMP_PASSED && ULPCMP_PASSED != failed && refused > ULPCMP_FAILED && passed != failed)) return 1;
  if (number_of(passed) != 0 || number_of(failed) != 1 || number_of(refused) != ULPCMP_NULL_POINTER) return 2;
  return *ulpcmp_status_name(failed) == 'f' && *ulpcmp_status_name(ULPCMP_NULL_POINTER) == 'n' ? 0 : 3;
}
