# A user's project. It takes gcnc from the repository at GCNC_URL, or else as it is installed.
cmake_minimum_required(VERSION 3.21)
project(consumer VERSION 7 LANGUAGES C)

if(GCNC_URL)
  # Settings that must not break gcnc's build.
  set(CMAKE_C_STANDARD 99)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libraries)
  add_compile_options(-ffast-math)
  file(WRITE ${PROJECT_BINARY_DIR}/own/support/base.h "#error this header is the parent's\n")
  include_directories(${PROJECT_BINARY_DIR}/own)

  include(FetchContent)
  FetchContent_Declare(gcnc GIT_REPOSITORY ${GCNC_URL} GIT_TAG main)
  FetchContent_MakeAvailable(gcnc)
else()
  find_package(gcnc 0.1 REQUIRED)
endif()

foreach(variant "" -static)
  add_executable(run-kernel${variant} run_kernel.c own_names.c)
  target_link_libraries(run-kernel${variant} PRIVATE gcnc::gcnc${variant} gcnc::sim${variant})
endforeach()
