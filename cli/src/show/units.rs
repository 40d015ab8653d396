//! Numbers as people read them.

use std::fmt::{self, Display, Formatter};

pub use indicatif::HumanCount as Count;

/// A number and its noun: `1 state`, `1,204 states`.
pub struct Counted(pub u64, pub &'static str);

impl Display for Counted {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}{}", Count(self.0), self.1, if self.0 == 1 { "" } else { "s" })
    }
}

/// An amount of memory: `64 KiB`, `1.5 GiB`.
pub struct Bytes(pub u64);

impl Display for Bytes {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        const UNITS: [&str; 7] = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
        let power = self.0.max(1).ilog(1024);
        let amount = self.0 as f64 / 1024_u64.pow(power) as f64;
        let precision = if amount < 100.0 { 10.0 } else { 1.0 };
        write!(f, "{} {}", (amount * precision).round() / precision, UNITS[power as usize])
    }
}

/// A time: `0.4 ms`, `12.3 s`, `5 min 07 s`.
pub struct Seconds(pub f64);

impl Display for Seconds {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            ..0.01 => write!(f, "{:.1} ms", (self.0 * 1e3).max(0.1)),
            ..1.0 => write!(f, "{:.0} ms", self.0 * 1e3),
            ..60.0 => write!(f, "{:.1} s", self.0),
            _ => write!(f, "{} min {:02} s", self.0 as u64 / 60, self.0 as u64 % 60),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_keep_a_few_digits() {
        let sizes = [0, 1023, 65_536, 3 << 29, 123_456_789, u64::MAX].map(|size| Bytes(size).to_string());
        assert_eq!(sizes, ["0 B", "1023 B", "64 KiB", "1.5 GiB", "118 MiB", "16 EiB"]);
        let times = [0.0, 0.004_21, 0.25, 12.34, 307.9].map(|time| Seconds(time).to_string());
        assert_eq!(times, ["0.1 ms", "4.2 ms", "250 ms", "12.3 s", "5 min 07 s"]);
        assert_eq!([1, 1204].map(|count| Counted(count, "state").to_string()), ["1 state", "1,204 states"]);
    }
}
