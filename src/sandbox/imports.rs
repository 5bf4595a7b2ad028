//! Finds what a compiled module imports, so that a stub can export just those names.

/// Each imported module, with the names imported from it. A default import is named `default`.
pub fn scan(source: &str) -> Vec<(&str, Vec<&str>)> {
    let starts = std::iter::once(0).chain(source.match_indices('\n').map(|(index, _)| index + 1));
    starts.filter_map(|start| statement(&source[start..])).collect()
}

fn statement(text: &str) -> Option<(&str, Vec<&str>)> {
    let rest =
        text.strip_prefix("import ").or_else(|| text.strip_prefix("export ").filter(|rest| rest.starts_with('{')))?;
    let end = rest.find(['"', '\'', ';'])?;
    let clause = rest[..end].trim_end().strip_suffix("from")?;
    let module = rest[end + 1..].split(['"', '\'']).next()?;
    let (default, named) = clause.split_once('{').unwrap_or((clause, ""));
    let has_default = default.trim_start().starts_with(|first: char| first != '*');
    let names = named.split([',', '}']).filter_map(|item| item.split_whitespace().next());
    Some((module, names.chain(has_default.then_some("default")).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_import_gives_its_names() {
        let source = "import path, { a, b as c, } from \"one\";\nimport * as all from 'two';\nimport \"three\";\n\
                      export {\n  d,\n} from \"./four.js\";\nexport { e };\nconst text = `import x from \"no\"`;";
        assert_eq!(scan(source), [("one", vec!["a", "b", "default"]), ("two", vec![]), ("./four.js", vec!["d"])]);
    }
}
