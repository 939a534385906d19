# Makes nvcc use C++20 for everything that links `target`. CMake before 3.25.2 needs the raw flag.
function(stopwatch_require_cuda20 target scope)
  if(CMAKE_VERSION VERSION_LESS 3.25.2)
    target_compile_options(${target} ${scope} $<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>>)
  else()
    target_compile_features(${target} ${scope} $<BUILD_INTERFACE:cuda_std_20>)
  endif()
endfunction()
