//! Keeps a file's line ends through a save.

use toml_parser::lexer::{Token, TokenKind};

/// Gives `text` the line ends of `original`, which toml_edit has turned into LF.
///
/// Line ends inside strings are part of the values, so they stay as they are. If the original mixes LF and CRLF,
/// a text that has changed gets the more common of the two.
pub fn with_line_ends_of(original: &str, text: String) -> String {
    if !original.contains('\r') {
        return text;
    }
    if with_line_ends(original, "\n") == text {
        return original.to_owned();
    }
    let line_ends = toml_parser::Source::new(original).lex().filter(|token| token.kind() == TokenKind::Newline);
    let lead_of_crlf: isize = line_ends.map(|token| if token.span().len() == 2 { 1 } else { -1 }).sum();
    if lead_of_crlf >= 0 { with_line_ends(&text, "\r\n") } else { text }
}

/// Replaces each line end of a TOML text that is outside strings.
fn with_line_ends(text: &str, line_end: &str) -> String {
    let piece = |token: Token| match token.kind() {
        TokenKind::Newline => line_end,
        _ => &text[token.span().start()..token.span().end()],
    };
    toml_parser::Source::new(text).lex().map(piece).collect()
}
