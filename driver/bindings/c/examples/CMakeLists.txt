cmake_minimum_required(VERSION 3.16)
project(spvforge-examples C CXX)

find_package(spvforge 0.1 REQUIRED)
find_package(Threads REQUIRED)

add_executable(optimise optimise.c)
target_link_libraries(optimise spvforge::spvforge)

add_executable(variants variants.cpp)
target_compile_features(variants PRIVATE cxx_std_17)
target_link_libraries(variants spvforge::static Threads::Threads)
