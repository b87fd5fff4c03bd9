find_package(Boost 1.81 REQUIRED CONFIG)
find_program(NPM npm REQUIRED)

skein_room(serve USES skein_protocol HIDES Boost::headers nlohmann_json::nlohmann_json)
# The kernel does the work of a socket, and optimising Beast in full doubles the time that it takes to build.
set_source_files_properties(connection.cpp messages.cpp server.cpp stream.cpp wishes.cpp PROPERTIES COMPILE_OPTIONS -O1)

# The page is bundled in the build folder, from packages installed there, so a build never writes to the sources.
set(viewer ${PROJECT_SOURCE_DIR}/viewer)
set(work ${CMAKE_CURRENT_BINARY_DIR}/page)
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS ${viewer}/src/*)
set(page index.html main.js style.css icon.svg licences.txt)
list(TRANSFORM page PREPEND ${work}/dist/)
file(MAKE_DIRECTORY ${work})

add_custom_command(
  OUTPUT ${work}/installed
  COMMAND ${CMAKE_COMMAND} -E copy ${viewer}/package.json ${viewer}/package-lock.json .
  COMMAND ${NPM} ci --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel=error
  COMMAND ${CMAKE_COMMAND} -E touch installed
  DEPENDS ${viewer}/package.json ${viewer}/package-lock.json
  WORKING_DIRECTORY ${work}
  COMMENT "Installing the viewer's packages")
add_custom_command(
  OUTPUT ${page}
  COMMAND ${CMAKE_COMMAND} -E rm -rf src
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${viewer}/src src
  COMMAND node_modules/.bin/esbuild src/main.ts src/style.css src/index.html src/icon.svg --bundle --minify
          --target=es2022 --format=esm --loader:.html=copy --loader:.svg=copy --outdir=dist --log-level=warning
  COMMAND ${CMAKE_COMMAND} -E cat node_modules/three/LICENSE node_modules/uplot/LICENSE > dist/licences.txt
  DEPENDS ${work}/installed ${page_sources}
  WORKING_DIRECTORY ${work}
  COMMENT "Bundling the viewer")
skein_embed(skein_serve viewer_files ${work}/dist ${page})
