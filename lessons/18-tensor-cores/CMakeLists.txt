cmake_minimum_required(VERSION 3.25)
project(18-tensor-cores LANGUAGES NONE)
find_package(StopwatchLesson REQUIRED PATHS ../../common/cmake ../common/cmake NO_DEFAULT_PATH)

# wgmma needs the architecture 90a in place of 90.
if(CMAKE_CUDA_ARCHITECTURES STREQUAL native)
  set(CMAKE_CUDA_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES_NATIVE})
endif()
list(TRANSFORM CMAKE_CUDA_ARCHITECTURES REPLACE "^90-real$" 90a-real)
list(TRANSFORM CMAKE_CUDA_ARCHITECTURES REPLACE "^90$" "90a-real;90-virtual")

add_lesson(CUDA::cublas)
