# The install tree, which can be moved, and the Debian package made from it.
include(CMakePackageConfigHelpers)

install(TARGETS skein_library skein_runtime_library EXPORT skein LIBRARY DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)
install(EXPORT skein NAMESPACE skein:: FILE skein-targets.cmake DESTINATION lib/cmake/skein)
write_basic_package_version_file(skein-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/skein-config.cmake cmake/skein-pack.cmake ${PROJECT_BINARY_DIR}/skein-config-version.cmake
  DESTINATION lib/cmake/skein)

foreach(name IN ITEMS skein skein-runtime)
  file(CONFIGURE OUTPUT ${name}.pc @ONLY CONTENT [[prefix=${pcfiledir}/../..

Name: @name@
Description: @PROJECT_DESCRIPTION@
Version: @PROJECT_VERSION@
Cflags: -I${prefix}/include
Libs: -L${prefix}/lib -l@name@
]])
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION lib/pkgconfig)
endforeach()

if(NOT SKEIN_PROGRAM)
  return()
endif()

install(TARGETS skein EXPORT skein RUNTIME DESTINATION bin)
set(leftovers REGEX "/(__pycache__|build|[^/]*\\.egg-info)$" EXCLUDE)
install(DIRECTORY python/src/skein DESTINATION lib/python3/dist-packages ${leftovers})
# The program carries the Lua library and the viewer inside it. This copy of the first is for reading.
install(DIRECTORY examples lua DESTINATION share/skein ${leftovers})
install(DIRECTORY docs DESTINATION share/doc/skein)
install(FILES README.md DESTINATION share/doc/skein OPTIONAL)

# The notices of what is compiled in.
set(licences share/doc/skein/licences)
install(FILES ${PROJECT_BINARY_DIR}/src/serve/page/dist/licences.txt DESTINATION ${licences} RENAME viewer.txt)
foreach(package IN ITEMS libboost1.81-dev libcli11-dev librandom123-dev libxxhash-dev nlohmann-json3-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  install(FILES ${notice} DESTINATION ${licences} RENAME ${package}.txt OPTIONAL)
endforeach()

# Pairs: what `skein generate` is asked for, and where that belongs.
set(generated
  man share/man/man1/skein.1
  bash share/bash-completion/completions/skein
  zsh share/zsh/vendor-completions/_skein
  fish share/fish/vendor_completions.d/skein.fish)
while(generated)
  list(POP_FRONT generated what path)
  cmake_path(GET path PARENT_PATH folder)
  cmake_path(GET path FILENAME name)
  set(file ${PROJECT_BINARY_DIR}/skein.${what})
  add_custom_command(OUTPUT ${file} DEPENDS skein COMMAND skein generate ${what} > ${file})
  list(APPEND generated_files ${file})
  install(FILES ${file} DESTINATION ${folder} RENAME ${name})
endwhile()
add_custom_target(skein_generated ALL DEPENDS ${generated_files})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The Skein project")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The skein program with its viewer, the C library, the Python package and the examples.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3, python3-cffi, python3-numpy, python3-pandas, python3-tqdm, python3-zstandard, xdg-utils")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libgdal32, openmpi-bin")
  include(CPack)
endif()
