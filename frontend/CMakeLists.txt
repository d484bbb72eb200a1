gcnc_component(frontend
  arithmetic.c atomics.c branches.c builtins.c capabilities.c composites.c constants.c convert.c
  decorations.c dominance.c entry_point.c fragment.c frontend.c functions.c glsl.c handles.c images.c
  index.c interface.c layout.c linear_algebra.c lines.c memory.c opcodes.c order.c phis.c pointers.c products.c reader.c recipe.c
  specialize.c stage_inputs.c stage_interface.c subgroups.c survey.c transcendental.c types.c variables.c
  addresses.c arguments.c groups.c kernel_constants.c kernel_images.c kernel_variables.c link.c opencl.c opencl_elementary.c opencl_floats.c
  opencl_integers.c opencl_library.c opencl_memory.c printf.c rounding.c work_items.c)
target_include_directories(gcnc_frontend SYSTEM PRIVATE ${GCNC_OUTSIDE_HEADERS})
