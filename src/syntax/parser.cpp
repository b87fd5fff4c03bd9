#include "syntax/parser.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/fault.h"
#include "data/unicode.h"
#include "syntax/grammar.h"

namespace skein::syntax {
namespace {

std::string tidied(std::string_view source) {
  if (source.starts_with(kByteOrderMark)) source.remove_prefix(kByteOrderMark.size());
  // A first line such as `#!/usr/bin/env skein` keeps its line end, so that lines keep their numbers.
  if (source.starts_with('#')) source.remove_prefix(std::min(source.find_first_of("\r\n"), source.size()));

  std::string text;
  text.reserve(source.size());
  for (size_t i = 0; i < source.size(); ++i) {
    if (source.substr(i).starts_with("\r\n")) continue;
    text += source[i] == '\r' ? '\n' : source[i];
  }
  return text;
}

}  // namespace

Parser::Nested::Nested(Parser& parser) : parser_(parser) {
  ++parser.depth_;
  if (parser.depth_ > kMaxNesting) parser.fail(fmt::format("code nests more than {} deep", kMaxNesting));
}

void Parser::file() {
  function_ = &chunk_.functions.emplace_back(Function{.chunk = &chunk_, .varargs = true});
  function_->body = block();
  if (token_.kind != Token::Kind::end) fail("the end of the file expected");
}

std::unique_ptr<Chunk> parse(std::string name, std::string_view source, Author author) {
  auto chunk = std::make_unique<Chunk>(Chunk{std::move(name), tidied(source), author});
  try {
    Parser(*chunk).file();
  } catch (Fault& fault) {
    fault.source_line = chunk->line_text(fault.place.line);
    throw;
  }
  return chunk;
}

}  // namespace skein::syntax
