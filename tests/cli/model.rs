//! Which model the prompt names, and the command lines that pi takes or refuses.

use serde_json::json;

use crate::support::{NEWEST, Tree, list, pi, text};

/// The real builder, with model lists of our own.
fn tree() -> Tree {
    let mut tree = Tree::new(&[]);
    tree.write("pi/package.json", &json!({ "version": NEWEST }).to_string());
    tree.copy_folder("pi/dist", &format!("{}/dist", pi(NEWEST)));
    let lists = [("acme", ["oak-2", "oak-3", "oak-3-20260101"]), ("hub", ["acme/oak-2", "elm-1", "oak-3"])];
    for (provider, ids) in lists {
        let models: serde_json::Map<_, _> =
            ids.iter().map(|id| (id.to_string(), json!({ "id": id, "name": id }))).collect();
        let file = format!("pi/node_modules/@earendil-works/pi-ai/dist/providers/data/{provider}.json");
        tree.write(&file, &json!({ "api": models }).to_string());
    }
    tree.args = vec!["--pi".to_owned(), tree.path("pi")];
    tree
}

fn log_in(tree: &Tree, provider: &str) {
    tree.write("home/.pi/agent/models.json", &json!({ "providers": { provider: { "apiKey": "key" } } }).to_string());
}

/// The model, and whether it comes with a caveat.
fn chosen(tree: &Tree, flags: &[&str]) -> (String, bool) {
    let report = tree.json(&[&["prompt"], flags].concat());
    let model = format!("{}/{}", text(&report["model"]["provider"]), text(&report["model"]["id"]));
    (model, !list(&report["caveats"]).is_empty())
}

#[test]
fn a_login_decides_between_providers() {
    let tree = tree();
    for (login, given, model) in [
        ("acme", "oak:high", "acme/oak-3"),
        ("hub", "oak-3", "hub/oak-3"),
        ("acme", "acme/oak-2", "acme/oak-2"),
        ("hub", "acme/oak-2", "hub/acme/oak-2"),
        ("acme", "ACME/fir:low", "acme/fir"),
    ] {
        log_in(&tree, login);
        assert_eq!(chosen(&tree, &["--model", given]), (model.to_owned(), false), "{given} at {login}");
    }
}

#[test]
fn stored_logins_are_not_read_so_they_give_a_caveat() {
    let tree = tree();
    tree.write("home/.pi/agent/auth.json", "{\"hub\": {}}");
    assert_eq!(chosen(&tree, &["--model", "acme/oak-2"]), ("acme/oak-2".to_owned(), true));
    assert_eq!(chosen(&tree, &["--model", "hub/elm-1"]), ("hub/elm-1".to_owned(), false));
}

#[test]
fn a_saved_model_must_be_in_the_scope() {
    let tree = tree();
    log_in(&tree, "acme");
    for (scope, model) in [("hub/elm-1,acme/oak-3", "acme/oak-3"), ("acme/oak-*", "acme/oak-2"), ("gone", "acme/oak-2")]
    {
        tree.write("home/.pi/agent/settings.json", r#"{"defaultProvider": "acme", "defaultModel": "oak-2"}"#);
        assert_eq!(chosen(&tree, &["--models", scope]), (model.to_owned(), false), "{scope}");
    }
}

#[test]
fn what_pi_refuses_is_refused() {
    let tree = tree();
    for (line, cause) in [
        ("--model fir", "unknown model `fir`"),
        ("--model oak-3", "could be any of acme/oak-3, hub/oak-3"),
        ("--provider acne --model oak", "did you mean `acme`?"),
        ("--mode yaml", "no --mode yaml"),
        ("--fork a -c", "--fork cannot be used with --continue"),
        ("--api-key k", "--api-key needs a model"),
        ("-ac", "unknown option `-ac`"),
        ("@gone.md", "@gone.md was not found"),
    ] {
        let words: Vec<_> = ["prompt", "."].into_iter().chain(line.split(' ')).collect();
        tree.run(&words).expect(2).says("pi would not start").says(cause);
    }
}

#[test]
fn messages_are_taken_and_an_extension_may_add_flags_and_models() {
    let tree = tree();
    tree.write("repo/notes.md", "Notes.");
    tree.run(&["prompt", ".", "-p", "Fix it", "@notes.md", "and test it", "--mode", "json"]).expect(0);
    tree.write("home/.pi/agent/extensions/plan.ts", "");
    tree.run(&["prompt", ".", "--plan", "deep", "--model", "fir"])
        .expect(0)
        .says("Unknown option `--plan`. pi starts only if");
    tree.run(&["prompt", ".", "--plan", "--harness", "tiny-agent"]).expect(2).says("Unknown option `--plan`");
}

fn define(tree: &Tree, models: &serde_json::Value) {
    let local =
        json!({ "baseUrl": "http://localhost", "api": "openai-completions", "apiKey": "key", "models": models });
    tree.write("home/.pi/agent/models.json", &json!({ "providers": { "local": local } }).to_string());
}

#[test]
fn only_a_chat_model_is_chosen_since_pi_has_types() {
    let tree = tree();
    define(&tree, &json!([{ "id": "draw", "type": "image", "api": "openrouter-images" }, { "id": "coder" }]));
    assert_eq!(chosen(&tree, &[]), ("local/coder".to_owned(), false));
    tree.run(&["prompt", "--model", "draw"]).expect(2).says("`draw`");
    tree.write("pi/package.json", r#"{"version": "1.10.0"}"#);
    assert_eq!(chosen(&tree, &[]), ("local/draw".to_owned(), false));
}

#[test]
fn an_invalid_entry_loses_the_models_beside_it() {
    let tree = tree();
    for invalid in [
        json!({ "id": "other", "type": "embedding" }),
        json!({ "id": "other", "type": "classifier", "api": "pi-decision" }),
        json!({ "id": "other", "type": "image" }),
        json!({ "id": "other", "type": "image", "api": "openai-completions" }),
    ] {
        define(&tree, &json!([{ "id": "coder" }, invalid]));
        tree.run(&["prompt", "--model", "local/coder"]).expect(2).says("`local/coder`");
    }
}

#[test]
fn radius_may_recommend_another_model_unless_pi_is_offline() {
    let tree = tree();
    log_in(&tree, "radius");
    let stored = json!({ "radius": { "source": "https://radius.pi.dev", "models": [{ "id": "ash-1" }] } });
    tree.write("home/.pi/agent/models-store.json", &stored.to_string());
    for (flags, has_caveat) in [(&[][..], true), (&["--offline"], false), (&["--model", "ash"], false)] {
        assert_eq!(chosen(&tree, flags), ("radius/ash-1".to_owned(), has_caveat), "{flags:?}");
    }
}

#[test]
fn a_model_without_a_cache_price_is_shown_without_one() {
    let tree = tree();
    for (price, has_cache) in [(0.0, false), (0.5, true)] {
        let cost = json!({ "input": 5, "output": 9, "cacheRead": price, "cacheWrite": 0 });
        define(&tree, &json!([{ "id": "coder", "cost": cost }]));
        let cost = &tree.json(&["budget"])["budget"]["cost"];
        assert!(cost["uncached"].is_number());
        assert_eq!(cost["cached"].is_number(), has_cache);
    }
}
