file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(skein_library SHARED ${sources})
add_library(skein::skein ALIAS skein_library)
target_include_directories(skein_library PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_definitions(skein_library PRIVATE SKEIN_VERSION="${PROJECT_VERSION}")
target_link_libraries(skein_library PRIVATE skein_run nlohmann_json::nlohmann_json)

# Worker threads outlive simulations, so the library's code must stay in memory once it is loaded.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(skein_library PRIVATE
  LINKER:--version-script=${exports} LINKER:--exclude-libs,ALL LINKER:--no-undefined LINKER:-z,nodelete)
set_target_properties(skein_library PROPERTIES
  OUTPUT_NAME skein
  EXPORT_NAME skein
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  LINK_DEPENDS ${exports})
