#include "lib/base/json.hpp"

#include <algorithm>
#include <istream>
#include <vector>

#include "lib/base/error.hpp"

namespace cubeprobe {
namespace {

// Builds a value within the limits, and offers each object in a list to `take`. The parser's own
// callback could do this, but takes quadratic time over a list of objects.
class JsonBuilder final : public nlohmann::json_sax<Json> {
 public:
  explicit JsonBuilder(
      ItemTaker take = {}, std::function<void()> on_token = [] {})
      : take_(std::move(take)), on_token_(std::move(on_token)) {}

  Json result() { return std::move(result_); }

  bool start_object(std::size_t /*size*/) override { return open(false); }
  bool start_array(std::size_t /*size*/) override { return open(true); }
  bool end_array() override { return add(std::move(close().items)); }
  bool end_object() override {
    Level level = close();
    require_different(level.keys);
    Json object = Json::object();
    auto& members = object.get_ref<Json::object_t&>();
    // An ordered_json object is a vector, which would copy its members each time that it grew.
    members.reserve(level.keys.size());
    for (std::size_t at = 0; at < level.keys.size(); ++at)
      members.emplace_back(std::move(level.keys[at]), std::move(level.items[at]));
    if (!is_taken(object)) return add(std::move(object));
    values_ = level.values_before;
    on_token_();
    return true;
  }
  bool key(std::string& key) override {
    // ordered_json looks keys up linearly, so a huge object would take quadratic time.
    constexpr std::size_t most_keys = 1000;
    if (levels_.back().keys.size() == most_keys)
      throw UsageError("an object has more than the limit of {} keys", most_keys);
    levels_.back().keys.push_back(key);
    on_token_();
    return true;
  }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    // Drop the library's error code, which opens the message in brackets.
    const std::string_view message = error.what();
    std::string cause(message.substr(message.find("] ") + 2, 300));
    // It quotes the bytes that it last read, which need not be text.
    std::ranges::replace_if(cause, [](unsigned char byte) { return byte > 127; }, '?');
    throw UsageError("not valid JSON in UTF-8: {}", cause);
  }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(std::int64_t value) override { return add(value); }
  bool number_unsigned(std::uint64_t value) override { return add(value); }
  bool number_float(double value, const std::string& /*text*/) override { return add(value); }
  bool string(std::string& value) override { return add(value); }
  bool binary(binary_t& /*value*/) override { return false; }

 private:
  struct Level {
    bool is_list = false;
    std::size_t values_before = 0;
    std::vector<std::string> keys;
    Json::array_t items;
  };

  static void require_different(const std::vector<std::string>& keys) {
    std::vector<std::string_view> sorted(keys.begin(), keys.end());
    std::ranges::sort(sorted);
    if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end())
      throw UsageError("{:?} is given twice", *twice);
  }

  bool open(bool is_list) {
    constexpr std::size_t deepest = 32;
    if (levels_.size() == deepest)
      throw UsageError("it is nested more than {} levels deep", deepest);
    levels_.push_back({is_list, values_});
    on_token_();
    return true;
  }
  Level close() {
    Level level = std::move(levels_.back());
    levels_.pop_back();
    return level;
  }
  bool add(Json value) {
    // Two bytes of text can be a value, which takes up to 100 bytes of memory.
    constexpr std::size_t most_values = 4'000'000;
    if (++values_ > most_values)
      throw UsageError("it has more than the limit of {} values", most_values);
    on_token_();
    (levels_.empty() ? result_ : levels_.back().items.emplace_back()) = std::move(value);
    return true;
  }
  bool is_taken(Json& object) {
    constexpr std::size_t deepest_offered = 3;
    if (!take_ || levels_.empty() || levels_.size() > deepest_offered || !levels_.back().is_list)
      return false;
    std::string path;
    for (const Level& level : levels_) path += level.is_list ? "[]" : "." + level.keys.back();
    return take_(path, object);
  }

  ItemTaker take_;
  std::function<void()> on_token_;
  std::size_t values_ = 0;
  std::vector<Level> levels_;
  Json result_;
};

// JSON allows DEL and the C1 controls unescaped, but a terminal would obey them.
std::string dumped(const Json& json, int indent) {
  std::string text;
  for (const char letter : json.dump(indent, ' ', false, Json::error_handler_t::replace)) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_c1 = byte >= 0x80 && byte <= 0x9f && text.back() == '\xc2';
    if (is_c1) text.pop_back();
    if (is_c1 || byte == 0x7f) {
      text += fmt::format("\\u{:04x}", byte);
    } else {
      text += letter;
    }
  }
  return text;
}

}  // namespace

Json parse_json(std::string_view text) {
  // The parser would take a NUL for the end of the text, and drop the rest.
  if (const std::size_t at = text.find('\0'); at != std::string_view::npos)
    throw UsageError("not valid JSON in UTF-8: byte {} is a NUL", at + 1);
  JsonBuilder builder;
  Json::sax_parse(text, &builder, Json::input_format_t::json, /*strict=*/true,
                  /*ignore_comments=*/true);
  return builder.result();
}

Json parse_next_json(std::istream& stream, const ItemTaker& take,
                     const std::function<void()>& on_token) {
  JsonBuilder builder(take, on_token);
  Json::sax_parse(stream, &builder, Json::input_format_t::json, /*strict=*/false,
                  /*ignore_comments=*/true);
  return builder.result();
}

std::string dump_json(const Json& json) {
  return dumped(json, 2) + "\n";
}

std::string json_line(const Json& json) {
  return dumped(json, -1);
}

}  // namespace cubeprobe
