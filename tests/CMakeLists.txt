find_package(GTest REQUIRED)
include(GoogleTest)

pixelproof_units(sources tests/*_test.cpp)
add_executable(unit-tests ${sources})
target_link_libraries(unit-tests PRIVATE suite search GTest::gtest_main)
target_compile_definitions(unit-tests PRIVATE PIXELPROOF_PROBES="$<TARGET_FILE:probes>"
                           PIXELPROOF_FUZZED_PTX="${CMAKE_CURRENT_SOURCE_DIR}/fuzzed.ptx")
target_precompile_headers(unit-tests PRIVATE <functional> <Eigen/Core> <fmt/format.h> <gmpxx.h> <gtest/gtest.h>)
gtest_discover_tests(unit-tests DISCOVERY_MODE PRE_TEST)

# Built here too, so that the linters see it.
pixelproof_glob(sources examples/cpp/*.cpp)
add_executable(count-blobs ${sources})
target_link_libraries(count-blobs PRIVATE pixelproof)

# Kernels with faults that the simulator itself must report.
add_library(probes MODULE probes.cu)
target_link_libraries(probes PRIVATE pixelproof pixelproof-cudart)
set_target_properties(probes PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(unit-tests probes variants-sim)


# Whole programs, for test_programs.py. Each is linked to the simulator, and to NVIDIA's runtime where that is built.
pixelproof_glob(programs tests/programs/*.cu)
foreach(source ${programs})
  cmake_path(GET source STEM name)
  add_library(${name}-program OBJECT ${source})
  set_target_properties(${name}-program PROPERTIES CUDA_ARCHITECTURES 90-virtual)
  target_compile_options(${name}-program PRIVATE --extended-lambda -UNDEBUG)
  add_executable(${name}-sim $<TARGET_OBJECTS:${name}-program>)
  target_link_libraries(${name}-sim PRIVATE pixelproof-cudart)
  if(PIXELPROOF_GPU)
    add_executable(${name}-gpu $<TARGET_OBJECTS:${name}-program>)
    target_link_libraries(${name}-gpu PRIVATE CUDA::cudart_static)
  endif()
endforeach()

add_executable(simulator-speed ${PROJECT_SOURCE_DIR}/bench/simulator/speed.cpp)
target_link_libraries(simulator-speed PRIVATE suite)

# The tests that use these build them; this is for the linters.
pixelproof_glob(sources tests/sanitized/*.cu examples/float_sum.cu)
add_library(sanitized OBJECT EXCLUDE_FROM_ALL ${sources})

# As docs/checking-a-program.md says to build a program for `sanitize`.
add_executable(shared-sum ${PROJECT_SOURCE_DIR}/examples/shared_sum.cu)
set_target_properties(shared-sum PROPERTIES CUDA_RUNTIME_LIBRARY Shared CUDA_ARCHITECTURES 90)

# .ci/try-wheel builds the manual's new operator into the package; this is for the linters.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/operator/*.cpp ${PROJECT_SOURCE_DIR}/examples/operator/*.cu)
add_library(example-operator OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(example-operator PRIVATE ../examples/operator ../examples/operator/ops/include)
target_link_libraries(example-operator PRIVATE suite)
