//! A solid in the plane, given by its outline, with a tree of boxes that finds the edges near a place.

use super::math::{Vec3, clamp, larger, smaller, vec3};

/// The most edges in a leaf of the tree.
const LEAF: usize = 4;

/// A piece of an outline, with the corner that it starts at. The solid is on its right.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: Vec3,
    /// A unit vector.
    pub along: Vec3,
    pub length: f32,
    /// The `along` of the edge that ends at `from`.
    pub before: Vec3,
}

impl Edge {
    /// The way out of the solid.
    #[inline(always)]
    pub fn normal(&self) -> Vec3 {
        -self.along.perpendicular()
    }

    /// Whether its corner juts out of the solid.
    pub fn is_convex(&self) -> bool {
        self.before.perpendicular().dot(self.along) > 0.0
    }

    fn to(&self) -> Vec3 {
        self.from + self.along * self.length
    }

    fn extent(&self) -> Extent {
        Extent::of(self.from).with(Extent::of(self.to()))
    }

    /// Whether each of the two has its ends clearly on both sides of the other.
    fn crosses(&self, other: &Self) -> bool {
        let parts = |line: &Self, edge: &Self| {
            let [a, b] = [edge.from, edge.to()].map(|end| (end - line.from).dot(line.normal()));
            let slack = 1e-3 + 1e-6 * (edge.from.length() + edge.length);
            smaller(a, b) < -slack && larger(a, b) > slack
        };
        parts(self, other) && parts(other, self)
    }
}

/// An upright rectangle.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub least: Vec3,
    pub most: Vec3,
}

impl Extent {
    pub fn of(point: Vec3) -> Self {
        Self { least: point.flat(), most: point.flat() }
    }

    pub fn with(self, other: Self) -> Self {
        let (Self { least: a, most: b }, Self { least: c, most: d }) = (self, other);
        Self {
            least: vec3(smaller(a.x, c.x), smaller(a.y, c.y), 0.0),
            most: vec3(larger(b.x, d.x), larger(b.y, d.y), 0.0),
        }
    }

    pub fn grown(self, by: f32) -> Self {
        Self { least: self.least - vec3(by, by, 0.0), most: self.most + vec3(by, by, 0.0) }
    }

    pub fn corners(self) -> [Vec3; 4] {
        let Self { least, most } = self;
        [least, vec3(most.x, least.y, 0.0), most, vec3(least.x, most.y, 0.0)]
    }

    fn meets(&self, other: &Self) -> bool {
        (self.least.x <= other.most.x)
            & (other.least.x <= self.most.x)
            & (self.least.y <= other.most.y)
            & (other.least.y <= self.most.y)
    }

    fn squared_distance(&self, point: Vec3) -> f32 {
        let x = point.x - clamp(point.x, self.least.x, self.most.x);
        let y = point.y - clamp(point.y, self.least.y, self.most.y);
        x * x + y * y
    }
}

/// How a point stands to a surface.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// Negative inside the solid.
    pub distance: f32,
    /// The way out of the solid.
    pub normal: Vec3,
}

impl Gap {
    /// To a solid that has no surface.
    pub const ENDLESS: Self = Self { distance: 1e30, normal: vec3(0.0, -1.0, 0.0) };
}

#[derive(Debug)]
pub struct Polygon {
    edges: Vec<Edge>,
    /// Node 1 holds all the edges, and nodes 2n and 2n + 1 the two halves of those of node n.
    nodes: Vec<Extent>,
}

impl Polygon {
    /// From closed loops that do not cross, each with the solid on its right: clockwise round a
    /// solid, and the other way round a hole.
    pub fn new(loops: impl IntoIterator<Item = Vec<Vec3>>) -> Self {
        let mut edges = Vec::new();
        for corners in loops {
            let steps = corners.iter().zip(corners.iter().cycle().skip(1));
            let steps = steps.map(|(from, to)| (from.flat(), (*to - *from).flat()));
            let steps: Vec<_> = steps.filter(|(_, step)| step.length() > 1e-9).collect();
            let way = |step: Vec3| step.unit_or(Vec3::RIGHT);
            let mut before = steps.last().map_or(Vec3::RIGHT, |last| way(last.1));
            for (from, step) in steps {
                let edge = Edge { from, along: way(step), length: step.length(), before };
                edges.push((edges.len(), edge));
                before = edge.along;
            }
        }
        let mut nodes = vec![Extent::default(); 2 * edges.len().div_ceil(LEAF).next_power_of_two()];
        build(&mut edges, 1, &mut nodes);
        Self { edges: edges.into_iter().map(|(_, edge)| edge).collect(), nodes }
    }

    pub fn extent(&self) -> Extent {
        self.nodes[1]
    }

    /// Visits each edge that has a point in `extent`, and some more.
    pub fn each_edge_in(&self, extent: Extent, visit: &mut impl FnMut(&Edge)) {
        self.visit(1, &self.edges, &extent, visit);
    }

    fn visit(&self, node: usize, edges: &[Edge], extent: &Extent, visit: &mut impl FnMut(&Edge)) {
        if !self.nodes[node].meets(extent) {
            return;
        }
        if edges.len() <= LEAF {
            return edges.iter().for_each(visit);
        }
        let (first, second) = edges.split_at(edges.len() / 2);
        self.visit(2 * node, first, extent, visit);
        self.visit(2 * node + 1, second, extent, visit);
    }

