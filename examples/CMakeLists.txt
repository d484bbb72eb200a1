add_executable(run-kernel run_kernel.c)
target_link_libraries(run-kernel PRIVATE gcnc gcnc-sim)

add_executable(draw-triangle draw_triangle.c)
target_link_libraries(draw-triangle PRIVATE gcnc gcnc-sim)
