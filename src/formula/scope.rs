//! What a formula asks of the place where it stands. An `Err` says why it cannot be had there.

use super::Kernel;
use std::{panic::RefUnwindSafe, sync::Arc};

/// A kernel that takes an x and a y, and gives a colour's four parts.
pub type ImageKernel = Arc<dyn Kernel + RefUnwindSafe>;

/// One number of a name's value.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    Constant(f64),
    /// A column, by a number that the scope chooses.
    Input(usize),
}

pub enum Meaning {
    /// One part for a number, two or three for a vector, and four for a colour.
    Value(Vec<Part>),
    /// Something like `track`, which a member's name must follow.
    Group,
    Unknown,
}

/// Which draw a call of `random` asks for.
#[derive(Clone, Copy, Debug)]
pub enum Random {
    /// `random()`, by its order in the formula.
    Nth(u32),
    /// `random(7)`
    Numbered(f64),
}

pub trait Scope {
    /// Of a name that is no local, or of a group and the members after it.
    fn meaning(&mut self, path: &[&str]) -> Result<Meaning, String>;

    /// Whether the result may follow the seed.
    fn allow_seed(&self) -> Result<(), String>;

    /// Hears that the formula makes noise, which follows the seed.
    fn note_noise(&mut self) {}

    /// Whether there is a picture for `sample` to read.
    fn allow_sample(&self) -> bool {
        false
    }

    /// How crowded it is within a radius.
    fn crowd(&mut self, _radius: f64) -> Result<Part, String> {
        Err("there is no particle here".into())
    }

    /// What reads an image file.
    fn image(&mut self, _file: &str) -> Result<ImageKernel, String> {
        Err("there are no files here".into())
    }

    fn random(&mut self, random: Random) -> Part;

    /// The built-in, whatever hides its name.
    fn phase(&mut self) -> Result<Part, String>;

    /// The message for a name whose meaning is [`Meaning::Unknown`].
    fn unknown_name(&self, name: &str, locals: &[&str]) -> String;

    fn unknown_function(&self, name: &str, functions: &[String]) -> String;
}
