//! Finds the byte offsets at which tokens start.

mod slots;
mod vocabulary;

use rayon::prelude::*;

use vocabulary::Vocabulary;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Tokenizer {
    #[default]
    O200kBase,
    Cl100kBase,
    Chars4,
}

impl Tokenizer {
    pub fn name(self) -> &'static str {
        match self {
            Self::O200kBase => "o200k_base",
            Self::Cl100kBase => "cl100k_base",
            Self::Chars4 => "chars4",
        }
    }

    pub fn count(self, text: &str) -> usize {
        let Some(vocabulary) = self.vocabulary() else { return text.chars().count().div_ceil(4) };
        let mut count = 0;
        vocabulary.split(text, 0..text.len(), |_| count += 1);
        count
    }

    pub fn starts(self, text: &str) -> Vec<usize> {
        let Some(vocabulary) = self.vocabulary() else {
            return text.char_indices().step_by(4).map(|(start, _)| start).collect();
        };
        let mut starts = Vec::with_capacity(text.len() / 4);
        vocabulary.split(text, 0..text.len(), |start| starts.push(start));
        starts
    }

    /// Tokenizes in parallel. No token crosses into a line that starts with `#`, so the text is split at headings.
    pub fn par_starts(self, text: &str) -> Vec<usize> {
        let Some(vocabulary) = self.vocabulary() else { return self.starts(text) };
        let headings = memchr::memmem::find_iter(text.as_bytes(), b"\n#").map(|at| at + 1);
        let bounds: Vec<_> = [0].into_iter().chain(headings).chain([text.len()]).collect();
        let add = |mut starts: Vec<_>, pair: &[usize]| {
            vocabulary.split(text, pair[0]..pair[1], |start| starts.push(start));
            starts
        };
        bounds.par_windows(2).fold(Vec::new, add).collect::<Vec<_>>().concat()
    }

    fn vocabulary(self) -> Option<&'static Vocabulary> {
        match self {
            Self::O200kBase => Some(&vocabulary::O200K),
            Self::Cl100kBase => Some(&vocabulary::CL100K),
            Self::Chars4 => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::vocabulary::{CL100K, O200K};
    use super::*;

    fn ids(tokenizer: Tokenizer, vocabulary: &Vocabulary, text: &str) -> Vec<u32> {
        let bounds = [tokenizer.starts(text), vec![text.len()]].concat();
        assert_eq!(tokenizer.par_starts(text), tokenizer.starts(text));
        bounds.windows(2).map(|pair| vocabulary.rank(&text.as_bytes()[pair[0]..pair[1]]).unwrap()).collect()
    }

    fn text() -> impl Strategy<Value = String> {
        let fragment = prop_oneof![
            "[a-zA-Z]{1,12}",
            "[ \t\r\n\u{a0}\u{3000}\u{85}]{1,5}",
            "'(s|S|t|re|VE|m|ll|d|ſ)",
            "\n#",
            "[0-9٠-٩]{1,7}",
            "[-#*/<>`{}.,:\"]{1,6}",
            "[一-龥ぁ-ん，。]{1,10}",
            "[😀-🙏\u{200d}\u{fe0f}\u{300}-\u{305}ǅʰ]{1,3}",
            "(a{40,90}| {40,90}|={40,90}|<\\|endoftext\\|>)",
            any::<char>().prop_map(String::from),
        ];
        prop::collection::vec(fragment, 0..30).prop_map(|fragments| fragments.concat())
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(1500))]

        #[test]
        fn ids_equal_those_of_tiktoken(text in text()) {
            let (o200k, cl100k) = (tiktoken_rs::o200k_base_singleton(), tiktoken_rs::cl100k_base_singleton());
            prop_assert_eq!(ids(Tokenizer::O200kBase, &O200K, &text), o200k.encode_ordinary(&text));
            prop_assert_eq!(ids(Tokenizer::Cl100kBase, &CL100K, &text), cl100k.encode_ordinary(&text));
        }
    }

    #[test]
    fn chars4_rounds_up_and_counts_characters() {
        assert_eq!(["", "abcd", "abcde", "你好你好"].map(|text| Tokenizer::Chars4.count(text)), [0, 1, 2, 1]);
    }
}
