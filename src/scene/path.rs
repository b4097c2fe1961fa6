//! Arithmetic on one variable, `x`, as a scene's `path` has it. It is parsed, and never run as code.

use super::{
    context::Context,
    document::{Checked, Node},
    kind::{Bounds, Kind},
    read::Read,
};
use std::f64::consts;

/// Characters in a formula. It also bounds how deep parsing and evaluation go.
const LONGEST: usize = 500;

const CONSTANTS: [(&str, f64); 8] = [
    ("e", consts::E),
    ("ln2", consts::LN_2),
    ("ln10", consts::LN_10),
    ("log2e", consts::LOG2_E),
    ("log10e", consts::LOG10_E),
    ("pi", consts::PI),
    ("sqrt1_2", consts::FRAC_1_SQRT_2),
    ("sqrt2", consts::SQRT_2),
];

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

const UNARY: [(&str, Unary); 26] = [
    ("abs", f64::abs),
    ("acos", libm::acos),
    ("acosh", libm::acosh),
    ("asin", libm::asin),
    ("asinh", libm::asinh),
    ("atan", libm::atan),
    ("atanh", libm::atanh),
    ("cbrt", libm::cbrt),
    ("ceil", f64::ceil),
    ("cos", libm::cos),
    ("cosh", libm::cosh),
    ("exp", libm::exp),
    ("expm1", libm::expm1),
    ("floor", f64::floor),
    ("fround", |x| f64::from(x as f32)),
    ("log", libm::log),
    ("log1p", libm::log1p),
    ("log10", libm::log10),
    ("log2", libm::log2),
    ("round", |x| (x + 0.5).floor()),
    ("sign", |x| f64::from(x > 0.0) - f64::from(x < 0.0)),
    ("sin", libm::sin),
    ("sinh", libm::sinh),
    ("sqrt", f64::sqrt),
    ("tan", libm::tan),
    ("tanh", libm::tanh),
];

const BINARY: [(&str, Binary); 5] = [
    ("atan2", libm::atan2),
    ("hypot", libm::hypot),
    ("max", libm::fmax),
    ("min", libm::fmin),
    ("pow", libm::pow),
];

#[derive(Clone, Debug)]
pub enum Formula {
    Number(f64),
    X,
    Unary(Unary, Box<Formula>),
    Binary(Binary, Box<[Formula; 2]>),
}

impl Formula {
    /// The error says what is wrong, and where.
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.len() > LONGEST {
            return Err(format!("it is longer than the limit of {LONGEST} characters"));
        }
        let mut parser = Parser { rest: text };
        let formula = parser.sum()?;
        if parser.rest.trim().is_empty() { Ok(formula) } else { Err(parser.wanted("an operator")) }
    }

    /// Where the formula has no finite value, 0.
    pub fn at(&self, x: f64) -> f64 {
        Some(self.value(x)).filter(|value| value.is_finite()).unwrap_or(0.0)
    }

    fn value(&self, x: f64) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::X => x,
            Self::Unary(apply, inner) => apply(inner.value(x)),
            Self::Binary(apply, pair) => apply(pair[0].value(x), pair[1].value(x)),
        }
    }

    fn join(self, apply: Binary, right: Self) -> Self {
        Self::Binary(apply, Box::new([self, right]))
    }
}

struct Parser<'a> {
    rest: &'a str,
}

