#include "data/text_file.h"

#include <gmock/gmock.h>

#include <cmath>

#include "base/fault.h"
#include "data/csv_writer.h"

namespace skein {
namespace {

using namespace std::string_view_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

auto faults_with(const char* text) { return ThrowsMessage<Fault>(HasSubstr(text)); }

TEST(DecodeText, GivesTheSameTextForEveryEncodingAndLineEnd) {
  for (const std::string_view bytes : {"é€\nb\n"sv, "\xEF\xBB\xBFé€\r\nb\r\n"sv, "é€\rb\r"sv, "é€\r\r\nb\n\x1A"sv,
                                       "\xE9\x80\r\nb\r\n"sv, "\xFF\xFE\xE9\0\xAC\x20\r\0\n\0b\0\n\0"sv,
                                       "\xFE\xFF\0\xE9\x20\xAC\0\n\0b\0\n"sv, "\xE9\0\xAC\x20\n\0b\0\n\0"sv}) {
    EXPECT_EQ(decode_text(bytes, "a.txt"), "é€\nb\n");
  }
  EXPECT_EQ(decode_data("\x8E", "a.txt", "macintosh"), "é");
  EXPECT_EQ(decode_text("", "a.txt"), "");
}

TEST(DecodeText, NamesTheLineOfWhatItCannotRead) {
  const auto decoding = [](std::string_view bytes) { return [=] { return decode_text(bytes, "a.txt"); }; };
  EXPECT_THAT(decoding("é\nb\n\xE9\n"), faults_with("a.txt:3: error: this line is not UTF-8, though line 1 is"));
  EXPECT_THAT(decoding("abcdefgh\rb\0"sv), faults_with("a.txt:2: error: this is not text"));
  EXPECT_THAT(decoding("\xFF\xFE\n\0b"sv), faults_with("a.txt:2: error: this line is not UTF-16LE"));
  EXPECT_THAT(decoding("PK\x03\x04"), faults_with("workbook"));
}

TEST(DecodeText, CallsABinaryFileBinary) {
  for (const std::string_view bytes :
       {"\x89PNG\r\n\x1A\n\0\0\0\rIHDR\xC3\xA9"sv, "\xC3\xA9\n\xFF\x01\x02\x81"sv, "\x1F\x8B"sv}) {
    EXPECT_THAT([&] { return decode_text(bytes, "a.txt"); }, faults_with("binary file"));
  }
}

TEST(DecodeData, KeepsTheLastLetter) { EXPECT_EQ(decode_data("name\nLan", "a.txt", "windows-1258"), "name\nLan"); }

TEST(DecodeData, ReadsWindows1252ThatHoldsUtf8ByChance) {
  EXPECT_EQ(decode_data("wort\n\x84gro\xDF\x93\n", "a.txt", ""), "wort\n„groß“\n");
  EXPECT_EQ(decode_data("\xAB\xA0th\xE9\xA0\xBB", "a.txt", ""), "«\u00A0thé\u00A0»");
  EXPECT_EQ(decode_data("\x80\x80\x80\x80,\xC5m\xE5l,\xB5g,\xE9t\xE9", "a.txt", ""), "€€€€,Åmål,µg,été");
  EXPECT_THAT([] { return decode_data("Zoë,Jos\xE9", "a.txt", ""); }, faults_with("only part of this line is UTF-8"));
}

TEST(DecodeData, AsksForTheEncodingOfOtherScripts) {
  struct Case {
    const char* bytes;
    const char* encoding;
    const char* text;
  };
  for (const Case& each :
       {Case{"name\n\x93\x63\x92\x86", "cp932", "name\n田中"},
        Case{"name\n\x8E\x52\x93\x63", "shift_jis", "name\n山田"}, Case{"name\n\xD5\xC5\xC8\xFD", "gbk", "name\n张三"},
        Case{"name\n\xC8\xE2\xE0\xED", "windows-1251", "name\nИван"}}) {
    EXPECT_THAT([&] { return decode_data(each.bytes, "a.txt", ""); },
                ThrowsMessage<Fault>(testing::AllOf(HasSubstr("a.txt:2: error"), HasSubstr("encoding ="))));
    EXPECT_EQ(decode_data(each.bytes, "a.txt", each.encoding), each.text);
  }
  // A model has no such option, and its comments may be in any script.
  EXPECT_EQ(decode_text("-- \xC8\xE2\xE0\xED", "a.lua"), "-- Èâàí");
}

TEST(ReadFile, KeepsToItsLimit) {
  EXPECT_THAT(read_file(SKEIN_SOURCE_DIR "/CMakeLists.txt"), HasSubstr("project(skein"));
  EXPECT_THAT([] { return read_file(SKEIN_SOURCE_DIR "/CMakeLists.txt", 10); },
              faults_with("over the limit of 10 bytes"));
  EXPECT_THAT([] { return read_file("/dev/zero", 1 << 20); }, faults_with("over the limit of 1 MiB"));
  EXPECT_THAT([] { return read_file(SKEIN_SOURCE_DIR); }, faults_with("Is a directory"));
  EXPECT_THAT([] { return read_file("absent.csv"); }, faults_with("absent.csv: error: cannot read"));
}

TEST(CsvWriter, KeepsStringsTextAndNumbersExact) {
  CsvWriter csv;
  csv.text("plain").text("=1+1").text("a,\"b\"").text("007").text("'tis").text("'-x").text("E2").end_row();
  csv.number(0.1).number(-0.0).number(std::nullopt).number(-NAN).integer(-7).boolean(true).end_row();
  csv.blank().end_row();
  EXPECT_EQ(csv.take(), "plain,'=1+1,\"a,\"\"b\"\"\",'007,'tis,''-x,E2\n0.1,-0,,nan,-7,true\n\"\"\n");
}

TEST(CsvWriter, ReportsAFullDisk) {
  CsvWriter csv("/dev/full");
  csv.integer(1).end_row();
  EXPECT_THAT([&] { csv.close(); }, faults_with("No space left on device"));
}

}  // namespace
}  // namespace skein
