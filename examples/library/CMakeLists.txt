# A project of your own, which uses an installed rocetune:
#     cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(sweep LANGUAGES C)

find_package(rocetune 0.3 REQUIRED)
add_executable(sweep sweep.c)
target_link_libraries(sweep PRIVATE rocetune::rocetune)
