# gcnc-gen, which compiles the tables to C. The library waits for it, so it builds its own support/.
set(sources main.c source.c isa_read.c isa_read_layouts.c isa_write.c rules_read.c rules_write.c)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(support arena.c diag.c text.c vec.c)
list(TRANSFORM support PREPEND ${PROJECT_SOURCE_DIR}/support/)

# It runs on the build machine, so a cross-compile builds it with that machine's compiler.
if(GCNC_GENERATOR)
  if(NOT EXISTS ${GCNC_GENERATOR})
    message(FATAL_ERROR "GCNC_GENERATOR is ${GCNC_GENERATOR}, which does not exist.")
  endif()
  add_executable(gcnc-gen IMPORTED GLOBAL)
  set_target_properties(gcnc-gen PROPERTIES IMPORTED_LOCATION ${GCNC_GENERATOR})
elseif(CMAKE_CROSSCOMPILING)
  find_program(GCNC_HOST_C_COMPILER NAMES $ENV{CC_FOR_BUILD} cc gcc clang NO_CMAKE_FIND_ROOT_PATH
    DOC "A C compiler whose programs run on the build machine")
  if(NOT GCNC_HOST_C_COMPILER)
    message(FATAL_ERROR "A cross-compile needs -DGCNC_HOST_C_COMPILER=COMPILER for the build "
                        "machine, or -DGCNC_GENERATOR=PATH, the bin/gcnc-gen of a build for it.")
  endif()
  set(program ${CMAKE_CURRENT_BINARY_DIR}/host-gcnc-gen)
  file(GLOB headers *.h ${PROJECT_SOURCE_DIR}/support/*.h ${PROJECT_SOURCE_DIR}/ir/ops.def)
  add_custom_command(OUTPUT ${program} DEPENDS ${sources} ${support} ${headers}
    COMMAND ${GCNC_HOST_C_COMPILER} -std=c11 -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include
      -o ${program} ${sources} ${support}
    COMMENT "Building gcnc-gen for the build machine" VERBATIM)
  add_custom_target(gcnc_host_gen DEPENDS ${program})
  add_executable(gcnc-gen IMPORTED GLOBAL)
  set_target_properties(gcnc-gen PROPERTIES IMPORTED_LOCATION ${program})
  add_dependencies(gcnc-gen gcnc_host_gen)
else()
  add_executable(gcnc-gen ${sources} ${support})
endif()

set(tables layouts.isa scalar.isa vector.isa memory.isa)
list(TRANSFORM tables PREPEND ${PROJECT_SOURCE_DIR}/target/tables/)
set(outputs ${GCNC_GENERATED}/target/isa_ops.h ${GCNC_GENERATED}/target/isa_tables.inc)
file(MAKE_DIRECTORY ${GCNC_GENERATED}/target)
add_custom_command(OUTPUT ${outputs} COMMAND gcnc-gen isa ${outputs} ${tables}
  DEPENDS gcnc-gen ${tables} COMMENT "Generating the instruction tables" VERBATIM)
add_custom_target(gcnc_isa_ops DEPENDS ${outputs})

# gcnc_generate(COMMAND FILE OUTPUT): compiles FILE, a path from the calling folder, to an .inc of
# its name among that folder's generated files.
function(gcnc_generate command file output)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  cmake_path(GET file FILENAME name)
  set(generated ${GCNC_GENERATED}/${folder}/${name}.inc)
  file(MAKE_DIRECTORY ${GCNC_GENERATED}/${folder})
  add_custom_command(OUTPUT ${generated}
    COMMAND gcnc-gen ${command} ${generated} ${CMAKE_CURRENT_SOURCE_DIR}/${file}
    DEPENDS gcnc-gen ${file} COMMENT "Compiling ${folder}/${file}" VERBATIM)
  set(${output} ${generated} PARENT_SCOPE)
endfunction()
