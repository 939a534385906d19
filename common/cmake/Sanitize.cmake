# Runs every check program under compute-sanitizer's memcheck and racecheck.
cmake_minimum_required(VERSION 3.25)
find_program(sanitizer compute-sanitizer HINTS ${TOOLKIT_BIN} REQUIRED)

foreach(program IN LISTS PROGRAMS)
  foreach(tool memcheck racecheck)
    set(flags --tool ${tool} --error-exitcode 1)
    if(program MATCHES "misuse[^/]*$") # These cases make CUDA calls fail, to test the error.
      list(APPEND flags --report-api-errors no)
    endif()
    set(left_out "*(no sanitizer)") # These fault on purpose, or need CUPTI to themselves.
    if(tool STREQUAL racecheck) # It looks within a block, so more blocks only make it slower.
      string(APPEND left_out ",*(large)")
    endif()
    set(cases --minimal "--test-case-exclude=${left_out}")
    message(STATUS "${tool}: ${program}")
    execute_process(COMMAND ${sanitizer} ${flags} ${program} ${cases} COMMAND_ERROR_IS_FATAL ANY)
  endforeach()
endforeach()
