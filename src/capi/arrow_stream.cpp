// An ArrowTable through Arrow's C stream interface. A reader may keep any child of a schema or of an array after it has
// released the parent, so each struct has a share in the table of its own.
#include <cerrno>

#include "capi/arrow_abi.h"
#include "capi/arrow_table.h"

namespace skein::capi {
namespace {

using Table = std::shared_ptr<const ArrowTable>;

// The private data of an ArrowSchema or of an ArrowArray.
template <class Struct>
struct Holdings {
  explicit Holdings(Table table) : table(std::move(table)) {}
  Holdings(const Holdings&) = delete;
  Holdings& operator=(const Holdings&) = delete;
  ~Holdings() {
    for (Struct& each : inner) {
      if (each.release != nullptr) each.release(&each);
    }
  }

  Table table;
  std::vector<Struct> inner;  // Its children, or its dictionary.
  std::vector<Struct*> children;
  std::vector<const void*> buffers;
};

template <class Struct, class Private>
void release(Struct* released) {
  delete static_cast<Private*>(released->private_data);
  released->release = nullptr;
}

enum class Inner : uint8_t { children, dictionary };

template <class Struct>
Struct own(Struct made, std::unique_ptr<Holdings<Struct>> holdings, Inner inner) {
  if (inner == Inner::dictionary && !holdings->inner.empty()) made.dictionary = holdings->inner.data();
  if (inner == Inner::children) {
    for (Struct& child : holdings->inner) holdings->children.push_back(&child);
    made.n_children = std::ssize(holdings->children);
    made.children = holdings->children.data();
  }
  made.release = release<Struct, Holdings<Struct>>;
  made.private_data = holdings.release();
  return made;
}

ArrowSchema schema_of(const Table& table, const ArrowTable::Column& column) {
  auto holdings = std::make_unique<Holdings<ArrowSchema>>(table);
  if (column.dictionary) {
    auto of_strings = std::make_unique<Holdings<ArrowSchema>>(table);
    holdings->inner.push_back(own({.format = "u", .name = ""}, std::move(of_strings), Inner::dictionary));
  }
  // No value is null. But readers take tables of their own making to allow nulls, and join only those that agree.
  constexpr int64_t kNullable = 2;
  const ArrowSchema made{.format = column.format, .name = column.name.c_str(), .flags = kNullable};
  return own(made, std::move(holdings), Inner::dictionary);
}

ArrowSchema schema_of(const Table& table) {
  auto holdings = std::make_unique<Holdings<ArrowSchema>>(table);
  for (const ArrowTable::Column& column : table->columns()) holdings->inner.push_back(schema_of(table, column));
  return own({.format = "+s", .name = ""}, std::move(holdings), Inner::children);
}

// The first buffer of any array says which values are null, and so is left out.
ArrowArray make_array(std::unique_ptr<Holdings<ArrowArray>> holdings, size_t length,
                      std::initializer_list<const void*> buffers, Inner inner) {
  holdings->buffers.push_back(nullptr);
  holdings->buffers.insert(holdings->buffers.end(), buffers);
  const ArrowArray made{.length = static_cast<int64_t>(length),
                        .n_buffers = std::ssize(holdings->buffers),
                        .buffers = holdings->buffers.data()};
  return own(made, std::move(holdings), inner);
}

ArrowArray array_of(const Table& table, const ArrowTable::Column& column) {
  auto holdings = std::make_unique<Holdings<ArrowArray>>(table);
  if (const auto& strings = column.dictionary) {
    holdings->inner.push_back(make_array(std::make_unique<Holdings<ArrowArray>>(table), strings->offsets.size() - 1,
                                         {strings->offsets.data(), strings->text.data()}, Inner::dictionary));
  }
  return make_array(std::move(holdings), table->rows(), {column.values.get()}, Inner::dictionary);
}

ArrowArray array_of(const Table& table) {
  auto holdings = std::make_unique<Holdings<ArrowArray>>(table);
  for (const ArrowTable::Column& column : table->columns()) holdings->inner.push_back(array_of(table, column));
  return make_array(std::move(holdings), table->rows(), {}, Inner::children);
}

struct Reading {
  Table table;
  bool is_over = false;
};

Reading& reading_of(const ArrowArrayStream* stream) { return *static_cast<Reading*>(stream->private_data); }

int get_schema(ArrowArrayStream* stream, ArrowSchema* schema) try {
  *schema = schema_of(reading_of(stream).table);
  return 0;
} catch (const std::bad_alloc&) {
  return ENOMEM;
}

// An array that has been released already marks the end.
int get_next(ArrowArrayStream* stream, ArrowArray* array) try {
  Reading& reading = reading_of(stream);
  *array = reading.is_over ? ArrowArray{} : array_of(reading.table);
  reading.is_over = true;
  return 0;
} catch (const std::bad_alloc&) {
  return ENOMEM;
}

const char* get_last_error(ArrowArrayStream* /*stream*/) { return "out of memory"; }

}  // namespace

void export_stream(Table table, ArrowArrayStream* stream) {
  *stream = {.get_schema = get_schema,
             .get_next = get_next,
             .get_last_error = get_last_error,
             .release = release<ArrowArrayStream, Reading>,
             .private_data = new Reading{std::move(table)}};
}

Table table_of(const ArrowArrayStream& stream) {
  const bool is_ours = stream.release != nullptr && stream.get_next == get_next;
  return is_ours ? reading_of(&stream).table : nullptr;
}

}  // namespace skein::capi
