# A shared module in lib/pixelproof/<folder>, linked to a CUDA runtime. It exports nothing but its entry point,
# because both back ends link the same kernels, whose symbols would otherwise merge silently.
function(pixelproof_module target folder runtime)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE pixelproof ${runtime})
  target_link_options(${target} PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/module.map
                      LINKER:--no-undefined)
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/pixelproof/${folder}
    INSTALL_RPATH "$ORIGIN;$ORIGIN/..;$ORIGIN/../..")
  install(TARGETS ${target} DESTINATION lib/pixelproof/${folder})
endfunction()

pixelproof_glob(folders variants/*)
list(TRANSFORM folders REPLACE ".*/" variants/)
list(REMOVE_ITEM folders variants/peers)
pixelproof_units_by_folder(sources cu ${folders})
pixelproof_units(flawed variants/*/flawed/*.cu)
add_library(kernels OBJECT ${sources} ${flawed})
set_target_properties(kernels PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(kernels PRIVATE pixelproof)

pixelproof_module(pixelproof-sim . pixelproof-cudart runtime/sim_device.cpp runtime/cuda_kernel.cpp runtime/cuda_streams.cpp)
pixelproof_module(variants-sim sim pixelproof-cudart $<TARGET_OBJECTS:kernels>)
