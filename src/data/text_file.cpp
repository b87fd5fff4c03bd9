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
#include "data/npos.h"
#include "data/unicode.h"

namespace skein {
namespace {

using namespace std::string_view_literals;

constexpr char kEndOfDosFile = '\x1A';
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

// Where the first line is that was surely saved as UTF-8. Windows-1252 can spell a character of UTF-8 by chance, as the
// end of „groß“ does, so one on a line that is otherwise invalid counts only if it is Latin-1, punctuation or a mark.
size_t first_utf8_line(std::string_view bytes) {
  constexpr std::string_view kLeadsOfThose = "\xC2\xC3\xE2\xEF";
  const auto ends_line = [](char byte) { return byte == '\n' || byte == '\r'; };
  size_t at = 0;
  while (at < bytes.size()) {
    const std::string_view rest = bytes.substr(at);
    const std::string_view line(rest.begin(), std::ranges::find_if(rest, ends_line));
    const Utf8Survey survey = survey_utf8(line);
    const bool has_utf8 = survey.first_good != npos;
    if (has_utf8 && (survey.first_bad == npos || kLeadsOfThose.find(line[survey.first_good]) != npos)) return at;
    at += line.size() + 1;
  }
  return npos;
}

// Western words are ASCII letters with accents among them. In other scripts no word has two ASCII letters running.
bool is_western(std::string_view word) {
  const auto both_ascii = [](char a, char b) { return is_ascii(a) && is_ascii(b); };
  return is_ascii(word[0]) || std::ranges::adjacent_find(word, both_ascii) != word.end();
}

// For a word that is not plainly western. One that is short ("½°"), repeats a sign ("€€€€"), or has ASCII between
// accented letters ("Åmål") may still be right.
bool is_nonsense(std::string_view word) {
  constexpr size_t kShortest = 4;
  constexpr unsigned char kFirstAccentedLetter = 0xC0;
  const auto is_sign = [](char byte) {
    return !is_ascii(byte) && static_cast<unsigned char>(byte) < kFirstAccentedLetter;
  };
  if (word.size() < kShortest || word.find_first_not_of(word[0]) == npos) return false;
  return std::ranges::none_of(word, is_ascii) || std::ranges::any_of(word, is_sign);
}

// Nearly any bytes are valid Windows-1252, so Japanese or Russian would pass as garble. This finds the first word of
// garble, unless western words outnumber those. It does not say what the encoding is.
size_t first_nonsense_in_1252(std::string_view bytes) {
  const auto in_word = [](char byte) { return !is_ascii(byte) || (byte >= '@' && byte != '|'); };
  size_t first = npos;
  size_t nonsense = 0;
  size_t western = 0;
  size_t at = 0;
  while (at < bytes.size()) {
    const std::string_view rest = bytes.substr(at);
    const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, in_word));
    if (!std::ranges::all_of(word, is_ascii)) {
      if (is_western(word)) {
        ++western;
      } else if (is_nonsense(word)) {
        ++nonsense;
        first = std::min(first, at);
      }
    }
    at += word.size() + 1;
  }
  return nonsense >= western ? first : npos;
}

// What decoding one file needs in order to refuse it.
struct Source {
  const std::string& file;
  bool has_option = false;  // Its reader takes `encoding`.

  [[noreturn]] void refuse(const std::string& cause, int line) const {
    const char* way_out = has_option ? "Save the whole file as UTF-8, or name its encoding, as in encoding = \"cp932\"."
                                     : "Save the whole file as UTF-8.";
    throw Fault(fmt::format("{}\n{}", cause, way_out), {file, line});
  }
};

