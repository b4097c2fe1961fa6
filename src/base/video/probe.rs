//! What ffprobe says of a file. It reads packets and decodes none, so a long video opens quickly.

use super::Invocation;
use crate::{Error, Result, base::time::Time};
use serde::{Deserialize, de::DeserializeOwned};
use std::{collections::HashMap, io::BufReader, path::Path};

#[derive(Deserialize)]
pub struct Streams {
    #[serde(default)]
    streams: Vec<Stream>,
    format: Container,
}

#[derive(Deserialize)]
struct Container {
    start_time: Option<String>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Stream {
    pub index: u32,
    codec_type: String,
    codec_name: String,
    width: u32,
    height: u32,
    sample_aspect_ratio: String,
    r_frame_rate: String,
    time_base: String,
    start_time: Option<String>,
    disposition: HashMap<String, i64>,
    tags: HashMap<String, String>,
    side_data_list: Vec<SideData>,
}

#[derive(Deserialize)]
struct SideData {
    rotation: Option<f64>,
}

#[derive(Deserialize)]
struct Packets {
    #[serde(default)]
    packets: Vec<Packet>,
}

#[derive(Deserialize)]
struct Packet {
    pts: Option<i64>,
    duration: Option<i64>,
    flags: String,
}

impl Streams {
    pub fn of(path: &Path) -> Result<Self> {
        ask("-show_streams -show_entries format=start_time", path)
    }

    /// The first that is no cover picture.
    pub fn video(&self) -> Option<&Stream> {
        let is_cover = |stream: &Stream| stream.disposition.get("attached_pic") == Some(&1);
        self.streams.iter().find(|stream| stream.codec_type == "video" && !is_cover(stream))
    }

    pub fn has_sound(&self) -> bool {
        self.streams.iter().any(|stream| stream.codec_type == "audio")
    }

    /// The seconds of sound that come before the first frame.
    pub fn lead_in(&self) -> f64 {
        let seconds = |time: &Option<String>| time.as_ref()?.parse::<f64>().ok();
        let first_frame = self.video().and_then(|video| seconds(&video.start_time));
        first_frame.zip(seconds(&self.format.start_time)).map_or(0.0, |(a, b)| (a - b).max(0.0))
    }
}

impl Stream {
    /// As a player shows it: with square pixels, and the right way up.
    pub fn size(&self) -> [u32; 2] {
        let stretch = ratio(&self.sample_aspect_ratio).unwrap_or(1.0);
        let width = (f64::from(self.width) * stretch).round() as u32;
        let turn = self.side_data_list.iter().find_map(|data| data.rotation).unwrap_or(0.0);
        if (turn.abs() % 180.0 - 90.0).abs() < 1.0 {
            [self.height, width]
        } else {
            [width, self.height]
        }
    }

    /// ffmpeg's own decoders of VP8 and VP9 leave out the alpha.
    pub fn decoder(&self) -> &'static str {
        let mut tags = self.tags.iter();
        let has_alpha = tags.any(|(tag, on)| tag.eq_ignore_ascii_case("alpha_mode") && on == "1");
        match self.codec_name.as_str() {
            "vp8" if has_alpha => "-c:v libvpx",
            "vp9" if has_alpha => "-c:v libvpx-vp9",
            _ => "",
        }
    }

    /// The frames a second that the file states, which its frames need not keep to.
    pub fn stated_rate(&self) -> Option<f64> {
        ratio(&self.r_frame_rate)
    }

    /// When each frame ends, from the start of the first.
    pub fn ends(&self, path: &Path) -> Result<Vec<Time>> {
        let options =
            format!("-select_streams {} -show_entries packet=pts,duration,flags", self.index);
        let Packets { mut packets } = ask(&options, path)?;
        // An edit list hides those marked for discarding.
        packets.retain(|packet| !packet.flags.contains('D'));
        let rate = self.stated_rate().unwrap_or(25.0);
        let tick = ratio(&self.time_base).filter(|_| packets.iter().all(|it| it.pts.is_some()));
        let Some(tick) = tick else {
            return Ok((1..=packets.len() as i64).map(|n| Time::of_event(n, rate)).collect());
        };
        packets.sort_by_key(|packet| packet.pts);
        packets.dedup_by_key(|packet| packet.pts);
        let Some(last) = packets.last() else { return Ok(Vec::new()) };
        let seconds = |packet: &Packet| packet.pts.unwrap_or(0) as f64 * tick;
        let lasts = last.duration.filter(|&ticks| ticks > 0).map(|ticks| ticks as f64 * tick);
        let end = seconds(last) + lasts.unwrap_or(1.0 / rate);
        let ends = packets[1..].iter().map(seconds).chain([end]);
        Ok(ends.map(|end| Time::from_seconds(end - seconds(&packets[0]))).collect())
    }
}

/// `30000/1001` or `4:3`, if it is above 0.
fn ratio(text: &str) -> Option<f64> {
    let (above, below) = text.split_once(['/', ':'])?;
    let ratio = above.parse::<f64>().ok()? / below.parse::<f64>().ok()?;
    (ratio > 0.0 && ratio.is_finite()).then_some(ratio)
}

fn ask<T: DeserializeOwned>(options: &str, path: &Path) -> Result<T> {
    let invocation = Invocation::ffprobe().options("-of json=c=1").options(options).input(path)?;
    let (mut ffprobe, mut pipe) = invocation.read(path)?;
    let answer = serde_json::from_reader(BufReader::new(&mut pipe));
    drop(pipe);
    let (ended, said) = (ffprobe.finish(), ffprobe.said());
    // A demuxer plays what there is of a file, and tells of the rest only in words.
    let is_cut_short = ["partial file", "ended prematurely"].iter().any(|it| said.contains(it));
    if ended.is_err() || is_cut_short {
        return Err(Error::input(format!(
            "{}: this is damaged, cut short, or no video or sound file; copy or export it again\n{}",
            path.display(),
            said.trim_end()
        )));
    }
    answer.map_err(|cause| ffprobe.failure(&format!("gave no clear answer ({cause})")))
}
