# Runs every check program under compute-sanitizer's memcheck and racecheck.
cmake_minimum_required(VERSION 3.25)
find_program(sanitizer compute-sanitizer HINTS ${TOOLKIT_BIN} REQUIRED)

foreach(program IN LISTS PROGRAMS)
  foreach(tool memcheck racecheck)
    set(flags --tool ${tool} --error-exitcode 1)
    if(program MATCHES "misuse[^/]*$") # These cases make CUDA calls fail, to test the error.
      list(APPEND flags --report-api-errors no)
    endif()
    message(STATUS "${tool}: ${program}")
    execute_process(COMMAND ${sanitizer} ${flags} ${program} --minimal COMMAND_ERROR_IS_FATAL ANY)
  endforeach()
endforeach()
