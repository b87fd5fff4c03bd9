# skein_embed(TARGET FUNCTION ROOT files...): builds files into TARGET, named by their paths below ROOT.
# Defines `std::span<const EmbeddedFile> skein::FUNCTION()`; see base/embedded.h.
function(skein_embed target function root)
  set(assembly "")
  set(declarations "")
  set(entries "")
  foreach(file IN LISTS ARGN)
    file(RELATIVE_PATH name ${root} ${file})
    string(MAKE_C_IDENTIFIER "skein_${function}_${name}" label)
    string(APPEND assembly ".globl ${label}, ${label}_end\n.hidden ${label}, ${label}_end\n")
    string(APPEND assembly "${label}: .incbin \"${file}\"\n${label}_end:\n")
    string(APPEND declarations "extern \"C\" const char ${label}[], ${label}_end[];\n")
    string(APPEND entries "{\"${name}\", {${label}, ${label}_end}},\n")
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[#include "base/embedded.h"
asm(R"(.pushsection .rodata
@assembly@.popsection)");
@declarations@
namespace skein {
std::span<const EmbeddedFile> @function@() {
static const EmbeddedFile files[] = {@entries@};
return files;
}
}
]])
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${ARGN}" SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${source})
endfunction()
