find_package(GTest REQUIRED)
include(GoogleTest)

pixelproof_glob(sources tests/*_test.cpp)
add_executable(unit-tests ${sources})
target_link_libraries(unit-tests PRIVATE suite search GTest::gtest_main)
target_compile_definitions(unit-tests PRIVATE PIXELPROOF_PROBES="$<TARGET_FILE:probes>")
gtest_discover_tests(unit-tests DISCOVERY_MODE PRE_TEST)

# Built here too, so that the linters see it.
pixelproof_glob(sources examples/cpp/*.cpp)
add_executable(count-blobs ${sources})
target_link_libraries(count-blobs PRIVATE pixelproof)

# Kernels with faults that the simulator itself must report.
pixelproof_simulated_module(probes ../../tests ${CMAKE_CURRENT_SOURCE_DIR}/probes.cu)
add_dependencies(unit-tests probes variants-sim)