    /// The gap to the nearest point of the outline.
    pub fn nearest(&self, point: Vec3) -> Gap {
        let (point, mut best) = (point.flat(), (f32::INFINITY, None));
        self.search(1, &self.edges, point, &mut best);
        let (square, Some(edge)) = best else { return Gap::ENDLESS };
        let offset = point - edge.from;
        if offset.dot(edge.along) > 0.0 {
            return Gap { distance: offset.dot(edge.normal()), normal: edge.normal() };
        }
        let out = edge.normal() - edge.before.perpendicular();
        let side = if offset.dot(out) < 0.0 { -1.0 } else { 1.0 };
        Gap { distance: square.sqrt() * side, normal: (offset * side).unit_or(edge.normal()) }
    }

    fn search<'a>(
        &self,
        node: usize,
        edges: &'a [Edge],
        point: Vec3,
        best: &mut (f32, Option<&'a Edge>),
    ) {
        if edges.len() <= LEAF {
            for edge in edges {
                let (offset, along) = (point - edge.from, (point - edge.from).dot(edge.along));
                let miss = offset - edge.along * larger(along, 0.0);
                // What lies past its end is the next edge's.
                if along < edge.length && miss.dot(miss) < best.0 {
                    *best = (miss.dot(miss), Some(edge));
                }
            }
            return;
        }
        let (first, second) = edges.split_at(edges.len() / 2);
        let half = |node: usize, edges| (self.nodes[node].squared_distance(point), node, edges);
        let (a, b) = (half(2 * node, first), half(2 * node + 1, second));
        for (square, node, edges) in if b.0 < a.0 { [b, a] } else { [a, b] } {
            if square < best.0 {
                self.search(node, edges, point, best);
            }
        }
    }

    /// Visits each edge and each corner that faces `point` from within `reach`.
    pub fn each_gap_within(&self, point: Vec3, reach: f32, visit: &mut dyn FnMut(Gap)) {
        const SLACK: f32 = 1e-3;
        self.each_edge_in(Extent::of(point).grown(reach), &mut |edge| {
            let offset = point.flat() - edge.from;
            let along = offset.dot(edge.along);
            let gap = if (-SLACK..=edge.length + SLACK).contains(&along) {
                Gap { distance: offset.dot(edge.normal()), normal: edge.normal() }
            } else if along < 0.0 && offset.dot(edge.before) > 0.0 && edge.is_convex() {
                Gap { distance: offset.length(), normal: offset.unit_or(edge.normal()) }
            } else {
                return;
            };
            if (0.0..=reach).contains(&gap.distance) {
                visit(gap);
            }
        });
    }

    /// A point at which the outline crosses itself.
    pub fn crossing(&self) -> Option<Vec3> {
        self.edges.iter().find_map(|edge| {
            let mut found = None;
            self.each_edge_in(edge.extent(), &mut |other| {
                if edge.crosses(other) {
                    let normal = other.normal();
                    let run = (other.from - edge.from).dot(normal) / edge.along.dot(normal);
                    found = Some(edge.from + edge.along * run);
                }
            });
            found
        })
    }
}

/// Sorts numbered edges into the tree. The numbers make each order total.
fn build(edges: &mut [(usize, Edge)], node: usize, nodes: &mut [Extent]) {
    let extent = edges.iter().map(|(_, edge)| edge.extent()).reduce(Extent::with);
    nodes[node] = extent.unwrap_or_default();
    if edges.len() <= LEAF {
        return edges.sort_unstable_by_key(|(number, _)| *number);
    }
    let size = nodes[node].most - nodes[node].least;
    let place =
        |edge: &Edge| (edge.from + edge.to()).to_array()[usize::from(size.y > size.x)] + 0.0;
    let middle = edges.len() / 2;
    edges.select_nth_unstable_by(middle, |a, b| {
        place(&a.1).total_cmp(&place(&b.1)).then(a.0.cmp(&b.0))
    });
    let (first, second) = edges.split_at_mut(middle);
    build(first, 2 * node, nodes);
    build(second, 2 * node + 1, nodes);
}

/// Twice the area within a loop, which is positive if it runs clockwise on the screen.
pub fn winding(corners: &[Vec3]) -> f64 {
    let steps = corners.iter().zip(corners.iter().cycle().skip(1));
    steps.map(|(a, b)| f64::from(a.x) * f64::from(b.y) - f64::from(b.x) * f64::from(a.y)).sum()
}

#[test]
fn the_distance_to_a_star_is_that_of_a_search_of_all_its_edges() {
    let corner = |n: u32| Vec3::heading(n as f32 / 74.0) * [100.0, 35.0][n as usize % 2];
    let corners: Vec<_> = (0..74).map(corner).collect();
    assert!(winding(&corners) > 0.0);
    let star = Polygon::new([corners]);
    assert!(star.crossing().is_none());
    for n in 0..4000 {
        let point = Vec3::heading(n as f32 * 0.618_034) * (n as f32 * 0.04);
        let distance = |edge: &Edge| {
            let along = clamp((point - edge.from).dot(edge.along), 0.0, edge.length);
            (point - edge.from - edge.along * along).length()
        };
        let least = star.edges.iter().map(distance).fold(f32::MAX, smaller);
        let cuts_ray = |edge: &&Edge| {
            (edge.from.y > point.y) != (edge.to().y > point.y)
                && (point - edge.from).dot(edge.normal()) * edge.along.y < 0.0
        };
        let is_inside = star.edges.iter().filter(cuts_ray).count() % 2 == 1;
        let signed = if is_inside { -least } else { least };
        assert!((star.nearest(point).distance - signed).abs() < 1e-3, "{point:?}");
    }
}
