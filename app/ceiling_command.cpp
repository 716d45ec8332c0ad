// The `ceiling` command: says the bound in words, in JSON and on a roofline.
#include "app/ceiling.hpp"
#include "app/commands.hpp"
#include "app/console.hpp"
#include "lib/base/files.hpp"
#include "lib/base/json.hpp"
#include "lib/base/text.hpp"
#include "lib/base/timestamp.hpp"
#include "lib/io/formats/replacing.hpp"
#include "lib/io/views/html/html.hpp"
#include "lib/io/views/layout/roofline.hpp"

namespace cubeprobe::app {
namespace {

Json limit_to_json(const std::optional<Limit>& limit, std::optional<Seconds> time) {
  if (!limit || !time) return {};
  return {{"id", limit->id.text()},
          {"value", limit->value},
          {"unit", limit->unit},
          {"workers", limit->workers},
          {"seconds", time->count()}};
}

Json ceiling_to_json(const Ceiling& found, Bytes bytes) {
  Json usual;
  if (const auto roofline = found.usual_roofline()) {
    usual = limit_to_json(found.usual, roofline->least_time());
    usual["bound"] = name_of(roofline->bound());
    usual["share"] = or_null(found.share_of(*roofline));
  }
  Json plain = limit_to_json(found.plain_loop, found.likely_time());
  if (const auto time = found.likely_time()) plain["passes_per_second"] = 1 / time->count();
  const Roofline& best = found.roofline;
  return {{"access", found.access},
          {"bytes", bytes},
          {"working_set", found.working_set},
          {"flops", or_null(found.flops)},
          {"ceiling", found.memory.value},
          {"seconds", best.least_time().count()},
          {"passes_per_second", 1 / best.least_time().count()},
          {"bound", name_of(best.bound())},
          {"plain_loop", plain},
          {"measured_seconds", found.measured_time ? Json(found.measured_time->count()) : Json()},
          {"share", or_null(found.share_of(best))},
          {"memory", limit_to_json(found.memory, best.memory)},
          {"compute", limit_to_json(found.compute, best.compute)},
          {"launch", limit_to_json(found.launch, best.launch)},
          {"ordinary_stores", found.gathers ? Json() : usual},
          {"small_pages", found.gathers ? usual : Json()},
          {"huge_page_gain", found.gathers && found.usual ? Json(found.gain()) : Json()}};
}

}  // namespace

ExitCode ceiling_command(const Settings& settings) {
  const Query& query = settings.query;
  if (query.access == "sum" || query.access == "compute") {
    throw UsageError("{} has no curve; use --access read, and --flops for its arithmetic",
                     query.access);
  }
  pick_name(query.access, ceiling_accesses(), "access");
  if (!query.bytes)
    throw UsageError("ceiling needs the size of the kernel's arrays, as in --bytes 24MiB");
  for (const auto& [format, file] : settings.outputs) {
    if (format == nullptr ? lower_case(file.extension().string()) != ".html"
                          : format->name != "html")
      throw UsageError("--output must be an .html file; --json prints the figures");
    formats::require_replaceable(file, {});
  }
  const Lookup lookup(settings);
  const Ceiling found = find_ceiling(lookup, query, *query.bytes);
  const views::Document document =
      views::ceiling_document(found, lookup.device().name, timestamp_now());
  for (const auto& [format, file] : settings.outputs)
    write_atomically(file, views::html_page(document));
  if (settings.json) {
    print(dump_json(ceiling_to_json(found, *query.bytes)));
  } else {
    show(document);
  }
  return ExitCode::ok;
}

}  // namespace cubeprobe::app
