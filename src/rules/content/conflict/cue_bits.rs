//! The bit of each cue, and its name in the data files.

macro_rules! cues {
    ($($constant:ident $name:literal)*) => {
        pub const NAMES: &[&str] = &[$($name),*];
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($constant),* }
        $(pub const $constant: u64 = 1 << Bit::$constant as u32;)*
    };
}

cues! {
    MUST "must" USE "use" VERB "verb" MEANS "means" MAY "may" NOT "not" BANNED "banned" BAN_TITLE "ban-title"
    CONDITION "condition" WHEN "when" EXCEPTION "exception" PROVISO "proviso" HISTORY "history" EXAMPLE "example" ASIDE "aside"
    NARRATOR "narrator" HERE "here" OURS "ours" CONCESSION "concession" OVERRIDE "override" ASK "ask" UNASKED "unasked" ROUTINE "routine"
    BEFORE "before" BEFOREHAND "beforehand" AT_LEAST "at-least" AT_MOST "at-most" AND "and" OR "or" EITHER "either" TURN "turn" FILLER "filler" IDIOM "idiom"
    OMIT "omit" CARVE_OUT "carve-out" PRONOUN "pronoun" ARTICLE "article" PRODUCT "product" TOOL_NOUN "tool-noun"
}
