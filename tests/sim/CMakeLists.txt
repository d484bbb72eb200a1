enable_language(CXX)
find_package(GTest REQUIRED)

add_executable(sim-tests ../unit/harness.cpp rig.c complaint_test.c device_test.c
  draw_rig.c draw_test.c image_test.c instruction_test.c poison_test.c processors_test.c
  timing_test.c)
target_link_libraries(sim-tests PRIVATE gcnc_sim_internal GTest::gtest)
gcnc_test(sim ${GCNC_BIN}/sim-tests --gtest_brief=1)

if(TARGET gcnc-run-tool)
  # A sample: LLVM takes minutes to compile the whole suite.
  gcnc_test(sim-piglit-cl ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/piglit_cl.py
    ${GCNC_BIN}/gcnc-run --every 11)
  set(first 0)
  foreach(configuration gfx803 gfx906 gfx90c gfx1030 gfx1030-wave64)
    math(EXPR first "${first} + 17")
    gcnc_test(sim-piglit-cl-${configuration} ${Python3_EXECUTABLE}
      ${CMAKE_CURRENT_SOURCE_DIR}/piglit_cl.py ${GCNC_BIN}/gcnc-run --for ${configuration}
      --first ${first} --every 90 --seeds 1)
  endforeach()
endif()
