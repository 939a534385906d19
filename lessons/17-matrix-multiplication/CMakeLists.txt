cmake_minimum_required(VERSION 3.25)
project(17-matrix-multiplication LANGUAGES NONE)
find_package(StopwatchLesson REQUIRED PATHS ../../common/cmake ../common/cmake NO_DEFAULT_PATH)

add_lesson(CUDA::cublas)
