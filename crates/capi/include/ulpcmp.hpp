// ulpcmp for C++11: containers, and assertions for GoogleTest, Catch2 and doctest.
//
//     ULPCMP_EXPECT_CLOSE(expected, actual, ulpcmp_ulps(2)) << "layer " << layer;
//     CHECK(ulpcmp::compare(expected, actual, ulpcmp_ulps(2)));
//
// Each side is a number, a contiguous container, nested containers, an mdspan, a matrix of Eigen or a ulpcmp_array.
// A ulpcmp_tolerance or ulpcmp_options may follow. Include GoogleTest yourself: only the two macros need it.

#pragma once

#include "ulpcmp.h"

#include <array>
#include <complex>
#include <iterator>
#include <ostream>
#include <string>
#include <type_traits>
#include <vector>

namespace ulpcmp {

/// The ulpcmp_type of an element, or 0. Specialise it for types of your own, such as a half or a bfloat16.
template <class T, class = void>
struct type_of {
  // The integer types come as signed and unsigned for each size in turn.
  static constexpr ulpcmp_type value = !std::is_integral<T>::value || sizeof(T) > 8 ? 0
      : ULPCMP_I8 + (sizeof(T) == 8 ? 6 : sizeof(T) & 6) + std::is_unsigned<T>::value;
};
template <> struct type_of<bool> : std::integral_constant<ulpcmp_type, ULPCMP_BOOL> {};
template <> struct type_of<float> : std::integral_constant<ulpcmp_type, ULPCMP_F32> {};
template <> struct type_of<double> : std::integral_constant<ulpcmp_type, ULPCMP_F64> {};
template <> struct type_of<std::complex<float>> : std::integral_constant<ulpcmp_type, ULPCMP_C64> {};
template <> struct type_of<std::complex<double>> : std::integral_constant<ulpcmp_type, ULPCMP_C128> {};
// Before GCC 13, only x86 has this type in C++. A specialisation of your own goes before this partial one.
#if defined __FLT16_MAX__ && (defined __clang__ || __GNUC__ >= 13 || defined __SSE2__)
template <class T>
struct type_of<T, typename std::enable_if<std::is_same<T, _Float16>::value>::type> : std::integral_constant<ulpcmp_type, ULPCMP_F16> {};
#endif

/// Describes elements that must outlive the descriptor.
template <class T>
ulpcmp_array array(const T *data, size_t count) {
  static_assert(type_of<T>::value != 0, "ulpcmp does not know this element type: specialise ulpcmp::type_of, or pass a ulpcmp_array");
  return ulpcmp_array_of(type_of<T>::value, data, count * sizeof(T));
}

template <class T, size_t N>
ulpcmp_array array(const T (&values)[N]) {
  return ulpcmp::array(values, N);
}

template <class Container>
ulpcmp_array array(const Container &values) {
  // A strided or transposed view has data() and size() too, and would be read wrongly. Without its data, it is refused.
  const auto *data = values.data();
  auto place = values.end();
  size_t left = values.size();
  while (left > 0 && &*--place == data + left - 1) left--;
  return ulpcmp::array(left == 0 ? data : nullptr, values.size());
}

inline ulpcmp_array array(const ulpcmp_array &described) { return described; }

namespace detail {

/// How deep the containers in a T go, and their elements.
template <class T, bool = type_of<T>::value != 0, class = void>
struct nesting {
  using element = T;
  static constexpr size_t rank = 0;
};
template <class T>
struct nesting<T, false, decltype(void(*std::begin(std::declval<const T &>())))> {
  using row = typename std::remove_reference<decltype(*std::begin(std::declval<const T &>()))>::type;
  using inner = nesting<typename std::remove_cv<row>::type>;
  using element = typename inner::element;
  static constexpr size_t rank = 1 + inner::rank;
};

/// Of the overloads that fit, the one with the highest number is taken.
template <int N> struct preference : preference<N - 1> {};
template <> struct preference<0> {};

/// One side of a comparison, with the storage that its descriptor points to.
class Side {
 public:
  ulpcmp_array described;
  const char *refusal = nullptr;  // Or why the descriptor must not be used.

  template <class T>
  explicit Side(const T &values) {
    read(values, preference<4>());
    if (shape.empty()) return;
    described.rank = shape.size(), described.shape = shape.data();
    described.strides = strides.empty() ? nullptr : strides.data();
  }
  Side(const Side &) = delete;

 private:
  std::vector<size_t> shape;
  std::vector<ptrdiff_t> strides;
  std::vector<char> copy;

  /// Takes the memory that the axes reach from the element at [0, 0, ...].
  template <class T>
  void reach_from(const T *first) {
    ptrdiff_t below = 0, above = 0;
    for (size_t axis = 0; axis < shape.size(); axis++) {
      if (shape[axis] == 0) return void(described = ulpcmp::array(first, 0));
      (strides[axis] < 0 ? below : above) += static_cast<ptrdiff_t>(shape[axis] - 1) * strides[axis];
    }
    described = ulpcmp::array(first + below, static_cast<size_t>(above - below + 1));
  }

  /// Copies nested containers, whose rows need not lie together.
  template <class T>
  typename std::enable_if<nesting<T>::rank != 0>::type gather(const T &rows, size_t axis) {
    const auto extent = static_cast<size_t>(std::distance(std::begin(rows), std::end(rows)));
    if (axis == shape.size()) shape.push_back(extent);
    if (extent != shape[axis]) refusal = "the rows of a nested array differ in length";
    for (const auto &row : rows) gather(row, axis + 1);
  }

