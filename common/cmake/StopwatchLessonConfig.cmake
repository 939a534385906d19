# What a lesson's CMakeLists.txt finds, whether it is built alone or as a part of the course.
if(TARGET stopwatch)
  return()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Compilers.cmake)
add_subdirectory(${CMAKE_CURRENT_LIST_DIR}/.. ${CMAKE_BINARY_DIR}/common)
include(${CMAKE_CURRENT_LIST_DIR}/Checks.cmake)

# add_lesson([libraries...]) makes a target of each program in the folder, by the project's name:
#   main.cu    NN-name, in bin/
#   check*.cu  check-NN
#   bench.cu   bench-NN, in bench/
function(add_lesson)
  string(REGEX MATCH "^[^-]+" number ${PROJECT_NAME})
  add_program(${PROJECT_NAME} bin main.cu ${ARGN})
  set_property(GLOBAL APPEND PROPERTY STOPWATCH_LESSONS ${PROJECT_NAME})

  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/bench.cu)
    add_program(bench-${number} bench bench.cu ${ARGN})
    set_target_properties(bench-${number} PROPERTIES EXCLUDE_FROM_ALL ON)
    set_property(GLOBAL APPEND PROPERTY STOPWATCH_BENCHES bench-${number})
  endif()

  file(GLOB checks CONFIGURE_DEPENDS check*.cu)
  add_checks(${number} SOURCES ${checks} LIBRARIES ${ARGN})
  add_dependencies(checks-${number} ${PROJECT_NAME})
  add_script_check(${number} "the program runs, saves its results and refuses bad input"
    ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../testing/check_program.cmake
    -DPROGRAM=$<TARGET_FILE:${PROJECT_NAME}>)
endfunction()

function(add_program name folder source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE stopwatch::stopwatch ${ARGN})
  # $<1:...> keeps Visual Studio from adding a folder for the configuration.
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY $<1:${CMAKE_BINARY_DIR}/${folder}>)
endfunction()
