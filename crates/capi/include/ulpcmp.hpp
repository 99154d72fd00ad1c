// ulpcmp for C++11: containers, and assertions for GoogleTest.
//
//     ULPCMP_EXPECT_CLOSE(expected, actual, ulpcmp_ulps(2)) << "layer " << layer;
//
// Each side is a std::vector, a std::array, a span, a C array or a ulpcmp_array. A ulpcmp_tolerance or
// ulpcmp_options may follow. Include GoogleTest yourself: only the two macros need it.

#pragma once

#include "ulpcmp.h"

#include <complex>
#include <iterator>
#include <string>
#include <type_traits>

namespace ulpcmp {

/// The ulpcmp_type of an element. Specialise it for types of your own, such as a half or a bfloat16.
template <class T>
struct type_of {
  static_assert(std::is_integral<T>::value && sizeof(T) <= 8,
                "ulpcmp does not know this element type: specialise ulpcmp::type_of, or pass a ulpcmp_array");
  // The integer types come as signed and unsigned for each size in turn.
  static constexpr ulpcmp_type value = ULPCMP_I8 + (sizeof(T) == 8 ? 6 : sizeof(T) & 6) + std::is_unsigned<T>::value;
};
template <> struct type_of<bool> : std::integral_constant<ulpcmp_type, ULPCMP_BOOL> {};
template <> struct type_of<float> : std::integral_constant<ulpcmp_type, ULPCMP_F32> {};
template <> struct type_of<double> : std::integral_constant<ulpcmp_type, ULPCMP_F64> {};
template <> struct type_of<std::complex<float>> : std::integral_constant<ulpcmp_type, ULPCMP_C64> {};
template <> struct type_of<std::complex<double>> : std::integral_constant<ulpcmp_type, ULPCMP_C128> {};

/// Describes elements that must outlive the descriptor.
template <class T>
ulpcmp_array array(const T *data, size_t count) {
  return ulpcmp_array_of(type_of<T>::value, data, count * sizeof(T));
}

template <class T, size_t N>
ulpcmp_array array(const T (&values)[N]) {
  return ulpcmp::array(values, N);
}

template <class Container>
ulpcmp_array array(const Container &values) {
  // A strided view has data() and size() too, and would be read wrongly. Without its data, it is refused.
  const auto *data = values.data();
  const bool is_contiguous = values.size() == 0 || &*std::prev(values.end()) == data + values.size() - 1;
  return ulpcmp::array(is_contiguous ? data : nullptr, values.size());
}

inline ulpcmp_array array(const ulpcmp_array &described) { return described; }

/// A ulpcmp_result, which is true if the comparison passed.
struct Result : ulpcmp_result {
  explicit operator bool() const { return ulpcmp_result_status(this) == ULPCMP_PASSED; }

  std::string text() const {
    size_t length = 0;
    ulpcmp_result_text(this, nullptr, 0, &length);
    std::string text(length + 1, '\0');
    ulpcmp_result_text(this, &text[0], text.size(), nullptr);
    text.pop_back();
    return text;
  }
};

/// The whole picture, with a diagnosis after a failure.
template <class Expected, class Actual>
__attribute__((warn_unused_result)) Result compare(const Expected &expected, const Actual &actual,
                                                   ulpcmp_options options = ulpcmp_default_options()) {
  const ulpcmp_array sides[] = {ulpcmp::array(expected), ulpcmp::array(actual)};
  const ulpcmp_pairs pairs = ulpcmp_pairs_of(&sides[0], &sides[1]);
  options.flags |= ULPCMP_WANT_DIAGNOSIS;
  Result result;
  const ulpcmp_status also_in_the_result = ulpcmp_compare(&pairs, &options, &result);
  (void)also_in_the_result;
  return result;
}

template <class Expected, class Actual>
__attribute__((warn_unused_result)) Result compare(const Expected &expected, const Actual &actual,
                                                   const ulpcmp_tolerance &tolerance) {
  ulpcmp_options options = ulpcmp_default_options();
  options.tolerance = tolerance;
  return ulpcmp::compare(expected, actual, options);
}

/// A template, so that this header does not need GoogleTest.
template <class AssertionResult>
AssertionResult assertion(const char *arguments, const Result &result) {
  if (result) return AssertionResult(true);
  return AssertionResult(false) << "Not close: " << arguments << "\n" << result.text();
}

}  // namespace ulpcmp

#define ULPCMP_CLOSE_(LEVEL, TEXT, ...)                                                                       \
  LEVEL##_PRED_FORMAT1(                                                                                       \
      [](const char *, const ::ulpcmp::Result &ulpcmp_found) {                                                \
        return ::ulpcmp::assertion<::testing::AssertionResult>(TEXT, ulpcmp_found);                           \
      },                                                                                                      \
      ::ulpcmp::compare(__VA_ARGS__))

#define ULPCMP_EXPECT_CLOSE(...) ULPCMP_CLOSE_(EXPECT, #__VA_ARGS__, __VA_ARGS__)
#define ULPCMP_ASSERT_CLOSE(...) ULPCMP_CLOSE_(ASSERT, #__VA_ARGS__, __VA_ARGS__)
