//! The instances of a nested scene in their host's picture, each posed by its particle.

use super::{
    Moment, Pose, Showing, View,
    particles::LayerView,
    textures::Textures,
    writer::{Turns, wrap_shifts},
};
use crate::{
    Result,
    base::{
        math::{Vec3, vec3},
        memory::Exhausted,
    },
    plan::Variant,
    scene::nest::Nest,
    sim::{
        Instance,
        sample::{Sample, sample_ranges},
    },
};
use std::{
    collections::HashMap,
    sync::{Arc, Mutex, Weak},
};

/// What the copies of one layer are drawn with.
pub struct Views {
    /// For those that are the scene as it was first read.
    shared: Arc<View>,
    /// For the others, by the address of their variants, which are held so that it is not reused.
    own: Mutex<HashMap<usize, OwnView>>,
    textures: Mutex<Textures>,
}

type OwnView = (Weak<Variant>, Arc<View>);

impl Views {
    pub fn new(nest: &Nest, size: [usize; 2], scale: f32, textures: &mut Textures) -> Result<Self> {
        let shared = View::with(nest.prefab.spec.clone(), None, size, scale, textures)?;
        Ok(Self { shared, own: Mutex::default(), textures: Mutex::new(textures.clone()) })
    }

    fn of(&self, variant: &Arc<Variant>) -> Result<Arc<View>, Exhausted> {
        let View { spec, size, scale, .. } = &*self.shared;
        if Arc::ptr_eq(&variant.spec, spec) {
            return Ok(self.shared.clone());
        }
        let (own, address) =
            (|| self.own.lock().expect("no holder panics"), Arc::as_ptr(variant).addr());
        if let Some((_, view)) = own().get(&address) {
            return Ok(view.clone());
        }
        let textures = &mut self.textures.lock().expect("no holder panics").clone();
        // The shared view has made textures of the same files, so only memory can be lacking.
        let view = View::with(variant.spec.clone(), Some(&variant.plan), *size, *scale, textures);
        let (view, mut own) = (view.map_err(|_| Exhausted)?, own());
        if own.len() == own.capacity() {
            own.retain(|_, (variant, _)| variant.strong_count() > 0);
        }
        own.insert(address, (Arc::downgrade(variant), view.clone()));
        Ok(view)
    }
}

/// One copy, where its particle has it.
pub struct Posed<'a> {
    pub id: u64,
    /// On the host's canvas. Its z is the depth.
    pub centre: Vec3,
    /// The host's pixels for each of its own.
    pub zoom: f32,
    pub copy: &'a Instance,
    pose: Pose,
}

impl<'a> Posed<'a> {
    pub fn showing(&self, views: &Views) -> Result<Showing<'a>, Exhausted> {
        let Instance { variant, sim, time, .. } = self.copy;
        Ok(Showing { view: views.of(variant)?, sim, time: *time, pose: self.pose, is_nested: true })
    }
}

/// Those of a layer that show, in the order in which they are drawn.
pub fn posed<'a>(moment: &Moment<'a>, index: usize) -> Vec<Posed<'a>> {
    let (sim, host, mut posed) = (moment.sim, moment.pose, Vec::new());
    let system = sim.system(index).expect("copies are particles");
    let draw = &moment.view.spec.layers[index].particles().expect("copies are particles").draw;
    let layer = LayerView { moment, system, draw, style: 0, flipbook: &Default::default() };
    let (mut sample, mut turns) = (Sample::default(), Turns::default());
    for block in &system.store.blocks {
        for rows in sample_ranges(block) {
            sample.read(&system.plan().picture, system, block, rows, moment.time, &sim.tick);
            layer.project(&mut sample);
            layer.shape_boxes(&mut sample, &mut turns);
            for (i, row) in sample.living() {
                let Some(copy) = sim.copy(index, block.id(row)) else { continue };
                let canvas = copy.variant.spec.canvas.corner();
                let (zoom, tint) = (sample.size[i] / canvas.x, host.tinted(sample.color_of(i)));
                let axis = vec3(turns.cos[i], turns.sin[i], 0.0);
                let anchor = vec3(canvas.x * draw.anchor[0], canvas.y * draw.anchor[1], 0.0);
                let pose = Pose { axis: host.turn(axis), scale: host.scale * zoom, tint, ..host };
                let (point, reach) = (sample.point(i), 2.0 * canvas.length() * zoom);
                for centre in wrap_shifts(layer.wrap(), point, reach, 1).map(|shift| point + shift)
                {
                    let shift = host.place(centre).flat() * (1.0 / zoom) - pose.turn(anchor);
                    let shows = zoom > 0.0
                        && tint[3] > 0.0
                        && (shift.length() * zoom + centre.z).is_finite();
                    let (id, pose) = (block.id(row), Pose { shift, ..pose });
                    posed.extend(shows.then_some(Posed { id, centre, zoom, copy, pose }));
                }
            }
        }
    }
    if draw.newest_behind {
        posed.reverse();
    }
    posed
}
