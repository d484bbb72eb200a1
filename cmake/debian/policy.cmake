# Run by CPack on the staged files: what Debian's policy asks of a package's documentation.

if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()
set(share "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share")
set(doc "${share}/doc/gcnc")

file(READ "${CPACK_RESOURCE_FILE_LICENSE}" licence)
file(REMOVE "${doc}/LICENSE")
file(CONFIGURE OUTPUT "${doc}/copyright" @ONLY CONTENT [[
@licence@
The programs may hold code of shaderc, glslang and SPIRV-Tools, linked statically. It is under the
Apache License 2.0 (/usr/share/common-licenses/Apache-2.0) and BSD licences: see the copyright files
of the packages libshaderc-dev, glslang-dev and spirv-tools.
]])

string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(CONFIGURE OUTPUT "${doc}/changelog" @ONLY CONTENT [[
gcnc (@CPACK_PACKAGE_VERSION@) unstable; urgency=medium

  * Built from the source of version @CPACK_PACKAGE_VERSION@.

 -- @CPACK_PACKAGE_CONTACT@  @date@
]])

file(GLOB pages "${share}/man/man*/*")
file(CHMOD "${doc}/copyright" "${doc}/changelog"
  PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
execute_process(COMMAND gzip -9 --no-name "${doc}/changelog" ${pages} COMMAND_ERROR_IS_FATAL ANY)
