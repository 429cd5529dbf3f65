//! HTML as the text that it shows.

use html2text::render::TrivialDecorator;

/// One of these shows that a text is HTML, and does not just have a `<` in it.
const SIGNS: [&str; 16] = [
    "!doctype html",
    "html",
    "/html",
    "/body",
    "br",
    "/p",
    "/div",
    "/span",
    "/a",
    "/li",
    "/td",
    "/h1",
    "/h2",
    "/b",
    "/strong",
    "/em",
];
/// Pictures and styles may fill this much before the text comes.
const MAX_BYTES: usize = 4 << 20;
/// Long enough that no word is broken, even in a script without spaces.
const LINE: usize = 10_000;

/// `None` for a text that is not HTML.
pub(super) fn shown_text(text: &str) -> Option<String> {
    let is_sign = |tag: &str| {
        SIGNS.iter().any(|sign| {
            let Some((name, rest)) = tag.split_at_checked(sign.len()) else { return false };
            name.eq_ignore_ascii_case(sign) && rest.starts_with(['>', '/', ' '])
        })
    };
    let text = &text[..text.floor_char_boundary(MAX_BYTES)];
    text.split('<').skip(1).find(|tag| is_sign(tag))?;
    let plain = html2text::config::with_decorator(TrivialDecorator::new())
        .raw_mode(true)
        .unicode_strikeout(false);
    let shown = plain.allow_width_overflow().string_from_read(text.as_bytes(), LINE).ok()?;
    Some(shown.trim().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_browser_shows_is_left() {
        let page = "<HTML><head><title>t</title><style>p{}</style></head><body><script>x()</script>\
            <table><tr><td>fish&nbsp;&amp; <a href=\"u\">chi<b>ps</b></a></td><td>to go</td></tr></table>";
        let shown = shown_text(page).unwrap();
        assert_eq!(Vec::from_iter(shown.split_whitespace()), ["fish", "&", "chips", "to", "go"]);
        assert_eq!(shown_text("if a<b and Vec<T> or <br0ken> <html5"), None);
    }
}
