# Run by CPack: keeps out of the source archive all that is not source, as the tree now stands.

# Every build folder in the tree, whatever its name.
file(GLOB caches "${CPACK_GCNC_SOURCE_DIR}/*/CMakeCache.txt"
  "${CPACK_GCNC_SOURCE_DIR}/*/*/CMakeCache.txt")
list(TRANSFORM caches REPLACE "/CMakeCache.txt$" "")

# The tree itself may lie in a folder of any of these names, so patterns start from its root.
set(special "[][+.*?^$()|\\]")
string(REGEX REPLACE "${special}" "\\\\\\0" root "${CPACK_GCNC_SOURCE_DIR}")
list(TRANSFORM caches REPLACE "${special}" "\\\\\\0")
set(CPACK_IGNORE_FILES ${caches}
  "${root}/(\\.git|\\.cache|build[^/]*|_CPack_Packages|[a-z]+-failures)"
  "${root}/(.*/)?(__pycache__|\\.mypy_cache)"
  "${root}/[^/]*\\.(deb|tar\\.gz|o|s|spv|hsaco|bin|png|html)")
list(TRANSFORM CPACK_IGNORE_FILES REPLACE ".+" "^\\0(/|$)")
