file(GLOB sources CONFIGURE_DEPENDS *.cpp *.cu)
add_checks(helper SOURCES ${sources})
add_script_check(helper "a source keeps its lines for the host, however it was saved"
  ${CMAKE_CURRENT_SOURCE_DIR}/translate.cmake)
if(STOPWATCH_HOST_ONLY)
  return()
endif()

add_subdirectory(released)
add_script_check(helper "doctest is taken from the first source that has it"
  ${CMAKE_CURRENT_SOURCE_DIR}/get_doctest.cmake)
if(UNIX)
  add_script_check(helper "a missing nvcc gets its cause and the commands that mend it"
    ${CMAKE_CURRENT_SOURCE_DIR}/no_nvcc.cmake "-DGENERATOR=${CMAKE_GENERATOR}"
    "-DMAKE=${CMAKE_MAKE_PROGRAM}")
  add_script_check(helper "bench reports failed claims, and long rows on which runs disagree"
    ${CMAKE_CURRENT_SOURCE_DIR}/course_goals.cmake)
  add_script_check(helper "progress lists every verdict, and exercise-NN fails only on a shortfall"
    ${CMAKE_CURRENT_SOURCE_DIR}/grade.cmake "-DGENERATOR=${CMAKE_GENERATOR}")
endif()

set(name "helper: measure does not hang when launches block")
add_test(NAME ${name} COMMAND helper-measure "--test-case=a callable that waits*")
set_tests_properties(${name} PROPERTIES
  ENVIRONMENT CUDA_LAUNCH_BLOCKING=1 SKIP_RETURN_CODE 77 FIXTURES_REQUIRED helper TIMEOUT 60)
