//! Counts the steps that Lua's pattern matcher would take, before it runs. It is written in C, where no hook can
//! stop it, and some patterns take exponential time.

use std::ops::Range;

/// Lua itself refuses a pattern that needs deeper recursion than this.
const MAX_DEPTH: usize = 220;

/// The steps to find the first match from `start` or, with `all`, every match. It gives up at `most`.
pub fn steps(text: &[u8], pattern: &[u8], start: usize, all: bool, most: u64) -> u64 {
    let mut search = Search { text, captures: Vec::new(), steps: 0, most };
    // In gmatch a caret is a plain character, so both readings are counted.
    if let Some(anchored) = pattern.strip_prefix(b"^") {
        search.end_of_match(start.min(text.len()), anchored, 0);
    }
    let mut at = start;
    while at <= text.len() && search.steps < most && (all || !pattern.starts_with(b"^")) {
        search.captures.clear();
        match search.end_of_match(at, pattern, 0) {
            Some(_) if !all => break,
            end => at = end.unwrap_or(at).max(at + 1),
        }
    }
    search.steps
}

/// A matcher that follows the same steps as Lua's, and counts them.
struct Search<'a> {
    text: &'a [u8],
    /// The captures so far. One that is still open ends at `usize::MAX`.
    captures: Vec<Range<usize>>,
    steps: u64,
    most: u64,
}

impl Search<'_> {
    fn end_of_match(&mut self, mut at: usize, mut pattern: &[u8], depth: usize) -> Option<usize> {
        loop {
            self.steps += 1;
            if self.steps > self.most || depth > MAX_DEPTH {
                return None;
            }
            (at, pattern) = match pattern {
                [] => return Some(at),
                [b'$'] => return (at == self.text.len()).then_some(at),
                [b'(', rest @ ..] => {
                    self.captures.push(at..usize::MAX);
                    return self.end_of_match(at, rest, depth + 1).or_else(|| self.captures.pop().and(None));
                }
                [b')', rest @ ..] => {
                    let open = self.captures.iter().rposition(|capture| capture.end == usize::MAX)?;
                    self.captures[open].end = at;
                    let end = self.end_of_match(at, rest, depth + 1);
                    self.captures[open].end = end.map_or(usize::MAX, |_| at);
                    return end;
                }
                [b'%', b'b', open, close, rest @ ..] => (self.end_of_balance(at, *open, *close)?, rest),
                [b'%', b'f', rest @ ..] => {
                    let (set, rest) = split_item(rest)?;
                    let [before, here] =
                        [at.wrapping_sub(1), at].map(|place| fits(set, self.text.get(place).copied().unwrap_or(0)));
                    self.steps += set.len() as u64;
                    (!before && here).then_some((at, rest))?
                }
                [b'%', digit @ b'1'..=b'9', rest @ ..] => {
                    let earlier = self.text.get(self.captures.get(usize::from(digit - b'1'))?.clone())?;
                    self.steps += earlier.len() as u64 / 16;
                    self.text[at..].starts_with(earlier).then_some((at + earlier.len(), rest))?
                }
                _ => {
                    let (item, rest) = split_item(pattern)?;
                    let fitting = |search: &mut Self, at: usize| {
                        search.steps += item.len() as u64;
                        search.steps <= search.most && search.text.get(at).is_some_and(|&byte| fits(item, byte))
                    };
                    match rest {
                        [b'?' | b'*' | b'-', rest @ ..] if !fitting(self, at) => (at, rest),
                        [b'?', rest @ ..] => match self.end_of_match(at + 1, rest, depth + 1) {
                            None => (at, rest),
                            end => return end,
                        },
                        [repeat @ (b'*' | b'+'), rest @ ..] => {
                            let end = (at..).find(|&place| !fitting(self, place))?;
                            return (at + usize::from(*repeat == b'+')..=end)
                                .rev()
                                .find_map(|place| self.end_of_match(place, rest, depth + 1));
                        }
                        [b'-', rest @ ..] => loop {
                            match self.end_of_match(at, rest, depth + 1) {
                                None if fitting(self, at) => at += 1,
                                end => return end,
                            }
                        },
                        _ => fitting(self, at).then_some((at + 1, rest))?,
                    }
                }
            };
        }
    }

    /// Matches `%b`.
    fn end_of_balance(&mut self, at: usize, open: u8, close: u8) -> Option<usize> {
        let (mut depth, rest) = (1, self.text[at..].strip_prefix(&[open])?);
        let length = rest.iter().position(|&byte| {
            depth += if byte == close { -1 } else { i32::from(byte == open) };
            depth == 0
        });
        self.steps += length.unwrap_or(rest.len()) as u64;
        Some(at + length? + 2)
    }
}

/// Splits a pattern into its first character, class or set, and the rest.
fn split_item(pattern: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut length = if pattern.first()? == &b'%' { 2 } else { 1 };
    if pattern[0] == b'[' {
        length += usize::from(pattern.get(1) == Some(&b'^'));
        loop {
            length += if *pattern.get(length)? == b'%' { 2 } else { 1 };
            if *pattern.get(length)? == b']' {
                break length += 1;
            }
        }
    }
    pattern.split_at_checked(length)
}

fn fits(item: &[u8], byte: u8) -> bool {
    match item {
        [b'.'] => true,
        [b'%', class] => is_in_class(*class, byte),
        [b'[', b'^', set @ .., b']'] => !is_in_set(set, byte),
        [b'[', set @ .., b']'] => is_in_set(set, byte),
        _ => item == [byte],
    }
}

fn is_in_set(mut set: &[u8], byte: u8) -> bool {
    loop {
        let found;
        (found, set) = match set {
            [] => return false,
            [b'%', class, rest @ ..] => (is_in_class(*class, byte), rest),
            [low, b'-', high, rest @ ..] => ((*low..=*high).contains(&byte), rest),
            [single, rest @ ..] => (*single == byte, rest),
        };
        if found {
            return true;
        }
    }
}

fn is_in_class(class: u8, byte: u8) -> bool {
    let is_in = match class.to_ascii_lowercase() {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'g' => byte.is_ascii_graphic(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => byte.is_ascii_whitespace() || byte == 0x0b,
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        _ => return class == byte,
    };
    is_in != class.is_ascii_uppercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_ends_a_match_where_lua_does() {
        let (lua, mut random) = (mlua::Lua::new(), fastrand::Rng::with_seed(1));
        let find: mlua::Function =
            lua.load("function(text, pattern) return select(2, text:find('^' .. pattern)) end").eval().unwrap();
        let pieces = [
            "a", "b", ".", "%d", "%A", "[a-b]", "[^a1]", "[]%d]", "*", "+", "-", "?", "(a*)", "%1", "%bab", "%f[b]",
            "$",
        ];
        let mut matches = 0;
        for _ in 0..20_000 {
            let pattern: String = (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let text: String = (0..random.usize(..8)).map(|_| ['a', 'b', '1', ']'][random.usize(..4)]).collect();
            let Ok(wanted) = find.call::<Option<usize>>((text.as_str(), pattern.as_str())) else { continue };
            let mut search = Search { text: text.as_bytes(), captures: Vec::new(), steps: 0, most: u64::MAX };
            assert_eq!(search.end_of_match(0, pattern.as_bytes(), 0), wanted, "{pattern} on {text}");
            matches += usize::from(wanted.is_some());
        }
        assert!(matches > 2000);
    }
}
