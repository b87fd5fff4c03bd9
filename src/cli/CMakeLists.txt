file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(skein_cli OBJECT ${sources})
file(GLOB starter CONFIGURE_DEPENDS starter/*)
skein_embed(skein_cli starter_files ${CMAKE_CURRENT_SOURCE_DIR}/starter ${starter})
target_compile_definitions(skein_cli PRIVATE SKEIN_VERSION="${PROJECT_VERSION}")
target_link_libraries(skein_cli PUBLIC
  skein_engine
  skein_record
  skein_serve
  skein_sweep
  nlohmann_json::nlohmann_json
)
# Parsing happens once, and optimising CLI11 takes longer than the rest of this folder.
set_source_files_properties(dispatch.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(EXISTS ${PROJECT_SOURCE_DIR}/src/engine/simulation.cpp)
  add_executable(skein)
  target_link_libraries(skein PRIVATE skein_cli)
  set_target_properties(skein PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
