skein_room(kernels USES skein_lower HIDES skein_data nlohmann_json::nlohmann_json)
skein_small(skein_kernels EXCEPT launcher.cpp)

# Kernels on disk and in packs are keyed by the sources of the code generator, so no other build's are taken for ours.
file(GLOB generator CONFIGURE_DEPENDS
  ../codegen/*.cpp ../codegen/*.h ../ir/spread.* launch.h ../platform/instruction_set.*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${generator})
set(digests "")
foreach(file IN LISTS generator)
  file(SHA1 ${file} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA1 digest "${digests}")
string(SUBSTRING ${digest} 0 16 digest)
set_source_files_properties(release.cpp PROPERTIES COMPILE_DEFINITIONS SKEIN_RELEASE="${PROJECT_VERSION}+${digest}")
