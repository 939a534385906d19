# The targets check, check-NN and sanitize. None is a part of the default build, and doctest is
# fetched only when one is built.
enable_testing()

set(doctest_folder ${CMAKE_BINARY_DIR}/doctest)
set(prefixes ${CMAKE_PREFIX_PATH} ${CMAKE_SYSTEM_PREFIX_PATH})
add_custom_command(OUTPUT ${doctest_folder}/doctest/doctest.h
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${doctest_folder} "-DPREFIXES=${prefixes}"
          -P ${CMAKE_CURRENT_LIST_DIR}/GetDoctest.cmake
  VERBATIM)
add_library(stopwatch-testing STATIC EXCLUDE_FROM_ALL
  ${CMAKE_CURRENT_LIST_DIR}/../testing/main.cpp ${doctest_folder}/doctest/doctest.h)
target_include_directories(stopwatch-testing SYSTEM PUBLIC ${doctest_folder})
target_link_libraries(stopwatch-testing PUBLIC stopwatch::stopwatch)

# A target that runs the checks whose names match `pattern`, and says what it skipped.
function(add_check_runner target pattern)
  add_custom_target(${target}
    COMMAND ${CMAKE_COMMAND} -DPATTERN=${pattern} -DCONFIG=$<CONFIG>
            -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/RunChecks.cmake
    WORKING_DIRECTORY ${CMAKE_BINARY_DIR} USES_TERMINAL VERBATIM)
endfunction()
add_check_runner(check .)

add_custom_target(sanitize
  COMMAND ${CMAKE_COMMAND} -DTOOLKIT_BIN=${CUDAToolkit_BIN_DIR}
          "-DPROGRAMS=$<TARGET_GENEX_EVAL:sanitize,$<TARGET_PROPERTY:sanitize,PROGRAMS>>"
          -P ${CMAKE_CURRENT_LIST_DIR}/Sanitize.cmake
  USES_TERMINAL VERBATIM)

# add_checks(group SOURCES ... LIBRARIES ...) builds a program from each source, and gives CTest
# one test for each of its cases, so that each is passed, failed or skipped by itself.
function(add_checks group)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_custom_target(checks-${group})
  add_check_runner(check-${group} ^${group}:)
  foreach(target check check-${group} sanitize)
    add_dependencies(${target} checks-${group})
  endforeach()

  # Plain `ctest` builds first, so it never passes a stale program.
  add_test(NAME build-${group} COMMAND
    ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --config $<CONFIG> --target checks-${group})
  set_tests_properties(build-${group} PROPERTIES FIXTURES_SETUP ${group} RUN_SERIAL ON)

  foreach(source IN LISTS arg_SOURCES)
    cmake_path(GET source STEM stem)
    set(program ${group}-${stem})
    add_program(${program} checks ${source} stopwatch-testing ${arg_LIBRARIES})
    set_target_properties(${program} PROPERTIES EXCLUDE_FROM_ALL ON)
    add_dependencies(checks-${group} ${program})
    if(source MATCHES "[.]cu$")
      set_property(TARGET sanitize APPEND PROPERTY PROGRAMS $<TARGET_FILE:${program}>)
    endif()

    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    file(READ ${source} text)
    string(REPLACE ";" "?" text "\n${text}") # It would split a list; doctest reads ? as any one.
    string(REGEX MATCHALL "\n *TEST_CASE\\([ \n]*\"[^\"]+" cases "${text}")
    foreach(case IN LISTS cases)
      string(REGEX REPLACE "^[^\"]*\"" "" case "${case}")
      string(REPLACE "," "?" filter "${case}")
      add_test(NAME "${group}: ${case}" COMMAND ${program} "--test-case=${filter}")
      set_tests_properties("${group}: ${case}" PROPERTIES
        SKIP_RETURN_CODE 77 FIXTURES_REQUIRED ${group} TIMEOUT 300)
    endforeach()
  endforeach()
endfunction()

# A check written as a CMake script. SCRATCH names a folder that it may use.
function(add_script_check group name script)
  string(MAKE_C_IDENTIFIER "${group} ${name}" folder)
  add_test(NAME "${group}: ${name}"
    COMMAND ${CMAKE_COMMAND} -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/${folder} ${ARGN} -P ${script})
  set_tests_properties("${group}: ${name}" PROPERTIES FIXTURES_REQUIRED ${group} TIMEOUT 300)
endfunction()
