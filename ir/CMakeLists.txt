gcnc_generate(rules fold.rules rules)
gcnc_component(ir
  bounds.c builder_blocks.c builder_values.c builder_variables.c cfg.c combine.c edit.c evaluate.c
  fold.c image.c ir.c narrow.c parse.c print.c print_analyses.c reorder.c rewrite.c syntax.c
  verify.c verify_blocks.c verify_graphics.c verify_images.c verify_lanes.c verify_types.c
  ${rules})
