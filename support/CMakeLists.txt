gcnc_component(support arena.c diag.c graph.c heap.c lexer.c map.c origin.c printf_format.c sha256.c shader_info.c shader_info_text.c soft_float.c soft_parse.c symbols.c text.c vec.c)
