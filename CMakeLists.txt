cmake_minimum_required(VERSION 3.25)
project(cuda-stopwatch VERSION 0.1.0 LANGUAGES CXX)
find_package(StopwatchLesson REQUIRED PATHS common/cmake NO_DEFAULT_PATH)

add_subdirectory(common/tests)
file(GLOB lesson_files CONFIGURE_DEPENDS lessons/*/CMakeLists.txt)
foreach(file IN LISTS lesson_files)
  cmake_path(GET file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# One program at a time, so that none disturbs another's timing.
function(run_in_turn target programs_property)
  get_property(programs GLOBAL PROPERTY ${programs_property})
  list(TRANSFORM programs PREPEND "COMMAND;" OUTPUT_VARIABLE commands)
  add_custom_target(${target} ${commands} DEPENDS ${programs} USES_TERMINAL)
endfunction()
run_in_turn(run-lessons STOPWATCH_LESSONS)
run_in_turn(bench STOPWATCH_BENCHES)

# Last come the goals for whole runs of the lessons.
get_property(lessons GLOBAL PROPERTY STOPWATCH_LESSONS)
add_dependencies(bench ${lessons})
list(TRANSFORM lessons REPLACE ".+" "$<TARGET_FILE:\\0>")
add_custom_command(TARGET bench POST_BUILD
  COMMAND ${CMAKE_COMMAND} "-DPROGRAMS=${lessons}" -P ${PROJECT_SOURCE_DIR}/common/cmake/CourseGoals.cmake
  VERBATIM)
