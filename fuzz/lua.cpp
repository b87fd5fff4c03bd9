#include "syntax/parser.h"
#include "syntax/rewrite.h"
#include "target.h"

void skein::fuzz::read(std::string_view input) {
  require(!syntax::rewrite(*syntax::parse("input", input), {"error"}).empty(), "a chunk is rewritten to nothing");
}
