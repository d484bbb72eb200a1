# Compiler settings that every target shares, and the way a folder joins the library.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_UNITY_BUILD OFF) # files share the names of static functions

# Inside another project, these are that project's to choose.
if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endif()

# Generated files mirror the source tree: "target/isa_ops.h" is found in either.
set(GCNC_GENERATED ${PROJECT_BINARY_DIR}/generated)
include_directories(BEFORE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include ${GCNC_GENERATED})

# Two flags of a packager's or a parent project's are undone. The simulator needs NaNs, and a static
# library can hide symbols only in ordinary objects.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
get_directory_property(given_flags COMPILE_OPTIONS)
string(APPEND given_flags " ${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}}")
if(given_flags MATCHES "-Ofast|-f[a-z-]+-math")
  # clang warns if the second flag is what ends the contraction that fast maths allows.
  add_compile_options(-ffp-contract=off -fno-fast-math)
endif()
if(given_flags MATCHES "-flto")
  add_compile_options(-fno-lto)
endif()
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_${build_type} OFF)

# Contraction would make constant folding and the simulator depend on the host.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow
  "$<$<COMPILE_LANGUAGE:C>:-Wpedantic;-Wstrict-prototypes;-Wmissing-prototypes;-Wvla>")
# gcc joins neighbouring fields into wide loads, which stall on the narrow stores just before them.
add_compile_options("$<$<C_COMPILER_ID:GNU>:$<$<COMPILE_LANGUAGE:C>:-fno-tree-slp-vectorize>>")
if(GCNC_WERROR)
  add_compile_options(-Werror)
endif()
if(GCNC_SANITIZE)
  add_compile_options(-fsanitize=${GCNC_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${GCNC_SANITIZE})
endif()

# The library is optimised as a whole, which makes it about a tenth faster: see library.cmake.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND build_type STREQUAL "RELEASE" AND NOT GCNC_SANITIZE)
  include(CheckIPOSupported)
  check_ipo_supported(RESULT GCNC_WHOLE_LIBRARY LANGUAGES C)
endif()

# Functions here are short, so it pays to inline more than gcc would. The room for that comes from
# the files that a plain compile spends no time in: text, checkers, and rare instructions.
set(GCNC_EAGER_INLINING --param=max-inline-insns-auto=80 --param=max-inline-insns-single=300
  --param=inline-unit-growth=80)
set(GCNC_COLD_FILES
  "parse|print|verify|check|syntax|text|lexer|asm_|assemble|decode|cache_key|serialize|options|"
  "transcendental|linear_algebra|code_object|kernel_|opencl|printf|link|library|groups|frame_|"
  "_calls|irreducible|_note|elf|waterfall|_atomics|_shuffles|overlaps|rounding|origin|line_table|^lines|remarks|_limits")
string(JOIN "" GCNC_COLD_FILES ${GCNC_COLD_FILES})

# gcnc_component(NAME SOURCE...): the object library gcnc_NAME, which becomes part of libgcnc.
function(gcnc_component name)
  add_library(gcnc_${name} OBJECT ${ARGN})
  add_dependencies(gcnc_${name} gcnc_isa_ops)
  if(GCNC_WHOLE_LIBRARY)
    target_compile_options(gcnc_${name} PRIVATE -flto -ffunction-sections -fdata-sections ${GCNC_EAGER_INLINING})
    set(cold ${ARGN})
    list(FILTER cold INCLUDE REGEX "${GCNC_COLD_FILES}")
    set_source_files_properties(${cold} PROPERTIES COMPILE_OPTIONS -Os)
  endif()
  set_property(GLOBAL APPEND PROPERTY GCNC_COMPONENTS gcnc_${name})
endfunction()
