// Each kind of side, against the same values written out.

#include <gtest/gtest.h>

#include <Eigen/Core>
#include <experimental/mdspan>
#include <list>
#include <ulpcmp.hpp>

namespace md = std::experimental;
using Rows = std::vector<std::vector<float>>;

static const float golden[2][3] = {{1, 2, 3}, {4, 5, 6}};

/// The comparison does not pass, and its text has this part.
template <class Expected, class Actual>
static bool says(const Expected &expected, const Actual &actual, const char *part) {
  const ulpcmp::Result result = ulpcmp::compare(expected, actual);
  EXPECT_NE(result.text().find(part), std::string::npos) << result;
  return !result && ulpcmp_result_status(&result) != ULPCMP_PASSED;
}

TEST(Sides, Numbers) {
  ULPCMP_EXPECT_CLOSE(0.1, 0.1f, ulpcmp_ulp_error(0.5));
  ULPCMP_EXPECT_CLOSE(3, std::vector<int>{3});
  ULPCMP_EXPECT_CLOSE(std::complex<double>(1, 2), std::complex<float>(1, 2));
  EXPECT_TRUE(says(1.0, 1.5f, "FAILED  1 of 1 f32"));
  EXPECT_TRUE(says(1.0f, std::vector<float>{1, 1}, "expected has 1, actual has 2"));
}

TEST(Sides, Float16) {
#if defined __x86_64__ && defined __FLT16_MAX__
  const std::vector<_Float16> halves = {_Float16(0.1f), _Float16(2)};
  ULPCMP_EXPECT_CLOSE(std::vector<float>({0.1f, 2}), halves, ulpcmp_ulp_error(0.5));
  EXPECT_TRUE(says(3.0f, halves[1], "1 of 1 f16"));
#else
  GTEST_SKIP() << "This compiler may have no _Float16.";
#endif
}

TEST(Sides, NestedArrays) {
  const std::array<std::array<double, 3>, 2> wide = {{{1, 2, 3}, {4, 5, 6}}};
  const int cube[2][1][2] = {{{1, 2}}, {{3, 4}}}, other[2][1][2] = {{{1, 2}}, {{3, 5}}};
  ULPCMP_EXPECT_CLOSE(wide, golden);
  ULPCMP_EXPECT_CLOSE(golden, Rows{{1, 2, 3}, {4, 5, 6}});
  ULPCMP_EXPECT_CLOSE(golden, std::vector<float>{1, 2, 3, 4, 5, 6});
  ULPCMP_EXPECT_CLOSE(golden, std::list<Eigen::Vector3f>{{1, 2, 3}, {4, 5, 6}});
  ULPCMP_EXPECT_CLOSE(Rows(), Rows());
  ULPCMP_EXPECT_CLOSE(std::vector<std::vector<bool>>{{true, false}}, std::array<bool, 2>{true, false});
  EXPECT_TRUE(says(golden, Rows{{1, 2, 3}, {4, 0, 6}}, "first  [1, 1]"));
  EXPECT_TRUE(says(cube, other, "first  [1, 0, 1]"));
  EXPECT_TRUE(says(golden, Rows{{1, 2}, {3, 4}, {5, 6}}, "REFUSED"));
  EXPECT_TRUE(says(golden, std::vector<float>{1, 2, 3, 4, 5, 6, 7}, "REFUSED"));
  EXPECT_TRUE(says(golden, Rows(), "REFUSED"));
}

TEST(Sides, RaggedRowsAreRefused) {
  const Rows ragged = {{1, 2}, {3}, {4, 5, 6}}, square = {{1, 2}, {3, 4}, {5, 6}};
  EXPECT_TRUE(says(square, ragged, "rows of a nested array differ"));
  EXPECT_TRUE(says(ragged, square, "rows of a nested array differ"));
  EXPECT_TRUE(says(Rows{{}, {}}, Rows{{}, {1}}, "rows of a nested array differ"));
}

template <> struct ulpcmp::type_of<std::array<float, 2>> : std::integral_constant<ulpcmp_type, ULPCMP_C64> {};

TEST(Sides, AnElementTypeIsNotARow) {
  EXPECT_TRUE(says(std::vector<std::complex<float>>{{1, 2}}, std::vector<std::array<float, 2>>{{1, 3}}, "1 of 1 c"));
}

