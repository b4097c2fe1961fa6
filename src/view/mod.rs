//! The simulation's state and the camera into an ordered list of primitives for each group. Knows
//! nothing of files or tiles.

mod backdrop;
mod dye;
mod figures;
mod flipbook;
mod footage;
mod instances;
mod lens;
mod links;
mod look;
mod marked;
mod movement;
mod particles;
mod picture;
mod pose;
mod ribbons;
mod screen;
mod shading;
mod sorted;
mod textures;
mod tiles;
mod volume;
mod writer;

pub use footage::Footage;
pub use lens::Lens;
pub use pose::Pose;
pub use screen::Screen;

use crate::{
    Frame, Result,
    base::{memory::Exhausted, simd, time::Time},
    plan::Plan,
    raster::{Canvas, Chunk, Style},
    scene::{
        Spec,
        draw::{Draw, Shape},
        layer::Content,
        particles::{Particles, Wrap},
        stack::Stack,
    },
    sim::Sim,
};
use flipbook::Flipbook;
use links::Web;
use particles::LayerView;
use picture::Picture;
use std::{cell::LazyCell, collections::BTreeMap, ops::Range, sync::Arc};
use textures::Textures;
use tiles::Legend;
use writer::ChunkWriter;

/// What stays the same in every picture of a scene at one scale.
pub struct View {
    pub spec: Arc<Spec>,
    scale: f32,
    /// Of the frame.
    size: [usize; 2],
    styles: Vec<Style>,
    looks: Vec<Look>,
    stack: Stack,
    /// The memory that volumes are lit in.
    fields: crate::volume::Pool,
}

/// What a layer is drawn with. Tiles and dye, which change, get their styles with each picture.
enum Look {
    Particles { first_style: u32, flipbook: Flipbook },
    Copies(Box<instances::Views>),
    Tiles(Legend),
    Dye,
    Volume,
    Hidden,
}

/// A scene at one moment: the outermost, or a copy of a nested one.
#[derive(Clone)]
pub struct Showing<'a> {
    pub view: Arc<View>,
    pub sim: &'a Sim,
    /// It must be the one that the simulation was last advanced to.
    pub time: Time,
    /// That of the outermost scene does nothing but scale.
    pub pose: Pose,
    is_nested: bool,
}

/// What every part of one picture shares.
struct Moment<'a> {
    view: Arc<View>,
    sim: &'a Sim,
    time: Time,
    pose: Pose,
    is_nested: bool,
    lens: Option<Lens>,
    /// Of the layers that draw links.
    webs: BTreeMap<usize, Web>,
}

/// One chunk's worth of a layer.
struct Part {
    layer: usize,
    style: u32,
    /// Of the layer's blocks, of its web's links, or of the picture's instances.
    items: Range<usize>,
}

impl View {
    pub fn new(spec: &Spec, scale: f64) -> Result<Arc<Self>> {
        let (size, scale) = (spec.canvas.scaled(scale).map(|side| side as usize), scale as f32);
        Self::with(Arc::new(spec.clone()), None, size, scale, &mut Textures::new(spec, scale))
    }

    /// For a frame that may be a host's. `plan` spares it making one.
    fn with(
        shared: Arc<Spec>,
        plan: Option<&Plan>,
        size: [usize; 2],
        scale: f32,
        textures: &mut Textures,
    ) -> Result<Arc<Self>> {
        let (spec, mut styles, mut looks) = (&*shared, Vec::new(), Vec::new());
        let stack = spec.stack();
        let own_plan = LazyCell::new(|| Plan::new(spec));
        for (index, layer) in spec.layers.iter().enumerate() {
            looks.push(match (layer.particles(), &layer.content) {
                _ if !stack.draws(index) => Look::Hidden,
                (Some(Particles { draw: Draw { shape: Shape::Scene(nest), .. }, .. }), _) => {
                    Look::Copies(Box::new(instances::Views::new(nest, size, scale, textures)?))
                }
                (Some(Particles { draw, .. }), _) => {
                    let flipbook = Flipbook::new(draw, textures)?;
                    let first_style = styles.len() as u32;
                    let mut own = look::styles(draw, &flipbook, scale);
                    if draw.is_shaded() {
                        let plan = plan.unwrap_or_else(|| &own_plan);
                        let planned =
                            plan.layers[index].as_ref().and_then(|all| all.shading.as_ref());
                        own = shading::styles(
                            spec,
                            draw,
                            planned.expect("it is shaded"),
                            own,
                            textures,
                        )?;
                    }
                    styles.extend(own);
                    Look::Particles { first_style, flipbook }
                }
                (_, Content::Tiles(tiles)) => Look::Tiles(Legend::new(tiles, textures)?),
                (_, Content::Volume(_)) => Look::Volume,
                _ => Look::Dye,
            });
        }
        Ok(Arc::new(Self {
            spec: shared.clone(),
            scale,
            size,
            styles,
            looks,
            stack,
            fields: Default::default(),
        }))
    }

