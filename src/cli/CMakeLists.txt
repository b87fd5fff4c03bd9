file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(skein ${sources})
add_executable(skein::program ALIAS skein)
skein_in_batches(skein)
file(GLOB starter CONFIGURE_DEPENDS starter/*)
skein_embed(skein starter_files ${CMAKE_CURRENT_SOURCE_DIR}/starter ${starter})
target_compile_definitions(skein PRIVATE SKEIN_VERSION="${PROJECT_VERSION}")
target_link_libraries(skein PRIVATE
  skein_live
  skein_packer
  skein_run
  skein_sweep
  nlohmann_json::nlohmann_json
)
# Parsing happens once, and optimising CLI11 takes longer than the rest of this folder.
set_source_files_properties(dispatch.cpp PROPERTIES COMPILE_OPTIONS -O0)
# As with the libraries, what it needs may be shipped with it.
target_link_options(skein PRIVATE LINKER:--disable-new-dtags)
set_target_properties(skein PROPERTIES
  EXPORT_NAME program RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH $ORIGIN/../lib)
