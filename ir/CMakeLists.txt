gcnc_generate(rules fold.rules rules)
gcnc_component(ir evaluate.c image.c ir.c
  cfg.c edit.c combine.c narrow.c parse.c print.c print_analyses.c syntax.c
  verify.c verify_blocks.c verify_graphics.c verify_images.c verify_lanes.c verify_types.c
  bounds.c builder_blocks.c builder_values.c builder_variables.c fold.c reorder.c rewrite.c ${rules})
