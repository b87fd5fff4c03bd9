if(NOT SKEIN_LLVM_LIBRARY)
  find_program(LLVM_CONFIG NAMES llvm-config-19 REQUIRED)
  execute_process(COMMAND ${LLVM_CONFIG} --includedir OUTPUT_VARIABLE SKEIN_LLVM_INCLUDE OUTPUT_STRIP_TRAILING_WHITESPACE)
  execute_process(COMMAND ${LLVM_CONFIG} --link-shared --libfiles
    OUTPUT_VARIABLE SKEIN_LLVM_LIBRARY OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

skein_room(codegen USES skein_kernels HIDES skein_device ${SKEIN_LLVM_LIBRARY})
target_include_directories(skein_codegen SYSTEM PRIVATE ${SKEIN_LLVM_INCLUDE})

add_library(skein_no_codegen STATIC none/none.cpp)
target_link_libraries(skein_no_codegen PUBLIC skein_kernels)

# What the rooms above link to. A library or a program that sets the property SKEIN_NO_COMPILER gets no LLVM.
add_library(skein_back_end INTERFACE)
target_link_libraries(skein_back_end INTERFACE
  $<IF:$<BOOL:$<TARGET_PROPERTY:SKEIN_NO_COMPILER>>,skein_no_codegen,skein_codegen>)
