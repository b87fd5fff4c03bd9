#include "data/csv_reader.h"

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <random>

#include "base/fault.h"
#include "data/csv_number.h"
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
           "name|size\nZoë|1234,5\nAl|-2\n",
           "Our survey\nname | size\nZoë | 1234.5\nAl | -2\n",
           "% by me, today\nname,size\nZoë,1234.5\nAl,-2\n",
           "// by me; today\n// name,size\nZoë,1234.5\nAl,-2\n",
           "\"name\" \"size\"\n\"Zoë\" 1234.5\n\"Al\" -2\n",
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

TEST(ReadCsv, ReadsNumbersBetweenSpaces) {
  for (const char* saved : {
           "x y\n1.5 2\n30 -4\n",
           "# x y\n1.500000000000000000e+00 2.000000000000000000e+00\n3.0e+01 -4.0e+00\n",
           "# Made by me, today\n#   x   y\n  1.5   2\n   30  -4\n",
           "% x y\n1.5 2\n30\t-4 \n",
           "x y\n1,5 2,0\n30,0 -4,0\n",
       }) {
    EXPECT_EQ(reread(saved), "x,y\n1.5,2\n30,-4\n") << saved;
  }
  EXPECT_EQ(reread("a b c\n1  3\n4 5 6\n", {.separator = ' '}), "a,b,c\n1,,3\n4,5,6\n");
}

TEST(ReadCsv, LeavesOneColumnWhole) {
  for (const char* saved : {"Full name\nAnn Lee\nBob Ray\n", "Room name\nRoom 1\nRoom 2\n", "links\n1 2\n3 4\n",
                            "genres\nwar|crime\ncrime|drama\n", "% done\nyes\nno\n", "#\n1\n2\n"}) {
    const std::vector<CsvColumn> table = read_csv(saved, "t.csv");
    ASSERT_EQ(table.size(), 1) << saved;
    EXPECT_TRUE(std::string_view(saved).starts_with(table[0].name + "\n")) << saved;
    EXPECT_EQ(table[0].values.size(), 2) << saved;
  }
}

TEST(ReadCsv, SkipsCommentsAboveATableWithoutAHeader) {
  for (const char* saved : {
           "# Directed graph: roads\n# Nodes: 3, Edges: 2\n# From\tTo\n1\t2\n2\t3\n",
           "# edges\n1,2\n2,3\n",
           "#from,to\n\n1,2\n2,3\n",
           "%%Network\n% 2 3 3\n1 2\n2 3\n",
           "// a \"road\" list\n1;2\n2;3\n",
       }) {
    EXPECT_EQ(reread(saved, {.header = 0}), "'1,'2\n1,2\n2,3\n") << saved;
  }
  EXPECT_EQ(reread("#f00,red\n#0f0,green\n", {.header = 0}), "'1,'2\n#f00,red\n#0f0,green\n");
  EXPECT_EQ(reread("a|1,5\nb|2,5\n", {.header = 0}), "'1,'2\na,1.5\nb,2.5\n");
  EXPECT_EQ(reread("#news,5\nchat,3\n", {.header = 0}), "'1,'2\n#news,5\nchat,3\n");
  EXPECT_EQ(reread("! roads\n1,2\n! more\n2,3\n", {.header = 0, .comment = "!"}), "'1,'2\n1,2\n2,3\n");
}

TEST(ReadCsv, ReadsTheRowNamesOfR) {
  for (const char* saved : {
           "\"x\" \"who\"\n\"1\" 1.5 \"Ann\"\n\"2\" 2 \"Bo\"\n",
           "\"x\",\"who\"\n\"1\",1.5,\"Ann\"\n\"2\",2,\"Bo\"\n",
           "\"x\";\"who\"\n\"1\";1,5;\"Ann\"\n\"2\";2;\"Bo\"\n",
           "x\twho\n1\t1.5\tAnn\n2\t2\tBo\n",
           "x,who\n1,1.5,Ann\n2,2,Bo\n",
       }) {
    EXPECT_EQ(reread(saved), ",x,who\n1,1.5,Ann\n2,2,Bo\n") << saved;
  }
  EXPECT_EQ(reread("\"who\"\n\"1\" \"Lee, Ann\"\n\"2\" \"Ray, Bo\"\n"), ",who\n1,\"Lee, Ann\"\n2,\"Ray, Bo\"\n");
  EXPECT_EQ(reread("x y\n1 5 6\n2 7 8\n"), ",x,y\n1,5,6\n2,7,8\n");
  EXPECT_THAT(reread("id,size\n1,2,5\n2,3,5\n"), HasSubstr(":2: error: this line has 3 cells"));
}

