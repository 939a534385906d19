# The targets exercise-NN and progress. No lesson or check compiles a reader's exercise, so an error
# in an exercise does not affect them.
add_custom_target(grader-libraries)
add_library(stopwatch-host-grader STATIC EXCLUDE_FROM_ALL)
add_emulated_sources(stopwatch-host-grader common testing/grader_library.cu)
set_target_properties(stopwatch-host-grader PROPERTIES UNOPTIMIZED ON)
add_dependencies(grader-libraries stopwatch-host-grader)
if(NOT STOPWATCH_HOST_ONLY)
  add_library(stopwatch-grader STATIC EXCLUDE_FROM_ALL ${common}/testing/grader_library.cu)
  target_link_libraries(stopwatch-grader PUBLIC stopwatch::timer Threads::Threads ${CMAKE_DL_LIBS})
  stopwatch_require_cuda20(stopwatch-grader PUBLIC)
  add_dependencies(grader-libraries stopwatch-grader)
endif()

function(add_grading target mode)
  add_runner_target(${target} run-exercises ${mode} $<TARGET_PROPERTY:${target},LESSONS>)
endfunction()
add_grading(progress list)

# Answers that test the graders themselves. Only .ci/exercises builds them.
set(test_answers ${common}/../.ci/answers.cu)
cmake_path(NORMAL_PATH test_answers)
if(EXISTS ${test_answers})
  add_translation(${test_answers} ${CMAKE_BINARY_DIR}/host/answers/answers.cu)
  add_custom_target(host-sources-answers DEPENDS ${CMAKE_BINARY_DIR}/host/answers/answers.cu)
  add_library(answers-on-host STATIC EXCLUDE_FROM_ALL)
  add_emulated_sources(answers-on-host answers answers.cu)
  target_compile_options(answers-on-host PRIVATE $<TARGET_PROPERTY:stopwatch-emulator,SANITIZERS>)
  set_target_properties(answers-on-host PROPERTIES UNOPTIMIZED ON)
  count_sanitized_accesses_in(${CMAKE_BINARY_DIR}/host/answers/answers.cu)
  if(NOT STOPWATCH_HOST_ONLY)
    add_library(answers STATIC EXCLUDE_FROM_ALL ${test_answers})
    target_link_libraries(answers PRIVATE stopwatch-grader)
  endif()
endif()

# Links the objects of `grader` again as test-GRADER, with the test answers in place of exercise.cu.
function(add_grader_test grader answers)
  if(NOT TARGET ${answers})
    return()
  endif()
  add_executable(test-${grader} EXCLUDE_FROM_ALL "$<FILTER:$<TARGET_OBJECTS:${grader}>,EXCLUDE,/exercise[.][^/]*$>")
  add_dependencies(test-${grader} ${grader})
  get_target_property(libraries ${grader} LINK_LIBRARIES)
  get_target_property(folder ${grader} RUNTIME_OUTPUT_DIRECTORY)
  target_link_libraries(test-${grader} PRIVATE ${answers} ${libraries})
  set_target_properties(test-${grader} PROPERTIES LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY ${folder})
endfunction()

# A grader contains both exercise.cu and solution.cu. The solution's `namespace exercise` is compiled
# under another name, so the two files have the same form and either can be copied over the other.
function(add_exercise number folder)
  cmake_path(GET folder FILENAME lesson)
  add_grading(exercise-${number} grade)
  set_property(TARGET exercise-${number} progress APPEND PROPERTY LESSONS ${lesson})

  # With a glob, a missing file breaks only its own exercise.
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/grade.cu
    ${folder}/exercise/grade.cu ${folder}/exercise/exercise.cu ${folder}/exercise/solution.cu)
  list(TRANSFORM sources PREPEND ${folder}/ OUTPUT_VARIABLE paths)
  set_source_files_properties(
    ${folder}/exercise/solution.cu ${CMAKE_BINARY_DIR}/host/${number}/exercise/solution.cu
    PROPERTIES COMPILE_DEFINITIONS exercise=solution)

  add_emulated_program(grade-${number}-on-host ${number} ${sources})
  target_link_libraries(grade-${number}-on-host PRIVATE stopwatch-host-grader
    $<TARGET_NAME_IF_EXISTS:stopwatch-asan-hooks>)
  count_sanitized_accesses_in(${CMAKE_BINARY_DIR}/host/${number}/exercise/exercise.cu
    ${CMAKE_BINARY_DIR}/host/${number}/exercise/solution.cu)
  set_target_properties(grade-${number}-on-host PROPERTIES UNOPTIMIZED ON) # It compiles faster.
  add_grader_test(grade-${number}-on-host answers-on-host)
  if(NOT STOPWATCH_HOST_ONLY)
    add_program(grade-${number} exercises "${paths}" stopwatch-grader)
    set_target_properties(grade-${number} PROPERTIES EXCLUDE_FROM_ALL ON)
    add_grader_test(grade-${number} answers)
  endif()
endfunction()
