//! The words and signs that give a sentence its structure. `data/grammar.txt` lists them and says what each means.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Marker {
    // Force
    Must,
    Always,
    Every,
    Only,
    Alone,
    Prefer,
    May,
    Never,
    Not,
    Banned,
    Omit,
    Needless,
    Without,
    // Permission
    Approval,
    /// A kind of `Approval`.
    Grant,
    Freely,
    // Phrases
    If,
    IfEnd,
    Before,
    BeforeEnd,
    After,
    AfterEnd,
    Place,
    PlaceEnd,
    Means,
    Aside,
    Except,
    Instead,
    So,
    But,
    And,
    Or,
    // Kinds of sentence
    Use,
    /// A kind of `Use`.
    Run,
    Do,
    /// A kind of `Do`.
    Write,
    /// A kind of `Do`.
    Set,
    Is,
    The,
    That,
    It,
    Describes,
    Mention,
    Overrides,
    Outer,
    Prevails,
    // Bounds
    AtLeast,
    AtMost,
    Above,
    Below,
    Roughly,
    // Punctuation
    Stop,
    Pause,
    Comma,
    Colon,
    Open,
    Close,
    /// Means nothing, but parts the words on either side.
    Filler,
    /// A kind of `Filler`.
    Also,
    /// A kind of `Filler`.
    Even,
    /// A kind of `Filler`.
    Exactly,
    /// A kind of `Place`.
    Inside,
    /// A kind of `Describes`.
    IsA,
}

impl Marker {
    pub(super) const NEGATIONS: u64 = Self::Never.bit() | Self::Not.bit() | Self::Banned.bit() | Self::Instead.bit();
    pub(super) const FORCES: u64 = Self::NEGATIONS
        | Self::Must.bit()
        | Self::Prefer.bit()
        | Self::May.bit()
        | Self::Needless.bit()
        | Self::Omit.bit();

    /// The marker of a section of `data/grammar.txt`.
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "must" => Self::Must,
            "always" => Self::Always,
            "every" => Self::Every,
            "only" => Self::Only,
            "alone" => Self::Alone,
            "prefer" => Self::Prefer,
            "may" => Self::May,
            "never" => Self::Never,
            "not" => Self::Not,
            "banned" => Self::Banned,
            "omit" => Self::Omit,
            "needless" => Self::Needless,
            "without" => Self::Without,
            "approval" => Self::Approval,
            "grant" => Self::Grant,
            "freely" => Self::Freely,
            "if" => Self::If,
            "if-end" => Self::IfEnd,
            "before" => Self::Before,
            "before-end" => Self::BeforeEnd,
            "after" => Self::After,
            "after-end" => Self::AfterEnd,
            "place" => Self::Place,
            "inside" => Self::Inside,
            "place-end" => Self::PlaceEnd,
            "means" => Self::Means,
            "aside" => Self::Aside,
            "except" => Self::Except,
            "instead" => Self::Instead,
            "so" => Self::So,
            "but" => Self::But,
            "and" => Self::And,
            "or" => Self::Or,
            "use" => Self::Use,
            "run" => Self::Run,
            "do" => Self::Do,
            "write" => Self::Write,
            "set" => Self::Set,
            "is" => Self::Is,
            "the" => Self::The,
            "that" => Self::That,
            "it" => Self::It,
            "describes" => Self::Describes,
            "is-a" => Self::IsA,
            "mention" => Self::Mention,
            "overrides" => Self::Overrides,
            "outer" => Self::Outer,
            "prevails" => Self::Prevails,
            "at-least" => Self::AtLeast,
            "at-most" => Self::AtMost,
            "above" => Self::Above,
            "below" => Self::Below,
            "roughly" => Self::Roughly,
            "filler" => Self::Filler,
            "also" => Self::Also,
            "even" => Self::Even,
            "exactly" => Self::Exactly,
            _ => return None,
        })
    }

    pub(super) fn of_sign(sign: char) -> Option<Self> {
        Some(match sign {
            '.' | '!' | '。' | '！' => Self::Stop,
            ';' | '；' | '，' | '—' | '–' | '-' => Self::Pause,
            ',' => Self::Comma,
            '、' | '/' => Self::Or,
            ':' | '：' | '?' | '？' | '→' => Self::Colon,
            '(' | '（' => Self::Open,
            ')' | '）' => Self::Close,
            _ => return None,
        })
    }

    /// The marker that this one is a kind of, which is all that the structure of a sentence depends on.
    pub(super) fn broadly(self) -> Self {
        match self {
            Self::Run => Self::Use,
            Self::Write | Self::Set => Self::Do,
            Self::Also | Self::Even | Self::Exactly => Self::Filler,
            Self::Grant => Self::Approval,
            Self::IsA => Self::Describes,
            Self::Inside => Self::Place,
            _ => self,
        }
    }

    pub(super) const fn bit(self) -> u64 {
        1 << self as u32
    }

    pub(super) fn negates(self) -> bool {
        self.bit() & Self::NEGATIONS != 0
    }

    pub(super) fn sets_force(self) -> bool {
        self.bit() & Self::FORCES != 0
    }
}
