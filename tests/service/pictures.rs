//! What the pictures show, and which files they may replace.

use image::{Rgb, RgbImage};

use crate::binary::*;

const WALL: Rgb<u8> = Rgb([0x3b, 0x3f, 0x4a]);

async fn png(line: &str) -> RgbImage {
    let folder = tempfile::tempdir().unwrap();
    let run = knight(&format!("{line} --png {}", file(&folder, "out.png", ""))).await;
    assert_eq!((run.status, &*run.err), (0, ""), "{line}");
    image::open(folder.path().join("out.png")).unwrap().into_rgb8()
}

fn count(picture: &RgbImage, holds: impl Fn(&Rgb<u8>) -> bool) -> usize {
    picture.pixels().filter(|pixel| holds(pixel)).count()
}

#[tokio::test]
async fn a_png_has_a_pixel_for_each_square_of_a_large_field() {
    let picture = png("field 600x1000 1,1 --blocked '5,700 500,3'").await;
    let walls: Vec<_> = picture.enumerate_pixels().filter(|(.., pixel)| **pixel == WALL).collect();
    let [(right, top, _), (left, bottom, _)] = walls[..] else { panic!("{walls:?}") };
    assert_eq!([right - left, bottom - top], [697, 495]);
    // From pale at the start to dark in the far corner.
    let [near, far] =
        [[0, 0], [999, 599]].map(|[col, row]| picture[(left - 2 + col, top - 4 + row)]);
    assert!(near == Rgb([255, 247, 188]) && far.0[0] < 40, "{near:?}, {far:?}");
}

#[tokio::test]
async fn every_command_with_a_picture_draws_a_png() {
    let is_line = |&Rgb([red, green, _]): &Rgb<u8>| red > 190 && green < 170;
    for line in [
        "tour 8",
        "tour 510",
        "tour 4x4x4",
        "path 900 1,1 900,900",
        "path 8 a1 d4 --all",
        "route 8 --from a1 --to h8",
    ] {
        assert!(count(&png(line).await, is_line) > 100, "{line}");
    }
    let is_blue = |&Rgb([red, _, blue]): &Rgb<u8>| red < 70 && blue > 110;
    for line in
        ["reach 8 a1", "walk hit 8 --to a1", "walk hit 8 h8 a1", "walk hit 3x3x3 --until-illegal"]
    {
        assert!(count(&png(line).await, is_blue) > 100, "{line}");
    }
    for line in ["tour 1", "field 1x3 1,1", "path 3 1,1 2,2", "walk hit 3 --to a1 --blocked a1"] {
        assert!(png(line).await.width() > 40, "{line}");
    }
    assert_refuses("tour 501 --svg /dev/null", 3, "250,000, or 25,000,000 with --png").await;
    assert_refuses("tour 5001 --png /dev/null", 3, "the limit is 25,000,000").await;
    assert_refuses("walk hit 1x2000000 --until-illegal --png /dev/null", 3, "100 million").await;
    assert_refuses("tour 6 --svg /dev/null --png /dev/null", 2, "the same file").await;
}

#[tokio::test]
async fn every_move_of_a_solid_tour_is_drawn() {
    let folder = tempfile::tempdir().unwrap();
    knight(&format!("tour 4x4x4 --closed --svg {}", file(&folder, "out.svg", ""))).await;
    let svg = std::fs::read_to_string(folder.path().join("out.svg")).unwrap();
    let [arcs, straight] = ['Q', 'L'].map(|command| svg.matches(command).count());
    // An arc's head has two straight lines.
    assert!(arcs > 0 && straight - arcs == 64, "{arcs}, {straight}");
}

#[tokio::test]
async fn a_png_replaces_only_one_that_was_drawn() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("map.png");
    RgbImage::from_pixel(9, 9, Rgb([255; 3])).save(&path).unwrap();
    let (before, map) = (std::fs::read(&path).unwrap(), path.display());
    assert_refuses(&format!("field --map '{map}' 1,1 --png '{map}'"), 2, "would be lost").await;
    assert_eq!(std::fs::read(&path).unwrap(), before);

    let out = file(&folder, "out.png", "");
    let mut drawn = Vec::new();
    for side in [6, 8] {
        assert_eq!(knight(&format!("tour {side} --png {out}")).await.status, 0);
        drawn.push(std::fs::read(folder.path().join("out.png")).unwrap());
    }
    assert_ne!(drawn[0], drawn[1]);
}
