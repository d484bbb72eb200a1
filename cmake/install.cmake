# What is installed beside the libraries and programs: headers, the CMake package and the manual.

install(DIRECTORY include/gcnc TYPE INCLUDE)

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gcnc)
write_basic_package_version_file(gcnc-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT gcnc NAMESPACE gcnc:: FILE gcnc-targets.cmake DESTINATION ${package_folder})
install(FILES cmake/gcnc-config.cmake ${PROJECT_BINARY_DIR}/gcnc-config-version.cmake
  DESTINATION ${package_folder})

# A parent project keeps that folder for its own manual.
if(PROJECT_IS_TOP_LEVEL)
  install(FILES LICENSE README.md TYPE DOC)
  install(DIRECTORY docs examples TYPE DOC PATTERN CMakeLists.txt EXCLUDE)
endif()
if(TARGET gcnc-tool)
  add_subdirectory(man)
endif()
