#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <array>
#include <span>
#include <ulpcmp.hpp>
#include <vector>

struct Half {
  uint16_t bits;
};
template <> struct ulpcmp::type_of<Half> : std::integral_constant<ulpcmp_type, ULPCMP_F16> {};

static_assert(ulpcmp::type_of<int8_t>::value == ULPCMP_I8 && ulpcmp::type_of<uint8_t>::value == ULPCMP_U8);
static_assert(ulpcmp::type_of<int16_t>::value == ULPCMP_I16 && ulpcmp::type_of<uint32_t>::value == ULPCMP_U32);
static_assert(ulpcmp::type_of<long long>::value == ULPCMP_I64 && ulpcmp::type_of<uint64_t>::value == ULPCMP_U64);

static const std::vector<float> golden = {1, 2, 3, 4};

TEST(Close, TakesAnyContainers) {
  const std::array<double, 4> wide = {1, 2, 3, 4.0000001};
  const int whole[] = {1, 2, 3, 4};
  ULPCMP_EXPECT_CLOSE(wide, golden);
  ULPCMP_EXPECT_CLOSE(golden, whole);
  ULPCMP_EXPECT_CLOSE(std::span(golden).first(2), std::vector<Half>{{0x3c00}, {0x4001}}, ulpcmp_ulps(1));
  ULPCMP_ASSERT_CLOSE(std::vector<std::complex<float>>{{100, 0}}, std::vector<std::complex<float>>{{100, 0.01f}}, ulpcmp_rel(0.01));
}

TEST(Close, PrintsTheArgumentsTheReportTheDiagnosisAndTheMessage) {
  const std::vector<float> doubled = {2, 4, 6, 8};
  for (const char *part : {"golden, doubled", "FAILED  4 of 4 f32 values", "found  actual ≈ 2 × expected", "layer 3"})
    EXPECT_NONFATAL_FAILURE(ULPCMP_EXPECT_CLOSE(golden, doubled) << "layer " << 3, part);
}

TEST(Close, FailsOnARefusal) {
  EXPECT_FATAL_FAILURE(ULPCMP_ASSERT_CLOSE(golden, std::vector<float>(3)), "expected has 4, actual has 3");
  EXPECT_NONFATAL_FAILURE(ULPCMP_EXPECT_CLOSE(golden, golden, ulpcmp_abs(-1)), "REFUSED");
}

TEST(Close, TakesDescriptorsAndOptions) {
  const size_t shape[] = {2, 2};
  const float actual[] = {1, 2, 0, 4};
  ulpcmp_array matrix = ulpcmp::array(golden);
  matrix.rank = 2, matrix.shape = shape;
  EXPECT_NONFATAL_FAILURE(ULPCMP_EXPECT_CLOSE(matrix, actual), "first  [1, 0]");
  ulpcmp_options options = ulpcmp_default_options();
  options.outliers = 1, options.outlier_limit = ulpcmp_abs(3);
  EXPECT_TRUE(ulpcmp::compare(matrix, actual, options));
}

TEST(Close, EvaluatesEachArgumentOnce) {
  int calls = 0;
  const auto counted = [&] { return ++calls, golden; };
  EXPECT_NONFATAL_FAILURE(ULPCMP_EXPECT_CLOSE(counted(), std::vector<float>(4)), "FAILED");
  EXPECT_EQ(calls, 1);
}

TEST(Status, ComparesAndPrints) {
  const float other[] = {1, 2, 3, 5};
  EXPECT_EQ(ulpcmp_check_f32(golden.data(), other, 3, ulpcmp_ulps(0)), ULPCMP_PASSED);
  EXPECT_NONFATAL_FAILURE(EXPECT_EQ(ulpcmp_check_f32(golden.data(), other, 4, ulpcmp_ulps(0)), ULPCMP_PASSED), "failed");
}

TEST(Close, RefusesAStridedView) {
  struct EveryOther {
    const float *data() const { return golden.data(); }
    size_t size() const { return 2; }
    const float *end() const { return &golden[2] + 1; }
  };
  EXPECT_NONFATAL_FAILURE(ULPCMP_EXPECT_CLOSE(EveryOther(), EveryOther()), "REFUSED");
}
