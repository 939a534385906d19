cmake_minimum_required(VERSION 3.25)
project(mine LANGUAGES CXX CUDA)

find_package(stopwatch REQUIRED)

add_executable(mine main.cu)
target_link_libraries(mine PRIVATE stopwatch::stopwatch)
