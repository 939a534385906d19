cmake_minimum_required(VERSION 3.25)
project(cuda-stopwatch VERSION 0.1.0 LANGUAGES NONE) # common/cmake enables C++ and CUDA.

# Another project that fetches this one gets timer.cuh, the library and the tools for result files, and nothing else.
if(NOT PROJECT_IS_TOP_LEVEL)
  enable_language(CXX)
  add_subdirectory(common)
  add_subdirectory(common/tools/results)
  add_subdirectory(common/tools/doctor EXCLUDE_FROM_ALL)
  return()
endif()

# pip builds only the tools. It installs a wheel's data folder as `cmake --install` would.
if(SKBUILD)
  set(CMAKE_INSTALL_BINDIR ${SKBUILD_DATA_DIR}/bin)
  set(CMAKE_INSTALL_DATADIR ${SKBUILD_DATA_DIR}/share)
  include(common/cmake/Compilers.cmake)
  include(common/cmake/Cuda.cmake)
  add_subdirectory(common)
  add_subdirectory(common/tools/results)
  add_subdirectory(common/tools/doctor)
  return()
endif()

option(STOPWATCH_HOST_ONLY "Build only the checks and exercises, for the CPU emulator, without the CUDA Toolkit")
find_package(StopwatchLesson REQUIRED PATHS common/cmake NO_DEFAULT_PATH)
if(NOT STOPWATCH_HOST_ONLY)
  include(common/cmake/Install.cmake)
endif()

add_subdirectory(common/tests)
add_subdirectory(common/tools/doctor)
file(GLOB lesson_files CONFIGURE_DEPENDS lessons/*/CMakeLists.txt)
foreach(file IN LISTS lesson_files)
  cmake_path(GET file PARENT_PATH folder)
  if(NOT STOPWATCH_HOST_ONLY)
    add_subdirectory(${folder})
  elseif(folder MATCHES "/([^-/]+)[^/]*$")
    add_checks_and_exercise(${CMAKE_MATCH_1} ${folder})
  endif()
endforeach()
add_custom_target(site COMMAND ${CMAKE_COMMAND} -DSITE=${PROJECT_BINARY_DIR}/site
  -P ${PROJECT_SOURCE_DIR}/docs/tools/Site.cmake USES_TERMINAL VERBATIM)
if(STOPWATCH_HOST_ONLY)
  return()
endif()
add_subdirectory(common/tools/results)

# These two targets run one program at a time, so that they do not affect each other's timing.
set(STOPWATCH_RESULTS ${PROJECT_BINARY_DIR}/results CACHE PATH "The folder for result files")
set(make_results_folder ${CMAKE_COMMAND} -E make_directory ${STOPWATCH_RESULTS})
get_property(lessons GLOBAL PROPERTY STOPWATCH_LESSONS)
foreach(lesson IN LISTS lessons)
  list(APPEND run_each_lesson COMMAND ${lesson} --json ${STOPWATCH_RESULTS}/${lesson}.json)
endforeach()
add_custom_target(run-lessons COMMAND ${make_results_folder} ${run_each_lesson}
  DEPENDS ${lessons} USES_TERMINAL VERBATIM)

get_property(benches GLOBAL PROPERTY STOPWATCH_BENCHES)
list(TRANSFORM benches REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE bench_files)
list(TRANSFORM lessons REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE lesson_files)
add_custom_target(bench COMMAND ${make_results_folder}
  COMMAND run-bench ${STOPWATCH_RESULTS} ${bench_files} -- ${lesson_files}
  DEPENDS ${benches} ${lessons} USES_TERMINAL VERBATIM)

add_subdirectory(docs/tools)
