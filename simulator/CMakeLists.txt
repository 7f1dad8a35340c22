# The stand-in CUDA runtime. A program links it in place of libcudart.
pkg_check_modules(PACKERS REQUIRED IMPORTED_TARGET liblz4 libzstd)
pixelproof_units_by_folder(sources cpp simulator simulator/*)
find_file(CUDA_RUNTIME_HEADER cuda_runtime_api.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH REQUIRED)
file(STRINGS ${CUDA_RUNTIME_HEADER} declarations REGEX "CUDARTAPI +cuda")
string(REGEX MATCHALL "CUDARTAPI +cuda[A-Za-z0-9_]+" calls "${declarations}")
list(TRANSFORM calls REPLACE "CUDARTAPI +(.*)" "MISSING(\\1)")
list(REMOVE_DUPLICATES calls)
list(JOIN calls "\n" calls)
configure_file(missing_calls.cpp.in missing_calls.cpp @ONLY)
file(STRINGS ${CUDA_RUNTIME_HEADER} definitions REGEX "#define cuda.*__CUDART_API_PT")
string(REGEX MATCHALL "PT[DSZ]+\\(cuda[A-Za-z0-9_]+\\)" per_thread_calls "${definitions}")
list(REMOVE_DUPLICATES per_thread_calls)
list(JOIN per_thread_calls "\n" per_thread_calls)
configure_file(per_thread_calls.cpp.in per_thread_calls.cpp @ONLY)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/missing_calls.cpp ${CMAKE_CURRENT_BINARY_DIR}/per_thread_calls.cpp)
set_source_files_properties(${generated} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

add_library(simulator OBJECT ${sources} ${generated})
set_target_properties(simulator PROPERTIES CXX_VISIBILITY_PRESET default POSITION_INDEPENDENT_CODE ON)
target_include_directories(simulator SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_include_directories(simulator PRIVATE ${PROJECT_SOURCE_DIR}/runtime/include)
target_link_libraries(simulator PUBLIC fmt::fmt Boost::headers nlohmann_json::nlohmann_json PkgConfig::PACKERS ${CMAKE_DL_LIBS})
# Instructions are loops over 32 lanes, which the compiler must vectorise, and whose integers wrap.
target_compile_options(simulator PRIVATE -O2 -ftree-vectorize -fwrapv -fno-trapping-math -fno-math-errno
                       -fno-semantic-interposition -fpeel-loops -Wno-deprecated-declarations)
file(STRINGS /proc/cpuinfo has_avx2 REGEX "^flags.* avx2 " LIMIT_COUNT 1)
if(has_avx2)  # A row that is copied in smaller pieces than it is loaded in stalls the load.
  target_compile_options(simulator PRIVATE -march=x86-64-v3 -mmove-max=256 -mstore-max=256)
  target_compile_definitions(pixelproof PRIVATE PIXELPROOF_SIMULATOR_NEEDS_AVX2)
endif()
target_precompile_headers(simulator PRIVATE <algorithm> <cmath> <deque> <functional> <list> <map> <memory> <mutex>
                          <optional> <set> <span> <string> <unordered_map> <vector> <cuda_runtime_api.h> <fmt/format.h>
                          instructions/lanewise.hpp machine.hpp memory/transfer.hpp)

# These read the text. The rest wraps integers on purpose, and is too slow under ASan.
if(PIXELPROOF_SANITIZE)
  list(FILTER sources INCLUDE REGEX "simulator[-/](ptx|decode)[-/]")
  set_source_files_properties(${sources} PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS
    "-g1;-O1;-fsanitize=address,undefined;-fsanitize-undefined-trap-on-error;-D_GLIBCXX_ASSERTIONS;-Wno-maybe-uninitialized")
  target_link_options(simulator INTERFACE -fsanitize=address)
endif()

function(pixelproof_runtime target folder symbol_version)
  add_library(${target} SHARED)
  target_link_libraries(${target} PRIVATE simulator)
  target_include_directories(${target} SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
  configure_file(exports.map.in ${target}.map @ONLY)
  target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/${target}.map
                      LINKER:--no-undefined LINKER:--disable-new-dtags)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/pixelproof/${folder}
                        INSTALL_RPATH "$ORIGIN/..;$ORIGIN/../..")
  install(TARGETS ${target} RUNTIME_DEPENDENCY_SET bundled DESTINATION lib/pixelproof/${folder})
endfunction()

# Its symbols have a version of their own, so a process may hold NVIDIA's runtime too.
pixelproof_runtime(pixelproof-cudart . PIXELPROOF_SIMULATOR)
# Under NVIDIA's name, for a program that is built already.
pixelproof_runtime(cudart-stand-in stand-in libcudart.so.${CUDAToolkit_VERSION_MAJOR})
set_target_properties(cudart-stand-in PROPERTIES OUTPUT_NAME cudart SUFFIX .so.${CUDAToolkit_VERSION_MAJOR})
