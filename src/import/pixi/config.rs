//! What an emitter does to its particles, from a list of behaviours or from the older flat keys.
//! The older keys are read as the runtime's own `upgradeConfig` reads them.

use super::{
    art::{Art, Flipbook, Name},
    curve::{Curve, read_color, read_number},
    json::Json,
};
use crate::{
    Result,
    import::{excerpt, span::Span},
    scene::path::Formula,
};

/// A curve, times one draw for each particle.
pub struct Scaled {
    pub curve: Curve,
    pub factor: Span,
}

impl Scaled {
    fn read(curve: &Json, least_factor: &Json) -> Result<Self> {
        let factor = Span::between(least_factor.number_or(1.0)?, 1.0);
        Ok(Self { curve: Curve::read(curve, read_number)?, factor })
    }

    fn steady(factor: Span) -> Self {
        Self { curve: Curve::constant([1.0; 3]), factor }
    }

    /// In the older keys, the multiplier stands inside a start and end, but beside a list.
    fn read_flat(root: &Json, key: &str, multiplier: &str) -> Result<Option<Self>> {
        let curve = root.table(key)?;
        let home = if curve.get("list").is_given() { root } else { &curve };
        curve.is_given().then(|| Self::read(&curve, &home.get(multiplier))).transpose()
    }
}

pub enum Movement {
    Straight(Scaled),
    /// The formula, if it could be read.
    Path(Scaled, Option<String>),
    Accelerated {
        speed: Span,
        acceleration: [f64; 2],
        max_speed: f64,
        faces_ahead: bool,
    },
}

#[derive(Default)]
pub struct Rotation {
    /// Both the direction of launch and the sprite's angle.
    pub start: Span,
    pub spin: Span,
    pub acceleration: f64,
}

#[derive(Default)]
pub enum Spawn {
    #[default]
    Point,
    Rect {
        corner: [f64; 2],
        size: [f64; 2],
    },
    Ring {
        centre: [f64; 2],
        radius: Span,
        aims: bool,
    },
    Chains(Vec<Vec<[f64; 2]>>),
    Burst {
        start: f64,
        spacing: f64,
        distance: f64,
    },
}

#[derive(Default)]
pub struct Config {
    pub alpha: Option<Curve>,
    pub color: Option<Curve>,
    pub scale: Option<Scaled>,
    pub movement: Option<Movement>,
    pub rotation: Rotation,
    /// The sprite's angle at birth, whichever way it is launched.
    pub upright: Option<f64>,
    /// A scene's word for it, unless it is normal.
    pub blend: Option<&'static str>,
    pub spawn: Spawn,
    pub art: Art,
}

impl Config {
    pub fn from_behaviors(behaviors: &Json) -> Result<Self> {
        if !behaviors.is_list() {
            return Err(behaviors.should_be("a list"));
        }
        let (mut config, mut classes) = (Self::default(), Vec::new());
        for behavior in behaviors.items() {
            let kind = behavior.get("type");
            let kind = kind.text().ok_or_else(|| kind.should_be("the name of a behaviour"))?;
            match config.take(kind, &behavior.table("config")?)? {
                Some(class) if classes.contains(&class) => {
                    behavior.warn(&format!("is a second {class} behaviour; only the last is kept"));
                }
                Some(class) => classes.push(class),
                None => {
                    behavior.ignore();
                    behavior.warn(&format!(
                        "is of the unknown type `{}`, and is left out",
                        excerpt(kind)
                    ));
                }
            }
        }
        Ok(config)
    }

