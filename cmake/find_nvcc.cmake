# Sets CMAKE_CUDA_COMPILER to the first nvcc that is new enough, if there is one.
set(oldest_nvcc 12.5)

function(pixelproof_check_nvcc is_usable nvcc)
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE said ERROR_QUIET)
  if(NOT said MATCHES "release ([0-9.]+)" OR CMAKE_MATCH_1 VERSION_LESS oldest_nvcc)
    message(NOTICE "Passing over ${nvcc}, which is older than ${oldest_nvcc}")
    set(${is_usable} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_program(CMAKE_CUDA_COMPILER NAMES $ENV{CUDACXX} nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin
             VALIDATOR pixelproof_check_nvcc)