TEST(Sides, Mdspans) {
  using Extents = md::dextents<int, 2>;
  const float by_columns[] = {1, 4, 2, 5, 3, 6}, padded[] = {1, 2, 3, -1, 4, 5, 6};
  const md::layout_stride::mapping<Extents> pitch(Extents(2, 3), std::array<int, 2>{4, 1});
  ULPCMP_EXPECT_CLOSE(golden, md::mdspan<const float, Extents, md::layout_left>(by_columns, 2, 3));
  ULPCMP_EXPECT_CLOSE(golden, md::mdspan<const float, Extents, md::layout_stride>(padded, pitch));
  ULPCMP_EXPECT_CLOSE(md::mdspan<const float, Extents>(nullptr, 0, 3), md::mdspan<const float, Extents>(padded, 0, 3));
  EXPECT_TRUE(says(golden, md::mdspan<const float, md::extents<size_t, 2, 3>>(by_columns), "first  [0, 1]"));
  EXPECT_TRUE(says(golden, md::mdspan<const float, Extents>(golden[0], 3, 2), "REFUSED"));
  EXPECT_TRUE(says(golden, md::mdspan<const float, Extents, md::layout_left>(by_columns, 2, 2), "REFUSED"));
}

TEST(Sides, AnyTensorWithExtentsAndStrides) {
  struct Mirrored {
    int rank() const { return 2; }
    long extent(int axis) const { return 2 + axis; }
    long stride(int axis) const { return axis == 0 ? 3 : -1; }
    const float *data() const { return &golden[0][2]; }
  };
  ULPCMP_EXPECT_CLOSE(Rows{{3, 2, 1}, {6, 5, 4}}, Mirrored());
  EXPECT_TRUE(says(golden, Mirrored(), "4 of 6"));
}

/// The view gives the values that Eigen's own indexing does, and a change to any of them fails.
template <class View>
static void expect_read_as_indexed(const View &view) {
  std::vector<float> values;
  for (Eigen::Index row = 0; row < view.rows(); row++)
    for (Eigen::Index column = 0; column < view.cols(); column++) values.push_back(view(row, column));
  ULPCMP_EXPECT_CLOSE(values, view, ulpcmp_ulps(0));
  for (float &value : values) {
    value++;
    EXPECT_TRUE(says(values, view, "FAILED  1 of"));
    value--;
  }
}

TEST(Sides, Eigen) {
  Eigen::MatrixXf matrix(4, 5);
  for (int i = 0; i < 20; i++) matrix.data()[i] = float(i);
  const Eigen::Matrix<float, 4, 5, Eigen::RowMajor> by_rows = matrix;
  ULPCMP_EXPECT_CLOSE(matrix, by_rows);
  expect_read_as_indexed(matrix);
  expect_read_as_indexed(by_rows);
  expect_read_as_indexed(matrix.row(1));
  expect_read_as_indexed(by_rows.col(2));
  expect_read_as_indexed(matrix.block(1, 1, 1, 3));
  expect_read_as_indexed(matrix.block(1, 2, 2, 3).transpose());
  expect_read_as_indexed(matrix.diagonal(1));
  expect_read_as_indexed(matrix.array());
  expect_read_as_indexed(matrix.reshaped(2, 10));
  expect_read_as_indexed(Eigen::Map<Eigen::VectorXf, 0, Eigen::InnerStride<>>(matrix.data() + 19, 4, Eigen::InnerStride<>(-3)));
  ULPCMP_EXPECT_CLOSE(matrix.row(1), matrix.row(1).transpose().eval());
  ULPCMP_EXPECT_CLOSE(Eigen::MatrixXf(0, 3), Eigen::MatrixXd(0, 3));
  EXPECT_TRUE(says(matrix, matrix.transpose(), "REFUSED"));
  EXPECT_TRUE(says(matrix.leftCols(4), matrix.leftCols(4).transpose(), "12 of 16"));
}

TEST(Sides, AViewInAnotherOrderIsRefused) {
  // As a transposed matrix does, it starts and ends where its memory does.
  struct Shuffled {
    struct Place {
      int index;
      Place &operator--() { return --index, *this; }
      const float &operator*() const { return golden[0][index == 2 ? 2 : 1 - index]; }
    };
    const float *data() const { return golden[0]; }
    size_t size() const { return 3; }
    Place end() const { return {3}; }
  };
  EXPECT_TRUE(says(golden[0], Shuffled(), "not contiguous"));
}
