# The targets exercise-NN and progress. No lesson or check compiles a reader's exercise, so an error
# in an exercise does not affect them.
add_custom_target(grader-libraries)
add_custom_target(emulator-graders)
add_custom_target(gpu-graders)
add_library(stopwatch-host-grader STATIC EXCLUDE_FROM_ALL)
add_emulated_sources(stopwatch-host-grader common testing/grader_library.cu)
set_target_properties(stopwatch-host-grader PROPERTIES UNOPTIMIZED ON)
target_compile_definitions(stopwatch-host-grader PUBLIC STOPWATCH_GRADER)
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
add_library(answers-emulated STATIC EXCLUDE_FROM_ALL)
add_emulated_sources(answers-emulated common testing/answers.cu)
target_compile_options(answers-emulated PRIVATE $<TARGET_PROPERTY:stopwatch-emulator,SANITIZERS>)
target_link_libraries(answers-emulated PRIVATE stopwatch-host-grader)
set_target_properties(answers-emulated PROPERTIES UNOPTIMIZED ON)
count_sanitized_accesses_in(${CMAKE_BINARY_DIR}/host/common/testing/answers.cu)
if(NOT STOPWATCH_HOST_ONLY)
  add_library(answers STATIC EXCLUDE_FROM_ALL ${common}/testing/answers.cu)
  target_link_libraries(answers PRIVATE stopwatch-grader)
endif()

# Links the objects of `grader` again as `target`, with the test answers in place of exercise.cu.
function(add_grader_test target grader answers)
  add_executable(${target} EXCLUDE_FROM_ALL "$<FILTER:$<TARGET_OBJECTS:${grader}>,EXCLUDE,/exercise[.][^/]*$>")
  add_dependencies(${target} ${grader})
  get_target_property(libraries ${grader} LINK_LIBRARIES)
  get_target_property(folder ${grader} RUNTIME_OUTPUT_DIRECTORY)
  target_link_libraries(${target} PRIVATE ${answers} ${libraries})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY ${folder})
endfunction()

# A grader contains both exercise.cu and solution.cu. The solution's `namespace exercise` is compiled
# under another name, so the two files have the same form and either can be copied over the other.
function(add_exercise number folder)
  cmake_path(GET folder FILENAME lesson)
  add_grading(exercise-${number} grade)
  set_property(TARGET exercise-${number} progress APPEND PROPERTY LESSONS ${lesson})

  # With a glob, a missing file breaks only its own exercise.
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${folder}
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
  add_dependencies(emulator-graders grade-${number}-on-host)
  add_grader_test(test-grade-${number}-emulated grade-${number}-on-host answers-emulated)
  if(NOT STOPWATCH_HOST_ONLY)
    add_program(grade-${number} exercises "${paths}" stopwatch-grader)
    set_target_properties(grade-${number} PROPERTIES EXCLUDE_FROM_ALL ON)
    add_dependencies(gpu-graders grade-${number})
    add_grader_test(test-grade-${number} grade-${number} answers)
  endif()
endfunction()