    /// Takes in one behaviour, and says what it is about.
    fn take(&mut self, kind: &str, json: &Json) -> Result<Option<&'static str>> {
        let speed = || Scaled::read(&json.get("speed"), &json.get("minMult"));
        match kind {
            "alpha" => self.alpha = Some(Curve::read(&json.get("alpha"), read_number)?),
            "alphaStatic" => self.alpha = Some(Curve::constant(read_number(&json.get("alpha"))?)),
            "color" => self.color = Some(Curve::read(&json.get("color"), read_color)?),
            "colorStatic" => self.color = Some(Curve::constant(read_color(&json.get("color"))?)),
            "scale" => self.scale = Some(Scaled::read(&json.get("scale"), &json.get("minMult"))?),
            "scaleStatic" => self.scale = Some(Scaled::steady(json.span("min", "max")?)),
            "moveSpeed" => self.movement = Some(straight(speed()?, &json.get("speed"))),
            "moveSpeedStatic" => {
                self.movement = Some(Movement::Straight(Scaled::steady(json.span("min", "max")?)));
            }
            "movePath" => {
                self.movement = Some(Movement::Path(speed()?, formula(&json.get("path"))))
            }
            "moveAcceleration" => {
                self.movement = Some(Movement::Accelerated {
                    speed: json.span("minStart", "maxStart")?,
                    acceleration: json.table("accel")?.point()?,
                    max_speed: json.at("maxSpeed")?,
                    faces_ahead: json.get("rotate").flag(),
                });
            }
            "rotation" => {
                self.rotation = Rotation {
                    start: json.span("minStart", "maxStart")?,
                    spin: json.span("minSpeed", "maxSpeed")?,
                    acceleration: json.at("accel")?,
                };
            }
            "rotationStatic" => {
                self.rotation = Rotation { start: json.span("min", "max")?, ..Rotation::default() };
            }
            "noRotation" => self.upright = Some(json.at("rotation")?),
            "blendMode" => self.blend = blend(&json.get("blendMode")),
            "spawnPoint" => self.spawn = Spawn::Point,
            "spawnBurst" => {
                let (start, spacing) = (json.at("start")?, json.at("spacing")?);
                self.spawn = Spawn::Burst { start, spacing, distance: json.at("distance")? };
            }
            "spawnShape" => self.spawn = shape(json)?,
            "textureSingle" => self.art = Art::Random(Name::all(&[json.get("texture")])),
            "textureRandom" => self.art = Art::Random(Name::all(&json.get("textures").items())),
            "textureOrdered" => self.art = Art::InTurn(Name::all(&json.get("textures").items())),
            "animatedSingle" => self.art = Art::Animated(vec![Flipbook::read(&json.get("anim"))?]),
            "animatedRandom" => self.art = Art::Animated(Flipbook::read_all(&json.get("anims"))?),
            _ => return Ok(None),
        }
        let classes =
            ["alpha", "color", "scale", "move", "rotation", "noRotation", "blend", "spawn"];
        Ok(classes.into_iter().find(|class| kind.starts_with(class)).or(Some("texture")))
    }

    pub fn from_flat(root: &Json) -> Result<Self> {
        let curve = |key, value| {
            let json = root.table(key)?;
            json.is_given().then(|| Curve::read(&json, value)).transpose()
        };
        let rotation = Rotation {
            start: root.table("startRotation")?.span("min", "max")?,
            spin: root.table("rotationSpeed")?.span("min", "max")?,
            acceleration: root.at("rotationAcceleration")?,
        };
        let upright = root.get("noRotation").flag().then_some(0.0);
        let speed = Scaled::read_flat(root, "speed", "minimumSpeedMultiplier")?;
        let (acceleration, max_speed) =
            (root.table("acceleration")?.point()?, root.at("maxSpeed")?);
        let path = root.get("extraData").get("path");
        let movement = match speed {
            _ if acceleration != [0.0; 2] => Some(Movement::Accelerated {
                speed: speed
                    .map_or(Span::default(), |speed| speed.factor.times(speed.curve.first())),
                acceleration,
                max_speed,
                // As the editor shows it. The upgrade would let facing override a spin.
                faces_ahead: upright.is_none()
                    && rotation.spin.is_zero()
                    && rotation.acceleration == 0.0,
            }),
            Some(speed) if path.flag() => Some(Movement::Path(speed, formula(&path))),
            speed => speed.map(|speed| straight(speed, &root.get("speed"))),
        };
        let in_turn = root.get("orderedArt").flag();
        Ok(Self {
            alpha: curve("alpha", read_number)?,
            color: curve("color", read_color)?,
            scale: Scaled::read_flat(root, "scale", "minimumScaleMultiplier")?,
            movement,
            rotation,
            upright,
            blend: blend(&root.get("blendMode")),
            spawn: flat_spawn(root)?,
            art: if in_turn { Art::InTurn(Vec::new()) } else { Art::default() },
        })
    }
}

