add_library(gcnc_interp STATIC control.c floats.c images.c integers.c interp.c memory.c values.c)
target_link_libraries(gcnc_interp PUBLIC gcnc_sim_internal m)
set_source_files_properties(floats.c PROPERTIES COMPILE_OPTIONS -frounding-math)
