//! How small a request should get.

use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Tokens(usize),
    /// Of today's tokens.
    Percent(f64),
}

impl Target {
    pub fn tokens(self, today: usize) -> usize {
        match self {
            Self::Tokens(tokens) => tokens,
            Self::Percent(percent) => (today as f64 * percent / 100.0) as usize,
        }
    }
}

impl FromStr for Target {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let target = match text.trim().strip_suffix(['%', '％']) {
            Some(percent) => percent.parse().ok().filter(|percent| (0.0..=100.0).contains(percent)).map(Self::Percent),
            None => text.trim().replace(',', "").parse().ok().map(Self::Tokens),
        };
        target.ok_or("give a number of tokens, such as 6000, or a share of today's from 0% to 100%")
    }
}
