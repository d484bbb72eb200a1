if(NOT TARGET gcnc_tools_common)
  return()
endif()

add_executable(gcnc-random arithmetic.c build.c evaluate.c generate.c generate_control.c
  generate_data.c generate_expr.c main.c print_glsl.c print_script.c)
target_link_libraries(gcnc-random PRIVATE gcnc_tools_common m)

if(TARGET gcnc-run-tool)
  gcnc_test(random ${PROJECT_SOURCE_DIR}/scripts/test-random 1 300)
  gcnc_test(random-all-features ${PROJECT_SOURCE_DIR}/scripts/test-random 1 300 --feature=all)
endif()
