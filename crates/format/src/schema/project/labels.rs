//! Turns the label of a property into plain text in the user's language.

use std::cell::Cell;

use crate::json::{JsonExt, Value};

/// Any number of labels can name one long translation. Past this total, labels stay as they are.
const MAX_TRANSLATED_BYTES: usize = 4 << 20;
const ENGLISH: &str = "en-us";
/// Wallpaper Engine translates the labels that start with this itself. The rest of each is English words.
const STOCK_PREFIX: &str = "ui_browse_properties_";
/// The tags that put space between the texts on their two sides.
const BLOCK_TAGS: &str = "br p div hr li tr td center h1 h2 h3 h4 h5 h6";

pub struct Translator<'a> {
    own: Option<&'a Value>,
    english: Option<&'a Value>,
    bytes_left: Cell<usize>,
}

impl<'a> Translator<'a> {
    /// `localization` has the texts of each language, by its code.
    pub fn new(localization: &'a Value, language: &str) -> Self {
        let [own, english] = [language, ENGLISH].map(|code| localization.field(code));
        Self { own, english, bytes_left: Cell::new(MAX_TRANSLATED_BYTES) }
    }

    /// Returns the label as people should see it.
    pub fn shown(&self, label: &str) -> String {
        match (
            self.look_up(self.own, label).or_else(|| self.look_up(self.english, label)),
            label.strip_prefix(STOCK_PREFIX),
        ) {
            (Some(text), _) => without_html(text),
            (None, Some(words)) => {
                let (first, rest) = words.split_at(words.chars().next().map_or(0, char::len_utf8));
                without_html(&format!("{}{}", first.to_uppercase(), rest.replace('_', " ")))
            }
            (None, None) => without_html(label),
        }
    }

    /// Returns the label in English as its author wrote it, which is the same for every user.
    pub fn authored(&self, label: &str) -> String {
        self.look_up(self.english, label).unwrap_or(label).into()
    }

    fn look_up(&self, texts: Option<&'a Value>, label: &str) -> Option<&'a str> {
        let text = texts?.get(label)?.as_str().filter(|text| !text.is_empty())?;
        self.bytes_left.set(self.bytes_left.get().checked_sub(text.len())?);
        Some(text)
    }
}

/// A `<` that starts no tag, as in `a < b` or `<3`, is text.
fn without_html(html: &str) -> String {
    let mut pieces = html.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let starts_tag = piece.starts_with(|first: char| first.is_ascii_alphabetic() || matches!(first, '/' | '!'));
        match piece.split_once('>').filter(|_| starts_tag) {
            Some((tag, after)) => {
                let name = tag.split(|letter: char| !letter.is_ascii_alphanumeric()).find(|word| !word.is_empty());
                let is_block = name.is_some_and(|name| crate::json::is_listed(name, BLOCK_TAGS));
                text.extend([if is_block { " " } else { "" }, after]);
            }
            None => text.extend(["<", piece]),
        }
    }
    html_escape::decode_html_entities(&text).split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_label_is_plain_text_in_the_users_language_or_else_in_english() {
        let texts = json!({"en-us": {"ui_a": "<b>Rain</b>", "ui_b": "Wind"}, "DE-DE": {"ui_a": "Re<i>gen</i>"}});
        let translator = Translator::new(&texts, "de-de");
        for (label, shown) in [
            ("ui_a", "Regen"),
            ("ui_b", "Wind"),
            ("ui_browse_properties_scheme_color", "Scheme color"),
            ("<h4>Sun</h4>&amp;<br/>moon&nbsp;<img src='a.png'>", "Sun & moon"),
            ("a < b <3 &lt;i&gt;", "a < b <3 <i>"),
        ] {
            assert_eq!(translator.shown(label), shown);
        }
        assert_eq!(translator.authored("ui_a"), "<b>Rain</b>");
    }
}
