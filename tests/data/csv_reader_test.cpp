#include "data/csv_reader.h"

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <random>

#include "base/fault.h"
#include "data/csv_writer.h"

namespace skein {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

// The table as plain CSV, or the error.
std::string reread(std::string_view bytes, const CsvOptions& options = {}) try {
  const std::vector<CsvColumn> table = read_csv(bytes, "t.csv", options);
  CsvWriter csv;
  for (const CsvColumn& column : table) csv.text(column.name);
  csv.end_row();
  for (size_t row = 0; row < table[0].values.size(); ++row) {
    for (const CsvColumn& column : table) {
      const CsvValue& value = column.values[row];
      if (const auto* text = std::get_if<std::string>(&value)) csv.text(*text);
      if (const auto* number = std::get_if<double>(&value)) csv.number(*number);
      if (const auto* truth = std::get_if<bool>(&value)) csv.boolean(*truth);
      if (value.index() == 0) csv.blank();
    }
    csv.end_row();
  }
  return csv.take();
} catch (const Fault& fault) {
  return fault.what();
}

TEST(ReadCsv, ReadsOneTableHoweverItWasSaved) {
  for (const char* saved : {
           "name,size\nZoë,1234.5\nAl,-2\n",
           "name;size\r\nZo\xEB;1234,5\r\nAl;-2",
           "\xEF\xBB\xBFname\tsize\rZoë\t1.234,5\rAl\t\u22122\r",
           "\"name\",\"size\"\n\"Zoë\",\"1,234.5\"\n\"Al\",\"-2\"\n",
           "name,size\nZoë,\"1234,5\"\nAl,-2\n",
           "\n name , size \n\n \"Zoë\" , 1.2345E+03\u00A0\n,\n  \nAl, -2.0\n,,\n",
           "Our survey\nname,size\nZoë,1234.5\nAl,-2\n",
           "\"Our\" survey, 2024\nname;size\nZoë;1 234,5\nAl;-2\n",
           "Our survey,,\n,,\n,name,size\n,Zoë,1234.5\n,Al,-2\n",
           "One\nTwo\nThree\nFour\n\nname,size,\nZoë,1234.5,\nAl,-2,\n",
           "Exported:,1 May\nname,size\nZoë,1234.5,\nAl,-2,\n",
           "# by me, today\n# name,size\nZoë,1234.5\nAl,-2\n",
           "sep=|\nname|size\nZoë|1234.5\nAl|-2\n",
       }) {
    EXPECT_EQ(reread(saved), "name,size\nZoë,1234.5\nAl,-2\n") << saved;
  }
}

TEST(ReadCsv, GivesEachColumnOneType) {
  EXPECT_EQ(reread("zip,n,ok,id\n01234,,TRUE,A1\n99999,2,false,B2\n1,inf,,7\n"),
            "zip,n,ok,id\n'01234,,true,A1\n'99999,2,false,B2\n'1,inf,,'7\n");
  EXPECT_EQ(reread("id\n9007199254740993\n"), "id\n'9007199254740993\n");
  EXPECT_EQ(reread("month\n01\n", {.numbers = {"Month"}}), "month\n1\n");
  EXPECT_EQ(reread("x\n1,5\n2\n"), "x\n1.5\n2\n");
  EXPECT_EQ(reread("Title\n\nx\n1\n"), "x\n1\n");
  EXPECT_EQ(reread(",land,2020\n0,a;b,1.250\n"), ",land,'2020\n0,\"a;b\",1.25\n");
  EXPECT_EQ(reread("a,b\n"), "a,b\n");
}

TEST(ReadCsv, NamesWhatIsAmbiguousAndAnOptionSettlesIt) {
  struct Case {
    const char* saved;
    const char* error;
    CsvOptions options;
    const char* settled;
  };
  for (const Case& each : std::vector<Case>{
           {"a;b\nx;1\ny;1.234\n",
            ":3: error: \"1.234\" could be 1.234 or 1234",
            {.decimal = ','},
            "a,b\nx,1\ny,1234\n"},
           {"a,b\nx,\"1,234\"\n", ":2: error: \"1,234\" could be 1234 or 1.234", {.decimal = '.'}, "a,b\nx,1234\n"},
           {"a;b\n1.5;1,5\n", ":2: error: \"1,5\" has a decimal comma", {.text = {"a"}}, "a,b\n'1.5,1.5\n"},
           {"a;b,c\nx;1,5\n", ":1: error: both \",\" and \";\"", {.separator = ';'}, "a,\"b,c\"\nx,1.5\n"},
           {"a,b\n1,n/a\n2,3\n", ":2: error: \"n/a\" is not a number", {.blank = {"n/a"}}, "a,b\n1,\n2,3\n"},
           {"1,2\n3,4\n", ":1: error: this line should name the columns", {.header = 0}, "'1,'2\n1,2\n3,4\n"},
           {"Title\n\nname\nAl\n", ":1: error: this line could be a title", {.header = 3}, "name\nAl\n"},
           {"by,me\n\na,b\n1,2\n", "give header = 3", {.header = 3}, "a,b\n1,2\n"},
           {"a,b\nx,1\ny,2\nTotal,3\n", ":4: error: this line looks like the total", {.last = 3}, "a,b\nx,1\ny,2\n"},
           {"a,b\nx,1\nSource: us\n", ":3: error: this line has 1 cell, but", {.last = 2}, "a,b\nx,1\n"},
       }) {
    EXPECT_THAT(reread(each.saved), HasSubstr(each.error));
    EXPECT_EQ(reread(each.saved, each.options), each.settled);
  }
}

TEST(ReadCsv, RefusesWhatIsBroken) {
  EXPECT_THAT(reread("a,b\n\"x\ny\",1\n\"z,2\n"), HasSubstr(":4: error: a quote opens here"));
  EXPECT_THAT(reread("a,b\n1,5,2,5\n3,5,4,5\n"), HasSubstr(":2: error: this line has 4 cells, but line 1 has 2"));
  EXPECT_THAT(reread("a,b\nx,y,z\nu,v,w\n"), HasSubstr(":2: error: this line has 3 cells"));
  EXPECT_THAT(reread("name\nAl\nBo, Jr\n"), HasSubstr(":3: error: this line has 2 cells"));
  EXPECT_THAT(reread("a,,c\n1,2,3\n"), HasSubstr(":2: error: \"2\" is in column 2, which has no name"));
  EXPECT_THAT(reread("a,a\n1,2\n"), HasSubstr(":1: error: two columns are named \"a\""));
  EXPECT_THAT(reread("size\n1\n", {.text = {"szie"}}), HasSubstr("Did you mean \"size\"?"));
  EXPECT_THAT(reread("a\n1\n", {.header = 9}), HasSubstr(":9: error: the header should be on this line"));
  EXPECT_THAT(reread(" \n,\n"), HasSubstr("this file is empty"));
}

TEST(ReadCsv, GivesBackWhateverWasWritten) {
  std::mt19937_64 random(1);
  const std::vector pieces{"a"s,  "é"s, "1"s, "0"s, "."s, ","s,  ";"s, "\t"s,
                           "\""s, "'"s, "="s, "-"s, " "s, "\n"s, "e"s, "true"s};
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<CsvColumn> table{{"word", {}}, {"number", {}}};
    CsvWriter csv;
    csv.text("word").text("number").end_row();
    for (auto rows = 1 + random() % 4; rows > 0; --rows) {
      std::string word;
      while (word.find_first_not_of(" \t") == std::string::npos || random() % 3 > 0)
        word += pieces[random() % pieces.size()];
      const double number = std::bit_cast<double>(random() & ~(uint64_t{1} << 52));
      csv.text(word).number(number).end_row();
      table[0].values.emplace_back(word);
      table[1].values.emplace_back(number);
    }
    const std::string saved = csv.take();
    ASSERT_EQ(read_csv(saved, "t.csv", {.text = {"word"}}), table) << saved;
  }
}

TEST(FoldedName, IgnoresCaseAndSpacing) {
  EXPECT_EQ(folded_name("Max Speed"), folded_name("max_speed"));
  EXPECT_EQ(folded_name("HÖHE Я"), "höheя");
}

}  // namespace
}  // namespace skein
