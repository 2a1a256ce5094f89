// Draws paper without OpenGL. Coordinates are in pixels: x to the right, y down, z towards the viewer.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include <array>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "checked_arrays.h"
#include "lighting.h"
#include "raster.h"

using namespace host;

namespace {

constexpr double kParallel = 0.95;  // The cosine of the widest angle between layers of one stack.
constexpr double kGrazing = 0.05;   // A cosine to the line of sight under which depths mean little.
constexpr double kTouching = 0.25;  // Pixels within which a stroke lies on paper.

using Colour = std::array<float, 3>;

struct Facet {
  Vec3 corner, side;  // `side` is the unit normal that faces the viewer.
  double slack, priority;
  int64_t panel;

  // Of its plane, at a place in the picture whose z is 0.
  double depth(Vec3 place) const { return dot(corner - place, side) / side.z; }
};

bool parallel(const Facet& a, const Facet& b) { return std::abs(dot(a.side, b.side)) > kParallel; }

// Which triangle shows at each of `samples` x `samples` places in every pixel, and the ink over it.
class Canvas {
 public:
  Canvas(int width, int height, int samples, const std::vector<Vec3>& points, const int64_t* triangles,
         const std::vector<Facet>& facets)
      : width_(width * samples), height_(height * samples), samples_(samples), points_(points),
        triangles_(triangles), facets_(facets), shown_(size_t(width_) * height_, -1), ink_(shown_.size(), 0) {
    // Pressed layers can be a hundred-millionth of the sheet apart, which is too fine for a float.
    std::vector<double> depths(shown_.size(), -std::numeric_limits<double>::infinity());
    find_nearest(depths);
    if (std::any_of(facets.begin(), facets.end(), [](const Facet& facet) { return facet.slack > 0; }))
      settle_ties(depths);
  }

  int32_t shown(int column, int row) const { return shown_[size_t(row) * width_ + column]; }
  float ink(int column, int row) const { return ink_[size_t(row) * width_ + column] * (1 / 255.0f); }

  // Whether a pixel has neither paper nor ink, as most have.
  bool blank(int column, int row) const {
    int marks = 0;
    for (int y = row * samples_; y < (row + 1) * samples_; ++y)
      for (size_t i = size_t(y) * width_ + column * samples_, end = i + samples_; i < end; ++i)
        marks |= ~shown_[i] | ink_[i];
    return marks == 0;
  }

  // Inks the parts of a triangle's side along which that triangle shows.
  void stroke(int32_t triangle, Vec3 from, Vec3 to, double width, double opacity) {
    const int64_t* corners = triangles_ + 3 * size_t(triangle);
    const Vec3 centre = (points_[corners[0]] + points_[corners[1]] + points_[corners[2]]) * (1.0 / 3);
    const Vec3 along = to - from;
    Vec3 inward = unit({-along.y, along.x, 0}) * (1.0 / samples_);
    if (dot(inward, centre - from) < 0) inward = inward * -1;
    const double wanted = std::min<double>(2 * (width_ + height_), std::hypot(along.x, along.y) * samples_);
    const int steps = 1 + static_cast<int>(wanted);
    for (int step = 0; step < steps; ++step) {
      const Vec3 point = from + along * ((step + 0.5) / steps);
      if (shows(facets_[triangle], point, point + inward)) dab(point * samples_, width * samples_ / 2, opacity);
    }
  }

 private:
  template <class Span>
  void each_span(Span span) const {
    const auto place = [&](int64_t i) { return Vec3{points_[i].x * samples_, points_[i].y * samples_, points_[i].z}; };
    for (size_t t = 0; t < facets_.size(); ++t)
      scan(place(triangles_[3 * t]), place(triangles_[3 * t + 1]), place(triangles_[3 * t + 2]), width_, height_,
           [&](int row, int begin, int end, double z, double step) {
             span(static_cast<int32_t>(t), size_t(row) * width_ + begin, end - begin, z, step);
           });
  }

  void find_nearest(std::vector<double>& depths) {
    each_span([&](int32_t t, size_t start, int count, double z, double step) {
      double* depth = &depths[start];
      int32_t* shown = &shown_[start];
      for (int i = 0; i < count; ++i) {
        const double here = z + step * i, before = depth[i];
        const int32_t nearer = -static_cast<int32_t>(here > before);
        shown[i] = (t & nearer) | (shown[i] & ~nearer);
        depth[i] = std::max(before, here);
      }
    });
  }

