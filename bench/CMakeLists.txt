add_compile_definitions(_XOPEN_SOURCE=700)

if(TARGET gcnc_tools_vulkan)
  add_library(gcnc_aco STATIC aco.c aco_pair.c interface.c)
  target_link_libraries(gcnc_aco PUBLIC gcnc_tools_spirv gcnc_tools_vulkan m)

  add_executable(gcnc-bench code_cost.c compare.c heap.c report.c subject.c)
  target_link_libraries(gcnc-bench PRIVATE gcnc_aco)

  add_executable(gcnc-bench-dynamic aco_shader.c agreement.c dynamic.c profile.c)
  target_link_libraries(gcnc-bench-dynamic PRIVATE gcnc_session gcnc_aco)
endif()
