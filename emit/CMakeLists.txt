gcnc_component(emit asm_inst.c asm_modifiers.c asm_tokens.c assemble.c code_object.c elf_writer.c
  encode.c kernel_descriptor.c kernel_metadata.c object.c program.c streamer.c)