TEST(ReadCsv, GivesNoVoteToWhatIsInQuotes) {
  for (const char* saved : {"id,note\n1,\"a;b\nc;d\ne;f\"\n", "id,note\n1,\"a\tb\nc\td\ne\tf\"\n",
                            "id,note\n1,\"\"\"a\"\";\n\"\"b\"\";\n\"\"c\"\"\"\n", "id,note\n1,\"a|b\nc|d\ne|f\"\n"}) {
    const std::vector<CsvColumn> table = read_csv(saved, "t.csv");
    EXPECT_EQ(table, read_csv(saved, "t.csv", {.separator = ','})) << saved;
    EXPECT_EQ(table[0].values, std::vector<CsvValue>{1.0}) << saved;
  }
}

TEST(ReadCsv, KeepsAQuotedBlankInASingleColumn) {
  EXPECT_EQ(reread("v\n1\n\"\"\n\n3\n\"\"\n"), "v\n1\n\"\"\n3\n\"\"\n");
  EXPECT_EQ(reread("\"\"\n1\n", {.header = 0}), "'1\n\"\"\n1\n");
  EXPECT_EQ(reread("a,b\n\"\"\n\"\",\"\"\n1,2\n"), "a,b\n1,2\n");
}

TEST(ReadCsv, TakesMarksForPartsOfNumbersWhereTheFileShowsIt) {
  EXPECT_EQ(reread("a,b\nx,\"2,3\"\ny,\"1,05\"\n"), "a,b\nx,2.3\ny,1.05\n");
  EXPECT_EQ(reread("a;b\nx;2,3\n"), "a,b\nx,2.3\n");
  EXPECT_EQ(reread("a,b\nx,421 878\ny,35 337\n"), "a,b\nx,421878\ny,35337\n");
  EXPECT_EQ(reread("a,b\n0.5,\"250,000\"\n"), "a,b\n0.5,250000\n");
}

