# The Vulkan driver. It links to the two shared libraries, so it can reach only what they export.
find_package(Vulkan 1.3 QUIET)
if(NOT Vulkan_FOUND OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  message(STATUS "No Vulkan 1.3 headers, or not a 64-bit host: leaving out the Vulkan driver")
  return()
endif()
foreach(folder vulkan vk_video)
  file(CREATE_LINK ${Vulkan_INCLUDE_DIR}/${folder} ${GCNC_OUTSIDE_HEADERS}/${folder} SYMBOLIC)
endforeach()

add_library(gcnc-vulkan MODULE base.c buffer.c capture.c command_buffer.c descriptor_pool.c
  descriptor_update.c device.c dispatch.c executables.c features.c formats.c image.c
  image_commands.c instance.c launch.c loader.c memory.c module_facts.c pipeline.c pipeline_cache.c
  pipeline_layout.c processors.c properties.c query.c queue.c record.c script.c set_layout.c sync.c
  views.c)
target_compile_definitions(gcnc-vulkan PRIVATE _POSIX_C_SOURCE=200809L
  VERSION_MAJOR=${PROJECT_VERSION_MAJOR} VERSION_MINOR=${PROJECT_VERSION_MINOR}
  VERSION_PATCH=${PROJECT_VERSION_PATCH})
target_link_libraries(gcnc-vulkan PRIVATE gcnc gcnc-sim Threads::Threads m)
target_include_directories(gcnc-vulkan SYSTEM PRIVATE ${GCNC_OUTSIDE_HEADERS})
set_target_properties(gcnc-vulkan PROPERTIES INSTALL_RPATH $ORIGIN)

# A manifest names its library relative to itself. It is where no loader looks unasked.
function(gcnc_write_manifest file library_folder)
  set(library_path ${library_folder}/libgcnc-vulkan.so)
  configure_file(gcnc_icd.json.in ${file} @ONLY)
endfunction()

set_target_properties(gcnc-vulkan PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
gcnc_write_manifest(${PROJECT_BINARY_DIR}/share/gcnc/gcnc_icd.json ../../lib)

if(GCNC_INSTALL)
  file(RELATIVE_PATH installed ${CMAKE_INSTALL_FULL_DATADIR}/gcnc ${CMAKE_INSTALL_FULL_LIBDIR})
  gcnc_write_manifest(installed/gcnc_icd.json ${installed})
  install(TARGETS gcnc-vulkan LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/installed/gcnc_icd.json
    DESTINATION ${CMAKE_INSTALL_DATADIR}/gcnc)
endif()
