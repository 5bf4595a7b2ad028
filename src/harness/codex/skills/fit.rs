//! Fits the skill list into its token budget as Codex does, which counts four bytes as one token.

use std::cmp::Reverse;

/// A skill that asks for a line in the list.
pub struct Wish<'a> {
    pub name: &'a str,
    /// Empty when descriptions are left out.
    pub description: &'a str,
    pub path: &'a str,
}

pub struct List {
    /// The lines that define each path alias (`r0`, `r1`, …). Empty when the list uses full paths.
    pub table: String,
    /// For each skill, the path shown in its line.
    pub paths: Vec<String>,
    /// For each skill, how many bytes of its description are kept, or `None` if the skill is left out.
    pub kept: Vec<Option<usize>>,
    tokens: usize,
}

pub fn line(name: &str, description: &str, path: &str) -> String {
    let space = if description.is_empty() { "" } else { " " };
    format!("- {name}: {description}{space}(file: {path})\n")
}

/// The size in bytes of a [`line`] without its name, description and path.
const PUNCTUATION: usize = "- : (file: )\n".len();

fn tokens(bytes: usize) -> usize {
    bytes.div_ceil(4)
}

/// Codex builds the list with full paths and with path aliases, and uses the one that fits more skills and text.
pub fn fit(wishes: &[Wish], roots: &[&str], budget: usize, has_descriptions: bool) -> List {
    let whole = fill(wishes, wishes.iter().map(|wish| wish.path.to_owned()).collect(), budget);
    let table: String = roots.iter().enumerate().map(|(number, root)| format!("- `r{number}` = `{root}`\n")).collect();
    // Codex's introduction differs between the two lists, and only the difference in size counts as a cost.
    let charge = if has_descriptions {
        tokens(table.len() + 310).saturating_sub(113)
    } else {
        tokens(table.len()).saturating_sub(36)
    };
    if charge >= budget {
        return whole;
    }
    let mut short = fill(wishes, wishes.iter().map(|wish| shortened(wish.path, roots)).collect(), budget - charge);
    (short.table, short.tokens) = (table, short.tokens + charge);
    let merit = |list: &List| {
        let kept = || wishes.iter().zip(&list.kept).filter_map(|(wish, kept)| Some(&wish.description[..(*kept)?]));
        (kept().count(), kept().map(|text| text.chars().count()).sum::<usize>(), Reverse(list.tokens))
    };
    if merit(&short) > merit(&whole) { short } else { whole }
}

fn shortened(path: &str, roots: &[&str]) -> String {
    let rests = roots.iter().enumerate().filter_map(|(number, root)| Some((number, path.strip_prefix(root)?)));
    let nearest = rests.filter(|(_, rest)| rest.starts_with('/')).min_by_key(|(_, rest)| rest.len());
    nearest.map_or_else(|| path.to_owned(), |(number, rest)| format!("r{number}{rest}"))
}

fn fill(wishes: &[Wish], paths: Vec<String>, budget: usize) -> List {
    let bare: Vec<_> =
        wishes.iter().zip(&paths).map(|(wish, path)| PUNCTUATION + wish.name.len() + path.len()).collect();
    let cost = |index: usize, kept: usize| tokens(bare[index] + kept + usize::from(kept > 0));
    let (mut kept, mut used) = (Vec::new(), 0);
    for index in 0..wishes.len() {
        let fits = used + cost(index, 0) <= budget;
        used += if fits { cost(index, 0) } else { 0 };
        kept.push(fits.then_some(0));
    }
    // If all skills fit, their descriptions take turns to grow by one character until the budget is used.
    let mut growing: Vec<_> = if kept.contains(&None) { Vec::new() } else { (0..wishes.len()).collect() };
    while !growing.is_empty() {
        growing.retain(|&index| {
            let now = kept[index].unwrap_or(0);
            let Some(next) = wishes[index].description[now..].chars().next() else { return false };
            let then = used - cost(index, now) + cost(index, now + next.len_utf8());
            if then <= budget {
                (used, kept[index]) = (then, Some(now + next.len_utf8()));
            }
            then <= budget
        });
    }
    List { table: String::new(), paths, kept, tokens: used }
}
