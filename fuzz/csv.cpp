#include <array>

#include "data/csv_reader.h"
#include "target.h"

void skein::fuzz::read(std::string_view input) {
  static const std::array<CsvOptions, 5> options{{{},
                                                  {.comment = "#"},
                                                  {.header = 0, .blank = {"-"}},
                                                  {.decimal = ',', .header = 2, .last = 5},
                                                  {.separator = ' ', .numbers = {"a"}}}};
  const std::vector<CsvColumn> table = read_csv(input, "input", options[input.size() % options.size()]);
  require(!table.empty(), "a table has no columns");
  for (const CsvColumn& column : table) require(column.values.size() == table[0].values.size(), "a table is ragged");
}
