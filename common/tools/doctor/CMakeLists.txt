# Builds bin/stopwatch-doctor, and its helper files in lib/cuda-stopwatch/.
# A project that fetches the library can add this folder too, so it needs only the target stopwatch.
if(STOPWATCH_HOST_ONLY)
  return()
endif()
find_package(CUDAToolkit REQUIRED QUIET)
find_package(Threads REQUIRED)
include(GNUInstallDirs)

# The analysis and the report are plain C++, and are built and tested everywhere.
add_library(doctor-library STATIC analysis/advice.cpp analysis/breakdown.cpp analysis/findings.cpp analysis/names.cpp
  analysis/process_trace.cpp analysis/read_trace.cpp analysis/rules.cpp analysis/site.cpp
  places/clock_use.cpp places/sites.cpp report.cpp result_file.cpp)
set_target_properties(doctor-library PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0) # It compiles faster.
target_include_directories(doctor-library PUBLIC .)
target_link_libraries(doctor-library PUBLIC stopwatch::stopwatch)

add_executable(stopwatch-doctor main.cpp)
target_link_libraries(stopwatch-doctor PRIVATE doctor-library)
target_compile_definitions(stopwatch-doctor PRIVATE "DOCTOR_VERSION=\"${cuda-stopwatch_VERSION}\"")
# $<1:...> keeps Visual Studio from adding a folder for the configuration.
set_target_properties(stopwatch-doctor PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)

install(TARGETS stopwatch-doctor OPTIONAL)
install(CODE [[
  if(NOT EXISTS "$<TARGET_FILE:stopwatch-doctor>")
    message("The timing doctor was not installed. Build the target stopwatch-doctor, and install again.")
  endif()]])

if(CMAKE_SYSTEM_NAME STREQUAL Linux AND TARGET CUDA::cupti)
  set(helper_folder $<1:${PROJECT_BINARY_DIR}/lib/cuda-stopwatch>)
  target_sources(stopwatch-doctor PRIVATE examine.cpp run_program.cpp why_not_run.cpp)
  target_compile_definitions(stopwatch-doctor PRIVATE DOCTOR_CAN_TRACE)

  # Every process loads this library first. If it needed libstdc++ or libgcc, the system's would
  # replace those that the program brings.
  add_library(doctor-clocks SHARED clocks/clocks.cpp clocks/native.cpp clocks/python.cpp clocks/table.cpp)
  target_compile_options(doctor-clocks PRIVATE -O2 -fno-exceptions)
  target_link_options(doctor-clocks PRIVATE -static-libgcc -static-libstdc++ LINKER:--exclude-libs,ALL)
  target_link_libraries(doctor-clocks PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

  # The user's program loads the tracer, so the tracer has no CUDA runtime, and exports one function.
  add_library(doctor-tracer MODULE tracer/calls.cpp tracer/records.cpp tracer/tracer.cpp
    ../../stopwatch/timing/cupti_session.cpp ../../stopwatch/core/shared_library.cpp)
  target_include_directories(doctor-tracer SYSTEM PRIVATE $<TARGET_PROPERTY:stopwatch,INCLUDE_DIRECTORIES>)
  target_compile_definitions(doctor-tracer PRIVATE $<TARGET_PROPERTY:stopwatch,COMPILE_DEFINITIONS>)
  target_link_libraries(doctor-tracer PRIVATE doctor-clocks Threads::Threads ${CMAKE_DL_LIBS})
  foreach(helper doctor-clocks doctor-tracer)
    target_compile_features(${helper} PRIVATE cxx_std_20)
    set_target_properties(${helper} PROPERTIES UNITY_BUILD ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
      LIBRARY_OUTPUT_DIRECTORY ${helper_folder} BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
  endforeach()

  add_dependencies(stopwatch-doctor doctor-tracer)
  cmake_path(SET installed_helpers NORMALIZE ${CMAKE_INSTALL_BINDIR}/../lib/cuda-stopwatch)
  install(TARGETS doctor-clocks doctor-tracer DESTINATION ${installed_helpers} OPTIONAL)
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  add_subdirectory(tests)
endif()