fn straight(speed: Scaled, json: &Json) -> Movement {
    if speed.curve.first() == 0.0 && speed.curve.steady().is_none() {
        json.warn(
            "starts at 0, which in PixiJS leaves particles with no direction; they stay still",
        );
        return Movement::Straight(Scaled::steady(Span::default()));
    }
    Movement::Straight(speed)
}

fn formula(json: &Json) -> Option<String> {
    // Without one, the runtime goes off at 45 degrees.
    let text = json.text().filter(|text| !text.is_empty()).unwrap_or("x");
    let fault = |why| json.warn(&format!("is not plain arithmetic ({why}); particles go straight"));
    Formula::parse(text).map_err(fault).ok().map(|_| text.into())
}

fn blend(json: &Json) -> Option<&'static str> {
    let name = json.text().unwrap_or_default().to_lowercase();
    let name = name.trim_end_matches("npm").trim_end_matches(['_', ' ']);
    let known = ["add", "multiply", "screen"].into_iter().find(|&known| known == name);
    if known.is_none() && name != "normal" && json.flag() {
        json.warn("is not normal, add, multiply or screen; normal is used");
    }
    known
}

fn shape(json: &Json) -> Result<Spawn> {
    let (kind, data) = (json.get("type"), json.get("data"));
    Ok(match kind.text() {
        Some("rect") => rect(&data)?,
        Some("torus" | "circle") => Spawn::Ring {
            centre: data.point()?,
            radius: data.span("innerRadius", "radius")?,
            aims: data.get("affectRotation").flag(),
        },
        Some("polygonalChain") => chains(&data)?,
        _ => {
            data.ignore();
            unknown_shape(&kind)
        }
    })
}

fn flat_spawn(root: &Json) -> Result<Spawn> {
    let kind = root.get("spawnType");
    let shapes = [root.table("spawnRect")?, root.table("spawnCircle")?, root.get("spawnPolygon")];
    // Editors keep the numbers of shapes that are not chosen.
    shapes.iter().for_each(Json::ignore);
    let ([rectangle, circle, polygon], spacing) = (shapes, root.at("particleSpacing")?);
    let start = root.at("angleStart")?;
    Ok(match kind.text() {
        None | Some("point") => Spawn::Point,
        Some("rect") => rect(&rectangle)?,
        Some("circle") => Spawn::Ring {
            centre: circle.point()?,
            radius: Span::between(0.0, circle.at("r")?),
            aims: false,
        },
        Some("ring") => {
            Spawn::Ring { centre: circle.point()?, radius: circle.span("minR", "r")?, aims: true }
        }
        Some("polygonalChain") => chains(&polygon)?,
        Some("burst") => Spawn::Burst { start, spacing, distance: 0.0 },
        Some(_) => unknown_shape(&kind),
    })
}

fn unknown_shape(kind: &Json) -> Spawn {
    kind.warn("is not a known shape; particles are born at one point");
    Spawn::Point
}

fn rect(json: &Json) -> Result<Spawn> {
    Ok(Spawn::Rect { corner: json.point()?, size: [json.at("w")?, json.at("h")?] })
}

fn chains(json: &Json) -> Result<Spawn> {
    let items = json.items();
    let lists = if items.first().is_some_and(Json::is_list) { items } else { vec![json.clone()] };
    let chain = |list: &Json| list.items().iter().map(Json::point).collect::<Result<Vec<_>>>();
    let mut chains = lists.iter().map(chain).collect::<Result<Vec<_>>>()?;
    chains.retain(|chain| chain.len() > 1);
    Ok(if chains.is_empty() { Spawn::Point } else { Spawn::Chains(chains) })
}
