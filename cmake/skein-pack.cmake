# skein_add_pack(NAME MODEL file.lua OUTPUT folder [OPTIONS options...]): the target NAME, which has `skein build` make
# that folder whenever a file of the model changes. See docs/shipping.md.
# SKEIN_BUILDER names the program to run. It is needed where this project's own cannot run, as in a cross build.
function(skein_add_pack name)
  cmake_parse_arguments(PARSE_ARGV 1 pack "" "MODEL;OUTPUT" "OPTIONS")
  if(NOT pack_MODEL OR NOT pack_OUTPUT OR pack_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Write skein_add_pack(${name} MODEL file.lua OUTPUT folder [OPTIONS options...])")
  endif()
  cmake_path(ABSOLUTE_PATH pack_MODEL BASE_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} NORMALIZE)
  cmake_path(ABSOLUTE_PATH pack_OUTPUT BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} NORMALIZE)

  if(NOT SKEIN_BUILDER AND TARGET skein::program AND NOT CMAKE_CROSSCOMPILING)
    set(builder $<TARGET_FILE:skein::program>)
  else()
    find_program(SKEIN_BUILDER skein REQUIRED)
    set(builder ${SKEIN_BUILDER})
  endif()
  set(target x86-64)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    set(target arm64)
  endif()
  set(compiler ${CMAKE_C_COMPILER})
  if(NOT compiler)
    set(compiler ${CMAKE_CXX_COMPILER})
  endif()

  set(depfile ${CMAKE_CURRENT_BINARY_DIR}/${name}.d)
  add_custom_command(OUTPUT ${pack_OUTPUT}/skein.pack
    COMMAND ${builder} build ${pack_MODEL} -o ${pack_OUTPUT} --target ${target} --cc ${compiler} --depfile ${depfile}
            ${pack_OPTIONS}
    DEPENDS ${builder} ${pack_MODEL}
    DEPFILE ${depfile}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Packing ${pack_MODEL}"
    VERBATIM)
  add_custom_target(${name} ALL DEPENDS ${pack_OUTPUT}/skein.pack)
endfunction()

# skein_install_runtime(DESTINATION folder): installs libskein-runtime, and all that it needs beyond the C and C++
# libraries, side by side.
function(skein_install_runtime)
  cmake_parse_arguments(PARSE_ARGV 0 runtime "" "DESTINATION" "")
  if(NOT runtime_DESTINATION OR runtime_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Write skein_install_runtime(DESTINATION folder)")
  endif()
  # It loads LuaJIT by itself, so that is not among the libraries that it names.
  find_library(SKEIN_LUAJIT libluajit-5.1.so.2 HINTS ${skein_DIR}/../.. REQUIRED)
  set(directories "")
  if(CMAKE_CROSSCOMPILING)
    set(directories ${CMAKE_SYSROOT}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} ${CMAKE_SYSROOT}/lib/${CMAKE_LIBRARY_ARCHITECTURE})
  endif()
  string(CONFIGURE [[
    set(runtime "$<TARGET_SONAME_FILE:skein::runtime>")
    file(GET_RUNTIME_DEPENDENCIES LIBRARIES "${runtime}" RESOLVED_DEPENDENCIES_VAR needed DIRECTORIES @directories@
      PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc[+][+])[.]so")
    file(INSTALL "${runtime}" "@SKEIN_LUAJIT@" ${needed}
      DESTINATION "${CMAKE_INSTALL_PREFIX}/@runtime_DESTINATION@" FOLLOW_SYMLINK_CHAIN)
  ]] code @ONLY)
  install(CODE "${code}")
endfunction()
