cmake_minimum_required(VERSION 3.25)
project(10-profilers LANGUAGES CXX)
find_package(StopwatchLesson REQUIRED PATHS ../../common/cmake ../common/cmake NO_DEFAULT_PATH)

# CUPTI is loaded at run time and not linked, so the program also starts when CUPTI is missing.
add_library(10-tracer STATIC experiments/support/tracer.cpp)
target_link_libraries(10-tracer PUBLIC stopwatch::stopwatch ${CMAKE_DL_LIBS})
if(TARGET CUDA::cupti)
  target_include_directories(10-tracer SYSTEM PRIVATE
    $<TARGET_PROPERTY:CUDA::cupti,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(10-tracer PRIVATE "CUPTI_PATH=\"$<TARGET_FILE:CUDA::cupti>\"")
endif()
add_lesson(10-tracer)