  // Of the layers that lie within their slack of the nearest one, the highest priority shows.
  void settle_ties(const std::vector<double>& depths) {
    each_span([&](int32_t t, size_t start, int count, double z, double step) {
      const Facet& facet = facets_[t];
      for (int i = 0; i < count;) {
        const int32_t rival = shown_[start + i];
        const int begin = i;
        while (i < count && shown_[start + i] == rival) ++i;
        if (rival < 0 || facet.priority <= facets_[rival].priority || !parallel(facet, facets_[rival])) continue;
        const float reach = std::min(facet.slack, facets_[rival].slack) / std::max(facet.side.z, kGrazing);
        for (int j = begin; j < i; ++j)
          if (z + step * j + reach >= depths[start + j]) shown_[start + j] = t;
      }
    });
  }

  // Whether `point` of a facet's outline can be seen, judged by what shows at `beside`, just inside the facet.
  bool shows(const Facet& facet, Vec3 point, Vec3 beside) const {
    const double x = beside.x * samples_, y = beside.y * samples_;
    if (!(x >= 0 && y >= 0 && x < width_ && y < height_)) return false;
    const int32_t triangle = shown(static_cast<int>(x), static_cast<int>(y));
    if (triangle < 0) return true;
    const Facet& cover = facets_[triangle];
    const double height = dot(point - cover.corner, cover.side);
    if (facet.slack == 0 && facet.panel != cover.panel && parallel(facet, cover) && facet.side.z > kGrazing) {
      // Layers that contact keeps apart are far closer than a pixel, so they are compared where one was sampled.
      const Vec3 sample{(std::floor(x) + 0.5) / samples_, (std::floor(y) + 0.5) / samples_, 0};
      return facet.depth(sample) > cover.depth(sample);
    }
    const double slack = std::max(std::min(facet.slack, cover.slack), kTouching);
    if (std::abs(height) > slack) return height > 0;
    return facet.panel == cover.panel || (parallel(facet, cover) && facet.priority > cover.priority);
  }

  void dab(Vec3 centre, double radius, double opacity) {
    const double outer = radius + 0.5;
    const int left = first_cell(centre.x - outer, width_), right = first_cell(centre.x + outer, width_);
    for (int row = first_cell(centre.y - outer, height_), end = first_cell(centre.y + outer, height_); row < end; ++row)
      for (int column = left; column < right; ++column) {
        const double distance = length({column + 0.5 - centre.x, row + 0.5 - centre.y, 0});
        uint8_t& ink = ink_[size_t(row) * width_ + column];
        ink = std::max(ink, static_cast<uint8_t>(255 * std::clamp(std::min(outer - distance, 1.0) * opacity, 0.0, 1.0)));
      }
  }

  int width_, height_, samples_;
  const std::vector<Vec3>& points_;
  const int64_t* triangles_;
  const std::vector<Facet>& facets_;
  std::vector<int32_t> shown_;
  std::vector<uint8_t> ink_;
};

using Triangles = Array<const int64_t, -1, 3>;
using Normals = Array<const float, -1, 3, 3>;
using Values = Array<const double, -1>;

// The light that falls on each point of the paper, as a factor on its sRGB colour.
class Shader {
 public:
  Shader(const std::vector<Vec3>& points, const Triangles& triangles, const Normals& normals,
         const std::vector<Facet>& facets, const Array<const double, -1, 4>& lamps, double ambient)
      : points_(points), triangles_(triangles), normals_(normals), facets_(facets), ambient_(ambient) {
    Box bounds;
    for (Vec3 point : points) bounds = bounds.with(point);
    double radius = 1;
    for (Vec3 point : points) radius = std::max(radius, length(point - bounds.centre()));
    for (size_t i = 0; i < lamps.shape(0); ++i)
      lamps_.emplace_back(Vec3{lamps(i, 0), lamps(i, 1), lamps(i, 2)}, lamps(i, 3), bounds.centre(), radius, points,
                          triangles.data(), facets.size());
  }

  // The place may lie a little outside the triangle.
  float brightness(int32_t t, double x, double y) const {
    Vec3 point{0, 0, 0}, normal{0, 0, 0};
    const Vec3 corners[3] = {points_[triangles_(t, 0)], points_[triangles_(t, 1)], points_[triangles_(t, 2)]};
    const Vec3 place{x, y, 0};
    const double area = cross(corners[1] - corners[0], corners[2] - corners[0]).z;
    for (int i = 0; i < 3; ++i) {
      const double weight = cross(corners[(i + 1) % 3] - place, corners[(i + 2) % 3] - place).z / area;
      point = point + corners[i] * weight;
      normal = normal + Vec3{normals_(t, i, 0), normals_(t, i, 1), normals_(t, i, 2)} * std::max(weight, 0.0);
    }
    const Facet& facet = facets_[t];
    normal = unit(dot(normal, facet.side) < 0 ? normal * -1 : normal);
    double light = ambient_;
    for (const Lamp& lamp : lamps_) light += lamp.light(point, facet.side, normal, facet.slack);
    return std::sqrt(light);  // Near enough to sRGB's curve.
  }

