#include "data/text_file.h"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <system_error>

#include "base/fault.h"

namespace skein {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kMark = "\xEF\xBB\xBF";

// Programs that translate line ends twice leave "\r\r\n", which is one line end.
std::string with_plain_line_ends(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  for (size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r')) {
    out.append(text.substr(0, at)) += '\n';
    text.remove_prefix(at + 1);
    if (text.starts_with("\r\n")) text.remove_prefix(1);
    if (text.starts_with('\n')) text.remove_prefix(1);
  }
  return out.append(text);
}

int line_after(std::string_view text) {
  return 1 + static_cast<int>(std::ranges::count(with_plain_line_ends(text), '\n'));
}

// The length of the UTF-8 sequence that begins `text` with a byte above 127, or 0 if it is not one.
size_t sequence_length(std::string_view text) {
  constexpr std::array<uint32_t, 5> kLeast{0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<uint8_t>(text[0]);
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  uint32_t code = lead & (0x7FU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    code = code << 6 | (next & 0x3FU);
  }
  return code >= kLeast[length] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) ? length : 0;
}

struct Utf8Survey {
  size_t first_good = std::string_view::npos;
  size_t first_bad = std::string_view::npos;
};

Utf8Survey survey_utf8(std::string_view bytes) {
  Utf8Survey survey;
  for (size_t at = 0; at < bytes.size(); ++at) {
    if (static_cast<uint8_t>(bytes[at]) < 0x80) continue;
    const size_t length = sequence_length(bytes.substr(at));
    size_t& first = length > 0 ? survey.first_good : survey.first_bad;
    first = std::min(first, at);
    at += std::max<size_t>(length, 1) - 1;
  }
  return survey;
}

std::string converted(std::string_view bytes, const std::string& encoding, const std::string& file) {
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(opened) == -1) {
    throw Fault(fmt::format("there is no encoding named '{}'\n`iconv --list` names them all.", encoding), {file});
  }
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  std::string out;
  std::array<char, 1 << 14> buffer{};
  char* from = const_cast<char*>(bytes.data());  // iconv only reads through it.
  for (size_t left = bytes.size(); left > 0;) {
    char* to = buffer.data();
    size_t room = buffer.size();
    const bool stuck = iconv(opened, &from, &left, &to, &room) == SIZE_MAX && errno != E2BIG;
    out.append(buffer.data(), to);
    if (stuck) {
      throw Fault(fmt::format("this line is not {} text\nSave the file as UTF-8.", encoding), {file, line_after(out)});
    }
  }
  return out;
}

// "" unless the bytes are UTF-16 or UTF-32. Without a mark, UTF-16 shows by the zero halves of its ASCII characters.
std::string wide_encoding(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF")) return "UTF-16BE";
  const std::string_view start = bytes.substr(0, 4096);
  std::array<size_t, 2> zeros{};
  for (size_t at = 0; at < start.size(); ++at) zeros[at % 2] += start[at] == '\0' ? 1 : 0;
  if (zeros[1] > start.size() / 4 && zeros[0] * 8 < zeros[1]) return "UTF-16LE";
  if (zeros[0] > start.size() / 4 && zeros[1] * 8 < zeros[0]) return "UTF-16BE";
  return "";
}

void refuse_known_binaries(std::string_view bytes, const std::string& file) {
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0")) {
    throw Fault("this is a workbook or a zip file, not text\nSave it as CSV or as plain text.", {file});
  }
  if (bytes.starts_with("\x1F\x8B")) throw Fault("this file is compressed\nUnpack it with gunzip first.", {file});
}

std::string as_utf8(std::string_view bytes, const std::string& file) {
  refuse_known_binaries(bytes, file);
  if (const std::string wide = wide_encoding(bytes); !wide.empty()) return converted(bytes, wide, file);
  const Utf8Survey survey = survey_utf8(bytes);
  if (survey.first_bad == std::string_view::npos) return std::string(bytes);
  if (survey.first_good == std::string_view::npos) return converted(bytes, "Windows-1252", file);
  throw Fault(fmt::format("this line is not UTF-8, though line {} is\nSave the whole file as UTF-8.",
                          line_after(bytes.substr(0, survey.first_good))),
              {file, line_after(bytes.substr(0, survey.first_bad))});
}

}  // namespace

std::string read_file(const std::string& path, size_t limit) {
  const auto unreadable = [&] {
    return Fault("cannot read this file: " + std::generic_category().message(errno), {path});
  };
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw unreadable();
  std::string bytes;
  std::array<char, 1 << 16> buffer{};
  while (std::feof(file.get()) == 0) {
    const size_t count = std::fread(buffer.data(), 1, buffer.size(), file.get());
    if (std::ferror(file.get()) != 0) throw unreadable();
    if (count > limit - bytes.size()) {
      const bool whole = limit > 0 && limit % (1 << 20) == 0;
      throw Fault(
          fmt::format("this file is over the limit of {} {}", whole ? limit >> 20 : limit, whole ? "MiB" : "bytes"),
          {path});
    }
    bytes.append(buffer.data(), count);
  }
  return bytes;
}

std::string decode_text(std::string_view bytes, const std::string& file, std::string_view encoding) {
  const std::string utf8 = encoding.empty() ? as_utf8(bytes, file) : converted(bytes, std::string(encoding), file);
  std::string_view text = utf8;
  while (text.starts_with(kMark)) text.remove_prefix(kMark.size());
  if (text.ends_with('\x1A')) text.remove_suffix(1);  // How DOS ends a file.
  if (const size_t zero = text.find('\0'); zero != std::string_view::npos) {
    throw Fault("this is not text: the line holds a zero byte", {file, line_after(text.substr(0, zero))});
  }
  return with_plain_line_ends(text);
}

std::string read_text_file(const std::string& path, size_t limit) { return decode_text(read_file(path, limit), path); }

}  // namespace skein
