# Run by CPack: keeps out of the source archive all that is not source, as the tree now stands.

set(root "${CPACK_GCNC_SOURCE_DIR}")

# Build folders of any name, earlier packages, and whatever git ignores.
file(GLOB builds RELATIVE "${root}" "${root}/*/CMakeCache.txt" "${root}/*/*/CMakeCache.txt")
file(GLOB packages RELATIVE "${root}" "${root}/gcnc[-_]*.deb" "${root}/gcnc-*.tar.*")
execute_process(COMMAND git ls-files --others --ignored --exclude-standard --directory
  WORKING_DIRECTORY "${root}" OUTPUT_VARIABLE ignored OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
string(REPLACE "\n" ";" ignored "${ignored}")
list(REMOVE_ITEM ignored "./") # the whole tree, if it was unpacked inside another repository
set(paths .git .cache _CPack_Packages ${builds} ${packages} ${ignored})
list(TRANSFORM paths REPLACE "/(CMakeCache.txt)?$" "")

# CPack wants patterns. They start from the root, which may itself lie in a folder of these names.
list(TRANSFORM paths PREPEND "${root}/")
list(TRANSFORM paths REPLACE "[][+.*?^$()|\\]" "\\\\\\0")
list(TRANSFORM paths REPLACE ".+" "^\\0(/|$)")
set(CPACK_IGNORE_FILES ${paths} /__pycache__/)
