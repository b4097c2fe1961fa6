//! Each pixel opaque or clear.

use super::{Edges, Light, Measure, Pictured, Site};

table! {
    /// A cut at one level.
    pub struct Threshold {
        /// What is drawn becomes opaque from this level up, and clear below it.
        level: Pictured<f32> = "0.5",
        ..measure: Measure,
        ..edges: Edges,
    }
}

impl Threshold {
    pub fn apply<'g>(&self, light: Light<'g>, site: &dyn Site<'g>) -> Light<'g> {
        let level = self.level.at(site.now());
        let inside = site.inside(self.measure.of(light, site), level, self.edges.snap);
        let silhouette = self.measure.silhouette(light, site, &self.edges);
        let inside = silhouette.map_or(inside, |silhouette| inside * silhouette);
        let opacity = light.opacity();
        light.with_coverage(opacity) * (inside / opacity.max(1e-20))
    }
}
