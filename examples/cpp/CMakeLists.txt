cmake_minimum_required(VERSION 3.25)
project(count_blobs LANGUAGES CXX)

find_package(pixelproof REQUIRED)
add_executable(count-blobs count_blobs.cpp)
target_link_libraries(count-blobs PRIVATE pixelproof::pixelproof)
