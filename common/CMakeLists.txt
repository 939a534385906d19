# The library is compiled once, so that rebuilding a lesson compiles the lesson alone.
# Another project may add this folder, so it changes none of that project's settings.
if(NOT CMAKE_CUDA_COMPILER_LOADED)
  message(FATAL_ERROR "stopwatch needs CUDA among your project's languages: project(... LANGUAGES CXX CUDA)")
endif()
find_package(CUDAToolkit 12.1 REQUIRED)
include(cmake/Cuda20.cmake)

# timer.cuh alone: a header, with nothing to compile.
add_library(stopwatch-timer INTERFACE)
add_library(stopwatch::timer ALIAS stopwatch-timer)
set_target_properties(stopwatch-timer PROPERTIES EXPORT_NAME timer)
target_include_directories(stopwatch-timer INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(stopwatch-timer INTERFACE CUDA::cudart_static)

add_library(stopwatch STATIC stopwatch/host_code.cpp stopwatch/device_code.cu)
add_library(stopwatch::stopwatch ALIAS stopwatch)
target_include_directories(stopwatch PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
set_target_properties(stopwatch PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(stopwatch PUBLIC cxx_std_20)
stopwatch_require_cuda20(stopwatch PUBLIC)
target_link_libraries(stopwatch PUBLIC CUDA::cudart_static PRIVATE ${CMAKE_DL_LIBS})

# From CUDA 13.2, CUB and Thrust do not compile with MSVC's traditional preprocessor. On Windows, nvcc always uses MSVC.
set(msvc_preprocessor $<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/Zc:preprocessor>
  $<$<AND:$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>,$<PLATFORM_ID:Windows>>:-Xcompiler=/Zc:preprocessor>)
target_compile_options(stopwatch-timer INTERFACE ${msvc_preprocessor})
target_compile_options(stopwatch PUBLIC ${msvc_preprocessor})

# CUPTI is loaded at run time and not linked, so programs also start where it is missing.
if(TARGET CUDA::cupti)
  get_target_property(cupti_headers CUDA::cupti INTERFACE_INCLUDE_DIRECTORIES)
  get_target_property(cupti_library CUDA::cupti IMPORTED_LOCATION)
  target_include_directories(stopwatch SYSTEM PRIVATE ${cupti_headers})
  target_compile_definitions(stopwatch PRIVATE "CUPTI_PATH=\"${cupti_library}\"")
endif()

# So is cuBLAS, which only the limit of the tensor cores needs.
if(TARGET CUDA::cublas)
  get_target_property(cublas_library CUDA::cublas IMPORTED_LOCATION)
  target_compile_definitions(stopwatch PRIVATE "CUBLAS_PATH=\"${cublas_library}\"")
endif()
