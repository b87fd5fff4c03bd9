#include "space/map_file.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "base/fault.h"

namespace skein::space {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::string with_header(const std::string& rows) { return "type octile\nheight 2\nwidth 4\nmap\n" + rows; }

std::string refusal(const std::string& name, const std::string& bytes) {
  try {
    (void)read_map(name, bytes);
  } catch (const Fault& fault) {
    return fault.what();
  }
  return "accepted";
}

struct Image {
  int width = 0;
  int depth = 0;
  int colour = 0;
  int interlace = PNG_INTERLACE_NONE;
  double gamma = 0;          ///< 0 for none stated.
  bool transparent = false;  ///< Black is, or parts of the palette are.
  std::vector<png_color> palette{{255, 255, 255}, {0, 0, 0}, {255, 255, 0}, {0, 0, 128}};
  std::vector<std::vector<uint8_t>> rows;
};

std::string png(Image image) {
  std::string bytes;
  png_structp writer = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(writer);
  const auto append = [](png_structp from, png_bytep data, size_t size) {
    static_cast<std::string*>(png_get_io_ptr(from))->append(data, data + size);
  };
  png_set_write_fn(writer, &bytes, append, [](png_structp) {});
  png_set_IHDR(writer, info, image.width, image.rows.size(), image.depth, image.colour, image.interlace, 0, 0);
  if (image.gamma > 0) png_set_gAMA(writer, info, image.gamma);
  if (image.colour == PNG_COLOR_TYPE_PALETTE) {
    png_set_PLTE(writer, info, image.palette.data(), static_cast<int>(image.palette.size()));
  }
  const std::array<png_byte, 2> alphas{0, 200};
  png_color_16 black{};
  if (image.transparent) png_set_tRNS(writer, info, alphas.data(), alphas.size(), &black);

  std::vector<png_bytep> rows;
  for (std::vector<uint8_t>& row : image.rows) rows.push_back(row.data());
  png_set_rows(writer, info, rows.data());
  png_write_png(writer, info, PNG_TRANSFORM_IDENTITY, nullptr);
  png_destroy_write_struct(&writer, &info);
  return bytes;
}

/// An image whose rows are all `row`. A palette is white, black, yellow and navy.
std::string png(int width, int height, int depth, int colour, const std::vector<uint8_t>& row,
                int interlace = PNG_INTERLACE_NONE) {
  Image image{.width = width, .depth = depth, .colour = colour, .interlace = interlace};
  image.rows.assign(height, row);
  return png(image);
}

/// Noise, with some black in each row.
Image random_image(int colour, int depth, std::mt19937& random) {
  constexpr int kSide = 37;
  constexpr size_t kWidestPixel = 8;
  const auto byte = [&] { return static_cast<uint8_t>(random()); };
  Image image{.width = kSide, .depth = depth, .colour = colour};
  image.palette.resize(size_t{1} << std::min(depth, 8));
  for (png_color& entry : image.palette) entry = {byte(), byte(), byte()};
  image.palette[1] = {};
  image.palette[0] = {255, 255, 255};
  image.rows.assign(kSide, std::vector<uint8_t>(kSide * kWidestPixel));
  for (std::vector<uint8_t>& row : image.rows) std::generate(row.begin() + depth / 2, row.end(), byte);
  return image;
}

/// The walls by libpng's simplified API, which is right for images that are not interlaced.
std::vector<uint8_t> walls_by_simplified_api(const std::string& bytes) {
  png_image image{.version = PNG_IMAGE_VERSION};
  EXPECT_TRUE(png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()));
  image.format = PNG_FORMAT_RGBA;
  image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  std::vector<std::array<uint8_t, 4>> pixels(size_t{image.width} * image.height);
  EXPECT_TRUE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr));

  std::vector<uint8_t> walls;
  for (const auto& [red, green, blue, alpha] : pixels) {
    const int darkness = 255'000 - (299 * red) - (587 * green) - (114 * blue);
    walls.push_back(2 * darkness * alpha > 255'000 * 255 ? 1 : 0);
  }
  return walls;
}

void expect_same_walls_interlaced_or_not(Image image) {
  SCOPED_TRACE(testing::Message() << "colour type " << image.colour << ", depth " << image.depth << ", gamma "
                                  << image.gamma << ", transparent " << image.transparent);
  const std::vector<uint8_t> walls = walls_by_simplified_api(png(image));
  EXPECT_THAT(walls, testing::Contains(0));
  if (!image.transparent) {
    EXPECT_THAT(walls, testing::Contains(1));
  }
  EXPECT_EQ(read_map("a.png", png(image)).blocked, walls);
  image.interlace = PNG_INTERLACE_ADAM7;
  EXPECT_EQ(read_map("a.png", png(image)).blocked, walls);
}

TEST(MapFile, ReadsTextHoweverItWasSaved) {
  for (const std::string& text : std::vector<std::string>{
           with_header(".GS@\nOTW.\n"),
           with_header(".GS@\nOTW."),
           with_header(".GS@ \nOTW.\t\n\n \n\r\n"),
           "type octile\r\nheight 2\r\nwidth 4\r\nmap\r\n.GS@\r\nOTW.\r\n\r\n",
           "type octile\rheight 2\rwidth 4\rmap\r.GS@\rOTW.\r",
           "\xef\xbb\xbf\nType Octile\nwidth\t4\n height  2\nMAP\n.GS@\nOTW.\n",
       }) {
    const MapFile map = read_map("a.map", text);
    EXPECT_EQ(map.width, 4) << text;
    EXPECT_EQ(map.height, 2) << text;
    EXPECT_THAT(map.blocked, ElementsAre(0, 0, 0, 1, 1, 1, 1, 0)) << text;
  }
}

