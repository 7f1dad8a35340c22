cmake_minimum_required(VERSION 3.25)
project(pixelproof VERSION 0.2.0 LANGUAGES C CXX)

option(PIXELPROOF_GPU "Build the GPU back end, beside the simulator" ON)
option(PIXELPROOF_TESTS "Build the tests" ON)
option(PIXELPROOF_WERROR "Treat warnings as errors" OFF)
option(PIXELPROOF_SANITIZE "Build the host code, but not the kernels, with ASan and UBSan" OFF)
option(PIXELPROOF_PYTHON_PACKAGE "Build the Python package, for PIXELPROOF_PYTHON" OFF)
set(PIXELPROOF_FILES_PER_UNIT 8 CACHE STRING "Files that are compiled together; 1 makes an edit cheaper, and a clean build dearer")
set(PIXELPROOF_NPP_ROOT "" CACHE PATH "A folder with NPP's include/ and lib/, when it is not in the CUDA toolkit")
set(PIXELPROOF_PYTHON python3 CACHE STRING "The Python, with matplotlib and Jinja2, that draws reports")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# The host's time goes to GMP and to waiting for kernels; a higher level would only slow the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${PIXELPROOF_WERROR})
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Werror=switch;-Wno-missing-field-initializers;-ffp-contract=off>")
include_directories(${PROJECT_SOURCE_DIR})

