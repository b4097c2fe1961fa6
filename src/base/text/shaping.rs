//! A line of text into glyphs from left to right: directions, then scripts, then fonts.

use super::{Fault, Font};
use harfrust::{Buffer, Direction, GlyphId, Script, ShapeOptions, ShaperFont};
use std::ops::Range;
use unicode_bidi::ParagraphBidiInfo;
use unicode_width::UnicodeWidthChar;

/// Their letters touch, and would come apart if they were spaced.
const JOINED: [&[u8; 4]; 10] =
    [b"Arab", b"Syrc", b"Nkoo", b"Mong", b"Mand", b"Adlm", b"Rohg", b"Deva", b"Beng", b"Guru"];

/// Glyphs that cannot be parted: a letter with its accents, a ligature, or an emoji sequence.
/// Lengths are ems, and y grows upward.
pub struct Cluster {
    /// Where it starts in the line's text.
    pub start: usize,
    pub font: usize,
    /// Each with its place from the cluster's origin.
    pub glyphs: Vec<(GlyphId, [f64; 2])>,
    pub advance: f64,
    pub is_joined: bool,
}

/// A stretch of one script and direction.
#[derive(Clone, Copy)]
struct Run<'a> {
    line: &'a str,
    fonts: &'a [Font],
    script: Script,
    is_rtl: bool,
}

pub fn shape(line: &str, fonts: &[Font]) -> Result<Vec<Cluster>, Fault> {
    let mut clusters = Vec::new();
    if line.is_empty() {
        return Ok(clusters);
    }
    let (levels, runs) = ParagraphBidiInfo::new(line, None).visual_runs(0..line.len());
    for range in runs {
        let is_rtl = levels[range.start].is_rtl();
        let mut parts = scripts(line, range);
        if is_rtl {
            parts.reverse();
        }
        for (range, script) in parts {
            Run { line, fonts, script, is_rtl }.shape(range, 0, &mut clusters)?;
        }
    }
    Ok(clusters)
}

/// Digits, signs and accents go with the letters before them, or at the start with those after.
fn scripts(line: &str, range: Range<usize>) -> Vec<(Range<usize>, Script)> {
    let mut parts = vec![(range.clone(), Script::COMMON)];
    for (at, character) in line[range.clone()].char_indices() {
        let script = harfrust::unicode::script(character.into());
        let last = parts.last_mut().expect("it starts with one");
        if [Script::COMMON, Script::INHERITED, Script::UNKNOWN, last.1].contains(&script) {
            continue;
        }
        if last.1 == Script::COMMON {
            last.1 = script;
        } else {
            last.0.end = range.start + at;
            parts.push((range.start + at..range.end, script));
        }
    }
    parts
}

fn is_pictograph(character: char) -> bool {
    match character {
        '\u{fe0f}' | '\u{1f000}'..='\u{1faff}' => true,
        // Of the older symbols, Unicode makes those wide that show as emoji by default.
        '\u{2300}'..='\u{2bff}' => character.width() == Some(2),
        _ => false,
    }
}

impl Run<'_> {
    /// Shapes it with one font, and what that lacks with the next. Asking the shaper and not the
    /// font's map lets a font make a letter out of its parts, and keeps a sequence in one font.
    fn shape(self, range: Range<usize>, font: usize, out: &mut Vec<Cluster>) -> Result<(), Fault> {
        let clusters = self.clusters(range.clone(), font)?;
        let mut starts: Vec<_> = clusters.iter().map(|cluster| cluster.start).collect();
        starts.sort_unstable();
        let span = |cluster: &Cluster| {
            let next = starts.get(starts.partition_point(|&start| start <= cluster.start));
            cluster.start..next.copied().unwrap_or(range.end)
        };
        let is_passed = |cluster: &Cluster| {
            cluster.glyphs.iter().any(|&(glyph, _)| glyph == GlyphId::NOTDEF)
                || self.suits_a_later_font(&self.line[span(cluster)], font)
        };
        let mut clusters = clusters.into_iter().peekable();
        while let Some(cluster) = clusters.next() {
            if !is_passed(&cluster) {
                out.push(cluster);
                continue;
            }
            let mut passed = span(&cluster);
            if font + 1 == self.fonts.len() {
                return Err(self.missing(&self.line[passed]));
            }
            while let Some(next) = clusters.next_if(is_passed).as_ref().map(span) {
                passed = passed.start.min(next.start)..passed.end.max(next.end);
            }
            self.shape(passed, font + 1, out)?;
        }
        Ok(())
    }

    fn missing(self, text: &str) -> Fault {
        let is_shown =
            |&character: &char| !matches!(character, '\u{200d}' | '\u{fe0e}' | '\u{fe0f}');
        let mut shown = text.chars().filter(is_shown);
        let last = shown.clone().next_back().unwrap_or_default();
        let is_lacking = |&character: &char| !self.fonts.iter().any(|font| font.has(character));
        Fault::Missing(shown.find(is_lacking).unwrap_or(last))
    }

    /// An emoji goes to a colour font, though a plain one has it too. And an emoji font has spaces
    /// and digits only to make its keycaps of.
    fn suits_a_later_font(self, text: &str, font: usize) -> bool {
        let is_emoji = text.contains(is_pictograph) && !text.contains('\u{fe0e}');
        let own = &self.fonts[font];
        let is_unsuited = match own.has_color() {
            true => !own.has('A') && (text.is_ascii() || text.contains('\u{fe0e}')),
            false => is_emoji,
        };
        let suits = |later: &Font| {
            later.has_color() == is_emoji && text.starts_with(|first| later.has(first))
        };
        is_unsuited && self.fonts[font + 1..].iter().any(suits)
    }

    fn clusters(self, range: Range<usize>, index: usize) -> Result<Vec<Cluster>, Fault> {
        let (font, mut buffer) = (&self.fonts[index], Buffer::new());
        for (at, character) in self.line[range.clone()].char_indices() {
            buffer.push(character.into(), (range.start + at) as u32);
        }
        buffer.set_pre_context(&self.line[..range.start]);
        buffer.set_post_context(&self.line[range.end..]);
        buffer.set_script(Some(self.script));
        let direction = if self.is_rtl { Direction::RightToLeft } else { Direction::LeftToRight };
        buffer.set_direction(direction);
        harfrust::shape(&ShaperFont::new(&font.0), &mut buffer, ShapeOptions::new())
            .map_err(|cause| Fault::Font(index, format!("it cannot shape this text: {cause:?}")))?;
        let is_joined = JOINED.contains(&&self.script.tag().to_be_bytes());
        let mut clusters: Vec<Cluster> = Vec::new();
        for (info, position) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
            let start = info.cluster as usize;
            if clusters.last().is_none_or(|last| last.start != start) {
                let glyphs = Vec::new();
                clusters.push(Cluster { start, font: index, glyphs, advance: 0.0, is_joined });
            }
            let cluster = clusters.last_mut().expect("one was just added");
            let [x, y, advance] = [position.x_offset, position.y_offset, position.x_advance]
                .map(|length| f64::from(length) * font.unit());
            cluster.glyphs.push((GlyphId::new(info.glyph_id), [cluster.advance + x, y]));
            cluster.advance += advance;
        }
        Ok(clusters)
    }
}
