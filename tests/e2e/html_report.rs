//! `--html-report`, in a real browser and from the keyboard alone.

use crate::browser::Browser;
use crate::sandbox::{Sandbox, assert_contains, shader};

const MARKUP: &str = "</script><img src=x onerror=alert(1)><!--";

const SOURCE: &str = "#version 450
layout(binding = 0) buffer Data { uint v[]; };
void main() {
    for (uint i = 1u; i < v[0]; i++) {
        v[i] = v[i] * i + v[0]; // <b>fused</b>
    }
}
";

#[test]
fn one_module_shows_steps_remarks_and_control_flow() {
    let sandbox = Sandbox::with_vendor();
    sandbox.write("in.comp", SOURCE);
    let text = sandbox.shell("glslang --quiet -V -g in.comp -o in.spv; spvforge -S in.spv -o -").prints();
    let named = text.lines().map(|line| {
        if line.contains("OpName") { line.replace("\"main\"", &format!("\"{MARKUP}\"")) } else { line.into() }
    });
    sandbox.write("in.spvasm", Vec::from_iter(named).join("\n"));
    sandbox
        .run("--plugin-dir acme -O2 --pipeline acme in.spvasm -o out.spv --html-report page.html")
        .succeeds();
    let mut browser = Browser::open(&sandbox.path("page.html"));

    browser.tab_to("acme/fuse");
    browser.press("Enter");
    assert_contains(&browser.texts("#diff .added").concat(), &["OpIMadACME"]);
    assert_contains(&browser.texts("#diff .removed").concat(), &["OpIAdd"]);
    browser.press("ArrowDown");
    assert_contains(&browser.texts("#diff h3")[0], &["opt-levels/dead-code"]);

    browser.tab_to("Remarks");
    browser.press("Enter");
    assert_contains(&browser.texts(".remark").concat(), &["acme/fuse: mad", "in.comp:5", MARKUP]);
    assert_eq!(browser.texts(".remark .marked"), [format!("    5  {}", SOURCE.lines().nth(4).unwrap())]);

    browser.tab_to("Control flow");
    browser.press("Enter");
    let blocks = sandbox.run("--plugin-dir acme -S out.spv -o -").prints().matches("OpLabel").count();
    assert_eq!((browser.texts("svg rect").len(), browser.texts("svg path.back").len()), (blocks, 1));
    assert_contains(&browser.texts("option")[0], &[MARKUP]);
    assert_eq!((browser.texts("img, b").len(), &browser.surprises[..]), (0, &[][..]));
}

#[test]
fn a_batch_has_a_table_that_sorts_and_shows_failures() {
    let sandbox = Sandbox::with_plugins();
    sandbox.write("in/a <i>.spvasm", shader(0).replace("%void = ", "%bool = OpTypeBool\n%void = "));
    sandbox.write("in/b.spvasm", shader(0));
    sandbox.write("in/c.spvasm", shader(1));
    sandbox
        .run("--pass fixture/misbehave -O2 in --out-dir out --html-report page.html")
        .fails(1, &["c.spvasm"]);
    let mut browser = Browser::open(&sandbox.path("page.html"));
    let mut order = vec![browser.texts("#batch td button")];
    browser.tab_to("Bytes before");
    for _ in 0..2 {
        browser.press("Enter");
        order.push(browser.texts("#batch td button"));
    }
    let (a, b, c) = ("in/a <i>.spvasm", "in/b.spvasm", "in/c.spvasm");
    assert_eq!(order, [[a, b, c], [c, b, a], [a, b, c]]);
    browser.tab_to("c.spvasm");
    browser.press("Enter");
    assert_contains(&browser.texts("#module .error")[0], &["fixture/misbehave", "SIGABRT"]);
    assert_contains(&browser.texts("#totals")[0], &["2 of 3 written"]);
    assert_eq!((browser.texts("i").len(), &browser.surprises[..]), (0, &[][..]));
}

#[test]
fn the_page_replaces_no_module() {
    Sandbox::new()
        .run("in.spv -o out.spv --html-report in.spv")
        .fails(2, &["--html-report would replace in.spv"]);
}
