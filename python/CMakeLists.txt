if(NOT Python_EXECUTABLE)
  find_program(Python_EXECUTABLE ${PIXELPROOF_PYTHON} REQUIRED)
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

pixelproof_units(sources python/*.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE suite)
target_link_options(_core PRIVATE LINKER:--disable-new-dtags)

# A wheel keeps the installed folder inside the package; otherwise the package lies inside the folder.
if(SKBUILD)
  set(package .)
  set(libraries lib)
else()
  set(package python/pixelproof)
  set(libraries ../../lib)
  pixelproof_ship(python/pixelproof ${package})
endif()
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python/pixelproof
                      INSTALL_RPATH $ORIGIN/${libraries})
install(TARGETS _core DESTINATION ${package})

set(functions ${PROJECT_BINARY_DIR}/python/pixelproof/_operators.py)
add_custom_command(OUTPUT ${functions} DEPENDS _core pixelproof write_operators.py COMMAND ${Python_EXECUTABLE}
                   ${CMAKE_CURRENT_SOURCE_DIR}/write_operators.py $<TARGET_FILE:_core> ${functions})
add_custom_target(python-operators ALL DEPENDS ${functions})
install(FILES ${functions} DESTINATION ${package})
