//! Text, as a shape or an area.

use super::{
    context::Context,
    document::{Checked, Data, Node},
    kind::{Bounds, Key, Kind, keys_of_table},
    read::{Keys, Read, Table},
};
use crate::base::{
    drawing::Figure,
    limits,
    text::{Fault, Font, Paragraph, Split, Style},
};

/// What stands for the embedded font in a list.
const EMBEDDED: &str = "embedded";

table! {
    /// A text, and how it is set.
    pub struct Typography {
        /// What it says. `{NAME}` stands for a parameter, and a line break starts a line.
        text: String,
        /// A font file, or a list of them to fall back through. "embedded" is the default font,
        /// Noto Sans Bold.
        fonts as "font": Vec<Typeface>,
        /// The font's size in pixels, as in CSS.
        font_size: f64 [0.01, 100_000] = "48",
        /// Shrinks a text that is wider than this many pixels, until it fits.
        max_width: Option<f64> [0.01, BIG],
        /// How lines of different widths stand under each other.
        justify: Justify = "\"center\"",
        /// From one line to the next, in font sizes. The default is the first font's own.
        line_height: Option<f64> [0.01, 100],
        /// Pixels added between letters, unless they join.
        letter_spacing: f64 [-100_000, 100_000] = "0",
    }
}

words! {
    /// Where a short line stands.
    pub enum Justify {
        /// At the left of the longest.
        Left = "left",
        /// In the middle of it.
        Center = "center",
        /// At its right.
        Right = "right",
    }
}

words!(impl Split {
    /// Each letter with its accents, each ligature, and each emoji.
    Letters = "letters",
    /// What stands between spaces.
    Words = "words",
    /// Each line.
    Lines = "lines",
});

table! {
    /// One face of a font file that has several.
    pub struct Face {
        /// A collection, or a variable font.
        file: Font,
        /// The face's full name, or a variable font's style, such as "Black".
        face: String,
    }
}

#[derive(Clone, Debug)]
pub struct Typeface(Font);

impl Read for Typeface {
    fn read(node: &Node, bounds: Bounds, context: &mut Context) -> Checked<Self> {
        match &node.data {
            Data::Text(name) if name == EMBEDDED => Ok(Self(Font::embedded())),
            Data::Table(_) => {
                let Face { file, face } = Read::read(node, bounds, context)?;
                file.face(&face).map(Self).or_else(|why| node.nearest("face").at.mistake(why))
            }
            _ => Font::read(node, bounds, context).map(Self),
        }
    }

    fn kind(bounds: Bounds) -> Kind {
        Kind::Either(vec![Font::kind(bounds), Face::kind(bounds)])
    }
}

impl Read for Font {
    fn read(node: &Node, _: Bounds, context: &mut Context) -> Checked<Self> {
        let name = node.text().unwrap_or_default();
        if let Some(known) = context.fonts.get(name) {
            return Ok(known.clone());
        }
        let font = context.load_within(node, limits::FONT_BYTES, |bytes, path| {
            Self::parse(bytes)
                .map_err(|why| crate::Error::input(format!("{}: {why}", path.display())))
        });
        let font = font.map_err(|mut mistake| {
            if !name.contains('.') {
                mistake.message +=
                    "; a font is named by its file, since no font of the system is used";
            }
            mistake
        })?;
        context.fonts.insert(name.into(), font.clone());
        Ok(font)
    }

    fn kind(_: Bounds) -> Kind {
        Kind::Text.called("font file")
    }
}

fn set(table: &mut Table, context: &mut Context, snap: bool) -> Checked<Paragraph> {
    let keys = Typography::take(table, context)?;
    let (text, font) = (table.node.nearest("text"), table.node.nearest("font"));
    if keys.text.chars().count() > limits::LETTERS {
        return text.at.mistake(format!("this passes the limit of {} characters", limits::LETTERS));
    }
    if let Some(extra) = font.items().get(limits::FONTS) {
        return extra.at.mistake(format!("this passes the limit of {} fonts", limits::FONTS));
    }
    let mut fonts: Vec<_> = keys.fonts.into_iter().map(|typeface| typeface.0).collect();
    let is_given = !fonts.is_empty();
    fonts.extend((!is_given).then(Font::embedded));
    let style = Style {
        size: keys.font_size,
        max_width: keys.max_width,
        justify: match keys.justify {
            Justify::Left => 0.0,
            Justify::Center => 0.5,
            Justify::Right => 1.0,
        },
        line_height: keys.line_height,
        letter_spacing: keys.letter_spacing,
        snap,
    };
    Paragraph::new(&keys.text, &fonts, &style).or_else(|fault| match fault {
        Fault::Missing(character) => text.at.mistake(missing(character, is_given)),
        Fault::Font(index, why) => font
            .items()
            .get(index)
            .unwrap_or(font)
            .at
            .mistake(format!("this font cannot be used: {why}")),
    })
}

fn missing(character: char, is_font_given: bool) -> String {
    let code = format!("U+{:04X}", u32::from(character));
    if character.is_control() {
        return format!(
            "the text has the control character {code}, which no `font` draws; remove it"
        );
    }
    let (which, fix) = match (is_font_given, Font::embedded().has(character)) {
        (false, _) => (
            "the embedded font lacks",
            "set `font = [\"embedded\", \"FILE.ttf\"]`, with a file that has it",
        ),
        (true, true) => {
            ("no given font has", "add \"embedded\" to the list in `font`, or a file that has it")
        }
        (true, false) => ("no given font has", "add a file that has it to the list in `font`"),
    };
    format!("{which} the character `{character}` ({code}); {fix}")
}

/// The keys of a text that stays whole.
#[derive(Clone, Debug)]
pub struct Text {
    pub whole: Figure,
}

impl Keys for Text {
    fn take(table: &mut Table, context: &mut Context) -> Checked<Self> {
        Ok(Self { whole: set(table, context, false)?.whole() })
    }

    fn keys() -> Vec<Key> {
        Typography::keys()
    }
}

table! {
    /// How a drawn text is shared out.
    pub struct Splitting {
        /// Makes each piece a particle of its own, born in its place in the text, in the order of
        /// reading. A `burst` or a `count` is then of whole texts, and the default is one. A steady
        /// `rate` stops after the last piece.
        split: Option<Split>,
    }
}

table! {
    /// How a drawn text meets the pixels.
    pub struct Snapping {
        /// Keeps each letter on whole pixels, with no smoothing.
        snap: bool = "false",
    }
}

/// A drawn text's own keys.
#[derive(Clone, Debug)]
pub struct Lettering {
    /// The whole text, or its pieces. There is at least one.
    pub figures: Vec<Figure>,
    pub is_split: bool,
    pub snap: bool,
}

impl Keys for Lettering {
    fn take(table: &mut Table, context: &mut Context) -> Checked<Self> {
        let Splitting { split } = Keys::take(table, context)?;
        let Snapping { snap } = Keys::take(table, context)?;
        let paragraph = set(table, context, snap)?;
        let pieces = split.map(|split| paragraph.pieces(split)).filter(|all| !all.is_empty());
        let figures = pieces.unwrap_or_else(|| vec![paragraph.whole()]);
        Ok(Self { figures, is_split: split.is_some(), snap })
    }

    fn keys() -> Vec<Key> {
        keys_of_table(&[], &[Typography::keys, Splitting::keys, Snapping::keys])
    }
}
