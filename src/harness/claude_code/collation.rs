//! Sorts names in Unicode's default collation order, for ASCII and Chinese. Other letters sort by code point.

/// Punctuation sorts before digits and letters, in this order.
const MARKS: &str = "\t\n _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";

/// Letter case decides only between names that are otherwise equal, and then lower case comes first.
pub fn key(name: &str) -> (Vec<usize>, Vec<bool>) {
    let weight = |letter: char| MARKS.find(letter).unwrap_or(MARKS.len() + letter as usize);
    (name.chars().flat_map(char::to_lowercase).map(weight).collect(), name.chars().map(char::is_uppercase).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn marks_come_first_then_digits_then_letters_of_either_case() {
        let sorted = ["_a", ".a", "10", "2", "a", "A", "a b", "a-b", "a:b", "ab", "B", "c", "部署"];
        assert!(sorted.is_sorted_by_key(|name| super::key(name)));
    }
}
