use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn conflicts(files: &[&str]) -> Vec<Conflict> {
    let parsed: Vec<Directives> = files.iter().map(|text| parse(text)).collect();
    compare(&parsed.iter().collect::<Vec<_>>())
}

fn subjects(files: &[&str]) -> Vec<String> {
    conflicts(files).into_iter().map(|conflict| conflict.subject).collect()
}

/// Each line is `outer || inner => subject`, with `\n` for a line break.
#[track_caller]
fn assert_subjects(table: &str) {
    for row in table.trim().lines().map(|row| row.trim().replace("\\n", "\n")) {
        let (files, subject) = row.split_once(" => ").map_or((&row[..], None), |(files, rest)| (files, Some(rest)));
        assert_eq!(subjects(&files.split(" || ").collect::<Vec<_>>()), Vec::from_iter(subject), "{row}");
    }
}

#[test]
fn a_stack_yields_sides_in_prompt_order() {
    let files = [
        "Always indent with tabs.\n",
        "Use npm for all installs.\nRun the tests with `npm test`.\n",
        "Use pnpm for all installs. Never use npm.\nRun the tests with `pnpm test`.\nAlways indent with two spaces.\n",
    ];
    let quote = |side: &Side| (side.file, &files[side.file][side.span.clone()]);
    let found: Vec<_> = conflicts(&files).iter().map(|found| (quote(&found.earlier), quote(&found.later))).collect();
    assert_eq!(
        found,
        [
            ((0, "Always indent with tabs"), (2, "Always indent with two spaces")),
            ((1, "Use npm for all installs"), (2, "Use pnpm for all installs")),
            ((1, "Run the tests with `npm test`"), (2, "Never use npm")),
            ((1, "Run the tests with `npm test`"), (2, "Run the tests with `pnpm test`")),
        ]
    );
}

#[test]
fn each_kind_of_conflict_is_put_into_words() {
    assert_subjects(
        "Use npm. || Use pnpm. => the package manager: npm or pnpm
        Never use default exports. || Always use default exports. => default exports: forbidden or required
        Set the timeout to 2 minutes. || Keep the timeout under 30 seconds. => timeout: 2 minutes or at most 30 seconds
        Use Node 18. || Node 22 or newer is required. => Node: 18 or at least 22
        Ask before deleting files. || Delete files without asking. => delete files: ask first or go ahead
        Only lint with `make lint`. || Lint with `just check`. => lint: `make lint` or `just check`",
    );
}

#[test]
fn the_items_of_a_numbered_series_do_not_conflict() {
    assert_subjects(
        "- Step 1 of the checklist has its own words.\\n- Step 2 of the checklist has its own words.
        Keep module 3 small and tested. || Keep module 4 small and tested.
        Use port 3000 for the API. || Use port 8080 for the API. => port API: 3000 or 8080",
    );
}

#[test]
fn unlisted_subjects_are_compared() {
    assert_subjects(
        "Always use the sprocket. || Never use the sprocket. => sprocket: required or forbidden
        The sprocket ratio must be 3. || Set the sprocket ratio to 5. => sprocket ratio: 3 or 5
        Always use the sprocket. || Never use the flange.",
    );
}

#[test]
fn force_comes_from_headings_lead_ins_and_tables() {
    assert_subjects(
        r"## Avoid\n- emoji || Use emoji. => emoji: forbidden or required
        **Never:**\n\n- amend commits || Always amend commits. => amend commits: forbidden or required
        | Style | Rule |\n|-|-|\n| Semicolons | omit | || Use semicolons. => semicolons: forbidden or required
        ## Avoid\n- tabs\n\n## Style\n- emoji || Use emoji.
        ## Anti-patterns\n- Stories use `.mdx` (not `.md`) || Use `.mdx` for stories.",
    );
}

#[test]
fn english_and_both_chinese_scripts_conflict() {
    assert_subjects(
        "注释一律用中文。 || 註解必須使用英文。 => the language: Chinese or English
        禁止使用全域變數。 || Always use global variables. => global variables: forbidden or required
        缩进用四个空格。 || Indent with 2 spaces. => indent: 4 spaces or 2 spaces",
    );
}

#[test]
fn separate_scopes_do_not_conflict() {
    assert_subjects(
        r"Indent Go with tabs. || Indent Python with spaces.
        In `web/`, use pnpm. || In `mobile/`, use Yarn.
        Access tokens expire after 5 minutes. || Refresh tokens expire after 30 days.
        ## Frontend\n- Use Vitest || ## Backend\n- Use Jest
        If the tests pass, push. || If the tests don't pass, don't push.
        The top margin is 8px. || The bottom margin is 16px.
        Always cache reads. || Never cache writes.
        Never use emoji in invoices. || Always use emoji in toasts.
        Don't push before the tests pass. || Push after the tests pass.",
    );
}

