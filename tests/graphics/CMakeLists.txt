set(python ${Python3_EXECUTABLE})

add_executable(draw-code draw_code.c ../sim/draw_rig.c)
target_link_libraries(draw-code PRIVATE gcnc_sim_internal)
gcnc_test(graphics-llvm ${python} ${CMAKE_CURRENT_SOURCE_DIR}/llvm_draws.py ${GCNC_BIN}/draw-code)

if(NOT TARGET gcnc-run-tool)
  return()
endif()

gcnc_test(graphics-example ${python} ${CMAKE_CURRENT_SOURCE_DIR}/example.py)
gcnc_test(graphics-random ${python} ${CMAKE_CURRENT_SOURCE_DIR}/random_fragments.py 1 60)
gcnc_test(graphics-real ${python} ${CMAKE_CURRENT_SOURCE_DIR}/real_pairs.py
  "--only=glsl/(pbrbasic|shadowmapping/filtered|parallax|ssao/composition|bloom/skybox)")
