# From the SDK's folder: cmake -S examples -B build && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(cullis_examples C CXX)

find_package(cullis REQUIRED HINTS "${CMAKE_CURRENT_SOURCE_DIR}/.." NO_CMAKE_FIND_ROOT_PATH)
add_executable(coins coins.c)
target_link_libraries(coins PRIVATE cullis::cullis)

# This one runs jobs on threads, which a web build has only with -pthread.
if(NOT EMSCRIPTEN OR CMAKE_CXX_FLAGS MATCHES "-pthread")
    find_package(Threads REQUIRED)
    add_executable(engine engine.cpp)
    target_compile_features(engine PRIVATE cxx_std_11)
    target_link_libraries(engine PRIVATE cullis::cullis Threads::Threads)
endif()
