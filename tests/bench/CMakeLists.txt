if(NOT TARGET gcnc-bench-dynamic)
  return()
endif()

enable_language(CXX)
add_executable(agreement-tests ../unit/harness.cpp agreement_test.c ${PROJECT_SOURCE_DIR}/bench/agreement.c)
find_package(GTest REQUIRED)
target_link_libraries(agreement-tests PRIVATE gcnc_amber GTest::gtest)
gcnc_test(bench-agreement agreement-tests --gtest_brief=1)

# ACO's code is also a check on the simulator. RADV's own leaks would fail a sanitizer.
if(NOT GCNC_SANITIZE)
  gcnc_test(bench-dynamic gcnc-bench-dynamic --listings -verify-each ${PROJECT_SOURCE_DIR}/bench/kernels)
  set_tests_properties(bench-dynamic PROPERTIES
    SKIP_REGULAR_EXPRESSION "RADV is not installed;vkCreateInstance failed")
endif()
