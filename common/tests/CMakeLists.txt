file(GLOB sources CONFIGURE_DEPENDS *.cpp *.cu)
add_checks(helper ${common} SOURCES ${sources})
add_dependencies(checks-helper translate run-bench run-checks run-exercises)
target_compile_definitions(helper-layers PRIVATE "ROOT_FOLDER=\"${PROJECT_SOURCE_DIR}\"")
foreach(program helper-runners helper-translate)
  target_compile_definitions(${program} PRIVATE "TOOLS_FOLDER=\"${CMAKE_BINARY_DIR}/tools\"")
endforeach()

# simulate-NN, on an example that prints what it must not show. The pages prove the lessons' output.
translate_folder(test ${CMAKE_CURRENT_SOURCE_DIR}/simulation)
add_simulation(test ${CMAKE_CURRENT_SOURCE_DIR}/simulation)
add_dependencies(checks-helper test-simulated)
if(LINUX AND STOPWATCH_SANITIZERS AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set(name "a simulation reports reduced sizes, hides real figures, counts, and finds an overrun")
  add_check(helper ${name} test-simulated)
  set_tests_properties("helper: ${name}" PROPERTIES PASS_REGULAR_EXPRESSION [[as \?.
Reduced: n is 64 here, not 1024. [^:]*
64 by 2: \? us, \? GB/s and \? TFLOP/s.
  kernel gather
 +example.cu:7 +global load +4 requests, +6.0 sectors each
 +example.cu:7 +global store +2 requests, +4.0 sectors each

a copy  \(no kernel to count\)
Stopped, in the kernel gather[^:]*:
It reads outside an array]])
endif()
if(STOPWATCH_HOST_ONLY)
  return()
endif()

add_program(scorecard-program bench scorecard/main.cu stopwatch::stopwatch CUDA::cublas Threads::Threads)
set_target_properties(scorecard-program PROPERTIES OUTPUT_NAME scorecard EXCLUDE_FROM_ALL ON)
add_custom_target(scorecard COMMAND scorecard-program USES_TERMINAL VERBATIM)

add_library(scorecard-debug-build STATIC EXCLUDE_FROM_ALL scorecard/debug_build.cu)
set_target_properties(scorecard-debug-build PROPERTIES DEVICE_DEBUG ON)
target_link_libraries(scorecard-debug-build PRIVATE stopwatch::stopwatch)
target_link_libraries(scorecard-program PRIVATE scorecard-debug-build)

add_script_check(helper "doctest is taken from the first source that has it"
  ${CMAKE_CURRENT_SOURCE_DIR}/get_doctest.cmake)
if(UNIX)
  add_script_check(helper "a missing nvcc gets its cause and the commands that fix it"
    ${CMAKE_CURRENT_SOURCE_DIR}/no_nvcc.cmake "-DGENERATOR=${CMAKE_GENERATOR}"
    "-DMAKE=${CMAKE_MAKE_PROGRAM}")
endif()
if(NOT CMAKE_CONFIGURATION_TYPES)
  add_script_check(helper "the default build type is Release, even if the compiler's is Debug"
    ${CMAKE_CURRENT_SOURCE_DIR}/build_type.cmake "-DGENERATOR=${CMAKE_GENERATOR}"
    "-DMAKE=${CMAKE_MAKE_PROGRAM}")
endif()

set(name "measure does not hang when launches block")
add_check(helper ${name} helper-measure "--test-case=a callable that waits*")
set_tests_properties("helper: ${name}" PROPERTIES ENVIRONMENT CUDA_LAUNCH_BLOCKING=1 SKIP_RETURN_CODE 77 TIMEOUT 60
  RUN_SERIAL ON)
