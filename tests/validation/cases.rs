//! Each file in `rules/` is a valid module, then edits of it that must be refused or accepted.

use std::fs;
use std::path::Path;

use spvforge::{TargetEnv, ir};

#[derive(Clone)]
struct Case {
    place: String,
    text: String,
    env: String,
    flags: Vec<String>,
    /// What the message must contain, if the module is to be refused.
    refusal: Option<String>,
}

impl Case {
    fn judged_by(&self, judge: fn(&[u8], &str, &[&str]) -> Option<String>) -> Option<String> {
        let version = self.env.parse::<TargetEnv>().unwrap().spirv_version();
        let assembled = ir::text::assemble(&self.text, Some(version));
        let words = assembled.unwrap_or_else(|error| panic!("{}: {}", self.place, error.message)).words;
        judge(&crate::bytes(&words), &self.env, &Vec::from_iter(self.flags.iter().map(String::as_str)))
    }
}

fn read(path: &Path) -> Vec<Case> {
    let (name, content) = (path.file_name().unwrap().display(), fs::read_to_string(path).unwrap());
    let (head, edits) = content.split_once("\n\n\n").expect("two blank lines end the module");
    let (env, text) =
        head.strip_prefix("env: ").and_then(|rest| rest.split_once('\n')).expect("`env:` comes first");
    let valid = Case {
        place: name.to_string(),
        text: text.into(),
        env: env.into(),
        flags: Vec::new(),
        refusal: None,
    };
    let mut cases = vec![valid.clone()];
    for (line, number) in edits.lines().zip(head.lines().count() + 3..).filter(|(line, _)| !line.is_empty()) {
        let (place, case) = (format!("{name}:{number}"), cases.last_mut().unwrap());
        match (line.split_once(": "), line.split_once(" =>")) {
            (Some(("refuse", why)), _) => {
                cases.push(Case { place, refusal: Some(why.into()), ..valid.clone() })
            }
            (Some(("accept", _)), _) => cases.push(Case { place, ..valid.clone() }),
            (Some(("    env", env)), _) => case.env = env.into(),
            (Some(("    flag", flag)), _) => case.flags.push(flag.into()),
            (_, Some((old, new))) => {
                assert_eq!(case.text.matches(old.trim()).count(), 1, "{place}: the text must occur once");
                case.text = case.text.replace(old.trim(), &new.trim().replace('&', old.trim()));
            }
            _ => panic!("{place}: neither a case nor an edit"),
        }
    }
    cases
}

fn check_all(fault: impl Fn(&Case) -> Option<String>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/validation/rules");
    let cases: Vec<Case> = folder.read_dir().unwrap().flat_map(|file| read(&file.unwrap().path())).collect();
    assert!(cases.len() > 100);
    let faults: Vec<String> =
        cases.iter().filter_map(|case| Some(format!("{}: {}", case.place, fault(case)?))).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn each_rule_refuses_what_it_should_and_says_why() {
    check_all(|case| match (case.judged_by(crate::complaint), &case.refusal) {
        (Some(message), Some(expected)) if message.contains(expected) => None,
        (None, Some(_)) => Some("it is accepted".to_owned()),
        (message, _) => message,
    });
}

#[cfg(feature = "tools")]
#[test]
fn spirv_val_gives_the_same_verdicts() {
    check_all(|case| match (case.judged_by(crate::their_complaint), &case.refusal) {
        (Some(_), Some(_)) => None,
        (None, Some(_)) => Some("spirv-val accepts it".to_owned()),
        (message, None) => message,
    });
}
