#include "lib/io/formats/charts.hpp"

#include <algorithm>

namespace cubeprobe::formats {
namespace {

void axis_fields(const Archive& json, Axis& axis) {
  json.required("label", axis.label);
  json.required("unit", axis.unit);
}

void side_fields(const Archive& json, Matrix::Side& side) {
  json.required("label", side.label);
  json.optional("ids", side.ids);
}

void matrix_fields(const Archive& json, Matrix& matrix) {
  const auto row = [&](const Archive& list, std::vector<std::optional<double>>& cells) {
    list.transfer(cells, positive);
    list.expect(cells.size() == matrix.columns.ids.size(), "a list with a cell for each column");
  };
  json.required("rows", matrix.rows, side_fields);
  json.required("columns", matrix.columns, side_fields);
  json.required("unit", matrix.unit);
  json.optional("sampled", matrix.sampled);
  json.optional("values", matrix.values, row)
      .expect(matrix.values.size() == matrix.rows.ids.size() && !matrix.measured().empty(),
              "a list with a row for each id, and at least one value");
}

void cache_size_fields(const Archive& json, CacheSize& size) {
  json.required("level", size.level);
  json.optional("found_bytes", size.found);
  json.required("reported_bytes", size.reported);
}

}  // namespace

void series_fields(const Archive& json, Series& series) {
  json.required("label", series.label);
  json.required("x", series.x, axis_fields);
  json.required("y", series.y, axis_fields);
  const bool over_sizes = series.x.unit == "B";
  const auto point_fields = [&](const Archive& each, Series::Point& point) {
    if (over_sizes) {
      each.required("x", point.x, positive);
    } else {
      each.required("x", point.x);
    }
    each.required("y", point.y, positive);
    if (each.has("peak", point.peak.has_value())) each.optional("peak", point.peak, positive);
  };
  const Archive points = json.optional("points", series.points, point_fields);
  const bool in_order = !over_sizes || std::ranges::is_sorted(series.points, {}, &Series::Point::x);
  points.expect(!series.points.empty() && in_order, "a curve");
}

void charts_fields(const Archive& json, Charts& charts) {
  json.optional("series", charts.series, series_fields);
  json.optional("matrix", charts.matrix, matrix_fields);
  json.nullable("cache_sizes", charts.cache_sizes, cache_size_fields);
}

}  // namespace cubeprobe::formats
