#include "lib/io/formats/charts.hpp"

namespace cubeprobe::formats {
namespace {

Axis read_axis(const JsonField& axis) {
  return {axis["label"].text(), axis["unit"].text()};
}

Matrix read_matrix(const JsonField& saved) {
  const auto side = [](const JsonField& each) {
    return Matrix::Side{each["label"].text(), each["ids"].ids()};
  };
  Matrix matrix{side(saved["rows"]), side(saved["columns"]), saved["unit"].text(),
                saved["sampled"].flag_or(false)};
  for (const JsonField& row : saved["values"].items()) {
    auto& cells = matrix.values.emplace_back();
    for (const JsonField& cell : row.items()) cells.push_back(cell.maybe(&JsonField::positive));
    if (cells.size() != matrix.columns.ids.size()) row.reject("a list with a cell for each column");
  }
  if (matrix.values.size() != matrix.rows.ids.size() || matrix.measured().empty()) {
    saved["values"].reject("a list with a row for each id, and at least one value");
  }
  return matrix;
}

Json axis_to_json(const Axis& axis) {
  return {{"label", axis.label}, {"unit", axis.unit}};
}

Json matrix_to_json(const Matrix& matrix) {
  const auto side = [](const Matrix::Side& each) {
    return Json{{"label", each.label}, {"ids", each.ids}};
  };
  Json values = Json::array();
  for (const auto& row : matrix.values) {
    values.push_back(Json::array());
    for (const std::optional<double>& cell : row) values.back().push_back(or_null(cell));
  }
  return {{"rows", side(matrix.rows)},
          {"columns", side(matrix.columns)},
          {"unit", matrix.unit},
          {"sampled", matrix.sampled},
          {"values", values}};
}

}  // namespace

Series read_series(const JsonField& series) {
  Series read{series["label"].text(), read_axis(series["x"]), read_axis(series["y"])};
  const bool sizes = read.x.unit == "B";
  for (const JsonField& point : series["points"].items()) {
    const double x = sizes ? point["x"].positive() : point["x"].number();
    read.points.push_back({x, point["y"].positive()});
  }
  if (read.points.empty() ||
      (sizes && !std::ranges::is_sorted(read.points, {}, &Series::Point::x))) {
    series["points"].reject("a curve");
  }
  return read;
}

Charts read_charts(const JsonField& result) {
  Charts charts;
  if (result["series"].given()) charts.series = read_series(result["series"]);
  if (result["matrix"].given()) charts.matrix = read_matrix(result["matrix"]);
  for (const JsonField& size : result["cache_sizes"].items()) {
    charts.cache_sizes.push_back({size["level"].id(), size["found_bytes"].maybe(&JsonField::count),
                                  size["reported_bytes"].count()});
  }
  return charts;
}

Json series_to_json(const Series& series) {
  Json points = Json::array();
  for (const auto& [x, y] : series.points) points.push_back({{"x", x}, {"y", y}});
  return {{"label", series.label},
          {"x", axis_to_json(series.x)},
          {"y", axis_to_json(series.y)},
          {"points", points}};
}

Json charts_to_json(const Charts& charts) {
  Json sizes;
  for (const auto& [level, found, reported] : charts.cache_sizes) {
    sizes.push_back(
        {{"level", level}, {"found_bytes", or_null(found)}, {"reported_bytes", reported}});
  }
  return {{"series", charts.series ? series_to_json(*charts.series) : Json()},
          {"matrix", charts.matrix ? matrix_to_json(*charts.matrix) : Json()},
          {"cache_sizes", sizes}};
}

}  // namespace cubeprobe::formats
