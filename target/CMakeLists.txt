gcnc_component(target elf.c formats.c graphics_registers.c isa.c isa_check.c isa_decode.c
  isa_image.c isa_print.c isa_syntax.c isa_tables.c occupancy.c occupancy_limits.c processors.c
  shader_info.c shader_note.c target.c)