 private:
  const std::vector<Vec3>& points_;
  const Triangles& triangles_;
  const Normals& normals_;
  const std::vector<Facet>& facets_;
  double ambient_;
  std::vector<Lamp> lamps_;
};

// The images of the front and the back, and each vertex's column and row in them.
using Textures = std::optional<std::pair<Array<const uint8_t, 2, -1, -1, 3>, Array<const double, -1, 2>>>;

// The paper's own colour at each place in the picture: its triangle's, or its texture's.
class Paint {
 public:
  Paint(const uint8_t* colours, const Textures& textures, const std::vector<Vec3>& points, const Triangles& triangles)
      : colours_(colours) {
    if (!textures) return;
    const auto& [images, texels] = *textures;
    height_ = images.shape(1), width_ = images.shape(2);
    for (size_t t = 0; t < triangles.shape(0); ++t) {
      const int64_t a = triangles(t, 0), b = triangles(t, 1), c = triangles(t, 2);
      const Vec3 u = points[b] - points[a], v = points[c] - points[a];
      const double area = cross(u, v).z;  // With y down, it is negative for the front.
      const Vec3 at{texels(a, 0), texels(a, 1), 0};
      const Vec3 to_b = Vec3{texels(b, 0), texels(b, 1), 0} - at, to_c = Vec3{texels(c, 0), texels(c, 1), 0} - at;
      const Vec3 per_x = (to_b * v.y - to_c * u.y) * (1 / area), per_y = (to_c * u.x - to_b * v.x) * (1 / area);
      maps_.push_back({at - per_x * points[a].x - per_y * points[a].y, per_x, per_y,
                       images.data() + (area > 0) * images.size() / 2});
    }
  }

  const uint8_t* colour(int32_t t, double x, double y) const {
    if (maps_.empty()) return colours_ + 3 * size_t(t);
    const Map& map = maps_[t];
    const Vec3 texel = map.origin + map.per_x * x + map.per_y * y;
    return map.image + 3 * (cell(texel.y, height_) * width_ + cell(texel.x, width_));
  }

 private:
  struct Map {
    Vec3 origin, per_x, per_y;
    const uint8_t* image;
  };

  // Safe for any number, even NaN.
  static size_t cell(double place, size_t count) { return place > 0 ? size_t(std::min(place, count - 1.0)) : 0; }

  const uint8_t* colours_;
  size_t width_ = 0, height_ = 0;
  std::vector<Map> maps_;
};

// Light changes slowly, so it is worked out on a grid, for each piece of paper near a node, and blended between.
// Rows must be asked for from the top down.
class LightGrid {
 public:
  LightGrid(const Shader& shader, const std::vector<Facet>& facets, size_t width, int spacing)
      : shader_(shader), facets_(facets), spacing_(spacing), across_(width / spacing + 2), nodes_(2 * across_) {}

  float brightness(int32_t t, int column, int row) {
    const int i = column / spacing_, j = row / spacing_;
    const float u = float(column % spacing_) / spacing_, v = float(row % spacing_) / spacing_;
    const auto along = [&](int line) { return u ? at(t, i, line) * (1 - u) + at(t, i + 1, line) * u : at(t, i, line); };
    return v ? along(j) * (1 - v) + along(j + 1) * v : along(j);
  }

 private:
  static constexpr int kPieces = 4;

  struct Node {
    int line = -1, count = 0;
    std::array<int32_t, kPieces> triangles;
    std::array<float, kPieces> brightness;
  };

  float at(int32_t t, int i, int line) {
    Node& node = nodes_[line % 2 * across_ + i];
    if (node.line != line) node.line = line, node.count = 0;
    const Vec3 place{i * spacing_ + 0.5, line * spacing_ + 0.5, 0};
    for (int k = 0; k < std::min(node.count, kPieces); ++k)
      if (node.triangles[k] == t || same_paper(facets_[t], facets_[node.triangles[k]], place)) return node.brightness[k];
    const int slot = node.count++ % kPieces;
    node.triangles[slot] = t;
    return node.brightness[slot] = shader_.brightness(t, place.x, place.y);
  }

  // One panel may pass behind itself.
  bool same_paper(const Facet& a, const Facet& b, Vec3 place) const {
    return a.panel == b.panel && parallel(a, b) && std::abs(a.depth(place) - b.depth(place)) < spacing_;
  }

