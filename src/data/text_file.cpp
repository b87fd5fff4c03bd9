#include "data/text_file.h"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <system_error>

#include "base/fault.h"
#include "data/unicode.h"

namespace skein {
namespace {

using namespace std::string_view_literals;

constexpr size_t npos = std::string_view::npos;
constexpr size_t kBufferBytes = size_t{1} << 16;

// Programs that translate line ends twice leave "\r\r\n", which is one line end.
std::string with_plain_line_ends(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  for (size_t at = text.find('\r'); at != npos; at = text.find('\r')) {
    out += text.substr(0, at);
    out += '\n';
    text.remove_prefix(at + 1);
    if (text.starts_with("\r\n")) text.remove_prefix(1);
    if (text.starts_with('\n')) text.remove_prefix(1);
  }
  out += text;
  return out;
}

int line_after(std::string_view text) {
  return 1 + static_cast<int>(std::ranges::count(with_plain_line_ends(text), '\n'));
}

// Where the first character beyond ASCII is that is UTF-8, and the first byte that is not.
struct Utf8Survey {
  size_t first_good = npos;
  size_t first_bad = npos;
};

Utf8Survey survey_utf8(std::string_view bytes) {
  Utf8Survey survey;
  size_t at = 0;
  while (at < bytes.size()) {
    if (is_ascii(bytes[at])) {
      ++at;
      continue;
    }
    const size_t length = utf8_length(bytes.substr(at));
    if (length > 0) {
      survey.first_good = std::min(survey.first_good, at);
      at += length;
    } else {
      survey.first_bad = std::min(survey.first_bad, at);
      ++at;
    }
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
  std::array<char, kBufferBytes> buffer{};
  char* from = const_cast<char*>(bytes.data());  // iconv only reads through it.
  size_t left = bytes.size();
  while (left > 0) {
    char* to = buffer.data();
    size_t room = buffer.size();
    const size_t result = iconv(opened, &from, &left, &to, &room);
    const bool stuck = result == SIZE_MAX && errno != E2BIG;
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

  constexpr size_t kSample = 4096;
  constexpr size_t kClearMajority = 8;
  const std::string_view start = bytes.substr(0, kSample);
  std::array<size_t, 2> zeros{};  // At even and at odd offsets.
  for (size_t at = 0; at < start.size(); ++at) {
    if (start[at] == '\0') ++zeros[at % 2];
  }
  const size_t half_the_characters = start.size() / 4;
  if (zeros[1] > half_the_characters && zeros[1] > zeros[0] * kClearMajority) return "UTF-16LE";
  if (zeros[0] > half_the_characters && zeros[0] > zeros[1] * kClearMajority) return "UTF-16BE";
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
  const std::string wide = wide_encoding(bytes);
  if (!wide.empty()) return converted(bytes, wide, file);

  const Utf8Survey survey = survey_utf8(bytes);
  if (survey.first_bad == npos) return std::string(bytes);
  if (survey.first_good == npos) return converted(bytes, "Windows-1252", file);
  throw Fault(fmt::format("this line is not UTF-8, though line {} is\nSave the whole file as UTF-8.",
                          line_after(bytes.substr(0, survey.first_good))),
              {file, line_after(bytes.substr(0, survey.first_bad))});
}

std::string size_text(size_t bytes) {
  constexpr size_t kMebibyte = size_t{1} << 20;
  if (bytes > 0 && bytes % kMebibyte == 0) return fmt::format("{} MiB", bytes / kMebibyte);
  return fmt::format("{} bytes", bytes);
}

}  // namespace

std::string read_file(const std::string& path, size_t limit) {
  const auto unreadable = [&] {
    return Fault("cannot read this file: " + std::generic_category().message(errno), {path});
  };
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw unreadable();

  std::string bytes;
  std::array<char, kBufferBytes> buffer{};
  while (std::feof(file.get()) == 0) {
    const size_t count = std::fread(buffer.data(), 1, buffer.size(), file.get());
    if (std::ferror(file.get()) != 0) throw unreadable();
    if (count > limit - bytes.size()) throw Fault("this file is over the limit of " + size_text(limit), {path});
    bytes.append(buffer.data(), count);
  }
  return bytes;
}

std::string decode_text(std::string_view bytes, const std::string& file, std::string_view encoding) {
  const std::string utf8 = encoding.empty() ? as_utf8(bytes, file) : converted(bytes, std::string(encoding), file);
  std::string_view text = utf8;
  while (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (text.ends_with('\x1A')) text.remove_suffix(1);  // How DOS ends a file.

  const size_t zero = text.find('\0');
  if (zero != npos) {
    throw Fault("this is not text: the line holds a zero byte", {file, line_after(text.substr(0, zero))});
  }
  return with_plain_line_ends(text);
}

std::string read_text_file(const std::string& path, size_t limit) { return decode_text(read_file(path, limit), path); }

}  // namespace skein
