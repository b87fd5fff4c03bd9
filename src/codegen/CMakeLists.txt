find_program(LLVM_CONFIG NAMES llvm-config-19 REQUIRED)
execute_process(COMMAND ${LLVM_CONFIG} --includedir OUTPUT_VARIABLE llvm_include OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND ${LLVM_CONFIG} --link-shared --libfiles OUTPUT_VARIABLE llvm_library OUTPUT_STRIP_TRAILING_WHITESPACE)

skein_room(codegen USES skein_kernels HIDES skein_device ${llvm_library})
target_include_directories(skein_codegen SYSTEM PRIVATE ${llvm_include})

# Kernels on disk are keyed by the sources of the code generator, so no other build's are ever taken for ours.
file(GLOB generator CONFIGURE_DEPENDS *.cpp *.h ../ir/spread.* ../kernels/launch.h ../platform/instruction_set.*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${generator})
set(digests "")
foreach(file IN LISTS generator)
  file(SHA1 ${file} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA1 digest "${digests}")
set_source_files_properties(llvm_tools.cpp PROPERTIES COMPILE_DEFINITIONS SKEIN_GENERATOR="${digest}")
