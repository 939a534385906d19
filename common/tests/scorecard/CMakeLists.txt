add_program(scorecard-program bench main.cu stopwatch::stopwatch CUDA::cublas Threads::Threads)
set_target_properties(scorecard-program PROPERTIES OUTPUT_NAME scorecard EXCLUDE_FROM_ALL ON)
add_custom_target(scorecard COMMAND scorecard-program USES_TERMINAL VERBATIM)
