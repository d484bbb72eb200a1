# Finds what the build needs. The libraries need only SPIR-V Headers.

find_package(Threads REQUIRED)

# A parent project may have its own copy.
if(TARGET SPIRV-Headers::SPIRV-Headers)
  get_target_property(hints SPIRV-Headers::SPIRV-Headers INTERFACE_INCLUDE_DIRECTORIES)
  list(TRANSFORM hints REPLACE "^\\$<BUILD_INTERFACE:(.*)>$" "\\1")
else()
  set(hints "")
endif()
# They are the same for every machine, so the build machine's serve a cross-compile too.
find_path(GCNC_SPIRV_HEADERS spirv/unified1/spirv.h HINTS ${hints} PATHS /usr/include
  CMAKE_FIND_ROOT_PATH_BOTH DOC "The folder that holds spirv/unified1/spirv.h")
if(NOT EXISTS ${GCNC_SPIRV_HEADERS}/spirv/unified1/spirv.h)
  message(FATAL_ERROR "gcnc needs SPIR-V Headers. Install them (on Debian: spirv-headers), or give "
                      "-DGCNC_SPIRV_HEADERS=FOLDER, where FOLDER holds spirv/unified1/spirv.h.")
endif()

# Outside headers are reached through links, since their neighbours in /usr/include may be those of
# another C library than the target's.
set(GCNC_OUTSIDE_HEADERS ${GCNC_GENERATED}/outside)
file(MAKE_DIRECTORY ${GCNC_OUTSIDE_HEADERS})
file(CREATE_LINK ${GCNC_SPIRV_HEADERS}/spirv ${GCNC_OUTSIDE_HEADERS}/spirv SYMBOLIC)

if(GCNC_BUILD_TOOLS)
  include(${CMAKE_CURRENT_LIST_DIR}/shaderc.cmake)
endif()
