# Tries CourseGoals.cmake on a stand-in for a lesson, whose times are given.
cmake_minimum_required(VERSION 3.25)
file(MAKE_DIRECTORY ${SCRATCH})

# The stand-in reports the next of `times` in each run, and exits with `code`. Its other rows vary
# far more, but are short, or the host's, or cross the link. One claim fails if the time is 201.
function(expect pattern code times)
  file(WRITE ${SCRATCH}/times "${times}\n")
  file(CONFIGURE OUTPUT ${SCRATCH}/lesson @ONLY CONTENT [=[#!/bin/sh
read -r time rest < "@SCRATCH@/times"
echo "$rest" > "@SCRATCH@/times"
even=true && [ "$time" = 201 ] && even=false
cat <<END
{"claims": [{"text": "Fine.", "held": true}, {"text": "Even.", "held": $even}],
 "rows": [{"table": "a; b", "name": "long", "median_us": $time, "floor_us": 3, "bytes": 8},
  {"name": "short", "median_us": ${#rest}.5, "floor_us": 3, "bytes": 8},
  {"name": "host", "median_us": 1${#rest}00, "bytes": 8},
  {"name": "link", "median_us": 1${#rest}00, "floor_us": 3}]}
END
exit @code@
]=])
  file(CHMOD ${SCRATCH}/lesson PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  execute_process(ERROR_VARIABLE said COMMAND ${CMAKE_COMMAND} -DPROGRAMS=${SCRATCH}/lesson
    -P ${CMAKE_CURRENT_LIST_DIR}/../cmake/CourseGoals.cmake)
  if(NOT said MATCHES "${pattern}")
    message(FATAL_ERROR "For ${times}, expected '${pattern}' in:\n${said}")
  endif()
endfunction()

expect("NOT HELD  Every claim[^\n]*\n *lesson, run 2: Even.\n  held" 0 "200 201 200 200 200")
expect("held +Every claim.*held +Each run.*held +Five.* 1 of 1 rows, at most 0.97%" 0 "999.5 1000 1009.25 1001.0625 1002")
expect("NOT HELD  Five.* 0 of 1 rows, at most 1.03%.*a; b: long: 200000 to 202062 ns" 0 "200 200 200 200 202.0625")
expect("NOT HELD  Five.* 0 of 0 rows" 0 "50 50 50 50 50")
expect("^Skipped for want of a GPU" 3 "200")
expect("lesson failed" 1 "200")
