gcnc_tool(gcnc-mc main.c disassemble.c)
target_compile_definitions(gcnc-mc-tool PRIVATE GCNC_VERSION="${PROJECT_VERSION}")
