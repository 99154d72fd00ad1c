cmake_minimum_required(VERSION 3.16)
project(ulpcmp VERSION 0.1.0 LANGUAGES C)

# By default lib, where GNUInstallDirs would choose lib64 or a multiarch folder on some systems.
if(NOT DEFINED CMAKE_INSTALL_LIBDIR)
  set(CMAKE_INSTALL_LIBDIR lib)
endif()
if(IS_ABSOLUTE "${CMAKE_INSTALL_LIBDIR}")
  message(FATAL_ERROR "CMAKE_INSTALL_LIBDIR must be relative, since the installed files find one another from it.")
endif()
if(CMAKE_CROSSCOMPILING)
  message(FATAL_ERROR "This builds for the host. For a Cortex-M4, run ${PROJECT_SOURCE_DIR}/build-archive.")
endif()
include(CMakePackageConfigHelpers)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.rs ../../src/*.rs)
set(object ${PROJECT_BINARY_DIR}/rust/ulpcmp.o)
add_custom_command(
  OUTPUT ${object}
  COMMAND ${PROJECT_SOURCE_DIR}/build-archive ${PROJECT_BINARY_DIR}/rust
  DEPENDS ${sources} build-archive Cargo.toml ../../Cargo.toml ../../Cargo.lock ../../build.rs
  USES_TERMINAL VERBATIM)
# Without a target of its own, both libraries would run that command, and at once.
add_custom_target(ulpcmp_object DEPENDS ${object})

# What Rust's standard library needs.
set(system_libraries -lpthread -ldl -lm)
add_library(ulpcmp STATIC ${object})
add_library(ulpcmp_shared SHARED ${object})
target_link_libraries(ulpcmp INTERFACE ${system_libraries})
target_link_libraries(ulpcmp_shared PRIVATE ${system_libraries} -Wl,--no-undefined)
set_target_properties(ulpcmp_shared PROPERTIES EXPORT_NAME shared SOVERSION 1)
foreach(library ulpcmp ulpcmp_shared)
  add_dependencies(${library} ulpcmp_object)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME ulpcmp LINKER_LANGUAGE C)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
endforeach()
add_library(ulpcmp::ulpcmp ALIAS ulpcmp)
add_library(ulpcmp::shared ALIAS ulpcmp_shared)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/ulpcmp)
file(RELATIVE_PATH up_to_prefix /prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig /prefix)
list(JOIN system_libraries " " system_libraries)
configure_file(ulpcmp.pc.in ulpcmp.pc @ONLY)
write_basic_package_version_file(ulpcmpConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS ulpcmp ulpcmp_shared EXPORT ulpcmp DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(EXPORT ulpcmp NAMESPACE ulpcmp:: FILE ulpcmpConfig.cmake DESTINATION ${package})
install(FILES ${PROJECT_BINARY_DIR}/ulpcmpConfigVersion.cmake DESTINATION ${package})
install(FILES ${PROJECT_BINARY_DIR}/ulpcmp.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES include/ulpcmp.h include/ulpcmp.hpp DESTINATION include)
