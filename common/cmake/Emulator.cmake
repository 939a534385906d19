# Builds CUDA sources as plain C++ against common/emulator, to run them without a GPU.
# Translated copies go to build/host/. Nothing here is a part of the default build.
include(CheckCXXSourceRuns)

set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
if(NOT MSVC)
  block()
    list(JOIN sanitizers " " CMAKE_REQUIRED_FLAGS)
    check_cxx_source_runs("extern \"C\" const char* __asan_default_options() { return \"detect_leaks=0\"; }
      int main() {}" STOPWATCH_SANITIZERS)
  endblock()
endif()

add_build_tool(translate ${common}/emulator/translate.cpp)

# add_translation(from to [sizes...])
function(add_translation from to)
  cmake_path(GET to PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${to} COMMAND translate ${from} ${to} ${ARGN}
    DEPENDS translate ${from} COMMENT "" VERBATIM)
endfunction()

# Finds the line of a lesson's tests that is a comment and starts with `words`.
function(read_comment folder words result)
  file(GLOB tests CONFIGURE_DEPENDS ${folder}/tests/*.cu ${folder}/tests/*.cpp ${folder}/example.cu)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${tests})
  set(lines "")
  foreach(test IN LISTS tests)
    file(STRINGS ${test} line REGEX "^// ${words}")
    string(APPEND lines "${line}")
  endforeach()
  set(${result} "${lines}" PARENT_SCOPE)
endfunction()

# For a comment that ends in "with rows = 67, cols = 131.", returns "rows = 67;cols = 131".
function(read_sizes folder words result)
  read_comment(${folder} ${words} line)
  string(REGEX MATCHALL "[A-Za-z0-9_]+ = [^,.]+" sizes "${line}")
  set(${result} ${sizes} PARENT_SCOPE)
endfunction()

# Makes the target host-sources-NAME, which keeps the translated copy in build/host/NAME up to date.
function(translate_folder name folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.cu ${folder}/*.cuh
    ${folder}/*.cpp ${folder}/*.hpp ${folder}/*.h)
  list(FILTER files EXCLUDE REGEX "^(emulator|experiments|tools)/|(^|/)(CMakeFiles|host|doctest)/") # Skips build trees too.
  foreach(file IN LISTS files)
    set(sizes "")
    if(file STREQUAL example.cu)
      read_sizes(${folder} "The emulator runs the example with " sizes)
    endif()
    add_translation(${folder}/${file} ${CMAKE_BINARY_DIR}/host/${name}/${file} ${sizes})
    list(APPEND copies ${CMAKE_BINARY_DIR}/host/${name}/${file})
  endforeach()
  add_custom_target(host-sources-${name} DEPENDS ${copies})
endfunction()

# Adds to `target` the copies of the files after `name`, whose paths are relative to its folder.
function(add_emulated_sources target name)
  list(TRANSFORM ARGN PREPEND ${CMAKE_BINARY_DIR}/host/${name}/ OUTPUT_VARIABLE copies)
  set_source_files_properties(${copies} PROPERTIES LANGUAGE CXX GENERATED ON)
  target_sources(${target} PRIVATE ${copies})
  add_dependencies(${target} host-sources-${name})
  target_link_libraries(${target} PUBLIC stopwatch-emulator)
endfunction()

# add_emulated_program(target name sources...) is a program in build/host/, with the sanitizers on.
function(add_emulated_program target name)
  add_executable(${target} EXCLUDE_FROM_ALL)
  add_emulated_sources(${target} ${name} ${ARGN})
  target_compile_options(${target} PRIVATE $<TARGET_PROPERTY:stopwatch-emulator,SANITIZERS>)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${CMAKE_BINARY_DIR}/host>)
endfunction()

# Makes the kernels of an emulated program report their loads and stores to access_counter.hpp. This
# replaces the sanitizers. Optimization is off, so each access in the source is one in the program.
function(count_accesses_in target)
  set(id ${CMAKE_CXX_COMPILER_ID})
  if(NOT LINUX OR NOT (id STREQUAL GNU OR (id STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 16)))
    return()
  endif()
  set_target_properties(${target} PROPERTIES COMPILE_OPTIONS -fsanitize=thread UNOPTIMIZED ON)
  target_compile_options(${target} PRIVATE -Wno-attributes
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-mllvm -tsan-instrument-read-before-write>")
  target_compile_definitions(${target} PRIVATE STOPWATCH_COUNTS_ACCESSES)
  target_link_libraries(${target} PRIVATE stopwatch-tsan-hooks)
endfunction()

# The same for some source files of a grader, which keeps its sanitizers (see asan_hooks.cpp).
# AddressSanitizer may skip a second access to the same address, so the checks use the exact way above.
function(count_sanitized_accesses_in)
  if(TARGET stopwatch-asan-hooks)
    set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS
      $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>
      $<$<CXX_COMPILER_ID:Clang>:-fsanitize-address-outline-instrumentation>)
  endif()
endfunction()

# The target simulate-NN. A comment in the lesson's tests can choose what it shows, and its largest
# sizes: "// The simulation shows times, with n = 4096." The default is counts, at the check's sizes.
function(add_simulation number folder)
  read_sizes(${folder} "The simulation shows " sizes)
  if(NOT sizes)
    read_sizes(${folder} "The emulator runs the example with " sizes)
  endif()
  set(program ${number}-simulated)
  add_translation(${folder}/example.cu ${CMAKE_BINARY_DIR}/host/${number}/simulated.cu --simulate ${sizes})
  add_emulated_program(${program} ${number} simulated.cu)
  target_include_directories(${program} PRIVATE ${CMAKE_BINARY_DIR}/host/simulation)
  target_link_libraries(${program} PRIVATE stopwatch-simulation)
  read_comment(${folder} "The simulation shows times" shows_times)
  if(shows_times)
    target_compile_definitions(${program} PRIVATE STOPWATCH_SHOWS_TIMES)
  else()
    count_accesses_in(${program})
    if(STOPWATCH_SANITIZERS)
      target_compile_options(${program} PRIVATE -fsanitize=alignment -fno-sanitize-recover=all)
    endif()
    target_link_options(${program} PRIVATE $<$<PLATFORM_ID:Linux>:-no-pie>) # For addr2line.
  endif()
  add_custom_target(simulate-${number} COMMAND ${program} USES_TERMINAL VERBATIM)
endfunction()

# The emulator's runtime, in place of CUDA's.
translate_folder(common ${common})
set(runtime access_counter.cpp api.cpp async_copies.cpp graphs.cpp host_clocks.cpp launch.cpp memory.cpp messages.cpp
  tensor_cores.cpp timeline.cpp)
list(TRANSFORM runtime PREPEND ${common}/emulator/)
add_library(stopwatch-emulator STATIC EXCLUDE_FROM_ALL ${runtime})
set_target_properties(stopwatch-emulator PROPERTIES UNITY_BUILD ON)
add_dependencies(stopwatch-emulator host-sources-common)
target_include_directories(stopwatch-emulator PUBLIC ${common}/emulator ${CMAKE_BINARY_DIR}/host/common)
target_link_libraries(stopwatch-emulator PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(stopwatch-emulator PUBLIC STOPWATCH_EMULATOR PRIVATE
  STOPWATCH_SANITIZERS=$<BOOL:${STOPWATCH_SANITIZERS}> $<$<PLATFORM_ID:Darwin>:_XOPEN_SOURCE=700>)
if(NOT MSVC) # CUDA code reads one type through another, and may leave a kernel unused.
  target_compile_options(stopwatch-emulator PUBLIC $<IF:$<BOOL:$<TARGET_PROPERTY:UNOPTIMIZED>>,-O0,-O1>
    -g1 -fno-strict-aliasing -Wno-unknown-pragmas -Wno-unused)
endif()
if(STOPWATCH_SANITIZERS)
  set_target_properties(stopwatch-emulator PROPERTIES SANITIZERS "${sanitizers}")
  target_link_options(stopwatch-emulator PUBLIC ${sanitizers})
endif()

set(simulated_timer ${CMAKE_BINARY_DIR}/host/simulation/timer.cuh)
add_translation(${common}/timer.cuh ${simulated_timer} --simulate)
add_library(stopwatch-simulation STATIC EXCLUDE_FROM_ALL ${common}/emulator/simulation.cpp ${simulated_timer})
target_link_libraries(stopwatch-simulation PUBLIC stopwatch-emulator)
set_target_properties(stopwatch-simulation PROPERTIES UNOPTIMIZED ON)

add_library(stopwatch-tsan-hooks STATIC EXCLUDE_FROM_ALL ${common}/emulator/tsan_hooks.cpp)
target_link_libraries(stopwatch-tsan-hooks PUBLIC stopwatch-emulator)

if(LINUX AND STOPWATCH_SANITIZERS AND CMAKE_CXX_COMPILER_ID MATCHES "^(GNU|Clang)$")
  add_library(stopwatch-asan-hooks STATIC EXCLUDE_FROM_ALL ${common}/emulator/asan_hooks.cpp)
  target_link_libraries(stopwatch-asan-hooks PUBLIC stopwatch-emulator)
  set_source_files_properties(${common}/emulator/asan_hooks.cpp PROPERTIES COMPILE_OPTIONS -O2) # For tail calls.
  foreach(bytes 1 2 4 8 16 N)
    target_link_options(stopwatch-asan-hooks INTERFACE LINKER:--wrap=__asan_load${bytes},--wrap=__asan_store${bytes})
  endforeach()
  target_link_options(stopwatch-asan-hooks INTERFACE $<$<CXX_COMPILER_ID:Clang>:LINKER:--wrap=__asan_memcpy>)
endif()

# The library, built for the emulator.
add_library(stopwatch-host STATIC EXCLUDE_FROM_ALL)
add_emulated_sources(stopwatch-host common stopwatch/host_code.cpp stopwatch/device_code.cu)
set_target_properties(stopwatch-host PROPERTIES UNOPTIMIZED ON)
