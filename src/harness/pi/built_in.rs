//! The extensions that come with pi.

use super::setup::Pi;
use super::version::Feature;

pub const BUILT_IN: &str = "builtin:";
const BUILT_IN_NAMES: [&str; 4] = ["llama.cpp", "codemode", "tool-search", "mcp"];

pub fn is_built_in(pi: &Pi, source: &str) -> bool {
    pi.has(Feature::BuiltInExtensions)
        && source.strip_prefix(BUILT_IN).is_some_and(|name| BUILT_IN_NAMES.contains(&name))
}
