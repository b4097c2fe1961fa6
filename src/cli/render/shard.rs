//! One machine's share of a clip's frames. Knows nothing but their numbers.

use std::str::FromStr;

/// Share `number` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: u32,
    count: u32,
}

impl Shard {
    /// Deals the frames out in turn. An effect is far busier at some times than at others, and
    /// neighbouring frames cost about the same, so this balances where blocks of frames would not.
    pub fn take(self, frames: &[u32]) -> Vec<u32> {
        frames.iter().copied().skip(self.number as usize - 1).step_by(self.count as usize).collect()
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read =
            |(number, count): (&str, &str)| Some((number.parse().ok()?, count.parse().ok()?));
        match text.split_once('/').and_then(read) {
            Some((number, count)) if (1..=count).contains(&number) => Ok(Self { number, count }),
            Some(_) => Err("shards count from 1, so I must be from 1 to N"),
            None => Err("write it as I/N, such as 2/8"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_hold_each_frame_once_and_share_a_rising_cost_evenly() {
        let frames: Vec<u32> = (3..1003).collect();
        for count in 1..=12 {
            let shares: Vec<_> =
                (1..=count).map(|number| Shard { number, count }.take(&frames)).collect();
            let mut union = shares.concat();
            union.sort_unstable();
            assert_eq!(union, frames);
            // Frame n costs n, so no share may pass another by more than the dearest frame.
            let costs = || shares.iter().map(|share| share.iter().sum::<u32>());
            assert!(costs().max().unwrap() - costs().min().unwrap() <= 1002);
        }
    }

    #[test]
    fn a_shard_outside_its_count_is_refused() {
        for text in ["0/4", "5/4", "1/0", "0/0", "2", "a/b", "-1/4", "1/2/3"] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }
}
