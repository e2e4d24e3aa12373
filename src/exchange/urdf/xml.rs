//! ROS reads URDF with a lenient parser, so real files are often not quite XML. This readies one for a strict parser.

use std::collections::BTreeSet;

use super::robot::Mistake;

/// The parser calls itself for each level, and compares each of a tag's attributes with every other.
const MAX_DEPTH: usize = 200;
const MAX_ATTRIBUTES: usize = 200;

/// Drops the declaration and the comments, and declares the prefixes that the file does not. Every line keeps its number.
pub fn as_strict_xml(text: &str) -> Result<String, Mistake> {
    let (mut strict, mut rest, mut depth) = (String::new(), text, 0_usize);
    let (mut prefixes, mut root) = (BTreeSet::new(), None);
    while let Some(start) = rest.find('<') {
        strict += &rest[..start];
        let (tag, after) = rest[start..].split_at(length_of_tag(&rest[start..]));
        rest = after;
        if tag.starts_with("<!--") || tag.starts_with("<?") {
            strict.extend(tag.matches('\n'));
            continue;
        }
        let (name, is_special) =
            (tag[1..].split([' ', '\t', '\r', '\n', '/', '>']).next().unwrap_or_default(), tag.starts_with("<!"));
        if tag.starts_with("</") {
            depth = depth.saturating_sub(1);
        } else if !is_special {
            depth += usize::from(!tag.ends_with("/>"));
            root = root.or(Some((strict.len() + 1 + name.len(), tag)));
            prefixes.extend(name.split_once(':').map(|(prefix, _)| prefix).filter(|_| prefixes.len() < MAX_ATTRIBUTES));
        }
        let cause = match (depth > MAX_DEPTH, !is_special && tag.matches('=').nth(MAX_ATTRIBUTES).is_some()) {
            (true, _) => format!("its tags lie more than {MAX_DEPTH} deep"),
            (_, true) => format!("a tag has more than {MAX_ATTRIBUTES} attributes"),
            _ if tag.starts_with("<!ENTITY") || tag.starts_with("<!DOCTYPE") && tag.contains('[') => {
                "it declares entities, which are not read".into()
            }
            _ => {
                strict += tag;
                continue;
            }
        };
        return Err((1 + strict.matches('\n').count() as u32, cause));
    }
    if let Some((place, tag)) = root {
        let missing = prefixes.into_iter().filter(|prefix| !tag.contains(&format!("xmlns:{prefix}")));
        strict.insert_str(place, &String::from_iter(missing.map(|prefix| format!(" xmlns:{prefix}=\"{prefix}\""))));
    }
    Ok(strict + rest)
}

/// In bytes, for a text that starts with `<`. A comment, a CDATA section or a quoted value may hold `>`.
fn length_of_tag(text: &str) -> usize {
    let closer =
        [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")].into_iter().find(|(opener, _)| text.starts_with(opener));
    let mut quote = None;
    let is_end = |letter| {
        quote = if quote == Some(letter) { None } else { quote.or(matches!(letter, '"' | '\'').then_some(letter)) };
        quote.is_none() && letter == '>'
    };
    let end = match closer {
        Some((_, closer)) => text.find(closer).map(|start| start + closer.len()),
        None => text.find(is_end).map(|start| start + 1),
    };
    end.unwrap_or(text.len())
}
