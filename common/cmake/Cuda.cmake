# Finds nvcc, and sets the CUDA architecture and compiler flags.

# The toolkit's installers do not always add nvcc to the PATH.
if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX} AND NOT CMAKE_GENERATOR MATCHES "Visual")
  find_program(CMAKE_CUDA_COMPILER nvcc
    PATHS ENV CUDA_PATH ENV CUDA_HOME /usr/local/cuda /opt/cuda PATH_SUFFIXES bin)
  if(NOT CMAKE_CUDA_COMPILER)
    message(FATAL_ERROR "nvcc was not found. Install the CUDA Toolkit (docs/setup.md), or give "
      "its location: CUDACXX=/path/to/nvcc cmake --fresh -S . -B build\n"
      "Without the toolkit, use the CPU emulator: cmake -S . -B build -DSTOPWATCH_HOST_ONLY=ON")
  endif()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND "$ENV{CUDAARCHS}" STREQUAL "")
  set(choose_architecture ON)
endif()
enable_language(CUDA)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.1)
  message(FATAL_ERROR "This nvcc is version ${CMAKE_CUDA_COMPILER_VERSION}, but the course needs 12.1 or later. "
    "To install a newer one without root access: micromamba env create --file environment.yml (docs/setup.md)")
endif()
find_package(CUDAToolkit REQUIRED)

# Builds for the installed GPU if this nvcc supports it. Otherwise nvcc's default is kept: an old
# architecture, with PTX that the driver can JIT-compile for any later GPU.
if(choose_architecture)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known)
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  list(JOIN known "|" known)
  set(present "${CMAKE_CUDA_ARCHITECTURES_NATIVE}")
  list(FILTER present INCLUDE REGEX "^(${known})-real$")
  if(present AND present STREQUAL CMAKE_CUDA_ARCHITECTURES_NATIVE)
    set(CMAKE_CUDA_ARCHITECTURES "${present}" CACHE STRING "CUDA architectures" FORCE)
  elseif(CMAKE_CUDA_ARCHITECTURES_NATIVE MATCHES "^([0-9]+)-real$")
    if(CMAKE_MATCH_1 LESS 75)
      message(WARNING "This nvcc no longer supports your GPU, so the lessons will fail with 'no kernel "
        "image is available'. Use CUDA 12: micromamba env create --file environment.yml (docs/setup.md)")
    endif()
  endif()
endif()
message(STATUS "CUDA architectures: ${CMAKE_CUDA_ARCHITECTURES}")

# A target can ask for -G in any build with the property DEVICE_DEBUG, as lesson 04 does.
set(device_debug "$<OR:$<CONFIG:Debug>,$<BOOL:$<TARGET_PROPERTY:DEVICE_DEBUG>>>")
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:$<IF:${device_debug},-G,-lineinfo>>")

# Late CUDA 12 releases warn about their own default architecture.
add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-Wno-deprecated-gpu-targets>)
