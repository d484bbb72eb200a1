# How objects become a public library: shared, static, and described to pkg-config.

# The tables hold thousands of names. Packed, their relocations take 100 KB less.
include(CheckCSourceCompiles)
include(CMakePushCheckState)
cmake_push_check_state(RESET)
set(CMAKE_REQUIRED_LINK_OPTIONS -Wl,--fatal-warnings,-z,pack-relative-relocs)
check_c_source_compiles("#include <features.h>
  int main(void) { _Static_assert(__GLIBC_PREREQ(2, 36), \"the loader reads them\"); }"
  GCNC_PACKED_RELOCATIONS)
cmake_pop_check_state()

# gcnc_merge_objects(TARGET OUTPUT INPUT...): TARGET links the object libraries INPUT into the one
# ordinary object OUTPUT. Link-time optimisation is done here, and not again for every program.
function(gcnc_merge_objects target output)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  separate_arguments(flags NATIVE_COMMAND "${CMAKE_C_COMPILER_ARG1} ${CMAKE_C_FLAGS}")
  if(CMAKE_C_COMPILER_TARGET AND CMAKE_C_COMPILE_OPTIONS_TARGET)
    list(APPEND flags ${CMAKE_C_COMPILE_OPTIONS_TARGET}${CMAKE_C_COMPILER_TARGET})
  endif()
  if(GCNC_WHOLE_LIBRARY)
    list(APPEND flags -fPIC -flto=auto -flinker-output=nolto-rel -ffunction-sections -fdata-sections)
  elseif(CMAKE_C_COMPILER_ID MATCHES "Clang")
    list(APPEND flags -fno-lto -fno-sanitize=all -Qunused-arguments) # or it adds their runtimes
  endif()
  add_custom_command(OUTPUT ${output} DEPENDS ${ARGN} ${objects}
    COMMAND ${CMAKE_C_COMPILER} ${flags} -r -nostdlib -o ${output} ${objects}
    COMMENT "Merging the objects of ${target}" COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${target} DEPENDS ${output})
endfunction()

# gcnc_static_library(NAME MERGED): NAME-static. Hidden symbols still clash in a static link, so
# those of the merged object become local. The linker would discard a section group that it has met
# elsewhere, and with it a symbol that is now local, so groups are dissolved.
function(gcnc_static_library name merged)
  set(sealed ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  add_custom_command(OUTPUT ${sealed} DEPENDS ${name}-merged ${merged}
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden --remove-section=.group ${merged} ${sealed}
    COMMENT "Hiding the internal symbols of lib${name}.a" VERBATIM)
  add_library(${name}-static STATIC ${sealed})
endfunction()

function(gcnc_install_pkg_config name description libraries)
  set(folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${folder} OUTPUT_VARIABLE prefix)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
    OUTPUT_VARIABLE libdir)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
    OUTPUT_VARIABLE includedir)
  list(TRANSFORM libraries REPLACE "^[a-z]+$" "-l\\0")
  list(TRANSFORM libraries REPLACE "Threads::Threads" "-pthread")
  list(JOIN libraries " " libraries)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/library.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# gcnc_library(NAME EXPORT_NAME DESCRIPTION PARTS object_library... [NEEDS library...]):
# libNAME.so as gcnc::EXPORT_NAME, and libNAME.a as gcnc::EXPORT_NAME-static. Leaves the files that
# the first is linked from in GCNC_OBJECTS.
function(gcnc_library name export_name description)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "PARTS;NEEDS")
  set(merged ${CMAKE_CURRENT_BINARY_DIR}/${name}-merged.o)
  gcnc_merge_objects(${name}-merged ${merged} ${arg_PARTS})

  if(GCNC_WHOLE_LIBRARY)
    set(objects ${merged})
    add_library(${name} SHARED ${objects})
    add_dependencies(${name} ${name}-merged)
    # That object keeps a copy of each function for the tools, even if all its calls were inlined.
    target_link_options(${name} PRIVATE LINKER:--gc-sections)
  else()
    list(TRANSFORM arg_PARTS REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
    add_library(${name} SHARED ${objects})
  endif()
  set(GCNC_OBJECTS ${objects} PARENT_SCOPE)
  set_target_properties(${name} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
  if(GCNC_PACKED_RELOCATIONS)
    target_link_options(${name} PRIVATE LINKER:-z,pack-relative-relocs)
  endif()

  set(variants ${name})
  if(CMAKE_OBJCOPY AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    gcnc_static_library(${name} ${merged})
    list(APPEND variants ${name}-static)
  else()
    message(STATUS "No objcopy, or the target is not ELF: leaving out lib${name}.a")
  endif()

  foreach(variant IN LISTS variants)
    string(REPLACE ${name} ${export_name} exported ${variant})
    add_library(gcnc::${exported} ALIAS ${variant})
    set_target_properties(${variant} PROPERTIES OUTPUT_NAME ${name} EXPORT_NAME ${exported}
      LINKER_LANGUAGE C)
    target_include_directories(${variant} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${variant} PRIVATE ${arg_NEEDS})
  endforeach()
  if(GCNC_INSTALL)
    install(TARGETS ${variants} EXPORT gcnc INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    gcnc_install_pkg_config(${name} ${description} "${arg_NEEDS}")
  endif()
endfunction()