  template <class T>
  typename std::enable_if<nesting<T>::rank == 0>::type gather(const T &element, size_t) {
    const char *bytes = reinterpret_cast<const char *>(&element);
    copy.insert(copy.end(), bytes, bytes + sizeof element);
  }

  template <class T>
  static auto first_of(const T &span, preference<1>) -> decltype(&*span.data_handle()) {
    static_assert(T::is_always_strided() && std::is_empty<typename T::accessor_type>::value &&
                      std::is_lvalue_reference<typename T::reference>::value,
                  "ulpcmp reads memory as it is: an mdspan needs a strided layout and a plain accessor");
    return span.empty() ? nullptr : &span[std::array<typename T::index_type, T::rank()>()];
  }

  template <class T>
  static auto first_of(const T &tensor, preference<0>) -> decltype(tensor.data()) { return tensor.data(); }

  // An mdspan, or a tensor with data().
  template <class T>
  auto read(const T &values, preference<4>) -> decltype(void(values.rank()), void(values.extent(0)), void(values.stride(0))) {
    for (size_t axis = 0; axis != static_cast<size_t>(values.rank()); axis++) {
      shape.push_back(static_cast<size_t>(values.extent(axis)));
      strides.push_back(static_cast<ptrdiff_t>(values.stride(axis)));
    }
    reach_from(first_of(values, preference<1>()));
  }

  // Eigen. Its row and column vectors have one axis, as other vectors do.
  template <class T>
  auto read(const T &values, preference<3>) -> decltype(void(values.rowStride()), void(values.colStride())) {
    shape = {static_cast<size_t>(values.rows()), static_cast<size_t>(values.cols())};
    strides = {values.rowStride(), values.colStride()};
    if (T::IsVectorAtCompileTime) shape = {shape[0] * shape[1]}, strides = {values.innerStride()};
    reach_from(values.data());
  }

  template <class T>
  typename std::enable_if<(nesting<T>::rank > 1)>::type read(const T &rows, preference<2>) {
    gather(rows, 0);
    shape.resize(nesting<T>::rank);  // An empty axis hides those within it.
    described = ulpcmp::array<typename nesting<T>::element>(nullptr, 0);
    described.data = copy.data(), described.bytes = copy.size();
  }

  template <class T>
  typename std::enable_if<type_of<T>::value != 0 || std::is_scalar<T>::value>::type read(const T &number, preference<1>) {
    described = ulpcmp::array(&number, 1);
  }

  void read(const ulpcmp_array &given, preference<1>) { described = given; }

  template <class T>
  void read(const T &values, preference<0>) {
    described = ulpcmp::array(values);
    if (described.bytes != 0 && !described.data) refusal = "a container is not contiguous, and does not give its strides";
  }
};

}  // namespace detail

/// A ulpcmp_result, which is true if the comparison passed.
struct Result : ulpcmp_result {
  const char *refusal_ = nullptr;  // Or the cause of a refusal that the library could not see.

  explicit operator bool() const { return ulpcmp_result_status(this) == ULPCMP_PASSED; }

  std::string text() const {
    if (refusal_) return std::string("REFUSED  ") + refusal_;
    size_t length = 0;
    ulpcmp_result_text(this, nullptr, 0, &length);
    std::string text(length + 1, '\0');
    ulpcmp_result_text(this, &text[0], text.size(), nullptr);
    text.pop_back();
    return text;
  }
};

/// Catch2, doctest and GoogleTest print a result with this.
inline std::ostream &operator<<(std::ostream &out, const Result &result) { return out << result.text(); }

/// The whole picture, with a diagnosis after a failure.
template <class Expected, class Actual>
__attribute__((warn_unused_result)) Result compare(const Expected &expected, const Actual &actual,
                                                   ulpcmp_options options = ulpcmp_default_options()) {
  const detail::Side e(expected), a(actual);
  Result result;
  result.refusal_ = e.refusal ? e.refusal : a.refusal;
  // Without an array, the library refuses too.
  const ulpcmp_pairs pairs = ulpcmp_pairs_of(result.refusal_ ? nullptr : &e.described, &a.described);
  options.flags |= ULPCMP_WANT_DIAGNOSIS;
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

/// Prints a status by its name. It is a template so that it takes nothing that only converts to one.
template <class T>
typename std::enable_if<std::is_same<T, ulpcmp_status>::value && std::is_class<T>::value, std::ostream &>::type
operator<<(std::ostream &out, T status) { return out << ulpcmp_status_name(status); }

#define ULPCMP_CLOSE_(LEVEL, TEXT, ...)                                                                       \
  LEVEL##_PRED_FORMAT1(                                                                                       \
      [](const char *, const ::ulpcmp::Result &ulpcmp_found) {                                                \
        return ::ulpcmp::assertion<::testing::AssertionResult>(TEXT, ulpcmp_found);                           \
      },                                                                                                      \
      ::ulpcmp::compare(__VA_ARGS__))

#define ULPCMP_EXPECT_CLOSE(...) ULPCMP_CLOSE_(EXPECT, #__VA_ARGS__, __VA_ARGS__)
#define ULPCMP_ASSERT_CLOSE(...) ULPCMP_CLOSE_(ASSERT, #__VA_ARGS__, __VA_ARGS__)
