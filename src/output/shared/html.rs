//! The budget as one HTML page that needs no network. The page's script inserts the data as text, never as HTML.

use serde_json::json;

use super::content;
use crate::phrase;
use crate::report::{Body, Report};

pub fn render(report: &Report) -> String {
    let (summary, parts, steps, tokenizer) = match &report.body {
        Body::Budget(budget) => (
            content::summary(budget),
            content::owners(budget, report),
            content::steps(budget, report),
            budget.counted.tokenizer,
        ),
        Body::Folders { rows, tokenizer, .. } => {
            let summary = format!("The request in each of {}.", phrase::count(rows.len(), "folder"));
            (summary, rows.iter().map(|row| content::folder(row, report)).collect(), Vec::new(), *tokenizer)
        }
        _ => unreachable!("only `budget` offers this format"),
    };
    let (findings, personal) = content::remarks(report);
    let data = json!({
        "title": content::title(report),
        "summary": summary,
        "limits": content::limits(report, tokenizer.name()),
        "parts": parts,
        "steps": steps,
        "findings": findings,
        "personalFindings": personal,
    });
    // Escape `<` so that no text can close the script element, and `##[` because a CI log treats it as a command.
    let data = data.to_string().replace('<', "\\u003c").replace("##[", "##\\u005b").replace("##vso[", "##vso\\u005b");
    include_str!("page.html")
        .replace("/* STYLE */", include_str!("page.css"))
        .replace("/* SCRIPT */", include_str!("page.js"))
        .replacen("DATA", &data, 1)
}
