# Defines the targets check, check-NN and sanitize. They are not part of the default build, and
# doctest is fetched only when one of them is built.
enable_testing()

set(doctest_folder ${CMAKE_BINARY_DIR}/doctest)
set(prefixes ${CMAKE_PREFIX_PATH} ${CMAKE_SYSTEM_PREFIX_PATH})
add_custom_command(OUTPUT ${doctest_folder}/doctest/doctest.h
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${doctest_folder} "-DPREFIXES=${prefixes}"
          -P ${CMAKE_CURRENT_LIST_DIR}/GetDoctest.cmake
  VERBATIM)
set(testing ${common}/testing)
add_library(stopwatch-doctest STATIC EXCLUDE_FROM_ALL ${testing}/main.cpp ${doctest_folder}/doctest/doctest.h)
target_include_directories(stopwatch-doctest SYSTEM PUBLIC ${doctest_folder})
leave_unoptimized(stopwatch-doctest)

add_library(stopwatch-host-testing STATIC EXCLUDE_FROM_ALL)
add_emulated_sources(stopwatch-host-testing common testing/can_run.cpp)
target_link_libraries(stopwatch-host-testing PUBLIC stopwatch-host stopwatch-doctest)
if(NOT STOPWATCH_HOST_ONLY)
  add_library(stopwatch-testing STATIC EXCLUDE_FROM_ALL ${testing}/can_run.cpp)
  target_link_libraries(stopwatch-testing PUBLIC stopwatch::stopwatch stopwatch-doctest)
  add_program(check-programs checks ${testing}/check_programs.cpp stopwatch-testing)
  set_target_properties(check-programs PROPERTIES EXCLUDE_FROM_ALL ON)
  leave_unoptimized(check-programs)

  find_program(COMPUTE_SANITIZER compute-sanitizer HINTS ${CUDAToolkit_BIN_DIR})
  add_custom_target(sanitize
    COMMAND run-sanitize $<IF:$<BOOL:${COMPUTE_SANITIZER}>,${COMPUTE_SANITIZER},compute-sanitizer>
            $<TARGET_GENEX_EVAL:sanitize,$<TARGET_PROPERTY:sanitize,PROGRAMS>>
    COMMAND_EXPAND_LISTS USES_TERMINAL VERBATIM)
endif()

# `target` runs the checks whose names match `pattern`. `emulated` builds those for the emulator.
function(add_check_runner target pattern emulated)
  add_custom_target(${emulated})
  add_runner_target(${target} run-checks ${CMAKE_CTEST_COMMAND} ${pattern} ${emulated}
    $<TARGET_PROPERTY:${emulated},MANUALLY_ADDED_DEPENDENCIES>)
endfunction()
add_check_runner(check . host-checks)

# Adds one test to a group. The arguments after its name are its command.
function(add_check group name)
  add_test(NAME "${group}: ${name}" COMMAND ${ARGN})
  set_tests_properties("${group}: ${name}" PROPERTIES FIXTURES_REQUIRED ${group} TIMEOUT 300)
endfunction()

# Makes CTest add the doctest cases of `program` to a group. ListCases.cmake has the other arguments.
function(list_cases group program source)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${program}-cases.cmake)
  cmake_path(ABSOLUTE_PATH source)
  list(JOIN ARGN "]] [[" options)
  file(GENERATE OUTPUT ${script} CONTENT "include([[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ListCases.cmake]])
add_cases(GROUP ${group} TARGET ${program} PROGRAM [[$<TARGET_FILE:${program}>]] SOURCE [[${source}]]
  CMAKE [[${CMAKE_COMMAND}]] BUILD_FOLDER [[${CMAKE_BINARY_DIR}]] [[${options}]])\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${script})
endfunction()

function(add_gpu_checks group source)
  cmake_path(GET source STEM stem)
  set(program ${group}-${stem})
  add_program(${program} checks ${source} stopwatch-testing ${ARGN})
  set_target_properties(${program} PROPERTIES EXCLUDE_FROM_ALL ON)
  leave_unoptimized(${program})
  add_dependencies(checks-${group} ${program})
  if(source MATCHES "[.]cu$")
    set_property(TARGET sanitize APPEND PROPERTY PROGRAMS $<TARGET_FILE:${program}>)
    add_dependencies(sanitize ${program})
  endif()
  list_cases(${group} ${program} ${source})
endfunction()

function(add_emulated_check_program group program)
  add_emulated_program(${program} ${ARGN})
  add_dependencies(host-checks ${program})
  add_dependencies(host-checks-${group} ${program})
endfunction()

