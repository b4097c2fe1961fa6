//! What was probably meant by a name that is not known.

/// Words for one thing, here or in other tools. Of a row, the first that is known is suggested.
const SYNONYMS: &[&[&str]] = &[
    &["disc", "circle", "disk", "dot"],
    &["sphere", "circle", "ball"],
    &["square", "rect", "box", "rectangle", "quad", "cube"],
    &["plane", "floor", "ground", "wall"],
    &["image", "sprite", "file", "texture", "picture"],
    &["stroke", "outline", "border"],
    &["shape", "type", "kind"],
    &["size", "diameter", "width"],
    &["size", "radius"],
    &["spin", "rotationspeed"],
    &["color", "colour", "tint"],
    &["opacity", "alpha"],
    &["life", "lifetime", "lifespan"],
    &["drag", "damping"],
    &["restitution", "bounce", "bounciness", "elasticity"],
    &["collide", "collision", "collisions"],
    &["noise", "turbulence"],
    &["fps", "framerate"],
    &["add", "additive", "lighter"],
    &["die", "kill"],
    &["erode", "dissolve"],
    &["mix", "lerp"],
    &["color", "rgb", "rgba"],
    &["fract", "frac"],
    &["random", "rand"],
];

/// More names than this are no help as a list.
const MOST_LISTED: usize = 48;

/// Names the one of `known` that was probably meant, or else lists them.
pub fn suggest<'a>(wrong: &str, known: impl Iterator<Item = &'a str>) -> String {
    suggest_among(wrong, known.collect())
}

fn suggest_among(wrong: &str, mut known: Vec<&str>) -> String {
    known.sort_unstable();
    known.dedup();
    match (meant(wrong, &known), &known[..]) {
        (Some(name), _) => format!("did you mean `{name}`?"),
        (None, []) => "the scene has none".into(),
        (None, [only]) => format!("there is only `{only}`"),
        (None, all) if all.len() > MOST_LISTED => {
            format!("none of the {} known names is like it", all.len())
        }
        (None, all) => format!("choose from: {}", all.join(", ")),
    }
}

/// The one of `known` that is another spelling of `wrong`, a synonym, or a slip away.
pub fn meant<'a>(wrong: &str, known: &[&'a str]) -> Option<&'a str> {
    let wrong = plain(wrong);
    let find = |word: &str| known.iter().copied().find(|name| plain(name) == word);
    let rows = SYNONYMS.iter().filter(|row| row.contains(&wrong.as_str()));
    let near = known.iter().filter_map(|&name| Some((slips(&wrong, &plain(name))?, name)));
    find(&wrong)
        .or_else(|| rows.flat_map(|row| row.iter()).find_map(|word| find(word)))
        .or_else(|| near.min().map(|(_, name)| name))
}

/// Without what naming styles differ in, and cut to a length that is quick to compare.
fn plain(name: &str) -> String {
    name.chars().filter(|c| !"_- ".contains(*c)).flat_map(char::to_lowercase).take(64).collect()
}

/// The edits between two names, if they are few for their length, or one begins the other.
fn slips(wrong: &str, name: &str) -> Option<usize> {
    let (written, wanted) = (wrong.chars().count(), name.chars().count());
    let is_shortened = written >= 3 && name.starts_with(wrong);
    let is_lengthened = wanted >= 4 && wrong.starts_with(name);
    let edits = strsim::osa_distance(wrong, name);
    (edits <= (written.max(wanted) + 1) / 4 || is_shortened || is_lengthened).then_some(edits)
}
