if(NOT TARGET gcnc-vulkan OR NOT TARGET gcnc-run-tool)
  return()
endif()
enable_language(CXX)
find_package(GTest REQUIRED)
find_package(Vulkan REQUIRED)

add_library(vulkan_fixture STATIC fixture.c)
target_compile_definitions(vulkan_fixture PUBLIC _XOPEN_SOURCE=700
  PRIVATE DRIVER_MANIFEST="${PROJECT_BINARY_DIR}/share/gcnc/gcnc_icd.json")
target_link_libraries(vulkan_fixture PUBLIC Vulkan::Vulkan gcnc_shaderc)
add_dependencies(vulkan_fixture gcnc-vulkan)

add_executable(vulkan-tests ../unit/harness.cpp commands_test.c descriptors_test.c pipelines_test.c)
target_link_libraries(vulkan-tests PRIVATE vulkan_fixture GTest::gtest)
gcnc_test(vulkan-api vulkan-tests --gtest_brief=1)
gcnc_test(vulkan-programs ${CMAKE_COMMAND} -E env GCNC_SANITIZE=${GCNC_SANITIZE}
  ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/test_driver.py)

# clients/run builds this one. VkFFT is a header of 30,000 lines, so it is not optimised.
add_executable(vkfft-transforms EXCLUDE_FROM_ALL clients/vkfft_plan.cpp clients/vkfft_transforms.c)
target_compile_options(vkfft-transforms PRIVATE -O0)
target_link_libraries(vkfft-transforms PRIVATE vulkan_fixture m)
