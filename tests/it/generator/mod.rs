//! Random valid scenes, built from every piece. They have six frames, and few particles.
//!
//! In a template, `N` is any number, `P` a positive one, `U` one from 0 to 1, `T` a short time,
//! `S` a spacing that keeps a trail short, `V` a vector and `C` a colour.
//! `<X>` is a constant, a range, a choice, keyframes or a formula of `X`.

mod pieces;

pub use pieces::FILES;
use pieces::*;
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

pub struct Dice {
    words: ChaCha8Rng,
    /// Whether numbers are sometimes at the ends of what the format allows.
    has_extremes: bool,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { words: ChaCha8Rng::seed_from_u64(seed), has_extremes: seed % 2 == 1 }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.words.next_u32() as usize % count
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Each of `lines`, one time in `odds`.
    fn some(&mut self, odds: usize, lines: &[&str]) -> String {
        lines.iter().filter(|_| self.below(odds) == 0).map(|line| format!("{line}\n")).collect()
    }

    /// The parts of one value of a kind.
    fn parts(&mut self, kind: char) -> Vec<f64> {
        let unit = self.below(1001) as f64 / 1000.0;
        let extreme = self.has_extremes && self.below(8) == 0;
        match kind {
            'V' => (0..2 + self.below(2)).flat_map(|_| self.parts('N')).collect(),
            'N' if extreme => vec![self.pick(&[0.0, 1e-12, -1e7, 1e7, 1e5])],
            'N' => vec![unit * 140.0 - 50.0],
            'P' if extreme => vec![self.pick(&[0.01, 1e7, 3e3])],
            'P' => vec![unit * 30.0 + 0.1],
            'S' => vec![if self.has_extremes { 1e7 } else { 5.0 }],
            'T' => vec![unit * 0.6 + 0.02],
            _ if extreme => vec![unit.round()],
            _ => vec![unit],
        }
    }

    fn constant(&mut self, kind: char) -> String {
        if kind == 'C' {
            return format!("\"#{:08x}\"", self.words.next_u32() | 0x40);
        }
        written(&self.parts(kind))
    }

    fn value(&mut self, kind: char) -> String {
        let (a, b) = (self.constant(kind), self.constant(kind));
        match self.below(7) {
            0 => format!("{{ one_of = [{a}, {b}] }}"),
            1 => {
                let ease =
                    self.pick(&["linear", "in", "out", "in_out", "in_cubic", "out_cubic", "step"]);
                format!(
                    "{{ keyframes = [{{ time = 0.1, value = {a} }}, {{ time = 0.4, value = {b}, ease = \"{ease}\" }}] }}"
                )
            }
            2 | 3 if kind == 'C' => format!("{{ min = {a}, max = {b} }}"),
            2 | 3 => {
                let (a, b) = (self.parts(kind), self.parts(kind));
                let end = |pick: fn(f64, f64) -> f64| {
                    written(&a.iter().zip(&b).map(|(&a, &b)| pick(a, b)).collect::<Vec<_>>())
                };
                format!("{{ min = {}, max = {} }}", end(f64::min), end(f64::max))
            }
            4 => {
                let share = self.pick(&["random()", "fract(index / 7)", "sin(3 * time)^2"]);
                format!("\"=mix({}, {}, {share})\"", a.trim_matches('"'), b.trim_matches('"'))
            }
            _ => a,
        }
    }

    fn fill(&mut self, template: &str) -> String {
        let (mut text, mut chars) = (String::new(), template.chars());
        while let Some(c) = chars.next() {
            match c {
                '<' => {
                    text += &self.value(
                        chars.by_ref().take(2).fold(None, |first, c| first.or(Some(c))).unwrap(),
                    )
                }
                'N' | 'P' | 'U' | 'T' | 'S' | 'V' | 'C' => text += &self.constant(c),
                _ => text.push(c),
            }
        }
        text
    }
}

fn written(parts: &[f64]) -> String {
    if let [only] = parts { format!("{only:?}") } else { format!("{parts:?}") }
}

