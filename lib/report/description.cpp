#include "lib/report/description.hpp"

namespace cubeprobe {
namespace {

std::string name_on_device(const ResultId& id, const Description& description) {
  return description.named_by_case || id.is_users() ? id.name : id.probe + "/" + id.name;
}

}  // namespace

Description with_defaults(Description description, const ResultId& id) {
  if (description.title.empty()) description.title = name_on_device(id, description);
  if (description.table.empty()) description.table = id.probe;
  if (description.row.empty()) description.row = id.name;
  if (description.chart.empty()) description.chart = description.title;
  return description;
}

std::string short_name(const ResultId& id, const Description& description) {
  return (id.is_of_cpu() || id.is_users() ? "" : id.device + "/") + name_on_device(id, description);
}

}  // namespace cubeprobe
