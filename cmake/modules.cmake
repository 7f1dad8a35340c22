# A shared module in lib/pixelproof/<folder>. It exports nothing but its entry point, because the GPU's and the
# simulator's copies of a kernel file have the same symbols and would otherwise merge silently.
function(pixelproof_module target folder)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE pixelproof)
  target_link_options(${target} PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/module.map
                      LINKER:--no-undefined)
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/pixelproof/${folder}
    INSTALL_RPATH "$ORIGIN/..;$ORIGIN/../..")
endfunction()

pixelproof_glob(PIXELPROOF_KERNELS variants/*/*.cu variants/*/flawed/*.cu)
list(FILTER PIXELPROOF_KERNELS EXCLUDE REGEX /variants/peers/)
