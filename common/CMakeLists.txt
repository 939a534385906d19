# The helper is compiled once, so that rebuilding a lesson compiles the lesson alone.
file(GLOB sources CONFIGURE_DEPENDS stopwatch/*.cpp stopwatch/*.cu)
add_library(stopwatch STATIC ${sources})
add_library(stopwatch::stopwatch ALIAS stopwatch)
target_include_directories(stopwatch PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_features(stopwatch PUBLIC cxx_std_20 cuda_std_20)
target_link_libraries(stopwatch PUBLIC CUDA::cudart_static)
