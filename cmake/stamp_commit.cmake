# Run at every build. It rewrites OUTPUT only when the commit has changed, so nothing else is rebuilt.
execute_process(COMMAND git describe --always --dirty --abbrev=12 WORKING_DIRECTORY ${SOURCE}
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
file(CONFIGURE OUTPUT ${OUTPUT}
     CONTENT "namespace pixelproof::cli { extern const char* const built_from_commit = \"${commit}\"; }\n")
