# A project of its own, which finds the installed package as a user's would.
cmake_minimum_required(VERSION 3.16)
project(ulpcmp_tests C CXX)
enable_testing()

find_package(ulpcmp 0.1 REQUIRED)
find_package(GTest REQUIRED)
find_package(Eigen3 REQUIRED)

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -pedantic -Werror -g -fsanitize=address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=address,undefined)

foreach(name calls refusals presets record vectors)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} ulpcmp::ulpcmp)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/../../../tests/vectors)
endforeach()

add_executable(assertions assertions.cpp containers.cpp ${MANUAL})
target_include_directories(assertions SYSTEM PRIVATE ${MDSPAN})
target_link_libraries(assertions ulpcmp::shared GTest::gtest_main Eigen3::Eigen)
add_test(NAME assertions COMMAND assertions)

# The package has Cargo's version, so this holds the header to that.
math(EXPR version "10000 * ${ulpcmp_VERSION_MAJOR} + 100 * ${ulpcmp_VERSION_MINOR} + ${ulpcmp_VERSION_PATCH}")
add_executable(status status.cpp)
target_compile_definitions(status PRIVATE CARGO_VERSION=${version})
target_link_libraries(status ulpcmp::shared)
add_test(NAME status COMMAND status)
