# find_package(gcnc) defines gcnc::gcnc and gcnc::sim, and gcnc::gcnc-static and gcnc::sim-static.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/gcnc-targets.cmake")