# Cases that start with RUNS_KERNELS run again on the emulator. So do all cases of a file named
# emulated_*.cu, and those of emulated_accesses.cu count their accesses.
function(add_emulated_checks group folder source)
  cmake_path(GET source STEM stem)
  set(options SUFFIX ", on the emulator")
  if(NOT stem MATCHES "^emulated_")
    list(APPEND options KERNELS_ONLY)
    # A file without that word may use all of CUDA, so it is not compiled for the emulator.
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    file(READ ${source} text)
    string(FIND "${text}" RUNS_KERNELS position)
    if(position EQUAL -1)
      return()
    endif()
  endif()
  set(program ${group}-${stem}-emulated)
  cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${folder} OUTPUT_VARIABLE file)
  string(REPLACE helper common name ${group})
  add_emulated_check_program(${group} ${program} ${name} ${file})
  target_link_libraries(${program} PRIVATE stopwatch-host-testing)
  if(NOT IS_DIRECTORY ${folder}/kernels) # These checks are short, so optimizing takes more time than it saves.
    set_target_properties(${program} PROPERTIES UNOPTIMIZED ON)
  endif()
  if(stem STREQUAL emulated_accesses)
    count_accesses_in(${program})
  endif()
  list_cases(${group} ${program} ${source} ${options})
endfunction()

# Runs the example at the small sizes that its tests name. It must pass, and it must fail if no kernel runs.
function(add_emulated_example group)
  set(program ${group}-example-emulated)
  add_emulated_check_program(${group} ${program} ${group} example.cu)
  set_target_properties(${program} PROPERTIES UNOPTIMIZED ON)
  set(passes "the example is correct at small sizes, on the emulator")
  set(fails "the example fails if its result is wrong, on the emulator")
  set(names "the example names the wrong element, on the emulator")
  foreach(name ${passes} ${fails} ${names})
    add_check(${group} ${name} ${program})
  endforeach()
  set_tests_properties("${group}: ${fails}" PROPERTIES ENVIRONMENT STOPWATCH_SKIP_KERNELS=1 WILL_FAIL ON)
  set_tests_properties("${group}: ${names}" PROPERTIES ENVIRONMENT STOPWATCH_SKIP_KERNELS=1
    PASS_REGULAR_EXPRESSION "is wrong: element")
endfunction()

# add_checks(group folder SOURCES ... LIBRARIES ...) creates the target check-GROUP from the cases in the sources.
function(add_checks group folder)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_custom_target(checks-${group})
  add_check_runner(check-${group} ^${group}: host-checks-${group})
  foreach(target check check-${group})
    add_dependencies(${target} checks-${group})
  endforeach()

  foreach(source IN LISTS arg_SOURCES)
    if(NOT STOPWATCH_HOST_ONLY AND NOT source MATCHES "/emulated_[^/]*$")
      add_gpu_checks(${group} ${source} ${arg_LIBRARIES})
    elseif(source MATCHES "([^/]+)[.]cpp$") # The library's plain C++ needs no toolkit either.
      set(program ${group}-${CMAKE_MATCH_1})
      add_emulated_program(${program} common tests/${CMAKE_MATCH_1}.cpp)
      target_link_libraries(${program} PRIVATE stopwatch-host-testing)
      add_dependencies(checks-${group} ${program})
      set_target_properties(${program} PROPERTIES UNOPTIMIZED ON)
      list_cases(${group} ${program} ${source})
    endif()
    add_emulated_checks(${group} ${folder} ${source})
  endforeach()

  # Plain `ctest` builds first, so it never tests an out-of-date program.
  add_test(NAME build-${group} COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --config $<CONFIG>
    --target checks-${group} host-checks-${group})
  set_tests_properties(build-${group} PROPERTIES FIXTURES_SETUP ${group} RUN_SERIAL ON)
endfunction()

# Runs the case of testing/check_programs.cpp that has this name, on `program`.
function(add_program_check group program name)
  add_dependencies(checks-${group} ${program} check-programs)
  string(REPLACE "," "?" filter "${name}") # doctest splits a filter at each comma.
  add_check(${group} ${name} check-programs "--test-case=${filter}")
  set(environment STOPWATCH_PROGRAM=$<TARGET_FILE:${program}>)
  if(name MATCHES "^without a GPU")
    list(APPEND environment CUDA_VISIBLE_DEVICES=-1)
  endif()
  set_tests_properties("${group}: ${name}" PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 RUN_SERIAL ON)
endfunction()

# Adds a CMake script that tests the CMake files. The script may write to the folder SCRATCH.
function(add_script_check group name script)
  string(MAKE_C_IDENTIFIER "${group} ${name}" folder)
  add_check(${group} ${name} ${CMAKE_COMMAND} -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/${folder} ${ARGN} -P ${script})
endfunction()
