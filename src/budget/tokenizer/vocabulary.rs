//! Byte-pair encoding over the tables that the build script made.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::OnceLock;

use regex_automata::Anchored;
use regex_automata::dfa::{Automaton, dense};
use regex_automata::util::wire::AlignAs;

use super::slots;

pub struct Vocabulary {
    entries: &'static [u8],
    slots: &'static [u8],
    splitter_bytes: &'static AlignAs<[u8], u32>,
    splitter: OnceLock<dense::DFA<&'static [u32]>>,
}

macro_rules! vocabulary {
    ($name:literal) => {
        Vocabulary {
            entries: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".entries")),
            slots: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".slots")),
            splitter_bytes: &AlignAs {
                _align: [],
                bytes: *include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".dfa")),
            },
            splitter: OnceLock::new(),
        }
    };
}

pub static O200K: Vocabulary = vocabulary!("o200k_base");
pub static CL100K: Vocabulary = vocabulary!("cl100k_base");

const WHITE_SPACE_PATTERN: usize = 1;
const NO_RANK: u32 = u32::MAX;

/// For pieces of up to this many bytes, a linear scan is faster than a heap.
const SHORT_PIECE: usize = 32;

/// One token of a piece while it is being merged, stored at the offset where it starts.
#[derive(Clone, Copy)]
struct Part {
    previous: u32,
    end: u32,
    /// The rank of this part joined with the next one; a heap entry that disagrees is stale.
    joined: u32,
}

#[derive(Default)]
struct Scratch {
    parts: Vec<Part>,
    heap: BinaryHeap<Reverse<(u32, u32)>>,
}

impl Vocabulary {
    /// Calls `token` with the byte offset of each token in `range`, which starts and ends with a piece.
    pub fn split(&self, text: &str, range: Range<usize>, mut token: impl FnMut(usize)) {
        let mut scratch = Scratch::default();
        let mut start = range.start;
        while start < range.end {
            let end = self.piece_end(text, start);
            let piece = &text.as_bytes()[start..end];
            if self.rank(piece).is_some() {
                token(start);
            } else {
                self.merge(piece, &mut scratch);
                let mut at = 0;
                while at < piece.len() {
                    token(start + at);
                    at = scratch.parts[at].end as usize;
                }
            }
            start = end;
        }
    }

    pub fn rank(&self, token: &[u8]) -> Option<u32> {
        let (mut index, tag) = slots::locate(token);
        loop {
            let slot = u32::from_le_bytes(self.slots.as_chunks().0[index]);
            if slot == slots::EMPTY {
                return None;
            }
            if slot & !slots::OFFSET_MASK == tag
                && let &[low, middle, high, length, ref bytes @ ..] =
                    &self.entries[(slot & slots::OFFSET_MASK) as usize..]
                && bytes[..length.into()] == *token
            {
                return Some(u32::from_le_bytes([low, middle, high, 0]));
            }
            index = (index + 1) % slots::COUNT;
        }
    }

    fn piece_end(&self, text: &str, start: usize) -> usize {
        let splitter = self.splitter.get_or_init(|| {
            // SAFETY: the build script made these bytes with the same crate. Checking each state takes a millisecond.
            let read = unsafe { dense::DFA::from_bytes_unchecked(&self.splitter_bytes.bytes) };
            read.expect("the build script wrote a valid DFA").0
        });
        // The crate's own search takes twice as long, since nearly every state here is a match state.
        let mut state = splitter.universal_start_state(Anchored::Yes).expect("no pattern looks behind");
        let mut found = None;
        for end in start..=text.len() {
            state = match text.as_bytes().get(end) {
                Some(&byte) => splitter.next_state(state, byte),
                None => splitter.next_eoi_state(state),
            };
            if splitter.is_dead_state(state) {
                break;
            } else if splitter.is_match_state(state) {
                found = Some((end, state));
            }
        }
        let (end, state) = found.expect("every character starts some piece");
        // Fast path: most pieces are not white space.
        if text.as_bytes()[end - 1].is_ascii_graphic() {
            return end;
        }
        // A run of white space leaves its last character to the word that follows.
        let shortened = text.floor_char_boundary(end - 1);
        let before_word = splitter.match_pattern(state, 0).as_usize() == WHITE_SPACE_PATTERN && end < text.len();
        if before_word && shortened > start { shortened } else { end }
    }

    /// Joins the lowest-ranked neighbours first. The heap avoids quadratic time on very long pieces.
    fn merge(&self, piece: &[u8], Scratch { parts, heap }: &mut Scratch) {
        let length = piece.len() as u32;
        parts.clear();
        parts.extend((0..length).map(|at| Part { previous: at.wrapping_sub(1), end: at + 1, joined: NO_RANK }));
        let offer = |parts: &mut [Part], heap: &mut BinaryHeap<_>, at: u32| {
            let next = parts.get(parts[at as usize].end as usize);
            let rank = next.and_then(|next| self.rank(&piece[at as usize..next.end as usize]));
            parts[at as usize].joined = rank.unwrap_or(NO_RANK);
            heap.extend(rank.filter(|_| piece.len() > SHORT_PIECE).map(|rank| Reverse((rank, at))));
        };
        for at in 0..length {
            offer(parts, heap, at);
        }
        let lowest = |parts: &[Part]| {
            let ranked = parts.iter().take(SHORT_PIECE).zip(0..).map(|(part, at)| u64::from(part.joined) << 32 | at);
            ranked.min().map(|both| ((both >> 32) as u32, both as u32)).filter(|&(rank, _)| rank != NO_RANK)
        };
        while let Some((rank, at)) = heap.pop().map(|Reverse(top)| top).or_else(|| lowest(parts)) {
            let part = parts[at as usize];
            if part.joined != rank {
                continue;
            }
            let end = parts[part.end as usize].end;
            parts[part.end as usize].joined = NO_RANK;
            parts[at as usize].end = end;
            if let Some(following) = parts.get_mut(end as usize) {
                following.previous = at;
            }
            offer(parts, heap, at);
            if at > 0 {
                offer(parts, heap, part.previous);
            }
        }
    }
}
