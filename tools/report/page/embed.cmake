# Writes OUTPUT, a C file that holds the page with its style and SCRIPTS in place.

file(READ ${CMAKE_CURRENT_LIST_DIR}/page.html page)
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.css style)
foreach(name IN LISTS SCRIPTS)
  file(READ ${name} text)
  string(APPEND script "${text}\n")
endforeach()
string(CONFIGURE "${page}" page @ONLY)
string(HEX "${page}" bytes)
string(REGEX REPLACE ".." "0x\\0," bytes ${bytes})
file(WRITE ${OUTPUT} "const unsigned char report_page[] = {${bytes}0};\n")