type Parsed = Result<Formula, String>;

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.eat(token) { Ok(()) } else { Err(self.wanted(&format!("`{token}`"))) }
    }

    fn wanted(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("it ends where {what} should be"),
            rest => format!("{what} should be at {:?}", rest.chars().take(20).collect::<String>()),
        }
    }

    fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest.trim_start();
        let (taken, rest) = rest.split_at(rest.find(|c| !test(c)).unwrap_or(rest.len()));
        self.rest = rest;
        taken
    }

    fn chain(&mut self, operators: [(&str, Binary); 2], term: fn(&mut Self) -> Parsed) -> Parsed {
        let mut left = term(self)?;
        while let Some((_, apply)) = operators.iter().find(|(token, _)| self.eat(token)) {
            left = left.join(*apply, term(self)?);
        }
        Ok(left)
    }

    fn sum(&mut self) -> Parsed {
        self.chain([("+", |a, b| a + b), ("-", |a, b| a - b)], Self::product)
    }

    fn product(&mut self) -> Parsed {
        self.chain([("*", |a, b| a * b), ("/", |a, b| a / b)], Self::signed)
    }

    fn signed(&mut self) -> Parsed {
        if self.eat("-") {
            return Ok(Formula::Unary(|value| -value, Box::new(self.signed()?)));
        }
        self.eat("+");
        let base = self.atom()?;
        Ok(if self.eat("**") { base.join(libm::pow, self.signed()?) } else { base })
    }

    fn atom(&mut self) -> Parsed {
        if self.eat("(") {
            let inner = self.sum()?;
            return self.expect(")").map(|()| inner);
        }
        let digits = self.take_while(|c| c.is_ascii_digit() || c == '.');
        if !digits.is_empty() {
            return digits
                .parse()
                .map(Formula::Number)
                .map_err(|_| format!("`{digits}` is no number"));
        }
        let name = self.take_while(|c| c.is_ascii_alphanumeric() || c == '_').to_ascii_lowercase();
        if let Some((_, apply)) = UNARY.iter().find(|(known, _)| *known == name) {
            self.expect("(")?;
            let inner = self.sum()?;
            return self.expect(")").map(|()| Formula::Unary(*apply, Box::new(inner)));
        }
        if let Some((_, apply)) = BINARY.iter().find(|(known, _)| *known == name) {
            self.expect("(")?;
            let first = self.sum()?;
            self.expect(",")?;
            let mut all = first.join(*apply, self.sum()?);
            while self.eat(",") {
                all = all.join(*apply, self.sum()?);
            }
            return self.expect(")").map(|()| all);
        }
        match CONSTANTS.iter().find(|(known, _)| *known == name) {
            Some((_, value)) => Ok(Formula::Number(*value)),
            None if name == "x" => Ok(Formula::X),
            None if name.is_empty() => Err(self.wanted("a number, `x` or a function")),
            None => {
                Err(format!("`{name}` is not `x`, or a constant or function like `pi` and `sin`"))
            }
        }
    }
}

impl Read for Formula {
    fn read(node: &Node, _: Bounds, _: &mut Context) -> Checked<Self> {
        let Some(text) = node.text() else {
            return node.is_not("a formula in quotes, such as \"20 * sin(x / 10)\"");
        };
        if node.formula().is_some() {
            return node.at.mistake(
                "`path` reads only `x`, and has no `=`; for any other formula, use `displace`",
            );
        }
        Self::parse(text).or_else(|why| node.at.mistake(format!("cannot read this formula: {why}")))
    }

    fn kind(_: Bounds) -> Kind {
        Kind::Text.called("formula")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_follow_the_usual_precedence() {
        let cases = [
            ("1 + 2 * x", 7.0),
            ("10 - x - 2", 5.0),
            ("12 / x / 2", 2.0),
            ("-x ** 2", -9.0),
            ("2 ** x * .5", 4.0),
            ("max(1, x, 2) * -(1 + 1)", -6.0),
            ("sin(PI / 2) + pow(x, 2)", 10.0),
            ("sqrt(-x)", 0.0),
        ];
        for (text, value) in cases {
            assert_eq!(Formula::parse(text).unwrap().at(3.0), value, "{text}");
        }
    }

    #[test]
    fn anything_but_arithmetic_is_refused() {
        let deep = "(".repeat(LONGEST);
        for text in ["", "x +", "alert(1)", "x; x", "sin x", "1.2.3", "pow(x)", "(x", "é", &deep] {
            assert!(Formula::parse(text).is_err(), "{text}");
        }
    }
}