TEST(ReadCsv, TellsTheWordInfFromTheNumber) {
  using Values = std::vector<CsvValue>;
  EXPECT_EQ(read_csv("state\ninf\ninf\nsus\n", "t.csv")[0].values, (Values{"inf", "inf", "sus"}));
  EXPECT_EQ(read_csv("state\n\"inf\"\n", "t.csv")[0].values, Values{"inf"});
  EXPECT_EQ(read_csv("far\ninf\n", "t.csv")[0].values, Values{HUGE_VAL});
  EXPECT_EQ(read_csv("\"far\"\n\"inf\"\n", "t.csv")[0].values, Values{HUGE_VAL});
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
           {"x y\n100 200\n310 450\n",
            ":2: error: \"100 200\" could be 2 columns or one",
            {.separator = ' '},
            "x,y\n100,200\n310,450\n"},
           {"x y\n100 200\n310 450\n", "or separator = \";\" if not", {.separator = ';'}, "x y\n100200\n310450\n"},
           {"name age\nAnn  31\nBob   4\n", "Give separator = \" \"", {.separator = ' '}, "name,age\nAnn,31\nBob,4\n"},
           {"Phone number\n555 0123\n", "could be 2 columns", {.text = {"phone_number"}}, "Phone number\n'555 0123\n"},
           {"Our teams\nname|team\nAnn|red\n",
            ":1: error: this line could be a title above",
            {.separator = '|'},
            "name,team\nAnn,red\n"},
           {"id,links\n1,\"2,3\"\n2,\"1,3\"\n",
            ":2: error: \"2,3\" could be the number 2.3 or a list",
            {.text = {"links"}},
            "id,links\n1,\"'2,3\"\n2,\"'1,3\"\n"},
           {"id,v\n1,4\n2,\"2,2\"\n", ":3: error: \"2,2\" could be the number", {.decimal = ','}, "id,v\n1,4\n2,2.2\n"},
           {"v\n\"2,2\"\n", ":2: error: \"2,2\" could be the number", {.decimal = ','}, "v\n2.2\n"},
           {"id,links\n101,102 103\n",
            ":2: error: \"102 103\" could be the number 102103",
            {.text = {"links"}},
            "id,links\n101,'102 103\n"},
           {"id,v\n1,\"101,102,103\"\n", "Give numbers = { \"v\" }", {.numbers = {"v"}}, "id,v\n1,101102103\n"},
           {"# name,team\nAnn,red\nBob,blue\n",
            ":1: error: this line could be a comment or the header",
            {.header = 1},
            "name,team\nAnn,red\nBob,blue\n"},
           {"# name, age\nAnn,NA\nBob,3\n",
            "Give header = 1 or header = 2",
            {.header = 1, .blank = {"NA"}},
            "name,age\nAnn,\nBob,3\n"},
           {"# edges\n1,2\n2,3\n", ":2: error: \"1,2\" could be two columns", {.decimal = ','}, "edges\n1.2\n2.3\n"},
           {"a,b\n1,2\n# 3\n4,5\n", ":3: error: this line looks like a comment", {.comment = "#"}, "a,b\n1,2\n4,5\n"},
           {"# us\na,b\nx,1\n# y,2\n",
            ":4: error: this line looks like a comment",
            {.comment = ""},
            "a,b\nx,1\n# y,2\n"},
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
  EXPECT_EQ(reread("size\n1\n", {.text = {"colour"}}), "t.csv:1: error: there is no column \"colour\"");
  EXPECT_THAT(reread("#from,to\na,b\n", {.header = 0}), HasSubstr(":1: error: this line could be a comment or a row"));
  EXPECT_THAT(reread("a\n1\n", {.header = 9}), HasSubstr(":9: error: the header should be on this line"));
  EXPECT_THAT(reread(" \n,\n"), HasSubstr("this file is empty"));
}

TEST(ReadCsv, GivesBackWhateverWasWritten) {
  std::mt19937_64 random(1);
  const std::vector pieces{"a"s, "é"s,  "1"s, "0"s, "."s, ","s,   ";"s,    "\t"s,  "\""s,  "'"s,      "="s,     "-"s,
                           " "s, "\n"s, "e"s, "|"s, "#"s, "234"s, "true"s, "inf"s, "nan"s, "\u2212"s, "\u00A0"s};
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<CsvColumn> table{{"word", {}}, {"number", {}}};
    CsvWriter csv;
    csv.text("word").text("number").end_row();
    for (auto rows = 1 + random() % 4; rows > 0; --rows) {
      std::string word;
      while (csv::trimmed(word).empty() || random() % 3 > 0) word += pieces[random() % pieces.size()];
      const double number = std::bit_cast<double>(random() & ~(uint64_t{1} << 52));
      csv.string(word).number(number).end_row();
      table[0].values.emplace_back(word);
      table[1].values.emplace_back(number);
    }
    const std::string saved = csv.take();
    ASSERT_EQ(read_csv(saved, "t.csv"), table) << saved;
  }
}

TEST(FoldedName, IgnoresCaseAndSpacing) {
  EXPECT_EQ(folded_name("Max Speed"), folded_name("max_speed"));
  EXPECT_EQ(folded_name("HÖHE Я"), "höheя");
  EXPECT_EQ(folded_name("ŁÓDŹ\u00A0x"), "łódźx");
  EXPECT_NE(folded_name("Maße"), folded_name("Masse"));
}

}  // namespace
}  // namespace skein
