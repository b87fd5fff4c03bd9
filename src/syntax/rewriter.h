#pragma once

#include <string>

#include "syntax/call_sites.h"

namespace skein::syntax {

/// Copies pieces of a chunk's source, and makes the insertions that rewrite.h describes. Use that header.
/// Order: a piece is gone through in the order of the source, and the text between insertions is copied as it stands.
class Rewriter {
 public:
  explicit Rewriter(const CallSites& sites) : sites_(sites) {}
  Rewriter(const Rewriter&) = delete;
  Rewriter& operator=(const Rewriter&) = delete;
  virtual ~Rewriter() = default;

  [[nodiscard]] std::string whole_chunk();

 protected:
  static constexpr std::string_view kHelpers =
      "local _sk_left, _sk_notes, _sk_power, _sk_start, _sk_key, _sk_length, _sk_pass = 0, ... ";
  static constexpr std::string_view kPoll =
      " _sk_left = _sk_left - 1 if _sk_left < 0 then _sk_left = _sk_notes.poll() end ";

  /// Each may write something else for a node, and say so.
  virtual bool stands_in_for(const Expression& /*node*/) { return false; }
  virtual bool stands_in_for(const Statement& /*node*/) { return false; }
  /// Source that finds the table of an assignment's target before the assignment.
  [[nodiscard]] virtual std::string table_of(const Expression& target);

  [[nodiscard]] static std::string quoted(std::string_view text);
  /// Copies the source up to an offset, and then adds `text`.
  void insert(size_t at, std::string_view text);
  void key(const Expression& value);
  /// The items of a constructor, from the key at this index of its parts.
  void items(const Expression& table, size_t from);
  void value_of_item(const Expression& table, size_t index);
  void expression(const Expression& node);
  /// The conditions and blocks of an `if`, from one on.
  void branches(const Statement& node, size_t from);
  void statement(const Statement& node);
  void block(const Block& body);

  const CallSites& sites_;
  std::string out_;
  size_t copied_ = 0;  ///< The source before this offset is in `out_`, or has been passed over.

 private:
  void replace_operator(size_t at, std::string_view text);
  void through(std::string_view helper, const Expression& value);
  void make_double(const Expression& operand);
  void function(const Function& node);
  void unmarked(const Expression& node);
  void parts_in_order(const Statement& node);
  [[nodiscard]] static std::string names_between(const Expression& start, const Expression& target);
  void assignment(const Statement& node);

  /// Of the targets of the assignments that are being copied: see Insertions. Each has the names that follow it.
  std::map<const Expression*, std::string> computed_starts_;
};

}  // namespace skein::syntax
