cmake_minimum_required(VERSION 3.18)
project(nearest C)

find_package(trajdb 0.1 REQUIRED)
add_executable(nearest nearest.c)
target_link_libraries(nearest PRIVATE trajdb::trajdb)
