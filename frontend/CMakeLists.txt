gcnc_component(frontend
  addresses.c arguments.c arithmetic.c atomics.c branches.c builtins.c capabilities.c composites.c
  constants.c convert.c decorations.c dominance.c entry_point.c fragment.c frontend.c functions.c
  glsl.c groups.c handles.c images.c index.c instruction_sets.c interface.c kernel_constants.c
  kernel_images.c kernel_variables.c layout.c linear_algebra.c lines.c link.c memory.c opcodes.c
  opencl.c opencl_elementary.c opencl_floats.c opencl_integers.c opencl_library.c opencl_memory.c
  order.c phis.c pointers.c printf.c products.c reader.c recipe.c rounding.c specialize.c
  stage_inputs.c stage_interface.c subgroups.c survey.c transcendental.c types.c variables.c
  work_items.c)
target_include_directories(gcnc_frontend SYSTEM PRIVATE ${GCNC_OUTSIDE_HEADERS})
