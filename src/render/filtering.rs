//! Carries out what a scene's filters ask for, on the planes of one group in one picture.
//!
//! A filter's arithmetic only adds to a graph, so a chain of filters becomes one program. What a
//! filter reads at other pixels is stored there and then, and joins the graph as an input.

use crate::{
    base::{color::BlendSpace, math::vec3},
    composite::planes::{
        Coordinate, Field, Plane, Pool, Reach, Sampler, Shaded, Shader, Stencil, Sweep, blurred,
        coding,
    },
    formula::{Graph, Kernel, LANES, Node, Noise, Number, each_row, vectorised},
    raster::{Backdrop, Bins, Blend, Canvas, Grid},
    scene::{
        Duration, Instant, KeyFormula, Name, SceneNames, Spec,
        filter::{Light, Site},
    },
    view::{Pose, Showing},
};
use std::{
    cell::{OnceCell, RefCell},
    collections::HashMap,
    sync::Arc,
};

/// What all the filters of one picture share.
pub struct Setup<'a> {
    pub spec: &'a Spec,
    names: SceneNames,
    seconds: f64,
    pose: Pose,
    /// What a group is drawn on.
    pub clear: Canvas,
}

impl<'a> Setup<'a> {
    pub fn new(showing: &'a Showing, Grid { width, height }: Grid) -> Self {
        let (spec, nothing) = (&*showing.view.spec, Backdrop::Color([0.0; 4]));
        let clear = Canvas::new(width as u32, height as u32, spec.blend_space, nothing);
        let seconds = super::stages::key_seconds(spec, showing.time);
        Self { spec, names: spec.names(), seconds, pose: showing.pose, clear }
    }

    pub fn now(&self) -> Instant<'_> {
        self.names.at(self.seconds)
    }
}

/// A sampler of the frame that takes places on a scene's own canvas.
struct Posed(Sampler, Pose);

impl Kernel for Posed {
    fn run(&self, inputs: &[&[f32]], outputs: &mut [&mut [f32]]) {
        let mut placed = [[0.0; LANES]; 2];
        for (row, (&x, &y)) in inputs[0].iter().zip(inputs[1]).enumerate() {
            [placed[0][row], placed[1][row], _] = self.1.place(vec3(x, y, 0.0)).to_array();
        }
        self.0.run(&placed.each_ref().map(|axis| &axis[..inputs[0].len()]), outputs);
    }
}

pub struct Filtering<'g, 'a> {
    graph: &'g RefCell<Graph<usize>>,
    setup: &'a Setup<'a>,
    pool: &'a Arc<Pool>,
    /// The graph's inputs. The first two are x and y.
    fields: RefCell<Vec<Arc<dyn Field>>>,
    reach: RefCell<Arc<Reach>>,
    /// The inputs that are planes.
    planes: RefCell<HashMap<Node, Arc<Plane>>>,
    /// The other values that have been stored since the reach last changed.
    results: RefCell<HashMap<Node, Arc<Plane>>>,
    /// They are drawn again if a formula reads `density`.
    bins: RefCell<&'a mut Bins>,
    density: OnceCell<Node>,
}

impl<'g, 'a> Filtering<'g, 'a> {
    /// Draws `bins` on `canvas`, and gives that light too.
    pub fn new(
        graph: &'g RefCell<Graph<usize>>,
        setup: &'a Setup<'a>,
        pool: &'a Arc<Pool>,
        canvas: &Canvas,
        bins: &'a mut Bins,
    ) -> (Self, Light<'g>) {
        let drawn = Plane::drawn(pool, canvas, bins, 4);
        let axis = |is_across| Arc::new(Coordinate { is_across, scale: setup.pose.scale }) as _;
        let site = Self {
            graph,
            setup,
            pool,
            fields: RefCell::new(vec![axis(true), axis(false)]),
            reach: RefCell::new(drawn[0].reach.clone()),
            planes: RefCell::default(),
            results: RefCell::default(),
            bins: RefCell::new(bins),
            density: OnceCell::new(),
        };
        let light = Light(std::array::from_fn(|channel| site.plane(drawn[channel].clone())));
        (site, light)
    }

