//! Calls of functions.

use super::{Parsed, Parser, refuse};
use crate::base::limits;
use crate::formula::functions::{self, Body, Function};
use crate::formula::scope::Random;
use crate::formula::term::Lookup;
use crate::formula::token::Token;
use crate::formula::value::{Typed, Value};

impl<'a> Parser<'a, '_> {
    pub(super) fn call(&mut self, first: usize, name: &str) -> Parsed<'a> {
        let Some(function) = Function::all().find(|function| function.name == name) else {
            let names: Vec<_> = Function::all().map(|function| function.name).collect();
            return refuse(self.since(first), self.scope.unknown_function(name, &names));
        };
        self.next += 1;
        if let (Body::Sample, Token::Quoted(file)) = (function.body, self.peek(0)) {
            return self.image(first, file);
        }
        let arguments: Vec<_> = self.list(")")?.into_iter().map(|(value, _)| value).collect();
        let result = match arguments.len() {
            count if function.arity().contains(&count) => self.apply(function.body, &arguments),
            1 => Err("it is given 1 argument".into()),
            count => Err(format!("it is given {count} arguments")),
        };
        self.placed(first, result.map_err(|why| format!("{name}({}): {why}", function.parameters)))
    }

    /// The rest of `sample('file', point)`.
    fn image(&mut self, first: usize, file: &str) -> Parsed<'a> {
        let image = self.scope.image(file).or_else(|why| refuse(self.here(), why))?;
        self.next += 1;
        self.expect(",", "`,` and a point, such as [u, v],")?;
        let point = self.nested(Self::either)?;
        self.expect(")", "`)`")?;
        let color = functions::sample(&point, Some(Lookup(image)));
        self.placed(first, color.map_err(|why| format!("sample(file, point): {why}")))
    }

    fn apply(&mut self, body: Body, arguments: &[Value<'a>]) -> Typed<'a> {
        match body {
            Body::Each(each) => Ok(arguments[0].map(each)),
            Body::Zip(each) => Value::zip(arguments, each),
            Body::Whole(whole) => whole(arguments),
            Body::Ease(ease) => Ok(arguments[0].map(|t| t.ease(ease))),
            Body::Noise | Body::LoopNoise => {
                self.scope.allow_seed()?;
                self.scope.note_noise();
                let phase =
                    matches!(body, Body::LoopNoise).then(|| self.scope.phase()).transpose()?;
                functions::noise(arguments, phase.map(|phase| self.scalar(phase)))
            }
            Body::Sample if self.scope.allow_sample() => functions::sample(&arguments[0], None),
            Body::Sample => {
                Err("it fits only in a filter's formula for each pixel; to read an image, \
                                 write sample('file.png', point)"
                    .into())
            }
            Body::Crowd => {
                let radius = arguments[0].number()?.as_constant();
                let radius = radius.filter(|radius| (0.001..=limits::NUMBER).contains(radius));
                let crowd = self
                    .scope
                    .crowd(radius.ok_or("its radius must be a constant from 0.001 to 10000000")?)?;
                Ok(self.scalar(crowd).into())
            }
            Body::Random => {
                self.scope.allow_seed()?;
                let random = match arguments.first().map(|label| label.number().ok()?.as_constant())
                {
                    Some(Some(label)) if label.is_finite() => Random::Numbered(label + 0.0),
                    Some(_) => {
                        return Err("its number must be a constant; noise(x) follows x".into());
                    }
                    None => {
                        self.draws += 1;
                        Random::Nth(self.draws - 1)
                    }
                };
                let draw = self.scope.random(random);
                Ok(self.scalar(draw).into())
            }
        }
    }
}
