# Each lesson's CMakeLists.txt loads this file, both in a standalone build and as part of the course.
if(TARGET stopwatch-emulator)
  return()
endif()

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH common)
include(${CMAKE_CURRENT_LIST_DIR}/Compilers.cmake)
if(NOT STOPWATCH_HOST_ONLY)
  include(${CMAKE_CURRENT_LIST_DIR}/Cuda.cmake)
  add_subdirectory(${common} ${CMAKE_BINARY_DIR}/common)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/Programs.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Emulator.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Checks.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Exercises.cmake)

# add_lesson([libraries...]) creates a target for each program in the folder, named after the project:
#   example.cu            example-NN, in bin/, and simulate-NN
#   experiments/main.cu   NN-name, in bin/
#   experiments/bench.cu  bench-NN, in bench/
#   tests/*.cu            check-NN
#   exercise/grade.cu     exercise-NN
# If main.cu or bench.cu has no kernel, it may be a .cpp file.
function(add_lesson)
  string(REGEX MATCH "^[^-]+" number ${PROJECT_NAME})
  set(folder ${CMAKE_CURRENT_SOURCE_DIR})
  add_checks_and_exercise(${number} ${folder} ${ARGN})

  file(GLOB main experiments/main.cu experiments/main.cpp)
  if(main)
    add_program(${PROJECT_NAME} bin ${main} stopwatch::stopwatch ${ARGN})
    set_property(GLOBAL APPEND PROPERTY STOPWATCH_LESSONS ${PROJECT_NAME})
    install_with_course(${PROJECT_NAME})
    add_program_check(${number} ${PROJECT_NAME} "the program runs, saves its results and rejects bad input")
  endif()

  file(GLOB bench experiments/bench.cu experiments/bench.cpp)
  if(bench)
    add_program(bench-${number} bench ${bench} stopwatch::stopwatch ${ARGN})
    set_target_properties(bench-${number} PROPERTIES EXCLUDE_FROM_ALL ON)
    set_property(GLOBAL APPEND PROPERTY STOPWATCH_BENCHES bench-${number})
  endif()

  add_program(example-${number} bin example.cu stopwatch::timer)
  set_target_properties(example-${number} PROPERTIES CUDA_STANDARD 17)
  install_with_course(example-${number})
  add_program_check(${number} example-${number} "the example runs, and its result is correct")
  add_program_check(${number} example-${number} "without a GPU the example names its page")
endfunction()

# The targets of a lesson that can also be built without the CUDA Toolkit.
function(add_checks_and_exercise number folder)
  translate_folder(${number} ${folder})
  file(GLOB checks CONFIGURE_DEPENDS ${folder}/tests/*.cu ${folder}/exercise/emulated_*.cu)
  add_checks(${number} ${folder} SOURCES ${checks} LIBRARIES ${ARGN})
  add_emulated_example(${number})
  add_simulation(${number} ${folder})
  if(EXISTS ${folder}/exercise/grade.cu)
    add_exercise(${number} ${folder})
  endif()
endfunction()
