//! What the command line prints and saves is not lost.

use std::process::Stdio;

use tokio::io::AsyncWriteExt;

use crate::{binary::*, harness::*};

/// The exit status, where nobody reads standard output.
async fn status_unread(line: &str, input: &str) -> i32 {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut child = command(line).stdout(writer).stderr(Stdio::null()).spawn().unwrap();
    _ = child.stdin.take().unwrap().write_all(input.as_bytes()).await;
    soon(child.wait()).await.unwrap().code().unwrap()
}

#[tokio::test]
async fn a_closed_pipe_keeps_the_exit_status() {
    for (line, input, status) in [
        ("tour 4", "", 1),
        ("verify - --board 8", "a1 h8", 1),
        ("batch - --board 8", "a1 h8\na1 i9\n", 2),
        ("batch - --board 8", "3\na1 h8\n", 2),
        ("moves 8 a1 h8", "", 0),
        ("path 1000 1,1 900,800 --all", "", 0),
        ("completions bash", "", 0),
    ] {
        assert_eq!(status_unread(line, input).await, status, "{line}");
    }
}

#[tokio::test]
async fn a_closed_pipe_ends_a_batch_whose_input_goes_on() {
    let mut child = command("batch - --board 8").spawn().unwrap();
    drop(child.stdout.take());
    let mut input = child.stdin.take().unwrap();
    soon(async { while input.write_all("a1 h8\n".repeat(1000).as_bytes()).await.is_ok() {} }).await;
    assert_eq!(soon(child.wait()).await.unwrap().code(), Some(0));
}

#[tokio::test]
async fn a_closed_pipe_keeps_the_picture() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.svg");
    for line in
        ["tour 200", "field 200 1,1", "reach 200 1,1", "path 60 1,1 40,9 --all --limit 9999"]
    {
        let line = format!("{line} --svg {}", file(&folder, "out.svg", ""));
        assert_eq!(status_unread(&line, "").await, 0);
        let unread = std::fs::read_to_string(&path).unwrap();
        knight(&line).await;
        assert!(unread == std::fs::read_to_string(&path).unwrap() && unread.ends_with("</svg>\n"));
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_picture_replaces_a_file_whole_or_not_at_all() {
    use std::{fs, os::unix::fs::PermissionsExt};

    let folder = tempfile::tempdir().unwrap();
    let [old, link] = ["old.svg", "link.svg"].map(|name| folder.path().join(name));
    fs::write(&old, "<svg/>").unwrap();
    fs::set_permissions(&old, fs::Permissions::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink(&old, &link).unwrap();
    for name in ["link.svg", "new.svg"] {
        let on_a_full_disk = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" tour 20 --svg {name}");
        let mut shell = tokio::process::Command::new("sh");
        shell.args(["-c", &on_a_full_disk, env!("CARGO_BIN_EXE_knight")]).current_dir(&folder);
        let failed = shell.output().await.unwrap();
        assert!(
            failed.status.code() == Some(2)
                && String::from_utf8_lossy(&failed.stderr).contains("can't write")
        );
    }
    assert_eq!(fs::read_to_string(&old).unwrap(), "<svg/>");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);

    assert_eq!(knight(&format!("tour 20 --svg '{}'", link.display())).await.status, 0);
    assert!(link.is_symlink() && fs::read_to_string(&old).unwrap().ends_with("</svg>\n"));
    assert_eq!(old.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[tokio::test]
async fn a_picture_replaces_only_a_picture() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    let map = file(&folder, "level.txt", "S..\n...\n.T.\n");
    assert_refuses(&format!("path --map {map} --svg {map}"), 2, "no SVG picture").await;
    assert_eq!(read("level.txt"), "S..\n...\n.T.\n");
    let edited = "\u{feff}<?xml version=\"1.0\"?>\n<!-- Edited -->\n<svg></svg>";
    for (contents, status) in
        [("<html><svg></svg></html>", 2), ("<svgmap/>", 2), ("see <svg>", 2), (edited, 0)]
    {
        let run = knight(&format!("tour 8 --svg {}", file(&folder, "out.svg", contents))).await;
        assert_eq!((run.status, read("out.svg") == contents), (status, status == 2));
    }
}
