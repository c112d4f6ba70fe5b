//! The page's files, which are built into the binary.

use std::sync::LazyLock;

use crate::model::piece_names;

macro_rules! files {
    ($($name:literal)*) => { &[$((concat!("/", $name), include_str!(concat!("page/", $name)))),*] };
}

const STYLES: &[(&str, &str)] = files!("page.css" "board.css");
const SCRIPTS: &[(&str, &str)] = files!(
    "page.js" "address.js" "answers.js" "board.js" "connect.js" "dom.js" "gestures.js" "layout.js"
    "panel.js" "puzzle.js" "scene.js" "shades.js" "squares.js" "token.js"
);

static INDEX: LazyLock<String> = LazyLock::new(|| {
    let options: String = piece_names().map(|name| format!("<option>{name}</option>")).collect();
    include_str!("page/index.html").replace("<!-- named pieces -->", &options)
});

/// The content type and text of the file at `path`.
pub(super) fn file(path: &str) -> Option<(&'static str, &'static str)> {
    let kinds = [
        ("text/html; charset=utf-8", &[("/", INDEX.as_str())][..]),
        ("text/css; charset=utf-8", STYLES),
        ("text/javascript; charset=utf-8", SCRIPTS),
    ];
    kinds.into_iter().find_map(|(content_type, files)| {
        files.iter().find(|(own, _)| *own == path).map(|&(_, text)| (content_type, text))
    })
}

#[cfg(test)]
mod tests {
    use crate::service::schema::CONTRACT;

    #[test]
    fn the_page_knows_which_methods_stream_their_replies() {
        let service = CONTRACT.services().next().unwrap();
        let streams =
            service.methods().filter(|own| own.is_server_streaming() && !own.is_client_streaming());
        let names: Vec<_> = streams.map(|method| method.name().to_owned()).collect();
        let line = format!("const STREAMS = {names:?};");
        assert!(super::file("/connect.js").unwrap().1.contains(&line), "connect.js needs `{line}`");
    }
}
