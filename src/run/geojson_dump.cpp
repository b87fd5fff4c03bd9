#include "run/geojson_dump.h"

#include <cctype>
#include <filesystem>

#include "protocol/geojson.h"
#include "run/whole_file.h"

namespace skein::run {

bool is_geojson(const std::string& file) {
  std::string ending = std::filesystem::path(file).extension();
  for (char& letter : ending) letter = char(std::tolower(static_cast<unsigned char>(letter)));
  return ending == ".geojson";
}

// The writer of CSV takes rows that are already made as they are, whatever they hold.
void write_geojson_dump(const std::string& file, const protocol::Frame& frame, int kind) {
  protocol::check_has_shape(*frame.schema, kind);
  write_csv_file(file, [&](CsvWriter& writer) {
    protocol::write_geojson(frame, kind, [&](std::string_view text) { writer.rows(text); });
  });
}

}  // namespace skein::run
