# The installed folder runs wherever it is copied: it brings every library but the system's and CUDA's.
install(TARGETS pixelproof EXPORT pixelproof RUNTIME_DEPENDENCY_SET bundled DESTINATION lib)
install(TARGETS program RUNTIME_DEPENDENCY_SET bundled DESTINATION bin)
install(RUNTIME_DEPENDENCY_SET bundled DESTINATION lib
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")

# Installs a folder's files, and links them at the same place in the build tree.
function(pixelproof_ship folder destination)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_SOURCE_DIR}/${folder}/*)
  list(FILTER files EXCLUDE REGEX __pycache__)
  foreach(file ${files})
    cmake_path(GET file PARENT_PATH parent)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${destination}/${parent})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder}/${file} ${PROJECT_BINARY_DIR}/${destination}/${file} SYMBOLIC)
    install(FILES ${PROJECT_SOURCE_DIR}/${folder}/${file} DESTINATION ${destination}/${parent})
  endforeach()
endfunction()
install(FILES LICENSE DESTINATION share/pixelproof)
pixelproof_ship(runtime/include include)
pixelproof_ship(ops/include include)
pixelproof_ship(scripts/report share/pixelproof/report)
pixelproof_ship(examples/starters share/pixelproof/starters)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(pixelproofConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT pixelproof NAMESPACE pixelproof:: FILE pixelproofConfig.cmake DESTINATION lib/cmake/pixelproof)
install(FILES ${PROJECT_BINARY_DIR}/pixelproofConfigVersion.cmake DESTINATION lib/cmake/pixelproof)