std::string converted(std::string_view bytes, const std::string& encoding, const Source& source) {
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(opened) == -1) {
    throw Fault(fmt::format("there is no encoding named '{}'\n`iconv --list` names them all.", encoding),
                {source.file});
  }
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);

  std::string out;
  std::array<char, kBufferBytes> buffer{};
  const auto convert = [&](char** from, size_t* left) {
    char* to = buffer.data();
    size_t room = buffer.size();
    const size_t result = iconv(opened, from, left, &to, &room);
    const bool stuck = result == SIZE_MAX && errno != E2BIG;
    out.append(buffer.data(), to);
    if (stuck) source.refuse(fmt::format("this line is not {} text", encoding), line_after(out));
  };

  char* from = const_cast<char*>(bytes.data());  // iconv only reads through it.
  size_t left = bytes.size();
  while (left > 0) convert(&from, &left);
  convert(nullptr, nullptr);  // Some encodings hold back their last letter, in case an accent follows.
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
    throw Fault("this is not text, but a binary file: a workbook or a zip file\nSave it as CSV or as plain text.",
                {file});
  }
  if (bytes.starts_with("\x1F\x8B")) {
    throw Fault("this is not text, but a binary file: it is compressed\nUnpack it with gunzip first.", {file});
  }
}

void refuse_zero_byte(std::string_view text, const std::string& file) {
  const size_t zero = text.find('\0');
  if (zero == npos) return;
  throw Fault("this is not text, but a binary file: the line holds a zero byte",
              {file, line_after(text.substr(0, zero))});
}

// For bytes that are not UTF-8. One random byte in eleven is a control code that text has no use for.
void refuse_binary(std::string_view bytes, const std::string& file) {
  constexpr size_t kMostOneIn = 32;
  const auto is_control = [](char letter) {
    const auto byte = static_cast<unsigned char>(letter);
    return byte < '\t' || (byte > '\r' && byte < kEndOfDosFile);
  };
  refuse_zero_byte(bytes, file);
  const size_t controls = std::ranges::count_if(bytes, is_control);
  if (controls * kMostOneIn > bytes.size()) throw Fault("this is not text, but a binary file", {file});
}

std::string as_utf8(std::string_view bytes, const Source& source) {
  refuse_known_binaries(bytes, source.file);
  const std::string wide = wide_encoding(bytes);
  if (!wide.empty()) return converted(bytes, wide, source);
  const size_t first_bad = survey_utf8(bytes).first_bad;
  if (first_bad == npos) return std::string(bytes);

  refuse_binary(bytes, source.file);
  const size_t utf8_line = first_utf8_line(bytes);
  if (utf8_line != npos) {
    const int good = line_after(bytes.substr(0, utf8_line));
    const int bad = line_after(bytes.substr(0, first_bad));
    if (good == bad) source.refuse("only part of this line is UTF-8", bad);
    source.refuse(fmt::format("this line is not UTF-8, though line {} is", good), bad);
  }
  const size_t nonsense = source.has_option ? first_nonsense_in_1252(bytes) : npos;
  if (nonsense != npos) {
    source.refuse("this line is not UTF-8, and makes no sense in Windows-1252", line_after(bytes.substr(0, nonsense)));
  }
  return converted(bytes, "Windows-1252", source);
}

std::string tidied(std::string_view utf8, const std::string& file) {
  while (utf8.starts_with(kByteOrderMark)) utf8.remove_prefix(kByteOrderMark.size());
  if (utf8.ends_with(kEndOfDosFile)) utf8.remove_suffix(1);
  refuse_zero_byte(utf8, file);
  return with_plain_line_ends(utf8);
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

std::string decode_text(std::string_view bytes, const std::string& file) {
  return tidied(as_utf8(bytes, {file}), file);
}

std::string decode_data(std::string_view bytes, const std::string& file, const std::string& encoding) {
  const Source source{.file = file, .has_option = true};
  return tidied(encoding.empty() ? as_utf8(bytes, source) : converted(bytes, encoding, source), file);
}

std::string read_text_file(const std::string& path, size_t limit) { return decode_text(read_file(path, limit), path); }

}  // namespace skein
