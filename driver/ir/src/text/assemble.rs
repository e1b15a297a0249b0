//! Text to words.

use rustc_hash::FxHashMap;
use spvforge_grammar::{Category, MAGIC, NumberType, Op, OperandCursor, OperandKind, encode_string};

use super::context::Context;
use super::error::{TextError, quoted, unknown_name};
use super::header::{HEADER_WORDS, StatedHeader};
use super::ids::Ids;
use super::lexer::{Lexer, Token};
use super::number::{self, parse_word, try_word};
use super::string::unquote;
use crate::Vocabulary;

const DEFAULT_VERSION: u32 = 0x0001_0600;
/// The specification's value for a tool without a registered number.
const DEFAULT_GENERATOR: u32 = 0;

/// A module's words, and where in the text they came from.
#[derive(Clone, Debug)]
pub struct Assembled {
    /// In native order, with the header.
    pub words: Vec<u32>,
    /// Whether a comment at the top gave the version.
    pub states_version: bool,
    /// Word offsets, ascending, each with the line of the words from there on.
    lines: Vec<(usize, u32)>,
    word_count: usize,
    names: FxHashMap<u32, Box<str>>,
}

impl Assembled {
    /// The line, from 1, on which the instruction that holds this word begins. Works after `words` is taken.
    pub fn line_of(&self, word_offset: usize) -> Option<u32> {
        let index = self.lines.partition_point(|&(start, _)| start <= word_offset).checked_sub(1)?;
        (word_offset < self.word_count).then(|| self.lines[index].1)
    }

    /// What the text calls an id, without the `%`. `None` if it uses the number.
    pub fn name_of(&self, id: u32) -> Option<&str> {
        self.names.get(&id).map(|name| &**name)
    }
}

/// Assembles text in the syntax of `spirv-as`. Numeric ids keep their numbers.
///
/// The header comes from the comments that [`disassemble`](super::disassemble()) writes at the top.
/// Without those, the version is `version` (as a header word), or else 1.6.
pub fn assemble(text: &str, version: Option<u32>) -> Result<Assembled, TextError> {
    assemble_with(text, version, &Vocabulary::default())
}

/// Like [`assemble`], with the names that vendors declare.
pub fn assemble_with(
    text: &str,
    version: Option<u32>,
    vocabulary: &Vocabulary,
) -> Result<Assembled, TextError> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let header = StatedHeader::read(text);
    let mut assembler = Assembler {
        text,
        lexer: Lexer::new(text),
        ids: Ids::new(text, header.bound),
        context: Context::new(vocabulary),
        cursor: OperandCursor::default(),
        words: vec![0; HEADER_WORDS],
        lines: Vec::new(),
        lines_counted_to: 0,
    };
    while let Some(first) = assembler.lexer.next() {
        assembler.statement(first)?;
    }
    let Assembler { mut words, lines, ids, .. } = assembler;
    words[..HEADER_WORDS].copy_from_slice(&[
        MAGIC,
        header.version.or(version).unwrap_or(DEFAULT_VERSION),
        header.generator.unwrap_or(DEFAULT_GENERATOR),
        ids.bound(),
        header.schema.unwrap_or(0),
    ]);
    let states_version = header.version.is_some();
    Ok(Assembled { states_version, word_count: words.len(), words, lines, names: ids.into_names() })
}

struct Assembler<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    ids: Ids<'a>,
    context: Context,
    cursor: OperandCursor,
    words: Vec<u32>,
    lines: Vec<(usize, u32)>,
    lines_counted_to: usize,
}

impl<'a> Assembler<'a> {
    fn error(&self, token: Token, message: impl Into<String>) -> TextError {
        TextError::at(self.text, token.offset, message.into())
    }

    /// Records that the next word comes from the token's line.
    fn mark_line(&mut self, token: Token) {
        let newlines = self.text[self.lines_counted_to..token.offset].bytes().filter(|&b| b == b'\n').count();
        let previous = self.lines.last().map_or(1, |&(_, line)| line);
        self.lines.push((self.words.len(), previous.saturating_add(newlines as u32)));
        self.lines_counted_to = token.offset;
    }

    fn id(&mut self, token: Token<'a>) -> Result<u32, TextError> {
        self.ids.resolve(token.text).map_err(|message| self.error(token, message))
    }

