# Finds nvcc, or fetches NVIDIA's own packages of it, and says how kernels are compiled.
include(${CMAKE_CURRENT_LIST_DIR}/find_nvcc.cmake)
if(NOT CMAKE_CUDA_COMPILER)
  message(NOTICE "Installing nvcc with pip, into ${PROJECT_BINARY_DIR}/nvcc (350 MB)")
  execute_process(COMMAND ${PIXELPROOF_PYTHON} -m venv ${PROJECT_BINARY_DIR}/nvcc COMMAND_ERROR_IS_FATAL ANY)
  # A wheel's build sets these two, to hide all packages but its own.
  execute_process(COMMAND ${CMAKE_COMMAND} -E env --unset=PYTHONPATH --unset=PYTHONNOUSERSITE
                  ${PROJECT_BINARY_DIR}/nvcc/bin/pip install -q --disable-pip-version-check
                  -r ${CMAKE_CURRENT_LIST_DIR}/requirements-nvcc.txt COMMAND_ERROR_IS_FATAL ANY)
  file(GLOB toolkit ${PROJECT_BINARY_DIR}/nvcc/lib/python3*/site-packages/nvidia/cu13)
  file(CREATE_LINK libcudart.so.13 ${toolkit}/lib/libcudart.so SYMBOLIC)  # CMake looks for both of these.
  file(CREATE_LINK lib ${toolkit}/lib64 SYMBOLIC)
  set(CMAKE_CUDA_COMPILER ${toolkit}/bin/nvcc CACHE FILEPATH "" FORCE)
endif()

# By default, the machine's own GPU; without one, sm_90, as the simulator is.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi -L RESULT_VARIABLE no_gpu OUTPUT_QUIET ERROR_QUIET)
  if(NOT PIXELPROOF_GPU)
    set(CMAKE_CUDA_ARCHITECTURES 90-virtual CACHE STRING "")
  elseif(no_gpu)
    set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "")
  else()
    set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "")
  endif()
endif()
enable_language(CUDA)
# The simulator needs PTX, which neither `native` nor `-real` gives.
if(CMAKE_CUDA_ARCHITECTURES STREQUAL native)
  set(CMAKE_CUDA_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES_NATIVE})
endif()
string(REGEX REPLACE "-real$" "" CMAKE_CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")

add_library(CUDA::nvToolsExt INTERFACE IMPORTED)  # CMake 3.25.1 fails without it, and CUDA 13 has none.
find_package(CUDAToolkit ${oldest_nvcc} REQUIRED)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)  # Debian 12 has CMake 3.25.1, which does not know it.
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_RUNTIME_LIBRARY None)  # Each target names its runtime: NVIDIA's, or the simulator's.
set(CMAKE_CUDA_FLAGS_RELEASE "-O1 -DNDEBUG")  # For the host half; kernels are always fully optimised.
# The error bounds count each rounding that the source shows, so nothing is fused.
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;-lineinfo;--expt-relaxed-constexpr;--threads=2>")