  const Shader& shader_;
  const std::vector<Facet>& facets_;
  int spacing_;
  size_t across_;
  std::vector<Node> nodes_;
};

// Averages a pixel's samples over what the image holds.
void blend_pixel(const Canvas& canvas, LightGrid& light, const Paint& paint, const uint8_t* ink, int column, int row,
                 int samples, uint8_t* pixel) {
  Colour sum{};
  int32_t lit = -1;
  float brightness = 1;
  for (int y = row * samples; y < (row + 1) * samples; ++y)
    for (int x = column * samples; x < (column + 1) * samples; ++x) {
      const int32_t t = canvas.shown(x, y);
      if (t != lit) lit = t, brightness = t < 0 ? 1 : light.brightness(t, column, row);
      const float opacity = canvas.ink(x, y);
      const uint8_t* colour = t < 0 ? pixel : paint.colour(t, (x + 0.5) / samples, (y + 0.5) / samples);
      for (int c = 0; c < 3; ++c) {
        const float under = std::min(255.0f, colour[c] * brightness);
        sum[c] += under + (ink[c] - under) * opacity;
      }
    }
  for (int c = 0; c < 3; ++c) pixel[c] = static_cast<uint8_t>(sum[c] / (samples * samples) + 0.5f);
}

void draw(Array<uint8_t, -1, -1, 3> image, int samples, Points positions, Triangles triangles, Normals normals,
          Array<const uint8_t, -1, 3> colours, Array<const int64_t, -1> panels, Values priorities, Values slacks,
          Array<const int64_t, -1, 2> strokes, Array<const int64_t, -1, 2> stroke_triangles,
          Array<const double, -1, 2> pens, Array<const uint8_t, 3> ink, Array<const double, -1, 4> lamps,
          double ambient, int light_spacing, Textures textures) {
  const size_t count = triangles.shape(0), height = image.shape(0), width = image.shape(1);
  require(samples >= 1 && samples <= 8 && std::max(width, height) <= 1 << 16, "the image is too large");
  for (size_t rows : {normals.shape(0), colours.shape(0), panels.shape(0), priorities.shape(0), slacks.shape(0)})
    require(rows == count, "an array does not have one row for each triangle");
  for (size_t rows : {stroke_triangles.shape(0), pens.shape(0)})
    require(rows == strokes.shape(0), "an array does not have one row for each stroke");
  require(light_spacing >= 1 && light_spacing <= 1 << 16, "light_spacing is out of range");
  require_finite(positions, "positions");
  require_finite(pens, "pens");
  require_indices(triangles, positions.shape(0), "triangles");
  require_indices(panels, count, "panels");
  require_indices(strokes, positions.shape(0), "strokes");
  require_indices(stroke_triangles, count, "stroke_triangles", -1);
  if (textures)
    require(textures->first.size() > 0 && textures->second.shape(0) == positions.shape(0),
            "textures need pixels, and a texel for each vertex");
  nb::gil_scoped_release unlocked;

  std::vector<Vec3> points(positions.shape(0));
  for (size_t i = 0; i < points.size(); ++i) points[i] = point_at(positions, i);
  std::vector<Facet> facets(count);
  for (size_t t = 0; t < count; ++t) {
    const Vec3 a = points[triangles(t, 0)];
    const Vec3 normal = unit(cross(points[triangles(t, 1)] - a, points[triangles(t, 2)] - a));
    facets[t] = {a, normal.z < 0 ? normal * -1 : normal, slacks(t), priorities(t), panels(t)};
  }

  Canvas canvas(width, height, samples, points, triangles.data(), facets);
  for (size_t s = 0; s < strokes.shape(0); ++s)
    for (int64_t t : {stroke_triangles(s, 0), stroke_triangles(s, 1)})
      if (t >= 0) canvas.stroke(t, points[strokes(s, 0)], points[strokes(s, 1)], pens(s, 0), pens(s, 1));

  const Shader shader(points, triangles, normals, facets, lamps, ambient);
  const Paint paint(colours.data(), textures, points, triangles);
  LightGrid light(shader, facets, width, light_spacing);
  for (size_t row = 0; row < height; ++row)
    for (size_t column = 0; column < width; ++column)
      if (!canvas.blank(column, row))
        blend_pixel(canvas, light, paint, ink.data(), column, row, samples, &image(row, column, 0));
}

}  // namespace

NB_MODULE(_rasteriser, module) {
  using namespace nb::literals;
  module.def("draw", draw, "image"_a.noconvert(), "samples"_a, "positions"_a, "triangles"_a, "normals"_a, "colours"_a,
             "panels"_a, "priorities"_a, "slacks"_a, "strokes"_a, "stroke_triangles"_a, "pens"_a, "ink"_a, "lamps"_a,
             "ambient"_a, "light_spacing"_a = 1, "textures"_a = nb::none());
}
