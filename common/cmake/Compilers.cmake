# Finds nvcc, and settles the build type, the architecture and the flags.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, or Debug for nvcc's -G" FORCE)
endif()

# The toolkit's installers leave nvcc off the PATH.
if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX} AND NOT CMAKE_GENERATOR MATCHES "Visual")
  find_program(CMAKE_CUDA_COMPILER nvcc
    PATHS ENV CUDA_PATH ENV CUDA_HOME /usr/local/cuda /opt/cuda PATH_SUFFIXES bin)
  if(NOT CMAKE_CUDA_COMPILER)
    message(FATAL_ERROR "nvcc was not found. Install the CUDA Toolkit (docs/setup.md), or name "
      "it: CUDACXX=/its/bin/nvcc cmake --fresh -S . -B build")
  endif()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND "$ENV{CUDAARCHS}" STREQUAL "")
  set(choose_architecture ON)
endif()
enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
find_package(Threads REQUIRED)

# The card that is present, if this nvcc knows it. Otherwise nvcc's own default stays: its oldest
# common target, with PTX that the driver compiles for any later card.
if(choose_architecture)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known)
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  list(JOIN known "|" known)
  set(present "${CMAKE_CUDA_ARCHITECTURES_NATIVE}")
  list(FILTER present INCLUDE REGEX "^(${known})-real$")
  if(present AND present STREQUAL CMAKE_CUDA_ARCHITECTURES_NATIVE)
    set(CMAKE_CUDA_ARCHITECTURES "${present}" CACHE STRING "CUDA architectures" FORCE)
  endif()
endif()
message(STATUS "CUDA architectures: ${CMAKE_CUDA_ARCHITECTURES}")

# CMake before 3.25.2 does not know that nvcc speaks C++20.
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CUDA_STANDARD 20)

# A target can ask for -G in any build with the property DEVICE_DEBUG, as lesson 04 does.
set(device_debug "$<OR:$<CONFIG:Debug>,$<BOOL:$<TARGET_PROPERTY:DEVICE_DEBUG>>>")
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:$<IF:${device_debug},-G,-lineinfo>>")

# Late CUDA 12 releases warn about their own default architecture.
add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-Wno-deprecated-gpu-targets>)

if(MSVC)
  set(warnings /W3)
  add_compile_definitions(NOMINMAX _CRT_SECURE_NO_WARNINGS)
else()
  set(warnings -Wall -Wextra)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12")
    list(APPEND warnings -Wno-restrict) # g++ 12 raises it falsely inside std::string.
  endif()
endif()
foreach(flag IN LISTS warnings)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${flag}> $<$<COMPILE_LANGUAGE:CXX>:${flag}>)
endforeach()