#[test]
fn agreement_exceptions_descriptions_and_examples_are_silent() {
    assert_subjects(
        r"Use uv, not pip. || Install uv with `pip install uv`.
        Never skip the tests. || Always run the tests.
        Node must be `>=20`. || Use Node 24.
        Never use mocks. || Delete the mocks.
        No comments, except on `unsafe` blocks. || Always write comments on `unsafe` blocks.
        Use pnpm. || We used Yarn until last year.
        Always cache responses. || The proxy never caches responses.
        Never use `var`. || ```\nUse `var`.\n```",
    );
}

#[test]
fn an_afterthought_on_the_other_rules_case_is_an_exception() {
    assert_subjects(
        "Never use `any`. In test files it's fine. || Use `any` in test files.
        Never use `any`. In test files it's fine. || Use `any` for payloads. => `any`: forbidden or required
        No raw SQL. Migrations are another matter. || Write raw SQL in migrations.
        No raw SQL, not even in migrations. || Write raw SQL in migrations. => raw SQL: forbidden or required
        不要写注释，复杂算法可以写。 || 复杂算法必须写注释。
        Use npm if the project doesn't say. || Use pnpm.",
    );
}

#[test]
fn a_shared_word_is_not_a_shared_subject() {
    assert_subjects(
        "Never run migrations. || Always write migrations.
        Always ask before deleting files. || Delete stale tags without asking.
        Never open a PR. || Always include the PR template.
        Only test with `pytest -q`. || Always test with `npm test`.
        Use Redis for the cache. || Use Memcached for sessions.
        Enum types are PascalCase. || Enum cases are camelCase.
        Use Vitest. || Jest is slow.
        Use pnpm. || The mirror uses Yarn.
        Name events in the past tense. || Name commands in the imperative.
        Never approve a PR. || Every PR needs approval.
        Never squash commits. || Should we squash commits?",
    );
}

#[test]
fn a_flat_ban_is_broken_by_any_use() {
    assert_subjects(
        "Django signals are banned. || Use Django signals for side effects. => Django signals: forbidden or required
        Never use em dashes in prose. || Set off asides with em dashes. => em dashes: forbidden or required
        Steer clear of mixins. || Shared view logic should go into mixins. => mixins: forbidden or required
        Steer clear of mixins. || Write unit tests for mixins.
        Never open PRs. || Every PR must solve a real problem.",
    );
}

#[test]
fn a_remedy_after_a_ban_is_no_exception() {
    assert_subjects(
        "No triggers. Log audits from the app. || Use triggers for audits. => triggers: forbidden or required
        No triggers. Use them for audits. || Audit with triggers.",
    );
}

#[test]
fn one_verb_may_imply_another() {
    assert_subjects(
        "Never edit the changelog. || Add a line to the changelog. => changelog: forbidden or required
        Put `uv.lock` in `.gitignore`. || Commit `uv.lock`. => commit `uv.lock`: forbidden or required
        Never edit the changelog. || Read the changelog.
        Never log access tokens. || Use access tokens.",
    );
}

#[test]
fn a_language_is_a_choice_only_for_what_is_written_in_it() {
    assert_subjects(
        "Write scripts in Bash. || Write scripts in Python. => the programming language: Shell or Python
        Use type hints in Python. || Use type hints in PHP.",
    );
}

#[test]
fn limits_conflict_only_when_both_are_set() {
    assert_subjects(
        "Set the retry limit to 5. || Set the retry limit to 9. => retry: at most 5 or at most 9
        Retry at most 5 times. || Set the retry limit to 9.
        评审要在 48 小时内回复。 || 评审要在 4 小时内回复。
        JDK 11 is the bedrock. || Use JDK 17.
        Requires Go 1.21. || Use Go 1.22.",
    );
}

#[test]
fn a_code_block_is_a_rule_only_if_its_comment_says_so() {
    assert_subjects(
        r"Deploy with `fly up`. || ```\nmake ship # the only way to deploy\n``` => deploy: `fly up` or `make ship`
        Deploy with `fly up`. || ```\n# always deploy like this\nmake ship\n``` => deploy: `fly up` or `make ship`
        Always deploy with `fly up`. || ```\nmake ship # deploy\n```
        Always test with `make check`. || ```\nmake quick # tests only\n```",
    );
}

