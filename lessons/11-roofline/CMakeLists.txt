cmake_minimum_required(VERSION 3.25)
project(11-roofline LANGUAGES NONE)
find_package(StopwatchLesson REQUIRED PATHS ../../common/cmake ../common/cmake NO_DEFAULT_PATH)

add_lesson()