TEST(MapFile, RefusesBadTextWithFileAndLine) {
  for (const auto& [text, report] : std::vector<std::pair<std::string, std::string>>{
           {"", "a.map:1: error: the map is cut off before its first row"},
           {with_header("....\n"), "a.map:6: error: the map is cut off after 1 of its 2 rows"},
           {with_header("....\n.."), "a.map:6: error: the map is cut off: this row has 2 letters"},
           {with_header("...\n....\n"), "a.map:5: error: this row has 3 letters, but the width is 4"},
           {with_header("....\r\n.....\r\n"), "a.map:6: error: this row has 5 letters"},
           {with_header("....\n\n....\n"), "a.map:6: error: this row has 0 letters"},
           {with_header("....\n..x.\n"), "a.map:6: error: unknown letter 'x' in column 3"},
           {with_header("\x1b...\n....\n"), "a.map:5: error: unknown letter '\\x1b' in column 1"},
           {with_header("....\n....\n\n....\n"), "a.map:8: error: the map has more rows than its height of 2"},
           {"type hex\n", "a.map:1: error: 'type hex' does not belong"},
           {"height 2\nmap\n", "a.map:2: error: the header gives no width"},
           {"height 2\nheight 3\n", "a.map:2: error: the header gives the height twice"},
           {"height 0\n", "a.map:1: error: the height must be a whole number from 1 to 8192, not '0'"},
           {"height 2.5\n", "a.map:1: error: the height must be"},
           {"width 8193\n", "a.map:1: error: the width must be"},
           {"width 99999999999999999999\n", "a.map:1: error: the width must be"},
       }) {
    EXPECT_THAT(refusal("a.map", text), StartsWith(report));
  }
}

TEST(MapFile, ReadsDarkPixelsAsWallsInEveryKindOfImage) {
  for (const std::string& image : {
           png(4, 2, 1, PNG_COLOR_TYPE_GRAY, {0b1010'0000}),
           png(4, 2, 8, PNG_COLOR_TYPE_GRAY, {255, 0, 128, 127}),
           png(4, 2, 8, PNG_COLOR_TYPE_GRAY, {255, 0, 128, 127}, PNG_INTERLACE_ADAM7),
           png(4, 2, 16, PNG_COLOR_TYPE_GRAY, {255, 255, 0, 255, 130, 0, 125, 0}),
           png(4, 2, 16, PNG_COLOR_TYPE_GRAY, {255, 255, 0, 255, 130, 0, 125, 0}, PNG_INTERLACE_ADAM7),
           png(4, 2, 2, PNG_COLOR_TYPE_PALETTE, {0b00'01'10'11}),
           png(4, 2, 8, PNG_COLOR_TYPE_GRAY_ALPHA, {0, 0, 0, 255, 0, 100, 0, 200}),
           png(4, 2, 8, PNG_COLOR_TYPE_RGB, {255, 255, 255, 0, 0, 0, 0, 255, 0, 0, 0, 255}),
       }) {
    const MapFile map = read_map("a.png", image);
    EXPECT_EQ(map.width, 4);
    EXPECT_THAT(map.blocked, ElementsAre(0, 1, 0, 1, 0, 1, 0, 1));
  }
}

TEST(MapFile, GivesTheSameWallsForEveryFormOfImage) {
  const std::vector<std::pair<int, std::vector<int>>> forms{{PNG_COLOR_TYPE_GRAY, {1, 2, 4, 8, 16}},
                                                            {PNG_COLOR_TYPE_PALETTE, {1, 2, 4, 8}},
                                                            {PNG_COLOR_TYPE_RGB, {8, 16}},
                                                            {PNG_COLOR_TYPE_GRAY_ALPHA, {8, 16}},
                                                            {PNG_COLOR_TYPE_RGB_ALPHA, {8, 16}}};
  std::mt19937 random(1);
  for (const auto& [colour, depths] : forms) {
    for (const int depth : depths) {
      for (const double gamma : {0.0, 1 / 2.2, 1 / 1.8, 1.0}) {
        Image image = random_image(colour, depth, random);
        image.gamma = gamma;
        expect_same_walls_interlaced_or_not(image);
        image.transparent = (colour & PNG_COLOR_MASK_ALPHA) == 0;
        if (image.transparent) expect_same_walls_interlaced_or_not(image);
      }
    }
  }
}

TEST(MapFile, RefusesBadImages) {
  const std::string whole = png(4, 2, 8, PNG_COLOR_TYPE_GRAY, {255, 0, 128, 127});
  constexpr size_t kEndChunk = 12;
  for (size_t size = 4; size < whole.size() - kEndChunk; ++size) {
    EXPECT_THAT(refusal("a.png", whole.substr(0, size)), StartsWith("a.png: error: the image is cut off")) << size;
  }
  EXPECT_THAT(refusal("a.png", png(1, kLongestMapSide + 1, 8, PNG_COLOR_TYPE_GRAY, {0})),
              HasSubstr("1 by 8193 pixels, but a map's side is at most 8192"));
  EXPECT_THAT(refusal("a.PNG", "GIF89a"), StartsWith("a.PNG: error: this is not a PNG image"));
}

}  // namespace
}  // namespace skein::space
