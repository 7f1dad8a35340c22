pixelproof_glob(sources runtime/sim/*.cpp)
add_library(pixelproof-sim SHARED ${sources})
target_include_directories(pixelproof-sim PUBLIC ${PROJECT_SOURCE_DIR}/runtime/sim/include)
target_compile_options(pixelproof-sim PRIVATE -O2)
target_link_libraries(pixelproof-sim PUBLIC pixelproof PRIVATE Boost::context)
set_target_properties(pixelproof-sim PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/pixelproof INSTALL_RPATH "$ORIGIN/..")

set(PIXELPROOF_SIMULATOR_FLAGS -O1 -g1 -fsanitize=thread,alignment,bounds --param=tsan-instrument-func-entry-exit=0
    -fno-strict-aliasing -U_FORTIFY_SOURCE -Wno-unknown-pragmas)

# Builds .cu files with the host compiler. The sanitizers' hooks resolve to the simulator, not to their runtimes.
function(pixelproof_simulated_module target folder)
  pixelproof_module(${target} ${folder} ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
  target_compile_options(${target} PRIVATE ${PIXELPROOF_SIMULATOR_FLAGS})
  target_link_libraries(${target} PRIVATE pixelproof-sim)
  target_link_options(${target} PRIVATE LINKER:--wrap=memcpy,--wrap=memset)
endfunction()

pixelproof_simulated_module(variants-sim sim ${PIXELPROOF_KERNELS})
target_precompile_headers(variants-sim PRIVATE variants/common/kernel.cuh <algorithm> <cmath>)
install(TARGETS pixelproof-sim RUNTIME_DEPENDENCY_SET bundled DESTINATION lib/pixelproof)
install(TARGETS variants-sim DESTINATION lib/pixelproof/sim)
