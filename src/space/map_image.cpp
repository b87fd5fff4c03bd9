// This uses libpng's classic API. The simplified one loses rows when it scales an interlaced image down from 16 bits.
#include "space/map_image.h"

#include <fmt/core.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <new>
#include <utility>

#include "base/fault.h"
#include "platform/assert.h"

namespace skein::space {
namespace {

constexpr size_t kChannels = 4;
constexpr int kFull = 255;

// Whether a pixel laid over white is darker than middle grey. The weights of the colours are those of ITU-R BT.601, in
// thousandths, so that all is done in whole numbers.
bool is_dark(const uint8_t* rgba) {
  constexpr int kWhite = kFull * 1000;
  const int luma = (299 * rgba[0]) + (587 * rgba[1]) + (114 * rgba[2]);
  const int darkness = (kWhite - luma) * rgba[3];
  return 2 * darkness > kWhite * kFull;
}

// Reads any PNG image as 8-bit sRGB with alpha.
class PngReader {
 public:
  PngReader(const std::string& name, std::string_view bytes) : name_(name), rest_(bytes) {
    png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning);
    info_ = png_create_info_struct(png_);
    if (info_ == nullptr) {
      png_destroy_read_struct(&png_, nullptr, nullptr);
      throw std::bad_alloc();
    }
    png_set_read_fn(png_, this, on_read);
  }
  PngReader(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  void read_header() {
    guarded([&] {
      png_set_benign_errors(png_, 1);  // A faulty colour profile or note is no reason to refuse a map.
      png_read_info(png_, info_);
    });
  }

  [[nodiscard]] size_t width() const { return png_get_image_width(png_, info_); }
  [[nodiscard]] size_t height() const { return png_get_image_height(png_, info_); }

  // Once, after `read_header`.
  [[nodiscard]] std::vector<uint8_t> read_pixels() {
    const size_t row_bytes = width() * kChannels;
    std::vector<uint8_t> pixels(row_bytes * height());
    std::vector<png_bytep> rows(height());
    for (size_t row = 0; row < rows.size(); ++row) rows[row] = &pixels[row * row_bytes];

    guarded([&] {
      png_set_expand(png_);  // A palette, a transparent colour, and greys of under 8 bits.
      png_set_gray_to_rgb(png_);
      png_set_scale_16(png_);
      png_set_add_alpha(png_, kFull, PNG_FILLER_AFTER);
      // A gamma that the file states is honoured. Without one, the file is sRGB at any depth.
      png_set_alpha_mode_fixed(png_, PNG_ALPHA_PNG, PNG_DEFAULT_sRGB);
      png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
      SKEIN_ASSERT(png_get_rowbytes(png_, info_) == row_bytes);
      png_read_image(png_, rows.data());
    });
    return pixels;
  }

 private:
  // libpng reports an error by longjmp, which runs no destructors. So `calls` may make nothing that has one.
  template <typename Calls>
  void guarded(const Calls& calls) {
    if (setjmp(png_jmpbuf(png_)) != 0) {
      throw Fault(fmt::format("the image is cut off or damaged ({})", message_.data()), {name_});
    }
    calls();
  }

  static void on_error(png_structp png, png_const_charp message) {
    auto& kept = static_cast<PngReader*>(png_get_error_ptr(png))->message_;
    std::string_view(message).copy(kept.data(), kept.size() - 1);
    png_longjmp(png, 1);
  }

  static void on_warning(png_structp /*png*/, png_const_charp /*message*/) {}

  static void on_read(png_structp png, png_bytep into, size_t count) {
    std::string_view& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
    if (count > rest.size()) png_error(png, "it ends too soon");
    std::copy_n(rest.begin(), count, into);
    rest.remove_prefix(count);
  }

  static constexpr size_t kLongestMessage = 128;

  const std::string& name_;
  std::string_view rest_;
  std::array<char, kLongestMessage> message_{};
  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
};

}  // namespace

MapFile read_map_image(const std::string& name, std::string_view bytes) {
  PngReader png(name, bytes);
  png.read_header();
  if (std::cmp_greater(std::max(png.width(), png.height()), kLongestMapSide)) {
    throw Fault(fmt::format("the image is {} by {} pixels, but a map's side is at most {}\nScale the image down.",
                            png.width(), png.height(), kLongestMapSide),
                {name});
  }

  const std::vector<uint8_t> pixels = png.read_pixels();
  const size_t area = png.width() * png.height();
  MapFile map{static_cast<int>(png.width()), static_cast<int>(png.height()), std::vector<uint8_t>(area)};
  for (size_t i = 0; i < area; ++i) map.blocked[i] = is_dark(&pixels[i * kChannels]) ? 1 : 0;
  return map;
}

}  // namespace skein::space
