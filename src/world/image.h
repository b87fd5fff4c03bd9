#pragma once

#include <map>
#include <memory>

#include "world/blocks.h"
#include "world/world.h"

namespace skein::world {

/// A world between two ticks, just as it lies in memory. Immutable.
struct Image {
  struct Field {
    std::vector<Block> columns;
    /// Of a string field: the text of each number in it. The pool may give those numbers to others meanwhile.
    std::shared_ptr<const std::map<int32_t, std::string>> texts;
  };
  struct Kind {
    world::Kind::State state;
    double next_id = 1;
    Block ids;
    Block slots;
    Block order;  ///< Null while rows are in the order of their ids.
    Block free_slots;
    std::vector<Field> fields;
  };

  std::vector<Kind> kinds;
};

/// Makes images of one world, and puts it back to them. Both copy only what differs from the image that was last made
/// or restored, which the versions of the kinds and fields tell.
/// Failure: both throw std::bad_alloc. `restore` has then changed nothing.
class Imager {
 public:
  explicit Imager(World& world) : world_(world) {}

  [[nodiscard]] Image take();
  /// The image must be of a world with the same kinds and fields. Versions go on rising, so no index looks fresh.
  void restore(const Image& image);

 private:
  /// The versions at which a kind was as `last_` has it.
  struct Stamps {
    uint64_t members = UINT64_MAX;
    uint64_t layout = UINT64_MAX;
    std::vector<uint64_t> fields;
  };

  void take_members(const Kind& kind);
  void take_field(const Field& field, Image::Field& image);
  void restore_members(Kind& kind, const Image::Kind& image);
  void restore_field(Field& field, const Image::Field& image);
  void make_places();
  void note_versions(const Kind& kind);

  World& world_;
  BlockCopier copier_;
  Image last_;
  std::vector<Stamps> stamps_;  ///< By kind.
};

}  // namespace skein::world
