gcnc_tool(gcnc-mc main.c disassemble.c)
