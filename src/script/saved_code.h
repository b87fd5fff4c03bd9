#pragma once

#include "graph/graph.h"
#include "script/code.h"

namespace skein::script {

/// Throws the Fault for a graph that no run of this model could have had.
[[noreturn]] void refuse_state(std::string_view how);

/// Finds the code that the closures and frames of one graph name.
/// Failure: all throw Fault for a node that names none.
class SavedCode {
 public:
  using Files = std::unordered_map<uint64_t, const Code::File*>;

  struct Frame {
    const Code::File& file;
    const syntax::CallSite& site;
    const syntax::FramePlan& plan;
  };

  /// `files` remembers them by the identities of their nodes.
  SavedCode(const graph::Graph& graph, Code& code, Files& files) : graph_(graph), code_(code), files_(files) {}

  [[nodiscard]] const Code::File& file_of(const graph::Node& code) const;
  [[nodiscard]] const syntax::Function& function_of(const graph::Node& closure) const;
  /// Nothing for one of the engine's.
  [[nodiscard]] std::optional<Frame> frame(const graph::Node& frame) const;
  /// The frames of a mind or a coroutine, the outermost first.
  [[nodiscard]] std::vector<const graph::Node*> stack_of(const graph::Node& thing) const;
  /// The value of a closure's or a frame's variable. That of a shared one refers to its node.
  [[nodiscard]] graph::Value variable(const graph::Node& code, std::string_view key, bool is_shared) const;

 private:
  [[nodiscard]] static size_t place_of(const graph::Node& code);

  const graph::Graph& graph_;
  Code& code_;
  Files& files_;
};

}  // namespace skein::script
