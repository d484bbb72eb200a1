gcnc_generate(patterns gcn.patterns patterns)
gcnc_component(isel alu.c calls.c cross_lane.c graphics.c halves.c image.c isel.c memory.c modifiers.c operands.c patterns.c scan.c special.c ${patterns})
