# libskein and libskein-runtime share all of this folder, but for the file that knows of the viewer.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/view.cpp$")
add_library(skein_capi OBJECT ${sources})
skein_in_batches(skein_capi)
skein_small(skein_capi EXCEPT arrow_table.cpp direct_column.cpp picture.cpp)
target_include_directories(skein_capi PRIVATE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(skein_capi PRIVATE SKEIN_VERSION="${PROJECT_VERSION}")
target_link_libraries(skein_capi PUBLIC skein_run skein_sweep nlohmann_json::nlohmann_json)

# own_luajit.cpp stands in for every function that LuaJIT exports, so with --as-needed the library is not linked to it.
pkg_check_modules(own_luajit REQUIRED luajit)
list(GET own_luajit_LINK_LIBRARIES 0 luajit)
execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${luajit} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T lua[A-Za-z0-9_]+" functions "${symbols}")
list(TRANSFORM functions REPLACE " T (.+)" "EACH(\\1)")
list(JOIN functions " " functions)
file(CONFIGURE OUTPUT luajit_functions.h CONTENT "#define SKEIN_EACH_LUAJIT_FUNCTION(EACH) @functions@\n" @ONLY)

# skein_c_library(TARGET NAME FILE): libFILE.so, which other projects know as skein::NAME.
function(skein_c_library target name file)
  add_library(${target} SHARED view.cpp)
  add_library(skein::${name} ALIAS ${target})
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
  target_link_libraries(${target} PRIVATE skein_capi)

  # Worker threads outlive simulations, so the library's code must stay in memory once it is loaded. What it needs may
  # be shipped beside it, and only the old sort of search path also serves what those libraries need in turn.
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(${target} PRIVATE LINKER:--as-needed LINKER:--gc-sections LINKER:--disable-new-dtags
    LINKER:--version-script=${exports} LINKER:--exclude-libs,ALL LINKER:--no-undefined LINKER:-z,nodelete
    LINKER:-z,pack-relative-relocs)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${file}
    EXPORT_NAME ${name}
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    BUILD_RPATH $ORIGIN
    INSTALL_RPATH $ORIGIN
    LINK_DEPENDS ${exports})
endfunction()

skein_c_library(skein_library skein skein)
if(SKEIN_PROGRAM)
  target_link_libraries(skein_library PRIVATE skein_live)
  target_compile_definitions(skein_library PRIVATE SKEIN_HAS_VIEWER)
endif()

skein_c_library(skein_runtime_library runtime skein-runtime)
set_target_properties(skein_runtime_library PROPERTIES SKEIN_NO_COMPILER ON)
