# libgcnc-sim. It has its own copy of support/ and target/, so that it does not need libgcnc.

add_library(gcnc_sim_objects OBJECT addressing.c alu_float.c alu_integer.c atomics.c control.c
  cross_lane.c describe.c descriptors.c device.c dispatch.c draw.c draw_clip.c draw_cover.c
  draw_pixels.c draw_registers.c draw_targets.c draw_vertices.c export.c form.c formats.c
  formatted.c hazards.c image.c interpolate.c
  kernel_launch.c memory.c msgpack.c poison.c program.c races.c reals.c scalar.c step.c
  texel.c texture.c timing.c trace.c
  vector.c waits.c wave.c workgroup.c)
target_compile_definitions(gcnc_sim_objects PRIVATE _POSIX_C_SOURCE=200809L)
# Nothing reads errno or the host's exception flags, and keeping them stops vectorisation.
target_compile_options(gcnc_sim_objects PRIVATE -fno-math-errno -fno-trapping-math)
add_dependencies(gcnc_sim_objects gcnc_target)

gcnc_library(gcnc-sim sim "Simulator of AMD GCN machine code"
  PARTS gcnc_sim_objects gcnc_support gcnc_target NEEDS Threads::Threads m)

# For programs that link gcnc_internal, whose support/ and target/ it then shares.
add_library(gcnc_sim_internal STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:gcnc_sim_objects>)
target_link_libraries(gcnc_sim_internal PUBLIC gcnc_internal Threads::Threads m)