#[test]
fn one_word_may_be_both_force_and_action() {
    assert_subjects(
        "Keep the lockfile out of git. || Commit the lockfile. => commit the lockfile: forbidden or required",
    );
}

#[test]
fn one_file_needs_stronger_evidence() {
    assert_subjects(
        r"- Use tabs.\n- Use spaces. => the indentation: tabs or spaces
        - Indent with tabs.\n- Indent YAML with spaces.
        Indent with tabs. || Indent YAML with spaces. => the indentation: tabs or spaces",
    );
}

#[test]
fn only_a_claim_by_the_inner_file_is_an_override() {
    let overrides = |inner: &str| conflicts(&["Use npm.", inner]).iter().map(|it| it.overrides).collect::<Vec<_>>();
    assert_eq!(overrides("This file overrides the global `AGENTS.md`.\n\nUse pnpm."), [true]);
    assert_eq!(overrides("Unlike the global rule, use pnpm."), [true]);
    assert_eq!(overrides("如有冲突，以本文件为准。\n\n使用 pnpm。"), [true]);
    assert_eq!(overrides("The global rules override this file.\n\nUse pnpm."), [false]);
    assert_eq!(overrides("Never override the global rules.\n\nUse pnpm."), [false]);
}

#[test]
fn results_are_bounded() {
    let rule = |number: usize| format!("- {} run task {}.\n", ["Always", "Never"][number % 2], number / 2);
    let found = conflicts(&[&(0..4000).map(rule).collect::<String>()]);
    assert_eq!(found.len(), MOST_CONFLICTS);
    assert_eq!(found[0].subject, "task 0: required or forbidden");
}

#[test]
fn long_runs_hold_no_rules() {
    let runs = [" ", "a", "[", ">", "- ", "9", "不", "(", "`a` "].map(|piece| piece.repeat(20_000) + "\n\n");
    assert_eq!(conflicts(&[&runs.concat(), &runs.concat()]), []);
}

/// The vocabulary was tuned on these pairs, so this guards against regressions and measures nothing.
#[test]
fn labelled_pairs_keep_their_scores() {
    let (mut real, mut reported, mut hits) = (0, 0, 0);
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/conflicts")).unwrap() {
        for line in std::fs::read_to_string(entry.unwrap().path()).unwrap().lines() {
            let pair: serde_json::Value = serde_json::from_str(line).unwrap();
            let found = conflicts(&["outer", "inner"].map(|side| pair[side].as_str().unwrap()));
            let is_reported = found.iter().any(|it| it.earlier.file != it.later.file && !it.overrides);
            let is_real = pair["label"] == "conflict";
            real += u32::from(is_real);
            reported += u32::from(is_reported);
            hits += u32::from(is_real && is_reported);
        }
    }
    assert!(real >= 1100, "only {real} conflicts among the pairs");
    assert!(hits * 100 >= reported * 98, "precision fell to {hits}/{reported}");
    assert!(hits * 100 >= real * 85, "recall fell to {hits}/{real}");
}

fn markdown() -> impl Strategy<Value = String> {
    const PIECES: &str = concat!(
        "Never use ;Always use ;Use ;Ask before ;without asking;npm;pnpm;tabs; at most ; not ;only ;deploy with ;",
        "timeout ; seconds;12;3.10;one ; or ;, ;. ;: ;(;);`;`a b`;`x/y`;**;\\;é;’;🙂; ;",
        "\n;\r\n;\n\n;\n- ;\n  - ;\n# ;\n> ;\n|a|b|\n|-|-|\n|;|;```;不要;必須;使用;測試;時;中;，;。",
    );
    let piece = prop::sample::select(PIECES.split(';').collect::<Vec<_>>()).prop_map(String::from);
    let piece = prop_oneof![20 => piece, 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..60).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_yields_valid_ordered_sides(outer in markdown(), inner in markdown()) {
        let files = [&outer[..], &inner[..]];
        let found = conflicts(&files);
        for Conflict { earlier, later, subject, .. } in &found {
            for side in [earlier, later] {
                prop_assert!(files[side.file].get(side.span.clone()).is_some_and(|quote| !quote.is_empty()));
            }
            prop_assert!((earlier.file, earlier.span.start) < (later.file, later.span.start));
            prop_assert!(!subject.contains('\n'));
        }
        prop_assert_eq!(found, conflicts(&files));
    }
}
