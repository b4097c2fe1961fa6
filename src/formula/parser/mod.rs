//! Recursive descent over a formula's tokens, which checks types and makes terms as it goes.

mod call;

use std::ops::Range;

use super::FormulaError;
use super::functions::Function;
use super::op::Binary;
use super::scope::{Meaning, Part, Scope};
use super::term::{Scalar, Term, Terms};
use super::token::{Token, tokens};
use super::value::{Typed, Value};
use crate::base::limits;

type Parsed<'a> = Result<Value<'a>, FormulaError>;

const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

pub(super) fn parse<'a>(text: &'a str, terms: &'a Terms, scope: &mut dyn Scope) -> Parsed<'a> {
    let most = limits::FORMULA_LENGTH;
    if let Some((past, first)) = text.char_indices().nth(most) {
        return refuse(
            past..past + first.len_utf8(),
            format!("this formula passes the limit of {most} characters"),
        );
    }
    let tokens = tokens(text)?;
    Parser { text, tokens, next: 0, terms, scope, locals: Vec::new(), depth: 0, draws: 0 }.formula()
}

fn refuse<T>(at: Range<usize>, message: impl Into<String>) -> Result<T, FormulaError> {
    Err(FormulaError { at, message: message.into() })
}

struct Parser<'a, 's> {
    text: &'a str,
    tokens: Vec<(Token<'a>, Range<usize>)>,
    next: usize,
    terms: &'a Terms,
    scope: &'s mut dyn Scope,
    /// Of two with one name, the later counts.
    locals: Vec<(&'a str, Value<'a>)>,
    depth: usize,
    /// The calls of `random()` so far.
    draws: u32,
}

impl<'a> Parser<'a, '_> {
    fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens.get(self.next + ahead).map_or(Token::End, |(token, _)| *token)
    }

    /// The bytes of the next token.
    fn here(&self) -> Range<usize> {
        self.tokens[self.next].1.clone()
    }

    /// The bytes from the token `first` to the last one taken.
    fn since(&self, first: usize) -> Range<usize> {
        self.tokens[first].1.start..self.tokens[self.next - 1].1.end
    }

    fn eat(&mut self, signs: &[&str]) -> Option<&'a str> {
        let Token::Sign(sign) = self.peek(0) else { return None };
        signs.contains(&sign).then(|| self.next += 1).map(|()| sign)
    }

    fn wanted<T>(&self, what: &str) -> Result<T, FormulaError> {
        refuse(
            self.here(),
            match self.peek(0) {
                Token::End => format!("the formula ends where {what} should be"),
                Token::Sign("=") => format!("{what} should be here; to compare, write `==`"),
                _ => format!("{what} should be here, and not `{}`", &self.text[self.here()]),
            },
        )
    }

    fn expect(&mut self, sign: &str, what: &str) -> Result<(), FormulaError> {
        self.eat(&[sign]).map_or_else(|| self.wanted(what), |_| Ok(()))
    }

    /// Places a mistake of types on all that was read from the token `first` on.
    fn placed<T>(&self, first: usize, result: Result<T, String>) -> Result<T, FormulaError> {
        result.or_else(|message| refuse(self.since(first), message))
    }

    /// Every recursion passes through here.
    fn nested(&mut self, inner: fn(&mut Self) -> Parsed<'a>) -> Parsed<'a> {
        let most = limits::FORMULA_DEPTH;
        if self.depth == most {
            return refuse(
                self.here(),
                format!("this is nested deeper than the limit of {most} levels"),
            );
        }
        self.depth += 1;
        let value = inner(self);
        self.depth -= 1;
        value
    }

    fn formula(&mut self) -> Parsed<'a> {
        while let (Token::Name(name), Token::Sign("=")) = (self.peek(0), self.peek(1)) {
            self.next += 2;
            let value = self.either()?;
            self.expect(";", "`;` and then the result")?;
            self.locals.push((name, value));
        }
        let value = self.either()?;
        if self.peek(0) == Token::End { Ok(value) } else { self.wanted("an operator") }
    }

    /// Reads `term`s joined by `signs`, from left to right.
    fn chain(&mut self, signs: &[&str], term: fn(&mut Self) -> Parsed<'a>) -> Parsed<'a> {
        let first = self.next;
        let mut left = term(self)?;
        while let Some(sign) = self.eat(signs) {
            let right = term(self)?;
            left = self.placed(first, operate(left, sign, right))?;
        }
        Ok(left)
    }

    fn either(&mut self) -> Parsed<'a> {
        self.chain(&["or"], |parser| parser.chain(&["and"], Self::negation))
    }

    fn negation(&mut self) -> Parsed<'a> {
        if self.eat(&["not"]).is_none() {
            return self.comparison();
        }
        let first = self.next;
        let value = self.nested(Self::negation)?;
        Ok(self.placed(first, value.number())?.is_zero().into())
    }

    fn comparison(&mut self) -> Parsed<'a> {
        let first = self.next;
        let left = self.sum()?;
        let Some(sign) = self.eat(&COMPARISONS) else { return Ok(left) };
        let right = self.sum()?;
        if matches!(self.peek(0), Token::Sign(sign) if COMPARISONS.contains(&sign)) {
            return refuse(self.here(), "comparisons do not chain; write `a < b and b < c`");
        }
        self.placed(first, operate(left, sign, right))
    }

    fn sum(&mut self) -> Parsed<'a> {
        self.chain(&["+", "-"], |parser| parser.chain(&["*", "/", "%"], Self::signed))
    }

    fn signed(&mut self) -> Parsed<'a> {
        if let Some(sign) = self.eat(&["-", "+"]) {
            let value = self.nested(Self::signed)?;
            return Ok(if sign == "-" { value.map(|part| -part) } else { value });
        }
        let first = self.next;
        let base = self.part()?;
        let Some(sign) = self.eat(&["^", "**"]) else { return Ok(base) };
        let exponent = self.nested(Self::signed)?;
        self.placed(first, operate(base, sign, exponent))
    }

    fn part(&mut self) -> Parsed<'a> {
        let mut value = self.atom()?;
        while self.eat(&["."]).is_some() {
            let Token::Name(name) = self.peek(0) else {
                return self.wanted("a part, such as `x`,");
            };
            let (kind, parts) = (value.kind(), value.kind().parts());
            value = match parts.iter().position(|part| *part == name) {
                Some(index) => value.part(index).into(),
                None if parts.is_empty() => return refuse(self.here(), "a number has no parts"),
                None => {
                    let parts = parts.join(" .");
                    return refuse(
                        self.here(),
                        format!("{kind} has no `.{name}`; it has .{parts}"),
                    );
                }
            };
            self.next += 1;
        }
        Ok(value)
    }

    fn atom(&mut self) -> Parsed<'a> {
        let (first, token, terms) = (self.next, self.peek(0), self.terms);
        self.next += 1;
        match token {
            Token::Number(number) => Ok(terms.constant(number).into()),
            Token::Color(color) => {
                Ok(Value(color.0.map(|part| terms.constant(part.into())).into()))
            }
            Token::Name(name) if self.peek(0) == Token::Sign("(") => self.call(first, name),
            Token::Name(name) => self.name(first, name),
            Token::Sign("(") => {
                let value = self.nested(Self::either)?;
                self.expect(")", "`)`").map(|()| value)
            }
            Token::Sign("[") => {
                let parts = self.list("]")?;
                if !(2..=3).contains(&parts.len()) {
                    return refuse(self.since(first), "a vector is [x, y] or [x, y, z]");
                }
                let number =
                    |(value, at): (Value<'a>, _)| value.number().or_else(|why| refuse(at, why));
                parts.into_iter().map(number).collect::<Result<_, _>>().map(Value)
            }
            _ => {
                self.next = first;
                self.wanted("a value")
            }
        }
    }

    /// Values with commas between them, each with its bytes, up to `close`.
    fn list(&mut self, close: &str) -> Result<Vec<(Value<'a>, Range<usize>)>, FormulaError> {
        let mut values = Vec::new();
        while self.eat(&[close]).is_none() {
            let first = self.next;
            values.push((self.nested(Self::either)?, self.since(first)));
            if self.peek(0) != Token::Sign(close) {
                self.expect(",", &format!("`,` or `{close}`"))?;
            }
        }
        Ok(values)
    }

    fn name(&mut self, first: usize, name: &'a str) -> Parsed<'a> {
        if let Some((_, value)) = self.locals.iter().rfind(|(local, _)| *local == name) {
            return Ok(value.clone());
        }
        let mut path = vec![name];
        loop {
            let meaning = self.scope.meaning(&path);
            match self.placed(first, meaning)? {
                Meaning::Value(parts) => return Ok(self.value(parts)),
                Meaning::Group => path.push(self.member(&path)?),
                Meaning::Unknown => return refuse(self.since(first), self.unknown(name)),
            }
        }
    }

    fn value(&self, parts: Vec<Part>) -> Value<'a> {
        Value(parts.into_iter().map(|part| self.scalar(part)).collect())
    }

    fn scalar(&self, part: Part) -> Scalar<'a> {
        self.terms.push(match part {
            Part::Constant(value) => Term::Constant(value),
            Part::Input(input) => Term::Input(input),
        })
    }

    fn unknown(&self, name: &str) -> String {
        match Function::all().find(|function| function.name == name) {
            Some(Function { parameters, .. }) => {
                format!("`{name}` is a function; write {name}({parameters})")
            }
            None => {
                let locals: Vec<_> = self.locals.iter().map(|(local, _)| *local).collect();
                self.scope.unknown_name(name, &locals)
            }
        }
    }

    /// The `.name` or `['name']` that follows a group.
    fn member(&mut self, group: &[&str]) -> Result<&'a str, FormulaError> {
        let (name, taken) = match [0, 1, 2].map(|ahead| self.peek(ahead)) {
            [Token::Sign("."), Token::Name(name), _] => (name, 2),
            [Token::Sign("["), Token::Quoted(name), Token::Sign("]")] => (name, 3),
            _ => {
                return self
                    .wanted(&format!("the rest of `{0}.NAME` or `{0}['NAME']`", group.join(".")));
            }
        };
        self.next += taken;
        Ok(name)
    }
}

fn operate<'a>(left: Value<'a>, sign: &str, right: Value<'a>) -> Typed<'a> {
    let op = match sign {
        "+" => Binary::Add,
        "-" => Binary::Sub,
        "*" => Binary::Mul,
        "/" => Binary::Div,
        "%" => Binary::Mod,
        "^" | "**" => Binary::Pow,
        _ => return test(&left, sign, &right).map(Value::from),
    };
    left.binary(op, right)
}

fn test<'a>(left: &Value<'a>, sign: &str, right: &Value<'a>) -> Result<Scalar<'a>, String> {
    let (Ok(a), Ok(b)) = (left.number(), right.number()) else {
        return Err(format!(
            "`{sign}` takes numbers, and is given {} and {}",
            left.kind(),
            right.kind()
        ));
    };
    Ok(match sign {
        "<" => a.less(b),
        ">" => b.less(a),
        "<=" => a.binary(Binary::LessEq, b),
        ">=" => b.binary(Binary::LessEq, a),
        "==" => a.binary(Binary::Equal, b),
        "!=" => a.binary(Binary::Equal, b).is_zero(),
        "and" => a.select(b.select(1.0, 0.0), 0.0),
        _ => a.select(1.0, b.select(1.0, 0.0)),
    })
}
