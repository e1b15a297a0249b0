//! The plugin through the `spvforge` command. Rules that a generated pattern cannot show have file tests in
//! `tests/filetests/unsafe-math`.

mod assembly;
mod command_line;
mod early_out;
mod expressions;
mod forms;
mod manual;
mod permissions;
mod searches;
mod support;

use spvforge_unsafe_math_passes::catalogue::CHAPTERS;

#[test]
fn both_sides_of_every_rule_agree_as_far_as_its_permissions_say() {
    let forms: Vec<_> = CHAPTERS.iter().flat_map(|chapter| chapter.forms()).collect();
    assert!(!forms.is_empty());
    let failures: Vec<String> =
        forms.into_iter().filter_map(|form| spvforge_rule_check::check(form).err()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
