//! Flat colours between levels.

use super::{Checked, Context, Edges, Light, Measure, Node, Pictured, Site, Srgba};
use crate::base::limits;

table! {
    /// Bands of colour.
    pub struct Bands {
        /// The bands' colours, from the lowest level up.
        colors: Vec<Pictured<Srgba>>,
        /// Where each band begins. Below the first, a pixel is clear. The default spaces them
        /// evenly between 0 and 1.
        levels: Vec<Pictured<f32>>,
        ..measure: Measure,
        ..edges: Edges,
    }
    check check
}

impl Bands {
    fn check(self, node: &Node, _: &Context) -> Checked<Self> {
        let (colors, levels) = (self.colors.len(), self.levels.len());
        if !(1..=limits::BANDS).contains(&colors) {
            let most = limits::BANDS;
            return node
                .nearest("colors")
                .at
                .mistake(format!("bands need from 1 to {most} `colors`"));
        }
        if levels != 0 && levels != colors {
            return node.nearest("levels").at.mistake(format!(
                "`levels` has {levels} and `colors` has {colors}; give a level for each colour"
            ));
        }
        let steady: Vec<_> = self.levels.iter().filter_map(|it| it.given()?.steady()).collect();
        if !steady.is_sorted() {
            let why = "`levels` must rise, or a band hides those before it; list the lowest first";
            return node.nearest("levels").at.mistake(why);
        }
        Ok(self)
    }

    pub fn apply<'g>(&self, light: Light<'g>, site: &dyn Site<'g>) -> Light<'g> {
        let value = self.measure.of(light, site);
        let mut banded = Light([site.constant(0.0); 4]);
        for (index, color) in self.colors.iter().enumerate() {
            let even = (index + 1) as f32 / (self.colors.len() + 1) as f32;
            let level = self.levels.get(index).map_or(even, |level| level.at(site.now()));
            banded = banded.lerp(site.paint(color), site.inside(value, level, self.edges.snap));
        }
        let silhouette = self.measure.silhouette(light, site, &self.edges);
        banded * silhouette.unwrap_or_else(|| light.presence())
    }
}
