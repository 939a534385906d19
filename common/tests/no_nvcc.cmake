# Configures a project whose program search path is empty, so that nvcc is not found.
cmake_minimum_required(VERSION 3.25)
file(REMOVE_RECURSE ${SCRATCH})
file(WRITE ${SCRATCH}/CMakeLists.txt "cmake_minimum_required(VERSION 3.25)
project(bare NONE)
set(CMAKE_FIND_ROOT_PATH \"${SCRATCH}\")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM ONLY)
include(\"${CMAKE_CURRENT_LIST_DIR}/../cmake/Cuda.cmake\")\n")
unset(ENV{CUDACXX})
execute_process(OUTPUT_QUIET ERROR_VARIABLE said
  COMMAND ${CMAKE_COMMAND} -G ${GENERATOR} -DCMAKE_MAKE_PROGRAM=${MAKE} -S ${SCRATCH} -B ${SCRATCH}/b)
if(NOT said MATCHES "nvcc was not found.*CUDACXX=.*-DSTOPWATCH_HOST_ONLY=ON")
  message(FATAL_ERROR "CMake printed an unexpected message:\n${said}")
endif()
