cmake_minimum_required(VERSION 3.25)
project(mine LANGUAGES CXX CUDA)

include(FetchContent)
FetchContent_Declare(stopwatch GIT_REPOSITORY ${STOPWATCH_URL} GIT_TAG main)
FetchContent_MakeAvailable(stopwatch)

add_executable(mine main.cu)
target_link_libraries(mine PRIVATE stopwatch::stopwatch)