    /// Takes the next token if `accept` makes something of it.
    fn expect<T>(&mut self, what: &str, accept: impl FnOnce(Token<'a>) -> Option<T>) -> Result<T, TextError> {
        let Some(token) = self.lexer.next() else {
            let message = format!("expected {what}, found the end of the text");
            return Err(TextError::at(self.text, self.text.trim_end().len(), message));
        };
        accept(token)
            .ok_or_else(|| self.error(token, format!("expected {what}, found {}", quoted(token.text))))
    }

    fn expect_symbol(&mut self, symbol: &str) -> Result<(), TextError> {
        self.expect(&format!("`{symbol}`"), |token| (token.text == symbol).then_some(()))
    }

    fn statement(&mut self, first: Token<'a>) -> Result<(), TextError> {
        if first.is_immediate() {
            return self.raw_run(first);
        }
        self.mark_line(first);
        if first.text == "OpUnknown" {
            return self.unknown_instruction(first);
        }
        if !first.is_id() {
            return self.instruction(first, None);
        }
        if self.lexer.peek().is_none_or(|token| token.text != "=") {
            return Err(self.error(first, format!("expected ` = ` after {}", quoted(first.text))));
        }
        self.lexer.next();
        let opcode = self.expect("an opcode", Some)?;
        self.instruction(opcode, Some(first))
    }

    /// Words outside any instruction that we know the layout of.
    fn raw_run(&mut self, first: Token<'a>) -> Result<(), TextError> {
        let mut next = Some(first);
        while let Some(token) = next {
            self.mark_line(token);
            self.raw_operand(token)?;
            next = self.lexer.next_operand();
        }
        Ok(())
    }

    /// `OpUnknown(opcode, word count) operands`
    fn unknown_instruction(&mut self, keyword: Token<'a>) -> Result<(), TextError> {
        let half_word = |token: Token| try_word(token.text).filter(|&value| value <= 0xffff);
        self.expect_symbol("(")?;
        let opcode = self.expect("an opcode from 0 to 65535", half_word)?;
        self.expect_symbol(",")?;
        let count =
            self.expect("a word count from 1 to 65535", |token| half_word(token).filter(|&n| n > 0))?;
        self.expect_symbol(")")?;
        let start = self.words.len();
        self.words.push(count << 16 | opcode);
        for _ in 1..count {
            let Some(token) = self.lexer.next_operand() else { break };
            self.raw_operand(token)?;
        }
        let found = self.words.len() - start;
        if found < count as usize {
            return Err(self.error(keyword, format!("OpUnknown states {count} words but has {found}")));
        }
        Ok(())
    }

    fn opcode(&self, token: Token, result: Option<Token>) -> Result<Op, TextError> {
        let vocabulary = &self.context.vocabulary;
        let opcodes = || vocabulary.instructions().iter().filter(|declared| declared.set.is_none());
        let declared =
            |name| vocabulary.named(name).filter(|it| it.set.is_none()).map(|it| Op(it.number as u16));
        let found =
            token.text.strip_prefix("Op").and_then(|name| Op::from_name(name).or_else(|| declared(name)));
        let message = match (found, result) {
            (Some(op), _) if vocabulary.results_of(op).1 == result.is_some() => return Ok(op),
            (Some(_), None) => format!("{0} has a result: write `%name = {0}`", token.text),
            (Some(_), Some(result)) => {
                format!("{} has no result to call {}", token.text, quoted(result.text))
            }
            (None, _) if token.text == "OpUnknown" => "OpUnknown takes its result id as an operand".into(),
            (None, _) if result.is_some() || token.text.to_ascii_lowercase().starts_with("op") => {
                let all = Op::all().chain(opcodes().map(|declared| Op(declared.number as u16)));
                unknown_name("opcode", token.text, all.map(|op| vocabulary.name_of(op)))
            }
            (None, _) => format!("expected an opcode or `%name =`, found {}", quoted(token.text)),
        };
        Err(self.error(token, message))
    }

    fn instruction(&mut self, opcode: Token<'a>, result: Option<Token<'a>>) -> Result<(), TextError> {
        let (op, name) = (self.opcode(opcode, result)?, opcode.text);
        let start = self.words.len();
        self.words.push(0);
        // An immediate may stand for anything, so the grammar says nothing of what follows one.
        let mut raw = false;
        if self.context.vocabulary.results_of(op).0 {
            let token = self
                .lexer
                .next_operand()
                .ok_or_else(|| self.error(opcode, format!("{name} lacks its type")))?;
            raw = token.is_immediate();
            if raw {
                self.raw_operand(token)?;
            } else {
                let id = self.id(token)?;
                self.words.push(id);
            }
        }
        if let Some(token) = result {
            let id = self.id(token)?;
            self.words.push(id);
        }

        self.context.vocabulary.start(&mut self.cursor, op);
        while let Some(token) = self.lexer.peek_operand() {
            if !raw {
                match self.cursor.next_kind() {
                    Some(_) if token.is_immediate() => raw = true,
                    Some(kind) => {
                        self.operand(op, start, kind, token.text).map_err(|m| self.error(token, m))?
                    }
                    None if token.is_immediate() || self.begins_line(token) => break,
                    None => {
                        return Err(
                            self.error(token, format!("{name} has no use for {}", quoted(token.text)))
                        );
                    }
                }
            }
            if raw {
                self.raw_operand(token)?;
            }
            self.lexer.next();
        }
        if let (false, Some(kind)) = (raw, self.cursor.missing()) {
            let what = if kind.is_id() { "id" } else { kind.name() };
            return Err(self.error(opcode, format!("{name} lacks an operand ({what})")));
        }

        let count = self.words.len() - start;
        if count > 0xffff {
            return Err(self.error(opcode, format!("{name} has {count} words, and the limit is 65535")));
        }
        self.words[start] = (count as u32) << 16 | u32::from(op.0);
        self.context.learn(op, &self.words[start + 1..]);
        Ok(())
    }

    /// Tells a mistyped instruction from a surplus operand, for the sake of the message.
    fn begins_line(&self, token: Token) -> bool {
        self.text[..token.offset].trim_end_matches([' ', '\t']).ends_with('\n')
    }

    /// An operand without a grammar: its spelling alone says what it is.
    fn raw_operand(&mut self, token: Token<'a>) -> Result<(), TextError> {
        let (text, words) = (token.text, &mut self.words);
        let encoded = match text.as_bytes() {
            [b'!', ..] => number::append(NumberType::U32, &text[1..], words),
            [b'%', ..] => self.ids.resolve(text).map(|id| words.push(id)),
            [b'"', ..] => unquote(text).map(|contents| words.extend(encode_string(&contents))),
            [b'0'..=b'9' | b'-' | b'+' | b'.', ..] => {
                let is_hex = text.contains(['x', 'X']);
                match text.contains(if is_hex { ['.', 'p', 'P'] } else { ['.', 'e', 'E'] }) {
                    true => number::append(NumberType::F32, text, words),
                    false if text.starts_with('-') => number::append(NumberType::I32, text, words),
                    false => number::append(NumberType::U32, text, words),
                }
            }
            _ => Err(format!("only numbers, strings and ids can follow a raw word, not {}", quoted(text))),
        };
        encoded.map_err(|message| self.error(token, message))
    }

    /// Appends one operand to the instruction that begins at word `start`.
    fn operand(&mut self, op: Op, start: usize, kind: OperandKind, text: &'a str) -> Result<(), String> {
        let word = match kind {
            OperandKind::LiteralString => {
                self.words.extend(encode_string(&unquote(text)?));
                return Ok(());
            }
            OperandKind::LiteralFloat => return number::append(NumberType::F32, text, &mut self.words),
            OperandKind::LiteralContextDependentNumber => {
                let number_type = self.context.number_type(op, &self.words[start + 1..]).ok_or(match op {
                    Op::Switch => "the selector must be an integer of at most 64 bits, defined earlier",
                    _ => "the type must be an integer of at most 64 bits or a known float, declared earlier",
                })?;
                return number::append(number_type, text, &mut self.words);
            }
            OperandKind::LiteralExtInstInteger => self.extended_instruction(text)?,
            OperandKind::LiteralSpecConstantOpInteger => self.spec_constant_opcode(text)?,
            _ if kind.is_id() => self.ids.resolve(text)?,
            _ if kind.is_enum() => self.enumerant(kind, text)?,
            _ => parse_word(text)?,
        };
        self.words.push(word);
        Ok(())
    }

    fn enumerant(&mut self, kind: OperandKind, text: &str) -> Result<u32, String> {
        let vocabulary = &self.context.vocabulary;
        let declared = |name: &str| vocabulary.enumerants(kind).find(|it| it.name == name).map(|it| it.value);
        let value_of =
            |name: &str| match kind.enumerant_named(name).map(|it| it.value()).or_else(|| declared(name)) {
                Some(value) => Ok(value),
                None if try_word(name).is_some() => {
                    Err(format!("expected a name of {kind}, or `!` before the number"))
                }
                None => Err(unknown_name(kind.name(), name, kind.enumerants().map(|known| known.name()))),
            };
        let value = match kind.category() {
            Category::BitEnum => {
                text.split('|').try_fold(0, |mask, name| value_of(name).map(|bit| mask | bit))?
            }
            _ => value_of(text)?,
        };
        vocabulary.follow_enumerant(&mut self.cursor, kind, value);
        Ok(value)
    }

    fn extended_instruction(&mut self, text: &str) -> Result<u32, String> {
        let set = self.words.last().and_then(|&id| self.context.set(id));
        let set = set.ok_or("the instruction set must be the result of an earlier OpExtInstImport")?;
        let vocabulary = &self.context.vocabulary;
        let declared = vocabulary.named(text).filter(|&it| vocabulary.extended(set, it.number) == Some(it));
        let known = set.built_in.instruction_named(text).map(|known| known.number());
        let number = known.or(declared.map(|it| it.number)).or_else(|| try_word(text));
        let number = number.ok_or_else(|| {
            unknown_name("extended instruction", text, set.built_in.instructions().map(|known| known.name()))
        })?;
        // If the instruction is unknown, the cursor goes on taking ids.
        vocabulary.follow_extended(&mut self.cursor, set, number);
        Ok(number)
    }

    fn spec_constant_opcode(&mut self, text: &str) -> Result<u32, String> {
        match Op::from_name(text) {
            Some(op) if self.cursor.spec_op(op) => Ok(op.0.into()),
            Some(op) => Err(format!("OpSpecConstantOp cannot perform {op}")),
            None => Err(unknown_name("operation", text, Op::all().filter_map(Op::name))),
        }
    }
}
