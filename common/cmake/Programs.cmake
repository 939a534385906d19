# Functions that create the course's executables.
add_custom_target(everything) # Every program that nvcc builds: examples, lessons, benchmarks, checks, graders.

# add_program(name folder sources libraries...)
function(add_program name folder sources)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_dependencies(everything ${name})
  # $<1:...> keeps Visual Studio from adding a folder for the configuration.
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${CMAKE_BINARY_DIR}/${folder}>)
endfunction()

# A plain C++ program that the build itself runs. Optimization is off, to compile faster.
function(add_build_tool name source)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_compile_options(${name} PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${CMAKE_BINARY_DIR}/tools>)
endfunction()

# add_runner_target(target runner arguments...) runs one of common/runners in the build folder.
function(add_runner_target target runner)
  add_custom_target(${target}
    COMMAND ${runner} ${CMAKE_COMMAND} $<CONFIG> $<IF:$<BOOL:${STOPWATCH_HOST_ONLY}>,emulator,cuda> ${ARGN}
    WORKING_DIRECTORY ${CMAKE_BINARY_DIR} COMMAND_EXPAND_LISTS USES_TERMINAL VERBATIM)
endfunction()
