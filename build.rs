//! Converts tiktoken-rs's vocabularies and the phrases for conflicts into tables that the binary can use directly,
//! with no setup at run time.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use regex_automata::dfa::{StartKind, dense};
use tiktoken_rs::CoreBPE;

#[path = "src/budget/tokenizer/slots.rs"]
mod slots;

#[path = "src/rules/content/conflict"]
#[allow(dead_code, reason = "the binary uses the rest")]
mod conflict {
    pub mod compile;
    mod cue_bits;
    pub mod data;
    mod phrases;
    mod words;
}

#[path = "src/text"]
#[allow(dead_code, reason = "the binary uses the rest")]
mod text {
    pub mod lexer;
}

/// cl100k_base's split pattern, without possessive quantifiers (they change no match) and the final whitespace rules.
const CL100K_PIECE: &str =
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s+$|\s*[\r\n]";

fn main() -> Result<(), Box<dyn Error>> {
    // Cargo also runs this script again when one of its modules or included files changes.
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo set no OUT_DIR")?);
    fs::write(out.join("cues.rs"), conflict::compile::automaton(conflict::data::CUES))?;
    fs::write(out.join("catalogue.rs"), conflict::compile::automaton(conflict::data::CATALOGUE))?;
    let o200k_piece = tiktoken_rs::O200K_BASE_PAT_STR
        .strip_suffix(r"|\s+(?!\S)|\s+")
        .ok_or("tiktoken-rs changed the o200k_base pattern")?;
    write_vocabulary(&out.join("o200k_base"), &tiktoken_rs::o200k_base()?)?;
    write_vocabulary(&out.join("cl100k_base"), &tiktoken_rs::cl100k_base()?)?;
    write_splitter(&out.join("o200k_base.dfa"), o200k_piece)?;
    write_splitter(&out.join("cl100k_base.dfa"), CL100K_PIECE)
}

fn write_vocabulary(stem: &Path, encoding: &CoreBPE) -> Result<(), Box<dyn Error>> {
    let (mut entries, mut table) = (Vec::new(), vec![slots::EMPTY; slots::COUNT]);
    // Ordinary tokens have consecutive ranks. Stop at the first gap, which comes before the special tokens.
    for (rank, token) in (0u32..).map_while(|rank| Some((rank, encoding.decode_bytes(&[rank]).ok()?))) {
        let (mut slot, tag) = slots::locate(&token);
        while table[slot] != slots::EMPTY {
            slot = (slot + 1) % slots::COUNT;
        }
        table[slot] = tag | u32::try_from(entries.len())?;
        entries.extend(&rank.to_le_bytes()[..3]);
        entries.push(u8::try_from(token.len())?);
        entries.extend(token);
    }
    assert!(entries.len() < slots::OFFSET_MASK as usize, "the vocabulary is too large for the offset field");
    fs::write(stem.with_extension("entries"), entries)?;
    Ok(fs::write(stem.with_extension("slots"), table.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>())?)
}

/// A DFA cannot look ahead, so whitespace is a separate pattern, and the tokenizer trims that match itself.
fn write_splitter(file: &Path, piece: &str) -> Result<(), Box<dyn Error>> {
    // The DFA is not minimized. In an unoptimized build script that takes almost a minute and saves under 1 MB.
    let config = dense::Config::new().start_kind(StartKind::Anchored);
    let dfa = dense::Builder::new().configure(config).build_many(&[piece, r"\s+"])?;
    let big_endian = env::var("CARGO_CFG_TARGET_ENDIAN")? == "big";
    let (bytes, padding) = if big_endian { dfa.to_bytes_big_endian() } else { dfa.to_bytes_little_endian() };
    Ok(fs::write(file, &bytes[padding..])?)
}
