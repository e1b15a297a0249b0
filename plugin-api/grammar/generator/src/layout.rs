//! Packs generated items into few lines.

const LINE_WIDTH: usize = 160;

/// `open`, then the comma-separated items filled into lines, then `close`.
pub fn block(open: &str, items: impl IntoIterator<Item = impl AsRef<str>>, close: &str) -> String {
    let mut text = format!("\n{open}");
    let mut column = LINE_WIDTH;
    for item in items {
        let item = item.as_ref();
        if column + item.len() + 2 > LINE_WIDTH {
            text.push_str("\n   ");
            column = 3;
        }
        text.push_str(&format!(" {item},"));
        column += item.len() + 2;
    }
    text + "\n" + close + "\n"
}

pub fn array(name: &str, element: &str, items: &[String]) -> String {
    block(&format!("pub(crate) static {name}: [{element}; {}] = [", items.len()), items, "];")
}

/// A string literal, continued over several lines. `text` is ASCII that needs no escapes.
pub fn long_string(name: &str, text: &str) -> String {
    let lines: Vec<_> = text.as_bytes().chunks(LINE_WIDTH - 5).map(String::from_utf8_lossy).collect();
    format!("\npub(crate) const {name}: &str = \"\\\n    {}\";\n", lines.join("\\\n    "))
}