/// A scene, and the part.toml that it may nest.
pub fn scenes(dice: &mut Dice) -> [String; 2] {
    let mut host = scene(dice, false);
    if dice.below(3) == 0 {
        let keys = dice.pick(HOSTS);
        host +=
            "\n[[layer]]\nname = \"host\"\ndraw.shape = \"scene\"\ndraw.scene = \"part.toml\"\n";
        host += &dice.fill(keys);
    }
    let given = "\n[[layer]]\nname = \"given\"\ndraw = { size = \"=big\", color = \"=hot\" }\n[params]\nbig = 2\nhot = \"#f80\"";
    [host, scene(dice, true) + given]
}

fn scene(dice: &mut Dice, is_nested: bool) -> String {
    let (background, tick_rate) = (dice.pick(BACKGROUNDS), dice.pick(&[1, 7, 60, 120]));
    let mut text = format!(
        "canvas = [48, 32]\nfps = 10\nduration = 0.6\ntick_rate = {tick_rate}\nbackground = {background}\n"
    );
    text += &(dice.some(4, TOP) + SHARED);
    let [has_fluid, has_gas, has_matter, has_groups] =
        [4, 4, 3, 2].map(|odds| dice.below(odds) == 0);
    if has_matter {
        text += &format!("{}\n", dice.pick(MATTERS));
    }
    if has_groups {
        let [inner, outer, post] = [4, 6, 12].map(|odds| dice.some(odds, FILTERS));
        text += &format!(
            "group.inner = {{ group = \"outer\", filter = [{inner}] }}\ngroup.outer = {{ opacity = U, filter = [{outer}] }}\npost.filter = [{post}]\n"
        );
    }
    text += if has_fluid { FLUID } else { "" };
    text += if has_gas { GAS } else { "" };
    text += "[[layer]]\nname = \"map\"\n";
    text +=
        if is_nested { "type = \"single\"\n" } else { "type = \"tiles\"\ncollider = \"map\"\n" };
    let mut last_collides = false;
    for index in 0..=dice.below(4) {
        let source = match dice.below(3) {
            0 if last_collides => format!(
                "emit = {{ from = \"l{}\", on = \"collision\" }}\nspeed = <N>\naim = \"parent\"",
                index - 1
            ),
            1 if index > 0 => format!(
                "emit.from = \"l{}\"\n{}\n{}",
                dice.below(index),
                dice.pick(CHILDREN),
                dice.pick(AREAS)
            ),
            _ => format!("{}\n{}", dice.pick(SOURCES), dice.pick(AREAS)),
        };
        let current = [
            "{ type = \"fluid\", fluid = \"f\" },",
            "{ type = \"fluid\", fluid = \"f\", smooth = false, grip = P },",
        ];
        let mut forces =
            dice.some(8, FORCES) + &dice.some(2, if has_fluid { &current } else { &[] });
        let (mut extras, shape, blend) =
            (dice.some(4, EXTRAS), dice.pick(SHAPES), dice.pick(BLENDS));
        let mut rules = RULES.to_vec();
        if has_gas {
            forces += &dice.some(2, &["{ type = \"gas\", gas = \"g\", grip = P },"]);
            extras += &format!("{}\n", dice.pick(FEEDS));
        }
        if has_matter && !shape.contains("bolt") && !shape.contains("wrap") {
            extras += "matter = \"m\"\n";
            rules.retain(|rule| !rule.contains("scatter"));
        } else {
            extras += &format!("target = [{}]\n", dice.some(6, TARGETS));
        }
        if has_groups {
            extras += &format!("{}\n", dice.pick(PLACES));
        }
        let rules = dice.some(5, &rules);
        last_collides = !rules.is_empty();
        text += &format!(
            "[[layer]]\nname = \"l{index}\"\nlife = <T>\n{source}\nforce = [{forces}]\ncollide = [{rules}]\n{extras}{shape}\ndraw.blend = {blend}\n"
        );
    }
    text += dice.pick(LAST_LAYERS);
    dice.fill(&text)
}