    /// With the background as it is in the clip's first frame. [`Footage`] follows it from there.
    pub fn canvas(&self, width: u32, height: u32) -> Result<Canvas> {
        self.canvas_with(None, width, height)
    }

    fn canvas_with(&self, frame: Option<&Frame>, width: u32, height: u32) -> Result<Canvas> {
        let space = self.spec.blend_space;
        let backdrop = backdrop::backdrop(&self.spec.background, frame, space, width, height);
        let backdrop = backdrop.map_err(|exhausted| {
            let what = format!("a `background` picture of {width}x{height}");
            let scale = crate::base::wording::flag("--scale");
            exhausted.error(&what, &format!("lower `canvas` or {scale}, or use one colour"))
        })?;
        Ok(Canvas::new(width, height, space, backdrop))
    }

    /// The axes along which the picture repeats, since all that is drawn wraps.
    pub fn tiling(&self) -> [bool; 2] {
        let drawn = self.spec.layers.iter().filter(|layer| layer.is_drawn());
        let wraps =
            drawn.map(|layer| layer.particles().and_then(|particles| particles.wrap.as_ref()));
        let axes = wraps.map(|wrap| match wrap.filter(|_| self.spec.camera.is_none()) {
            Some(Wrap::Both) => [true, true],
            Some(Wrap::X) => [true, false],
            Some(Wrap::Y) => [false, true],
            None => [false, false],
        });
        axes.reduce(|a, b| [a[0] && b[0], a[1] && b[1]]).unwrap_or_default()
    }

    /// What is drawn on the background.
    pub fn stack(&self) -> &Stack {
        &self.stack
    }

    pub fn showing<'a>(self: &Arc<Self>, sim: &'a Sim, time: Time) -> Showing<'a> {
        Showing { view: self.clone(), sim, time, pose: Pose::upright(self.scale), is_nested: false }
    }
}

impl<'a> Showing<'a> {
    /// The layers that stand in `stack` itself.
    pub fn picture(&self, stack: &Stack) -> Result<Picture<'a>, Exhausted> {
        let Self { view, sim, time, pose, is_nested } = self.clone();
        let lens = Lens::new(&view.spec, &sim.tick.clock, time);
        let webs = BTreeMap::new();
        Picture::new(Moment { view, sim, time, pose, is_nested, lens, webs }, stack)
    }
}

impl<'a> Moment<'a> {
    fn showing(&self) -> Showing<'a> {
        let Self { sim, time, pose, is_nested, .. } = *self;
        Showing { view: self.view.clone(), sim, time, pose, is_nested }
    }

    fn writer<'w>(
        &self,
        chunk: &'w mut Chunk,
        depths: Option<&'w mut Vec<f32>>,
    ) -> ChunkWriter<'w> {
        let pose = self.is_nested.then_some(self.pose);
        ChunkWriter { chunk, scale: self.pose.scale, pose, depths, owners: None }
    }

    fn draw(&self, part: &Part, chunk: &mut Chunk, depths: Option<&mut Vec<f32>>) {
        self.write(part, &mut self.writer(chunk, depths));
    }

    fn write(&self, part: &Part, writer: &mut ChunkWriter) {
        let (spec, lens) = (&self.view.spec, self.lens.as_ref());
        if let Some(web) = self.webs.get(&part.layer) {
            return web.draw(part.items.clone(), self, part.style, writer);
        }
        if let Some(system) = self.sim.system(part.layer)
            && let Look::Particles { flipbook, .. } = &self.view.looks[part.layer]
            && let Some(Particles { draw, .. }) = spec.layers[part.layer].particles()
        {
            let layer = LayerView { moment: self, system, draw, style: part.style, flipbook };
            simd::widest(
                #[inline(always)]
                || layer.draw(&system.store.blocks[part.items.clone()], writer),
            );
            if draw.newest_behind {
                writer.reverse();
            }
            return;
        }
        match &spec.layers[part.layer].content {
            Content::Dye(dye) => dye::draw(&spec.fluids.0[dye.fluid.0], lens, part.style, writer),
            Content::Tiles(tiles) => tiles::draw(tiles, self, part.style, writer),
            _ => unreachable!("the others have systems"),
        }
    }
}
