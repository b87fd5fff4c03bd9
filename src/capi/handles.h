#pragma once

#include <skein.h>

#include <memory>
#include <mutex>
#include <optional>

#include "capi/catalogue.h"
#include "capi/picture.h"
#include "run/session.h"

// What skein.h leaves opaque.

struct skein_simulation : skein::run::Session {
  using Session::Session;

  /// Of the simulation's present schema. Call it only while the session lends out that simulation or a frame of it.
  [[nodiscard]] const skein::capi::Catalogue& catalogue(const std::shared_ptr<const skein::protocol::Schema>& schema);
  /// No list takes every column.
  [[nodiscard]] std::unique_ptr<const skein::capi::Picture> take_picture(
      const std::optional<std::vector<std::string>>& names);
  /// As skein_record, for a file.
  void record_to(const char* file, int64_t every, int force);
  void record_as_asked(const skein_options& options);

  std::mutex view_mutex;
  std::shared_ptr<void> view;  ///< What serves the viewer, if anything does.

 private:
  std::shared_ptr<const skein::protocol::Schema> catalogued_;
  std::unique_ptr<const skein::capi::Catalogue> catalogue_;
};

struct skein_frame {
  std::unique_ptr<const skein::capi::Picture> picture;
};

struct skein_snapshot {
  skein::run::Session::Snapshot state;
};
