# The C and C++ library, for FetchContent and add_subdirectory. The manual is docs/c.md.
cmake_minimum_required(VERSION 3.16)
project(ulpcmp_repository LANGUAGES C)
add_subdirectory(crates/capi)