    pub fn plane(&self, plane: Arc<Plane>) -> Number<'g> {
        let number = self.field(plane.clone());
        self.planes.borrow_mut().insert(number.node, plane);
        number
    }

    pub fn shaded(&self, light: Light<'g>) -> Shaded {
        Shaded { shader: self.shader(&light.0), reach: self.reach.borrow().clone() }
    }

    /// A plane for each value, all of one reach.
    pub fn stored(&self, values: &[Number<'g>]) -> Vec<Arc<Plane>> {
        let (planes, mut results) = (self.planes.borrow(), self.results.borrow_mut());
        let find = |value: &Number| planes.get(&value.node).or(results.get(&value.node)).cloned();
        let known: Option<Vec<_>> = values.iter().map(find).collect();
        let agree =
            |all: &Vec<Arc<Plane>>| all.iter().all(|one| Arc::ptr_eq(&one.reach, &all[0].reach));
        known.filter(agree).unwrap_or_else(|| {
            let stored = self.shader(values).store(self.pool, &self.reach.borrow());
            results.extend(values.iter().map(|value| value.node).zip(stored.clone()));
            stored
        })
    }

    fn input(&self, index: usize) -> Number<'g> {
        let node = self.graph.borrow_mut().input(index);
        Number::of(self.graph, node)
    }

    fn field(&self, field: Arc<dyn Field>) -> Number<'g> {
        self.fields.borrow_mut().push(field);
        self.input(self.fields.borrow().len() - 1)
    }

    fn shader(&self, values: &[Number<'g>]) -> Shader {
        let nodes: Vec<_> = values.iter().map(|value| value.node).collect();
        Shader::new(self.graph.borrow().compile(&nodes), nodes.len(), &self.fields.borrow())
    }

    fn sampler(&self, values: &[Number<'g>], coded_from: Option<BlendSpace>) -> Arc<dyn Kernel> {
        let pose = self.setup.pose;
        let sampler = Sampler { planes: self.stored(values), scale: pose.scale, coded_from };
        if pose.only_scales() { Arc::new(sampler) } else { Arc::new(Posed(sampler, pose)) }
    }

    fn density(&self) -> Node {
        *self.density.get_or_init(|| {
            let mut bins = self.bins.borrow_mut();
            bins.change_blends(|blend| if blend == Blend::Erase { blend } else { Blend::Count });
            self.plane(Plane::drawn(self.pool, &self.setup.clear, &bins, 1).remove(0)).node
        })
    }
}

impl<'g> Site<'g> for Filtering<'g, '_> {
    fn now(&self) -> Instant<'_> {
        self.setup.now()
    }

    fn loop_length(&self) -> Option<f64> {
        match self.setup.spec.duration {
            Duration::Seconds(seconds) if self.setup.spec.seamless => Some(seconds),
            _ => None,
        }
    }

    fn space(&self) -> BlendSpace {
        self.setup.spec.blend_space
    }

    fn position(&self) -> [Number<'g>; 2] {
        let (pose, placed) = (self.setup.pose, [self.input(0), self.input(1)]);
        if pose.only_scales() {
            return placed;
        }
        each_row(placed, move |[x, y]| {
            let found = pose.locate(vec3(x, y, 0.0));
            [found.x, found.y]
        })
    }

    fn noise(&self, point: [Number<'g>; 3]) -> Number<'g> {
        Number::call::<1>(Arc::new(Noise::new(self.setup.spec.seed)), &point)[0]
    }

    fn alpha(&self, light: Light<'g>) -> Number<'g> {
        let space = self.space();
        vectorised(
            light.0,
            #[inline(always)]
            move |light| [coding::alpha(space, light)],
        )[0]
    }

    fn light(&self, pixel: [Number<'g>; 4]) -> Light<'g> {
        let space = self.space();
        Light(vectorised(
            pixel,
            #[inline(always)]
            move |pixel| coding::light(space, pixel),
        ))
    }

    fn evaluate(&self, formula: &KeyFormula, light: Light<'g>) -> Vec<Number<'g>> {
        let (space, position) = (self.space(), self.position());
        let [red, green, blue] = vectorised(
            light.0,
            #[inline(always)]
            move |light| coding::straight(space, light),
        );
        let pixel = [red, green, blue, self.alpha(light)];
        let node = |name| match name {
            Name::Pixel(channel) => pixel[usize::from(channel)].node,
            Name::Density => self.density(),
            Name::Position(axis) => position[usize::from(axis)].node,
            _ => red.constant(self.setup.now().get(name).expect("no particle's")).node,
        };
        let inputs: HashMap<_, _> =
            formula.names().iter().map(|&name| (name, node(name))).collect();
        if formula.samples() {
            let sampler = self.sampler(&light.0, Some(space));
            self.graph.borrow_mut().sample_with(sampler);
        }
        let seed = self.setup.spec.seed;
        let parts = formula.inline(&mut self.graph.borrow_mut(), seed, &|name| inputs[&name]);
        parts.into_iter().map(|part| Number::of(self.graph, part)).collect()
    }

    fn spread(&self, distance: f32) {
        let pixels = ((distance * self.setup.pose.scale).ceil() as usize).saturating_add(1);
        self.reach.replace_with(|reach| Arc::new(reach.grown([pixels; 2])));
        self.results.borrow_mut().clear();
    }

    fn inside(&self, value: Number<'g>, level: f32, snap: bool) -> Number<'g> {
        if snap {
            return 1.0 - value.below(level);
        }
        self.field(Arc::new(Stencil::inside(self.stored(&[value]).remove(0), level)))
    }

    /// The widened shape is the union of a disc round each of the shape's pixels. A pixel that is
    /// half covered has its centre on the edge, so its disc's radius is the width.
    fn widened(&self, inside: Number<'g>, width: f32, snap: bool) -> [Number<'g>; 2] {
        let width = width * self.setup.pose.scale;
        let radius = if snap { inside.constant(width) } else { (inside + (width - 0.5)).max(0.0) };
        // Lifts each disc above the 0 of pixels that have none, by more than its soft rim needs.
        let lift = width + 1.0;
        let planes = self.stored(&[inside, inside.above(0.0) * (radius * radius + lift)]);
        let discs = Sweep::discs(planes[1].clone(), (width + 1.0).ceil() as usize - 1);
        // This is radius² − distance², which near the rim is 2 × width × (radius − distance).
        let left = self.field(Arc::new(discs)) - lift;
        let near = match snap {
            true => left.above(-1e-3),
            false => (left * (0.5 / width.max(0.5)) + 0.5).clamp(0.0, 1.0),
        };
        [self.plane(planes[0].clone()), near]
    }

    fn blurred(&self, values: &[Number<'g>], radius: f32) -> Vec<Number<'g>> {
        let blur = |plane| self.field(blurred(plane, radius * self.setup.pose.scale));
        self.stored(values).into_iter().map(blur).collect()
    }

    fn slope(&self, value: Number<'g>, direction: [f32; 2]) -> Number<'g> {
        let way = self.setup.pose.turn(vec3(direction[0], direction[1], 0.0));
        let step = [way.x, way.y].map(|part| part * self.setup.pose.scale);
        self.field(Arc::new(Stencil::slope(self.stored(&[value]).remove(0), step)))
    }

    fn sampled(&self, values: &[Number<'g>], place: [Number<'g>; 2]) -> Vec<Number<'g>> {
        let sampler = self.sampler(values, None);
        match values.len() {
            1 => Number::call::<1>(sampler, &place).into(),
            _ => Number::call::<4>(sampler, &place).into(),
        }
    }
}
