//! The gallery's HTML. Whatever comes from a package goes through [`escaped`].

use std::path::Path;

use walld_base::text::printable;

use super::Card;

pub(super) fn html(cards: &[Card], folder: &Path) -> String {
    let (style, script, count) = (include_str!("page.css"), include_str!("page.js"), cards.len());
    let items: String = cards.iter().map(|card| item(card, folder.join(&card.picture).exists())).collect();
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

fn item(Card { scene, spec, picture }: &Card, has_picture: bool) -> String {
    let picture = match has_picture {
        true => format!(r#"<img src="{picture}" alt="" loading="lazy">"#),
        false => "<div>No picture</div>".into(),
    };
    let action = match shlex::try_quote(spec).ok().filter(|_| printable(spec) == *spec) {
        _ if !scene.supported => "<p>walld cannot play this.</p>".into(),
        // A terminal would obey them, even inside quotes.
        None => "<p>Its name holds control characters; rename it.</p>".into(),
        Some(word) => {
            format!("<button>wallctl set {}{}</button>", if spec.starts_with('-') { "-- " } else { "" }, escaped(&word))
        }
    };
    let (title, kind) = (escaped(&scene.title), escaped(&scene.kind));
    format!("<li>{picture}<h2 dir=\"auto\" title=\"{title}\">{title}</h2><small>{kind}</small>{action}</li>\n")
}

fn escaped(text: &str) -> String {
    html_escape::encode_quoted_attribute(&printable(text)).into()
}
