gcnc_tool(gcnc-opt main.c)
