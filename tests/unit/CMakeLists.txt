# Every *_test.c in this folder is part of one GoogleTest program.
enable_language(CXX)
find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *_test.c)
gcnc_generate(rule-table ../../ir/fold.rules rule_table)
add_executable(unit-tests harness.cpp rule_samples.c ${rule_table} ${sources})
target_link_libraries(unit-tests PRIVATE gcnc_interp gcnc_sim_internal gcnc_tools_spirv GTest::gtest m)
gcnc_test(unit unit-tests --gtest_brief=1)
