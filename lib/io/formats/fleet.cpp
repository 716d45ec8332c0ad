#include "lib/io/formats/fleet.hpp"

#include "lib/base/json.hpp"
#include "lib/base/text.hpp"
#include "lib/io/formats/platform.hpp"
#include "lib/io/formats/report.hpp"
#include "lib/io/words/fleet.hpp"
#include "lib/report/report.hpp"

namespace cubeprobe::formats {
namespace {

void roll_entry_fields(const Archive& json, RollEntry& node) {
  json.required("host", node.host);
  json.required("status", node.status, OneOf{node_outcome_names});
  json.nullable("reason", node.reason);
  json.nullable("file", node.file);
  json.nullable("label", node.label);
  json.nullable("reported_at", node.reported_at, timestamp);
}

void roll_fields(const Archive& json, Roll& roll) {
  json.derived("schema_version", unsigned{report_schema_version});
  json.required("created_at", roll.created_at, timestamp);
  json.nullable("problem", roll.problem);
  json.required("nodes", roll.nodes, roll_entry_fields);
}

// Whether it is a fleet's document with this key. A report or a baseline may have any unknown key.
bool is_of_fleet(const Json& json, const char* key) {
  return json.contains(key) && !json.contains("results") && !json.contains("reports");
}

Json distribution_to_json(const fleet::Distribution& result) {
  Json limits = Json::object();
  for (const fleet::SlowLimit& limit : result.limits)
    limits[std::string(name_of(limit.against))] = limit.bound;
  return {{"id", result.id.text()},
          {"unit", result.unit},
          {"higher_is_better", result.higher_is_better},
          {"nodes", result.values.size()},
          {"median", or_null(result.median)},
          {"spread", or_null(result.spread)},
          {"baseline", or_null(result.baseline)},
          {"slow_as_a_whole", result.slow_as_a_whole},
          {"detectable", or_null(result.detectable)},
          {"limits", limits}};
}

Json group_to_json(const fleet::Group& group, std::size_t number) {
  Json json{{"group", number},
            {"model", words::model_of(group)},
            {"hardware", group.facts},
            {"label", or_null(group.kind.label)},
            {"method_version", group.kind.method},
            {"workload", group.kind.workload},
            {"nodes", group.nodes},
            {"too_small", group.too_small},
            {"baseline_reports", group.baseline_reports},
            {"notes", words::notes_on(group)},
            {"record_again",
             {{"results", Json::array()},
              {"hosts", group.record_again.older_hosts},
              {"baseline", group.record_again.older_baseline}}},
            {"differences", Json::array()},
            {"results", Json::array()}};
  for (const Quantity& result : group.record_again.results)
    json["record_again"]["results"].push_back(result.id.text());
  for (const auto& [what, values] : group.differences) {
    Json each = Json::array();
    for (const auto& [value, hosts] : values) each.push_back({{"value", value}, {"hosts", hosts}});
    json["differences"].push_back({{"what", what}, {"values", each}});
  }
  for (const fleet::Distribution& result : group.results)
    json["results"].push_back(distribution_to_json(result));
  return json;
}

void add_document(fleet::FleetInventory& inventory, Document document,
                  const std::filesystem::path& file) {
  const Json& json = document.json;
  if (is_of_fleet(json, "outliers")) return;  // It is what `fleet report` wrote.
  if (is_of_fleet(json, "nodes")) {
    inventory.add(read_roll(json));
    return;
  }
  const Saved saved = read_saved(std::move(document), file);
  for (const Report& report : saved.reports) inventory.add(fleet::node_of(report));
  if (const auto& check = saved.comparison; check && saved.reports.empty())
    inventory.add(
        fleet::BareVerdict{check->host, check->created_at, check->verdict(), check->summary});
}

}  // namespace

Roll read_roll(const Json& document) {
  const JsonField root(document);
  require_known_schema(root);
  return read_as<Roll>(root, roll_fields);
}

std::string roll_to_text(const Roll& roll) {
  return dump_json(written(roll, roll_fields));
}

bool is_fleet_report(const std::filesystem::path& file) {
  bool found = false;
  try {
    for_each_document(file,
                      [&](const Document& each) { found = is_of_fleet(each.json, "outliers"); });
  } catch (const UsageError&) {
    return false;
  }
  return found;
}

fleet::FleetInventory load_fleet(std::span<const std::filesystem::path> paths) {
  for (const std::filesystem::path& path : paths) {
    if (std::error_code error; path != "-" && std::filesystem::status(path, error).type() ==
                                                  std::filesystem::file_type::not_found) {
      throw UsageError("can't read {:?}: {}", path.string(), error.message());
    }
  }
  fleet::FleetInventory inventory;
  Listing listing = list_files(paths, roll_extension);
  // A file such as node7.json.xz is surely a report, and may be that of a faulty node.
  const auto unread = std::ranges::stable_partition(listing.others, [](const auto& file) {
    return lower_case(file.filename().string()).find(".json") == std::string::npos;
  });
  std::ranges::copy(unread, std::back_inserter(listing.files));
  listing.others.erase(unread.begin(), unread.end());
  warn_of_others(listing);
  for (const std::filesystem::path& file : listing.files) {
    try {
      for_each_document(
          file, [&](Document document) { add_document(inventory, std::move(document), file); });
    } catch (const UsageError& error) {
      inventory.add(fleet::DamagedFile{file.string(), error.what()});
    }
  }
  if (!inventory.has_hosts()) {
    if (!inventory.last_problem().empty()) {
      throw UsageError("the last fleet run gave no report: {}",
                       printable(inventory.last_problem()));
    }
    throw UsageError("{}", inventory.damaged().empty() ? "the files hold no report"
                                                       : inventory.damaged().front().error);
  }
  return inventory;
}

std::string fleet_json(const fleet::Fleet& fleet) {
  Json json{{"schema_version", report_schema_version}, {"verdict", name_of(fleet.verdict())},
            {"summary", words::summary_of(fleet)},     {"created_at", fleet.created_at},
            {"problem", or_null(fleet.problem)},       {"error", or_null(fleet.error)}};
  for (const char* const list : {"outliers", "missing", "stale", "damaged", "groups", "nodes"})
    json[list] = Json::array();
  for (const fleet::Outlier& outlier : fleet.outliers) {
    json["outliers"].push_back({{"host", outlier.host},
                                {"id", outlier.id.text()},
                                {"change", outlier.change()},
                                {"value", outlier.value},
                                {"unit", outlier.unit},
                                {"against", name_of(outlier.limit.against)},
                                {"reference", outlier.limit.reference},
                                {"group", outlier.group}});
  }
  for (const auto& [file, error] : fleet.damaged)
    json["damaged"].push_back({{"file", file}, {"error", error}});
  for (const fleet::Group& group : fleet.groups) {
    const std::size_t number = json["groups"].size() + 1;
    json["groups"].push_back(group_to_json(group, number));
  }
  for (const fleet::NodeVerdict& node : fleet.nodes) {
    if (node.health() == fleet::Health::missing) json["missing"].push_back(node.host);
    if (node.health() == fleet::Health::stale) json["stale"].push_back(node.host);
    json["nodes"].push_back({{"host", node.host},
                             {"status", name_of(node.health())},
                             {"reasons", words::reasons_of(node)},
                             {"findings", findings_to_json(node.findings)},
                             {"group", or_null(node.group)},
                             {"created_at", or_null(node.created_at)}});
  }
  return dump_json(json);
}

}  // namespace cubeprobe::formats
