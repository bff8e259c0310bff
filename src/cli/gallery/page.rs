//! The gallery's HTML. Whatever comes from a package goes through [`escape`].

use std::path::Path;

use walld_base::text::printable;

use super::card::Card;
use crate::commands::set_command;

pub fn html(cards: &[Card], folder: &Path) -> String {
    let style = concat!(include_str!("../ui/page/theme.css"), include_str!("page.css"));
    let script = include_str!("page.js");
    let count = cards.len();
    let items: String = cards.iter().map(|card| list_item(card, folder)).collect();
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src 'self' file:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>walld gallery</title>
<style>{style}</style>
<header>
<h1>walld gallery</h1>
<p role="status">{count} scenes. Click a command to copy it.</p>
<input type="search" placeholder="Filter" aria-label="Filter">
</header>
<ul>
{items}</ul>
<script>{script}</script>
"#
    )
}

fn list_item(card: &Card, folder: &Path) -> String {
    let thumbnail = if folder.join(card.picture()).exists() {
        format!(r#"<img class="picture" src="{}" alt="" loading="lazy">"#, card.picture())
    } else {
        r#"<div class="picture">No picture</div>"#.into()
    };
    let title = escape(&card.scene.title);
    let kind = escape(&card.scene.kind);
    let action = copy_button(card);
    format!("<li>{thumbnail}<h2 dir=\"auto\" title=\"{title}\">{title}</h2><small>{kind}</small>{action}</li>\n")
}

/// Returns a button with the command that sets the scene, or a note on why there is none.
fn copy_button(&Card { scene, spec, .. }: &Card) -> String {
    if !scene.supported {
        return "<p>walld cannot play this.</p>".into();
    }
    match set_command(spec) {
        Some(command) => format!("<button>{}</button>", escape(&command)),
        None => "<p>Its name holds control characters; rename it.</p>".into(),
    }
}

fn escape(text: &str) -> String {
    html_escape::encode_quoted_attribute(&printable(text)).into()
}
