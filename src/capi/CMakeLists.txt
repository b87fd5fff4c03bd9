file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(skein_library SHARED ${sources})
add_library(skein::skein ALIAS skein_library)
skein_in_batches(skein_library)
target_include_directories(skein_library PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_definitions(skein_library PRIVATE SKEIN_VERSION="${PROJECT_VERSION}")
target_link_libraries(skein_library PRIVATE skein_run skein_sweep nlohmann_json::nlohmann_json)
if(SKEIN_PROGRAM)
  target_link_libraries(skein_library PRIVATE skein_live)
  set_source_files_properties(view.cpp PROPERTIES COMPILE_DEFINITIONS SKEIN_HAS_VIEWER)
endif()

# own_luajit.cpp stands in for every function that LuaJIT exports, so with --as-needed the library is not linked to it.
pkg_check_modules(own_luajit REQUIRED luajit)
list(GET own_luajit_LINK_LIBRARIES 0 luajit)
execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${luajit} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T lua[A-Za-z0-9_]+" functions "${symbols}")
list(TRANSFORM functions REPLACE " T (.+)" "EACH(\\1)")
list(JOIN functions " " functions)
file(CONFIGURE OUTPUT luajit_functions.h CONTENT "#define SKEIN_EACH_LUAJIT_FUNCTION(EACH) @functions@\n" @ONLY)
target_include_directories(skein_library PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_options(skein_library PRIVATE LINKER:--as-needed)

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
