cmake_minimum_required(VERSION 3.16)
file(STRINGS ../../Cargo.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../../Cargo.toml)
project(ulpcmp VERSION ${version} LANGUAGES C)

# By default lib, where GNUInstallDirs would choose lib64 or a multiarch folder on some systems.
if(NOT DEFINED CMAKE_INSTALL_LIBDIR)
  set(CMAKE_INSTALL_LIBDIR lib)
endif()
if(IS_ABSOLUTE "${CMAKE_INSTALL_LIBDIR}")
  message(FATAL_ERROR "CMAKE_INSTALL_LIBDIR must be relative, since the installed files find one another from it.")
endif()
include(CMakePackageConfigHelpers)

# ULPCMP_TARGET may name one of build-archive's targets. Otherwise the compiler and CMAKE_C_FLAGS decide.
set(target "${ULPCMP_TARGET}")
if(NOT target)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  # With link-time optimisation, the object would not hold the name as text.
  set(flags -fno-lto -w)
  if(CMAKE_CROSSCOMPILING)
    list(APPEND flags -DULPCMP_CROSSCOMPILING)
  endif()
  try_compile(ULPCMP_KNOWS_TARGET ${PROJECT_BINARY_DIR}/probe ${PROJECT_SOURCE_DIR}/target.c COMPILE_DEFINITIONS ${flags}
              COPY_FILE ${PROJECT_BINARY_DIR}/target.a OUTPUT_VARIABLE log)
  if(NOT ULPCMP_KNOWS_TARGET)
    message(FATAL_ERROR "No target of ulpcmp fits this compiler and CMAKE_C_FLAGS. If the CPU is chosen elsewhere, "
                        "set ULPCMP_TARGET: docs/c.md lists its values.\n${log}")
  endif()
  file(STRINGS ${PROJECT_BINARY_DIR}/target.a target REGEX "ulpcmp target: ")
  string(REGEX REPLACE ".*: " "" target "${target}")
endif()
message(STATUS "ulpcmp is built for ${target}")

execute_process(COMMAND ${PROJECT_SOURCE_DIR}/build-archive --check ${target} RESULT_VARIABLE status ERROR_VARIABLE log)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "${log}")
endif()
# A cross GCC brings its binutils along, which need not be on the PATH.
set(binutils "")
if(CMAKE_CROSSCOMPILING AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  string(REGEX REPLACE "objcopy$" "" binutils "${CMAKE_OBJCOPY}")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.rs ../../src/*.rs)
set(object ${PROJECT_BINARY_DIR}/rust/ulpcmp.o)
add_custom_command(
  OUTPUT ${object}
  COMMAND ${CMAKE_COMMAND} -E env ULPCMP_BINUTILS=${binutils} ${PROJECT_SOURCE_DIR}/build-archive ${PROJECT_BINARY_DIR}/rust ${target}
  DEPENDS ${sources} build-archive Cargo.toml ../../Cargo.toml ../../Cargo.lock ../../build.rs
  USES_TERMINAL VERBATIM)
# Without a target of its own, both libraries would run that command, and at once.
add_custom_target(ulpcmp_object DEPENDS ${object})

add_library(ulpcmp STATIC ${object})
add_library(ulpcmp::ulpcmp ALIAS ulpcmp)
set(libraries ulpcmp)
set(system_libraries "")
if(target MATCHES "host|linux")
  # What Rust's standard library needs.
  set(system_libraries -lpthread -ldl -lm)
  add_library(ulpcmp_shared SHARED ${object})
  add_library(ulpcmp::shared ALIAS ulpcmp_shared)
  list(APPEND libraries ulpcmp_shared)
  target_link_libraries(ulpcmp INTERFACE ${system_libraries})
  target_link_libraries(ulpcmp_shared PRIVATE ${system_libraries} -Wl,--no-undefined)
  set_target_properties(ulpcmp_shared PROPERTIES EXPORT_NAME shared SOVERSION 1)
endif()
foreach(library ${libraries})
  add_dependencies(${library} ulpcmp_object)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME ulpcmp LINKER_LANGUAGE C)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
endforeach()

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/ulpcmp)
file(RELATIVE_PATH up_to_prefix /prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig /prefix)
list(JOIN system_libraries " " system_libraries)
configure_file(ulpcmp.pc.in ulpcmp.pc @ONLY)
write_basic_package_version_file(ulpcmpConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS ${libraries} EXPORT ulpcmp DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(EXPORT ulpcmp NAMESPACE ulpcmp:: FILE ulpcmpConfig.cmake DESTINATION ${package})
install(FILES ${PROJECT_BINARY_DIR}/ulpcmpConfigVersion.cmake DESTINATION ${package})
install(FILES ${PROJECT_BINARY_DIR}/ulpcmp.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(DIRECTORY include/ DESTINATION include)
