//! Which frames a GIF shows, and for how long.
//!
//! A delay is a whole number of centiseconds, and browsers play one under 2 as 10. So each frame's
//! end is rounded, never its length, and above 50 fps frames are dropped.

/// The highest rate that browsers play.
pub const MOST_FPS: f64 = 50.0;

/// The frames to show, and the centiseconds of each.
pub struct Timeline {
    pub frames: Vec<u32>,
    pub delays: Vec<u64>,
}

impl Timeline {
    pub fn new(frames: &[u32], fps: f64) -> Self {
        let start = |index: usize| (index as f64 * 100.0 / fps + 0.5) as u64;
        if fps <= MOST_FPS {
            let delays = (0..frames.len()).map(|i| (start(i + 1) - start(i)).max(2)).collect();
            return Self { frames: frames.to_vec(), delays };
        }
        let total = start(frames.len()).max(2);
        let mut timeline = Self { frames: Vec::new(), delays: Vec::new() };
        for slot in 0..total / 2 {
            // The frame that is showing at the middle of the slot, but the first stays first.
            let middle = ((2 * slot + 1) as f64 * fps / 100.0).ceil() as usize - 1;
            let index = if slot == 0 { 0 } else { middle.min(frames.len() - 1) };
            timeline.show(frames[index], if slot + 1 == total / 2 { 2 + total % 2 } else { 2 });
        }
        timeline
    }

    fn show(&mut self, frame: u32, delay: u64) {
        match self.delays.last_mut() {
            Some(last) if self.frames.last() == Some(&frame) => *last += delay,
            _ => {
                self.frames.push(frame);
                self.delays.push(delay);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_rate_keeps_the_duration_with_rising_frames_and_no_delay_under_two() {
        for tenths in (1..3000).step_by(7) {
            for count in [1, 2, 3, 50, 181] {
                let fps = f64::from(tenths) / 10.0;
                let timeline = Timeline::new(&(0..count).collect::<Vec<_>>(), fps);
                let total = timeline.delays.iter().sum::<u64>() as f64;
                let wanted = (f64::from(count) * 100.0 / fps).max(2.0);
                assert!((total - wanted).abs() <= 0.500_001, "{count} frames at {fps} fps");
                assert!(timeline.delays.iter().all(|&delay| delay >= 2));
                assert!(timeline.frames.is_sorted_by(|a, b| a < b) && timeline.frames[0] == 0);
            }
        }
    }
}
