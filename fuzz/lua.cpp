#include "syntax/parser.h"
#include "syntax/rewrite.h"
#include "target.h"

void skein::fuzz::read(std::string_view input) {
  const auto chunk = syntax::parse("input", input);
  require(!syntax::rewrite(syntax::CallSites(*chunk, {"error"})).empty(), "a chunk is rewritten to nothing");
}