# The build tree is laid out like an installed one, so both find their modules and scripts the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(Boost 1.74 REQUIRED CONFIG)
find_package(CLI11 2.1 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(PNG REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(benchmark 1.7 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(rapidcheck REQUIRED)
pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmpxx gmp)
pkg_check_modules(PICTURES REQUIRED IMPORTED_TARGET libtiff-4 libturbojpeg)
find_library(NETPBM_LIBRARY NAMES netpbm libnetpbm.so.11 REQUIRED)  # conda-forge has only the versioned name.
find_library(TIFFXX_LIBRARY tiffxx REQUIRED)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb)

include(cmake/units.cmake)

pixelproof_units(sources ops/*.cpp ops/operators/*.cpp runtime/buffer.cpp runtime/context.cpp runtime/device.cpp
                 runtime/module.cpp)
add_library(pixelproof SHARED ${sources})
target_include_directories(pixelproof PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/ops/include>
  $<INSTALL_INTERFACE:include>)
target_compile_features(pixelproof PUBLIC cxx_std_20)
target_link_libraries(pixelproof PRIVATE Boost::headers fmt::fmt ${CMAKE_DL_LIBS})
set_target_properties(pixelproof PROPERTIES SOVERSION 0 INSTALL_RPATH "$ORIGIN")

include(cmake/cuda.cmake)
add_subdirectory(simulator)
include(cmake/modules.cmake)
if(PIXELPROOF_GPU)
  include(cmake/gpu.cmake)
endif()

# These loop over gigabytes.
set_source_files_properties(harness/compare/pixels.cpp harness/compare/error_bounds.cpp reference/ball_sums.cpp reference/proxy.cpp
                            reference/pixel_definition.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(proptests/diagnose/linear_values.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON
                            SKIP_UNITY_BUILD_INCLUSION ON)
# Eigen's solvers are slow to compile, and to run without inlining.
set_source_files_properties(proptests/diagnose/least_squares.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON
                            SKIP_UNITY_BUILD_INCLUSION ON)
# GCC 12 sees an overrun inside Boost's XML writer that is not there.
set_source_files_properties(cli/junit.cpp PROPERTIES COMPILE_OPTIONS -Wno-array-bounds SKIP_PRECOMPILE_HEADERS ON
                            SKIP_UNITY_BUILD_INCLUSION ON)
# Their libraries define macros with common names.
set_source_files_properties(io/bmp.cpp io/netpbm.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Object libraries, because a static one would drop the files that register themselves.
pixelproof_units_by_folder(sources cpp reference io harness harness/compare bench bench/workloads)
add_library(suite OBJECT ${sources})
set_target_properties(suite PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(suite PUBLIC pixelproof Boost::headers Eigen3::Eigen PkgConfig::GMP PNG::PNG PkgConfig::PICTURES ${NETPBM_LIBRARY}
                      ${TIFFXX_LIBRARY} Threads::Threads benchmark::benchmark fmt::fmt nlohmann_json::nlohmann_json)
if(STB_INCLUDE_DIR)
  target_include_directories(suite SYSTEM PRIVATE ${STB_INCLUDE_DIR})
else()
  message(STATUS "stb was not found, so BMP files will be refused. Set STB_INCLUDE_DIR to include them")
  set_source_files_properties(io/bmp.cpp PROPERTIES HEADER_FILE_ONLY ON)
  target_compile_definitions(suite PUBLIC PIXELPROOF_WITHOUT_STB)
endif()
target_precompile_headers(suite PRIVATE <algorithm> <filesystem> <functional> <map> <Eigen/Core> <fmt/format.h> <gmpxx.h>
                      <nlohmann/json.hpp>)
target_compile_definitions(suite PUBLIC PIXELPROOF_VERSION="${PROJECT_VERSION}" PRIVATE PIXELPROOF_NVCC="${CMAKE_CUDA_COMPILER}"
                           PIXELPROOF_CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR})

# Only programs can link RapidCheck, so Python's module leaves this part out.
pixelproof_units(sources proptests/*.cpp proptests/*/*.cpp)
add_library(search OBJECT ${sources})
target_link_libraries(search PUBLIC suite rapidcheck)
target_precompile_headers(search PRIVATE <functional> <map> <Eigen/Core> <fmt/format.h> <gmpxx.h> <nlohmann/json.hpp>)

pixelproof_units(sources cli/*.cpp)
add_custom_target(commit BYPRODUCTS commit.cpp COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}
                  -DOUTPUT=${PROJECT_BINARY_DIR}/commit.cpp -P ${PROJECT_SOURCE_DIR}/cmake/stamp_commit.cmake)
add_executable(program ${sources} ${PROJECT_BINARY_DIR}/commit.cpp)
add_dependencies(program commit)
target_precompile_headers(program PRIVATE <filesystem> <functional> <Eigen/Core> <fmt/format.h> <gmpxx.h> <nlohmann/json.hpp>)
target_link_libraries(program PRIVATE suite search CLI11::CLI11)
target_compile_definitions(program PRIVATE PIXELPROOF_PYTHON="${PIXELPROOF_PYTHON}")
# GCC 12 sees uninitialised reads inside std::optional that are not there.
target_compile_options(program PRIVATE -Wno-maybe-uninitialized)
# Unlike RUNPATH, RPATH also finds the libraries that the bundled libraries need.
target_link_options(program PRIVATE LINKER:--disable-new-dtags)
set_target_properties(program PROPERTIES OUTPUT_NAME pixelproof INSTALL_RPATH "$ORIGIN/../lib")


include(cmake/install.cmake)
if(PIXELPROOF_PYTHON_PACKAGE)
  add_subdirectory(python)
endif()
if(PIXELPROOF_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(PIXELPROOF_SANITIZE)
  foreach(target pixelproof suite search program)
    target_compile_options(${target} PRIVATE -g1 -fsanitize=address,undefined -fsanitize-undefined-trap-on-error
                           -D_GLIBCXX_ASSERTIONS -Wno-maybe-uninitialized)
  endforeach()
  target_link_options(pixelproof PRIVATE -fsanitize=address)
  target_link_options(suite INTERFACE -fsanitize=address)
  # Eigen allocates in another way under ASan, and the tests free its arrays.
  target_compile_definitions(suite INTERFACE EIGEN_MALLOC_ALREADY_ALIGNED=0)
endif()
