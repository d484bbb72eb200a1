gcnc_component(compiler cache_key.c compile.c context.c disassemble.c graphics.c layout.c library.c
  line_table.c link_kernels.c link_stages.c options.c passes.c remarks.c run_passes.c serialize.c
  shader.c)
target_compile_definitions(gcnc_compiler PRIVATE GCNC_VERSION="${PROJECT_VERSION}")
