#include "lib/io/formats/archive.hpp"

#include <array>

#include "support/catch.hpp"

namespace cubeprobe::formats {
namespace {

enum class Colour { red, green };
constexpr std::array<std::string_view, 2> colour_names{"red", "green"};

struct Lamp {
  std::string name;
  unsigned watts = 40;
  std::string maker;
  std::vector<std::optional<double>> readings;
  std::optional<Colour> colour;
  bool is_lit = false;
  double hours = 0;
};

void lamp_fields(const Archive& json, Lamp& lamp) {
  json.required("name", lamp.name);
  json.optional("label.watts", lamp.watts).expect(lamp.watts > 0, "at least 1");
  json.nullable("label.maker", lamp.maker);
  json.derived("label.milliwatts", lamp.watts * 1000);
  json.optional("readings", lamp.readings, positive);
  json.optional("colour", lamp.colour, OneOf{colour_names});
  json.optional("lit", lamp.is_lit);
  json.only_if(lamp.is_lit).required("use.hours", lamp.hours);
}

Lamp read_lamp(std::string_view text) {
  const Json json = parse_json(text);
  return read_as<Lamp>(JsonField(json), lamp_fields);
}

TEST_CASE("a list of fields writes its keys in order, with null for what is unknown") {
  CHECK(json_line(written(Lamp{"a"}, lamp_fields)) ==
        R"({"name":"a","label":{"watts":40,"maker":null,"milliwatts":40000},"readings":[],)"
        R"("colour":null,"lit":false,"use":null})");
}

TEST_CASE("a list of fields reads what it wrote") {
  const std::string text =
      R"({"name":"a","label":{"watts":5,"maker":"m","milliwatts":5000},"readings":[1.5,null],)"
      R"("colour":"green","lit":true,"use":{"hours":2.5}})";
  CHECK(json_line(written(read_lamp(text), lamp_fields)) == text);
}

TEST_CASE(
    "a list of fields ignores unknown and derived keys, and keeps defaults for missing ones") {
  const Lamp lamp = read_lamp(R"({"name": "a", "new": 1, "label": {"milliwatts": []}, "use": 3})");
  CHECK(lamp.watts == 40);
  CHECK_FALSE(lamp.colour);
}

TEST_CASE("a list of fields names the path of a bad value") {
  CHECK_THROWS_WITH(read_lamp("{}"), "name is missing or null, and must be a string");
  CHECK_THROWS_WITH(read_lamp(R"({"name": "a", "label": 3})"), "label must be an object, not 3");
  CHECK_THROWS_WITH(read_lamp(R"({"name": "a", "label": {"watts": 0}})"),
                    "label.watts must be at least 1, not 0");
  CHECK_THROWS_WITH(read_lamp(R"({"name": "a", "readings": [1, -1]})"),
                    mentions("readings[1] must be a number from"));
  CHECK_THROWS_WITH(read_lamp(R"({"name": "a", "colour": "blue"})"),
                    mentions("colour must be one of red"));
  CHECK_THROWS_WITH(read_lamp(R"({"name": "a", "lit": true})"), mentions("use.hours is missing"));
}

}  // namespace
}  // namespace cubeprobe::formats
