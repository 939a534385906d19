# CTest reads this file each time it starts, and asks each check program for its cases. Every case
# becomes one test, so that it passes, fails or is skipped separately.
cmake_policy(VERSION 3.25)

function(add_case group name)
  add_test("${group}: ${name}" ${ARGN})
  set_tests_properties("${group}: ${name}" PROPERTIES FIXTURES_REQUIRED ${group} TIMEOUT 300)
endfunction()

# SUFFIX ends the name of each test. With KERNELS_ONLY, only the cases that run kernels are added.
function(add_cases)
  cmake_parse_arguments(arg KERNELS_ONLY "GROUP;TARGET;PROGRAM;SOURCE;SUFFIX;CMAKE;BUILD_FOLDER" "" ${ARGN})

  # The targets check and check-NN have built what they need. Plain `ctest` has not.
  if(NOT DEFINED ENV{STOPWATCH_RUNNER} AND "${arg_SOURCE}" IS_NEWER_THAN "${arg_PROGRAM}")
    message("Building ${arg_TARGET}, to list its cases")
    execute_process(OUTPUT_QUIET ERROR_QUIET COMMAND ${arg_CMAKE} --build ${arg_BUILD_FOLDER}
      --config "${CTEST_CONFIGURATION_TYPE}" --parallel 4 --target ${arg_TARGET})
  endif()

  # testing/main.cpp describes these lines.
  execute_process(COMMAND ${arg_PROGRAM} --list-test-cases OUTPUT_VARIABLE lines ERROR_QUIET RESULT_VARIABLE code)
  string(REPLACE ";" "?" lines "${lines}") # CMake splits lists at ";". In a doctest filter, "?" matches any character.
  string(REGEX MATCHALL "[^\n]+" lines "${lines}")
  if(arg_KERNELS_ONLY)
    list(FILTER lines INCLUDE REGEX "\tRUNS_KERNELS")
  endif()
  if(NOT code EQUAL 0 OR NOT lines)
    add_case(${arg_GROUP} "${arg_TARGET} is built and lists its cases${arg_SUFFIX}" ${arg_CMAKE} -E false)
    return()
  endif()

  foreach(line IN LISTS lines)
    string(REGEX MATCH "^([^\t]+)\t?([^\t]*)\t?(.*)$" line "${line}")
    set(name "${CMAKE_MATCH_1}${arg_SUFFIX}")
    set(first_line "${CMAKE_MATCH_2}")
    set(words "${CMAKE_MATCH_3}")
    string(REPLACE "," "?" filter "${CMAKE_MATCH_1}")
    add_case(${arg_GROUP} "${name}" ${arg_PROGRAM} "--test-case=${filter}")
    if(NOT first_line STREQUAL "EMULATOR_STOPS_WITH") # The emulator also exits with 77 for code that it cannot run.
      set_tests_properties("${arg_GROUP}: ${name}" PROPERTIES SKIP_RETURN_CODE 77)
    endif()
    if(NOT arg_SUFFIX) # It is not emulated, so it may need the GPU to itself.
      set_tests_properties("${arg_GROUP}: ${name}" PROPERTIES RUN_SERIAL ON)
    endif()
    if(NOT words STREQUAL "")
      set_tests_properties("${arg_GROUP}: ${name}" PROPERTIES PASS_REGULAR_EXPRESSION "Stopped.*${words}")
    endif()
  endforeach()
endfunction()
