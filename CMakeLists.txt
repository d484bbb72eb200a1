cmake_minimum_required(VERSION 3.21)
project(gcnc VERSION 0.1.0 DESCRIPTION "SPIR-V to AMD GCN compiler" LANGUAGES C)

option(GCNC_BUILD_TOOLS "Build the command-line tools" ${PROJECT_IS_TOP_LEVEL})
option(GCNC_BUILD_TESTS "Build the tests" OFF)
option(GCNC_WERROR "Treat warnings as errors" OFF)
set(GCNC_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/settings.cmake)

# Each folder of the library is one object library: see gcnc_component in cmake/settings.cmake.
foreach(folder tools/gen support target ir frontend passes machine isel regalloc emit compiler sim)
  add_subdirectory(${folder})
endforeach()
include(cmake/library.cmake)
add_subdirectory(vulkan)

if(GCNC_BUILD_TOOLS)
  add_subdirectory(tools)
  add_subdirectory(bench)
  add_subdirectory(examples)
endif()
if(GCNC_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
