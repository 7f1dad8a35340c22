# The installed folder runs wherever it is copied: it brings every library but the system's and CUDA's.
install(TARGETS pixelproof EXPORT pixelproof RUNTIME_DEPENDENCY_SET bundled DESTINATION lib)
install(TARGETS program RUNTIME_DEPENDENCY_SET bundled DESTINATION bin)
install(RUNTIME_DEPENDENCY_SET bundled DESTINATION lib
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")
install(DIRECTORY runtime/include/ ops/include/ DESTINATION include)
install(DIRECTORY runtime/sim/include/ DESTINATION include/pixelproof/sim)
install(DIRECTORY scripts/report DESTINATION share/pixelproof PATTERN __pycache__ EXCLUDE)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(pixelproofConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT pixelproof NAMESPACE pixelproof:: FILE pixelproofConfig.cmake DESTINATION lib/cmake/pixelproof)
install(FILES ${PROJECT_BINARY_DIR}/pixelproofConfigVersion.cmake DESTINATION lib/cmake/pixelproof)
