cmake_minimum_required(VERSION 3.25)
project(13-timing-doctor LANGUAGES NONE)
find_package(StopwatchLesson REQUIRED PATHS ../../common/cmake ../common/cmake NO_DEFAULT_PATH)
add_lesson()

# With -g, the doctor can name the lines.
foreach(program example-13 grade-13)
  target_compile_options(${program} PRIVATE -g)
endforeach()

if(NOT TARGET stopwatch-doctor) # The lesson is built alone.
  add_subdirectory(${common}/tools/doctor doctor)
endif()
if(NOT TARGET doctor-tracer) # The doctor needs Linux and CUPTI.
  return()
endif()

# The experiments and the benchmark give this program to the doctor.
add_program(programs-13 bin experiments/programs.cu stopwatch::stopwatch)
target_compile_options(programs-13 PRIVATE -g)
install(TARGETS programs-13 RUNTIME COMPONENT course EXCLUDE_FROM_ALL OPTIONAL)
foreach(program 13-timing-doctor bench-13)
  add_dependencies(${program} stopwatch-doctor programs-13)
  target_compile_definitions(${program} PRIVATE DOCTOR_CAN_TRACE)
endforeach()

add_gpu_checks(13 ${CMAKE_CURRENT_SOURCE_DIR}/tests/with_doctor.cpp)
target_compile_definitions(13-with_doctor PRIVATE
  "BUILD_FOLDER=\"${CMAKE_BINARY_DIR}\"" "LESSON_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}\"")
