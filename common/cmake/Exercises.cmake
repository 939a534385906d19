# The targets exercise-NN and progress. No lesson or check compiles a reader's exercise, so a broken
# one breaks nothing else.
add_custom_target(grader-libraries)
add_library(stopwatch-host-grader STATIC EXCLUDE_FROM_ALL)
add_emulated_sources(stopwatch-host-grader common testing/grader_library.cu)
set_target_properties(stopwatch-host-grader PROPERTIES UNOPTIMIZED ON)
add_dependencies(grader-libraries stopwatch-host-grader)
if(NOT STOPWATCH_HOST_ONLY)
  add_library(stopwatch-grader STATIC EXCLUDE_FROM_ALL ${common}/testing/grader_library.cu)
  target_link_libraries(stopwatch-grader PUBLIC stopwatch::timer Threads::Threads)
  stopwatch_require_cuda20(stopwatch-grader PUBLIC)
  add_dependencies(grader-libraries stopwatch-grader)
endif()

function(add_grading target mode)
  add_runner_target(${target} run-exercises ${mode} $<TARGET_PROPERTY:${target},LESSONS>)
endfunction()
add_grading(progress list)

# The grader holds both files. The solution's `namespace exercise` is compiled under another name,
# so that the two have the same form, and either can be copied over the other.
function(add_exercise number folder)
  cmake_path(GET folder FILENAME lesson)
  add_grading(exercise-${number} grade)
  set_property(TARGET exercise-${number} progress APPEND PROPERTY LESSONS ${lesson})

  # A glob, so that a file that is missing fails only its own exercise.
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/grade.cu
    ${folder}/exercise/grade.cu ${folder}/exercise/exercise.cu ${folder}/exercise/solution.cu)
  list(TRANSFORM sources PREPEND ${folder}/ OUTPUT_VARIABLE paths)
  set_source_files_properties(
    ${folder}/exercise/solution.cu ${CMAKE_BINARY_DIR}/host/${number}/exercise/solution.cu
    PROPERTIES COMPILE_DEFINITIONS exercise=solution)

  add_emulated_program(grade-${number}-on-host ${number} ${sources})
  target_link_libraries(grade-${number}-on-host PRIVATE stopwatch-host-grader)
  set_target_properties(grade-${number}-on-host PROPERTIES UNOPTIMIZED ON) # It compiles sooner.
  if(NOT STOPWATCH_HOST_ONLY)
    add_program(grade-${number} exercises "${paths}" stopwatch-grader)
    set_target_properties(grade-${number} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()
