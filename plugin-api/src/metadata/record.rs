//! How a node or an attribute is spelled as one string. Plugins of different releases exchange these, so
//! the spelling never changes: `llvm/1 node 4:name { i32=8 s2:ab }`. A text is its length and its bytes.

use super::Metadata;

pub(super) const ANY: &str = "llvm/1 ";
pub(super) const NODE: &str = "llvm/1 node ";
pub(super) const ATTRIBUTE: &str = "llvm/1 attribute ";

/// For an importer: the string that carries a node.
pub fn node_record(name: &str, node: &Metadata) -> String {
    let mut record = head(NODE, name);
    write(&mut record, node, 0);
    record
}

/// For an importer: the string that carries an attribute.
pub fn attribute_record(key: &str, value: &str) -> String {
    format!("{} s{}", head(ATTRIBUTE, key), counted(value))
}

pub(super) fn head(kind: &str, name: &str) -> String {
    format!("{kind}{}", counted(name))
}

/// A NUL would end the string in the module.
fn counted(text: &str) -> String {
    let text = text.replace('\0', "\u{FFFD}");
    format!("{}:{text}", text.len())
}

fn write(record: &mut String, metadata: &Metadata, depth: usize) {
    let token = match metadata {
        Metadata::Null => " null".to_owned(),
        Metadata::Integer { width, value } => format!(" i{width}={value}"),
        Metadata::Text(text) => format!(" s{}", counted(text)),
        Metadata::Symbol(name) => format!(" @{}", counted(name)),
        Metadata::Constant { ty, value } => format!(" c{}{}", counted(ty), counted(value)),
        Metadata::Node(operands) if depth < Metadata::MAX_DEPTH => {
            record.push_str(" {");
            operands.iter().for_each(|operand| write(record, operand, depth + 1));
            " }".to_owned()
        }
        Metadata::Node(_) | Metadata::Omitted => " ...".to_owned(),
    };
    record.push_str(&token);
}

/// The name and the value.
pub(super) fn parse(record: &str) -> Option<(String, Metadata)> {
    let mut rest = Rest(record.strip_prefix(NODE).or(record.strip_prefix(ATTRIBUTE))?);
    let parsed = (rest.text()?, rest.metadata(0)?);
    rest.0.is_empty().then_some(parsed)
}

struct Rest<'a>(&'a str);

impl Rest<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.0.strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn text(&mut self) -> Option<String> {
        let (length, rest) = self.0.split_once(':')?;
        let (text, rest) = rest.split_at_checked(length.parse().ok()?)?;
        self.0 = rest;
        Some(text.to_owned())
    }

    fn metadata(&mut self, depth: usize) -> Option<Metadata> {
        Some(if self.eat(" null") {
            Metadata::Null
        } else if self.eat(" ...") {
            Metadata::Omitted
        } else if self.eat(" s") {
            Metadata::Text(self.text()?)
        } else if self.eat(" @") {
            Metadata::Symbol(self.text()?)
        } else if self.eat(" c") {
            Metadata::Constant { ty: self.text()?, value: self.text()? }
        } else if self.eat(" i") {
            let (token, rest) = self.0.split_at(self.0.find(' ').unwrap_or(self.0.len()));
            let (width, value) = token.split_once('=')?;
            self.0 = rest;
            Metadata::Integer { width: width.parse().ok()?, value: value.parse().ok()? }
        } else if self.eat(" {") && depth < Metadata::MAX_DEPTH {
            let mut operands = Vec::new();
            while !self.eat(" }") {
                operands.push(self.metadata(depth + 1)?);
            }
            Metadata::Node(operands)
        } else {
            return None;
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_spelling_is_frozen_and_names_stay_text() {
        let constant = Metadata::Constant { ty: "<2 x i8>".into(), value: "undef".into() };
        let inner = Metadata::Node(vec![Metadata::Null, Metadata::Omitted, constant]);
        let node =
            Metadata::Node(vec![Metadata::i32(-1), " } é".into(), Metadata::Symbol("1:".into()), inner]);
        let record = "llvm/1 node 3:a b { i32=-1 s5: } é @2:1: { null ... c8:<2 x i8>5:undef } }";
        assert_eq!(node_record("a b", &node), record);
        assert_eq!(parse(record), Some(("a b".into(), node)));
        assert_eq!(attribute_record("key", ""), "llvm/1 attribute 3:key s0:");
        assert!((0..record.len()).filter_map(|end| record.get(..end)).all(|start| parse(start).is_none()));
    }

    #[test]
    fn depth_is_bounded() {
        let deep = (0..100).fold(Metadata::Null, |inner, _| Metadata::Node(vec![inner]));
        let record = node_record("n", &deep);
        assert_eq!(record.matches('{').count(), Metadata::MAX_DEPTH);
        assert!(parse(&record).is_some());
        assert_eq!(parse(&format!("{NODE}1:n{}", " {".repeat(100_000))), None);
    }
}
