//! Finds places for boxes and the edges between them, with the `layout` crate.

use super::fold::Edge;
use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
pub use layout::core::geometry::Point;
use layout::core::geometry::Position;
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;

/// Between boxes.
const GAP: Point = Point { x: 18.0, y: 30.0 };
const MARGIN: f64 = 8.0;

#[derive(Default)]
pub struct Arrangement {
    pub width: f64,
    pub height: f64,
    /// The top left of each box.
    pub corners: Vec<Point>,
    pub curves: Vec<Curve>,
}

pub struct Curve {
    pub edge: usize,
    /// A point and its handle for the start; then a handle and its point for each stretch.
    pub points: Vec<(Point, Point)>,
    /// It is drawn from its end to its start.
    pub is_reversed: bool,
}

pub fn arrange(sizes: &[Point], edges: &[Edge]) -> Arrangement {
    let (mut graph, mut all) = (VisualGraph::new(Orientation::TopToBottom), Arrangement::default());
    if sizes.is_empty() {
        return all;
    }
    let element = |&size: &Point| {
        let mut element = Element::create(ShapeKind::new_box(""), StyleAttr::simple(), Orientation::LeftToRight, size);
        element.pos = Position::new(Point::zero(), size, Point::zero(), GAP);
        element
    };
    let handles: Vec<_> = sizes.iter().map(|size| graph.add_node(element(size))).collect();
    // Only an edge back up the listing is turned round, so the picture keeps the order of the source.
    for (index, edge) in edges.iter().enumerate() {
        graph.add_edge(
            Arrow::simple_with_properties("", index.to_string()),
            handles[edge.from.min(edge.to)],
            handles[edge.from.max(edge.to)],
        );
    }
    graph.do_it(false, false, false, &mut all);
    all.curves.iter_mut().for_each(|curve| curve.is_reversed = edges[curve.edge].from > edges[curve.edge].to);
    all.corners = handles.iter().map(|&handle| graph.pos(handle).bbox(false).0).collect();
    let far = all.corners.iter().zip(sizes).map(|(corner, &size)| corner.add(size));
    let bends = all.curves.iter().flat_map(|curve| &curve.points[1..]).map(|&(_, point)| point);
    let points: Vec<_> = all.corners.iter().copied().chain(far).chain(bends).collect();
    let least = points.iter().fold(points[0], |a, b| Point::new(a.x.min(b.x), a.y.min(b.y))).sub(Point::splat(MARGIN));
    let most = points.iter().fold(points[0], |a, b| Point::new(a.x.max(b.x), a.y.max(b.y))).add(Point::splat(MARGIN));
    let handles = all.curves.iter_mut().flat_map(|curve| &mut curve.points).flat_map(|(a, b)| [a, b]);
    all.corners.iter_mut().chain(handles).for_each(|point| *point = point.sub(least));
    Arrangement { width: most.x - least.x, height: most.y - least.y, ..all }
}

/// Of all that the crate would draw, only the curves are kept.
impl RenderBackend for Arrangement {
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _: bool,
        _: (bool, bool),
        _: &StyleAttr,
        index: Option<String>,
        _: &str,
    ) {
        let edge = index.and_then(|index| index.parse().ok()).filter(|_| path.len() > 1);
        self.curves.extend(edge.map(|edge| Curve { edge, points: path.into(), is_reversed: false }));
    }

    fn draw_rect(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>, _: Option<ClipHandle>) {}

    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_text(&mut self, _: Point, _: &str, _: &StyleAttr) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
