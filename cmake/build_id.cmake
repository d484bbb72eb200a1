# Writes OUTPUT, a C file that holds one hash of the files in OBJECTS.

foreach(object IN LISTS OBJECTS)
  file(SHA256 ${object} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 hash ${hashes})
file(WRITE ${OUTPUT} "const char build_id[] = \"${hash}\";\n")
