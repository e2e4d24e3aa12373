//! A first pass over a file's text, in constant memory, so that a file past the limits is refused before it is parsed.

use toml_parser::lexer::TokenKind;

use crate::scene::error::Mistake;
use crate::scene::model::Object;
use crate::scene::reflect::MAX_ENTRIES;

/// The most objects of one kind in a file, and the most cues.
pub const MAX_OBJECTS: usize = 100_000;
/// The deepest nesting. Brackets, braces and the dots of a key all count.
const MAX_DEPTH: usize = 32;
/// The most tokens in a file. The parser's memory grows with their number rather than with the file's size.
const MAX_TOKENS: usize = 16_000_000;

pub struct Prescan {
    /// The offset of a bracket or brace that is never closed.
    pub unclosed: Option<usize>,
}

/// A bracket or brace that is open.
struct Open<'a> {
    offset: usize,
    closer: TokenKind,
    /// The key whose value it starts.
    key: &'a str,
    /// The depth of nesting just outside it.
    depth: usize,
    commas: usize,
}

impl Prescan {
    pub fn of(text: &str) -> Result<Self, Mistake> {
        let mut counts: Vec<(&str, usize)> = Object::lists().map(|table| (table, 0)).collect();
        let (mut open, mut unclosed) = (Vec::<Open>::new(), None);
        let (mut word, mut key, mut depth, mut is_under_header) = ("", "", 0, false);
        for (index, token) in toml_parser::Source::new(text).lex().enumerate() {
            let offset = token.span().start();
            let refuse = |cause| Err(Mistake { offset, cause });
            match token.kind() {
                _ if index >= MAX_TOKENS => {
                    return refuse(format!("a file may hold at most {MAX_TOKENS} words, marks and gaps"));
                }
                TokenKind::Atom | TokenKind::BasicString | TokenKind::LiteralString => {
                    word = text[offset..token.span().end()].trim_matches(['"', '\''])
                }
                TokenKind::Equals => key = word,
                TokenKind::Dot => depth += 1,
                kind @ (TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket) => {
                    let is_list = kind == TokenKind::LeftSquareBracket;
                    let closer = if is_list { TokenKind::RightSquareBracket } else { TokenKind::RightCurlyBracket };
                    is_under_header |= open.is_empty() && key.is_empty();
                    open.push(Open { offset, closer, key, depth, commas: 0 });
                    depth += 1;
                }
                kind @ (TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket) => {
                    let Some(closed) = open.pop() else { continue };
                    unclosed = unclosed.or((closed.closer != kind).then_some(closed.offset));
                    let ends_list_header = key.is_empty() && open.len() == 1 && depth == 2;
                    if let Some((_, count)) = counts.iter_mut().find(|(table, _)| ends_list_header && *table == word) {
                        *count += 1;
                        if *count > MAX_OBJECTS {
                            return refuse(too_many(word));
                        }
                    }
                    depth = closed.depth;
                }
                TokenKind::Newline if open.is_empty() => (key, depth) = ("", 0),
                kind @ (TokenKind::Comma | TokenKind::Newline) => {
                    let holds_objects = open.len() == 1 && !is_under_header;
                    let Some(list) = open.last_mut() else { continue };
                    list.commas += usize::from(kind == TokenKind::Comma);
                    depth = list.depth + 1;
                    let cause = match holds_objects {
                        true if list.commas > MAX_OBJECTS => too_many(list.key),
                        false if list.commas > MAX_ENTRIES => {
                            format!("`{}` must be a list of at most {MAX_ENTRIES} entries", list.key)
                        }
                        _ => continue,
                    };
                    return Err(Mistake { offset: list.offset, cause });
                }
                _ => {}
            }
            if depth > MAX_DEPTH {
                return refuse(format!("lists and tables may be nested at most {MAX_DEPTH} deep"));
            }
        }
        Ok(Self { unclosed: unclosed.or(open.first().map(|first| first.offset)) })
    }
}

/// The message for a file that passes [`MAX_OBJECTS`].
pub fn too_many(table: &str) -> String {
    format!("a scene may have at most {MAX_OBJECTS} of `{table}`")
}
