//! Every limit on what a job may ask for. `docs/limits.md` states them for users.

/// Pixels along one side of a frame or an image.
pub const SIDE: u32 = 16_384;
/// Frames in a clip.
pub const FRAMES: u32 = 1_000_000;
/// Particles alive at once, over all layers.
pub const PARTICLES: usize = 20_000_000;
/// Particles alive in a frame of the `id` pass, which has 24 bits.
pub const IDS: usize = (1 << 24) - 1;
/// Bytes of a scene, recording or effect file.
pub const TEXT_BYTES: u64 = 64 << 20;
/// Pixels in an image that a scene uses.
pub const IMAGE_PIXELS: u64 = 8192 * 8192;
/// Pixels in all the frames of an animated image that a scene uses.
pub const ANIMATION_PIXELS: u64 = 1 << 32;
/// Bytes of an animated image that is encoded again.
pub const ANIMATION_BYTES: u64 = 1 << 30;
/// Bytes of a font file.
pub const FONT_BYTES: u64 = 512 << 20;
/// Fonts that one text falls back through.
pub const FONTS: usize = 64;
/// Characters of one text.
pub const LETTERS: usize = 10_000;
/// Characters of one shape's path.
pub const PATH_LENGTH: usize = 100_000;
/// Bytes of an SVG, with its references written out.
pub const SVG_BYTES: u64 = 32 << 20;
/// Levels of an SVG's elements and references.
pub const SVG_DEPTH: u32 = 64;
/// The bytes before each declaration of an SVG's styles, summed. The CSS parser reads them all.
pub const SVG_STYLES: u64 = 2_000_000_000;
/// Points in the outlines of an SVG or a text.
pub const DRAWING_POINTS: usize = 4_000_000;
/// Times that an SVG paints over its own area.
pub const DRAWING_AREA: f32 = 500.0;
/// The height of all an SVG's edges, in heights of the SVG.
pub const DRAWING_EDGES: f32 = 10_000.0;
/// The size of any ordinary number in a scene.
pub const NUMBER: f64 = 1e7;
/// Seconds of any time in a scene. Ages must stay below 2^51 units of time, which is 36 days.
pub const SECONDS: f64 = 1e6;
/// Seconds simulated before frame 0, by `prewarm` or to warm up a loop.
pub const PREWARM: f64 = 3600.0;
/// Ticks a second.
pub const TICK_RATE: f64 = 10_000.0;
/// Ticks in a clip.
pub const TICKS: f64 = 2e8;
/// Births a second from one emitter.
pub const RATE: f64 = 1e8;
/// Births that one emitter's bursts try in a tick, before `chance` and `max_alive` drop any.
pub const TRIES: usize = 100_000_000;
/// The least life in a pool, in seconds.
pub const POOL_LIFE: f64 = 0.001;
/// Refills of a pool's slot in one tick, beyond those that the least life allows.
pub const POOL_REFILLS: f64 = 1000.0;
/// Generations of a replicator.
pub const GENERATIONS: u32 = 10_000;
/// Layers in a scene.
pub const LAYERS: usize = 1000;
/// Levels of scenes within scenes.
pub const NESTING: usize = 8;
/// Scenes that one nests at any depth. A file counts once for each set of values that its copies share.
pub const NESTED_SCENES: usize = 1000;
/// Copies of nested scenes alive at once, at all depths.
pub const COPIES: usize = 100_000;
/// Numbers in all of a scene's signals.
pub const SIGNAL_CELLS: usize = 4_000_000;
/// Targets of a layer.
pub const TARGETS: usize = 32;
/// Groups that are drawn for one picture, masks and layers that are drawn apart included.
pub const GROUPS: usize = 1000;
/// Levels of groups and masks within each other.
pub const GROUP_DEPTH: usize = 16;
/// Filters of one group.
pub const FILTERS: usize = 32;
/// Colours of one filter of bands.
pub const BANDS: usize = 32;
/// Colours of a volume's fire.
pub const FIRE_COLORS: usize = 16;
/// Keyframes of one value.
pub const STOPS: usize = 100_000;
/// Stops of one curve.
pub const CURVE_STOPS: usize = 256;
/// Parameters of a scene.
pub const PARAMETERS: usize = 1000;
/// Characters in a formula.
pub const FORMULA_LENGTH: usize = 4000;
/// Levels of brackets, calls, signs and powers in a formula.
pub const FORMULA_DEPTH: usize = 64;
/// Times that a keyframed track is polled for moves.
pub const POLLS: i64 = 4_000_000;
/// Tiles in a map.
pub const TILES: usize = 1 << 20;
/// Corners of a collider's polygon.
pub const CORNERS: usize = 10_000;
/// Pixels along the outline of an image that is a collider.
pub const OUTLINE: usize = 1_000_000;
/// The diameter of a matter's largest grain, over that of its smallest.
pub const GRAIN_SIZES: f32 = 10.0;
/// Grains that are all sunk in each other; or smaller crowds that make as many pairs.
pub const GRAINS_IN_ONE_PLACE: u32 = 10_000;
/// Cells along one side of a fluid.
pub const FLUID_CELLS: u32 = 2048;
/// Cells along the longest side of a gas.
pub const GAS_CELLS: u32 = 1024;
/// Cells of the rectangle round one liquid. Each is two spacings wide.
pub const LIQUID_CELLS: usize = 1 << 24;
/// A liquid's substeps a second.
pub const LIQUID_RATE: f32 = 3840.0;
/// Square cells over which a liquid's viscosity spreads motion in a substep.
pub const LIQUID_SPREAD: f32 = 1000.0;
/// Points in one bolt, branches included. No branch starts past it.
pub const BOLT_POINTS: usize = 100_000;
/// Links of one layer in one picture. Past it, only some of the particles are joined.
pub const LINKS: usize = 4_000_000;
/// Seconds that a clip whose duration is "auto" may last.
pub const AUTO_SECONDS: f64 = 3600.0;
/// Threads that `--threads` may ask for.
pub const THREADS: u16 = 1024;
/// Seeds in one `--seed A..B`.
pub const SEEDS: u64 = 1_000_000;
/// Rows of one `--each`.
pub const ROWS: usize = 100_000;
/// Animations in one atlas.
pub const ANIMATIONS: usize = 1000;
/// Variants in one sweep.
pub const VARIANTS: usize = 400;
