# Tests GetDoctest.cmake with local files, without a network.
cmake_minimum_required(VERSION 3.25)
file(REMOVE_RECURSE ${SCRATCH})
file(WRITE ${SCRATCH}/prefix/include/doctest/doctest.h "installed")
file(WRITE ${SCRATCH}/release.h "released")
file(SHA256 ${SCRATCH}/release.h correct_hash)
unset(ENV{CONDA_PREFIX})
unset(ENV{CMAKE_PREFIX_PATH})

# `expected` is the header's text, or what a failure must say.
function(expect expected)
  file(REMOVE_RECURSE ${SCRATCH}/out)
  execute_process(COMMAND ${CMAKE_COMMAND} -DFOLDER=${SCRATCH}/out -DAPT_GET=OFF
    -DURL=file://${SCRATCH}/release.h ${ARGN} -P ${CMAKE_CURRENT_LIST_DIR}/../cmake/GetDoctest.cmake
    OUTPUT_VARIABLE found ERROR_VARIABLE found RESULT_VARIABLE code)
  if(code EQUAL 0 OR EXISTS ${SCRATCH}/out/doctest/doctest.h)
    file(READ ${SCRATCH}/out/doctest/doctest.h found)
  endif()
  if(NOT found MATCHES "${expected}")
    message(FATAL_ERROR "With '${ARGN}', expected '${expected}' and found:\n${found}")
  endif()
endfunction()

expect("^installed$" -DPREFIXES=${SCRATCH}/prefix -DSHA256=${correct_hash})
expect("^released$" -DSHA256=${correct_hash})
expect("wrong hash.*doctest-dev")
expect("download failed.*doctest-dev" -DURL=file://${SCRATCH}/absent.h)
